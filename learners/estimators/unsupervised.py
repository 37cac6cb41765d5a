"""The isolation forest and the random trees embedding, with scikit-learn's manners."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, OutlierMixin, TransformerMixin

from learners.ensembles.settings import Ensembling
from learners.ensembles.unsupervised import ISOLATION_SAMPLE, isolation_depth, random_trees, without_target
from learners.estimators.base import Estimator, parameters, usable_columns
from learners.support.arrays import Floats, Ints
from learners.support.settings import require_number, require_whole


@parameters
class _RandomTrees(Estimator):
    n_estimators: int = 100
    max_features: float | str | None = None  # of the columns, for each tree
    max_depth: int | None = None

    def _grow(self, values: Floats, depth: int | None, sample: int | None = None) -> None:
        problem = without_target(self.schema_, values, usable_columns(self.schema_))
        rows = np.arange(values.shape[1])
        settings = Ensembling(
            "extra-trees", self.n_estimators, self.max_features, depth, **self._sizes(len(rows))
        )
        features = settings.features_of(len(problem.features), regression=True)
        self.trees_ = random_trees(
            problem, rows, settings.growth, settings.members, self._seed(), sample, features, self.n_jobs
        )


@parameters
class IsolationForest(OutlierMixin, _RandomTrees):
    """`score_samples` is minus the anomaly score, so lower is more unusual, as in scikit-learn."""

    max_samples: int = ISOLATION_SAMPLE
    contamination: float | str = "auto"

    def fit(self, X: Any, y: Any = None) -> Self:
        require_whole("max_samples", self.max_samples, 1)
        values = self._training_values(X)
        sample = min(self.max_samples, values.shape[1])
        self._grow(values, isolation_depth(sample) if self.max_depth is None else self.max_depth, sample)
        self.offset_ = -0.5
        if self.contamination != "auto":
            require_number("contamination", self.contamination, 0.5, zero=False)
            self.offset_ = float(np.quantile(self.score_samples(X), float(self.contamination)))
        return self

    def score_samples(self, X: Any) -> Floats:
        values = self._values(X)
        return -self.trees_.anomaly_scores(values, np.arange(values.shape[1]))

    def decision_function(self, X: Any) -> Floats:
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Ints:
        return np.where(self.decision_function(X) < 0, -1, 1)


@parameters
class RandomTreesEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _RandomTrees):
    """Each row becomes the sparse indicator of its leaves."""

    max_depth: int | None = 5

    def fit(self, X: Any, y: Any = None) -> Self:
        self._grow(self._training_values(X), self.max_depth)
        self._n_features_out = sum(tree.leaves for tree in self.trees_.trees)
        return self

    def transform(self, X: Any) -> Any:
        values = self._values(X)
        return self.trees_.embedding(values, np.arange(values.shape[1]))
