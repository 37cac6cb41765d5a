"""Growing nodes depth first from a stack, until a budget of work is spent.

Returning early is what gives progress, Cancel and threads: the caller deals the nodes that are
still waiting to further calls.
"""

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import kernel, subroutine, vectorised
from learners.tree.kernels.buffers import (
    BOUNDS,
    BRANCH,
    BRANCHES,
    C45_EPSILON,
    CODE,
    CURSOR,
    DEPTH,
    DISTINCT,
    END,
    FACTS,
    FEATURE,
    GAIN,
    GAP,
    GAP_BRANCH,
    GROUP,
    HIGH,
    IN_ORDER,
    LEVELS,
    LOW,
    NO_USEFUL_SPLIT,
    NODE,
    NODE_GAIN,
    NODE_ROWS,
    NODE_SQUARES,
    NODE_WEIGHT,
    PARENT,
    PLACE,
    PURE,
    ROW,
    ROW_ABOVE,
    ROW_BELOW,
    SEED,
    SHARE,
    SLOT_BITS,
    SLOT_MASK,
    SPLIT,
    START,
    STOP,
    SUMS,
    TOO_DEEP,
    TOO_LITTLE_GAIN,
    TOO_SMALL,
    WAITING_FIELDS,
    WEIGHT,
    GrowerParams,
    Output,
    Scratch,
    Workspace,
    Y,
)
from learners.tree.kernels.choosing import choose_split, count_known
from learners.tree.kernels.directions import part_bounds
from learners.tree.kernels.impurity import clear
from learners.tree.kernels.partition import halve, partition, place_children
from learners.tree.kernels.random_splits import choose_at_random
from learners.tree.kernels.routing import Cells
from learners.tree.kernels.seeds import mixed
from learners.tree.kernels.thresholds import count_changes


@vectorised("reassoc")
def _measure(
    start: int, end: int, space: Workspace, params: GrowerParams, sums: Floats, measures: Floats
) -> bool:
    """Sum up a node and set its rows' moments. Returns whether it is pure."""
    y, weights = space.facts[Y, start:end], space.facts[WEIGHT, start:end]
    shares, moments = space.facts[SHARE, start:end], space.moment[start:end]
    width, first = params.width, y[0]
    rows = total = offset = stray = squares = first_class = moment_sum = 0.0
    for place in range(len(y)):
        y_value, weight = y[place], weights[place]
        rows += shares[place]
        total += weight
        offset += weight * (y_value - first)
        stray += weight if y_value != first else 0.0
        first_class += weight if y_value == 0 else 0.0
    mean, last_class = first + offset / total, width - 1.0
    for place in range(len(y)):
        y_value, weight = y[place], weights[place]
        moment = weight * (y_value - mean) if params.regression else weight if y_value == last_class else 0.0
        moments[place] = moment
        moment_sum += moment
        squares += moment * (y_value - mean)
    clear(sums)
    for place in range(len(y) if width > 2 else 0):
        sums[np.uint32(y[place])] += weights[place]
    sums[0], sums[width - 1], sums[width] = first_class, moment_sum, total
    measures[NODE_ROWS], measures[NODE_WEIGHT], measures[NODE_SQUARES] = rows, total, squares
    measures[NODE_GAIN] = 0.0
    for index in range(width):
        measures[SUMS + index] = mean if params.regression else sums[index]
        if params.c45 and total - sums[index] < C45_EPSILON:
            stray = 0.0
    return stray == 0


@subroutine
def _describe(
    record: Ints, levels: int, space: Workspace, params: GrowerParams, scratch: Scratch, groups: Ints
) -> None:
    """Record the chosen test, while the node's entries are still in its own order."""
    column = record[FEATURE]
    entries = space.entries[column, record[START] : record[END]]
    known = count_known(entries)
    record[DISTINCT] = count_changes(entries[:known]) + 1
    if known < len(entries):
        record[GAP_BRANCH] = space.destination[entries[known] & SLOT_MASK]
    if params.categorical[column]:
        record[LEVELS] = levels - (scratch.levels[CODE, levels - 1] == GAP)
        for level in range(record[LEVELS]):
            groups[level, 0], groups[level, 1] = scratch.levels[CODE, level], scratch.levels[GROUP, level]
    else:
        place = int(scratch.findings[column, PLACE])
        record[ROW_BELOW] = int(space.facts[ROW, entries[place] & SLOT_MASK])
        record[ROW_ABOVE] = int(space.facts[ROW, entries[place + 1] & SLOT_MASK])


@kernel
def grow_nodes(
    stack: Ints, waiting: int, first_id: int, budget: int, space: Workspace, params: GrowerParams,
    scratch: Scratch, output: Output, cells: Cells | None, in_full: bool | None,
) -> tuple[int, int, int, int]:  # fmt: skip
    """Returns the nodes still waiting, the nodes and level pairs written, and any slots wanted.

    Code behind a test for None is left out when compiling. With `cells`, splits are random. Without
    `in_full` there is only plain CART, so that the very first tree comes sooner.

    Slots are wanted when fractional rows would overflow the workspace. The last child is grown
    first, so the node in hand is always the one with free slots after it.
    """
    made = pairs = 0
    most_branches = len(scratch.table)
    while waiting > 0 and budget > 0 and made < len(output.records):
        if waiting + most_branches > len(stack) or pairs + most_branches > len(output.groups):
            break
        record, measures = output.records[made], output.measures[made]
        for field in range(len(record)):
            record[field] = stack[waiting - 1, field] if field < WAITING_FIELDS else -1
        record[BRANCHES] = record[LEVELS] = record[DISTINCT] = 0
        start, end, depth = record[START], record[END], record[DEPTH]

        column, branches, levels = -1, 0, 0
        if _measure(start, end, space, params, scratch.sums[NODE], measures):
            record[STOP] = PURE
        elif depth >= params.max_depth:
            record[STOP] = TOO_DEEP
        elif measures[NODE_ROWS] < params.min_split - C45_EPSILON:
            record[STOP] = TOO_SMALL
        else:
            budget -= (end - start) * (len(space.entries) if cells is None else params.max_features)
            if in_full is not None:
                centre = measures[SUMS] if params.regression else 0.0
                scratch.sums[BOUNDS, 0] = record.view(np.float64)[LOW] - centre
                scratch.sums[BOUNDS, 1] = record.view(np.float64)[HIGH] - centre
            rows, seed, groups = measures[NODE_ROWS], record[SEED], output.groups[pairs:]
            if cells is None:
                evidence = output.evidence[made if params.keep_evidence else 0]
                squares = measures[NODE_SQUARES]
                column, branches, levels = choose_split(
                    start, end, rows, squares, space, params, scratch, evidence, seed, in_full
                )
            else:
                column = choose_at_random(record, rows, seed, cells, space, params, scratch, measures, groups)
                branches = 2
            record[STOP] = NO_USEFUL_SPLIT if column < 0 else SPLIT
            if column >= 0 and params.min_gain > 0 and scratch.findings[column, GAIN] < params.min_gain:
                record[STOP], record[FEATURE], record[GAP_BRANCH], record[LEVELS] = TOO_LITTLE_GAIN, -1, -1, 0

        waiting -= 1
        if record[STOP] == SPLIT:
            record[FEATURE], record[BRANCHES] = column, branches
            measures[NODE_GAIN] = scratch.findings[column, GAIN]
            if cells is None:
                _describe(record, levels, space, params, scratch, output.groups[pairs:])
            children = stack[waiting : waiting + branches]
            has_gaps = cells is None and space.entries[column, end - 1] >> SLOT_BITS == GAP
            goes_on = depth + 1 < params.max_depth or params.directed  # then a later stage may go on
            keep_sorted = cells is None and goes_on and (end - start > 2 or params.fractional)
            if in_full is None or (branches == 2 and not (params.fractional and has_gaps)):
                facts, least = (WEIGHT, params.min_split) if params.unit_weights else (FACTS, 0.0)
                halve(start, end, space, facts, children, keep_sorted, least)
            elif in_full is not None:
                shared = place_children(start, end, space, children, scratch.keys)
                if children[branches - 1, END] > len(space.spare):
                    wanted = children[branches - 1, END] - start
                    children[0, START] = start
                    children[0, END] = end
                    return waiting + 1, made, pairs, wanted
                partition(
                    start, end, space, children, scratch.keys, shared, scratch.levels[CURSOR], keep_sorted
                )
            for branch in range(branches):
                child = children[branch]
                child[DEPTH], child[PARENT], child[BRANCH] = depth + 1, first_id + made, branch
                child[SEED] = mixed(record[SEED], branch)
                child[LOW], child[HIGH] = record[LOW], record[HIGH]
            if in_full is not None and params.directions[column] and scratch.findings[column, IN_ORDER]:
                part_bounds(children, params.directions[column], space, params)
            waiting += branches
            pairs += record[LEVELS]
        made += 1
    return waiting, made, pairs, 0
