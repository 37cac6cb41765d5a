"""Gradient boosting: each tree is a Newton step on the loss that the earlier ones leave."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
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
from learners.tree.kernels import boosting as kernels
from learners.tree.kernels.binning import MOST_BINS
from learners.tree.kernels.boosting import Boosted, Booster, BoostParams, assist, boost_round
from learners.tree.limits import CLASS_COUNTS_PER_ROW, MOST_CLASS_COUNTS
from learners.tree.problem import Problem, Target
from learners.tree.recording import empty_records, search_buffers, take_trees, with_room
from learners.tree.training_rows import BinnedRows, TrainingRows

_TINY = 1e-12
_TOLERANCE = 1e-4  # the relative fall in validation loss that counts as an improvement
SHRINKAGE = (
    1.0  # the hessian that is added to a leaf's, in rows, so that a nearly pure one takes a small step
)
_DEEPEST = 64
_WIDEST_GROUP = 16  # columns, whose histograms then fit in the nearest cache
_CELLS_A_THREAD = 20_000
_MOST_THREADS = 8
_RECORDS_AT_ONCE = 20_000
_CELLS_A_BATCH = 50_000_000  # between one lot of members and the next


def starting_scores(problem: Problem, rows: Ints) -> Floats:
    """The raw scores before any tree: the mean of y, or the log of each class's share."""
    y = problem.y[rows]
    weights = problem.weights(rows)
    if problem.target.regression:
        return np.array([math.fsum(y * weights) / math.fsum(weights)])
    shares = np.bincount(y.astype(np.int64), weights, len(problem.target.classes)) / weights.sum()
    return np.log(np.maximum(shares, _TINY))


def _grouped(binned: BinnedRows, threads: int) -> tuple[np.ndarray, Ints]:
    """`Boosted.blocks` and `Boosted.starts`. A group is filled up with columns that have one bin."""
    features, rows = binned.bins.shape
    groups = threads * math.ceil(features / (threads * _WIDEST_GROUP))
    width = kernels.GROUP_STEP * math.ceil(features / (groups * kernels.GROUP_STEP))
    groups = math.ceil(features / width)
    ends = np.cumsum([0, *binned.binning.sizes, *[1] * (groups * width - features)])
    starts = ends[np.arange(groups)[:, None] * width + np.arange(width + 1)]
    blocks = np.empty((groups, rows, width), np.uint16)
    for group, block in enumerate(blocks):
        kernels.fill_block(binned.bins[group * width : (group + 1) * width], starts[group], block)
    return blocks, starts


def _booster(data: Boosted, params: BoostParams, chunks: int) -> Booster:
    features, rows = data.bins.shape
    layers, slots = 1 + params.has_tallies, params.max_depth + 1
    return Booster(
        board=np.zeros(kernels.BOARD_FIELDS, np.int64),
        numbers=np.zeros(kernels.LEFT_CHANGE + 2),
        stack=np.empty((slots + 1, kernels.WAITING_FIELDS), np.int64),
        spans=np.empty((slots + 1, chunks, 2), np.int64),
        rows=np.empty(rows, np.int32),
        spare=np.empty(rows, np.int32),
        gradients=np.empty((2, rows)),
        amounts=np.empty((layers, rows), np.int64),
        chunk_sums=np.empty((chunks, 2)),
        chunk_counts=np.empty((chunks, 2), np.int64),
        histograms=np.empty((slots, layers, data.starts[-1, -1]), np.int64),
        ceilings=np.empty((slots, features)),
        running=np.empty((len(data.blocks), MOST_BINS), np.int64),
        purities=np.empty((len(data.blocks), MOST_BINS)),
        sides=np.zeros(MOST_BINS, np.uint8),
        orders=np.empty((2, MOST_BINS + 1), np.uint8),
        drawn=np.empty(features, np.int64),
    )


class _Lane:
    """Grows the trees for some of the scores, round after round."""

    def __init__(
        self, scores: Ints, data: Boosted, binning: Binning, params: BoostParams, chunks: int
    ) -> None:
        self.scores = scores
        self.arguments = data, binning.for_kernels, params, _booster(data, params, chunks)
        self._search = search_buffers(0)
        rows = len(data.y)
        splits = min(2**params.max_depth, rows)
        nodes, levels = (
            2 * splits,
            min(splits * binning.most_named, rows * params.max_depth) + binning.most_named,
        )
        self._rounds_with_room = _RECORDS_AT_ONCE // ((nodes + levels) * len(scores)) + 1
        self._room = [count * len(scores) * self._rounds_with_room for count in (nodes, levels)]
        self._rounds_left = 0
        self.records = empty_records(0, 0, 0)

    def boost(self, seed: int) -> None:
        if not self._rounds_left:
            self.records = with_room(self.records, *self._room)
            self._rounds_left = self._rounds_with_room
        self._rounds_left -= 1
        boost_round(self.scores, seed, *self.arguments, self._search, self.records)

    @contextmanager
    def assisted(self, pool: ThreadPoolExecutor, helpers: int) -> Iterator[None]:
        board = self.arguments[-1].board
        board[kernels.DISMISSED] = 0
        running = [pool.submit(assist, *self.arguments) for _ in range(helpers)]
        try:
            yield
        finally:
            board[kernels.DISMISSED] = 1
            for helper in running:
                helper.result()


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
    y, scores = problem.learnable_y(rows.rows), np.repeat(start[:, None], count, axis=1)
    data = Boosted(binned.bins, *_grouped(binned, threads), y, weights.copy(), scores, np.ones(count))
    params = BoostParams(
        classes,
        float(settings.rate),
        shrinkage=SHRINKAGE if classes else 0.0,
        max_features=settings.features_of(len(binned.bins), regression=False),
        max_depth=int(_DEEPEST if growth.max_depth is None else min(growth.max_depth, _DEEPEST)),
        min_leaf=int(settings.min_leaf),
        min_split=int(max(settings.min_split, 2 * settings.min_leaf)),
        min_weight=float(settings.min_leaf_weight),
        has_tallies=bool(settings.min_leaf > 1 or settings.min_leaf_weight > 0),
        bag_weight=float(count),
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
    lanes = [_Lane(scores, data, binning, params, chunks) for scores in shares]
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
