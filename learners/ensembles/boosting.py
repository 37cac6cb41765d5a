"""Gradient boosting: each tree is a Newton step on the loss that the earlier ones leave."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from learners.ensembles.committee import Member
from learners.ensembles.forests import member_seeds
from learners.ensembles.settings import Ensembling
from learners.evaluation.partition import hold_out
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, part
from learners.support.threads import thread_count
from learners.tree.bins import Binning, ColumnBins
from learners.tree.kernels.boosting_steps import Boosted, BoostParams
from learners.tree.limits import CLASS_COUNTS_PER_ROW, MOST_CLASS_COUNTS
from learners.tree.newton import Lane, boost_params, boosted_rows
from learners.tree.problem import Problem, Target
from learners.tree.recording import take_trees
from learners.tree.training_rows import BinnedRows, TrainingRows

_TINY = 1e-12
_TOLERANCE = 1e-4  # the relative fall in validation loss that counts as an improvement
SHRINKAGE = (
    1.0  # the hessian that is added to a leaf's, in rows, so that a nearly pure one takes a small step
)
_CELLS_A_THREAD = 20_000
_MOST_THREADS = 8
_CELLS_A_BATCH = 50_000_000  # between one lot of members and the next


def starting_scores(problem: Problem, rows: Ints) -> Floats:
    """The raw scores before any tree: the mean of y, or the log of each class's share."""
    y = problem.y[rows]
    weights = problem.weights(rows)
    if problem.target.regression:
        return np.array([math.fsum(y * weights) / math.fsum(weights)])
    shares = np.bincount(y.astype(np.int64), weights, len(problem.target.classes)) / weights.sum()
    return np.log(np.maximum(shares, _TINY))


def _loss(data: Boosted, classes: int, rows: Ints, weights: Floats) -> float:
    scores, y = data.scores[:, rows], data.y[rows]
    if not classes:
        return float(np.average((y - scores[0]) ** 2, weights=weights[rows]))
    scores = np.vstack((np.ones(len(rows)), scores)) if classes == 2 else scores
    likelihoods = scores[y.astype(np.int64), np.arange(len(rows))] / scores.sum(axis=0)
    return float(np.average(-np.log(np.maximum(likelihoods, _TINY)), weights=weights[rows]))


def _set_up(
    problem: Problem,
    rows: TrainingRows,
    settings: Ensembling,
    weights: Floats,
    threads: int,
    progress: Progress,
) -> tuple[Boosted, Binning, BoostParams]:
    classes, count = len(problem.target.learnable), len(rows.rows)
    if count * classes > max(MOST_CLASS_COUNTS, CLASS_COUNTS_PER_ROW * count):
        raise Refusal(
            f"Gradient boosting keeps a score for each of {count:,} rows and {classes:,} classes, "
            "which would take too much memory. Use a sample of the rows, or merge rare classes."
        )
    start = starting_scores(problem, rows.rows)
    if classes:
        start = np.exp(start[problem.target.learnable])
        start = start[1:] / start[0] if classes == 2 else start
    binned, growth = rows.binned(progress), settings.growth
    if not problem.features:  # one constant column, so that each tree is a leaf
        binned = BinnedRows(
            Binning((ColumnBins(0, 2, 1, np.empty(0), rows.rows[:0]),)), np.zeros((1, count), np.uint8)
        )
    data = boosted_rows(binned, problem.learnable_y(rows.rows), weights, start, threads)
    hessians_are_rows = not (classes or settings.draws_rows) and bool((weights == 1).all())
    params = boost_params(data, growth, settings.min_leaf, hessians_are_rows)._replace(
        stands_alone=False,
        classes=classes,
        rate=float(settings.rate),
        shrinkage=SHRINKAGE if classes else 0.0,
        max_features=settings.features_of(len(binned.bins), regression=False),
    )
    return data, binned.binning, params


def _rounds(
    data: Boosted, problem: Problem, rows: Ints, settings: Ensembling, weights: Floats, seed: int
) -> Iterator[int]:
    """Get the rows ready for each round, and yield its seed. It stops early if the settings say so."""
    classes = len(problem.target.learnable)
    held_out = np.zeros(len(rows), np.bool_)
    if settings.patience:
        held_out = np.isin(rows, hold_out(problem, rows, settings.validation, 0, seed).validation)
    data.weights[held_out] = 0
    watched = np.flatnonzero(held_out)
    best_loss, stale_rounds = np.inf, 0
    for round_seed in member_seeds(seed, settings.members):
        if settings.subsample < 1:
            drawn = ~held_out & (np.random.default_rng(round_seed).random(len(rows)) < settings.subsample)
            data.weights[:] = weights * (drawn if drawn.any() else ~held_out)
        if classes > 2:
            data.scores.sum(axis=0, out=data.others)
        yield round_seed
        if settings.patience and len(watched):
            loss = _loss(data, classes, watched, weights)
            stale_rounds += 1
            if loss < best_loss * (1 - _TOLERANCE):
                best_loss, stale_rounds = loss, 0
            if stale_rounds >= settings.patience:
                return


def gradient_members(
    problem: Problem,
    rows: TrainingRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Member]:
    """Yield trees fitted to squared error or log loss: one a round, or one a class if there are over two.

    Threads take a class each if there are several, and otherwise share each tree.
    """
    labels = problem.target.learnable.tolist()
    labels = labels[1:] if len(labels) == 2 else labels or [0]
    cells = len(rows.rows) * max(len(problem.features), 1) * len(labels)
    threads = max(min(thread_count(n_jobs, cells), cells // _CELLS_A_THREAD, _MOST_THREADS), 1)
    chunks = threads if len(labels) == 1 else 1
    weights = problem.weights(rows.rows)
    weights = weights / weights.mean()
    data, binning, params = _set_up(problem, rows, settings, weights, chunks, part(progress, 0, 0))
    shares = np.array_split(np.arange(len(labels)), min(threads, len(labels)))
    lanes = [Lane(scores, data, binning, params, chunks) for scores in shares]
    rounds = enumerate(_rounds(data, problem, rows.rows, settings, weights, seed))
    with ThreadPoolExecutor(threads) as pool:
        while True:
            with lanes[0].assisted(pool, chunks - 1):
                for done, round_seed in islice(rounds, _CELLS_A_BATCH // cells + 1):
                    progress(done / settings.members)
                    others = [pool.submit(lane.boost, round_seed) for lane in lanes[1:]]
                    lanes[0].boost(round_seed)
                    for other in others:
                        other.result()
            if not lanes[0].records.used.any():
                return
            by_score = []
            for lane in lanes:
                trees = take_trees(lane.records, Target(problem.target.name))
                by_score += [trees[first :: len(lane.scores)] for first in range(len(lane.scores))]
            for one_round in zip(*by_score, strict=True):
                yield from (
                    Member(tree, settings.rate, label) for tree, label in zip(one_round, labels, strict=True)
                )
