"""The best split of one categorical column in one node: a branch for each level, or two groups.

Unless rows are fractional, a gap is one more level.
"""

import math

from learners.support.arrays import Floats, Ints
from learners.support.compiled import subroutine
from learners.tree.kernels.buffers import (
    C45_EPSILON,
    CODE,
    GAIN,
    GROUP,
    KNOWN,
    LEFT,
    NO_SPLIT,
    NODE,
    ORDER,
    RIGHT,
    SCALE,
    SHARE,
    SLOT_BITS,
    SLOT_MASK,
    SPREAD,
    TRIED,
    WEIGHT,
    GrowerParams,
    Scratch,
    Workspace,
    Y,
)
from learners.tree.kernels.impurity import add_row, clear, purity, purity_of_halves, times_log

EXHAUSTIVE_LEVELS = 12
_POWER_STEPS = 8


@subroutine
def _tabulate(entries: Ints, space: Workspace, params: GrowerParams, scratch: Scratch) -> int:
    """Fill a row of scratch.table for each level present, and sums[KNOWN] with their total."""
    width, table, facts = params.width, scratch.table, space.facts
    known = scratch.sums[KNOWN]
    clear(known)
    levels = place = 0
    while place < len(entries):
        code = entries[place] >> SLOT_BITS
        sums = table[levels]
        clear(sums)
        weight = moment = rows = 0.0
        while place < len(entries) and entries[place] >> SLOT_BITS == code:
            slot = entries[place] & SLOT_MASK
            if width <= 2:
                weight += facts[WEIGHT, slot]
                moment += space.moment[slot]
            else:
                add_row(sums, width, params.regression, facts[Y, slot], facts[WEIGHT, slot], moment)
            rows += facts[SHARE, slot]
            place += 1
        if width <= 2:
            sums[0] = weight - moment
            sums[width - 1] = moment
            sums[width] = weight
        sums[width + 1] = rows
        for index in range(width + 2):
            known[index] += sums[index]
        scratch.levels[CODE, levels] = code
        levels += 1
    return levels


@subroutine
def _main_axis_keys(levels: int, width: int, scratch: Scratch) -> None:
    """Place each level along the first principal component of the levels' class shares."""
    table, known = scratch.table, scratch.sums[KNOWN]
    axis, following = scratch.sums[SCALE], scratch.sums[RIGHT]
    for index in range(width):
        axis[index] = math.sin(index + 1.0)  # any start that no table is likely to be orthogonal to
    for _ in range(_POWER_STEPS):
        clear(following)
        centre = 0.0
        for index in range(width):
            centre += axis[index] * known[index] / known[width]
        for level in range(levels):
            along = 0.0
            for index in range(width):
                along += axis[index] * table[level, index]
            key = along / table[level, width] - centre
            scratch.keys[level] = key
            for index in range(width):
                following[index] += key * table[level, index]
        length = 1e-300
        for index in range(width):
            length += abs(following[index])
        for index in range(width):
            axis[index] = following[index] / length


@subroutine
def _order_by_key(order: Ints, keys: Floats, count: int) -> None:
    """Shell sort, since kernels cannot allocate. Equal keys keep the levels' own order."""
    for place in range(count):
        order[place] = place
    gap = count
    while gap > 1:
        gap = 1 if gap < 5 else gap * 5 // 11
        for place in range(gap, count):
            level, hole = order[place], place
            while hole >= gap:
                other = order[hole - gap]
                if keys[other] < keys[level] or (keys[other] == keys[level] and other < level):
                    break
                order[hole] = other
                hole -= gap
            order[hole] = level


@subroutine
def _two_groups(
    levels: int, params: GrowerParams, scratch: Scratch, bar: float, margin: float, finding: Floats
) -> None:
    """Move one level at a time across: along an order of the levels, or through every subset."""
    width, table, sums = params.width, scratch.table, scratch.sums
    group, order = scratch.levels[GROUP], scratch.levels[ORDER]
    exhaustive = width > 2 and levels <= EXHAUSTIVE_LEVELS
    if width <= 2:
        for level in range(levels):
            scratch.keys[level] = table[level, 0] / table[level, width]
    elif not exhaustive:
        _main_axis_keys(levels, width, scratch)
    if not exhaustive:
        _order_by_key(order, scratch.keys, levels)

    base = purity(sums[KNOWN], width, params.impurity, params.n_log_n)
    left, least = sums[LEFT], params.min_leaf - C45_EPSILON
    clear(left)
    steps = 1 << (levels - 1) if exhaustive else levels
    best = 0
    for step in range(1, steps):
        level, sign = 0, 1.0
        if exhaustive:  # a Gray code: each step flips the lowest set bit's level
            while not step >> level & 1:
                level += 1
            sign = 1.0 if (step ^ step >> 1) >> level & 1 else -1.0
        else:
            level = order[step - 1]
        for index in range(width + 2):
            left[index] += sign * table[level, index]
        if left[width + 1] < least or sums[KNOWN, width + 1] - left[width + 1] < least:
            continue
        finding[TRIED] += 1
        gain = purity_of_halves(sums, width, params.impurity, params.n_log_n) - base
        if gain > bar and params.min_weight <= left[width] <= sums[KNOWN, width] - params.min_weight:
            best, bar = step, gain + margin
            finding[GAIN] = gain
            finding[SPREAD] = left[width]

    for place in range(levels):
        if exhaustive:
            group[place] = (best ^ best >> 1) >> place & 1
        else:
            group[order[place]] = place < best
    flip = group[0]  # the first level's group is the first branch
    for level in range(levels):
        group[level] ^= flip


@subroutine
def search_categories(
    entries: Ints,
    space: Workspace,
    params: GrowerParams,
    scratch: Scratch,
    bar: float,
    margin: float,
    finding: Floats,
) -> int:
    """Fill in `finding`, and scratch.levels with each level's branch. Returns the levels present."""
    width, table, sums, n_log_n = params.width, scratch.table, scratch.sums, params.n_log_n
    levels = _tabulate(entries, space, params, scratch)
    total = sums[KNOWN, width]
    parts = 0.0
    if params.many_way:
        gain = -purity(sums[KNOWN], width, params.impurity, n_log_n)
        large_enough = 0
        for level in range(levels):
            gain += purity(table[level], width, params.impurity, n_log_n)
            parts += times_log(table[level, width], n_log_n)
            has_rows = table[level, width + 1] > params.min_leaf - C45_EPSILON
            large_enough += has_rows and table[level, width] >= params.min_weight
            scratch.levels[GROUP, level] = level
        finding[GAIN] = gain if large_enough >= 2 else NO_SPLIT
        finding[TRIED] = 1
    else:
        _two_groups(levels, params, scratch, bar, margin, finding)
        if params.by_ratio:
            parts = times_log(finding[SPREAD], n_log_n) + times_log(total - finding[SPREAD], n_log_n)
    if params.by_ratio:
        node_weight = sums[NODE, width]
        finding[SPREAD] = times_log(node_weight, n_log_n) - parts - times_log(node_weight - total, n_log_n)
    return levels
