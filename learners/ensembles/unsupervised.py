"""Totally random trees, which need no target: the isolation forest and the embedding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from learners.data.schema import Schema
from learners.ensembles.forests import member_seeds
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part, unwatched
from learners.support.threads import stream_threads, thread_count
from learners.tree.grow import grow
from learners.tree.growth import Growth, Randomization
from learners.tree.problem import Problem, Target
from learners.tree.routing import route, summed
from learners.tree.tree import Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ISOLATION_SAMPLE = 256
_ROWS_AT_ONCE = 100_000
_MAP_DEPTH, _MAP_TREES = 5, 60


def without_target(schema: Schema, values: Floats, features: Sequence[int]) -> Problem:
    """Every row is its own answer, so no node is ever pure."""
    return Problem(
        schema, values, tuple(features), Target("row"), np.arange(values.shape[1], dtype=np.float64)
    )


def usual_path(rows: Floats) -> Floats:
    """c(n): the mean depth at which one of n rows is isolated."""
    many = np.maximum(rows, 3)
    return np.where(rows > 2, 2 * (np.log(many - 1) + np.euler_gamma) - 2 * (many - 1) / many, rows - 1)


@dataclass(frozen=True, eq=False)
class RandomTrees:
    trees: list[Tree]
    n_jobs: int | None = None

    def anomaly_scores(self, values: Floats, rows: Ints, progress: Progress = unwatched) -> Floats:
        """From 0 to 1. A short mean path gives a high score."""
        paths = [(tree.depth + usual_path(tree.tally.rows))[:, None] for tree in self.trees]
        total = np.zeros(len(rows))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            progress(start / len(rows))
            span = slice(start, start + _ROWS_AT_ONCE)
            total[span] = summed(self.trees, paths, values, rows[span], self.n_jobs)[:, 0]
        usual = float(usual_path(self.trees[0].tally.rows[:1])[0])
        return 2 ** (-total / len(self.trees) / usual) if usual else np.full(len(rows), 0.5)

    def embedding(self, values: Floats, rows: Ints) -> "csr_array":
        """[row, leaf of any tree]: 1 where the row ends."""
        from scipy.sparse import csr_array

        starts = np.cumsum([0, *(tree.leaves for tree in self.trees)])
        numbers = [
            (np.cumsum(tree.is_leaf) - 1 + start)[route(tree, values, rows, self.n_jobs)]
            for tree, start in zip(self.trees, starts, strict=False)
        ]
        columns = np.stack(numbers, axis=1).ravel().astype(np.int32)
        ends = np.arange(len(rows) + 1, dtype=np.int32) * len(self.trees)
        return csr_array((np.ones(len(columns)), columns, ends), shape=(len(rows), starts[-1]))


def random_trees(
    problem: Problem,
    rows: Ints,
    growth: Growth,
    members: int,
    seed: int,
    sample: int | None = None,
    features: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
) -> RandomTrees:
    """Each tree takes `sample` of the rows and `features` of the columns, or else all."""

    def member(own_seed: int) -> Tree:
        generator, own = np.random.default_rng(own_seed), problem
        drawn = rows if sample is None else np.sort(generator.choice(rows, sample, replace=False))
        if features is not None and features < len(problem.features):
            own = replace(
                problem, features=tuple(generator.choice(problem.features, features, replace=False).tolist())
            )
        return grow(own, drawn, growth, 1, chance=Randomization(own_seed, 1, True))

    trees: list[Tree] = []
    for tree in stream_threads(
        member, member_seeds(seed, members), thread_count(n_jobs, 10 * (sample or len(rows)))
    ):
        progress(len(trees) / members)
        trees.append(tree)
    return RandomTrees(trees, n_jobs)


def isolation_depth(sample: int) -> int:
    """Paths longer than the usual one say nothing more about being unusual."""
    return math.ceil(math.log2(max(sample, 2)))


def unusualness(problem: Problem, rows: Ints, seed: int, progress: Progress = unwatched) -> Floats:
    sample = min(ISOLATION_SAMPLE, len(rows))
    growth = Growth(min_leaf=1, max_depth=isolation_depth(sample))
    forest = random_trees(problem, rows, growth, 200, seed, sample, progress=part(progress, 0, 0.3))
    return forest.anomaly_scores(problem.values, rows, part(progress, 0.3, 1))


def map_of_rows(problem: Problem, rows: Ints, seed: int, progress: Progress = unwatched) -> Floats:
    """[row, 2]: the embedding's first two principal components. Rows that share leaves lie close."""
    from sklearn.decomposition import PCA

    forest = random_trees(
        problem, rows, Growth(min_leaf=1, max_depth=_MAP_DEPTH), _MAP_TREES, seed, progress=progress
    )
    embedding = forest.embedding(problem.values, rows)
    if len(rows) < 3 or embedding.shape[1] == _MAP_TREES:
        return np.zeros((len(rows), 2))
    return PCA(2, svd_solver="arpack", random_state=seed).fit_transform(embedding)
