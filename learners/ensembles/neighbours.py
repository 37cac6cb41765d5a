"""Nearest neighbours, as a first-level learner for stacking and a baseline for bias and variance."""

from dataclasses import dataclass

import numpy as np

from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress
from learners.tree.problem import Problem, Target
from learners.tree.training_rows import TrainingRows

_NEIGHBOURS = 5
_MAX_ROWS = 10_000  # stored; the search is by brute force
_MAX_LEVELS = 20  # the commonest of each column, which are one-hot encoded


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A fitted k-NN model. Each axis is a standardised number or the indicator of one category."""

    target: Target
    columns: Ints
    levels: Floats  # NaN for a numeric axis
    centres: Floats
    scales: Floats
    points: Floats
    y: Floats
    weights: Floats
    leaves = None
    choice = ""

    @property
    def tested(self) -> list[int]:
        return np.unique(self.columns).tolist()

    @property
    def is_sound(self) -> bool:
        """Whether the arrays, which may have been read from a file, are consistent."""
        axes = len(self.columns)
        return bool(
            len(self.levels) == len(self.centres) == len(self.scales) == axes
            and len(self.y) == len(self.weights) == len(self.points) > 0
            and self.points.shape[1] == max(axes, 1)
            and (self.scales > 0).all()
            and (self.weights > 0).all()
            and (self.target.regression or np.isin(self.y, range(len(self.target.classes))).all())
        )

    def answer(self, values: Floats, rows: Ints) -> tuple[Floats, Floats | Ints]:
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(self.points)), algorithm="brute")
        queries = _standardise(_encode(values, rows, self.columns, self.levels), self.centres, self.scales)
        near = search.fit(self.points).kneighbors(queries, return_distance=False)
        shares = self.weights[near] / self.weights[near].sum(axis=1, keepdims=True)
        if self.target.regression:
            means = (shares * self.y[near]).sum(axis=1)
            return means[:, None], means
        outputs = np.zeros((len(rows), len(self.target.classes)))
        np.add.at(outputs, (np.arange(len(rows))[:, None], self.y[near].astype(np.int64)), shares)
        return outputs, self.target.decide(outputs)


def _encode(values: Floats, rows: Ints, columns: Ints, levels: Floats) -> np.ma.MaskedArray:
    cells = values[np.ix_(columns, rows)].T
    return np.ma.masked_invalid(np.where(np.isnan(levels), cells, cells == levels))


def _standardise(axes: np.ma.MaskedArray, centres: Floats, scales: Floats) -> Floats:
    """Centre and scale the axes, imputing the mean for missing values."""
    points = np.clip(((axes - centres) / scales).filled(0), -1e6, 1e6)
    return points if points.shape[1] else np.zeros((len(points), 1))


@dataclass(frozen=True)
class NeighboursProcedure:
    label: str = "Nearest neighbours"
    trees: float = 3

    def fit(
        self, problem: Problem, rows: TrainingRows, seed: int, n_jobs: int | None, progress: Progress
    ) -> Neighbours:
        progress(0)
        kept = np.sort(np.random.default_rng(seed).permutation(rows.rows)[:_MAX_ROWS])
        pairs: list[tuple[int, float]] = []
        for column in problem.features:
            codes = problem.values[column][kept]
            if problem.schema[column].kind == Kind.CATEGORICAL:
                present, counts = np.unique(codes[codes >= 0], return_counts=True)
                commonest = present[np.argsort(-counts, kind="stable")[:_MAX_LEVELS]]
                pairs += [(column, level) for level in commonest]
            else:
                pairs.append((column, np.nan))
        columns = np.array([column for column, _ in pairs], np.int64)
        levels = np.array([level for _, level in pairs], np.float64)
        axes = _encode(problem.values, kept, columns, levels)
        centres = np.ma.filled(axes.mean(axis=0), 0)
        spreads = np.ma.filled(axes.std(axis=0), 0)
        scales = np.where(np.isnan(levels) & (spreads > 0), spreads, 1)
        points = _standardise(axes, centres, scales)
        weights = problem.weights(kept)
        return Neighbours(problem.target, columns, levels, centres, scales, points, problem.y[kept], weights)
