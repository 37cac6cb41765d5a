"""Rows and buffers for `kernels/boosting.py`, whose trees are Newton steps on binned columns."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part
from learners.tree.bins import Binning
from learners.tree.growth import Growth
from learners.tree.kernel_inputs import FEW_LEVELS, smallest_leaf
from learners.tree.kernels import boosting_steps as kernels
from learners.tree.kernels.boosting import boost_round
from learners.tree.kernels.boosting_steps import Boosted, Booster, BoostParams, assist
from learners.tree.orders import with_whole_runs
from learners.tree.packing import unpack
from learners.tree.problem import Problem, Target
from learners.tree.recording import empty_records, search_buffers, take_trees, with_room
from learners.tree.routing import tally_at_leaves
from learners.tree.training_rows import BinnedRows, TrainingRows
from learners.tree.tree import Tree

_DEEPEST = 64
_WIDEST_GROUP = 20  # columns, whose histograms then fit in the nearest cache
_RECORDS_AT_ONCE = 20_000
_SETTINGS_ON_BINS = ("min_leaf", "min_split", "min_leaf_weight", "max_depth", "selection", "thresholds")


def boosted_rows(binned: BinnedRows, y: Floats, weights: Floats, start: Floats, chunks: int) -> Boosted:
    """`start` has each score's first value, and the weights average 1."""
    scores = np.repeat(start[:, None], len(y), axis=1)
    return Boosted(binned.bins, *_grouped(binned, chunks), y, weights.copy(), scores, np.ones(len(y)))


def boost_params(data: Boosted, growth: Growth, min_leaf: int, hessians_are_rows: bool) -> BoostParams:
    """For a plain regression tree. Rows need no counting of their own if each one's hessian is 1."""
    has_limits = min_leaf > 1 or growth.min_leaf_weight > 0
    return BoostParams(
        classes=0,
        rate=1.0,
        shrinkage=0.0,
        max_features=len(data.bins),
        max_depth=int(_DEEPEST if growth.max_depth is None else min(growth.max_depth, _DEEPEST)),
        min_leaf=int(min_leaf),
        min_split=int(max(growth.min_split, 2 * min_leaf)),
        min_weight=float(growth.min_leaf_weight),
        has_tallies=bool(has_limits and not hessians_are_rows),
        hessians_are_rows=bool(hessians_are_rows),
        stands_alone=True,
    )


def _grouped(binned: BinnedRows, threads: int) -> tuple[np.ndarray, Ints]:
    """`Boosted.blocks` and `Boosted.starts`. A group is filled up with columns that have one bin."""
    features, rows = binned.bins.shape
    groups = threads * math.ceil(features / (threads * _WIDEST_GROUP))
    width = kernels.GROUP_STEP * math.ceil(features / (groups * kernels.GROUP_STEP))
    groups = math.ceil(features / width)
    ends = np.cumsum([0, *binned.binning.sizes, *[1] * (groups * width - features)])
    starts = ends[np.arange(groups)[:, None] * width + np.arange(width + 1)]
    blocks = np.empty((groups, rows, width), np.promote_types(binned.bins.dtype, np.uint16))
    for group, block in enumerate(blocks):
        kernels.fill_block(binned.bins[group * width : (group + 1) * width], starts[group], block)
    return blocks, starts


def _booster(data: Boosted, params: BoostParams, bins: int, chunks: int) -> Booster:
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
        running=np.empty((len(data.blocks), bins), np.int64),
        purities=np.empty((len(data.blocks), bins)),
        sides=np.zeros(bins, np.uint8),
        orders=np.empty((2, bins + 1), data.bins.dtype),
        drawn=np.empty(features, np.int64),
    )


class Lane:
    """Grows the trees for some of the scores, round after round."""

    def __init__(
        self, scores: Ints, data: Boosted, binning: Binning, params: BoostParams, chunks: int
    ) -> None:
        self.scores = scores
        self.booster = _booster(data, params, binning.most_bins, chunks)
        self._arguments = data, binning.for_kernels, params, self.booster
        self._search = search_buffers(binning.most_bins, 0)
        rows = len(data.y)
        splits = min(2**params.max_depth, rows // params.min_leaf + 1)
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
        boost_round(self.scores, seed, *self._arguments, self._search, self.records)

    @contextmanager
    def assisted(self, pool: ThreadPoolExecutor, helpers: int) -> Iterator[None]:
        board = self.booster.board
        board[kernels.DISMISSED] = 0
        running = [pool.submit(assist, *self._arguments) for _ in range(helpers)]
        try:
            yield
        finally:
            board[kernels.DISMISSED] = 1
            for helper in running:
                helper.result()


def grow_on_bins(problem: Problem, training: TrainingRows, growth: Growth, progress: Progress) -> Tree:
    """A tree for two classes or a number. It takes the plain largest fall in Gini impurity or variance."""
    rows, binned = training.rows, training.binned(part(progress, 0, 0))
    y, weights = problem.learnable_y(rows), problem.weights_times(problem.target.split_weights, rows)
    data = boosted_rows(binned, y, weights / weights.mean(), y.mean(keepdims=True), 1)
    params = boost_params(data, growth, smallest_leaf(problem, rows, growth), bool((data.weights == 1).all()))
    lane = Lane(np.zeros(1, np.int64), data, binned.binning, params, 1)
    progress(0.2)
    lane.boost(0)
    progress(0.8)
    tree = unpack(take_trees(lane.records, Target(""))[0], problem.target)
    tree.tally.mean[0] = y.mean()
    leaves = np.repeat(np.arange(len(tree)), tree.tally.rows.astype(np.int64) * tree.is_leaf)
    tally = tally_at_leaves(tree, problem, rows.take(lane.booster.rows), leaves, np.ones(len(rows)))
    return with_whole_runs(replace(tree, tally=tally), problem.schema)


def bins_suit(problem: Problem, growth: Growth) -> bool:
    """Whether, on very many rows, `grow_on_bins` gives a tree much like the exact one."""
    plain = Growth(
        criterion=growth.criterion if growth.criterion in ("gini", "entropy", "squared_error") else None,
        **{name: getattr(growth, name) for name in _SETTINGS_ON_BINS},
    )
    levels = [len(problem.schema[column].levels) for column in problem.features]
    return (
        growth == plain and len(problem.target.learnable) <= 2 and max(levels, default=np.inf) <= FEW_LEVELS
    )
