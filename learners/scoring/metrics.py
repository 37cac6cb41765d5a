"""How the predictions for a file compare with the answers in it, gathered batch by batch."""

import math
from datetime import datetime

import numpy as np

from learners.data.options import ReadOptions
from learners.data.schema import Column, Kind
from learners.data.values import encode_value
from learners.export.inputs import seconds_of
from learners.export.model import Model
from learners.export.phrases import one_line
from learners.support.arrays import Floats, Ints, Mask
from learners.support.wording import ERROR, counted, figure, rate

_MOST_CLASS_LINES = 20


class ClassMetrics:
    """Every row counts once. A class that training never saw is always an error."""

    def __init__(self, model: Model, column: Column) -> None:
        self._target, self._usual = model.tree.target, int(model.tree.prediction[0])
        classes = self._target.classes
        self._places = {encoded_label(column, label): place for place, label in enumerate(classes)}
        # [actual, predicted], with a last row for the classes that are new
        self.confusion = np.zeros((len(classes) + 1, len(classes)), np.int64)

    def add(self, actual: Floats, predicted: Floats | Ints) -> None:
        known = ~np.isnan(actual)
        different, codes = np.unique(actual[known], return_inverse=True)
        places = np.array([self._places.get(value, -1) for value in different.tolist()], np.int64)
        np.add.at(self.confusion, (places[codes], predicted[known].astype(np.int64)), 1)

    def is_new_class(self, actual: Floats) -> Mask:
        return ~np.isnan(actual) & ~np.isin(actual, list(self._places))

    def rows_by_class(self) -> dict[str, int]:
        counts = zip(self._target.classes, self.confusion.sum(axis=1).tolist(), strict=False)
        return {label: rows for label, rows in counts if rows}

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def error(self) -> float:
        return float(self.rows - self.confusion.trace()) / self.rows

    def lines(self) -> list[str]:
        target = self._target
        actual = self.confusion.sum(axis=1)
        predicted = self.confusion.sum(axis=0)
        baseline = rate(1 - actual[self._usual] / self.rows, ERROR)
        lines = [
            f"Error: {rate(self.error, ERROR)} of {counted(self.rows, 'row')}",
            f"Error of always predicting {one_line(target.classes[self._usual])}: {baseline}",
        ]
        if target.costs is not None and actual[:-1].any():
            cost = (self.confusion[:-1] * target.costs).sum() / actual[:-1].sum()
            lines.append(f"Cost per row: {figure(cost)}")
        met = np.flatnonzero(actual[:-1] + predicted)
        shown = np.sort(met[np.argsort(-actual[met], kind="stable")][:_MOST_CLASS_LINES])
        for place in shown:
            right = self.confusion[place, place]
            lines.append(
                f"{one_line(target.classes[place])}: {counted(actual[place], 'row')}, "
                f"recall {_share(right, actual[place])}, precision {_share(right, predicted[place])}"
            )
        if len(met) > len(shown):
            lines.append(f"Not listed: {counted(len(met) - len(shown), 'class')} with fewer rows")
        if actual[-1]:
            lines.append(f"Classes not seen in training: {counted(actual[-1], 'row')}, counted as errors")
        return lines


def _share(part: int, whole: int) -> str:
    return rate(part / whole, ERROR) if whole else "–"


def encoded_label(column: Column, label: str) -> float:
    """The value that a class's label has in its column, or NaN."""
    try:
        if column.kind is Kind.CATEGORICAL:
            return column.levels.index(label)
        for value, spelling in column.spellings:
            if spelling == label:
                return value
        if column.is_time:
            return encode_value(column, label, ReadOptions())
        return seconds_of(datetime.fromisoformat(label)) if column.kind is Kind.DATE else float(label)
    except ValueError:
        return math.nan


class NumberMetrics:
    def __init__(self, model: Model) -> None:
        self._centre = float(model.tree.tally.mean[0])
        self.rows = 0
        self._squared = self._absolute = self._about_centre = self._squares_about_centre = 0.0

    def add(self, actual: Floats, predicted: Floats | Ints) -> None:
        known = np.isfinite(actual)
        misses, offsets = actual[known] - predicted[known], actual[known] - self._centre
        self.rows += len(misses)
        with np.errstate(over="ignore"):
            self._squared += float(np.square(misses).sum())
            self._absolute += float(np.abs(misses).sum())
            self._about_centre += float(offsets.sum())
            self._squares_about_centre += float(np.square(offsets).sum())

    def is_new_class(self, actual: Floats) -> Mask:
        return np.zeros(len(actual), np.bool_)

    def rows_by_class(self) -> dict[str, int]:
        return {}

    @property
    def error(self) -> float:
        """The mean squared error."""
        return self._squared / self.rows

    def lines(self) -> list[str]:
        baseline = self._squares_about_centre / self.rows
        lines = [
            f"RMSE: {figure(math.sqrt(self.error))} on {counted(self.rows, 'row')}",
            f"RMSE of always predicting the training mean: {figure(math.sqrt(baseline))}",
            f"MAE: {figure(self._absolute / self.rows)}",
        ]
        spread = self._squares_about_centre - self._about_centre * self._about_centre / self.rows
        varies = spread > 1e-12 * self._squares_about_centre
        return lines + ([f"R²: {1 - self._squared / spread:.3f}"] if varies else [])


Metrics = ClassMetrics | NumberMetrics


def metrics_for(model: Model) -> Metrics:
    assert model.target_column is not None
    if model.tree.target.regression:
        return NumberMetrics(model)
    return ClassMetrics(model, model.schema[model.target_column])
