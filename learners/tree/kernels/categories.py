"""The best split of one categorical column in one node: a branch for each level, or two groups.

Unless rows are fractional, a gap is one more level. Two groups of ordered levels are two runs, and those
outside the order, such as the gap, join either.
"""

import math

from learners.support.arrays import Floats, Ints
from learners.support.compiled import subroutine
from learners.tree.kernels.buffers import (
    BOUNDS,
    C45_EPSILON,
    CODE,
    GAIN,
    GAP,
    GROUP,
    IN_ORDER,
    KNOWN,
    LEFT,
    MERIT,
    MISCLASSIFIED,
    NO_SPLIT,
    NODE,
    ORDER,
    RIGHT,
    SCALE,
    SHARE,
    SLOT_BITS,
    SLOT_MASK,
    SPREAD,
    SQUARES,
    TRIED,
    WEIGHT,
    GrowerParams,
    Scratch,
    Workspace,
    Y,
)
from learners.tree.kernels.charges import grouping_bits, merit_of
from learners.tree.kernels.directions import keeps_directions, rate_of_branch
from learners.tree.kernels.impurity import add_row, clear, purity, purity_of_halves, times_log

EXHAUSTIVE_LEVELS = 12
RARE_ROWS = 5  # a level with fewer rows in a node is rare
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
def _pool_rare(levels: int, width: int, scratch: Scratch) -> int:
    """Give the rare levels one key, and return the number of levels with those counted as one."""
    table, keys = scratch.table, scratch.keys
    rare = 0
    total = weight = 0.0
    for level in range(levels):
        if table[level, width + 1] < RARE_ROWS:
            rare += 1
            total += keys[level] * table[level, width]
            weight += table[level, width]
    for level in range(levels):
        if table[level, width + 1] < RARE_ROWS:
            keys[level] = total / weight
    return levels - rare + 1 if rare else levels


@subroutine
def _rank_keys(levels: int, ranks: Ints, others_first: bool, scratch: Scratch) -> int:
    """Key the levels by rank, with those that have none at one end. Returns how many have a rank."""
    ranked = 0
    for level in range(levels):
        code = scratch.levels[CODE, level]
        has_rank = code != GAP and ranks[code] >= 0
        scratch.keys[level] = ranks[code] if has_rank else -1.0 if others_first else math.inf
        ranked += has_rank
    return ranked


@subroutine
def _pays(charge: float, params: GrowerParams, sums: Floats) -> bool:
    """Whether the split at sums[LEFT] gains more than its charge. Errors saved have no price in bits."""
    impurity = SQUARES if params.impurity == MISCLASSIFIED else params.impurity
    before = purity(sums[KNOWN], params.width, impurity, params.n_log_n)
    return purity_of_halves(sums, params.width, impurity, params.n_log_n) - before > charge


@subroutine
def _two_groups(
    levels: int, price: float, column: int, attempt: int, params: GrowerParams, scratch: Scratch,
    bar: float, margin: float, finding: Floats, in_full: bool | None,
) -> None:  # fmt: skip
    """Move one level at a time across: along an order of the levels, or through every subset.

    Two kinds of column get a second attempt. In an ordered one, the levels with no rank go last and then
    first. In one of many levels, a level of one row always looks pure and gains just its charge, so the rare
    levels move together and then apart, at twice the price.
    """
    width, table, sums = params.width, scratch.table, scratch.sums
    group, order = scratch.levels[GROUP], scratch.levels[ORDER]
    level_bits, ordered = params.level_bits[column], params.ranks[column] >= 0
    many = level_bits > 0
    pool = many and attempt == 0
    price *= 2 if many and not pool else 1
    exhaustive = width > 2 and levels <= EXHAUSTIVE_LEVELS and not (many or ordered)
    first_ranked = ranked = 0
    if in_full is not None and ordered:
        ranked = _rank_keys(levels, params.ranks[params.ranks[column] :], attempt == 1, scratch)
        first_ranked = attempt * (levels - ranked)
    elif width <= 2:
        for level in range(levels):
            scratch.keys[level] = table[level, 0] / table[level, width]
    elif not exhaustive:
        _main_axis_keys(levels, width, scratch)
    units = _pool_rare(levels, width, scratch) if pool else levels
    if not exhaustive:
        _order_by_key(order, scratch.keys, levels)

    base = purity(sums[KNOWN], width, params.impurity, params.n_log_n)
    left, least = sums[LEFT], params.min_leaf - C45_EPSILON
    clear(left)
    steps = 1 << (levels - 1) if exhaustive else levels
    best = moved = rare_moved = 0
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
        is_rare = pool and table[level, width + 1] < RARE_ROWS
        rare_moved += is_rare
        if not is_rare or rare_moved == 1:  # other levels that tie with the rare ones may lie among them
            moved += int(sign)
        in_order = first_ranked < step < first_ranked + ranked
        if 0 < rare_moved <= levels - units or (ordered and attempt == 1 and not (first_ranked and in_order)):
            continue
        if left[width + 1] < least or sums[KNOWN, width + 1] - left[width + 1] < least:
            continue
        finding[TRIED] += 1
        gain = purity_of_halves(sums, width, params.impurity, params.n_log_n) - base
        if gain <= bar or not params.min_weight <= left[width] <= sums[KNOWN, width] - params.min_weight:
            continue
        if in_full is not None and params.directed and not keeps_directions(sums, params, in_order):
            continue
        charge = 0.0
        if price > 0:
            charge = price * (
                math.log2(levels - 1.0) if ordered else grouping_bits(units, moved) + level_bits
            )
        if many and not _pays(charge + price * level_bits, params, sums):  # with that much to spare
            continue
        merit = merit_of(gain, charge)
        if merit > bar:
            best, bar = step, merit + margin
            finding[GAIN], finding[MERIT] = gain, merit
            finding[SPREAD], finding[IN_ORDER] = left[width], in_order

    if best == 0:
        return
    for place in range(levels):
        if exhaustive:
            group[place] = (best ^ best >> 1) >> place & 1
        else:
            group[order[place]] = place < best
    flip = 1 if ordered else group[0]  # the lower run, or the first level's group, is the first branch
    for level in range(levels):
        group[level] ^= flip


@subroutine
def search_categories(
    entries: Ints, column: int, price: float, space: Workspace, params: GrowerParams, scratch: Scratch,
    bar: float, margin: float, in_full: bool | None,
) -> int:  # fmt: skip
    """Fill in the column's finding, and scratch.levels with each level's branch. Returns their number."""
    finding = scratch.findings[column]
    width, table, sums, n_log_n = params.width, scratch.table, scratch.sums, params.n_log_n
    levels = _tabulate(entries, space, params, scratch)
    total = sums[KNOWN, width]
    parts = 0.0
    ordered = params.ranks[column] >= 0
    if in_full is not None and params.many_way and not params.directions[column]:
        if ordered:
            _rank_keys(levels, params.ranks[params.ranks[column] :], False, scratch)
            _order_by_key(scratch.levels[ORDER], scratch.keys, levels)
        gain = -purity(sums[KNOWN], width, params.impurity, n_log_n)
        large_enough = 0
        for level in range(levels):
            gain += purity(table[level], width, params.impurity, n_log_n)
            parts += times_log(table[level, width], n_log_n)
            has_rows = table[level, width + 1] > params.min_leaf - C45_EPSILON
            large_enough += has_rows and table[level, width] >= params.min_weight
            scratch.levels[GROUP, scratch.levels[ORDER, level] if ordered else level] = level
            if params.directed:
                rate = rate_of_branch(table[level], sums, params)
                gain = gain if sums[BOUNDS, 0] <= rate <= sums[BOUNDS, 1] else NO_SPLIT
        finding[GAIN] = finding[MERIT] = gain if large_enough >= 2 else NO_SPLIT
        finding[TRIED] = 1
    else:
        for attempt in range(2 if ordered or params.level_bits[column] > 0 else 1):
            _two_groups(levels, price, column, attempt, params, scratch, bar, margin, finding, in_full)
            if finding[MERIT] + margin > bar:
                bar = finding[MERIT] + margin
        if in_full is not None and params.by_ratio:
            parts = times_log(finding[SPREAD], n_log_n) + times_log(total - finding[SPREAD], n_log_n)
    if in_full is not None and params.by_ratio:
        node_weight = sums[NODE, width]
        finding[SPREAD] = times_log(node_weight, n_log_n) - parts - times_log(node_weight - total, n_log_n)
    return levels
