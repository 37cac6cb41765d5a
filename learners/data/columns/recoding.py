"""Encoding new cells as a saved column was encoded."""

from dataclasses import replace

import numpy as np

from learners.arrays import Floats, Ints
from learners.data.cells import Cells, tidy
from learners.data.columns.kinds import parse_measures, without_missing_numbers
from learners.data.columns.labels import UNSEEN, LevelFinder
from learners.data.columns.parsed import dirty_rows
from learners.data.options import DATE_ORDERS, DECIMALS, ReadOptions
from learners.data.schema import Column, Kind, Schema


def shared_formats(schema: Schema, options: ReadOptions) -> ReadOptions:
    """A column that never showed its format, being all whole numbers say, goes by the other columns'."""
    shown = {column.format for column in schema if column.name not in options.formats}

    def only(choices: set[str]) -> str | None:
        return next(iter(choices)) if len(choices) == 1 else None

    return replace(
        options,
        decimal=options.decimal or only(shown & DECIMALS.keys()),
        date_order=options.date_order or only(shown & DATE_ORDERS.keys()),
    )


class Recoder:
    """Encodes one column, batch after batch."""

    def __init__(self, column: Column, options: ReadOptions) -> None:
        self._column = column
        self._options = options
        self._format = options.formats.get(column.name) or column.format
        self._levels = LevelFinder(column.levels, options)

    def encode(self, written: Cells, *, stored_as_numbers: bool = False) -> tuple[Floats, Ints]:
        """The values, and the rows that hold an unseen category or an unreadable number or date."""
        column = self._column
        if column.kind is Kind.IDENTIFIER:
            return np.full(len(written), np.nan), np.empty(0, np.int64)
        if column.kind is Kind.CATEGORICAL:
            values = self._levels.encode(written)
            return values, np.flatnonzero(values == UNSEEN)
        cells = tidy(written, self._options.missing)
        chosen = "point" if stored_as_numbers else self._format
        options = replace(
            self._options,
            formats={column.name: chosen} if chosen else {},
            kinds={column.name: column.kind} if column.name in self._options.kinds else {},
        )
        parsed = parse_measures(column.name, cells, column.kind, options, column.unit)
        self._format = self._format or parsed.format  # so that all batches are read alike
        values = (
            parsed.values if column.kind is Kind.DATE else without_missing_numbers(parsed.values, options)
        )
        return values, dirty_rows(cells, parsed.values)
