"""Finding the table among the first rows of a file: titles above it, its header, a row of units."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import mode

from learners.data.cells import tidy_text
from learners.data.files.headers import MOST_TITLE_ROWS, Row, first_table_row, is_header, is_units_row
from learners.data.files.table import Record, check_width
from learners.data.names import name_key
from learners.data.options import ReadOptions
from learners.data.quoting import numbered, quoted, quoted_list
from learners.support.errors import Refusal
from learners.support.notes import Note, Option

HEAD_ROWS = 200
_JUDGED_COLUMNS = 100


@dataclass(frozen=True)
class Layout:
    header: list[str]
    first_line: int  # nothing above this line is data
    notes: list[Note]


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    count = len(cells)
    while count and not tidy_text(cells[count - 1]):
        count -= 1
    return count


def find_layout(head: Sequence[Record], options: ReadOptions, expected: Collection[str] = ()) -> Layout:
    """Find the header and the first line of data. When scoring, the `expected` names mark the header."""
    records = [record for record in head if record.line > (options.skip_rows or 0) and extent(record.cells)]
    if not records:
        raise Refusal(
            "The file is empty." if not options.skip_rows else "Nothing is left below the skipped rows."
        )
    check_width(extent(records[0].cells))
    rows = [_judged_cells(record.cells) for record in records]
    top = _row_naming(expected, records)
    has_header = True
    if top is None:
        top = 0 if options.skip_rows is not None else first_table_row(rows, _lines_between(records))
        has_header = is_header(rows[top], rows[top + 1 :]) if options.header is None else options.header

    notes = []
    if top:
        above = numbered("line", (record.line for record in records[:top]), top)
        start = quoted(" ".join(filter(None, rows[0])))
        text = f"Skipped {above}, above the table, beginning {start}. To change that, use "
        notes.append(Note("titles-skipped", text, Option("skip_rows"), "."))
    first = records[top]
    width = _width(records[top:])
    check_width(width)
    if not has_header:
        if options.header is None:
            text = f"Line {first.line} looks like data, so the table is read as having no header. "
            advice = "If that line names the columns, use "
            notes.append(Note("no-header", text, advice, Option("header", True), "."))
        return Layout([""] * width, first.line, notes)
    if not options.keep_rows and len(rows) > top + 2 and is_units_row(rows[top + 1], rows[top + 2 :]):
        units = list(filter(None, rows[top + 1]))
        text = f"Line {records[top + 1].line} is left out as a row of units: {quoted_list(units)}. "
        notes.append(Note("units-row", text, "To keep it, use ", Option("keep_rows", True), "."))
        return Layout(first.cells[:width], records[top + 2].line, notes)
    first_line = records[top + 1].line if len(records) > top + 1 else first.line + 1
    return Layout(first.cells[:width], first_line, notes)


def _lines_between(records: Sequence[Record]) -> list[int]:
    """Line numbers as if no cell ran over several lines, so that only a blank line leaves a gap in them."""
    within = accumulate(("".join(record.cells).count("\n") for record in records), initial=0)
    return [record.line - extra for record, extra in zip(records, within, strict=False)]


def _width(records: Sequence[Record]) -> int:
    """The table's width. Unnamed last columns count if rows fill them, but not for one shifted row."""
    fields = mode(len(record.cells) for record in records[1:] or records)
    filled = [extent(record.cells) for record in records[1:] if len(record.cells) <= fields]
    return min(len(records[0].cells), max(extent(records[0].cells), *filled, 0))


def _judged_cells(cells: Sequence[str]) -> Row:
    """The tidy cells by which a row is judged: all of them, or both ends of a very wide row."""
    half = _JUDGED_COLUMNS // 2
    judged = cells if len(cells) <= 2 * half else [*cells[:half], *cells[-half:]]
    return list(map(tidy_text, judged))


def _row_naming(expected: Collection[str], records: Sequence[Record]) -> int | None:
    keys = set(map(name_key, expected))
    naming = (
        row
        for row, record in enumerate(records[:MOST_TITLE_ROWS])
        if keys <= set(map(name_key, record.cells))
    )
    return next(naming, None) if keys else None
