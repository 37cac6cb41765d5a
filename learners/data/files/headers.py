"""Judging a row by the rows around it: is it a title, the header, a row of units, or data?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from learners.data.columns.cell_types import MEASURES, CellType, cell_type
from learners.data.schema import Kind

MOST_TITLE_ROWS = 50

_TELLING_ROWS = 10  # in fewer, a word can fail to recur by chance
_UNIT = re.compile(r"[(\[].*[)\]]|[^\d\s]\S{0,11}(?: \D{1,8})?")
_UNITS_LABEL = re.compile(r"units?:?|einheit|单位|text|[(\[]\W*[)\]]", re.IGNORECASE)
_RULE = re.compile(r":?-+:?")
_FEWEST_DATA_ROWS = 4

# The words of extra header rows: Orange's types and roles, SurveyMonkey's answers and Qualtrics' JSON.
TYPES = {"continuous": None, "discrete": Kind.CATEGORICAL, "string": Kind.IDENTIFIER, "time": None}
TYPES |= {word[0]: kind for word, kind in TYPES.items()}
ROLE = re.compile(r"class|meta|ignore|weight|[cmiw]")
_ANSWER = re.compile(r"(?:Open-Ended )?Response|Other \(please specify\)")
HEADER_WORD = re.compile("|".join([*TYPES, ROLE.pattern, _ANSWER.pattern, r'\{"ImportId".*']))

Row = list[str]  # of tidy cells


def _filled(row: Row) -> int:
    return len(row) - row.count("")


@dataclass
class _Contrast:
    """Counts of how a row's cells compare with the columns below them."""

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
            found = cell_type(cell)
            if measure := _measure_of(under):
                is_date_over_numbers = found is CellType.DATE and measure is CellType.NUMBER
                contrast.text_over_measures += found is CellType.TEXT or is_date_over_numbers
                contrast.measure_over_measures += found is measure
            elif cell in under:
                contrast.recurring_text += 1
            elif cell and len(under) >= 2 * len(set(under)) > 0:
                contrast.new_over_recurring += 1
        return contrast


def _measure_of(cells: Sequence[str]) -> CellType | None:
    types = [cell_type(cell) for cell in cells[:30]]
    commonest = max(MEASURES, key=types.count)
    return commonest if types.count(commonest) > 2 * types.count(CellType.TEXT) else None


def is_header(row: Row, below: Sequence[Row]) -> bool:
    contrast = _Contrast.of(row, below)
    if contrast.text_over_measures > contrast.recurring_text:
        return True
    if not contrast.recurring_text and _are_numbered_names(row):
        return True
    as_names = contrast.text_over_measures + contrast.new_over_recurring
    return as_names >= contrast.recurring_text + contrast.measure_over_measures


def _are_numbered_names(row: Row) -> bool:
    """Whether the row's numbers are column names, as in `0,1,2,3` or `country,2019,2020`."""
    measures = [cell for cell in row if cell_type(cell) in MEASURES]
    if not all(re.fullmatch("[0-9]{1,5}", cell) for cell in measures):
        return False
    numbers = [int(cell) for cell in measures]
    if len(numbers) >= 2 and all(1900 <= a < b <= 2100 for a, b in pairwise(numbers)):
        return True
    return len(numbers) >= 3 and numbers[0] == 0 and all(b == a + 1 for a, b in pairwise(numbers[:20]))


def first_table_row(rows: Sequence[Row], lines: Sequence[int]) -> int:
    """The header, or else the first row of data, below any titles and metadata."""
    usual = median_high(map(_filled, rows))
    last = min(len(rows) - 1, MOST_TITLE_ROWS)
    top = 0
    while top < last and _is_title(rows[top], rows[-1], usual):
        top += 1
    if top == 1 and usual == 2 and lines[1] == lines[0] + 1 and rows[1] in rows[2:]:
        return 0  # not a title but the name of one column, whose cells hold the separator
    for candidate in range(top + 1, last):
        row = rows[candidate]
        if _filled(row) >= max(min(2, usual), usual - 1) and not any(
            cell_type(cell) in MEASURES for cell in row
        ):
            is_set_off = lines[candidate] > lines[candidate - 1] + 1
            if _ends_metadata(row, rows[top:candidate], rows[candidate + 1 :], is_set_off):
                return candidate
    return top


def _ends_metadata(row: Row, above: Sequence[Row], below: Sequence[Row], is_set_off: bool) -> bool:
    """Whether the row plainly names columns, below narrow rows or keys and values."""
    above = [other for other in above if not other[0].startswith("#") or len(other) == len(row)]
    if any(cell_type(other[0]) is CellType.NUMBER for other in above):
        return False
    widest = max(map(_filled, above), default=0)
    are_narrow = widest < _filled(row) and (widest <= max(2, _filled(row) / 2) or is_set_off)
    are_groups = len(above) == 1 and len(set(above[0]) - {""}) <= len(set(row) - {""}) / 2
    if not (are_narrow or are_groups or widest <= 2):
        return False
    contrast = _Contrast.of(row, [*above, *below])
    if contrast.recurring_text or (
        not contrast.text_over_measures and (len(row) == 1 or row in above or row in below)
    ):
        return False
    if not are_groups and {other[0] for other in above} & {other[0] for other in below} - {""}:
        return False  # those were rows of the same table
    is_new = contrast.new_over_recurring == _filled(row) and (are_narrow or len(below) >= _TELLING_ROWS)
    is_plain = contrast.text_over_measures > 0 or is_new
    if are_narrow or are_groups or is_set_off:
        return is_plain or (are_narrow and is_set_off)
    # As wide as the table and not set off from it, so only an export's date or a "Key:" gives it away.
    is_stamped = any(cell_type(other[-1]) is CellType.DATE or other[0].endswith(":") for other in above)
    as_names = contrast.text_over_measures + contrast.new_over_recurring
    return is_stamped and as_names == _filled(row) >= max(map(_filled, below))


def _is_title(row: Row, data: Row, usual: int) -> bool:
    if row[0].startswith("#") and len(row) < len(data):
        return True
    if _filled(row) > 1 or usual == 1:
        return False
    is_measured = len(row) == len(data) and any(cell_type(cell) in MEASURES for cell in row)
    return not is_measured and (usual > 2 or bool(row[0]))  # `,value` is the header of an indexed column


def is_units_row(row: Row, below: Sequence[Row]) -> bool:
    if len(row) > 1 and all(_RULE.fullmatch(cell) for cell in row if cell):
        return True
    cells = [cell for cell in row if cell_type(cell) is not CellType.MISSING]
    if not all(_UNIT.fullmatch(cell) and cell_type(cell) is CellType.TEXT for cell in cells):
        return False
    contrast = _Contrast.of(row, below)
    others = sum(not _UNITS_LABEL.fullmatch(cell) for cell in cells) - contrast.text_over_measures
    return not contrast.recurring_text and contrast.text_over_measures > max(0, others) and len(row) > 1


def extra_header_rows(header: Row, below: Sequence[Row]) -> int:
    """How many of the rows below the header belong to it, as question texts or column types do."""
    if count := marked_header_rows(header, below):
        return count
    if len(below) < _FEWEST_DATA_ROWS or is_units_row(below[0], below[1:]):
        return 0
    cells = list(filter(None, below[0]))
    contrast = _Contrast.of(below[0], below[1:])
    if (
        len(cells) < 2
        or contrast.recurring_text
        or any(cell_type(cell) is not CellType.TEXT for cell in cells)
    ):
        return 0
    unlike = contrast.text_over_measures + contrast.new_over_recurring
    questions = sum(cell.endswith(("?", "？", ":")) for cell in cells)
    phrases = sum(cell.endswith(("?", "？", ":")) or len(cell.split()) >= 3 for cell in cells)
    if questions == len(cells):
        return int(unlike > 0)
    if unlike == len(set(cells)) == len(header) and len(below) > _TELLING_ROWS:  # unlike data in every column
        return int(unlike > 2 or contrast.text_over_measures > 0)
    # Words over several columns of numbers could be "absent, absent", but not if they all differ.
    is_worded = phrases >= len(cells) / 2 or (
        contrast.text_over_measures > 1 and len(set(cells)) == len(cells)
    )
    return int(is_worded and unlike >= max(2, len(cells) / 2))


def marked_header_rows(header: Row, below: Sequence[Row]) -> int:
    """How many rows below the header belong to it, going by the words that programs put only there."""
    for count in (2, 1):
        if len(below) >= count and _is_marked(
            below[count - 1], [header, *below][count - 1], below[count:], count
        ):
            return 0 if count == 2 and _Contrast.of(below[0], below[2:]).measure_over_measures else count
    return 0


def _is_marked(row: Row, above: Row, below: Sequence[Row], place: int) -> bool:
    cells = list(filter(None, row))
    if not any(HEADER_WORD.fullmatch(cell) for cell in cells) or row in below:
        return False
    if all(cell.startswith('{"') for cell in cells):
        return True
    contrast = _Contrast.of(row, below)
    words = [cell for cell in cells if HEADER_WORD.fullmatch(cell)]
    recurs = any(
        cell in words and other[at : at + 1] == [cell] for at, cell in enumerate(row) for other in below
    )
    if recurs or contrast.measure_over_measures:
        return False
    if place == 2:  # roles, under a row of types
        return all(map(ROLE.fullmatch, cells)) and _are_types(above)
    if any(_ANSWER.fullmatch(cell) for cell in cells):  # the options of a question recur as its answers
        return not contrast.recurring_text or "" in above
    # Single letters can also be units or data, but "c" above numbers is neither.
    is_plain = ("c" in cells and contrast.text_over_measures > 0) or bool(
        {"continuous", "discrete"} & set(cells)
    )
    return _are_types(row) and is_plain and not contrast.recurring_text


def _are_types(row: Row) -> bool:
    """Whether each cell is one of Orange's types, or a list of categories with spaces between."""
    return len(row) > 1 and all(cell in TYPES or " " in cell for cell in row if cell)


def is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row is plainly like those below it, or has none."""
    contrast = _Contrast.of(row, below)
    return not below or contrast.measure_over_measures + contrast.recurring_text > contrast.text_over_measures
