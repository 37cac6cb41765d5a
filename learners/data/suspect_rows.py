"""Rows that were read as data but may not be. They are reported and kept."""

from collections.abc import Iterator

import numpy as np

from learners.data.dataset import Dataset
from learners.data.files.non_data_rows import TOTAL
from learners.data.quoting import RowLocator, quoted, quoted_list
from learners.data.schema import Kind
from learners.support.arrays import Floats
from learners.support.notes import Note


def suspect_rows(dataset: Dataset, locator: RowLocator) -> list[Note]:
    checks = (_unlabelled_total, _subtotals, _repeated_header)
    return [note for check in checks for note in check(dataset, locator)]


def _unlabelled_total(dataset: Dataset, locator: RowLocator) -> list[Note]:
    filled = 0
    summed = []
    for column, values in zip(dataset.schema, dataset.values, strict=True):
        if column.kind is Kind.NUMERIC and np.isfinite(values[-1]):
            filled += 1
            if _ends_in_its_sum(values):
                summed.append(column.name)
    if 2 * len(summed) < max(1, filled):
        return []
    last = locator.of(np.array([dataset.rows - 1]))
    text = f"The last row, {last}, may be a total row: it is the sum of the others in {quoted_list(summed)}."
    return [Note("possible-total", text)]


def _ends_in_its_sum(values: Floats) -> bool:
    # Where the numbers cancel out or are mostly zero, a match would be chance.
    for some in (values[:-1][:1000], values[:-1]):  # a glance nearly always settles it
        if len(some) < 4 or (np.abs(some) >= abs(values[-1])).any():
            return False
    above = values[:-1][~np.isnan(values[:-1])]
    return bool(np.count_nonzero(above) >= 4 and abs((above / values[-1]).sum() - 1) < 1e-4)


def _subtotals(dataset: Dataset, locator: RowLocator) -> Iterator[Note]:
    advice = "If that marks a total row, remove it from the file."
    for column, values in zip(dataset.schema, dataset.values, strict=True):
        for code, level in enumerate(column.levels):
            if TOTAL.fullmatch(level):
                text = (
                    f"“{column.name}” says {quoted(level)} in {locator.of(np.flatnonzero(values == code))}. "
                )
                yield Note("possible-subtotal", text, advice, column=column.name)


def _repeated_header(dataset: Dataset, locator: RowLocator) -> list[Note]:
    """Note rows that repeat the column names, as in files that were joined end to end."""
    repeats = None
    for column, values in zip(dataset.schema, dataset.values, strict=True):
        if column.kind is Kind.CATEGORICAL:
            if column.name not in column.levels:
                return []
            here = np.flatnonzero(values == column.levels.index(column.name))
            repeats = here if repeats is None else np.intersect1d(repeats, here)
    if repeats is None or not repeats.size:
        return []
    text = f"The column names appear again in {locator.of(repeats)}. Remove that from the file."
    return [Note("header-repeated", text)]
