"""The apparent type of a single cell, for judging a table or a column from a few of its cells."""

from enum import IntEnum, auto
from functools import lru_cache

from learners.data.cells import tidy_text
from learners.data.columns.dates import date_shape
from learners.data.columns.numbers import number_shape
from learners.data.columns.parsed import is_gap_word
from learners.data.columns.shapes import shape_of


class CellType(IntEnum):
    MISSING = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


MEASURES = (CellType.NUMBER, CellType.DATE)


def cell_type(cell: str) -> CellType:
    return _type_of_shape(shape_of(tidy_text(cell)))


@lru_cache(maxsize=4096)
def _type_of_shape(shape: str) -> CellType:
    if is_gap_word(shape) or shape == "#DIV/9!":
        return CellType.MISSING
    if date_shape(shape):
        return CellType.DATE
    return CellType.NUMBER if number_shape(shape) else CellType.TEXT
