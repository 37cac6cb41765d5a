"""Decision trees with scikit-learn's manners. docs/python.md describes the parameters."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from learners.estimators.base import Classifier, Regressor, Supervised, parameters
from learners.estimators.docstrings import document_method
from learners.evaluation.copies import find_copies
from learners.evaluation.fitting import FittedTree, TreeProcedure
from learners.evaluation.recipe import FULL, PRUNED, Recipe
from learners.export.model import Model
from learners.export.rules import rules_text
from learners.pruning.settings import CRITERIA, Pruning
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.settings import require_choice, require_number
from learners.tree.growth import PLAIN_CART, Growth
from learners.tree.problem import Problem
from learners.tree.routing import outputs_for, predict, route, visits
from learners.tree.training_rows import TrainingRows
from learners.tree.tree import Tree

# Parameters that have the same name in Growth or Pruning.
_GROWTH = (
    "algorithm",
    "missing",
    "selection",
    "thresholds",
    "merge_level",
    "max_depth",
    "significance",
    "correction",
    "min_pessimistic_gain",
)
_PRUNING = (
    "omega",
    "confidence",
    "c45_bound",
    "mdl_code",
    "leaf_bits",
    "error_bits",
    "alpha_rule",
    "alpha",
    "risk",
)


@parameters
class _Tree(Supervised):
    """What the two tree estimators share.

    Parameters
    ----------
    criterion : str
        What makes one split better than another. None is the algorithm's own.
    max_depth : int
        The most tests on any path.
    max_leaf_nodes : int
        Growing stops at this many leaves, having taken the best splits first.
    min_impurity_decrease : float
        The least by which a split must lower the whole tree's impurity.
    significance : float
        The level of a χ² test that each split must pass.
    correction : {"bonferroni", "benjamini-hochberg", "none"}
        How that test allows for the many splits tried.
    missing : {"learned", "fractional"}
        Whether a row with a missing value takes the best branch, or is shared among all.
    selection : {"plain", "fair"}
        Whether CART charges each split for the others that its column offered. None is "plain".
    thresholds : {"midpoint", "round"}
        Where CART and CHAID put a threshold between two values. None is "midpoint".
    algorithm : {"cart", "c45", "id3", "chaid"}
        How nodes are split. C4.5 and ID3 need classes.
    merge_level : float
        CHAID merges two groups while the p-value of their difference is above this.
    monotonic_cst : array-like of shape (n_features,), or dict by column name
        1 if raising the column must never lower the prediction, -1 for the reverse, and otherwise 0.
        For classes, which must be two, the prediction is the probability of the second.
    pruning : str
        "none", "auto", "pessimistic", "c45", "mdl", "reduced-error", "cost-complexity", "aic" or "bic".
        "auto" gives the recommended tree. With it, None is "fair" and "round" above, and a
        `min_samples_leaf` of 1 is a size that scales with the table.
    leaves : int
        Takes the best subtree with this many leaves, or the nearest smaller size, in place of `pruning`.
    ccp_alpha : float
        scikit-learn's α for cost-complexity pruning, which weighs impurity.
    alpha_rule : {"cv", "one-se", "validation", "manual"}
        How cost-complexity pruning chooses α. None is "manual" if `alpha` is given, and otherwise "cv".
    alpha : float
        The charge for each leaf in cost-complexity pruning.
    risk : {"error", "brier", "impurity"}
        What cost-complexity and `leaves` weigh against size.
    folds : int
        The folds that choose α.
    validation_fraction : float
        The share of rows held back for pruning that needs validation rows.

    Attributes
    ----------
    model_ : Model
        The tree with its columns, as the exports take it.
    tree_ : Tree
        Its arrays.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the fall in impurity.
    """

    criterion: str | None = None
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    significance: float | None = None
    correction: str = "bonferroni"
    missing: str = "learned"
    selection: str | None = None
    thresholds: str | None = None
    algorithm: str = "cart"
    merge_level: float = 0.05
    monotonic_cst: Any = None
    pruning: str | None = "none"
    leaves: int | None = None
    ccp_alpha: float = 0.0
    alpha_rule: str | None = None
    alpha: float | None = None
    risk: str | None = None
    folds: int = 10
    validation_fraction: float = 0.25

    def _named(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name, None) is not None}

    def _directions(self) -> dict[str, Any]:
        """`monotonic_cst` as the fields of Growth."""
        signs, names = self.monotonic_cst, [column.name for column in self.schema_]
        if signs is None:
            return {}
        if not isinstance(signs, Mapping):
            if np.shape(signs) != (len(names),):
                raise Refusal(f"monotonic_cst needs a value for each of the {len(names)} columns.")
            signs = dict(zip(names, signs, strict=True))
        if any(sign not in (-1, 0, 1) for sign in signs.values()):
            raise Refusal("The values of monotonic_cst must be -1, 0 or 1.")
        classes = getattr(self, "classes_", [None])
        if len(classes) > 2:
            raise Refusal(f"monotonic_cst needs two classes or a number, but y has {len(classes)} classes.")
        return {
            "monotone": {name: "up" if sign > 0 else "down" for name, sign in signs.items() if sign},
            "monotone_class": None if classes[-1] is None else str(classes[-1]),
        }

    def _recipe(self, rows: int) -> Recipe:
        require_choice("pruning", self.pruning or "none", ["none", *CRITERIA])
        require_number("ccp_alpha", self.ccp_alpha)
        given = self._named(_PRUNING)
        if self.ccp_alpha:
            given = {"risk": "impurity"} | given | {"alpha": self.ccp_alpha, "alpha_rule": "manual"}
        criterion = None if self.pruning == "none" else self.pruning
        if "alpha" in given:
            criterion = criterion or "cost-complexity"
        if self.ccp_alpha and criterion != "cost-complexity":
            raise Refusal(f"ccp_alpha is for cost-complexity pruning, but pruning is {self.pruning!r}.")
        if given.get("alpha_rule") == "manual":
            given.setdefault("alpha", self.ccp_alpha)
        raising = getattr(self, "subtree_raising", False)
        sizes = self._sizes(rows)
        if 0 < self.min_samples_leaf <= 0.5:  # a share, which each fold takes of its own rows
            sizes["min_leaf"] = float(self.min_samples_leaf)
        if criterion == "auto" and sizes["min_leaf"] == 1:
            sizes["min_leaf"] = None
        growth = replace(
            Growth() if criterion == "auto" else PLAIN_CART,
            criterion=self._criterion,
            max_leaves=self.max_leaf_nodes,
            min_gain=self.min_impurity_decrease,
            min_leaf_weight=self.min_weight_fraction_leaf,
            **sizes,
            **self._directions(),
            **self._named(_GROWTH),
        )
        pruning = Pruning().changed(criterion=criterion or "auto", raising=raising, **given)
        size = PRUNED if criterion else FULL
        return Recipe(
            growth,
            pruning,
            size if self.leaves is None else self.leaves,
            self.folds,
            self.validation_fraction,
        )

    def _fitted(self, problem: Problem, rows: Ints, recipe: Recipe) -> FittedTree:
        if recipe.uses_folds or recipe.uses_validation:
            problem = replace(problem, copies=find_copies(problem, rows))
        return TreeProcedure(recipe).fit(
            problem, TrainingRows(problem, rows, self.n_jobs), self._seed(), self.n_jobs
        )

    @document_method("self")
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree, and prune it if asked to."""
        problem, rows = self._problem(X, y, sample_weight)
        fitted = self._fitted(problem, rows, self._recipe(len(rows)))
        tree = fitted.pruned.compact()
        self.model_ = Model(tree, problem.schema, event=tree.rarer_class)
        statistics = fitted.scored.with_tree(self.tree_).statistics
        self.feature_importances_ = statistics.importances(len(problem.schema))
        return self

    @document_method("Bunch\n    With `ccp_alphas`, `impurities` and `leaves`.")
    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The α at which each tree of the weakest-link sequence begins, with its impurity and leaves."""
        unfitted = clone(self)
        problem, rows = unfitted._problem(X, y, sample_weight)
        scored = self._fitted(problem, rows, replace(unfitted._recipe(len(rows)), size=FULL)).scored
        risk = self.risk or "impurity"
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

    @document_method("ndarray of shape (n_samples,)")
    def apply(self, X: Any) -> Ints:
        """The node at which each row ends."""
        return route(self.tree_, self._values(X), n_jobs=self.n_jobs)

    @document_method("indicator : sparse matrix of shape (n_samples, n_nodes)")
    def decision_path(self, X: Any) -> Any:
        """Mark with a 1 each node that a row, or any part of a fractional row, passes."""
        values = self._values(X)
        shares = visits(self.tree_, values, np.arange(values.shape[1]))
        return csr_matrix(shares > 0, dtype=np.int64)

    def to_sklearn(self, X: Any = None) -> Any:
        """The same tree as scikit-learn's own, for `export_text`, `plot_tree`, dtreeviz and SHAP.

        Parameters
        ----------
        X : array-like or DataFrame, optional
            Rows to check. It is refused if scikit-learn's 32-bit values would send any to another leaf.
        """
        from learners.export.scikit_learn import to_sklearn

        check_is_fitted(self, "model_")
        return to_sklearn(
            self.model_,
            range(len(self.schema_)),
            getattr(self, "classes_", None),
            self._criterion,
            None if X is None else self._values(X),
            named=hasattr(self, "feature_names_in_"),
        )

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return self.tree_.leaves

    def get_depth(self) -> int:
        """The most tests on any path."""
        return int(self.tree_.depth.max())

    def rules(self) -> str:
        """An if-then rule in words for each leaf."""
        check_is_fitted(self, "model_")
        return rules_text(self.model_)


@parameters
class TreeClassifier(Classifier, _Tree):
    """A CART, C4.5, ID3 or CHAID tree that predicts a class.

    Parameters
    ----------
    min_pessimistic_gain : float
        The least by which a split must lower the pessimistic error rate.
    omega : float
        The errors that the pessimistic cost charges for each leaf.
    confidence : float
        The confidence factor of the C4.5 estimate. Lower prunes more.
    c45_bound : {"j48", "wilson"}
        The upper bound that the C4.5 estimate uses.
    subtree_raising : bool
        Lets C4.5's pruning replace a split with its busiest branch.
    mdl_code : {"full", "simple"}
        How MDL counts its bits.
    leaf_bits : float
        What the simple MDL code charges for each leaf.
    error_bits : float
        What it charges for each error.
    """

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
    """A CART or CHAID tree that predicts a number."""
