"""Bagging, random forests and extra trees: independent trees, averaged."""

from collections.abc import Iterator

import numpy as np

from learners.ensembles.committee import Committee, Member
from learners.ensembles.settings import Ensembling
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress
from learners.support.threads import stream_threads, thread_count
from learners.tree.grow import grow
from learners.tree.growth import Randomization
from learners.tree.packing import pack
from learners.tree.presort import SortedRows
from learners.tree.problem import Problem


def member_seeds(seed: int, count: int) -> list[int]:
    return np.random.default_rng(seed).integers(2**62, size=count).tolist()


def _bootstrap_counts(seed: int, rows: int) -> Ints:
    return np.bincount(np.random.default_rng(seed).integers(rows, size=rows), minlength=rows)


def forest_members(
    problem: Problem,
    rows: SortedRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Member]:
    """Yield the trees in the order of their seeds, growing several at once."""
    max_features = settings.features_of(len(problem.features), problem.target.regression)
    growth = settings.growth
    done = 0

    def report(_: float) -> None:
        progress(done / settings.members)

    def grow_member(tree_seed: int) -> Member:
        random_splits = settings.model == "extra-trees"
        randomization = Randomization(tree_seed, max_features, random_splits)
        if random_splits:
            return Member(pack(grow(problem, rows.rows, growth, 1, report, randomization=randomization)))
        counts = _bootstrap_counts(tree_seed, len(rows.rows))
        shares = counts[counts > 0].astype(np.float64)
        return Member(pack(grow(problem, rows.subset(counts > 0), growth, 1, report, shares, randomization)))

    threads = thread_count(n_jobs, len(rows.rows) * len(problem.features))
    for member in stream_threads(grow_member, member_seeds(seed, settings.members), threads):
        done += 1
        yield member


def out_of_bag(forest: Committee, problem: Problem, rows: Ints, seed: int) -> tuple[Floats, float]:
    """Return each row's out-of-bag outputs (NaN if it was in every bootstrap sample) and their mean loss."""
    total = np.zeros((len(rows), len(forest.start)))
    n_trees = np.zeros(len(rows))
    for member, tree_seed in zip(forest.members, member_seeds(seed, len(forest.members)), strict=True):
        unseen = np.flatnonzero(_bootstrap_counts(tree_seed, len(rows)) == 0)
        total[unseen] += forest.contribution(member, problem.values, rows[unseen])
        n_trees[unseen] += 1
    scored = n_trees > 0
    outputs = total / np.where(scored, n_trees, np.nan)[:, None]
    if not scored.any():
        return outputs, np.nan
    predicted = forest.conclude(outputs[scored], forest.members[:1])[1]
    losses = problem.target.row_loss(problem.y[rows[scored]], predicted)
    weights = problem.weights_times(problem.target.weight_by_class, rows[scored])
    return outputs, float(np.average(losses, weights=weights))
