"""Growing one tree of gradient boosting on bins.

Only the smaller child's rows are counted, and the other's histogram is its parent's less that. Each column
then gets a quick ceiling on its purity, and only those that could win are searched.
"""

import math

import numpy as np

from learners.support.arrays import Bytes, Floats, Ints
from learners.support.compiled import kernel, subroutine
from learners.tree.kernels.bin_search import (
    ABSENT,
    FIRST_CODE,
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
    Bins,
    Columns,
    Cut,
    Node,
    Records,
    Search,
    add_node,
    best_cut,
    last_on_left,
    pair_purity,
    record_split,
)
from learners.tree.kernels.boosting_steps import (
    ABOVE,
    COUNT,
    DEPTH,
    DIFFERENTIATE,
    DIVIDE,
    FEATURE,
    LABEL,
    LEFT_CHANGE,
    MOMENT_SCALE,
    OTHER_SLOT,
    OWN_SLOT,
    PACK,
    PAIR,
    SCORE,
    SEED,
    SETTLE,
    SLOT,
    TALLY,
    TALLY_SCALE,
    WEIGHT_SCALE,
    Boosted,
    Booster,
    BoostParams,
    rows_at,
    run_step,
)
from learners.tree.kernels.buffers import SQUARES
from learners.tree.kernels.seeds import draw_column, mixed

_LARGEST_STEP = 10.0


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
    run_step(DIFFERENTIATE, 0, data, columns, params, booster)
    for field in (MOMENT_SCALE, WEIGHT_SCALE):
        total = 0.0
        for chunk in range(chunks):
            total += booster.chunk_sums[chunk, field]
        booster.numbers[field] = _scale_for(total)
    booster.numbers[TALLY_SCALE] = _scale_for(float(len(data.y)))
    run_step(PACK, 0, data, columns, params, booster)
    root[DEPTH], root[ABOVE], root[OWN_SLOT], root[PAIR], root[TALLY], root[SEED] = 0, -1, 0, 0, 0, seed
    for chunk in range(chunks):
        root[PAIR] += booster.chunk_counts[chunk, 0]
        root[TALLY] += booster.chunk_counts[chunk, 1]
    booster.board[SLOT], booster.board[OTHER_SLOT] = 0, -1
    run_step(COUNT, 0, data, columns, params, booster)


@subroutine
def _give_every_bin_a_side(sides: Bytes, facts: Ints, order: Bins, cut: Cut, heavier: int) -> None:
    """Rows that are left out may fall in any bin. They go where the tree's test would send them."""
    gap_bin = facts[SIZE] - 1
    for one in range(gap_bin if facts[FIRST_CODE] < 0 else 0):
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
        own, rows, at = stack[place], rows_at(booster, place), records.used[NODES]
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
            for one in range(columns.facts[0, SIZE]):
                sides[one] = 0
            numbers[LEFT_CHANGE] = change
            if not params.stands_alone:
                run_step(SETTLE, place, data, columns, params, booster)
            place -= 1
            continue

        order, width = booster.orders[kept], data.blocks.shape[2]
        for one in range(columns.facts[feature, SIZE]):
            sides[one] = ABSENT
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
        run_step(SETTLE if is_last else DIVIDE, place, data, columns, params, booster)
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
        run_step(COUNT, smaller, data, columns, params, booster)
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
