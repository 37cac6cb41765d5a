"""Sending rows down a tree."""

from typing import NamedTuple

import numpy as np

from learners.arrays import Floats, Ints
from learners.compiled import kernel, subroutine

STAY = -1  # in place of a child, for a gap that is shared among all branches
BLOCK = 256
_NODE_MASK = (1 << 31) - 1


class Cells(NamedTuple):
    """A table in either memory order: a cell is flat[column * column_step + row * row_step]."""

    flat: Floats
    column_step: int
    row_step: int


# One cache line holds two nodes. `next` is the child for a low value, a high value and a gap.
NODE = np.dtype([("threshold", np.float64), ("column", np.int64), ("next", np.int32, (4,))], align=True)
HEAVIEST = 3


class Routes(NamedTuple):
    nodes: np.ndarray  # of NODE; `column` is where it starts in Cells.flat, or -1 at a leaf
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
    record = routes.nodes[node]
    if record["threshold"] == record["threshold"] or value != value:  # it is NaN where categories are tested
        return record["next"][np.uint64(value > record["threshold"]) + np.uint64(2 * (value != value))]
    place = find_level(routes.level_code, routes.level_start[node], routes.level_start[node + 1], value)
    return record["next"][HEAVIEST] if place < 0 else routes.level_child[place]


@kernel
def route_rows(cells: Cells, rows: Ints, routes: Routes, active: Ints, reached: Ints) -> None:
    """Write the node at which each row comes to rest.

    A block of rows goes down one level at a time, so the processor can overlap their cache misses.
    """
    nodes, flat = routes.nodes, cells.flat
    for start in range(0, len(rows), BLOCK):
        moving = 0
        while moving < BLOCK and start + moving < len(rows):
            active[moving], reached[start + moving] = (
                (start + moving) << 32,
                0,
            )  # the row's place and its node
            moving += 1
        while moving > 0 and nodes[0]["column"] >= 0:
            still = np.uint64(0)
            for index in range(moving):
                place, node = np.uint64(active[index] >> 32), active[index] & _NODE_MASK
                record = nodes[node]
                value = flat[np.uint64(record["column"] + rows[place] * cells.row_step)]
                threshold = record["threshold"]
                child = record["next"][np.uint64(value > threshold) + np.uint64(2 * (value != value))]
                if threshold != threshold:
                    child = _child_for(routes, node, value)
                if child != STAY:
                    reached[place], active[still] = child, active[index] - node + child
                    still += np.uint64(nodes[child & _NODE_MASK]["column"] >= 0)
            moving = np.int64(still)  # type: ignore[assignment]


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
            if routes.nodes[node]["column"] < 0:
                continue
            cell = routes.nodes[node]["column"] + rows[place] * cells.row_step
            only = _child_for(routes, node, cells.flat[cell])
            child = node + 1 if only == STAY else only
            while child < end[node]:
                share_at[child] = share_at[node] * (fraction[child] if only == STAY else 1.0)
                pending[waiting] = child
                waiting += 1
                child = end[child] if only == STAY else end[node]
    starts[len(rows)] = visits
    return visits
