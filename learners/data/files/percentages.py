"""Cells that an .xlsx shows as 12% but stores as 0.12. They are read as shown, as in a CSV saved from it.

Calamine, which reads the values, knows nothing of formats, so openpyxl, which is several times slower,
reads along if the workbook has any such format.
"""

import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from itertools import repeat
from typing import IO

from learners.support.notes import Note

_STYLES = "xl/styles.xml"
_MAY_BE_USED = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
_LITERAL = re.compile(r'"[^"]*"|\\.')  # a quoted % is only a label, and scales nothing


def as_percent(share: float) -> str:
    return f"{Decimal(repr(share)).scaleb(2).normalize():f}%"


def _has_percent_style(file: IO[bytes]) -> bool:
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return _STYLES in archive.namelist() and _MAY_BE_USED.search(archive.read(_STYLES)) is not None


def _by_row(file: IO[bytes], sheet: str) -> Iterator[list[int]]:
    from openpyxl import load_workbook

    cells = load_workbook(file, read_only=True, data_only=True, keep_links=False)[sheet]
    cells.reset_dimensions()
    for row in cells.iter_rows():
        numbers = ((column, cell) for column, cell in enumerate(row) if type(cell.value) in (int, float))
        yield [column for column, cell in numbers if "%" in _LITERAL.sub("", cell.number_format)]


def percent_cells(file: IO[bytes], sheet: str, notes: list[Note]) -> Iterator[list[int]]:
    """For each row from the first, without end, the columns shown as percentages, counted from A."""
    rows = _by_row(file, sheet) if _has_percent_style(file) else None
    while rows:
        try:
            with warnings.catch_warnings(action="ignore"):  # about the parts that it would not save
                columns = next(rows, [])
        except (TypeError, ValueError, LookupError, AttributeError, SyntaxError):  # it is the stricter
            text = "The cells' formats cannot be read, so a cell that is shown as 12% is 0.12."
            notes.append(Note("formats-unreadable", text))
            break
        yield columns
    yield from repeat([])
