"""The best two-way split of one binned column, and the records of the trees that are grown on bins.

A histogram's entry is a *pair*: two whole numbers in one, (moment << 32) + weight. So a row is counted by one
addition, and sums do not depend on their order. The moment is the weight of one class, a weighted distance
from the mean, or a gradient. In each case moment² / weight is the purity, as in `impurity.py`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.support.arrays import Bytes, Floats, Ints
from learners.support.compiled import inlined
from learners.tree.kernels.buffers import KNOWN, LEFT, SQUARES
from learners.tree.kernels.impurity import purity_of_halves
from learners.tree.kernels.seeds import mixed

Int32s = NDArray[np.int32]
Bins = NDArray[np.unsignedinteger]

PAIR_BITS = 32
WEIGHT_MASK = (1 << PAIR_BITS) - 1
MOST_WEIGHT = 2.0**30  # of a sum of moments or weights, leaving room for rounding
ABSENT = 2  # the side of a bin that has no rows in the node
NOT_RANDOM = -1
_FEW_BINS = 16

# Facts about a column. Its bins from FLOATING on have no place in its order, and go to either side together.
# FIRST_CODE is where it begins in Columns.codes, or -1 for a number.
COLUMN, SIZE, IS_ORDERED, FLOATING, FIRST_CODE = range(5)
FACTS = 5

# Rows of Records.shape, Records.sums and Records.levels.
PARENT, FEATURE, GAP_BRANCH, DISTINCT = range(4)
THRESHOLD, ROWS, WEIGHT, MEAN, SQUARE_SUM = range(5)
LEVEL_NODE, LEVEL_CODE, LEVEL_BRANCH = range(3)
# Fields of Records.used. ROOT is where the tree in hand begins.
NODES, LEVELS, ROOT = range(3)


class Columns(NamedTuple):
    facts: Ints  # [feature, fact]
    edges: Floats  # [feature, bin]
    codes: Ints  # by bin, for one column of categories after another


class Records(NamedTuple):
    """Trees one after another, each in preorder. A parent is numbered from its root."""

    shape: Int32s  # [field, node]
    sums: Floats  # [field, node]
    counts: NDArray[np.float32]  # [node, class]
    levels: Int32s  # [field, place]
    used: Ints


class Search(NamedTuple):
    """One thread's buffers for searching a column. All but the last two are by bin."""

    tallies: Ints  # pairs of plain weight and rows, if the limits need them
    cells: Ints  # the weight of each class, if a pair cannot say it all
    keys: Floats
    sides: Bytes
    sums: Floats  # as Scratch.sums
    n_log_n: Floats


class Node(NamedTuple):
    """The totals and the limits of the node in hand."""

    pair: int
    tally: int
    width: int  # of `cells`, or 0 if the pairs suffice
    impurity: int
    least: int  # the weight of a branch, in a pair
    least_tally: int  # 0 if there are no tallies
    shrinkage: float  # added to each weight


class Cut(NamedTuple):
    purity: float  # of both branches; −∞ if there is no split
    last: int  # the place in the order of the last bin on the left
    ranked: int  # the bins in the order that do not float
    floaters_left: bool


@inlined
def pair_purity(pair: int, shrinkage: float) -> float:
    moment = float(pair >> PAIR_BITS)
    return moment * moment / ((pair & WEIGHT_MASK) + shrinkage)


@inlined
def halves_purity(left: int, total: int, shrinkage: float) -> float:
    """`pair_purity` of both sides, with one division."""
    right = total - left
    left_moment, left_weight = float(left >> PAIR_BITS), (left & WEIGHT_MASK) + shrinkage
    right_moment, right_weight = float(right >> PAIR_BITS), (right & WEIGHT_MASK) + shrinkage
    top = left_moment * left_moment * right_weight + right_moment * right_moment * left_weight
    return top / (left_weight * right_weight)


@inlined
def _sort_by_mean(order: Bins, count: int, pairs: Ints, keys: Floats, seed: int) -> None:
    """By Shell sort, which for a few bins is plain insertion."""
    for place in range(count):
        pair = pairs[order[place]]
        keys[place] = (
            (pair >> PAIR_BITS) / (pair & WEIGHT_MASK) if seed < 0 else mixed(seed, order[place] + 2)
        )
    gap = count
    while gap > 1:
        gap = 1 if gap < _FEW_BINS else gap * 5 // 11
        for place in range(gap, count):
            key, own, hole = keys[place], order[place], place
            while hole >= gap and keys[hole - gap] > key:
                keys[hole], order[hole] = keys[hole - gap], order[hole - gap]
                hole -= gap
            keys[hole], order[hole] = key, own


@inlined
def _add_classes(sums: Floats, cells: Ints, one: int, width: int) -> tuple[float, float]:
    """Move a bin to the left. Returns each side's sum of squared class weights."""
    left_squares = right_squares = 0.0
    for index in range(width):
        at = np.uint64(index)
        left = sums[LEFT, at] = sums[LEFT, at] + cells[np.uint64(one * width + index)]
        left_squares += left * left
        right_squares += (sums[KNOWN, at] - left) ** 2
    return left_squares, right_squares


@inlined
def _fills_leaves(tally: int, node: Node) -> bool:
    rest = node.tally - tally
    has_rows = min(tally & WEIGHT_MASK, rest & WEIGHT_MASK) >= node.least_tally & WEIGHT_MASK
    return has_rows and min(tally, rest) >> PAIR_BITS >= node.least_tally >> PAIR_BITS


@inlined
def best_cut(order: Bins, count: int, facts: Ints, pairs: Ints, node: Node, search: Search, seed: int) -> Cut:
    """`order` lists the bins that have rows, rising. Unordered ones are sorted here, by their means.

    Given a seed, only one cut is tried, at random.
    """
    width, weight, sums = node.width, node.pair & WEIGHT_MASK, search.sums
    ranked, floating, floating_tally = count, 0, 0
    while ranked and order[ranked - 1] >= facts[FLOATING]:
        ranked -= 1
        floating += pairs[order[ranked]]
        floating_tally += search.tallies[order[ranked]]
    if not facts[IS_ORDERED] and ranked > 2:
        _sort_by_mean(order, ranked, pairs, search.keys, seed)
    first, end, first_pass, passes = 0, ranked, 0, 2 if floating else 1
    if seed >= 0 and ranked > 1:
        drawn = order[0] + mixed(seed, 0) % (order[ranked - 1] - order[0] if facts[IS_ORDERED] else 1)
        while facts[IS_ORDERED] and order[first + 1] <= drawn:
            first += 1
        first = first if facts[IS_ORDERED] else mixed(seed, 0) % (ranked - 1)
        end, first_pass = first + 1, mixed(seed, 1) & passes - 1
        passes = first_pass + 1

    least, most = node.least, weight - node.least
    best, last, floaters_left = -np.inf, 0, False
    for to_left in range(first_pass, passes):
        left, tally = floating * to_left, floating_tally * to_left
        for index in range(width):
            sums[LEFT, index] = 0.0
        for place in range(ranked, count if width and to_left else 0):
            _add_classes(sums, search.cells, order[place], width)
        for place in range(end):
            one = order[np.uint64(place)]
            left += pairs[one]
            left_weight = left & WEIGHT_MASK
            left_squares, right_squares = _add_classes(sums, search.cells, one, width)
            if node.least_tally:
                tally += search.tallies[one]
                if not _fills_leaves(tally, node):
                    continue
            if place < first or left_weight < least or left_weight > most:
                continue
            if not width:
                purity = halves_purity(left, node.pair, node.shrinkage)
            elif node.impurity == SQUARES:
                purity = left_squares / left_weight + right_squares / (weight - left_weight)
            else:
                sums[LEFT, width] = left_weight
                purity = purity_of_halves(sums, width, node.impurity, search.n_log_n)
            if purity > best:
                best, last, floaters_left = purity, place, to_left == 1
    return Cut(best, last, ranked, floaters_left)


@inlined
def add_node(records: Records, parent: int) -> int:
    """Begin the record of a leaf, and return its position."""
    at = records.used[NODES]
    records.used[NODES] += 1
    if parent < 0:
        records.used[ROOT] = at
    records.shape[PARENT, at] = parent - records.used[ROOT] if parent >= 0 else -1
    records.shape[FEATURE, at] = records.shape[GAP_BRANCH, at] = -1
    records.shape[DISTINCT, at] = 0
    records.sums[THRESHOLD, at] = np.nan
    return at


@inlined
def record_split(
    records: Records,
    at: int,
    columns: Columns,
    feature: int,
    order: Bins,
    count: int,
    cut: Cut,
    sides: Bytes,
) -> None:
    """Make a leaf a split, and write the side of each bin that has rows."""
    facts = columns.facts[feature]
    gap_bin = facts[SIZE] - 1
    sides[gap_bin] = ABSENT
    for place in range(count):
        sides[order[place]] = place > cut.last if place < cut.ranked else not cut.floaters_left
    records.shape[FEATURE, at] = facts[COLUMN]
    records.shape[GAP_BRANCH, at] = -1 if sides[gap_bin] == ABSENT else sides[gap_bin]
    records.shape[DISTINCT, at] = count - (sides[gap_bin] != ABSENT)
    if facts[FIRST_CODE] < 0:
        records.sums[THRESHOLD, at] = columns.edges[feature, last_on_left(order, cut, gap_bin)]
        return
    for one in order[:count]:
        if one != gap_bin:
            entry = records.used[LEVELS]
            records.levels[LEVEL_NODE, entry], records.levels[LEVEL_BRANCH, entry] = at, sides[one]
            records.levels[LEVEL_CODE, entry] = columns.codes[facts[FIRST_CODE] + one]
            records.used[LEVELS] += 1


@inlined
def last_on_left(order: Bins, cut: Cut, gap_bin: int) -> int:
    """Of an ordered column's bins. Those with no rows, between the two sides, are shared out evenly."""
    if cut.last + 1 == cut.ranked:
        return gap_bin - 1
    return (np.int64(order[cut.last]) + order[cut.last + 1] - 1) >> 1


@inlined
def divide_rows(rows: Int32s, spare: Int32s, bins: Bins, sides: Bytes) -> int:
    """Put the rows of the left side first, in order, and return how many they are."""
    left = right = np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        side = np.uint64(sides[bins[np.uint32(row)]])
        rows[left] = spare[right] = row
        left, right = left + np.uint64(1) - side, right + side
    for place in range(np.int64(right)):
        rows[left + np.uint64(place)] = spare[place]
    return np.int64(left)  # type: ignore[return-value]
