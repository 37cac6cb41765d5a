"""Nearest neighbours, as a first-level learner for stacking and a yardstick for bias and variance."""

from dataclasses import dataclass

import numpy as np

from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress
from learners.tree.presort import SortedRows
from learners.tree.problem import Problem, Target

_NEIGHBOURS = 5
_MOST_ROWS = 10_000  # remembered; the search is by brute force
_MOST_LEVELS = 20  # the commonest of each column, which become axes of their own


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Each axis is a standardised number, or whether a column has one level. A gap sits at the mean."""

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
        """Whether arrays that came from a file fit each other."""
        axes, points = len(self.columns), len(self.points)
        return bool(
            len(self.levels) == len(self.centres) == len(self.scales) == axes
            and len(self.y) == len(self.weights) == points > 0
            and self.points.shape[1] == max(axes, 1)
            and (self.scales > 0).all()
            and (self.weights > 0).all()
            and (self.target.regression or np.isin(self.y, range(len(self.target.classes))).all())
        )

    def answer(self, values: Floats, rows: Ints) -> tuple[Floats, Floats | Ints]:
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(self.points)), algorithm="brute").fit(
            self.points
        )
        near = search.kneighbors(
            _placed(_axes(values, rows, self.columns, self.levels), self.centres, self.scales),
            return_distance=False,
        )
        shares = self.weights[near] / self.weights[near].sum(axis=1, keepdims=True)
        if self.target.regression:
            means = (shares * self.y[near]).sum(axis=1)
            return means[:, None], means
        outputs = np.zeros((len(rows), len(self.target.classes)))
        np.add.at(outputs, (np.arange(len(rows))[:, None], self.y[near].astype(np.int64)), shares)
        return outputs, self.target.decide(outputs)


def _axes(values: Floats, rows: Ints, columns: Ints, levels: Floats) -> np.ma.MaskedArray:
    cells = values[np.ix_(columns, rows)].T
    return np.ma.masked_invalid(np.where(np.isnan(levels), cells, cells == levels))


def _placed(axes: np.ma.MaskedArray, centres: Floats, scales: Floats) -> Floats:
    placed = np.clip(((axes - centres) / scales).filled(0), -1e6, 1e6)
    return placed if placed.shape[1] else np.zeros((len(placed), 1))


@dataclass(frozen=True)
class NeighboursProcedure:
    label: str = "Nearest neighbours"
    trees: float = 3

    def fit(
        self, problem: Problem, rows: SortedRows, seed: int, n_jobs: int | None, progress: Progress
    ) -> Neighbours:
        progress(0)
        kept = np.sort(np.random.default_rng(seed).permutation(rows.rows)[:_MOST_ROWS])
        pairs: list[tuple[int, float]] = []
        for column in problem.features:
            codes = problem.values[column][kept]
            if problem.schema[column].kind == Kind.CATEGORICAL:
                present, counts = np.unique(codes[codes >= 0], return_counts=True)
                pairs += [
                    (column, level) for level in present[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
                ]
            else:
                pairs.append((column, np.nan))
        columns, levels = np.array(pairs).reshape(-1, 2).T
        axes = _axes(problem.values, kept, columns.astype(np.int64), levels)
        centres = np.ma.filled(axes.mean(axis=0), 0)
        spreads = np.ma.filled(axes.std(axis=0), 0)
        scales = np.where(np.isnan(levels) & (spreads > 0), spreads, 1)
        points = _placed(axes, centres, scales)
        return Neighbours(
            problem.target,
            columns.astype(np.int64),
            levels,
            centres,
            scales,
            points,
            problem.y[kept],
            problem.weights(kept),
        )
