"""Validation and encoding of the estimators' X and sample_weight."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from learners.data.float32 import as_decimals
from learners.data.frames import encode_frame, from_frame
from learners.data.schema import Column, Kind, Schema, Storage
from learners.data.sparse import dense
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.tree.problem import Problem

_MAX_REPEATS = 5  # the largest mean weight that is expanded into repeated rows


def _as_frame(table: Any) -> pd.DataFrame | None:
    """The table as a DataFrame if it is one, or if it holds text, dates or durations."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    if isinstance(table, np.ndarray) and table.dtype.kind in "mM" and table.ndim == 2:
        return pd.DataFrame(table)
    if isinstance(table, list | tuple) or (isinstance(table, np.ndarray) and table.dtype.kind in "OUS"):
        cells = np.asarray(table, dtype=object)
        if cells.ndim == 2 and any(isinstance(cell, str) for cell in cells.flat):
            return pd.DataFrame(cells).infer_objects()
    return None


def _numbers(estimator: BaseEstimator, table: Any, reset: bool) -> NDArray[Any]:
    """Validate a numeric table and transpose it to [column, row], as float32 if it is, else float64."""
    if isinstance(table, list | tuple):
        table = np.asarray(table)  # scikit-learn would ignore the dtype of rows that are arrays
    return validate_data(
        estimator, table, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite=False
    ).T


def _as_decimals(values: NDArray[Any]) -> Floats:
    """Apply `as_decimals` in the array's own memory order, which is faster than reordering it."""
    return as_decimals(values.T).T if values.flags.f_contiguous else as_decimals(values)


def _is_named(frame: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in frame.columns)


def training_values(estimator: BaseEstimator, table: Any) -> tuple[Schema, Floats]:
    """Return X's schema and [column, row] values, and set n_features_in_ and feature_names_in_."""
    table = dense(table)
    frame = _as_frame(table)
    if frame is None or frame.empty:
        values = _numbers(estimator, table, reset=True)
        storage = Storage.FLOAT32 if values.dtype == np.float32 else Storage.PLAIN
        schema = tuple(Column(f"x{i}", Kind.NUMERIC, storage=storage) for i in range(len(values)))
        return schema, _as_decimals(values) if storage is Storage.FLOAT32 else values
    validate_data(estimator, frame, skip_check_array=True)
    if not _is_named(frame):
        frame = frame.set_axis([f"x{position}" for position in range(frame.shape[1])], axis=1)
    dataset = from_frame(frame)
    return dataset.schema, dataset.values


def scoring_values(estimator: BaseEstimator, schema: Schema, table: Any) -> Floats:
    """Encode X by the fitted schema, matching columns by name if both have names, else by position."""
    table = dense(table)
    frame = _as_frame(table)
    if frame is not None and _is_named(frame) and hasattr(estimator, "feature_names_in_"):
        return encode_frame(schema, frame)
    if frame is None and all(column.kind == Kind.NUMERIC for column in schema):
        values = _numbers(estimator, table, reset=False)
        is_float32 = np.array([column.storage is Storage.FLOAT32 for column in schema])
        if values.dtype == np.float32 or is_float32.all():
            return _as_decimals(values)
        if is_float32.any():
            values = values.copy()
            values[is_float32] = as_decimals(values[is_float32])
        return values
    if frame is None:
        frame = pd.DataFrame(check_array(table, dtype=None, ensure_all_finite=False))
    validate_data(estimator, frame, reset=False, skip_check_array=True)
    return encode_frame(schema, frame.set_axis([column.name for column in schema], axis=1))


def row_weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None or np.isscalar(sample_weight):
        sample_weight = np.full(rows, 1.0 if sample_weight is None else sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise Refusal(
            f"sample_weight must have one number for each of the {rows} rows, not shape {weights.shape}."
        )
    if (weights < 0).any():
        raise Refusal(f"sample_weight has the negative weight {weights.min():g}. Weights must be 0 or more.")
    return weights


def _row_hashes(columns: Iterable[Floats], rows: Ints) -> NDArray[np.uint64]:
    keys = np.zeros(len(rows), np.uint64)
    for column in columns:
        keys = (keys ^ keys >> np.uint64(29) ^ column[rows].view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    return keys


def by_content(problem: Problem, rows: Ints, may_repeat: bool) -> tuple[Problem, Ints]:
    """Sort the rows by a hash of their values, and expand small whole weights into repeated rows.

    Random draws go by position. This way the order of the rows does not change an ensemble, and a
    weight of 3 gives exactly what three copies give. Copies form a group, so that no fold is
    tested on a row that it trained on. Returns the new problem and each row's original index.
    """
    keys = _row_hashes(problem.values, rows)
    order = np.lexsort((problem.y[rows], keys))
    rows = rows[order]
    weights = problem.weights(rows)
    groups = np.cumsum(np.append(False, np.diff(keys[order]) != 0), dtype=np.float64)
    few_copies = may_repeat and weights.sum() <= _MAX_REPEATS * (groups[-1] + 1)
    as_repeats = few_copies and (weights == weights.round()).all()
    if as_repeats:
        rows = rows.repeat(weights.astype(np.int64))
        groups = groups.repeat(weights.astype(np.int64))
    canonical = replace(
        problem,
        values=np.take(problem.values, rows, axis=1),
        y=problem.y[rows],
        row_weights=None if as_repeats else weights,
        groups=groups if few_copies and 0 < groups[-1] < len(rows) - 1 else None,
    )
    return canonical, rows
