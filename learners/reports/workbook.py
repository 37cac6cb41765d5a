"""An Excel workbook of a tree's segments. Numbers are real numbers, and users' text is never a formula."""

import io
from typing import Any

from xlsxwriter import Workbook

from learners.analysis.line import decided_line, sides
from learners.analysis.segments import Segments
from learners.reports.headline import growing_in_words, key_figures
from learners.reports.segments import Field, segment_fields, segments_summary, side_in_words
from learners.study.study import Study
from learners.support.progress import Progress, part, unwatched
from learners.support.wording import titled

_NUMBER_FORMATS = {"count": "#,##0", "share": "0.0%", "rate": "0.0%", "ratio": "0.00"}
_WIDTHS = {"name": 22, "rule": 70, "prediction": 14}
_MOST_CHARACTERS = 32_767  # in a cell
_MOST_CATEGORIES = 200


class _Sheet:
    """Each value is written as what it is, so that nothing is guessed from its text."""

    def __init__(self, book: Workbook, name: str) -> None:
        self.page = book.add_worksheet(name)
        self._formats = {
            kind: book.add_format({"num_format": code, "valign": "top"})
            for kind, code in _NUMBER_FORMATS.items()
        }
        self._formats["text"] = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        self._formats["heading"] = book.add_format(
            {"bold": True, "bottom": 1, "text_wrap": True, "num_format": "@"}
        )
        self._formats["large"] = book.add_format({"num_format": "#,##0", "valign": "top"})
        self._formats["number"] = book.add_format({"num_format": "0.000", "valign": "top"})

    def put(self, row: int, column: int, value: Any, kind: str) -> None:
        if isinstance(value, str):
            text = value if len(value) <= _MOST_CHARACTERS else value[: _MOST_CHARACTERS - 1] + "…"
            self.page.write_string(row, column, text, self._formats[kind])
        elif value is not None:
            is_large = kind == "number" and abs(value) >= 1000
            self.page.write_number(row, column, value, self._formats["large" if is_large else kind])

    def table(self, fields: list[Field], rows: int, progress: Progress = unwatched) -> None:
        for column, one in enumerate(fields):
            self.put(0, column, one.title, "heading")
            self.page.set_column(column, column, _WIDTHS.get(one.key, 12))
        for row in range(rows):
            progress(row / rows)
            for column, one in enumerate(fields):
                self.put(row + 1, column, one.value(row), one.kind)
        self.page.freeze_panes(1, 1)


def _summary(sheet: _Sheet, study: Study, every: list[Segments]) -> None:
    state = study.state
    facts = [("Table", state.dataset.name), ("Tree", " · ".join(growing_in_words(state)))]
    facts += [("About", proviso) for proviso in study.model().provisos]
    facts += [(one.title, f"{one.value} ({one.note.strip(' ·')})") for one in key_figures(study).values()]
    if place := decided_line(every[0]):
        for name, side in zip(("Above", "Below"), sides(every[0], place), strict=True):
            facts.append((f"{name} the line, {every[0].source}", side_in_words(state, side)))
    for column, segments in enumerate(every, start=1):
        sheet.put(0, column, titled(segments.source), "heading")
        for row, one in enumerate(segments_summary(segments), start=1):
            sheet.put(row, 0, one.title, "text")
            sheet.put(row, column, one.value(0), one.kind)
    for row, (title, words) in enumerate(facts, start=len(segments_summary(every[0])) + 2):
        sheet.put(row, 0, title, "text")
        sheet.page.write_string(row, 1, words)
    sheet.page.set_column(0, 0, 32)
    sheet.page.set_column(1, len(every), 14)


def _gains(book: Workbook, every: list[Segments]) -> None:
    sheet, chart = _Sheet(book, "Gains"), book.add_chart({"type": "scatter", "subtype": "straight"})
    points = len(every[0]) + 1
    fields: list[Field] = []
    for segments in every:
        column = len(fields)
        for one in segment_fields(segments):
            if one.key.startswith("cumulative"):
                from_zero = lambda row, value=one.value: value(row - 1) if row else 0  # noqa: E731
                fields.append(one._replace(title=f"{one.title}, {segments.source}", value=from_zero))
        x, y = (["Gains", 1, at, points, at] for at in (column, column + 1))
        chart.add_series({"name": segments.source, "categories": x, "values": y})
    sheet.table(fields, points)
    chart.set_x_axis({"name": "Share of rows, highest rate first", "max": 1, "num_format": "0%"})
    chart.set_y_axis({"name": fields[1].title.split(",")[0], "max": 1, "num_format": "0%"})
    chart.set_size({"width": 640, "height": 420})
    sheet.page.insert_chart(1, len(fields) + 1, chart)


def workbook_bytes(study: Study, picture: bytes | None, progress: Progress = unwatched) -> bytes:
    """A summary, the segments on each set of rows that is not sealed, the gains, and the tree's PNG."""
    scored = study.state.scored
    roles = {"validation": scored.validation, "training": True, "test": scored.test and study.test_revealed}
    every = [study.ranked_segments(role) for role, is_open in roles.items() if is_open]
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        _summary(_Sheet(book, "Summary"), study, every)
        for done, segments in enumerate(every):
            sheet = _Sheet(book, f"Segments, {segments.source}" if done else "Segments")
            stage = part(progress, done / len(every), (done + 1) / len(every))
            fields = segment_fields(segments, _MOST_CATEGORIES)
            named = [
                one._replace(title=f"Rows, {segments.source}") if one.key == "rows" else one for one in fields
            ]
            sheet.table(named, len(segments), stage)
        _gains(book, every)
        sheet = _Sheet(book, "Tree")
        if picture:
            sheet.page.insert_image(
                0, 0, "tree.png", {"image_data": io.BytesIO(picture), "x_scale": 0.5, "y_scale": 0.5}
            )
        else:
            sheet.page.write_string(0, 0, "The tree is too large to draw on a page.")
    return content.getvalue()
