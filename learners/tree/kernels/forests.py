"""Growing trees on bins, counting afresh at each node only the columns that are drawn there.

Most nodes are tiny. So a column's bins are flagged as rows fall into them, only those are visited, and a node
counts only the classes that it has.
"""

import math
from typing import NamedTuple

import numpy as np

from learners.support.arrays import Bytes, Floats, Ints
from learners.support.compiled import inlined, kernel, vectorised
from learners.tree.kernels.bin_search import (
    LEVELS,
    MEAN,
    MOST_WEIGHT,
    NODES,
    NOT_RANDOM,
    PAIR_BITS,
    ROWS,
    SIZE,
    SQUARE_SUM,
    WEIGHT,
    WEIGHT_MASK,
    Bins,
    Columns,
    Cut,
    Int32s,
    Node,
    Records,
    Search,
    add_node,
    best_cut,
    divide_rows,
    pair_purity,
    record_split,
)
from learners.tree.kernels.buffers import KNOWN, SQUARES
from learners.tree.kernels.impurity import purity
from learners.tree.kernels.intrinsics import lowest_bit, take_flags
from learners.tree.kernels.seeds import draw_column, mixed

# Fields of a node that waits to be grown, and of Grower.state.
# CONSTANT has a bit for each of the first few columns that is known not to vary in the node.
START, END, DEPTH, PARENT, SEED, CONSTANT = range(6)
WAITING_FIELDS = 6
_CONSTANT_BITS = 63
BEGUN, WAITING = range(2)
_ROUNDING = 1e-11
LANES = 4  # rows take turns among a bin's counters, so that a run of equal values need not wait on one


class Sample(NamedTuple):
    bins: Bins  # [feature, row]
    y: Floats
    weights: Floats  # with class weights
    per_class_weight: Floats  # 1 over each class's weight; empty for a numeric target


class ForestParams(NamedTuple):
    impurity: int
    bootstrap: bool
    random_splits: bool
    unit_weights: bool
    max_features: int
    max_depth: int
    min_leaf: int
    min_split: int
    min_weight: float  # with class weights
    most_named: int  # the categories that one split can name


class Grower(NamedTuple):
    """One thread's buffers."""

    state: Ints
    stack: Ints
    copies: Int32s  # by row
    rows: Int32s  # each node owns a range
    spare: Int32s
    y: Floats  # these four are by place in the node in hand
    weights: Floats
    amounts: Ints  # pairs
    labels: Int32s  # among the node's own classes
    totals: Floats  # by class
    label_of: Int32s
    lanes: Ints  # [bin × LANES + lane]: parts of its pair
    pairs: Ints  # by bin
    flags: Bytes
    orders: Bins  # [2, place]: of the column in hand, and of the best so far
    drawn: Ints  # the columns


@kernel
def draw_bootstrap(seed: int, copies: Int32s) -> None:
    for row in range(len(copies)):
        copies[row] = 0
    for draw in range(len(copies)):
        copies[np.uint64((mixed(seed, draw + 2) >> 31) * len(copies) >> 31)] += 1


@inlined
def _gather(
    rows: Int32s, sample: Sample, grower: Grower, params: ForestParams
) -> tuple[float, float, float, bool]:
    """Returns the node's rows, weight and weighted sum of y, and whether it is pure."""
    count, total, weight_sum, stray, first = 0, 0.0, 0.0, 0.0, sample.y[np.uint32(rows[0])]
    for place in range(len(rows)):
        row = np.uint32(rows[place])
        y_value, copies = sample.y[row], grower.copies[row]
        weight = float(copies) if params.unit_weights else copies * sample.weights[row]
        grower.y[place], grower.weights[place] = y_value, weight
        count += copies
        weight_sum += weight
        total += weight * (y_value - first)
        stray += abs(y_value - first)
    return float(count), weight_sum, first + total / weight_sum, stray == 0


@inlined
def _units(weight: float) -> int:
    return max(np.int64(weight + 0.5), 1)  # type: ignore[return-value]


@inlined
def _distances(count: int, mean: float, grower: Grower) -> float:
    """Centre a numeric target, and return its sum of squares."""
    squares = 0.0
    for place in range(count):
        grower.y[place] -= mean
        squares += grower.weights[place] * grower.y[place] * grower.y[place]
    return squares


@inlined
def _pair_numbers(count: int, scale: float, moment_scale: float, grower: Grower) -> int:
    total = 0
    for place in range(count):
        weight = grower.weights[place]
        moment = np.int64(np.rint(weight * grower.y[place] * moment_scale))
        grower.amounts[place] = (moment << PAIR_BITS) + _units(weight * scale)
        total += grower.amounts[place]
    return total


@inlined
def _count_classes(count: int, weight: float, mean: float, is_pure: bool, grower: Grower) -> None:
    totals = grower.totals
    for label in range(len(totals)):
        totals[label] = 0.0
    if is_pure:
        totals[np.uint64(mean)] = weight
    elif len(totals) == 2:
        first = second = 0.0
        for place in range(count):
            first += grower.weights[place] * (1 - grower.y[place])
            second += grower.weights[place] * grower.y[place]
        totals[0], totals[1] = first, second
    else:
        for place in range(count):
            totals[np.uint64(grower.y[place])] += grower.weights[place]


@inlined
def _pair_classes(count: int, scale: float, grower: Grower, known: Floats) -> tuple[int, int]:
    """The moment is the weight of the commonest class. Returns the node's pair and its number of classes."""
    classes = commonest = 0
    for label in range(len(grower.totals)):
        grower.label_of[label], known[classes] = classes, grower.totals[label] * scale
        classes += grower.totals[label] > 0
        commonest = label if grower.totals[label] > grower.totals[commonest] else commonest
    total = 0
    for place in range(count):
        units = _units(grower.weights[place] * scale)
        grower.amounts[place] = units + (units << PAIR_BITS) * (grower.y[place] == commonest)
        total += grower.amounts[place]
    return total, classes


@inlined
def _count_bins(
    bins: Bins, rows: Int32s, node: Node, grower: Grower, search: Search, order: Bins, size: int
) -> int:
    """Fill one column's histograms, and list its bins that have rows."""
    lanes, flags, amounts = grower.lanes, grower.flags, grower.amounts
    for place in range(len(rows)):
        one = bins[np.uint32(rows[place])]
        lanes[np.uint64(one * LANES + place % LANES)] += amounts[place]
        flags[one] = 1
        if node.width:
            search.cells[np.uint64(one * node.width + grower.labels[place])] += amounts[place] & WEIGHT_MASK
    for place in range(len(rows) if node.least_tally else 0):
        search.tallies[bins[rows[place]]] += grower.copies[rows[place]]
    count = 0
    for start in range(0, size, 64):
        bits = take_flags(flags, start)
        while bits:
            own, pair = start + lowest_bit(bits), 0
            for lane in range(LANES):
                pair += lanes[np.uint64(own * LANES + lane)]
                lanes[np.uint64(own * LANES + lane)] = 0
            order[np.uint64(count)], grower.pairs[np.uint64(own)] = own, pair
            bits &= bits - 1
            count += 1
    return count


@inlined
def _clear_bins(order: Bins, count: int, node: Node, search: Search) -> None:
    for place in range(count if node.least_tally else 0):
        search.tallies[order[place]] = 0
    for place in range(count if node.width else 0):
        for index in range(node.width):
            search.cells[np.uint64(order[place] * node.width + index)] = 0


@vectorised("reassoc")
def _grow_nodes(
    budget: int, sample: Sample, columns: Columns, params: ForestParams, grower: Grower, search: Search,
    records: Records,
) -> int:  # fmt: skip
    """Returns the budget that is left."""
    stack, features, classes = grower.stack, len(sample.bins), len(sample.per_class_weight)
    waiting = grower.state[WAITING]
    while waiting and budget > 0 and waiting < len(stack):
        if (
            records.used[NODES] == len(records.counts)
            or records.used[LEVELS] + params.most_named >= records.levels.shape[1]
        ):
            break
        waiting -= 1
        start, end, depth, seed = (
            stack[waiting, START],
            stack[waiting, END],
            stack[waiting, DEPTH],
            stack[waiting, SEED],
        )
        constant = stack[waiting, CONSTANT]
        at, rows = add_node(records, stack[waiting, PARENT]), grower.rows[start:end]
        count, weight, mean, is_pure = _gather(rows, sample, grower, params)
        squares, plain_weight = 0.0, 0.0 if classes else weight
        if classes:
            _count_classes(len(rows), weight, mean, is_pure, grower)
            for label in range(classes):
                records.counts[at, label] = grower.totals[label] * sample.per_class_weight[label]
                plain_weight += grower.totals[label] * sample.per_class_weight[label]
        else:
            squares = _distances(len(rows), mean, grower)
        records.sums[ROWS, at], records.sums[WEIGHT, at] = count, plain_weight
        records.sums[MEAN, at], records.sums[SQUARE_SUM, at] = 0.0 if classes else mean, squares
        if is_pure or depth >= params.max_depth or count < params.min_split:
            continue

        scale = 1.0 if params.unit_weights else MOST_WEIGHT / weight
        width = 0
        if classes:
            pair, present = _pair_classes(len(rows), scale, grower, search.sums[KNOWN])
            width = present if present > 2 or params.impurity != SQUARES else 0
        else:
            pair = _pair_numbers(len(rows), scale, MOST_WEIGHT / math.sqrt(squares * weight), grower)
        units = float(pair & WEIGHT_MASK)
        before = pair_purity(pair, 0.0)
        if width:
            for place in range(len(rows)):
                grower.labels[place] = grower.label_of[np.uint32(np.int32(grower.y[place]))]
            search.sums[KNOWN, width] = units
            before = purity(search.sums[KNOWN], width, params.impurity, search.n_log_n)
        perfect = np.inf
        if classes and params.impurity == SQUARES:
            perfect = (units if width else pair >> PAIR_BITS) - before
        least = max(math.ceil(params.min_weight * scale), params.min_leaf if params.unit_weights else 1)
        least_tally = params.min_leaf if params.min_leaf > 1 and not params.unit_weights else 0
        node = Node(pair, int(count), width, params.impurity, least, least_tally, 0.0)

        winner, best, bar, kept, kept_count, examined = -1, Cut(0.0, 0, 0, False), -np.inf, 0, 0, 0
        for turn in range(features):
            feature = draw_column(grower.drawn, turn, seed) if params.max_features < features else turn
            bit = 1 << feature if feature < _CONSTANT_BITS else 0
            if constant & bit:
                continue
            order, facts = grower.orders[1 - kept], columns.facts[feature]
            filled = _count_bins(sample.bins[feature], rows, node, grower, search, order, facts[SIZE])
            budget -= len(rows) + 8
            constant |= bit if filled == 1 else 0
            if filled > 1:
                examined += 1
                own_seed = mixed(seed, -2 - features - feature) if params.random_splits else NOT_RANDOM
                cut = best_cut(order, filled, facts, grower.pairs, node, search, own_seed)
                if cut.purity - before > bar:
                    winner, best, kept, kept_count = feature, cut, 1 - kept, filled
                    bar = cut.purity - before + _ROUNDING * abs(cut.purity)
            _clear_bins(order, filled, node, search)
            # Nothing beats a split that leaves no impurity, and every split of two rows is the same.
            if winner >= 0 and (examined >= params.max_features or bar >= perfect or len(rows) == 2):
                break
        if winner < 0:
            continue
        record_split(records, at, columns, winner, grower.orders[kept], kept_count, best, search.sides)
        middle = start + divide_rows(rows, grower.spare, sample.bins[winner], search.sides)
        for side in range(2):  # the left child goes on top, which gives preorder
            stack[waiting, START], stack[waiting, END] = (start, middle) if side else (middle, end)
            stack[waiting, DEPTH], stack[waiting, PARENT], stack[waiting, SEED] = (
                depth + 1,
                at,
                mixed(seed, side),
            )
            stack[waiting, CONSTANT] = constant
            waiting += 1
    grower.state[WAITING] = waiting
    return budget


@kernel
def grow_trees(
    seeds: Ints, budget: int, sample: Sample, columns: Columns, params: ForestParams, grower: Grower,
    search: Search, records: Records,
) -> None:  # fmt: skip
    """Go on with a tree for each seed, until the budget of work is spent or a buffer is full."""
    state = grower.state
    while state[WAITING] or state[BEGUN] < len(seeds):
        if not state[WAITING]:
            seed, count = seeds[state[BEGUN]], 0
            if params.bootstrap:
                draw_bootstrap(seed, grower.copies)
            for row in range(len(grower.copies)):
                grower.rows[np.uint64(count)] = row
                count += grower.copies[row] > 0
            root = grower.stack[0]
            root[START], root[END], root[DEPTH], root[PARENT], root[SEED] = 0, count, 0, -1, seed
            root[CONSTANT] = 0
            state[BEGUN] += 1
            state[WAITING] = 1
        budget = _grow_nodes(budget, sample, columns, params, grower, search, records)
        if state[WAITING]:
            return
