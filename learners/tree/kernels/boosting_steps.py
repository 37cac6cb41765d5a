"""The steps of growing a boosted tree that pass over rows or histograms, and how threads share them.

Each step is cut into *tasks*, which any thread may take: a chunk of the rows, or a group of the columns. The
leading thread posts a step and works on it too, so it never waits for a helper that has not begun. Sums are
whole numbers, so the tree does not depend on how the work is shared.
"""

from typing import NamedTuple

import numpy as np

from learners.support.arrays import Bytes, Floats, Ints
from learners.support.compiled import inlined, kernel, subroutine, vectorised
from learners.tree.kernels.bin_search import (
    FLOATING,
    IS_ORDERED,
    PAIR_BITS,
    SIZE,
    WEIGHT_MASK,
    Bins,
    Columns,
    Int32s,
    divide_rows,
    halves_purity,
    pair_purity,
)
from learners.tree.kernels.intrinsics import atomic_add, atomic_read, atomic_write, prefetch

# Fields of Booster.board. The counters that threads fight over each have a cache line.
UNCLAIMED, FINISHED, DISMISSED = 0, 8, 16
STEP, SCORE, LABEL, PLACE, FEATURE, SLOT, OTHER_SLOT = range(24, 31)
BOARD_FIELDS = 32
DIFFERENTIATE, PACK, COUNT, DIVIDE, SETTLE = range(5)
# Fields of Booster.numbers. The last two are what the two sides' leaves do to a score.
MOMENT_SCALE, WEIGHT_SCALE, TALLY_SCALE, LEFT_CHANGE = range(4)
# Fields of a node that waits to be grown.
DEPTH, ABOVE, OWN_SLOT, PAIR, TALLY, SEED = range(6)
WAITING_FIELDS = 6
GROUP_STEP = 2  # a group's width is a multiple of this
_LARGEST_ODDS = 1e100
_CACHED_ROWS = 20_000
_SPARSE = 3  # a node with under one row in this many has its rows fetched ahead
_AHEAD = 24
_WORTH_SHARING = 2000  # rows


class Boosted(NamedTuple):
    """The rows, which all threads share."""

    bins: Bins  # [feature, row]
    blocks: Bins  # [group, row, place in the group]: positions in the group's histogram
    starts: Ints  # [group, place in the group]: where each column's bins begin in a histogram
    y: Floats
    weights: Floats  # 0 for a row that is left out
    scores: Floats  # [score, row]; for classes, their exponentials
    others: Floats  # by row, for many classes: the sum of those exponentials before this round


class BoostParams(NamedTuple):
    classes: int
    rate: float
    shrinkage: float
    max_features: int
    max_depth: int
    min_leaf: int
    min_split: int
    min_weight: float  # as a share of the whole
    has_tallies: bool
    hessians_are_rows: bool
    stands_alone: bool  # then no score changes, and each chunk's rows are left in the order of their leaves


class Booster(NamedTuple):
    """The buffers for one tree at a time."""

    board: Ints
    numbers: Floats
    stack: Ints
    spans: Ints  # [place on the stack, chunk, 2], of `rows`
    rows: Int32s
    spare: Int32s
    gradients: Floats  # [2, row], with the hessians
    amounts: Ints  # [layer, row]: pairs of gradient and hessian, and of weight and 1
    chunk_sums: Floats  # [chunk, 2]
    chunk_counts: Ints  # [chunk, 2]
    histograms: Ints  # [slot, layer, position]
    ceilings: Floats  # [slot, feature]: no split of the column is purer than this
    running: Ints  # [group, bin]
    purities: Floats  # [group, bin]
    sides: Bytes
    orders: Bins
    drawn: Ints


@kernel
def fill_block(bins: Bins, starts: Ints, block: Bins) -> None:
    """One group of `Boosted.blocks`, from its columns' bins."""
    for row in range(len(block)):
        for at in range(block.shape[1]):
            block[row, at] = starts[at] - starts[0] + (bins[at, row] if at < len(bins) else 0)


@inlined
def _differentiate(
    start: int, end: int, data: Boosted, params: BoostParams, booster: Booster, sums: Floats
) -> None:
    y, weights, scores = (
        data.y[start:end],
        data.weights[start:end],
        data.scores[booster.board[SCORE], start:end],
    )
    gradients, hessians = booster.gradients[0, start:end], booster.gradients[1, start:end]
    label, others = float(booster.board[LABEL]), data.others[start:end]
    size = curvature = 0.0
    for row in range(len(y)):
        residual, hessian = y[row] - scores[row], 1.0
        if params.classes:
            probability = scores[row] / (others[row] if params.classes > 2 else 1 + scores[row])
            residual, hessian = (
                (1.0 if y[row] == label else 0.0) - probability,
                probability * (1 - probability),
            )
        gradients[row], hessians[row] = residual * weights[row], hessian * weights[row]
        size += abs(residual * weights[row])
        curvature += hessian * weights[row]
    sums[0], sums[1] = size, curvature


@inlined
def _pack(start: int, end: int, data: Boosted, booster: Booster, totals: Ints) -> None:
    moment_scale, weight_scale = booster.numbers[MOMENT_SCALE], booster.numbers[WEIGHT_SCALE]
    gradients, hessians = booster.gradients[0, start:end], booster.gradients[1, start:end]
    weights, rows, amounts = data.weights[start:end], booster.rows[start:end], booster.amounts[0, start:end]
    total = tally = 0
    for row in range(len(rows)):
        moment, weight = (
            np.int64(np.rint(gradients[row] * moment_scale)),
            np.int64(hessians[row] * weight_scale + 0.5),
        )
        amounts[row] = (moment << PAIR_BITS) + max(weight, weights[row] > 0)
        total += amounts[row]
        rows[row] = start + row
    for row in range(len(rows) if len(booster.amounts) > 1 else 0):
        amount = (np.int64(weights[row] * booster.numbers[TALLY_SCALE] + 0.5) << PAIR_BITS) + (
            weights[row] > 0
        )
        booster.amounts[1, start + row] = amount
        tally += amount
    totals[0], totals[1] = total, tally


@subroutine
def _count_rows(rows: Int32s, block: Bins, amounts: Ints, histogram: Ints) -> None:
    is_sparse = _SPARSE * len(rows) < len(block) > _CACHED_ROWS
    for place in range(len(rows)):
        if is_sparse and place + _AHEAD < len(rows):
            later = np.int64(rows[np.uint64(place + _AHEAD)])
            prefetch(amounts, later)
            prefetch(block, later * block.shape[1])
            prefetch(block, (later + 1) * block.shape[1] - 1)
        row = np.uint32(rows[place])
        amount = amounts[row]
        for at in range(0, block.shape[1], GROUP_STEP):
            first, second = block[row, np.uint64(at)], block[row, np.uint64(at + 1)]
            histogram[first] += amount
            histogram[second] += amount


@inlined
def _ceiling(pairs: Ints, floating: int, shrinkage: float, running: Ints, purities: Floats) -> float:
    """The purest cut of an ordered column, whatever the limits. All but the first loop run on vectors."""
    total = floaters = 0
    for one in range(len(pairs)):
        total += pairs[one]
        running[one] = total
    floaters = total - running[floating - 1]
    highest = 0
    for to_left in range(2 if floaters else 1):
        for one in range(floating):
            left = running[one] + floaters * to_left
            is_split = (left & WEIGHT_MASK > 0) & (left != total)
            purities[one] = halves_purity(left, total, shrinkage) if is_split else 0.0
        as_integers = purities.view(np.int64)  # which are in the same order, and quicker to compare
        for one in range(floating):
            highest = max(highest, as_integers[one])
    purities.view(np.int64)[0] = highest
    return purities[0]


@inlined
def _purity_apart(pairs: Ints) -> float:
    """With a branch for each bin, which no two groups can beat. It is 0 if only one bin has rows."""
    total, filled = 0.0, 0
    for one in range(len(pairs)):
        total += pair_purity(pairs[one], 1e-9)
        filled += pairs[one] != 0
    return total * (filled > 1)


@inlined
def _count(group: int, data: Boosted, columns: Columns, params: BoostParams, booster: Booster) -> None:
    """Count the node at PLACE into SLOT, and take that from OTHER_SLOT."""
    board, starts, width = booster.board, data.starts[group], data.blocks.shape[2]
    spans, slot, other = booster.spans[board[PLACE]], board[SLOT], board[OTHER_SLOT]
    for layer in range(len(booster.amounts)):
        own = booster.histograms[slot, layer, starts[0] : starts[width]]
        for position in range(len(own)):
            own[position] = 0
        for chunk in range(len(spans)):
            _count_rows(
                booster.rows[spans[chunk, 0] : spans[chunk, 1]],
                data.blocks[group],
                booster.amounts[layer],
                own,
            )
        sibling = booster.histograms[max(other, 0), layer, starts[0] : starts[width]]
        for position in range(len(own) if other >= 0 else 0):
            sibling[position] -= own[position]
    for turn in range(2 if other >= 0 else 1):
        at = other if turn else slot
        for feature in range(group * width, min((group + 1) * width, len(data.bins))):
            facts, start = columns.facts[feature], starts[feature - group * width]
            pairs = booster.histograms[at, 0, start : start + facts[SIZE]]
            if facts[IS_ORDERED]:
                shrinkage = params.shrinkage * booster.numbers[WEIGHT_SCALE]
                running, purities = booster.running[group], booster.purities[group]
                booster.ceilings[at, feature] = _ceiling(pairs, facts[FLOATING], shrinkage, running, purities)
            else:
                booster.ceilings[at, feature] = _purity_apart(pairs)


@inlined
def _settle(rows: Int32s, data: Boosted, params: BoostParams, booster: Booster) -> int:
    """Change the rows' scores by their sides' leaves, and return how many are on the right."""
    bins, scores = data.bins[booster.board[FEATURE]], data.scores[booster.board[SCORE]]
    changes, right = booster.numbers[LEFT_CHANGE:], 0
    for place in range(len(rows)):
        row = np.uint32(rows[place])
        side = booster.sides[bins[row]]
        right += side
        if params.classes:
            scores[row] = min(max(scores[row] * changes[side], 1 / _LARGEST_ODDS), _LARGEST_ODDS)
        else:
            scores[row] += changes[side]
    return right


@vectorised("reassoc", "nnan")
def _do(task: int, data: Boosted, columns: Columns, params: BoostParams, booster: Booster) -> None:
    step = booster.board[STEP]
    if step == COUNT:
        _count(task, data, columns, params, booster)
        return
    start, end = booster.spans[booster.board[PLACE], task, 0], booster.spans[booster.board[PLACE], task, 1]
    rows = booster.rows[start:end]
    if step == DIFFERENTIATE:
        _differentiate(start, end, data, params, booster, booster.chunk_sums[task])
    elif step == PACK:
        _pack(start, end, data, booster, booster.chunk_counts[task])
    elif step == DIVIDE:
        bins = data.bins[booster.board[FEATURE]]
        booster.chunk_counts[task, 0] = divide_rows(rows, booster.spare[start:end], bins, booster.sides)
    else:
        booster.chunk_counts[task, 0] = len(rows) - _settle(rows, data, params, booster)


@subroutine
def _take_tasks(data: Boosted, columns: Columns, params: BoostParams, booster: Booster) -> None:
    while atomic_read(booster.board, UNCLAIMED) > 0:
        ticket = atomic_add(booster.board, UNCLAIMED, -1)
        if ticket > 0:
            _do(ticket - 1, data, columns, params, booster)
            atomic_add(booster.board, FINISHED, 1)


@kernel
def assist(data: Boosted, columns: Columns, params: BoostParams, booster: Booster) -> None:
    """Take tasks until dismissed."""
    while not atomic_read(booster.board, DISMISSED):
        _take_tasks(data, columns, params, booster)


@subroutine
def run_step(
    step: int, place: int, data: Boosted, columns: Columns, params: BoostParams, booster: Booster
) -> None:
    """Do one step for the node at this place on the stack."""
    board = booster.board
    board[STEP], board[PLACE] = step, place
    tasks = len(data.blocks) if step == COUNT else booster.spans.shape[1]
    if booster.spans.shape[1] == 1 or (step != COUNT and rows_at(booster, place) < _WORTH_SHARING):
        for task in range(tasks):
            _do(task, data, columns, params, booster)
        return
    atomic_write(board, FINISHED, 0)
    atomic_write(board, UNCLAIMED, tasks)
    while atomic_read(board, FINISHED) < tasks:
        _take_tasks(data, columns, params, booster)


@subroutine
def rows_at(booster: Booster, place: int) -> int:
    rows = 0
    for chunk in range(booster.spans.shape[1]):
        rows += booster.spans[place, chunk, 1] - booster.spans[place, chunk, 0]
    return rows
