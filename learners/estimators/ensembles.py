"""The supervised ensembles as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import hstack
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from learners.ensembles.committee import Committee
from learners.ensembles.forests import out_of_bag
from learners.ensembles.procedures import EnsembleProcedure
from learners.ensembles.settings import FIRST_LEVEL, USUAL, Ensembling
from learners.estimators.base import Classifier, Regressor, Supervised, parameters
from learners.estimators.docstrings import document_method
from learners.estimators.inputs import by_content
from learners.estimators.members import members_of
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.tree.problem import Problem
from learners.tree.training_rows import TrainingRows

# The field of Ensembling for each parameter.
_FIELDS = {
    "n_estimators": "members",
    "min_weight_fraction_leaf": "min_leaf_weight",
    "n_iter_no_change": "patience",
    "validation_fraction": "validation",
    "estimators": "first_level",
    **{name: name for name in ("max_features", "max_depth", "learning_rate", "subsample")},
}


@parameters
class _Ensemble(Supervised):
    """Base class of the supervised ensembles.

    Parameters
    ----------
    n_estimators : int
        The number of trees, or of boosting rounds; in a stack, for each first-level ensemble.
    max_features : int, float, {"sqrt", "log2", "usual"} or None
        The number or fraction of columns drawn at each split; None is all. "usual" is "sqrt" for
        random forests and extra trees that classify, and otherwise all.
    max_depth : int, "usual" or None
        The trees' depth limit. "usual" is 1 for AdaBoost, 3 for gradient boosting, and otherwise None.

    Attributes
    ----------
    ensemble_ : Committee or Stack
        The fitted model.
    """

    _model: ClassVar[str]
    n_estimators: int = 100
    max_features: float | str | None = USUAL
    max_depth: int | str | None = None

    @document_method("self")
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the ensemble. The order of the rows does not affect the result."""
        problem, source = self._problem(X, y, sample_weight)
        n_samples = len(problem.y)
        named = {field: getattr(self, name) for name, field in _FIELDS.items() if hasattr(self, name)}
        settings = Ensembling(self._model, criterion=self._criterion, **self._sizes(len(source)), **named)
        if settings.draws_rows or problem.row_weights is not None:
            holds_rows_out = getattr(self, "oob_score", False) or settings.patience
            problem, source = by_content(problem, source, may_repeat=not holds_rows_out)
        seed = self._seed()
        rows = TrainingRows(problem, np.arange(len(source)), self.n_jobs)
        self.ensemble_ = EnsembleProcedure(settings).fit(problem, rows, seed, self.n_jobs)
        self._after_fit(problem, source, seed, n_samples)
        return self

    def _after_fit(self, problem: Problem, source: Ints, seed: int, n_samples: int) -> None:
        """Set further fitted attributes. `source` maps each row of the problem to its row of X."""

    def _answer(self, values: Floats, outputs: bool) -> Floats | Ints:
        check_is_fitted(self, "ensemble_")
        return self.ensemble_.answer(values, np.arange(values.shape[1]))[0 if outputs else 1]


@parameters
class _Committee(_Ensemble):
    """Base class of the ensembles that add up their trees' outputs.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each column's share of the total decrease in impurity.
    estimators_ : list of TreeClassifier or TreeRegressor
        The fitted trees. For gradient boosting, an array of shape (rounds, trees in a round).
    n_estimators_ : int
        The number of trees or rounds fitted. Boosting may stop short of `n_estimators`.
    """

    @property
    def _committee(self) -> Committee:
        check_is_fitted(self, "ensemble_")
        assert isinstance(self.ensemble_, Committee)
        return self.ensemble_

    @property
    def feature_importances_(self) -> Floats:
        return self._committee.importances(self.n_features_in_)

    @property
    def estimators_(self) -> Any:
        committee = self._committee
        return members_of(self, committee, map(committee.tree, committee.members))

    @document_method(
        "indicator : sparse matrix of shape (n_samples, n_nodes)\n"
        "n_nodes_ptr : ndarray of shape (n_trees + 1,)\n    Where each tree's columns begin."
    )
    def decision_path(self, X: Any) -> tuple[Any, Ints]:
        """Mark with a 1 each node that a row passes, in one tree after another."""
        paths = [tree.decision_path(X) for tree in np.ravel(self.estimators_)]
        return hstack(paths, format="csr"), np.cumsum([0, *(path.shape[1] for path in paths)])

    @property
    def n_estimators_(self) -> int:
        return sum(member.score == self._committee.members[0].score for member in self._committee.members)


@parameters
class _WithCriterion(_Committee):
    """Base class of the ensembles whose trees are fitted to y itself.

    Parameters
    ----------
    criterion : {"gini", "entropy", "log_loss", "squared_error"} or None
        The impurity that splits reduce. None is "gini" for classes and "squared_error" for numbers.
    """

    criterion: str | None = None


@parameters
class _Bagged(_WithCriterion):
    """Base class of the ensembles grown on bootstrap samples.

    Parameters
    ----------
    oob_score : bool
        Whether to score each row with the trees that did not train on it, and set the `oob_` attributes.

    Attributes
    ----------
    oob_score_ : float
        The out-of-bag accuracy, or R² for a regressor.
    oob_error_ : float
        The mean out-of-bag loss.
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)
        Classifiers only: the out-of-bag probabilities, NaN for a row that has none.
    oob_prediction_ : ndarray of shape (n_samples,)
        Regressors only: the out-of-bag predictions, NaN for a row that has none.
    """

    oob_score: bool = False

    def _after_fit(self, problem: Problem, source: Ints, seed: int, n_samples: int) -> None:
        if not self.oob_score:
            return
        outputs, self.oob_error_ = out_of_bag(self._committee, problem, np.arange(len(source)), seed)
        by_row = np.full((n_samples, outputs.shape[1]), np.nan)
        scored = ~np.isnan(outputs[:, 0])
        by_row[source[scored]] = outputs[scored]
        if not scored.any():
            raise Refusal("No row was left out of any tree, so there is no out-of-bag score. Use more trees.")
        y = problem.y[scored]
        weights = problem.weights(np.flatnonzero(scored))
        if problem.target.regression:
            self.oob_prediction_ = by_row[:, 0]
            self.oob_score_ = r2_score(y, outputs[scored, 0], sample_weight=weights)
        else:
            self.oob_decision_function_ = by_row
            correct = problem.target.decide(outputs[scored]) == y
            self.oob_score_ = float(np.average(correct, weights=weights))


@parameters
class _Gradient(_Committee):
    """Base class of the gradient boosting estimators.

    Parameters
    ----------
    learning_rate : float
        The factor that shrinks each tree's contribution.
    subsample : float
        The expected fraction of the rows drawn for each round.
    n_iter_no_change : int or None
        Stop after this many rounds without a lower validation loss. None runs every round.
    validation_fraction : float
        The fraction of the rows held out when `n_iter_no_change` is set.
    """

    _model = "gradient-boosting"
    max_depth: int | str | None = 3
    learning_rate: float = 0.1
    subsample: float = 1.0
    n_iter_no_change: int | None = None
    validation_fraction: float = 0.1

    @property
    def estimators_(self) -> Any:
        return np.array(super().estimators_, object).reshape(self.n_estimators_, -1)


@parameters
class _Stacking(_Ensemble):
    """Base class of the stacking estimators.

    Parameters
    ----------
    estimators : tuple of str
        The first-level learners, from "tree" (pruned by MDL), "neighbours", "bagging", "forest",
        "extra-trees", "gradient-boosting" and, for classes, "adaboost".
    """

    _model = "stacking"
    max_depth: int | str | None = USUAL
    estimators: tuple[str, ...] = FIRST_LEVEL


@parameters
class BaggingClassifier(Classifier, _Bagged):
    """Bagging: the mean class probabilities of trees grown on bootstrap samples."""

    _model = "bagging"


@parameters
class BaggingRegressor(Regressor, _Bagged):
    """Bagging: the mean prediction of regression trees grown on bootstrap samples."""

    _model = "bagging"


@parameters
class ForestClassifier(Classifier, _Bagged):
    """A random forest: bagged classification trees that search a random subset of columns at each split."""

    _model = "forest"


@parameters
class ForestRegressor(Regressor, _Bagged):
    """A random forest of regression trees. It searches every column unless `max_features` is set."""

    _model = "forest"


@parameters
class ExtraTreesClassifier(Classifier, _WithCriterion):
    """Extremely randomised classification trees: grown on all rows, trying one random split a column."""

    _model = "extra-trees"


@parameters
class ExtraTreesRegressor(Regressor, _WithCriterion):
    """Extremely randomised regression trees: grown on all rows, trying one random split a column."""

    _model = "extra-trees"


@parameters
class AdaBoostClassifier(Classifier, _WithCriterion):
    """AdaBoost (SAMME): a weighted vote of trees, each grown with more weight on the rows missed so far.

    Parameters
    ----------
    learning_rate : float
        The factor on each tree's vote, and so on the reweighting of the rows.
    """

    _model = "adaboost"
    max_depth: int | str | None = 1
    learning_rate: float = 1.0


@parameters
class GradientBoostingClassifier(Classifier, _Gradient):
    """Gradient boosting of the log loss, with one Newton step in each leaf."""


@parameters
class GradientBoostingRegressor(Regressor, _Gradient):
    """Gradient boosting of the squared error: each tree is fitted to the residuals so far."""


@parameters
class StackingClassifier(Classifier, _Stacking):
    """Stacking: logistic regression on the out-of-fold probabilities of several learners."""


@parameters
class StackingRegressor(Regressor, _Stacking):
    """Stacking: non-negative linear regression on the out-of-fold predictions of several learners."""
