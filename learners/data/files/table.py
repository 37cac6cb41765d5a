"""What every file format is turned into: named columns of text, delivered in batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from learners.data.cells import Cells, from_texts, take
from learners.data.limits import MAX_COLUMNS
from learners.data.schema import Kind, Storage
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.notes import Note


@dataclass(frozen=True)
class Record:
    """One row as it stands in the file."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Batch:
    columns: list[Cells]
    lines: Ints  # where each row starts in the file, counted from 1
    share: float  # of the file that has been read

    @classmethod
    def of(cls, records: Sequence[Record], width: int, share: float) -> "Batch":
        """Make a batch of records that have at least `width` cells. Any further cells must be empty."""
        columns = [from_texts([record.cells[column] for record in records]) for column in range(width)]
        return cls(columns, np.array([record.line for record in records], np.int64), share)

    def __len__(self) -> int:
        return len(self.lines)

    def only(self, rows: Ints) -> "Batch":
        return Batch([take(column, rows) for column in self.columns], self.lines[rows], self.share)

    def row(self, row: int) -> list[str]:
        return [column[row].as_py() for column in self.columns]


@dataclass(frozen=True)
class Described:
    """What a file says about one of its columns, besides its name and kind."""

    label: str = ""
    level_labels: tuple[tuple[str, str], ...] = ()
    order: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()  # the codes that it declares to be missing, whose cells arrive empty
    holds_codes: bool = False


@dataclass
class Table:
    header: list[str]  # as written, so a name can be empty or repeated
    batches: Iterator[Batch]
    notes: list[Note]  # complete only when the batches have run out
    separator: str = ""
    may_have_non_data_rows: bool = True  # and so may have blank rows, totals and footnotes
    declared: dict[int, Kind] = field(default_factory=dict)  # kinds that the format itself states
    stored_as_numbers: set[int] = field(default_factory=set)  # columns whose decimal mark is surely a point
    storage: dict[int, Storage] = field(default_factory=dict)  # of columns that are not text to the format
    described: dict[int, Described] = field(default_factory=dict)  # complete when the batches have run out
    held_as_floats: set[int] = field(default_factory=set)  # columns whose text would tell no more than that
    # Set before the first batch is read: durations and periods to send as the counts that the file stores.
    wanted_as_counts: set[int] = field(default_factory=set)
    # Set by the reader once it needs no more text of these columns. A format may then send floats instead.
    wanted_as_numbers: set[int] = field(default_factory=set)
    names: list[str] = field(default_factory=list)  # the header, made distinct


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
