"""What the tree classifier and the tree regressor share."""

import math
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Bunch, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from learners.arrays import Floats, Ints
from learners.data.schema import Kind
from learners.errors import Refusal
from learners.estimators.inputs import row_weights, scoring_values, training_values
from learners.evaluation.grown import Grown
from learners.evaluation.partition import hold_out
from learners.export.model import Model
from learners.export.rules import rules_text
from learners.pruning.settings import CRITERIA, Pruning
from learners.settings import require_choice, require_number, require_whole
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.problem import Problem, Target
from learners.tree.routing import route
from learners.tree.tree import Tree

# Parameters that have the same name in Growth or Pruning.
_GROWTH = (
    "algorithm",
    "criterion",
    "missing",
    "max_depth",
    "significance",
    "correction",
    "min_pessimistic_gain",
    "omega",
)
_PRUNING = ("omega", "confidence", "c45_bound", "mdl_code", "leaf_bits", "error_bits")


def _rows(name: str, value: Any, rows: int, least: int) -> int:
    """A count of rows, or a share of them as scikit-learn allows."""
    count = max(least, math.ceil(value * rows)) if isinstance(value, float) and 0 < value <= 1 else value
    require_whole(name, count, least)
    return int(count)


class TreeEstimator(BaseEstimator, ABC):
    @abstractmethod
    def _target(self, y: Any, name: str, weights: Floats) -> tuple[Target, Floats, Floats]:
        """The target, each row's answer, and each row's weight."""

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Store the constructor's arguments untouched, as scikit-learn requires."""
        vars(self).update({name: arguments[name] for name in self._get_param_names()})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        procedure, problem, rows, seed = self._prepare(X, y, sample_weight)
        fitted = procedure.fit(problem, rows, seed, self.n_jobs)
        if self.leaves is not None and fitted.leaves != self.leaves:
            fitted.grown.with_leaves(fitted.pruned, self.leaves, procedure.risk)  # refuses, and says why
        self.model_ = Model(fitted.pruned.compact(), problem.schema)
        self.feature_importances_ = fitted.grown.with_tree(self.tree_).basis.importances(len(problem.schema))
        return self

    def _pruning(self) -> Pruning | None:
        require_choice("pruning", self.pruning or "none", ["none", *CRITERIA])
        require_number("ccp_alpha", self.ccp_alpha)
        if self.pruning in (None, "none") and not self.ccp_alpha:
            return None
        if self.ccp_alpha and self.pruning not in (None, "none", "cost-complexity"):
            raise Refusal(f"ccp_alpha is for cost-complexity pruning, but pruning is {self.pruning!r}.")
        return Pruning(
            criterion="cost-complexity" if self.ccp_alpha else self.pruning,
            alpha_rule="manual" if self.ccp_alpha else self.alpha_rule,
            alpha=self.ccp_alpha,
            risk=self.risk or ("impurity" if self.ccp_alpha else "error"),
            **{name: value for name, value in self.get_params().items() if name in _PRUNING},
        )

    def _grow(self, X: Any, y: Any, sample_weight: Any, pruning: Pruning | None) -> Grown:
        if y is None:
            raise Refusal(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        schema, values = training_values(self, X)
        name, y = getattr(y, "name", None), column_or_1d(y, warn=True)
        check_consistent_length(values.T, y)
        target, answers, weights = self._target(
            y, "y" if name is None else str(name), row_weights(sample_weight, len(y))
        )
        rows = np.flatnonzero(weights > 0)
        if not len(rows):
            raise Refusal("Every weight is zero, so there are no rows to learn from.")
        features = tuple(position for position, column in enumerate(schema) if column.kind != Kind.IDENTIFIER)
        problem = Problem(
            schema, values, features, target, answers, None if (weights == 1).all() else weights
        )

        growth = Growth(
            min_leaf=_rows("min_samples_leaf", self.min_samples_leaf, len(rows), 1),
            min_split=_rows("min_samples_split", self.min_samples_split, len(rows), 2),
            min_leaf_weight=self.min_weight_fraction_leaf,
            max_leaves=self.max_leaf_nodes,
            min_gain=self.min_impurity_decrease,
            **{name: value for name, value in self.get_params().items() if name in _GROWTH},
        )
        require_number("validation_fraction", self.validation_fraction, 0.9, zero=False)
        require_whole("folds", self.folds, 2)
        guided = pruning and (
            pruning.criterion == "reduced-error"
            or (pruning.criterion, pruning.alpha_rule) == ("cost-complexity", "validation")
        )
        whole_seed = isinstance(self.random_state, int | np.integer)
        seed = int(
            self.random_state if whole_seed else check_random_state(self.random_state).randint(2**31 - 1)
        )
        partition = hold_out(problem, rows, self.validation_fraction if guided else 0, 0, seed)
        tree = grow(problem, partition.training, growth, self.n_jobs)
        return Grown(tree, problem, partition, growth, self.folds, seed, self.n_jobs)

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The α at which each tree of the weakest-link sequence begins, with its impurity and leaves."""
        grown, risk = clone(self)._grow(X, y, sample_weight, None), self.risk or "impurity"
        sequence = grown.sequence(risk)
        impurities = np.maximum(sequence.over_leaves(grown.basis.risk(risk)), 0)
        return Bunch(ccp_alphas=sequence.alphas, impurities=impurities, leaves=sequence.leaves)

    @property
    def tree_(self) -> Tree:
        check_is_fitted(self, "model_")
        return self.model_.tree

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self, "model_")
        return scoring_values(self, self.model_.schema, X)

    def apply(self, X: Any) -> Ints:
        """The node at which each row ends."""
        return route(self.tree_, self._values(X), n_jobs=self.n_jobs)

    def get_n_leaves(self) -> int:
        return self.tree_.leaves

    def get_depth(self) -> int:
        return int(self.tree_.depth.max())

    def rules(self) -> str:
        check_is_fitted(self, "model_")
        return rules_text(self.model_)
