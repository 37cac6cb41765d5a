"""Arrays of text cells, and the passage between Arrow and NumPy.

`pyarrow.array`, `pyarrow.scalar` and `to_numpy` all import pandas, which would double the time that a
command takes to start. These helpers share buffers instead.
"""

import string
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from learners.support.arrays import Floats, Ints, Mask

Cells = Any  # an Arrow array of strings with no nulls; pyarrow has no type stubs
Bytes = NDArray[np.uint8]
Offsets = NDArray[Any]  # 32 or 64 bits

_SPACES = dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), " ")
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"), "")
_FULL_WIDTH = {ord(plain) + 0xFEE0: plain for plain in string.digits + string.ascii_letters}
PLAIN_LETTERS = _SPACES | _INVISIBLE | _FULL_WIDTH


def from_bytes(offsets: Offsets, data: Bytes | bytes, valid: Mask | None = None) -> Cells:
    kind = pa.string() if offsets.dtype == np.int32 else pa.large_string()
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(kind, len(offsets) - 1, [bitmap, pa.py_buffer(offsets), pa.py_buffer(data)])


def to_bytes(cells: Cells) -> tuple[Offsets, Bytes]:
    """The offsets and UTF-8 data of the cells: cell i is `data[offsets[i]:offsets[i + 1]]`."""
    _, offsets, data = cells.buffers()
    width = np.int32 if cells.type == pa.string() else np.int64
    bounds = np.frombuffer(offsets, width)[cells.offset : cells.offset + len(cells) + 1]
    used = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return bounds - bounds[0] if bounds[0] else bounds, used


def from_texts(texts: Sequence[str]) -> Cells:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return from_bytes(offsets.astype(np.int32) if offsets[-1] < 2**31 else offsets, b"".join(encoded))


def to_numpy(array: Any, dtype: type[np.generic]) -> NDArray[Any]:
    """A read-only view of an Arrow array of numbers."""
    return np.frombuffer(
        array.buffers()[1] or b"", dtype, len(array), array.offset * np.dtype(dtype).itemsize
    )


def are_floats(array: Any) -> bool:
    return bool(pa.types.is_float64(array.type))


def to_floats(array: Any) -> Floats:
    """An Arrow array of doubles as NumPy's, with NaN for a null."""
    values = to_numpy(array, np.float64)
    if not array.null_count:
        return values
    return np.where(to_mask(array.is_valid()), values, np.nan)


def to_mask(array: Any) -> Mask:
    """An Arrow array of booleans, with no nulls, as NumPy's."""
    return to_numpy(array.cast(pa.int8()), np.int8).view(np.bool_)


def as_text(array: Any) -> Cells:
    """Any Arrow array as cells, which are empty for a null."""
    text = array.cast(pa.large_string())
    return text.fill_null(from_texts([""]).cast(text.type)[0]) if text.null_count else text


def numbers_as_text(floats: Any) -> Cells:
    """Doubles as cells. Whole ones are written out in full, since they may be codes."""
    with suppress(pa.ArrowInvalid):
        floats = floats.cast(pa.int64())
    return as_text(floats)


def duration_seconds(durations: NDArray[np.timedelta64]) -> Floats:
    """Durations of any unit as seconds, with NaN for a missing one."""
    second = np.timedelta64(1, "s")
    # Past 104 days a count of nanoseconds outgrows a float, and rounds unlike the same microseconds.
    microseconds = durations.astype("timedelta64[us]")
    return np.where(microseconds == durations, microseconds / second, durations / second)


def take(cells: Cells, rows: NDArray[Any]) -> Cells:
    positions = np.ascontiguousarray(rows, np.int64)
    return cells.take(pa.Array.from_buffers(pa.int64(), len(positions), [None, pa.py_buffer(positions)]))


def joined(chunks: Sequence[Cells]) -> Cells:
    with suppress(pa.ArrowInvalid):  # chunks whose offsets differ in width, or more than 2 GB of text
        return pa.concat_arrays(chunks)
    return pa.concat_arrays([chunk.cast(pa.large_string()) for chunk in chunks])


def lengths(cells: Cells) -> Ints:
    offsets = to_bytes(cells)[0]
    return offsets[1:] - offsets[:-1]


def distinct(cells: Cells) -> tuple[Cells, NDArray[np.intp]]:
    """The distinct cells in order of appearance, and each row's position among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, to_numpy(encoded.indices, np.int32).astype(np.intp)


def spread(numbers: Floats, encoded: Any) -> Floats:
    """Each row's number, given one for each entry in the dictionary of a dictionary-encoded array."""
    table = pa.Array.from_buffers(pa.float64(), len(numbers), [None, pa.py_buffer(numbers)])
    return to_numpy(table.take(encoded.indices), np.float64)


def count_lines(text: bytes) -> int:
    """Count line feeds, ten times as fast as bytes.count."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def tidy_text(text: str, *, trim: bool = True) -> str:
    """One spelling for text that looks the same: accents composed, plain spaces, digits and letters."""
    is_plain = text.isascii() and "\0" not in text
    plain = text if is_plain else unicodedata.normalize("NFC", text.translate(PLAIN_LETTERS))
    return plain.strip() if trim else plain


def tidy(cells: Cells, missing: Collection[str] = ()) -> Cells:
    """`tidy_text` for a whole column, with the `missing` words emptied. Clean ASCII is not copied."""
    if pa.types.is_dictionary(cells.type):
        return tidy(cells.dictionary, missing).take(cells.indices)
    data = to_bytes(cells)[1]
    if data.size and (data.max() > 127 or data.min() == 0):
        texts, codes = distinct(cells)
        cells = take(from_texts([tidy_text(text) for text in texts.to_pylist()]), codes)
    elif data.size and data.min() <= ord(" "):
        cells = pc.utf8_trim_whitespace(cells)
    return emptied(cells, [tidy_text(word) for word in missing]) if missing else cells


def emptied(cells: Cells, words: Sequence[str]) -> Cells:
    listed = pc.is_in(cells, value_set=from_texts(words).cast(cells.type))
    return pc.if_else(listed, from_texts([""]).cast(cells.type)[0], cells) if listed.true_count else cells


def matches_whole(text: bytes, pattern: str) -> bool:
    """Whether the pattern matches all of the text. Arrow's RE2 takes linear time and releases the GIL."""
    whole = from_bytes(np.array([0, len(text)]), text)
    return bool(pc.match_substring_regex(whole, rf"\A(?:{pattern})\z")[0].as_py())
