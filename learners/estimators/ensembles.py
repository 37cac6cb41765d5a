"""The ensembles with scikit-learn's manners. docs/python.md describes the parameters."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from learners.ensembles.committee import Committee
from learners.ensembles.forests import out_of_bag
from learners.ensembles.procedures import EnsembleProcedure
from learners.ensembles.settings import FIRST_LEVEL, USUAL, Ensembling
from learners.estimators.base import Classifier, Regressor, Supervised, parameters
from learners.estimators.inputs import by_content
from learners.support.arrays import Floats, Ints
from learners.tree.presort import SortedRows, presort
from learners.tree.problem import Problem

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
    _model: ClassVar[str]
    n_estimators: int = 100
    max_features: float | str | None = USUAL
    max_depth: int | str | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        given, rows = self._problem(X, y, sample_weight)
        holds_rows_out = getattr(self, "oob_score", False) or getattr(self, "n_iter_no_change", None)
        problem, source = by_content(given, rows, may_repeat=not holds_rows_out)
        named = {field: getattr(self, name) for name, field in _FIELDS.items() if hasattr(self, name)}
        settings = Ensembling(self._model, criterion=self._criterion, **self._sizes(len(rows)), **named)
        rows = np.arange(len(source))
        seed = self._seed()
        unsorted = SortedRows(rows, np.empty((len(problem.features), 0), np.int64))
        prepared = unsorted if self._model == "extra-trees" else presort(problem, rows, self.n_jobs)
        self.ensemble_ = EnsembleProcedure(settings).fit(problem, prepared, seed, self.n_jobs)
        self._after_fit(problem, source, seed, len(given.y))
        return self

    def _after_fit(self, problem: Problem, source: Ints, seed: int, given_rows: int) -> None:
        """`source` is the row of X behind each row of the problem."""

    def _answer(self, values: Floats, outputs: bool) -> Floats | Ints:
        check_is_fitted(self, "ensemble_")
        return self.ensemble_.answer(values, np.arange(values.shape[1]))[0 if outputs else 1]


class _Committee(_Ensemble):
    @property
    def _committee(self) -> Committee:
        check_is_fitted(self, "ensemble_")
        assert isinstance(self.ensemble_, Committee)
        return self.ensemble_

    @property
    def feature_importances_(self) -> Floats:
        return self._committee.importances(self.n_features_in_)

    @property
    def n_estimators_(self) -> int:
        """The rounds that were run, which boosting may end early."""
        return sum(member.score == self._committee.members[0].score for member in self._committee.members)


@parameters
class _Averaged(_Committee):
    criterion: str | None = None


@parameters
class _Bagged(_Averaged):
    oob_score: bool = False

    def _after_fit(self, problem: Problem, source: Ints, seed: int, given_rows: int) -> None:
        if not self.oob_score:
            return
        outputs, self.oob_error_ = out_of_bag(self._committee, problem, np.arange(len(source)), seed)
        by_row = np.full((given_rows, outputs.shape[1]), np.nan)
        judged = ~np.isnan(outputs[:, 0])
        by_row[source[judged]] = outputs[judged]
        actual, weights = problem.y[judged], problem.weights(np.flatnonzero(judged))
        if problem.target.regression:
            self.oob_prediction_ = by_row[:, 0]
            self.oob_score_ = r2_score(actual, outputs[judged, 0], sample_weight=weights)
        else:
            self.oob_decision_function_ = by_row
            self.oob_score_ = float(
                np.average(problem.target.decide(outputs[judged]) == actual, weights=weights)
            )


@parameters
class _Gradient(_Committee):
    _model = "gradient-boosting"
    max_depth: int | str | None = 3
    learning_rate: float = 0.1
    subsample: float = 1.0
    n_iter_no_change: int | None = None
    validation_fraction: float = 0.1


@parameters
class _Stacking(_Ensemble):
    _model = "stacking"
    max_depth: int | str | None = USUAL
    estimators: tuple[str, ...] = FIRST_LEVEL


@parameters
class BaggingClassifier(Classifier, _Bagged):
    _model = "bagging"


@parameters
class BaggingRegressor(Regressor, _Bagged):
    _model = "bagging"


@parameters
class ForestClassifier(Classifier, _Bagged):
    _model = "forest"


@parameters
class ForestRegressor(Regressor, _Bagged):
    _model = "forest"


@parameters
class ExtraTreesClassifier(Classifier, _Averaged):
    _model = "extra-trees"


@parameters
class ExtraTreesRegressor(Regressor, _Averaged):
    _model = "extra-trees"


@parameters
class AdaBoostClassifier(Classifier, _Averaged):
    _model = "adaboost"
    max_depth: int | str | None = 1
    learning_rate: float = 1.0


@parameters
class GradientBoostingClassifier(Classifier, _Gradient):
    pass


@parameters
class GradientBoostingRegressor(Regressor, _Gradient):
    pass


@parameters
class StackingClassifier(Classifier, _Stacking):
    pass


@parameters
class StackingRegressor(Regressor, _Stacking):
    pass
