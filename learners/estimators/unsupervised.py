"""The isolation forest and the random trees embedding as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, OutlierMixin, TransformerMixin

from learners.ensembles.settings import Ensembling
from learners.ensembles.unsupervised import ISOLATION_SAMPLE, isolation_depth, random_trees, without_target
from learners.estimators.base import Estimator, parameters, usable_columns
from learners.estimators.docstrings import document_method
from learners.support.arrays import Floats, Ints
from learners.support.settings import require_number, require_whole


@parameters
class _RandomTrees(Estimator):
    """Base class of the ensembles of totally random trees.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    max_features : int, float, {"sqrt", "log2"} or None
        The number or fraction of columns drawn for each tree; None is all.
    max_depth : int or None
        The trees' depth limit. None is no limit, or in an isolation forest log2 of the sample size.

    Attributes
    ----------
    trees_ : RandomTrees
        The fitted trees.
    """

    n_estimators: int = 100
    max_features: float | str | None = None
    max_depth: int | None = None

    def _grow(self, values: Floats, depth: int | None, sample: int | None = None) -> None:
        problem = without_target(self.schema_, values, usable_columns(self.schema_))
        rows = np.arange(values.shape[1])
        sizes = self._sizes(len(rows))
        settings = Ensembling("extra-trees", self.n_estimators, self.max_features, depth, **sizes)
        features = settings.features_of(len(problem.features), regression=True)
        self.trees_ = random_trees(
            problem, rows, settings.growth, settings.members, self._seed(), sample, features, self.n_jobs
        )


@parameters
class IsolationForest(OutlierMixin, _RandomTrees):
    """An outlier detector: rows that random splits isolate quickly are anomalous.

    Parameters
    ----------
    max_samples : int
        The number of rows drawn for each tree, without replacement.
    contamination : float or "auto"
        The fraction of the training rows to call outliers, up to 0.5. "auto" sets `offset_` to -0.5.

    Attributes
    ----------
    offset_ : float
        The value of `score_samples` below which a row is an outlier.
    """

    max_samples: int = ISOLATION_SAMPLE
    contamination: float | str = "auto"

    @document_method("self")
    def fit(self, X: Any, y: Any = None) -> Self:
        """Grow the random trees."""
        require_whole("max_samples", self.max_samples, 1)
        values = self._training_values(X)
        sample = min(self.max_samples, values.shape[1])
        self._grow(values, isolation_depth(sample) if self.max_depth is None else self.max_depth, sample)
        self.offset_ = -0.5
        if self.contamination != "auto":
            require_number("contamination", self.contamination, 0.5, zero=False)
            self.offset_ = float(np.quantile(self.score_samples(X), float(self.contamination)))
        return self

    @document_method("scores : ndarray of shape (n_samples,)")
    def score_samples(self, X: Any) -> Floats:
        """Return minus each row's anomaly score: from -1 to 0, and lower for more unusual rows."""
        values = self._values(X)
        return -self.trees_.anomaly_scores(values, np.arange(values.shape[1]))

    @document_method("scores : ndarray of shape (n_samples,)")
    def decision_function(self, X: Any) -> Floats:
        """Return `score_samples` minus `offset_`, which is negative for outliers."""
        return self.score_samples(X) - self.offset_

    @document_method("labels : ndarray of shape (n_samples,)")
    def predict(self, X: Any) -> Ints:
        """Label outliers -1 and other rows 1."""
        return np.where(self.decision_function(X) < 0, -1, 1)


@parameters
class RandomTreesEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _RandomTrees):
    """A transformer that one-hot encodes the leaves that a row reaches in totally random trees."""

    max_depth: int | None = 5

    @document_method("self")
    def fit(self, X: Any, y: Any = None) -> Self:
        """Grow the random trees."""
        self._grow(self._training_values(X), self.max_depth)
        self._n_features_out = sum(tree.leaves for tree in self.trees_.trees)
        return self

    @document_method("embedding : sparse array of shape (n_samples, n_leaves)")
    def transform(self, X: Any) -> Any:
        """Encode each row with a 1 for the leaf that it reaches in each tree."""
        values = self._values(X)
        return self.trees_.embedding(values, np.arange(values.shape[1]))
