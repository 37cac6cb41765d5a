"""Sending rows down a tree."""

from typing import NamedTuple

import numpy as np

from learners.arrays import Floats, Ints
from learners.compiled import kernel, subroutine

STAY = -1  # in place of a child, for a gap that is shared among all branches
BLOCK = 128


class Cells(NamedTuple):
    """A table in either memory order: a cell is flat[column * column_step + row * row_step]."""

    flat: Floats
    column_step: int
    row_step: int


class Routes(NamedTuple):
    feature: Ints
    threshold: Floats  # NaN where categories are tested
    second_child: Ints  # the first is the next node
    gap_child: Ints
    heaviest_child: Ints
    level_start: Ints
    level_code: Ints
    level_child: Ints


@subroutine
def find_level(codes: Ints, low: int, high: int, code: float) -> int:
    """The position of `code` in the sorted range, or -1."""
    end = high
    while low < high:
        middle = (low + high) // 2
        if codes[middle] < code:
            low = middle + 1
        else:
            high = middle
    return low if low < end and codes[low] == code else -1


@subroutine
def _child_for(routes: Routes, node: int, value: float) -> int:
    threshold = routes.threshold[node]
    if value != value:
        return routes.gap_child[node]
    if threshold == threshold:
        return node + 1 + (routes.second_child[node] - node - 1) * (value > threshold)
    place = find_level(routes.level_code, routes.level_start[node], routes.level_start[node + 1], value)
    return routes.heaviest_child[node] if place < 0 else routes.level_child[place]


@kernel
def route_rows(cells: Cells, rows: Ints, routes: Routes, active: Ints, reached: Ints) -> None:
    """Write the node at which each row comes to rest.

    A block of rows goes down one level at a time, so the processor can overlap their cache misses.
    """
    for start in range(0, len(rows), BLOCK):
        moving = 0
        while moving < BLOCK and start + moving < len(rows):
            active[moving] = start + moving
            reached[start + moving] = 0
            moving += 1
        while moving > 0 and routes.feature[0] >= 0:
            still = np.uint64(0)
            for index in range(moving):
                place = np.uint64(active[index])
                node = reached[place] & 0x7FFFFFFF  # tells the compiler that it is not negative
                cell = routes.feature[node] * cells.column_step + rows[place] * cells.row_step
                child = _child_for(routes, node, cells.flat[np.uint64(cell)])
                if child != STAY:
                    reached[place] = child
                    active[still] = place
                    still += np.uint64(routes.feature[child] >= 0)
            moving = np.int64(still)


@kernel
def spread_rows(
    cells: Cells, rows: Ints, routes: Routes, end: Ints, fraction: Floats, pending: Ints, share_at: Floats,
    starts: Ints, nodes: Ints, shares: Floats,
) -> int:  # fmt: skip
    """List the nodes that each fractional row visits, with its share there, as a sparse matrix.

    Returns the number of visits. Those that do not fit in `nodes` are counted but not written.
    """
    visits = 0
    for place in range(len(rows)):
        starts[place] = visits
        pending[0], share_at[0], waiting = 0, 1.0, 1
        while waiting > 0:
            waiting -= 1
            node = pending[waiting]
            if visits < len(nodes):
                nodes[visits], shares[visits] = node, share_at[node]
            visits += 1
            if routes.feature[node] < 0:
                continue
            cell = routes.feature[node] * cells.column_step + rows[place] * cells.row_step
            only = _child_for(routes, node, cells.flat[cell])
            child = node + 1 if only == STAY else only
            while child < end[node]:
                share_at[child] = share_at[node] * (fraction[child] if only == STAY else 1.0)
                pending[waiting] = child
                waiting += 1
                child = end[child] if only == STAY else end[node]
    starts[len(rows)] = visits
    return visits
