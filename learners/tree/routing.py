"""Where rows end up in a tree, what it predicts for them, and how many reach each node."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.threads import map_threads, thread_count
from learners.tree.kernels.ordering import sum_upwards
from learners.tree.kernels.routing import BLOCK, HEAVIEST, NODE, Cells, Routes, route_rows, spread_rows
from learners.tree.problem import Problem
from learners.tree.tree import RANGES, Tally, Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPREAD_BATCH = 8192  # fractional rows at a time, which bounds the memory of predicting


def cells_of(values: Floats) -> Cells:
    if not (values.flags.c_contiguous or values.flags.f_contiguous):
        values = np.ascontiguousarray(values)
    flat = values.ravel(order="K")
    flat.flags.writeable = False  # one array type, so one compilation
    return Cells(flat, values.shape[1], 1) if values.flags.c_contiguous else Cells(flat, 1, len(values))


def _routes(tree: Tree, cells: Cells) -> Routes:
    nodes = np.empty(len(tree), NODE)
    nodes["threshold"] = tree.threshold
    nodes["column"] = np.where(tree.is_leaf, -1, tree.feature * cells.column_step)
    way_to = np.where(tree.is_leaf, ~np.arange(len(tree)), np.arange(len(tree)))
    ways = nodes["next"]
    ways[:, 0] = np.roll(way_to, -1)
    ways[:, 1] = way_to.take(np.roll(tree.end, -1), mode="clip")
    ways[:, 2] = ~np.arange(len(tree)) if tree.fractional else way_to[tree.gap_child]
    ways[:, HEAVIEST] = way_to[tree.heaviest_child]
    level_way = way_to[tree.child_of(tree.level_node, tree.level_branch)]
    return Routes(nodes, tree.test == RANGES, tree.level_start, tree.level_code, level_way)


def route(tree: Tree, values: Floats, rows: Ints | None = None, n_jobs: int | None = None) -> Ints:
    """The leaf of each row. A fractional row stays at the first node whose value it lacks."""
    chosen = np.arange(values.shape[1]) if rows is None else rows
    cells = cells_of(values)
    routes = _routes(tree, cells)
    reached = np.empty(len(chosen), np.int64)
    threads = thread_count(n_jobs, len(chosen))

    def route_part(part: int) -> None:
        span = slice(len(chosen) * part // threads, len(chosen) * (part + 1) // threads)
        route_rows(cells, chosen[span], routes, np.empty((3, BLOCK), np.int64), reached[span])

    map_threads(route_part, range(threads), threads)
    return reached


def _fractions(tree: Tree, as_grown: bool) -> Floats:
    """Each node's part of its parent. Growing weighs rows by class weights and costs; predicting does not."""
    by_class = as_grown and not tree.target.regression
    weight = tree.tally.counts @ tree.target.split_weights if by_class else tree.tally.weight
    return weight / weight[tree.parent]


def visits(tree: Tree, values: Floats, rows: Ints, as_grown: bool = False) -> "csr_array":
    """[row, node]: the share of each fractional row that reaches each node."""
    from scipy.sparse import csr_array

    fraction = _fractions(tree, as_grown)
    starts = np.empty(len(rows) + 1, np.int64)
    cells = cells_of(values)
    walk = (cells, rows, _routes(tree, cells), tree.end, fraction, np.empty(len(tree), np.int64))
    count = spread_rows(*walk, np.empty(len(tree)), starts, np.empty(0, np.int32), np.empty(0))
    nodes, shares = np.empty(count, np.int32), np.empty(count)
    spread_rows(*walk, np.empty(len(tree)), starts, nodes, shares)
    # SciPy would widen the nodes to match wider starts.
    narrow = starts.astype(np.int32) if count < 2**31 else starts
    return csr_array((shares, nodes, narrow), shape=(len(rows), len(tree)))


def _blends(tree: Tree, values: Floats, shared: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Batches of rows that are shared among branches, with the blend of their leaves' outputs."""
    for start in range(0, len(shared), _SPREAD_BATCH):
        rows = shared[start : start + _SPREAD_BATCH]
        shares = visits(tree, values, rows)
        shares.data *= tree.is_leaf[shares.indices]
        yield rows, shares @ tree.outputs


def outputs_for(tree: Tree, values: Floats, reached: Ints) -> Floats:
    """Each row's class shares, or its predicted number as the only column, given the nodes from `route`."""
    outputs = tree.outputs[reached]
    for rows, blends in _blends(tree, values, np.flatnonzero(~tree.is_leaf[reached])):
        outputs[rows] = blends
    return outputs


def predictions(tree: Tree, values: Floats, reached: Ints) -> Floats | Ints:
    """Each row's number or class position, given the nodes from `route`. A shared row gets a blend."""
    predicted = tree.prediction[reached]
    if tree.fractional:
        shared = np.flatnonzero(~tree.is_leaf[reached])
        for rows, blends in _blends(tree, values, shared):
            predicted[rows] = tree.conclude(blends)
    return predicted


def predict(tree: Tree, values: Floats, n_jobs: int | None = None) -> Floats | Ints:
    return predictions(tree, values, route(tree, values, n_jobs=n_jobs))


def tally_at_leaves(tree: Tree, problem: Problem, rows: Ints, leaves: Ints, shares: Floats) -> Tally:
    """Count, at every node, these shares of these rows, each of which has reached a leaf."""
    nodes, classes = len(tree), len(problem.target.classes)
    weights = problem.weights(rows) * shares
    y = problem.y[rows]

    def total(amounts: Floats) -> Floats:
        return tree.sum_below(np.bincount(leaves, amounts, nodes).astype(np.float64))

    weight = total(weights)
    if classes:
        counts = np.bincount(leaves * classes + y.astype(np.int64), weights, nodes * classes)
        by_class = counts.astype(np.float64, copy=False).reshape(nodes, classes)
        sum_upwards(tree.parent, by_class)  # in place, since with many classes it is large
        return Tally(total(shares), weight, by_class, np.zeros(nodes), np.zeros(nodes))
    # Squares are summed about each node's own mean, so a large mean loses no digits.
    centre = tree.tally.mean[0]
    mean = centre + total(weights * (y - centre)) / np.where(weight > 0, weight, 1)
    between = tree.sum_children(weight * (mean - mean[tree.parent]) ** 2)
    squares = total(weights * (y - mean[leaves]) ** 2) + tree.sum_below(between)
    return Tally(total(shares), weight, np.zeros((nodes, 0)), mean, squares)


def rows_at_leaves(
    stump: Tree, values: Floats, rows: Ints, shares: Floats
) -> Iterator[tuple[int, Ints, Floats]]:
    """Each leaf of a tree with one split, with its rows and how much of each."""
    reached = route(stump, values, rows)
    order = np.argsort(reached, kind="stable")
    shared, *own = np.split(order, np.searchsorted(reached[order], np.arange(1, len(stump))))
    fractions = _fractions(stump, as_grown=True)
    for leaf, places in enumerate(own, start=1):
        yield (
            leaf,
            np.append(rows[places], rows[shared]),
            np.append(shares[places], shares[shared] * fractions[leaf]),
        )
