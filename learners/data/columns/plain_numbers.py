"""A shortcut for the usual column of numbers: bare ones throughout, with at most some gaps.

It gives exactly what `parse_numbers` would, in a third of the time, or declines.
"""

import numpy as np
import pyarrow as pa

from learners.data.cells import Bytes, Cells, Offsets, distinct, from_bytes, take, to_bytes, to_numpy
from learners.data.columns.numbers import EXACT_DIGITS, number_shape
from learners.data.columns.parsed import Parsed, is_gap_word
from learners.data.columns.shapes import NINE, ZERO, shapes_of
from learners.support.arrays import Floats

_PROBED_CELLS = 20


def parse_plain_numbers(cells: Cells, decimal: str | None) -> Parsed | None:
    offsets, data = to_bytes(cells)
    mark = _mark_shown(cells)
    if mark is None or (mark and decimal and mark != decimal):
        return None
    mark = decimal or mark
    if not data.size:
        return Parsed(np.full(len(cells), np.nan), mark)
    if mark != "point" and (data == ord(".")).any():
        return None
    if mark == "comma":
        data = data + (data == ord(",")) * np.uint8(ord(".") - ord(","))
    filled = offsets[1:] != offsets[:-1]
    if data.max() > NINE:  # letters, as in NA or 1e5
        words = np.flatnonzero(filled & (data.take(offsets[1:] - 1, mode="clip") - ZERO > 9))
        if not all(map(is_gap_word, distinct(take(cells, words))[0].to_pylist())):
            return None
        filled[words] = False
    is_full = bool(filled.all())
    try:
        values = to_numpy(
            from_bytes(offsets, data, None if is_full else filled).cast(pa.float64()), np.float64
        )
    except pa.ArrowInvalid:
        return None
    if not is_full:
        values = np.where(filled, values, np.nan)
    if _may_hold_codes(offsets, data, values):
        return None
    return Parsed(values, mark, units=("",))


def _mark_shown(cells: Cells) -> str | None:
    """The decimal mark that the first cells prove: "" if they have none, None if they are not plain."""
    shown = ""
    for text in set(shapes_of(cells[:_PROBED_CELLS].to_pylist())):
        if is_gap_word(text):
            continue
        shape = number_shape(text)
        if shape is None or shape.unit:
            return None
        if len(shape.readings) == 1:
            (shown,) = shape.readings
    return shown


def _may_hold_codes(offsets: Offsets, data: Bytes, values: Floats) -> bool:
    """Whether any cell may be a code, such as 007 or a card number."""
    if np.fmax.reduce(values) >= 10**EXACT_DIGITS:
        return True
    zeros = np.flatnonzero(data.take(offsets[:-1], mode="clip") == ZERO)
    second = offsets[zeros] + 1
    return bool(((second < offsets[zeros + 1]) & (data.take(second, mode="clip") - ZERO <= 9)).any())
