"""Sending rows down a tree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.support.arrays import Floats, Ints, Mask
from learners.support.compiled import kernel, subroutine

BLOCK = 256


class Cells(NamedTuple):
    """A table in either memory order: a cell is flat[column * column_step + row * row_step]."""

    flat: Floats
    column_step: int
    row_step: int


# One cache line holds two nodes. `next` is the way for a low value, a high value and a gap. A way is
# a child that splits further, or ~node where the row comes to rest: at a leaf, or here if it is shared.
NODE = np.dtype([("threshold", np.float64), ("column", np.int64), ("next", np.int32, (4,))], align=True)
HEAVIEST = 3


class Routes(NamedTuple):
    nodes: np.ndarray  # of NODE; `column` is where it starts in Cells.flat, or -1 at a leaf
    has_ranges: Mask  # by node: whether its level codes are thresholds
    level_start: Ints
    level_code: Floats
    level_way: Ints


@subroutine
def bisect_left(codes: Floats, low: int, high: int, value: float) -> int:
    """The first position in the sorted codes[low:high] that is not below the value, or `high`."""
    while low < high:
        middle = (low + high) // 2
        if codes[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@subroutine
def find_level(codes: Floats, low: int, high: int, code: float) -> int:
    """The position of `code` in the sorted codes[low:high], or -1."""
    place = bisect_left(codes, low, high, code)
    return place if place < high and codes[place] == code else -1


@subroutine
def _way_for(routes: Routes, node: int, value: float) -> int:
    record = routes.nodes[node]
    if record["threshold"] == record["threshold"] or value != value:  # it is NaN for the other kinds of test
        return record["next"][np.uint64(value > record["threshold"]) + np.uint64(2 * (value != value))]
    first, end = routes.level_start[node], routes.level_start[node + 1]
    place = bisect_left(routes.level_code, first, end, value)
    if routes.has_ranges[node]:
        return record["next"][0] if place == first else routes.level_way[place - 1]
    is_named = place < end and routes.level_code[place] == value
    return routes.level_way[place] if is_named else record["next"][HEAVIEST]


@kernel
def route_rows(cells: Cells, rows: Ints, routes: Routes, active: Ints, reached: Ints) -> None:
    """Write the node at which each row comes to rest.

    A block of rows goes down one level at a time, so the processor can overlap their cache misses.
    For that, the loop that looks up cells must not be the one that drops the rows which have arrived.
    """
    nodes, flat = routes.nodes, cells.flat
    at, places, offsets = active[0], active[1], active[2]
    for start in range(0, len(rows), BLOCK):
        moving = 0
        while moving < BLOCK and start + moving < len(rows):
            at[moving] = reached[start + moving] = 0
            places[moving], offsets[moving] = start + moving, rows[start + moving] * cells.row_step
            moving += 1
        while moving > 0 and nodes[0]["column"] >= 0:
            for index in range(moving):
                record = nodes[np.uint64(at[index])]
                value, threshold = flat[np.uint64(record["column"] + offsets[index])], record["threshold"]
                if threshold == threshold:
                    at[index] = record["next"][np.uint64(value > threshold) + np.uint64(2 * (value != value))]
                else:
                    at[index] = _way_for(routes, at[index], value)
            still = np.uint64(0)
            for index in range(moving):
                way, place = at[index], places[index]
                reached[np.uint64(place)] = ~way
                at[still], places[still], offsets[still] = way, place, offsets[index]
                still += np.uint64(way >= 0)
            moving = np.int64(still)  # type: ignore[assignment]


@kernel
def spread_rows(
    cells: Cells, rows: Ints, routes: Routes, end: Ints, fraction: Floats, pending: Ints, share_at: Floats,
    starts: Ints, nodes: NDArray[np.int32], shares: Floats,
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
            way = _way_for(routes, node, cells.flat[cell])
            only = way if way >= 0 else ~way
            child = node + 1 if only == node else only
            while child < end[node]:
                share_at[child] = share_at[node] * (fraction[child] if only == node else 1.0)
                pending[waiting] = child
                waiting += 1
                child = end[child] if only == node else end[node]
    starts[len(rows)] = visits
    return visits
