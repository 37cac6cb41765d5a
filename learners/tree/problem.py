"""What a tree learns from: columns, a target, and what each mistake costs."""

from dataclasses import dataclass, replace

import numpy as np

from learners.data.schema import Schema
from learners.support import wording
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.lazy import cached_property
from learners.tree.blocks import by_blocks
from learners.tree.costs import balancing_weights

_TIE = 1e-9
_LARGEST_Y = 1e70  # the variance of its squared errors, over any table, still fits in a float


def require_squarable(name: str, numbers: Floats) -> None:
    if (np.abs(numbers) > _LARGEST_Y).any():
        raise Refusal(f"The target {name!r} has values beyond ±{_LARGEST_Y:g}, too large to square.")


@dataclass(frozen=True, eq=False)
class Target:
    """The thing to predict. With no classes, it is a number."""

    name: str
    classes: tuple[str, ...] = ()
    class_weights: Floats | None = None
    costs: Floats | None = None  # [actual class, predicted class]
    balanced: bool = False  # whether the class weights are worked out from the training rows
    sealed: tuple[int, ...] = ()  # classes that only test rows have, which growing must not know of

    @property
    def regression(self) -> bool:
        return not self.classes

    @property
    def task(self) -> str:
        return "regression" if self.regression else "classification"

    @property
    def measure(self) -> str:
        return wording.MSE if self.regression else wording.ERROR if self.costs is None else wording.COST

    @cached_property
    def learnable(self) -> Ints:
        return np.delete(np.arange(len(self.classes)), self.sealed)

    @property
    def known_classes(self) -> list[str]:
        """The classes that may be named while the test rows are sealed."""
        return [self.classes[label] for label in self.learnable]

    def position_of(self, label: str) -> int:
        """A class's place among the classes. One that only the test rows have is refused as unknown."""
        if self.regression:
            raise Refusal(f"There is no class {label!r}, because the target {self.name!r} is a number.")
        if label not in self.known_classes:
            known = wording.listed(self.known_classes, most=12)
            raise Refusal(f"There is no class {label!r}. The classes are {known}.")
        return self.classes.index(label)

    def rarer_of_two(self, counts: np.ndarray) -> int | None:
        """The class with the lower of these counts, or the second of equals, if there are just two."""
        if len(self.learnable) != 2:
            return None
        first, second = self.learnable.tolist()
        return int(first if counts[first] < counts[second] else second)

    @cached_property
    def weight_by_class(self) -> Floats:
        """The class weights, which are 1 unless set."""
        return np.ones(len(self.classes)) if self.class_weights is None else self.class_weights

    @cached_property
    def split_weights(self) -> Floats:
        """What one row of each class weighs in split search: its weight times its mean cost when missed."""
        if self.costs is None or len(self.classes) < 2:
            return self.weight_by_class
        return self.weight_by_class * self.costs.sum(axis=1) / (len(self.classes) - 1)

    @property
    def brier_scale(self) -> float:
        """Two classes' squared errors are the same, and by custom only one is counted."""
        return 0.5 if len(self.learnable) == 2 else 1.0

    def decide(self, counts: Floats) -> Ints:
        """For each row of class counts or shares, the cheapest class. The first wins a tie."""
        return by_blocks(self._decide, counts)

    def _decide(self, counts: Floats) -> Ints:
        weighted = counts * self.weight_by_class
        merit = weighted if self.costs is None else -(weighted @ self.costs)
        best = merit.max(axis=1, keepdims=True)
        return (merit >= best - _TIE * np.abs(best)).argmax(axis=1)

    def loss(self, counts: Floats, predicted: Ints) -> Floats:
        """For each row of class counts, the weighted errors or the cost of predicting one class for all."""
        return by_blocks(self._loss, counts, predicted)

    def _loss(self, counts: Floats, predicted: Ints) -> Floats:
        weighted = counts * self.weight_by_class
        if self.costs is not None:
            return (weighted * self.costs.T[predicted]).sum(axis=1)
        weighted[np.arange(len(weighted)), predicted] = 0
        return weighted.sum(axis=1)

    def row_loss(self, actual: Floats, predicted: Floats | Ints) -> Floats:
        """What each prediction costs: 0 or 1, an error cost, or a squared error."""
        if self.regression:
            return (actual - predicted) ** 2
        if self.costs is None:
            return (actual != predicted).astype(np.float64)
        return self.costs[actual.astype(np.int64), predicted.astype(np.int64)]


@dataclass(frozen=True, eq=False)
class Problem:
    schema: Schema
    values: Floats  # [column, row], as in a Dataset
    features: tuple[int, ...]  # the columns that a tree may test
    target: Target
    y: Floats  # for each row, its number or the position of its class
    row_weights: Floats | None = None
    groups: Floats | None = None  # rows with the same value are never parted by resampling
    times: Floats | None = None  # resampling never trains on a later row than it tests
    copies: Ints | None = None  # for each row, the first of its copies; these too are never parted

    def balanced_on(self, rows: Ints) -> "Problem":
        if not self.target.balanced:
            return self
        totals = np.bincount(self.y[rows].astype(np.int64), self.weights(rows), len(self.target.classes))
        return replace(
            self, target=replace(self.target, class_weights=balancing_weights(totals.astype(np.float64)))
        )

    def learnable_y(self, rows: Ints) -> Floats:
        """With classes numbered as if those that only the test rows have did not exist."""
        y = self.y[rows]
        return np.searchsorted(self.target.learnable, y).astype(np.float64) if self.target.sealed else y

    def weights(self, rows: Ints) -> Floats:
        return np.ones(len(rows)) if self.row_weights is None else self.row_weights[rows]

    def weights_times(self, by_class: Floats, rows: Ints) -> Floats:
        """The rows' weights, each multiplied by a factor for its class."""
        if self.target.regression:
            return self.weights(rows)
        return self.weights(rows) * by_class[self.y[rows].astype(np.int64)]
