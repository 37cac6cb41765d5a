"""Decision trees with scikit-learn's manners. docs/python.md describes the parameters."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from learners.estimators.base import Classifier, Regressor, Supervised, parameters
from learners.evaluation.copies import find_copies
from learners.evaluation.procedures import TreeProcedure
from learners.export.model import Model
from learners.export.rules import rules_text
from learners.pruning.settings import CRITERIA, Pruning
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.settings import require_choice, require_number, require_whole
from learners.tree.growth import Growth
from learners.tree.presort import presort
from learners.tree.routing import outputs_for, predict, route
from learners.tree.tree import Tree

# Parameters that have the same name in Growth or Pruning.
_GROWTH = ("algorithm", "missing", "max_depth", "significance", "correction", "min_pessimistic_gain", "omega")
_PRUNING = ("omega", "confidence", "c45_bound", "mdl_code", "leaf_bits", "error_bits")


@parameters
class _Tree(Supervised):
    criterion: str | None = None
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    significance: float | None = None
    correction: str = "bonferroni"
    missing: str = "learned"
    pruning: str | None = "none"
    leaves: int | None = None
    ccp_alpha: float = 0.0
    alpha_rule: str = "cv"
    risk: str | None = None
    folds: int = 10
    validation_fraction: float = 0.25

    def _named(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    def _procedure(self, rows: int) -> TreeProcedure:
        require_choice("pruning", self.pruning or "none", ["none", *CRITERIA])
        require_number("ccp_alpha", self.ccp_alpha)
        require_number("validation_fraction", self.validation_fraction, 0.9, zero=False)
        require_whole("folds", self.folds, 2)
        named = None if self.pruning == "none" else self.pruning
        if self.ccp_alpha and named not in (None, "cost-complexity"):
            raise Refusal(f"ccp_alpha is for cost-complexity pruning, but pruning is {self.pruning!r}.")
        pruning = Pruning(
            criterion=named or "cost-complexity",
            alpha_rule="manual" if self.ccp_alpha else self.alpha_rule,
            alpha=self.ccp_alpha,
            risk=self.risk or ("impurity" if self.ccp_alpha else "error"),
            **self._named(_PRUNING),
        )
        growth = Growth(
            criterion=self._criterion,
            max_leaves=self.max_leaf_nodes,
            min_gain=self.min_impurity_decrease,
            min_leaf_weight=self.min_weight_fraction_leaf,
            **self._sizes(rows),
            **self._named(_GROWTH),
        )
        raising = getattr(self, "subtree_raising", False)
        wanted = pruning if named or self.ccp_alpha else None
        if raising and named != "c45":
            raise Refusal("subtree_raising is part of C4.5's pruning, so it needs pruning='c45'.")
        return TreeProcedure(
            growth, wanted, raising, self.leaves, pruning.risk, self.folds, self.validation_fraction
        )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        problem, rows = self._problem(X, y, sample_weight)
        procedure = self._procedure(len(rows))
        if procedure.holds_rows_out:
            problem = replace(problem, copies=find_copies(problem, rows))
        fitted = procedure.fit(problem, presort(problem, rows, self.n_jobs), self._seed(), self.n_jobs)
        if self.leaves is not None and fitted.leaves != self.leaves:
            fitted.scored.with_leaves(
                fitted.pruned, self.leaves, procedure.risk
            )  # which refuses, and says why
        self.model_ = Model(fitted.pruned.compact(), problem.schema)
        self.feature_importances_ = fitted.scored.with_tree(self.tree_).statistics.importances(
            len(problem.schema)
        )
        return self

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The α at which each tree of the weakest-link sequence begins, with its impurity and leaves."""
        problem, rows = clone(self)._problem(X, y, sample_weight)
        procedure = TreeProcedure(self._procedure(len(rows)).growth)
        risk = self.risk or "impurity"
        scored = procedure.grow(problem, presort(problem, rows, self.n_jobs), 0, self.n_jobs)
        sequence = scored.sequence(risk)
        impurities = np.maximum(sequence.over_leaves(scored.statistics.risk(risk)), 0)
        return Bunch(ccp_alphas=sequence.alphas, impurities=impurities, leaves=sequence.leaves)

    @property
    def tree_(self) -> Tree:
        check_is_fitted(self, "model_")
        return self.model_.tree

    def _answer(self, values: Floats, outputs: bool) -> Floats | Ints:
        if outputs:
            return outputs_for(self.tree_, values, route(self.tree_, values, n_jobs=self.n_jobs))
        return predict(self.tree_, values, self.n_jobs)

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


@parameters
class TreeClassifier(Classifier, _Tree):
    """A CART, C4.5 or ID3 tree. X is an array, or a DataFrame that may hold text, dates and gaps."""

    algorithm: str = "cart"
    min_pessimistic_gain: float | None = None
    omega: float = 0.5
    confidence: float = 0.25
    c45_bound: str = "j48"
    subtree_raising: bool = False
    mdl_code: str = "full"
    leaf_bits: float = 5.0
    error_bits: float = 1.0


@parameters
class TreeRegressor(Regressor, _Tree):
    """A CART regression tree. X is an array, or a DataFrame that may hold text, dates and gaps."""
