"""Bagging, random forests and extra trees: independent trees, averaged."""

import math
from collections.abc import Iterator

import numpy as np

from learners.ensembles.committee import Committee, Member
from learners.ensembles.settings import Ensembling
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress
from learners.support.threads import stream_threads, thread_count
from learners.tree.forest_trees import BinnedGrower
from learners.tree.kernels.forests import draw_bootstrap
from learners.tree.problem import Problem
from learners.tree.training_rows import TrainingRows

_ROWS_A_BATCH = 100_000  # over its trees


def member_seeds(seed: int, count: int) -> list[int]:
    return np.random.default_rng(seed).integers(2**62, size=count).tolist()


def _bootstrap_counts(seed: int, rows: int) -> np.ndarray:
    copies = np.empty(rows, np.int32)
    draw_bootstrap(seed, copies)
    return copies


def forest_members(
    problem: Problem,
    rows: TrainingRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Member]:
    """Yield the trees in the order of their seeds, growing several at once."""
    max_features = settings.features_of(len(problem.features), problem.target.regression)
    random_splits = settings.model == "extra-trees"
    done = 0

    def report(_: float) -> None:
        progress(done / settings.members)

    grower = BinnedGrower(
        problem, rows, settings.growth, report, max_features, not random_splits, random_splits
    )
    seeds = member_seeds(seed, settings.members)
    threads = thread_count(n_jobs, len(rows.rows) * len(seeds))
    count = threads * math.ceil(len(seeds) * len(rows.rows) / (threads * _ROWS_A_BATCH))
    batches = np.array_split(seeds, min(count, len(seeds)))
    for trees in stream_threads(lambda batch: grower.grow(batch, report), batches, threads):
        done += len(trees)
        yield from map(Member, trees)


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
