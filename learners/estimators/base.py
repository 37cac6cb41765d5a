"""The estimators' base classes. They are dataclasses, so that each parameter is declared once."""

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
from learners.estimators.docstrings import document_method, inherit_sections
from learners.estimators.inputs import row_weights, scoring_values, training_values
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.settings import require_whole
from learners.tree.costs import class_weight_array, cost_matrix
from learners.tree.problem import Problem, Target, require_squarable


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: Any) -> Any:
    """Make a class's fields its keyword parameters, and complete its docstring from its bases'."""
    inherit_sections(cls)
    return dataclass(cls, kw_only=True, eq=False, repr=False)


def _row_count(name: str, value: Any, rows: int, minimum: int) -> int:
    """Resolve a parameter given as a number of rows or, if a float up to 1, as a fraction of them."""
    count = max(minimum, math.ceil(value * rows)) if isinstance(value, float) and 0 < value <= 1 else value
    require_whole(name, count, minimum)
    return int(count)


def usable_columns(schema: Schema) -> tuple[int, ...]:
    return tuple(position for position, column in enumerate(schema) if column.kind != Kind.IDENTIFIER)


@parameters
class Estimator(BaseEstimator):
    """Base class of all the estimators.

    Parameters
    ----------
    min_samples_split : int or float
        The fewest rows that a node needs to be split. A float up to 1 is a fraction of the rows.
    min_samples_leaf : int or float
        The fewest rows in a leaf. A float up to 1 is a fraction of the rows.
    n_jobs : int or None
        The number of threads; None uses every core. It does not affect the result.
    random_state : int, RandomState or None
        The seed of every random draw. An int makes fitting repeatable.

    Attributes
    ----------
    schema_ : tuple of Column
        The name, kind and categories of each column of X.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The column names, if X was a DataFrame whose names are all strings.
    """

    min_samples_split: float = 2
    min_samples_leaf: float = 1
    n_jobs: int | None = None
    random_state: Any = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _seed(self) -> int:
        whole = isinstance(self.random_state, int | np.integer)
        return int(self.random_state if whole else check_random_state(self.random_state).randint(2**31 - 1))

    def _sizes(self, rows: int) -> dict[str, Any]:
        return {
            "min_leaf": _row_count("min_samples_leaf", self.min_samples_leaf, rows, 1),
            "min_split": _row_count("min_samples_split", self.min_samples_split, rows, 2),
        }

    def _training_values(self, X: Any) -> Floats:
        self.schema_, values = training_values(self, X)
        return values

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self, "schema_")
        return scoring_values(self, self.schema_, X)


@parameters
class Supervised(Estimator):
    """Base class of the estimators that learn from y.

    Parameters
    ----------
    min_weight_fraction_leaf : float
        The smallest fraction of the total row weight in a leaf, up to 0.5.
    """

    min_weight_fraction_leaf: float = 0.0

    @property
    def _criterion(self) -> str | None:
        """The split criterion, with scikit-learn's log_loss read as entropy."""
        criterion = getattr(self, "criterion", None)
        return "entropy" if criterion == "log_loss" else criterion

    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        """Return the target's description, the encoded y, and the row weights."""
        raise NotImplementedError

    def _answer(self, values: Floats, outputs: bool) -> Floats | Ints:
        """Return the [row, output] probabilities or means if `outputs`, else the encoded predictions."""
        raise NotImplementedError

    def _problem(self, X: Any, y: Any, sample_weight: Any) -> tuple[Problem, Ints]:
        """Validate and encode the training data. Also return the rows whose weight is not zero."""
        if y is None:
            raise Refusal(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        values = self._training_values(X)
        name = "y" if getattr(y, "name", None) is None else str(y.name)
        y = column_or_1d(y, warn=True)
        check_consistent_length(values.T, y)
        target, y, weights = self._target(y, name, row_weights(sample_weight, len(y)))
        if not weights.any():
            raise Refusal("Every weight is zero, so there are no rows to learn from.")
        unequal = None if (weights == 1).all() else weights
        problem = Problem(self.schema_, values, usable_columns(self.schema_), target, y, unequal)
        return problem, np.flatnonzero(weights)


@parameters
class Classifier(ClassifierMixin, Supervised):
    """Base class of the classifiers.

    Parameters
    ----------
    class_weight : dict, "balanced" or None
        A factor on the row weights of each class. "balanced" gives the classes equal total weight.
    costs : dict of dicts, array of shape (n_classes, n_classes) or None
        The cost of each error, as ``costs[actual][predicted]``. An array is in the order of `classes_`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_classes_ : int
        The number of classes.
    """

    class_weight: Any = None
    costs: Any = None

    def _by_name(self, by_label: Any) -> Any:
        """Rekey nested mappings from labels to class names. The key 1 matches the label 1.0 or True."""
        if not isinstance(by_label, Mapping):
            return by_label
        names = {label: str(label) for label in self.classes_}
        return {names.get(key, key): self._by_name(value) for key, value in by_label.items()}

    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        if pd.isna(y).any():
            raise Refusal("y contains NaN or another missing value. Leave those rows out first.")
        if y.dtype.kind in "fc":
            check_classification_targets(check_array(y, ensure_2d=False, input_name="y"))
        codes, self.classes_ = pd.factorize(y, sort=True)
        self.n_classes_ = len(self.classes_)
        classes = tuple(str(label) for label in self.classes_)
        totals = np.bincount(codes, weights, len(classes)).astype(np.float64)
        # As in scikit-learn, class weights show in the probabilities, so they join the row weights.
        by_class = class_weight_array(self._by_name(self.class_weight), classes, totals, zero=True)
        target = Target(name, classes, costs=cost_matrix(self._by_name(self.costs), classes))
        return target, codes.astype(np.float64), weights if by_class is None else weights * by_class[codes]

    @document_method("y : ndarray of shape (n_samples,)")
    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's class, taking `costs` into account."""
        positions = self._answer(self._values(X), outputs=False)
        return self.classes_[positions]

    @document_method("probabilities : ndarray of shape (n_samples, n_classes)")
    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each row's class probabilities, in the order of `classes_`."""
        return self._answer(self._values(X), outputs=True)

    @document_method("log_probabilities : ndarray of shape (n_samples, n_classes)")
    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The logarithms of `predict_proba`, with minus infinity for a probability of 0."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class Regressor(RegressorMixin, Supervised):
    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        y = check_array(y.astype(np.float64), ensure_2d=False, input_name="y")
        require_squarable(name, y)
        return Target(name), y, weights

    @document_method("y : ndarray of shape (n_samples,)")
    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's target value."""
        return self._answer(self._values(X), outputs=False)
