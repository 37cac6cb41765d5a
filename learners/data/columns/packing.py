"""Shrinking the batches of a long table as they arrive, while they are still in the processor's cache.

Judging by the first rows, a column of bare numbers is parsed at once and its text dropped, and a column of
categories is dictionary-encoded. If a column of numbers later holds anything else, its text must be read
again, since any cell may then matter as it was written.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from learners.data.cells import Cells, are_floats, tidy, to_floats
from learners.data.columns.parsed import Parsed
from learners.data.columns.plain_numbers import parse_plain_numbers
from learners.data.dataset import Dataset
from learners.data.files.table import Batch
from learners.data.schema import Column, Kind

Chunk = Any  # a batch's share of a column: Cells, dictionary-encoded cells, or Parsed


class Packer:
    def __init__(self, head: Dataset, names: Sequence[str], first: Batch) -> None:
        """`head` is the dataset that the `first` batch alone gives."""
        by_name = {column.name: column for column in head.schema}
        self._missing = [head.options.of_column(name).missing for name in names]
        columns = {index: by_name[name] for index, name in enumerate(names) if name in by_name}
        self._categorical = {index for index, column in columns.items() if column.kind is Kind.CATEGORICAL}
        self.decimals = {
            index: column.format
            for index, column in columns.items()
            if self._is_plain(column, tidy(first.columns[index], self._missing[index]))
        }

    def _is_plain(self, column: Column, cells: Cells) -> bool:
        if column.kind is not Kind.NUMERIC or column.spellings:
            return False
        # A decimal comma has to prove itself here. If it was taken from other columns, that needs a note.
        own = parse_plain_numbers(cells, "point" if column.format == "point" else None)
        return own is not None and own.format == column.format

    def pack(self, batch: Batch) -> Batch:
        return replace(batch, columns=[self._chunk(*numbered) for numbered in enumerate(batch.columns)])

    def _chunk(self, index: int, cells: Cells) -> Chunk:
        if index not in self.decimals:
            return cells.dictionary_encode() if index in self._categorical else cells
        if are_floats(cells):
            return Parsed(to_floats(cells), self.decimals[index])
        return parse_plain_numbers(tidy(cells, self._missing[index]), self.decimals[index]) or cells


def needs_text_again(chunks: Sequence[Chunk]) -> bool:
    parsed = [chunk for chunk in chunks if isinstance(chunk, Parsed)]
    return 0 < len(parsed) < len(chunks) or len({chunk.format for chunk in parsed} - {""}) > 1
