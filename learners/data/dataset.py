"""A table, encoded as numbers."""

from dataclasses import dataclass

from learners.arrays import Floats
from learners.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values[column, row]` is a number, a level's position, or a date in seconds since 1970. NaN is a gap."""

    name: str
    schema: Schema
    values: Floats
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return int(self.values.shape[1])
