"""Rows and thresholds that are typed by hand or passed from Python."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from learners.data.dataset import Dataset
from learners.data.options import ReadOptions
from learners.data.schema import Column, Kind, Storage
from learners.data.values import encode_value
from learners.support.arrays import Floats
from learners.support.errors import Refusal


def typed_row(dataset: Dataset, cells: Mapping[str, object]) -> Floats:
    """Encode one row, given by column name, as scoring would. A column that is not given is missing."""
    from learners.data.columns.recoding import options_for  # these load Arrow
    from learners.data.float32 import are_widened, to_float32

    options = options_for(dataset.schema, dataset.options)
    row = np.full(len(dataset.schema), np.nan)
    for name, cell in cells.items():
        index = dataset.index(name)
        row[index] = encode_value(dataset.schema[index], cell, options)
        if isinstance(cell, np.float32):
            known = dataset.values[index]
            if are_widened(known[~np.isnan(known)]):
                row[index] = to_float32(row[index])
    return row


def threshold_from(column: Column, typed: object) -> float:
    """Parse a threshold: as the product shows it (1250.5, 2025-03-31), or else as the column was read.

    It is never rounded to 32 bits, nor taken for a declared missing value.
    """
    threshold = math.nan
    is_clock = column.storage is Storage.TIME and isinstance(typed, str)  # of which 19 is not 19 seconds
    if column.kind is Kind.NUMERIC and not is_clock:
        with suppress(ValueError):
            threshold = float(str(typed))
    if math.isnan(threshold):
        exact = column if column.is_time else replace(column, storage=Storage.PLAIN)
        threshold = encode_value(exact, typed, ReadOptions())
    if not math.isfinite(threshold):
        raise Refusal(f"The threshold for “{column.name}” must be a finite value, not {typed!r}.")
    return threshold
