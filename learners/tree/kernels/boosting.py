"""Growing one tree of gradient boosting on bins.

Only the smaller child's rows are counted, and the other's histogram is its parent's less that. Each step is
cut into *tasks*, which any thread may take: a chunk of the rows, or a group of the columns. The leading
thread posts a step and works on it too, so it never waits for a helper that has not begun. Sums are whole
numbers, so the tree does not depend on how the work is shared.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.support.arrays import Bytes, Floats, Ints
from learners.support.compiled import inlined, kernel, subroutine, vectorised
from learners.tree.kernels.bin_search import (
    ABSENT,
    END_NAMED,
    FIRST_NAMED,
    FLOATING,
    IS_ORDERED,
    MEAN,
    MOST_WEIGHT,
    NODES,
    NOT_RANDOM,
    PAIR_BITS,
    PARENT,
    ROOT,
    ROWS,
    SIZE,
    SQUARE_SUM,
    WEIGHT,
    WEIGHT_MASK,
    Columns,
    Cut,
    Int32s,
    Node,
    Records,
    Search,
    add_node,
    best_cut,
    divide_rows,
    halves_purity,
    last_on_left,
    pair_purity,
    record_split,
)
from learners.tree.kernels.binning import MOST_BINS
from learners.tree.kernels.buffers import SQUARES
from learners.tree.kernels.intrinsics import atomic_add, atomic_read, atomic_write, prefetch
from learners.tree.kernels.seeds import draw_column, mixed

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
_LARGEST_STEP = 10.0
_LARGEST_ODDS = 1e100
_CACHED_ROWS = 20_000
_SPARSE = 3  # a node with under one row in this many has its rows fetched ahead
_AHEAD = 24
_WORTH_SHARING = 2000  # rows


class Boosted(NamedTuple):
    """The rows, which all threads share."""

    bins: Bytes  # [feature, row]
    blocks: NDArray[np.uint16]  # [group, row, place in the group]: positions in the group's histogram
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
    orders: Bytes
    drawn: Ints


@kernel
def fill_block(bins: Bytes, starts: Ints, block: NDArray[np.uint16]) -> None:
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
def _count_rows(rows: Int32s, block: NDArray[np.uint16], amounts: Ints, histogram: Ints) -> None:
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
def _run(
    step: int, place: int, data: Boosted, columns: Columns, params: BoostParams, booster: Booster
) -> None:
    """Do one step for the node at this place on the stack."""
    board = booster.board
    board[STEP], board[PLACE] = step, place
    tasks = len(data.blocks) if step == COUNT else booster.spans.shape[1]
    if booster.spans.shape[1] == 1 or (step != COUNT and _rows_at(booster, place) < _WORTH_SHARING):
        for task in range(tasks):
            _do(task, data, columns, params, booster)
        return
    atomic_write(board, FINISHED, 0)
    atomic_write(board, UNCLAIMED, tasks)
    while atomic_read(board, FINISHED) < tasks:
        _take_tasks(data, columns, params, booster)


@subroutine
def _rows_at(booster: Booster, place: int) -> int:
    rows = 0
    for chunk in range(booster.spans.shape[1]):
        rows += booster.spans[place, chunk, 1] - booster.spans[place, chunk, 0]
    return rows


@subroutine
def _scale_for(total: float) -> float:
    """A power of two, so that the order in which the total was summed makes no difference."""
    return 2.0 ** min(math.floor(math.log2(MOST_WEIGHT * 0.97 / total)), 900) if total > 0 else 1.0


@subroutine
def _search(
    waiting: Ints,
    node: Node,
    data: Boosted,
    columns: Columns,
    params: BoostParams,
    booster: Booster,
    search: Search,
) -> tuple[int, Cut, int, int]:
    """Returns the best column or -1, its cut, its row of `orders` and how many bins that lists."""
    features, width = len(data.bins), data.blocks.shape[2]
    histograms, ceilings = booster.histograms[waiting[OWN_SLOT]], booster.ceilings[waiting[OWN_SLOT]]
    candidates = 0
    for turn in range(features):
        feature = draw_column(booster.drawn, turn, waiting[SEED]) if params.max_features < features else turn
        booster.drawn[turn] = feature
        candidates += ceilings[feature] > 0
        if candidates > params.max_features:
            ceilings[feature] = 0.0
    bar = pair_purity(node.pair, node.shrinkage) * (1 + 1e-12)
    winner, best, kept, kept_count = -1, Cut(0.0, 0, 0, False), 0, 0
    while True:  # through the columns in falling order of their ceilings, for as long as one could win
        feature = 0
        for other in range(features):
            feature = other if ceilings[other] > ceilings[feature] else feature
        if ceilings[feature] <= bar:
            return winner, best, kept, kept_count
        ceilings[feature] = 0.0
        facts, start = columns.facts[feature], data.starts[feature // width, feature % width]
        pairs, order, count = histograms[0, start : start + facts[SIZE]], booster.orders[1 - kept], 0
        for one in range(len(pairs)):
            order[np.uint64(count)] = one
            count += pairs[one] != 0
        for one in range(len(pairs) if params.has_tallies else 0):
            search.tallies[one] = histograms[1, start + one]
        cut = best_cut(order, count, facts, pairs, node, search, NOT_RANDOM)
        if cut.purity > bar:
            winner, best, kept, kept_count, bar = feature, cut, 1 - kept, count, cut.purity * (1 + 1e-12)


@subroutine
def _add_leaf(
    records: Records, above: int, pair: int, rows: int, params: BoostParams, numbers: Floats
) -> float:
    """Record a leaf with its Newton step, and return what it does to a score."""
    at = add_node(records, above)
    weight = max(pair & WEIGHT_MASK, 1) / numbers[WEIGHT_SCALE]
    step = (pair >> PAIR_BITS) / numbers[MOMENT_SCALE] / (weight + params.shrinkage)
    if params.classes:
        step = min(
            max(step * (1 if params.classes == 2 else 1 - 1 / params.classes), -_LARGEST_STEP), _LARGEST_STEP
        )
    records.sums[ROWS, at], records.sums[WEIGHT, at] = rows, weight
    records.sums[MEAN, at], records.sums[SQUARE_SUM, at] = step, 0.0
    return math.exp(params.rate * step) if params.classes else params.rate * step


@subroutine
def _begin(seed: int, data: Boosted, columns: Columns, params: BoostParams, booster: Booster) -> None:
    """Put the root on the stack, with its histogram."""
    chunks, root = booster.spans.shape[1], booster.stack[0]
    for chunk in range(chunks):
        booster.spans[0, chunk, 0] = len(data.y) * chunk // chunks
        booster.spans[0, chunk, 1] = len(data.y) * (chunk + 1) // chunks
    _run(DIFFERENTIATE, 0, data, columns, params, booster)
    for field in (MOMENT_SCALE, WEIGHT_SCALE):
        total = 0.0
        for chunk in range(chunks):
            total += booster.chunk_sums[chunk, field]
        booster.numbers[field] = _scale_for(total)
    booster.numbers[TALLY_SCALE] = _scale_for(float(len(data.y)))
    _run(PACK, 0, data, columns, params, booster)
    root[DEPTH], root[ABOVE], root[OWN_SLOT], root[PAIR], root[TALLY], root[SEED] = 0, -1, 0, 0, 0, seed
    for chunk in range(chunks):
        root[PAIR] += booster.chunk_counts[chunk, 0]
        root[TALLY] += booster.chunk_counts[chunk, 1]
    booster.board[SLOT], booster.board[OTHER_SLOT] = 0, -1
    _run(COUNT, 0, data, columns, params, booster)


@subroutine
def _give_every_bin_a_side(sides: Bytes, facts: Ints, order: Bytes, cut: Cut, heavier: int) -> None:
    """Rows that are left out may fall in any bin. They go where the tree's test would send them."""
    gap_bin = facts[SIZE] - 1
    for one in range(gap_bin if facts[END_NAMED] == facts[FIRST_NAMED] else 0):
        sides[one] = one > last_on_left(order, cut, gap_bin)
    for one in range(gap_bin + 1):
        sides[one] = heavier if sides[one] == ABSENT else sides[one]


@subroutine
def _grow_tree(
    seed: int,
    data: Boosted,
    columns: Columns,
    params: BoostParams,
    booster: Booster,
    search: Search,
    records: Records,
) -> None:
    board, numbers, sides = booster.board, booster.numbers, booster.sides
    stack, spans = booster.stack, booster.spans
    _begin(seed, data, columns, params, booster)
    shrinkage = params.shrinkage * numbers[WEIGHT_SCALE]
    least, least_tally = 1, 0
    if params.hessians_are_rows:
        least = math.ceil(max(params.min_leaf, params.min_weight * len(data.y)) * numbers[WEIGHT_SCALE])
    if params.has_tallies:
        least_weight = math.ceil(params.min_weight * (stack[0, TALLY] >> PAIR_BITS))
        least_tally = (least_weight << PAIR_BITS) + params.min_leaf
    place = 0
    while place >= 0:
        own, rows, at = stack[place], _rows_at(booster, place), records.used[NODES]
        depth, slot, pair, tally, seed = own[DEPTH], own[OWN_SLOT], own[PAIR], own[TALLY], own[SEED]
        change = _add_leaf(records, own[ABOVE], pair, rows, params, numbers)
        feature, cut, kept, count = -1, Cut(0.0, 0, 0, False), 0, 0
        if (
            depth < params.max_depth
            and (tally & WEIGHT_MASK if params.has_tallies else rows) >= params.min_split
        ):
            node = Node(pair, tally, 0, SQUARES, least, least_tally, shrinkage)
            feature, cut, kept, count = _search(own, node, data, columns, params, booster, search)
        board[FEATURE] = max(feature, 0)
        if feature < 0:
            for one in range(MOST_BINS):
                sides[one] = 0
            numbers[LEFT_CHANGE] = change
            if not params.stands_alone:
                _run(SETTLE, place, data, columns, params, booster)
            place -= 1
            continue

        order, width = booster.orders[kept], data.blocks.shape[2]
        record_split(records, at, columns, feature, order, count, cut, sides)
        gain = (cut.purity - pair_purity(pair, shrinkage)) * numbers[WEIGHT_SCALE]
        records.sums[SQUARE_SUM, at] = gain / numbers[MOMENT_SCALE] / numbers[MOMENT_SCALE]
        left = left_tally = 0
        for one in order[:count]:
            position = data.starts[feature // width, feature % width] + one
            left += 0 if sides[one] else booster.histograms[slot, 0, position]
            left_tally += 0 if sides[one] else booster.histograms[slot, len(booster.amounts) - 1, position]
        heavier = int(2 * (left & WEIGHT_MASK) < pair & WEIGHT_MASK)
        _give_every_bin_a_side(sides, columns.facts[feature], order, cut, heavier)
        is_last = depth + 1 == params.max_depth and not params.stands_alone
        for side in range(2 if is_last else 0):
            numbers[LEFT_CHANGE + side] = _add_leaf(
                records, at, pair - left if side else left, 0, params, numbers
            )
        _run(SETTLE if is_last else DIVIDE, place, data, columns, params, booster)
        on_left = 0
        for chunk in range(spans.shape[1]):
            on_left += booster.chunk_counts[chunk, 0]
            spans[place + 1, chunk, 0] = spans[place, chunk, 0]
            spans[place, chunk, 0] += booster.chunk_counts[chunk, 0]
            spans[place + 1, chunk, 1] = spans[place, chunk, 0]
        if is_last:
            records.sums[ROWS, at + 1], records.sums[ROWS, at + 2] = on_left, rows - on_left
            place -= 1
            continue
        smaller = place + (2 * on_left < rows)
        for side in range(2):  # the left child goes on top, which gives preorder
            child = stack[place + 1 - side]
            child[DEPTH], child[ABOVE], child[SEED] = depth + 1, at, mixed(seed, side)
            child[OWN_SLOT] = depth + 1 if place + 1 - side == smaller else slot
            child[PAIR], child[TALLY] = (pair - left, tally - left_tally) if side else (left, left_tally)
        board[SLOT], board[OTHER_SLOT] = depth + 1, slot
        _run(COUNT, smaller, data, columns, params, booster)
        place += 1

    # A node's squares are the gains below it, in the units that importances expect.
    root = records.used[ROOT]
    for at in range(records.used[NODES] - 1, root - 1, -1):
        if at > root:
            records.sums[SQUARE_SUM, root + records.shape[PARENT, at]] += records.sums[SQUARE_SUM, at]
        records.sums[SQUARE_SUM, at] *= records.sums[WEIGHT, root] / records.sums[ROWS, root]


@kernel
def boost_round(
    scores: Ints, seed: int, data: Boosted, columns: Columns, params: BoostParams, booster: Booster,
    search: Search, records: Records,
) -> None:  # fmt: skip
    """Grow a tree for each of these scores, and add it to that score."""
    for score in scores:
        booster.board[SCORE], booster.board[LABEL] = score, 1 if params.classes == 2 else score
        _grow_tree(seed + score, data, columns, params, booster, search, records)
