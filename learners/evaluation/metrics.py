"""Metrics. Classes are scored in batches that share one answer, such as leaves, so a cut rescores at once."""

import math
from dataclasses import dataclass

import numpy as np

from learners.support.arrays import Floats, Ints, ratio
from learners.support.lazy import cached_property
from learners.support.wording import name_shown
from learners.tree.problem import Problem, Target

CLASS_METRICS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
}
NUMBER_METRICS = {"rmse": "RMSE", "mae": "MAE", "r2": "R²"}
OF_THE_EVENT = ("precision", "recall", "f1")
LOWER_IS_BETTER = ("rmse", "mae")

_CURVE_POINTS = 200


def is_weighted(problem: Problem) -> bool:
    """Whether errors count some rows for more than others, by their class or by a weight column."""
    return problem.target.class_weights is not None or problem.row_weights is not None


def measure_name(problem: Problem) -> str:
    """What the error is called: error, cost or RMSE, and whether it is weighted."""
    name = name_shown(problem.target.measure)
    return f"weighted {name}" if is_weighted(problem) else name


def brier_name(problem: Problem) -> str:
    """Error costs weigh the classes in it, as class weights do."""
    weighted = is_weighted(problem) or problem.target.costs is not None
    return "weighted Brier score" if weighted else "Brier score"


def metric_name(problem: Problem, metric: str, event: int | None = None) -> str:
    """Metrics leave class weights aside, so only a weight column makes them weighted."""
    name = (CLASS_METRICS | NUMBER_METRICS)[metric]
    if event is not None and metric in OF_THE_EVENT:
        target, label = problem.target, problem.target.classes[event]
        labels = next((one.level_labels for one in problem.schema if one.name == target.name), ())
        name += f" of “{dict(labels).get(label, label)}”"
    return name if problem.row_weights is None else f"{name}, weighted"


def falling_places(probabilities: Floats) -> Ints:
    """Each one's place, from 0 for the highest. Those that differ only by rounding share a place."""
    return np.unique(-probabilities.round(12), return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class against the rest, taking rows in falling order of its probability. Each starts at no rows."""

    hits: Floats
    misses: Floats

    @classmethod
    def of(cls, places: Ints, hits: Floats, misses: Floats) -> "Ranking":
        """From batches of rows, each with its place in the order. Those that share a place are a tie."""
        return cls(*(np.append(0, np.cumsum(np.bincount(places, part))) for part in (hits, misses)))

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.hits[-1:])

    @property
    def false_positive_rate(self) -> Floats:
        return ratio(self.misses, self.misses[-1:])

    @property
    def precision(self) -> Floats:
        return ratio(self.hits, self.hits + self.misses)

    @property
    def taken(self) -> Floats:
        return (self.hits + self.misses) / (self.hits[-1] + self.misses[-1])

    @property
    def lift(self) -> Floats:
        return ratio(self.precision, self.precision[-1:])

    def filled_in(self) -> "Ranking":
        """With points inside each batch too, where the hits grow evenly, but precision and lift curve."""
        rows = self.hits + self.misses
        # The first point is just past no rows, where precision and lift are those of the best batch.
        taken = np.union1d(rows, rows[-1] * np.append(1e-9, np.arange(1, _CURVE_POINTS) / _CURVE_POINTS))[1:]
        return Ranking(np.interp(taken, rows, self.hits), np.interp(taken, rows, self.misses))

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_positive_rate))


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What was predicted and what was true. Class weights play no part, so rates are of the real rows."""

    target: Target
    outputs: Floats  # [batch, class]
    predicted: Ints
    counts: Floats  # [batch, actual class], in row weights

    @classmethod
    def of_rows(cls, problem: Problem, rows: Ints, outputs: Floats, predicted: Ints) -> "Outcomes":
        counts = np.zeros(outputs.shape)
        counts[np.arange(len(rows)), problem.y[rows].astype(np.int64)] = problem.weights(rows)
        return cls(problem.target, outputs, predicted, counts)

    def __add__(self, other: "Outcomes") -> "Outcomes":
        joined = (
            np.concatenate((getattr(self, name), getattr(other, name)))
            for name in ("outputs", "predicted", "counts")
        )
        return Outcomes(self.target, *joined)

    @cached_property
    def confusion(self) -> Floats:
        """[actual, predicted], in row weights."""
        classes = len(self.target.classes)
        return np.array(
            [np.bincount(self.predicted, column, classes) for column in self.counts.T], np.float64
        )

    @property
    def known_classes(self) -> list[int]:
        """Without those that only the test rows have, unless these are the test rows."""
        return np.union1d(self.target.learnable, np.flatnonzero(self.confusion.sum(axis=1))).tolist()

    @property
    def precision(self) -> Floats:
        """For each class; NaN if it is never predicted."""
        return ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Floats:
        return ratio(self.confusion.diagonal(), self.confusion.sum(axis=1))

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.confusion.diagonal(), self.confusion.sum(axis=0) + self.confusion.sum(axis=1))

    def ranking(self, label: int) -> Ranking:
        hits = self.counts[:, label]
        return Ranking.of(falling_places(self.outputs[:, label]), hits, self.counts.sum(axis=1) - hits)

    def scores(self, event: int | None = None) -> dict[str, float]:
        """The event's, or means over the classes that occur or are predicted. A ratio of no rows is 0."""
        seen, present = np.flatnonzero(~np.isnan(self.f1)), np.flatnonzero(self.confusion.sum(axis=1))
        is_mixed = len(present) > 1
        if event is not None:
            seen = present = np.array([event])
        means = {
            name: float(np.nan_to_num(getattr(self, name))[seen].mean())
            for name in ("precision", "recall", "f1")
        }
        auc = float(np.mean([self.ranking(int(label)).auc for label in present])) if is_mixed else math.nan
        return {"accuracy": float(self.confusion.trace() / self.confusion.sum()), **means, "auc": auc}


@dataclass(frozen=True, eq=False)
class Residuals:
    actual: Floats
    predicted: Floats
    weights: Floats

    def scores(self, event: int | None = None) -> dict[str, float]:
        gaps, shares = self.actual - self.predicted, self.weights / self.weights.sum()
        squared = float(shares @ gaps**2)
        variance = float(shares @ (self.actual - shares @ self.actual) ** 2)
        explained = 1 - squared / variance if variance > 0 else math.nan
        return {"rmse": math.sqrt(squared), "mae": float(shares @ np.abs(gaps)), "r2": explained}
