"""Shrinking the batches of a long table as they arrive, while they are still in the processor's cache.

Judging by the first rows, a column of bare numbers is parsed at once and its text dropped, and a column of
categories is dictionary-encoded. If a column of numbers later holds anything else, its text must be read
again, since any cell may then matter as it was written.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from learners.data.cells import Cells, tidy
from learners.data.columns.parsed import Parsed
from learners.data.columns.plain_numbers import parse_plain_numbers
from learners.data.dataset import Dataset
from learners.data.files.table import Batch
from learners.data.schema import Column, Kind

Chunk = Any  # a batch's share of a column: Cells, dictionary-encoded cells, or Parsed


def packer(opening: Dataset, names: Sequence[str], first: Batch) -> Callable[[Batch], Batch]:
    """`opening` is what the `first` rows alone were read as."""
    columns = {column.name: column for column in opening.schema}
    ways = [
        _way(columns.get(name), cells, opening.options.missing)
        for name, cells in zip(names, first.columns, strict=True)
    ]
    return lambda batch: replace(
        batch, columns=[way(cells) for way, cells in zip(ways, batch.columns, strict=True)]
    )


def _way(column: Column | None, cells: Cells, missing: Sequence[str]) -> Callable[[Cells], Chunk]:
    if column and column.kind is Kind.CATEGORICAL:
        return lambda cells: cells.dictionary_encode()
    if column and column.kind is Kind.NUMERIC and not column.spellings:
        # A decimal comma has to prove itself here. If it was taken from other columns, that needs a note.
        own = parse_plain_numbers(tidy(cells, missing), "point" if column.format == "point" else None)
        if own is not None and own.format == column.format:
            return partial(_numbers, column.format, missing)
    return lambda cells: cells


def _numbers(decimal: str, missing: Sequence[str], cells: Cells) -> Chunk:
    return parse_plain_numbers(tidy(cells, missing), decimal) or cells


def needs_text_again(chunks: Sequence[Chunk]) -> bool:
    parsed = [chunk for chunk in chunks if isinstance(chunk, Parsed)]
    return 0 < len(parsed) < len(chunks) or len({chunk.format for chunk in parsed} - {""}) > 1
