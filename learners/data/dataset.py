"""A table, encoded as numbers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from learners.data.options import Pasted, ReadOptions, Source
from learners.data.schema import Kind, Schema
from learners.support.arrays import Floats, Ints, Mask
from learners.support.notes import Note
from learners.support.paths import Fingerprint, fingerprint, fingerprint_of_text

if TYPE_CHECKING:
    import pandas as pd


class Cases(NamedTuple):
    """How a table's lines were repeated, once for each case that they stand for."""

    column: str  # of the counts
    lines: Ints  # for each row, the line that it came from


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table encoded as numbers, as `read_table` and `from_frame` return it.

    Attributes
    ----------
    name : str
        The table's name.
    schema : tuple of Column
        Each column's name, kind and categories. It holds no rows.
    values : ndarray of shape (columns, rows)
        A number, a category's position, or a date in seconds since 1970. NaN is a missing value.
        An identifier's values only tell its rows apart.
    notes : tuple of Note
        What the reader left out, merged or could not read.
    options : ReadOptions
        How the table was read. New data is read in the same way.
    texts : mapping of str to pyarrow.Array
        Each identifier's text, by column name.
    sources : mapping of str to Fingerprint
        The files that the rows came from, by "table", "validation" or "test".
    cases : Cases or None
        If the rows are the cases that the table's lines count, where each came from.
    """

    name: str
    schema: Schema
    values: Floats
    notes: tuple[Note, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    texts: Mapping[str, Any] = field(default_factory=dict)
    sources: Mapping[str, Fingerprint] = field(default_factory=dict)
    cases: Cases | None = None

    @property
    def rows(self) -> int:
        return int(self.values.shape[1])

    @property
    def count_column(self) -> str | None:
        return self.cases.column if self.cases else None

    @property
    def is_case(self) -> Mask:
        """False for a line whose count is 0, which is kept as a row only so that it is not lost."""
        if self.cases is None:
            return np.ones(self.rows, np.bool_)
        counts: Floats = self.values[self.index(self.cases.column)]
        return counts > 0

    @property
    def size(self) -> int:
        """The number of rows or, with a count column, of cases."""
        return int(np.count_nonzero(self.is_case)) if self.cases else self.rows

    @property
    def lines(self) -> Ints:
        """Each row's line in the table as it was read."""
        return self.cases.lines if self.cases else np.arange(self.rows)

    def line_of(self, row: int) -> int:
        """The position of the table's line that a row came from."""
        return int(self.cases.lines[row]) if self.cases else row

    def index(self, name: str) -> int:
        """The position of a column, tolerating case and spaces."""
        from learners.data.names import find_name

        return find_name(name, [column.name for column in self.schema])

    def cell(self, column: int, row: int) -> str:
        described = self.schema[column]
        if described.name in self.texts:
            return str(self.texts[described.name][int(row)].as_py())
        return described.as_written(self.values[column, row])

    def to_frame(self) -> pd.DataFrame:
        """Decode the table into a DataFrame."""
        import pandas as pd

        series: dict[str, Any] = {}
        for column, values in zip(self.schema, self.values, strict=True):
            gaps = np.isnan(values)
            if column.name in self.texts:
                series[column.name] = self.texts[column.name].to_pandas().mask(gaps)
            elif column.kind is Kind.CATEGORICAL:
                codes: Any = np.where(gaps, -1, values).astype(np.int64)
                labels = pd.Categorical.from_codes(codes, pd.Index(column.levels))
                listed = [column.levels[code] for code in column.codes_in_order]
                # pandas cannot leave one category outside an order.
                series[column.name] = labels.reorder_categories(
                    listed, ordered=len(column.order) == len(listed)
                )
            elif column.kind is Kind.DATE:
                series[column.name] = np.round(values * 1e6).astype("datetime64[us]")
            else:
                series[column.name] = values
        return pd.DataFrame(series)


def sources_of(role: str, source: Source) -> dict[str, Fingerprint]:
    """The entry of `Dataset.sources` for a file or pasted text. A pipe has none."""
    found = fingerprint_of_text(source.text) if isinstance(source, Pasted) else fingerprint(source)
    return {role: found} if found else {}
