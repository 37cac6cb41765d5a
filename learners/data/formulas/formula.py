"""A formula once it has been understood: a list of simple steps on numbers.

A condition is 1 or 0, a date is its seconds, a category is its code, and NaN is a missing value. So numpy and
each export have only these operations to provide, and they agree on rounding and on missing values.

    constant, column            `value` is the number, or the column's position in the schema
    lookup                      `value` is a `Lookup`
    add, subtract, multiply     missing if either operand is
    divide                      missing too if the divisor is 0
    abs, floor, sqrt, ln        missing where there is no real answer
    less, at_most, equal        missing if either operand is
    and, or, not                SQL's three-valued logic
    is_missing                  never missing
    if                          the second operand where the first is 1, and otherwise the third
    year, month, day            of a date
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from learners.data.schema import Kind, Schema
from learners.support.errors import Refusal

MAX_CHARACTERS = 20_000
MAX_BRACKETS = 20  # brackets and CASEs inside each other
MAX_DEPTH = 150  # operations on the results of others, as in a sum of this many columns
MAX_STEPS = 2_000

_SHOWN = 30  # characters on each side of a fault


class FormulaError(Refusal):
    """A fault in a formula or a condition.

    Attributes
    ----------
    cause : str
        What is wrong, without the place.
    text : str
        The formula as it was given.
    start, end : int
        The fault is in `text[start:end]`.
    """

    def __init__(self, cause: str, text: str, start: int, end: int) -> None:
        first = max(start - _SHOWN, 0)
        last = min(end, start + 2 * _SHOWN)
        shown = "".join(mark if mark.isprintable() else " " for mark in text[first : last + _SHOWN])
        pointer = " " * (start - first) + "^" * max(last - start, 1)
        super().__init__(f"{cause}\n  {shown}\n  {pointer}" if text.strip() else cause)
        self.cause = cause
        self.text = text
        self.start = start
        self.end = end


class Lookup(NamedTuple):
    """A number for each of some values, and one for all others. A missing value stays missing."""

    pairs: tuple[tuple[float, float], ...]  # sorted
    otherwise: float


class Step(NamedTuple):
    operation: str
    operands: tuple[int, ...] = ()  # the positions of earlier steps
    value: Any = None


@dataclass(frozen=True)
class Formula:
    text: str  # with exact names and plain quotes, as it is saved
    steps: tuple[Step, ...]  # the last gives the result
    kind: Kind
    levels: tuple[str, ...] = ()  # that a categorical result's codes stand for
    is_condition: bool = False
    categories: frozenset[str] = frozenset()  # those that it names
    places: Mapping[int, tuple[int, int]] = field(default_factory=dict)  # of each column in the text as typed

    @property
    def columns(self) -> list[int]:
        """The schema's columns that it reads."""
        return sorted(step.value for step in self.steps if step.operation == "column")


def raw_part(schema: Schema) -> Schema:
    """The columns that come from a file. The derived ones always follow them."""
    return tuple(column for column in schema if not column.formula)


def quoted_name(name: str) -> str:
    """A column's name as a formula spells it."""
    words = {"and", "or", "not", "in", "is", "between", "case", "when", "then", "else", "end"}
    is_plain = name.isidentifier() and name.lower() not in words | {"null", "true", "false"}
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def quoted_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
