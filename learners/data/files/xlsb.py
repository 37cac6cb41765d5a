"""The number formats of an .xlsb sheet's cells, which no well-kept library gives. See [MS-XLSB]."""

import struct
import zipfile
from collections.abc import Callable, Iterator
from posixpath import join
from xml.etree.ElementTree import fromstring

# The types of records.
_ROW, _FORMAT, _STYLE, _SHEET, _CELL_STYLES, _CELL_STYLES_END = 0, 44, 47, 156, 617, 618
_NUMBER_CELLS = (2, 5, 9)
_BUILT_IN = {9: "0%", 10: "0.00%"}


def xlsb_formats(
    archive: zipfile.ZipFile, sheet: str, matters: Callable[[str], object]
) -> Iterator[dict[int, str]]:
    """Each row's formats by column, or no rows if the workbook has no format that `matters`."""
    styles = _styles(archive.read("xl/styles.bin"))
    if not any(map(matters, styles)):
        return
    row = 0
    formats: dict[int, str] = {}
    for kind, body in _records(archive.read(_sheet_path(archive, sheet))):
        if kind == _ROW:
            while row < struct.unpack_from("<I", body)[0]:
                yield formats
                row, formats = row + 1, {}
        elif kind in _NUMBER_CELLS:
            column, style = struct.unpack_from("<II", body)
            formats[column] = styles[style & 0xFFFFFF]
    yield formats


def _styles(data: bytes) -> list[str]:
    formats = dict(_BUILT_IN)
    styles = []
    are_of_cells = False
    for kind, body in _records(data):
        if kind == _FORMAT:
            formats[struct.unpack_from("<H", body)[0]] = _string(body, 2)[0]
        elif kind in (_CELL_STYLES, _CELL_STYLES_END):
            are_of_cells = kind == _CELL_STYLES
        elif kind == _STYLE and are_of_cells:
            styles.append(formats.get(struct.unpack_from("<H", body, 2)[0], ""))
    return styles


def _sheet_path(archive: zipfile.ZipFile, sheet: str) -> str:
    links = fromstring(archive.read("xl/_rels/workbook.bin.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    for kind, body in _records(archive.read("xl/workbook.bin")):
        if kind == _SHEET:
            link, end = _string(body, 8)
            if _string(body, end)[0] == sheet:
                return join("xl", targets[link]).lstrip("/")
    raise KeyError(sheet)


def _string(body: bytes, start: int) -> tuple[str, int]:
    """The text that starts here, and where it ends."""
    end = start + 4 + 2 * struct.unpack_from("<I", body, start)[0]
    return body[start + 4 : end].decode("utf-16le"), end


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _number(data, at)
        size, at = _number(data, at)
        yield kind, data[at : at + size]
        at += size


def _number(data: bytes, at: int) -> tuple[int, int]:
    """A number of seven bits a byte, and where it ends."""
    number = 0
    for place, byte in enumerate(data[at : at + 4]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, at + place + 1
    raise ValueError("a record is cut short")
