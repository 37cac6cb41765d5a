"""Turning what scikit-learn users pass as X and sample_weight into encoded values."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from learners.arrays import Floats
from learners.data.frames import encode_frame, from_frame
from learners.data.schema import Column, Kind, Schema
from learners.errors import Refusal


def _as_frame(table: Any) -> pd.DataFrame | None:
    """The table as a DataFrame if it is one, or if it holds text."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    if isinstance(table, list | tuple) or (isinstance(table, np.ndarray) and table.dtype.kind in "OUS"):
        cells = np.asarray(table, dtype=object)
        if cells.ndim == 2 and any(isinstance(cell, str) for cell in cells.flat):
            return pd.DataFrame(cells).infer_objects()
    return None


def _numbers(estimator: BaseEstimator, table: Any, reset: bool) -> Floats:
    return validate_data(estimator, table, reset=reset, dtype=np.float64, ensure_all_finite=False).T


def _is_named(frame: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in frame.columns)


def training_values(estimator: BaseEstimator, table: Any) -> tuple[Schema, Floats]:
    """Also sets the estimator's n_features_in_ and feature_names_in_."""
    frame = _as_frame(table)
    if frame is None or frame.empty:
        values = _numbers(estimator, table, reset=True)
        return tuple(Column(f"x{position}", Kind.NUMERIC) for position in range(len(values))), values
    validate_data(estimator, frame, skip_check_array=True)
    if not _is_named(frame):
        frame = frame.set_axis([f"x{position}" for position in range(frame.shape[1])], axis=1)
    dataset = from_frame(frame)
    return dataset.schema, dataset.values


def scoring_values(estimator: BaseEstimator, schema: Schema, table: Any) -> Floats:
    """Columns are matched by name if both tables have names, and otherwise by position."""
    frame = _as_frame(table)
    if frame is not None and _is_named(frame) and hasattr(estimator, "feature_names_in_"):
        return encode_frame(schema, frame)
    if frame is None and all(column.kind == Kind.NUMERIC for column in schema):
        return _numbers(estimator, table, reset=False)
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
