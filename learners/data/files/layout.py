"""Finding the table among the first rows of a file: titles above it, its header, a row of units."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high, mode

from learners.data.cells import tidy_text
from learners.data.columns.looks import MEASURES, Look, look_of
from learners.data.files.table import Record, check_width
from learners.data.names import loose
from learners.data.options import ReadOptions
from learners.data.wording import numbered, quoted, quoted_list
from learners.errors import Refusal

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 50
_JUDGED_COLUMNS = 100
_UNIT = re.compile(r"[(\[].*[)\]]|[^\d\s]\S{0,11}(?: \D{1,8})?")
_UNITS_LABEL = re.compile(r"units?:?|einheit|单位|text|[(\[]\W*[)\]]", re.IGNORECASE)

Row = list[str]


@dataclass(frozen=True)
class Layout:
    header: list[str]
    first_line: int  # nothing above this line is data
    notes: list[str]


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    count = len(cells)
    while count and not tidy_text(cells[count - 1]):
        count -= 1
    return count


def find_layout(head: Sequence[Record], options: ReadOptions, expected: Collection[str] = ()) -> Layout:
    """`expected` names, which are known when scoring, point out the header."""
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
        top = (
            0
            if options.skip_rows is not None
            else _first_table_row(rows, [record.line for record in records])
        )
        has_header = _is_header(rows[top], rows[top + 1 :]) if options.header is None else options.header

    notes = []
    if top:
        above = numbered("line", (record.line for record in records[:top]), top)
        start = quoted(" ".join(filter(None, rows[0])))
        notes.append(f"Skipped {above}, above the table, beginning {start}. Use --skip-rows to change that.")
    first = records[top]
    width = _width(records[top:])
    check_width(width)
    if not has_header:
        if options.header is None:
            notes.append(
                f"Line {first.line} looks like data, so the table is read as having no header. "
                "If that line names the columns, use --header."
            )
        return Layout([""] * width, first.line, notes)
    if not options.keep_rows and len(rows) > top + 2 and _is_units_row(rows[top + 1], rows[top + 2 :]):
        units = list(filter(None, rows[top + 1]))
        notes.append(
            f"Line {records[top + 1].line} is left out as a row of units: {quoted_list(units)}. "
            "Keep it with --keep-rows."
        )
        return Layout(first.cells[:width], records[top + 2].line, notes)
    return Layout(
        first.cells[:width], records[top + 1].line if len(records) > top + 1 else first.line + 1, notes
    )


def _width(records: Sequence[Record]) -> int:
    """Unnamed last columns count if rows fill them, but not if only a shifted row spills into them."""
    fields = mode(len(record.cells) for record in records[1:] or records)
    filled = [extent(record.cells) for record in records[1:] if len(record.cells) <= fields]
    return min(len(records[0].cells), max(extent(records[0].cells), *filled, 0))


def _judged_cells(cells: Sequence[str]) -> Row:
    """Both ends of a very wide row tell as much as all of it."""
    half = _JUDGED_COLUMNS // 2
    return [
        tidy_text(cell) for cell in (cells if len(cells) <= 2 * half else [*cells[:half], *cells[-half:]])
    ]


def _row_naming(expected: Collection[str], records: Sequence[Record]) -> int | None:
    keys = set(map(loose, expected))
    naming = (
        row for row, record in enumerate(records[:_MOST_TITLE_ROWS]) if keys <= set(map(loose, record.cells))
    )
    return next(naming, None) if keys else None


def _filled(row: Row) -> int:
    return len(row) - row.count("")


@dataclass
class _Contrast:
    """How the cells of a row stand to the columns below them."""

    text_over_measures: int = 0
    measure_over_measures: int = 0
    recurring_text: int = 0
    new_over_recurring: int = 0  # a word that never comes back, in a column whose words do

    @classmethod
    def of(cls, row: Row, below: Sequence[Row]) -> "_Contrast":
        contrast = cls()
        others = [other for other in below if other != row]  # joined files repeat their header
        for column, cell in enumerate(row):
            under = [other[column] for other in others if column < len(other) and other[column]]
            look = look_of(cell)
            if _are_measures(under):
                contrast.text_over_measures += look is Look.TEXT
                contrast.measure_over_measures += look in MEASURES
            elif cell in under:
                contrast.recurring_text += 1
            elif cell and len(under) >= 2 * len(set(under)) > 0:
                contrast.new_over_recurring += 1
        return contrast


def _are_measures(cells: Sequence[str]) -> bool:
    looks = [look_of(cell) for cell in cells[:30]]
    return sum(look in MEASURES for look in looks) > 2 * looks.count(Look.TEXT)


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    contrast = _Contrast.of(row, below)
    if contrast.text_over_measures > contrast.recurring_text:
        return True
    if not contrast.recurring_text and _are_numbered_names(row):
        return True
    as_names = contrast.text_over_measures + contrast.new_over_recurring
    return as_names >= contrast.recurring_text + contrast.measure_over_measures


def _are_numbered_names(row: Row) -> bool:
    """As in `0,1,2,3` from a data frame, or `country,2019,2020`."""
    measures = [cell for cell in row if look_of(cell) in MEASURES]
    if not all(re.fullmatch("[0-9]{1,5}", cell) for cell in measures):
        return False
    numbers = [int(cell) for cell in measures]
    if len(numbers) >= 2 and all(1900 <= a < b <= 2100 for a, b in pairwise(numbers)):
        return True
    return len(numbers) >= 3 and numbers[0] == 0 and all(b == a + 1 for a, b in pairwise(numbers[:20]))


def _first_table_row(rows: Sequence[Row], lines: Sequence[int]) -> int:
    """Titles and metadata are narrower than the table, or set off from a row that plainly names columns."""
    usual = median_high(map(_filled, rows))
    top = 0
    while top < min(len(rows) - 1, _MOST_TITLE_ROWS) and _is_title(rows[top], rows[-1], usual):
        top += 1
    for candidate in range(top + 1, min(len(rows) - 1, _MOST_TITLE_ROWS)):
        row = rows[candidate]
        if any(look_of(cell) in MEASURES for cell in row) or _filled(row) < max(2, usual - 1):
            continue
        above = [
            other for other in rows[top:candidate] if not other[0].startswith("#") or len(other) == len(row)
        ]
        widest = max(map(_filled, above), default=0)
        is_set_off = lines[candidate] > lines[candidate - 1] + 1
        are_narrow = widest < _filled(row) and (widest <= max(2, _filled(row) / 2) or is_set_off)
        are_groups = len(above) == 1 and len(set(above[0]) - {""}) <= len(set(row) - {""}) / 2
        if not (are_narrow or are_groups or (is_set_off and widest <= 2)):
            continue
        contrast = _Contrast.of(row, [*rows[top:candidate], *rows[candidate + 1 :]])
        is_plain = contrast.text_over_measures or contrast.new_over_recurring == _filled(row)
        if not contrast.recurring_text and (is_plain or (are_narrow and is_set_off)):
            return candidate
    return top


def _is_title(row: Row, data: Row, usual: int) -> bool:
    if row[0].startswith("#") and len(row) < len(data):
        return True
    if _filled(row) > 1 or usual == 1:
        return False
    is_data = len(row) == len(data) and any(look_of(cell) in MEASURES for cell in row)
    return not is_data and (usual > 2 or bool(row[0]))  # `,value` is the header of an indexed column


def _is_units_row(row: Row, below: Sequence[Row]) -> bool:
    cells = [cell for cell in row if look_of(cell) is not Look.GAP]
    if not cells:
        return "-" in row and set(row) <= {"", "-"} and len(row) > 1
    if not all(_UNIT.fullmatch(cell) and look_of(cell) is Look.TEXT for cell in cells):
        return False
    contrast = _Contrast.of(row, below)
    others = sum(not _UNITS_LABEL.fullmatch(cell) for cell in cells) - contrast.text_over_measures
    return not contrast.recurring_text and contrast.text_over_measures > max(0, others) and len(row) > 1
