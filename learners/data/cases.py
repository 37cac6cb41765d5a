"""Lines that stand for counts: repeating each for every case, and going back to the lines."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learners.data.dataset import Cases, Dataset
from learners.data.formulas.formula import raw_part
from learners.data.schema import Kind, show_number
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal

MAX_CASES = 20_000_000
MAX_CELLS = 250_000_000  # cases times columns, at eight bytes each
_CASES_AT_A_TIME = 100_000


def checked_counts(name: str, counts: Floats, rows_before: int = 0, most: int = MAX_CASES) -> Ints:
    """The counts as whole numbers. `rows_before` is the number of data rows above these."""
    bad = np.flatnonzero(~(np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))))
    if len(bad):
        value = "nothing" if np.isnan(counts[bad[0]]) else show_number(counts[bad[0]])
        raise Refusal(
            f"The count column “{name}” has {value} "
            f"in data row {rows_before + bad[0] + 1:,}. Counts must be whole numbers, 0 or more."
        )
    if np.minimum(counts, most + 1).sum() > most:
        raise Refusal(
            f"The counts in “{name}” come to more than {most:,} cases, which is the limit for this table. "
            "Use the column as weights instead."
        )
    return counts.astype(np.int64)


def with_cases(dataset: Dataset, name: str) -> Dataset:
    """With each line repeated by its count. A line whose count is 0 stays once, so that none is lost."""
    column = dataset.schema[at := dataset.index(name)]
    if column.kind is not Kind.NUMERIC or column.formula:
        raise Refusal(f"The count column “{column.name}” must be one of the table's own columns of numbers.")
    most = min(MAX_CASES, MAX_CELLS // len(raw_part(dataset.schema)))
    counts = checked_counts(column.name, dataset.values[at], most=most)
    lines = np.repeat(np.arange(dataset.rows), np.maximum(counts, 1))
    return replace(_taken(dataset, lines), cases=Cases(column.name, lines))


def as_lines(dataset: Dataset) -> Dataset:
    """The table as it was read."""
    if dataset.cases is None:
        return dataset
    return replace(_taken(dataset, np.flatnonzero(np.diff(dataset.cases.lines, prepend=-1))), cases=None)


def _taken(dataset: Dataset, rows: Ints) -> Dataset:
    texts = {}
    for name, text in dataset.texts.items():
        from learners.data.cells import take  # which loads Arrow

        texts[name] = take(text, rows)
    return replace(dataset, values=dataset.values.take(rows, axis=1), texts=texts)


def lines_by_case(counts: Ints) -> Iterator[Ints]:
    """Each case's line, a few at a time."""
    ends = np.cumsum(counts)
    total = int(counts.sum())
    for start in range(0, total, _CASES_AT_A_TIME):
        yield ends.searchsorted(np.arange(start, min(start + _CASES_AT_A_TIME, total)), "right")
