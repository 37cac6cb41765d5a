"""Grouping cells by their shape, which is their text with every digit turned into 9.

A million prices or dates have only a handful of shapes, such as `$9,999.99` or `99 Jan 9999`. So Python
works out what each shape means, and NumPy then lifts the digits from the same places in all its cells.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from learners.data.cells import Bytes, Cells, distinct, from_bytes, to_bytes
from learners.support.arrays import Ints

Meaning = TypeVar("Meaning")
ZERO, NINE = np.uint8(ord("0")), np.uint8(ord("9"))
_NINES = bytes.maketrans(b"012345678", b"999999999")

# One character for one, so that positions in a shape stay put.
PLAIN_MARKS = str.maketrans("−–－＋．，％（）／：’＄￥", "---+.,%()/:'$¥")


def shape_of(text: str) -> str:
    return text.encode(errors="replace").translate(_NINES).decode()  # far quicker than str.translate


def shapes_of(texts: list[str]) -> list[str]:
    """`shape_of` each, in one pass where no text has a line break of its own."""
    shapes = shape_of("\n".join(texts)).split("\n")
    return shapes if len(shapes) == len(texts) else list(map(shape_of, texts))


def plain_marks(shape: str) -> str:
    return shape.translate(PLAIN_MARKS)


def byte_places(shape: str, start: int, end: int) -> tuple[int, ...]:
    """Where the characters from `start` to `end` begin in the shape's UTF-8."""
    return tuple(len(shape[:place].encode()) for place in range(start, end))


class Shapes:
    def __init__(self, cells: Cells, *, leading_zeros: bool = False) -> None:
        """With `leading_zeros`, a zero that begins a run of digits stays in the shape."""
        self._offsets, self._data = to_bytes(cells)
        digit = self._data - ZERO <= 9
        masked = digit
        if leading_zeros and digit.size:
            follows_digit = np.zeros(digit.size + 1, np.bool_)
            follows_digit[1:] = digit
            follows_digit[self._offsets] = False
            masked = digit & (follows_digit[:-1] | (self._data != ZERO))
        shapes, self.codes = distinct(from_bytes(self._offsets, np.maximum(self._data, masked * NINE)))
        self.texts: list[str] = shapes.to_pylist()
        self.counts = np.bincount(self.codes, minlength=len(self.texts))

    def meanings(self, interpret: Callable[[str], Meaning | None]) -> dict[int, Meaning]:
        """What `interpret` makes of each shape, by the shape's code, without those it does not know."""
        found = ((code, interpret(shape)) for code, shape in enumerate(self.texts))
        return {code: meaning for code, meaning in found if meaning is not None}

    def groups(self, codes: Sequence[int]) -> Iterator[tuple[int, Ints]]:
        """Each of these shapes with its rows."""
        rows = self.rows_with(codes)
        narrow = self.codes[rows].astype(np.min_scalar_type(len(self.texts)))  # small integers sort by radix
        rows = rows[np.argsort(narrow, kind="stable")]
        start = 0
        for code in sorted(codes):
            yield code, rows[start : start + self.counts[code]]
            start += self.counts[code]

    def rows_with(self, codes: Sequence[int]) -> Ints:
        if not codes:
            return np.empty(0, np.int64)
        wanted = np.zeros(len(self.texts), np.bool_)
        wanted[list(codes)] = True
        return np.flatnonzero(wanted[self.codes])

    def bytes_at(self, rows: Ints, places: Sequence[int]) -> Bytes:
        """The bytes at these places in these rows' cells, in shape (places, rows)."""
        starts = self._offsets[rows].astype(np.intp)
        found = np.empty((len(places), len(rows)), np.uint8)
        for line, place in zip(found, places, strict=True):
            self._data[place:].take(starts, out=line, mode="clip")
        return found

    def whole_numbers_at(self, rows: Ints, places: Sequence[int]) -> Ints:
        numbers = np.zeros(len(rows), np.int64)
        for digits in self.bytes_at(rows, places):
            numbers *= 10
            numbers += digits - ZERO
        return numbers
