"""CSV in which users' text is never a formula to a spreadsheet, while negative numbers stay numbers."""

import codecs
import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.data.cells import Cells, from_texts, to_bytes
from learners.data.schema import show_number
from learners.support.progress import Progress, unwatched

_FORMULA = r"^[\t\r]|^[\s\p{Z}]*[-=+@－＝＋＠]"
_HARMLESS = (
    r"^ *(?:[-+]+|[-+] ?(?:(?i:inf|infinity)"
    r"|\p{Sc}? ?[.,]?[0-9][0-9.,'\p{Zs}]*(?:[eE][-+]?[0-9]+)?(?: ?[%\p{Sc}])?)) *$"
)
_DIVIDERS = '",;\t\r\n'  # a spreadsheet in another locale divides at semicolons
_BATCH = 500  # lines between reports of progress
_EMPTY, _COMMA, _NEWLINE, _QUOTE, _APOSTROPHE = from_texts(["", ",", "\n", '"', "'"]).cast(pa.large_string())
_MAY_OPEN_FORMULA = np.isin(np.arange(256), [*range(33), *b"-=+@", *range(128, 256)])


def _are_numbers(cells: Cells) -> bool:
    """Several times quicker than the patterns, for the commonest column that has minus signs."""
    try:
        numbers = cells.filter(pc.not_equal(cells, _EMPTY)).cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return not pc.any(pc.is_nan(numbers)).as_py()


def _inert(cells: Cells) -> Cells:
    """With each would-be formula behind an apostrophe."""
    offsets, data = to_bytes(cells)
    if (
        data.size
        and _MAY_OPEN_FORMULA[data.take(offsets[:-1], mode="clip")].any()
        and not _are_numbers(cells)
    ):
        risky = pc.and_not(*(pc.match_substring_regex(cells, pattern) for pattern in (_FORMULA, _HARMLESS)))
        return pc.if_else(risky, pc.binary_join_element_wise(_APOSTROPHE, cells, _EMPTY), cells)
    return cells


def _quoted(cells: Cells, marks: str) -> Cells:
    """With quotes round each cell that holds one of these marks."""
    raw = to_bytes(cells)[1].tobytes()
    if any(mark in raw for mark in marks.encode()):
        quoted = pc.binary_join_element_wise(_QUOTE, pc.replace_substring(cells, '"', '""'), _QUOTE, _EMPTY)
        return pc.if_else(pc.match_substring_regex(cells, f"[{marks}]"), quoted, cells)
    return cells


def csv_fields(cells: Cells) -> Cells:
    """A column's cells as they stand in the file: a would-be formula behind an apostrophe, then quoted."""
    return _quoted(_inert(cells.cast(pa.large_string())), _DIVIDERS)


def joined_fields(columns: Sequence[Cells]) -> Cells:
    return pc.binary_join_element_wise(*(cells.cast(pa.large_string()) for cells in columns), _COMMA)


def csv_lines(columns: Sequence[Cells]) -> bytes:
    """The rows of columns that have been through `csv_fields`."""
    last = pc.binary_join_element_wise(columns[-1], _NEWLINE, _EMPTY)
    return to_bytes(joined_fields([*columns[:-1], last]))[1].tobytes()


def cell_text(value: Any) -> str:
    """A table as CSV. None and NaN are empty, and a float keeps every digit."""
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else show_number(float(value))
    return "" if value is None else str(value)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]] = ()) -> bytes:
    columns = zip(header, *rows, strict=True)
    return csv_lines([csv_fields(from_texts([cell_text(value) for value in column])) for column in columns])


def marked_for_excel(content: bytes) -> bytes:
    """CSV behind a byte-order mark, without which Excel does not read it as UTF-8."""
    return codecs.BOM_UTF8 + content


def tabbed_text(lines: Iterable[Sequence[str]], count: int, progress: Progress = unwatched) -> str:
    """About `count` lines as a spreadsheet reads them from the clipboard, with tabs between the cells."""
    lines = iter(lines)
    written: list[str] = []
    while batch := list(islice(lines, _BATCH)):
        progress(len(written) / max(count, 1))
        columns = [from_texts(column).cast(pa.large_string()) for column in zip(*batch, strict=True)]
        fields = [_quoted(_inert(cells), '"\t\r\n').to_pylist() for cells in columns]
        written += ("\t".join(line) + "\n" for line in zip(*fields, strict=True))
    return "".join(written)
