"""What all the estimators share. They are dataclasses, so that each parameter is declared once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d

from learners.data.schema import Kind, Schema
from learners.estimators.inputs import row_weights, scoring_values, training_values
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.settings import require_whole
from learners.tree.costs import class_weight_array, cost_matrix
from learners.tree.problem import Problem, Target, require_squarable


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: Any) -> Any:
    return dataclass(cls, kw_only=True, eq=False, repr=False)


def _count(name: str, value: Any, rows: int, least: int) -> int:
    """A count of rows, or a share of them as scikit-learn allows."""
    count = max(least, math.ceil(value * rows)) if isinstance(value, float) and 0 < value <= 1 else value
    require_whole(name, count, least)
    return int(count)


def usable_columns(schema: Schema) -> tuple[int, ...]:
    return tuple(position for position, column in enumerate(schema) if column.kind != Kind.IDENTIFIER)


@parameters
class Estimator(BaseEstimator):
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    n_jobs: int | None = None
    random_state: Any = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _seed(self) -> int:
        whole = isinstance(self.random_state, int | np.integer)
        return int(self.random_state if whole else check_random_state(self.random_state).randint(2**31 - 1))

    def _sizes(self, rows: int) -> dict[str, Any]:
        return {
            "min_leaf": _count("min_samples_leaf", self.min_samples_leaf, rows, 1),
            "min_split": _count("min_samples_split", self.min_samples_split, rows, 2),
        }

    def _training_values(self, X: Any) -> Floats:
        self.schema_, values = training_values(self, X)
        return values

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self, "schema_")
        return scoring_values(self, self.schema_, X)


@parameters
class Supervised(Estimator):
    min_weight_fraction_leaf: float = 0.0

    @property
    def _criterion(self) -> str | None:
        """log_loss is scikit-learn's other name for entropy."""
        criterion = getattr(self, "criterion", None)
        return "entropy" if criterion == "log_loss" else criterion

    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        """The target, each row's answer, and each row's weight."""
        raise NotImplementedError

    def _answer(self, values: Floats, outputs: bool) -> Floats | Ints:
        """The rows' outputs, or else their predictions."""
        raise NotImplementedError

    def _problem(self, X: Any, y: Any, sample_weight: Any) -> tuple[Problem, Ints]:
        if y is None:
            raise Refusal(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        values, name = self._training_values(X), getattr(y, "name", None)
        y = column_or_1d(y, warn=True)
        check_consistent_length(values.T, y)
        target, y, weights = self._target(
            y, "y" if name is None else str(name), row_weights(sample_weight, len(y))
        )
        if not weights.any():
            raise Refusal("Every weight is zero, so there are no rows to learn from.")
        unequal = None if (weights == 1).all() else weights
        return Problem(
            self.schema_, values, usable_columns(self.schema_), target, y, unequal
        ), np.flatnonzero(weights)


@parameters
class Classifier(ClassifierMixin, Supervised):
    class_weight: Any = None
    costs: Any = None

    def _by_name(self, stakes: Any) -> Any:
        """Keys are matched to labels by value, so that 1 names the class 1.0 or True."""
        if not isinstance(stakes, Mapping):
            return stakes
        names = {label: str(label) for label in self.classes_}
        return {names.get(key, key): self._by_name(value) for key, value in stakes.items()}

    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        if pd.isna(y).any():
            raise Refusal("y contains NaN or another missing value. Leave those rows out first.")
        if y.dtype.kind in "fc":
            check_classification_targets(check_array(y, ensure_2d=False, input_name="y"))
        codes, self.classes_ = pd.factorize(y, sort=True)
        classes = tuple(str(label) for label in self.classes_)
        totals = np.bincount(codes, weights, len(classes)).astype(np.float64)
        # As in scikit-learn, class weights show in the probabilities, so they join the row weights.
        by_class = class_weight_array(self._by_name(self.class_weight), classes, totals, zero=True)
        target = Target(name, classes, costs=cost_matrix(self._by_name(self.costs), classes))
        return target, codes.astype(np.float64), weights if by_class is None else weights * by_class[codes]

    def predict(self, X: Any) -> np.ndarray:
        positions = self._answer(self._values(X), outputs=False)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._answer(self._values(X), outputs=True)


class Regressor(RegressorMixin, Supervised):
    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        y = check_array(y.astype(np.float64), ensure_2d=False, input_name="y")
        require_squarable(name, y)
        return Target(name), y, weights

    def predict(self, X: Any) -> np.ndarray:
        return self._answer(self._values(X), outputs=False)
