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
from learners.tree.growth import PLAIN_CART, Growth, Randomization
from learners.tree.packing import arrays_of
from learners.tree.problem import Problem, Target
from learners.tree.routing import route
from learners.tree.summing import Summing
from learners.tree.tree import Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ISOLATION_SAMPLE = 256
_ROWS_AT_ONCE = 100_000
_MAP_DEPTH = 5
_MAP_TREES = 60


def without_target(schema: Schema, values: Floats, features: Sequence[int]) -> Problem:
    """A regression problem whose y is the row number, so that no node of two or more rows is pure."""
    y = np.arange(values.shape[1], dtype=np.float64)
    return Problem(schema, values, tuple(features), Target("row"), y)


def usual_path(rows: Floats) -> Floats:
    """c(n): the mean depth at which one of n rows is isolated."""
    n = np.maximum(rows, 3)
    return np.where(rows > 2, 2 * (np.log(n - 1) + np.euler_gamma) - 2 * (n - 1) / n, rows - 1)


@dataclass(frozen=True, eq=False)
class RandomTrees:
    trees: list[Tree]
    n_jobs: int | None = None

    def anomaly_scores(self, values: Floats, rows: Ints, progress: Progress = unwatched) -> Floats:
        """Each row's isolation score, 2^(−mean path length / c(n)): from 0 to 1, and high for outliers."""
        paths = np.concatenate([tree.depth + usual_path(tree.tally.rows) for tree in self.trees])
        nodes = np.arange(len(paths))
        summing = Summing.of([arrays_of(tree) for tree in self.trees], nodes, 0 * nodes, paths)
        total = np.zeros(len(rows))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            progress(start / len(rows))
            span = slice(start, start + _ROWS_AT_ONCE)
            summing.add(values, rows[span], total[span].reshape(-1, 1), self.n_jobs)
        expected = float(usual_path(self.trees[0].tally.rows[:1])[0])
        return 2 ** (-total / len(self.trees) / expected) if expected else np.full(len(rows), 0.5)

    def embedding(self, values: Floats, rows: Ints) -> "csr_array":
        """One-hot encode the leaf that each row reaches in each tree, as a [row, leaf] matrix."""
        from scipy.sparse import csr_array

        starts = np.cumsum([0, *(tree.leaves for tree in self.trees)])
        leaf_ids = [
            (np.cumsum(tree.is_leaf) - 1 + start)[route(tree, values, rows, self.n_jobs)]
            for tree, start in zip(self.trees, starts, strict=False)
        ]
        columns = np.stack(leaf_ids, axis=1).ravel().astype(np.int32)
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
    """Grow totally random trees, each on `sample` rows and `features` columns; None means all."""

    def grow_member(tree_seed: int) -> Tree:
        rng = np.random.default_rng(tree_seed)
        drawn = rows if sample is None else np.sort(rng.choice(rows, sample, replace=False))
        columns = problem.features
        if features is not None and features < len(columns):
            columns = tuple(rng.choice(columns, features, replace=False).tolist())
        subspace = problem if columns is problem.features else replace(problem, features=columns)
        return grow(subspace, drawn, growth, 1, randomization=Randomization(tree_seed, 1, True))

    trees: list[Tree] = []
    threads = thread_count(n_jobs, 10 * (sample or len(rows)))
    for tree in stream_threads(grow_member, member_seeds(seed, members), threads):
        progress(len(trees) / members)
        trees.append(tree)
    return RandomTrees(trees, n_jobs)


def isolation_depth(sample: int) -> int:
    """The depth limit of an isolation tree: that of a balanced tree on `sample` rows."""
    return math.ceil(math.log2(max(sample, 2)))


def unusualness(problem: Problem, rows: Ints, seed: int, progress: Progress = unwatched) -> Floats:
    """Each row's anomaly score in an isolation forest grown on these rows."""
    sample = min(ISOLATION_SAMPLE, len(rows))
    growth = replace(PLAIN_CART, max_depth=isolation_depth(sample))
    forest = random_trees(problem, rows, growth, 200, seed, sample, progress=part(progress, 0, 0.3))
    return forest.anomaly_scores(problem.values, rows, part(progress, 0.3, 1))


def map_of_rows(problem: Problem, rows: Ints, seed: int, progress: Progress = unwatched) -> Floats:
    """[row, 2]: the embedding's first two principal components. Rows that share leaves lie close."""
    from sklearn.decomposition import PCA

    growth = replace(PLAIN_CART, max_depth=_MAP_DEPTH)
    forest = random_trees(problem, rows, growth, _MAP_TREES, seed, progress=progress)
    embedding = forest.embedding(problem.values, rows)
    if len(rows) < 3 or embedding.shape[1] == _MAP_TREES:
        return np.zeros((len(rows), 2))
    return PCA(2, svd_solver="arpack", random_state=seed).fit_transform(embedding)
