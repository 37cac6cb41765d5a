"""pandas DataFrames as Datasets.

A frame's author has already chosen its types, so the dtype decides the kind: text is never parsed into
numbers, labels are taken exactly as they are, and no column is left out as an identifier.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from learners.data.cells import duration_seconds
from learners.data.columns.codes import find_by_value
from learners.data.columns.kinds import date_column, infinity_notes
from learners.data.columns.labels import UNSEEN
from learners.data.columns.orders import order_of_bands
from learners.data.columns.recoding import as_trained, encode_texts, gap_values, options_for
from learners.data.dataset import Dataset
from learners.data.files.table import check_width
from learners.data.float32 import as_decimals
from learners.data.matching import match_columns
from learners.data.names import distinct_names
from learners.data.options import ReadOptions
from learners.data.quoting import RowLocator
from learners.data.schema import Column, Kind, Schema, Storage, show_number
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_MIXED = {"mixed", "mixed-integer"}
_DATES = {"datetime64", "datetime", "date", "period"}
_DURATIONS = {"timedelta64", "timedelta"}


def from_frame(frame: pd.DataFrame, name: str = "table") -> Dataset:
    """Encode a DataFrame, taking each column's kind from its dtype.

    Parameters
    ----------
    frame : pandas.DataFrame
        Numbers, times of day and durations become numeric, datetimes and periods dates, and the rest
        categorical. An ordered categorical keeps its order.
    name : str, default "table"
        The dataset's name.

    Returns
    -------
    Dataset
    """
    check_width(frame.shape[1])
    names, notes = distinct_names([str(label) for label in frame.columns])
    values = np.empty((frame.shape[1], frame.shape[0]))
    schema = []
    for index, (_, series) in enumerate(frame.items()):
        kind, measures = _measures(names[index], series)
        if measures is None:
            labels, codes = _labels(series)
            column = Column(names[index], kind, tuple(sorted(set(labels) - {""})))
            column = replace(column, order=_order(series, column.levels))
            values[index] = _positions(column, labels)[codes]
        else:
            values[index] = measures
            if kind is Kind.DATE:
                column = date_column(names[index], measures)
            else:
                column = Column(names[index], kind, storage=storage_of(series))
            notes += infinity_notes(column.name, measures, RowLocator())
        schema.append(column)
    return Dataset(name, tuple(schema), values, tuple(notes))


def _order(series: pd.Series, levels: tuple[str, ...]) -> tuple[str, ...]:
    if not (isinstance(series.dtype, pd.CategoricalDtype) and series.dtype.ordered):
        return order_of_bands(levels, {})
    return tuple(filter(set(levels).__contains__, dict.fromkeys(_labels(_uncategorised(series))[0])))


def encode_frame(
    schema: Schema,
    frame: pd.DataFrame,
    needed: Collection[int] | None = None,
    options: ReadOptions | None = None,
) -> Floats:
    """Encode a frame against a schema, in shape (columns, rows), with -1 for an unseen category.

    Columns outside `needed`, by default only identifiers, may be absent and are NaN. Give the `options`
    of a schema that came from a file, to have labels matched as tolerantly as they were read.
    """
    if needed is None:
        needed = [index for index, column in enumerate(schema) if column.kind is not Kind.IDENTIFIER]
    places = match_columns(schema, distinct_names([str(label) for label in frame.columns])[0], needed)
    reading = options_for(schema, options or ReadOptions())
    values = np.full((len(schema), frame.shape[0]), np.nan)
    columns = [series for _, series in frame.items()]
    for index in needed:
        values[index] = encode_series(
            schema[index], columns[places[index]], reading, exact_labels=options is None
        )
    return values


def encode_series(
    column: Column, series: pd.Series, options: ReadOptions, *, exact_labels: bool = False
) -> Floats:
    """Encode one column's values. Each is read by its own type, whatever its neighbours are."""
    options = options.of_column(column.name)
    if series.dtype == object and _content(series) in _MIXED:
        types, different = pd.factorize(series.map(type))
        if len(different) > 1:
            values = np.empty(len(series))
            for rows in (types == code for code in range(len(different))):
                values[rows] = encode_series(column, series[rows], options, exact_labels=exact_labels)
            return values
    if column.kind is not Kind.CATEGORICAL:
        return _as_measures(column, series, options)
    labels, codes = _labels(series)
    found = _positions(column, labels)
    if not exact_labels:
        found = np.where(found == UNSEEN, encode_texts(column, [*labels, ""], options), found)
    if (found == UNSEEN).any() and _content(_uncategorised(series)) in (*_NUMBERS, "boolean"):
        by_value = find_by_value(column.levels, [*labels, ""], options.missing)
        found = np.where(found == UNSEEN, by_value, found)
    return found[codes]


def _content(series: pd.Series | pd.Index) -> str:
    return pd.api.types.infer_dtype(series.dropna() if series.dtype == object else series)


def _uncategorised(series: pd.Series | pd.Index) -> pd.Series | pd.Index:
    """A categorical series' categories, or any other series itself."""
    return series.dtype.categories if isinstance(series.dtype, pd.CategoricalDtype) else series


def storage_of(series: pd.Series | pd.Index) -> Storage:
    series = _uncategorised(series)
    content = _content(series)
    if content in _DURATIONS:
        return Storage.DURATION
    if content == "time":
        return Storage.TIME
    if series.dtype == object:
        is_float32 = set(map(type, series.dropna().to_numpy())) == {np.float32}
    else:  # NumPy's own type, or the one inside a nullable, Arrow or sparse type
        is_float32 = np.float32 in (series.dtype.type, getattr(series.dtype, "numpy_dtype", None))
    return Storage.FLOAT32 if is_float32 else Storage.PLAIN


def _measures(name: str, series: pd.Series) -> tuple[Kind, Floats | None]:
    """The series' kind, with its values unless it is categorical."""
    content = _content(series)
    if content == "complex":
        raise Refusal(f"“{name}” holds complex numbers, which have no order. Complex data not supported.")
    if content in _NUMBERS:
        is_plain = isinstance(series.dtype, np.dtype) and series.dtype != object  # so its only gap is NaN
        numbers = np.asarray(
            series.to_numpy() if is_plain else series.to_numpy(np.float64, na_value=np.nan), np.float64
        )
        return Kind.NUMERIC, as_decimals(numbers) if storage_of(series) is Storage.FLOAT32 else numbers
    if content in _DURATIONS:
        return Kind.NUMERIC, duration_seconds(pd.TimedeltaIndex(series).to_numpy())
    if content == "time":
        codes, times = pd.factorize(series)
        counts = [((one.hour * 60 + one.minute) * 60 + one.second) * 10**6 + one.microsecond for one in times]
        return Kind.NUMERIC, (np.array([*counts, np.nan]) / 1e6)[codes]
    if content in _DATES:
        moments = (
            pd.PeriodIndex(series).to_timestamp()
            if content == "period"
            else pd.DatetimeIndex(pd.to_datetime(series, utc=True))
        )
        ticks = moments.tz_localize(None).to_numpy("datetime64[us]")
        # Summed as a file's dates are, so that the two agree to the last bit.
        whole, fraction = np.divmod(ticks.view(np.int64), 10**6)
        seconds: Floats = np.where(np.isnat(ticks), np.nan, whole + fraction / 1e6)
        return Kind.DATE, seconds
    return Kind.CATEGORICAL, None


def _as_measures(column: Column, series: pd.Series, options: ReadOptions) -> Floats:
    kind, measures = _measures(column.name, series)
    if measures is not None and kind is column.kind is Kind.NUMERIC:
        measures = as_trained(column, measures, options, storage_of(series))
    if measures is not None and (kind is column.kind or np.isnan(measures).all()):
        gaps = gap_values(column, options)
        return np.where(np.isin(measures, gaps), np.nan, measures) if gaps else measures
    if column.kind is Kind.NUMERIC and _content(_uncategorised(series)) == "boolean":
        return series.to_numpy(np.float64, na_value=np.nan)
    labels, codes = _labels(series)
    return encode_texts(column, [*labels, ""], options)[codes]


def _labels(series: pd.Series | pd.Index) -> tuple[list[str], Ints]:
    """The different values as text, and each row's position among them; -1 for a gap."""
    if isinstance(cells := series.array, pd.Categorical):
        is_used = np.bincount(cells.codes + np.int64(1), minlength=len(cells.categories) + 1)[1:] > 0
        codes = np.append(np.cumsum(is_used) - 1, -1).take(cells.codes)
        values = list(compress(cells.categories.tolist(), is_used))
    else:
        try:
            codes, different = pd.factorize(series)
        except TypeError:
            raise Refusal(f"“{series.name}” holds lists or other containers, not single values.") from None
        values = different.tolist()
    if storage_of(series) is Storage.FLOAT32:
        values = as_decimals(values).tolist()
    return [_text(value) for value in values], codes


def _text(value: Any) -> str:
    """A value as a label. 1.0 is 1, since pandas makes floats of integers that have a missing value."""
    return show_number(float(value)) if isinstance(value, float | np.floating) else str(value)


def _positions(column: Column, labels: list[str]) -> Floats:
    """Each label's level, and then NaN, which the code -1 picks."""
    position = {level: float(index) for index, level in enumerate(column.levels)} | {"": np.nan}
    return np.array([position.get(label, UNSEEN) for label in [*labels, ""]])
