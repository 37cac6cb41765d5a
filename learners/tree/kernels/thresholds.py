"""The best threshold in one numeric column of one node.

The scan keeps a running sum D of the squared differences between the left side's class weights
and their expected values. D·W / (left weight · right weight) is exactly the gain in Gini or squared
error and, with each class scaled by its share, an upper bound on the information gain. So the loop
needs no division or logarithm, and only a candidate that might beat the best is scored in full.
"""

import math
from typing import Any

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import subroutine, vectorised
from learners.tree.kernels.buffers import (
    C45_EPSILON,
    ENTROPY,
    GAIN,
    GAP,
    GAPS_FIRST,
    IN_ORDER,
    KNOWN,
    LEFT,
    MISCLASSIFIED,
    NO_SPLIT,
    NODE,
    PLACE,
    SCALE,
    SHARE,
    SLOT_BITS,
    SLOT_MASK,
    SPREAD,
    SQUARES,
    TRIED,
    WEIGHT,
    GrowerParams,
    Workspace,
    Y,
)
from learners.tree.kernels.directions import excess_limits, keeps_directions
from learners.tree.kernels.impurity import add_row, clear, purity, purity_of_halves, times_log

_SLIVER = 1e-9  # a side with less of the weight than this is scored in full, as rounding would inflate it
_BLOCK = 8
_BITS_PER_NAT = 1 / math.log(2)


@subroutine
def _pair_purity(left: int, left_sum: int, total: int, total_sum: int, n_log_n: Floats) -> float:
    """The purity in entropy of both sides, where all weights are whole, straight from the table."""
    right, right_sum = total - left, total_sum - left_sum
    first = n_log_n[np.uint64(left_sum)] + n_log_n[np.uint64(left - left_sum)] - n_log_n[np.uint64(left)]
    return (
        first
        + n_log_n[np.uint64(right_sum)]
        + n_log_n[np.uint64(right - right_sum)]
        - n_log_n[np.uint64(right)]
    )


@vectorised("reassoc")
def _skip(
    entries: Ints, moments: Floats, place: int, last: int, left_weight: float, left_sum: float,
    total: float, mean: float, gate: float,
) -> tuple[int, float]:  # fmt: skip
    """Pass whole blocks of unit weights in which no threshold can reach the gate.

    Returns the rows passed from `place` on, and the running sum after them.
    """
    start = place
    while gate > 0 and place + _BLOCK < last:
        block = travel = 0.0
        for step in range(_BLOCK):
            moment = moments[entries[np.uint64(place + step)] & SLOT_MASK]
            block += moment
            travel += abs(moment - mean)
        # The excess cannot stray further from the middle of its two ends than half of its travel.
        reach = abs(left_sum + block / 2 - mean * (left_weight + _BLOCK / 2)) + travel / 2
        if reach * reach > gate * (left_weight + 1) * (total - left_weight - _BLOCK):
            break
        place += _BLOCK
        left_weight += _BLOCK
        left_sum += block
    return place - start, left_sum


@subroutine
def _scan_pair(
    entries: Ints, first: int, last: int, space: Workspace, params: GrowerParams, sums: Floats,
    bar: float, margin: float, finding: Floats, in_full: bool | None,
) -> float:  # fmt: skip
    """Two classes or a numeric target: one running sum. The loop calls nothing, so it stays in registers."""
    width, weights, moments, impurity = params.width, space.facts[WEIGHT], space.moment, params.impurity
    total, total_sum = sums[KNOWN, width], sums[KNOWN, width - 1]
    mean, scale = total_sum / total, total * (sums[SCALE, 0] + (0.0 if params.regression else sums[SCALE, 1]))
    base = purity(sums[KNOWN], width, impurity, params.n_log_n)
    left_weight, left_sum = sums[LEFT, width], sums[LEFT, width - 1]
    if in_full is not None:
        least, most, direction = excess_limits(sums, params, mean)
    from_table, place = impurity == ENTROPY and params.unit_weights, -1
    pause = 0 if params.unit_weights and impurity != MISCLASSIFIED else last
    while True:
        gate, excess, gain = -1.0 if impurity == MISCLASSIFIED else bar / scale, 0.0, 0.0
        while True:
            place += 1
            if place >= pause:
                if place >= last:
                    return bar
                skipped, left_sum = _skip(
                    entries, moments, place, last, left_weight, left_sum, total, mean, gate
                )
                place += skipped
                left_weight += skipped
                pause = place + _BLOCK if place + _BLOCK < last else last
            entry = entries[np.uint64(place)]
            left_sum += moments[entry & SLOT_MASK]
            left_weight += 1.0 if params.unit_weights else weights[entry & SLOT_MASK]
            excess = left_sum - mean * left_weight
            right_weight = total - left_weight
            is_hopeless = excess * excess <= gate * left_weight * right_weight
            if in_full is not None and params.directed:  # with no branch, as these go either way
                is_hopeless |= (excess < least * left_weight) | (excess > most * left_weight)
                is_hopeless |= (-excess < least * right_weight) | (-excess > most * right_weight)
                is_hopeless |= (direction * excess > 0) & (place < last - 1)
            if is_hopeless:
                continue
            if place < first or entry >> SLOT_BITS == entries[np.uint64(place + 1)] >> SLOT_BITS:
                continue
            if not from_table:
                break
            gain = (
                _pair_purity(int(left_weight), int(left_sum), int(total), int(total_sum), params.n_log_n)
                - base
            )
            if gain > bar:
                break
        sums[LEFT, 0] = left_weight - left_sum
        sums[LEFT, width - 1] = left_sum
        sums[LEFT, width] = left_weight
        if impurity == SQUARES and total - left_weight > _SLIVER * total:
            gain = scale * excess * excess / (left_weight * (total - left_weight))
        elif not from_table:
            gain = purity_of_halves(sums, width, impurity, params.n_log_n) - base
        if gain > bar and params.min_weight <= left_weight <= total - params.min_weight:
            in_order = entries[np.uint64(place + 1)] >> SLOT_BITS != GAP
            if in_full is None or not params.directed or keeps_directions(sums, params, in_order):
                finding[GAIN], finding[PLACE], finding[SPREAD] = gain, place, left_weight
                finding[IN_ORDER] = in_order
                bar = gain + margin


@subroutine
def _scan_classes(
    entries: Ints, first: int, last: int, space: Workspace, params: GrowerParams, sums: Floats,
    bar: float, margin: float, finding: Floats, in_full: bool | None,
) -> float:  # fmt: skip
    """Any number of classes. D = squares − 2·w·cross + w²·expected, where w is the left side's share."""
    width, weights, y = params.width, space.facts[WEIGHT], space.facts[Y]
    known, left, scale = sums[KNOWN], sums[LEFT], sums[SCALE]
    total, left_weight = known[width], left[width]
    base = purity(known, width, params.impurity, params.n_log_n)
    squares = cross = expected = 0.0
    for index in range(width):
        squares += scale[index] * left[index] * left[index]
        cross += scale[index] * left[index] * known[index]
        expected += scale[index] * known[index] * known[index]
    per_weight = 1 / total
    for place in range(last):
        slot = entries[place] & SLOT_MASK
        label = np.uint32(y[slot])
        weight = weights[slot]
        squares += scale[label] * weight * (2 * left[label] + weight)
        cross += scale[label] * weight * known[label]
        left[label] += weight
        left_weight += weight
        share = left_weight * per_weight
        distance = squares - share * (2 * cross - share * expected)
        if distance <= bar * share * (total - left_weight) and params.impurity != MISCLASSIFIED:
            continue
        if place < first or entries[place] >> SLOT_BITS == entries[place + 1] >> SLOT_BITS:
            continue
        left[width] = left_weight
        gain = purity_of_halves(sums, width, params.impurity, params.n_log_n) - base
        if gain > bar and params.min_weight <= left_weight <= total - params.min_weight:
            in_order = entries[place + 1] >> SLOT_BITS != GAP
            if in_full is None or not params.directed or keeps_directions(sums, params, in_order):
                finding[GAIN], finding[PLACE], finding[SPREAD] = gain, place, left_weight
                finding[IN_ORDER] = in_order
                bar = gain + margin
    return bar


@subroutine
def could_beat(entries: Ints, moments: Floats, mean: float, gate: float) -> bool:
    """The bare scan, for unit weights and no gaps. In a small node it saves setting up the full one."""
    excess, count, beats = 0.0, len(entries), False
    for place in range(count - 1):
        excess += moments[entries[place] & SLOT_MASK] - mean
        beats |= excess * excess > gate * ((place + 1) * (count - place - 1))
    return beats


@subroutine
def _rows_to_reach(entries: Ints, shares: Floats, place: Any, step: Any, stop: Any, needed: float) -> int:
    """Walk from `place` until `needed` rows have been passed, and return the next position."""
    while place != stop and needed > C45_EPSILON:
        needed -= shares[entries[place] & SLOT_MASK]
        place += step
    return place


@vectorised()
def count_changes(entries: Ints) -> int:
    changes = 0
    for place in range(len(entries) - 1):
        changes += entries[place] >> SLOT_BITS != entries[place + 1] >> SLOT_BITS
    return changes


@subroutine
def search_threshold(
    entries: Ints, known: int, rows: float, space: Workspace, params: GrowerParams, sums: Floats,
    bar: float, margin: float, finding: Floats, in_full: bool | None,
) -> None:  # fmt: skip
    """Fill in `finding` if a threshold gains more than `bar`. Gaps are tried last, and then first."""
    width, facts, n_log_n = params.width, space.facts, params.n_log_n
    node_weight = sums[NODE, width]
    gaps = sums[LEFT]
    clear(gaps)
    gap_rows = 0.0
    for place in range(known, len(entries)):
        slot = entries[place] & SLOT_MASK
        add_row(gaps, width, params.regression, facts[Y, slot], facts[WEIGHT, slot], space.moment[slot])
        gap_rows += facts[SHARE, slot]
    for index in range(width + 1):
        sums[KNOWN, index] = sums[NODE, index] - (gaps[index] if params.fractional else 0.0)
    total = sums[KNOWN, width]
    for index in range(width):
        sums[SCALE, index] = 1.0
        if params.impurity == ENTROPY and sums[KNOWN, index] > 0:
            sums[SCALE, index] = _BITS_PER_NAT * total / sums[KNOWN, index]

    least = params.min_leaf
    if in_full is not None and params.c45:
        tenth = 0.1 * (rows - gap_rows) / params.classes_present
        if tenth - least >= C45_EPSILON:
            least = 25.0 if tenth > 25 else tenth
        if (known if params.fractional else len(entries)) < 2 * least:
            return

    # Gaps-first runs while sums[LEFT] still holds the gaps; gaps-last then wins any tie with it.
    placed_gaps = 0.0 if params.fractional else gap_rows
    tried, own_bar = 0, bar
    for gaps_first in range(1 if placed_gaps > 0 else 0, -1, -1):
        below = least - (placed_gaps if gaps_first else 0.0)
        above = least - (0.0 if gaps_first else placed_gaps)
        if not gaps_first:
            clear(sums[LEFT])
            if finding[GAIN] > NO_SPLIT:
                own_bar = finding[GAIN] - margin
        first = _rows_to_reach(entries, facts[SHARE], np.int64(0), np.int64(1), known, below) - 1
        first = first if first > 0 else 0
        last = _rows_to_reach(entries, facts[SHARE], known - 1, np.int64(-1), np.int64(-1), above) + 1
        if last == known and (gaps_first or placed_gaps == 0):
            last -= 1
        if first >= last or (first == known - 1 and known < below - C45_EPSILON):
            continue
        if in_full is not None and (params.c45 or params.keep_evidence):
            tried += count_changes(entries[first : last + 1])
        if width == 2 or params.regression:
            raised = _scan_pair(entries, first, last, space, params, sums, own_bar, margin, finding, in_full)
        else:
            raised = _scan_classes(
                entries, first, last, space, params, sums, own_bar, margin, finding, in_full
            )
        if raised > own_bar:
            finding[GAPS_FIRST] = gaps_first
    if finding[GAIN] == NO_SPLIT:
        return

    finding[TRIED] = tried
    if in_full is not None and params.by_ratio:
        left_weight = finding[SPREAD]
        parts = times_log(left_weight, n_log_n) + times_log(total - left_weight, n_log_n)
        finding[SPREAD] = times_log(node_weight, n_log_n) - parts - times_log(node_weight - total, n_log_n)
    if in_full is not None and params.c45 and params.impurity == ENTROPY:
        # Choosing among many thresholds is itself worth some bits, which C4.5 charges for.
        finding[GAIN] -= math.log2(tried) * node_weight / rows
        if finding[GAIN] <= margin:
            finding[GAIN] = NO_SPLIT
