"""Decision trees with scikit-learn's manners. docs/python.md describes the parameters."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array

from learners.arrays import Floats
from learners.errors import Refusal
from learners.estimators.base import TreeEstimator
from learners.tree.problem import Target
from learners.tree.routing import outputs_for, predict, route
from learners.tree.stakes import class_weight_array, cost_matrix


class TreeClassifier(ClassifierMixin, TreeEstimator):
    """A CART, C4.5 or ID3 tree. X is an array, or a DataFrame that may hold text, dates and gaps."""

    def __init__(
        self,
        *,
        criterion: str | None = None,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        significance: float | None = None,
        correction: str = "bonferroni",
        missing: str = "learned",
        pruning: str | None = "none",
        leaves: int | None = None,
        ccp_alpha: float = 0.0,
        alpha_rule: str = "cv",
        risk: str | None = None,
        folds: int = 10,
        validation_fraction: float = 0.25,
        n_jobs: int | None = None,
        random_state: Any = None,
        algorithm: str = "cart",
        min_pessimistic_gain: float | None = None,
        omega: float = 0.5,
        confidence: float = 0.25,
        c45_bound: str = "j48",
        subtree_raising: bool = False,
        mdl_code: str = "full",
        leaf_bits: float = 5.0,
        error_bits: float = 1.0,
        class_weight: Any = None,
        costs: Any = None,
    ) -> None:
        self._keep(locals())

    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        if pd.isna(y).any():
            raise Refusal("y contains NaN or another missing value. Leave those rows out first.")
        codes, self.classes_ = pd.factorize(y, sort=True)
        check_classification_targets(
            check_array(y, ensure_2d=False, input_name="y") if y.dtype.kind in "fc" else codes
        )
        classes = tuple(str(label) for label in self.classes_)
        totals = np.bincount(codes, weights, len(classes)).astype(np.float64)
        # As in scikit-learn, class weights show in the probabilities, so they join the row weights.
        by_class = class_weight_array(self.class_weight, classes, totals, zero=True)
        target = Target(name, classes, costs=cost_matrix(self.costs, classes))
        return target, codes.astype(np.float64), weights if by_class is None else weights * by_class[codes]

    def predict(self, X: Any) -> np.ndarray:
        positions = predict(self.tree_, self._values(X), self.n_jobs)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> Floats:
        values = self._values(X)
        return outputs_for(self.tree_, values, route(self.tree_, values, n_jobs=self.n_jobs))


class TreeRegressor(RegressorMixin, TreeEstimator):
    """A CART regression tree. X is an array, or a DataFrame that may hold text, dates and gaps."""

    def __init__(
        self,
        *,
        criterion: str | None = None,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        significance: float | None = None,
        correction: str = "bonferroni",
        missing: str = "learned",
        pruning: str | None = "none",
        leaves: int | None = None,
        ccp_alpha: float = 0.0,
        alpha_rule: str = "cv",
        risk: str | None = None,
        folds: int = 10,
        validation_fraction: float = 0.25,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep(locals())

    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        answers = check_array(y.astype(np.float64), ensure_2d=False, input_name="y")
        return Target(name), answers, weights

    def predict(self, X: Any) -> np.ndarray:
        return predict(self.tree_, self._values(X), self.n_jobs)
