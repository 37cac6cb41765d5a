"""What a single cell looks like, for judging a table or a column from a few of its cells."""

from enum import IntEnum, auto
from functools import lru_cache

from learners.data.cells import tidy_text
from learners.data.columns.dates import date_shape
from learners.data.columns.numbers import number_shape
from learners.data.columns.parsed import is_gap_word
from learners.data.columns.shapes import shape_of


class Look(IntEnum):
    GAP = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


MEASURES = (Look.NUMBER, Look.DATE)


def look_of(cell: str) -> Look:
    return _look_of_shape(shape_of(tidy_text(cell)))


@lru_cache(maxsize=4096)
def _look_of_shape(shape: str) -> Look:
    if is_gap_word(shape) or shape == "#DIV/9!":
        return Look.GAP
    if date_shape(shape):
        return Look.DATE
    return Look.NUMBER if number_shape(shape) else Look.TEXT
