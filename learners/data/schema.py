"""What is known about a column, apart from its rows."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    NUMERIC = "numeric"
    CATEGORICAL = "categorical"
    DATE = "date"
    IDENTIFIER = "identifier"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()  # of a categorical column, sorted by code point


Schema = tuple[Column, ...]
