"""Workbook cells whose format changes their meaning: 0.12 shown as 12%, and 2134 shown as 02134.

They are read as shown, as in a CSV saved from the workbook. Calamine, which reads the values, knows nothing
of formats, so a slower reader goes along if the workbook has any such format.
"""

import io
import re
import struct
import warnings
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import repeat
from typing import IO
from xml.etree.ElementTree import iterparse

from learners.data.files.xlsb import xlsb_formats
from learners.support.notes import Note

_IN_XLSX = re.compile(rb'numFmtId="(?:9|10)"|formatCode="(?:[^"]*%|[^"#.,]*00[^"#.,]*")')
_IN_ODS = re.compile(rb'value-type="percentage"|<text:p>0\d[-\d ]*<')
_LITERAL = re.compile(r'"[^"]*"|\\.')  # a quoted % is only a label, and scales nothing
_PADDED = re.compile(r"0[-0 ]*0")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}%s"

Formats = dict[int, str]  # of one row's cells, by the column counted from A


@lru_cache(maxsize=1024)
def telling_part(number_format: str) -> str:
    """ "%" for a format of percentages, the like of "00000" for one of codes, and otherwise nothing."""
    if "%" in _LITERAL.sub("", number_format):
        return "%"
    positive = re.sub(r'\[[^]]*\]|["\\]', "", number_format.split(";")[0])
    return positive if _PADDED.fullmatch(positive) else ""


def as_shown(number: float, telling: str) -> str | None:
    """A number under a format's `telling_part`, or None if the format does not suit it."""
    if telling == "%":
        return f"{Decimal(repr(number)).scaleb(2).normalize():f}%"
    if number < 0 or number % 1:
        return None
    digits = list(str(int(number)).zfill(telling.count("0")))
    shown = [digits.pop() if mark == "0" else mark for mark in reversed(telling)]
    return "".join(digits + shown[::-1])


def formats_by_row(file: IO[bytes], sheet: str, notes: list[Note]) -> Iterator[Formats]:
    """For each row from the first, without end, the telling parts of its cells' formats."""
    rows = _by_row(file, sheet)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):  # about the parts that openpyxl would not save
                formats = next(rows, None)
        except (
            TypeError,
            ValueError,
            LookupError,
            AttributeError,
            SyntaxError,
            AssertionError,
            struct.error,
        ):
            text = "The cells' formats cannot be read, so a cell that is shown as 12% is 0.12."
            notes.append(Note("formats-unreadable", text))  # these readers are stricter than Calamine
            break
        if formats is None:
            break
        yield {column: part for column, shown in formats.items() if (part := telling_part(shown))}
    yield from repeat({})


def _by_row(file: IO[bytes], sheet: str) -> Iterator[Formats]:
    file.seek(0)
    if file.read(2) != b"PK":
        yield from _xls(file, sheet)
        return
    with zipfile.ZipFile(file) as archive:
        members = archive.namelist()
        if "xl/styles.bin" in members:
            yield from xlsb_formats(archive, sheet, telling_part)
        elif "content.xml" in members:
            yield from _ods(archive.read("content.xml"), sheet)
        elif "xl/styles.xml" in members and _IN_XLSX.search(archive.read("xl/styles.xml")):
            yield from _xlsx(file, sheet)


def _xlsx(file: IO[bytes], sheet: str) -> Iterator[Formats]:
    from openpyxl import load_workbook

    cells = load_workbook(file, read_only=True, data_only=True, keep_links=False)[sheet]
    cells.reset_dimensions()
    for row in cells.iter_rows():
        yield {
            column: cell.number_format for column, cell in enumerate(row) if type(cell.value) in (int, float)
        }


def _xls(file: IO[bytes], sheet: str) -> Iterator[Formats]:
    import xlrd  # type: ignore[import-untyped, unused-ignore]

    file.seek(0)
    try:
        book = xlrd.open_workbook(
            file_contents=file.read(), formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        styles = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
        if not any(map(telling_part, styles)):
            return
        cells = book.sheet_by_name(sheet)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from None
    for row in range(cells.nrows):
        yield {column: styles[cell.xf_index] for column, cell in enumerate(cells.row(row))}


def _ods(content: bytes, sheet: str) -> Iterator[Formats]:
    """An .ods marks a percentage in the cell itself. A code's format is made from the text that is shown."""
    if not _IN_ODS.search(content):
        return
    is_wanted = False
    for event, element in iterparse(io.BytesIO(content), ("start", "end")):
        if element.tag == _ODS % ("table", "table"):
            is_wanted = event == "start" and element.get(_ODS % ("table", "name")) == sheet
        elif element.tag == _ODS % ("table", "table-row") and event == "end":
            formats: Formats = {}
            column = 0
            for cell in element if is_wanted else ():
                count = min(int(cell.get(_ODS % ("table", "number-columns-repeated"), 1)), 1 << 14)
                kind, shown = cell.get(_ODS % ("office", "value-type")), "".join(cell.itertext()).strip()
                if kind == "percentage" or (kind == "float" and shown.startswith("0")):
                    pattern = "0%" if kind == "percentage" else re.sub(r"\d", "0", shown)
                    formats |= dict.fromkeys(range(column, column + count), pattern)
                column += count
            yield from repeat(
                formats, is_wanted * int(element.get(_ODS % ("table", "number-rows-repeated"), 1))
            )
            element.clear()
