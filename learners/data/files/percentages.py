"""Cells that an .xlsx shows as 12% but stores as 0.12. They are read as shown, as in a CSV saved from it.

Calamine, which reads the values, knows nothing of formats, so openpyxl looks at the first rows.
"""

import re
import warnings
import zipfile
from decimal import Decimal
from typing import IO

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


def percent_columns(file: IO[bytes], sheet: str, first_row: int, last_row: int) -> set[int]:
    """Counted from column A, those in which most numbers in these rows are shown as percentages."""
    if not _has_percent_style(file):
        return set()
    from openpyxl import load_workbook

    votes: dict[int, int] = {}
    with warnings.catch_warnings(action="ignore"):  # about the parts of a workbook that it would not save
        cells = load_workbook(file, read_only=True, data_only=True, keep_links=False)[sheet]
        cells.reset_dimensions()
        for row in cells.iter_rows(first_row, last_row):
            for column, cell in enumerate(row):
                if type(cell.value) in (int, float):
                    is_percent = "%" in _LITERAL.sub("", cell.number_format)
                    votes[column] = votes.get(column, 0) + (1 if is_percent else -1)
    return {column for column, balance in votes.items() if balance > 0}
