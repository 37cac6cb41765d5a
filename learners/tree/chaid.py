"""Growing a tree by CHAID (Kass, 1980).

Each number or date is cut once into ten bins of about equal size. At a node, each column's bins are merged
into groups whose targets differ. The column's p-value is multiplied by the number of ways to reach that many
groups, and the node is split on the smallest, if that is significant. Class weights and costs change what the
leaves predict, but not the splits.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part, unwatched
from learners.support.threads import map_threads, thread_count
from learners.tree.bins import Binning
from learners.tree.directed import MOST_GROWING, STAGES
from learners.tree.directions import UNBOUNDED, Bounds, Directions
from learners.tree.growth import Growth
from learners.tree.kernel_inputs import smallest_leaf
from learners.tree.kernels import buffers
from learners.tree.kernels.chaid import ChaidTable, Nodes, split_nodes
from learners.tree.kernels.merging import Merger, MergeRules
from learners.tree.preorder import preorder
from learners.tree.problem import Problem
from learners.tree.routing import tally_at_leaves
from learners.tree.splits import Split, with_splits
from learners.tree.stopping import apply_stopping_rules
from learners.tree.tree import Tally, Tree

BINS = 10
_MOST_LEVELS = 255  # merging them takes time in proportion to their cube
_CELLS_A_CALL = 4_000_000
_CELLS_A_MERGE = 1000  # counting this many takes about as long as merging one column


class ChaidTree(NamedTuple):
    tree: Tree
    log_p: Floats  # by node, of its split


def grow_chaid(
    problem: Problem,
    rows: Ints,
    growth: Growth,
    training: Ints,
    n_jobs: int | None,
    progress: Progress,
    omega: float,
    bounds: Bounds,
) -> Tree:
    tree = unstopped_chaid(problem, rows, growth, training, n_jobs, progress, bounds).tree
    impurity = squared_impurity(tree.tally)
    gain = impurity - tree.sum_children(impurity)
    too_little = gain < growth.min_gain * (1 - 1e-12) * tree.tally.weight[0]
    if growth.min_gain and too_little.any():
        gain = gain[tree.count_above(too_little) == 0]
        tree = tree.pruned(too_little, buffers.TOO_LITTLE_GAIN)
    return apply_stopping_rules(tree, growth, omega, gain, np.zeros(len(tree)))


def squared_impurity(tally: Tally) -> Floats:
    """Each node's Gini impurity or variance, times its weight."""
    return tally.weight - (tally.counts**2).sum(axis=1) / tally.weight if tally.counts.size else tally.squares


def unstopped_chaid(
    problem: Problem,
    rows: Ints,
    growth: Growth,
    training: Ints,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
    bounds: Bounds = UNBOUNDED,
    groups: int | None = None,
) -> ChaidTree:
    """The tree before the later rules for stopping. Given `groups`, each column is merged into that many."""
    binning = Binning.of(problem, training, BINS, growth, n_jobs, _MOST_LEVELS)
    directions = Directions.of(problem, growth, training)
    weights = problem.weights(rows)
    min_leaf = smallest_leaf(problem, training, growth)
    data = ChaidTable(
        binning.bins(problem.values, rows, n_jobs, part(progress, 0, 0.2)),
        binning.sizes,
        binning.ordered,
        np.array([directions.signs.get(column, 0) for column in problem.features], np.int64),
        problem.y[rows],
        weights,
        slots=np.arange(len(rows)),
        spare=np.empty(len(rows), np.int64),
        own_y=np.empty(len(rows)),
        own_weights=np.empty(len(rows)),
        min_split=max(growth.min_split, 2 * min_leaf),
        log_level=math.log(growth.split_level) if growth.split_level < 1 else math.inf,
        bonferroni=growth.correction != "none",
    )
    rules = MergeRules(
        problem.target.regression,
        directions.event or 0,
        log_level=0.0 if groups else math.log(growth.merge_level),
        most_groups=groups or len(rows),
        min_rows=float(min_leaf),
        min_weight=float(growth.min_leaf_weight * weights.sum()),
    )
    depths = (len(rows), growth.max_depth, growth.max_leaves)
    max_depth = min(depth for depth in depths if depth is not None)
    fields = (len(problem.target.classes) or 2) + 2
    levels = [_waiting(np.array([[0, len(rows)]]), np.array([bounds]), int(data.sizes.max(initial=1)))]
    while len(levels) <= max_depth and len(levels[-1].spans):
        done = 1 - 0.8 * 0.75 ** (len(levels) - 1)
        levels.append(_split_level(levels[-1], data, rules, fields, n_jobs, part(progress, done, done)))
        if directions.signs and len(levels) <= STAGES and 0 < len(levels[-1].spans) <= MOST_GROWING:
            tree = _assemble(problem, rows[data.slots], binning, levels).tree
            growing = np.flatnonzero(tree.stop == buffers.TOO_DEEP)
            levels[-1].bounds[:] = directions.bounds(tree, problem.schema, growing, bounds)
    return _assemble(problem, rows[data.slots], binning, levels)


def _waiting(spans: Ints, bounds: Floats, most_bins: int) -> Nodes:
    count = len(spans)
    return Nodes(
        spans,
        bounds,
        stop=np.full(count, buffers.TOO_DEEP),
        feature=np.zeros(count, np.int64),
        distinct=np.zeros(count, np.int64),
        log_p=np.zeros(count),
        branch_of_bin=np.empty((count, most_bins), np.int64),
        child_rows=np.empty((count, most_bins), np.int64),
        child_bounds=np.empty((count, most_bins, 2)),
    )


def _children(nodes: Nodes) -> tuple[Ints, Ints]:
    """Each child's parent among these nodes, and its branch."""
    parent, branch = np.nonzero((nodes.stop == buffers.SPLIT)[:, None] & (nodes.child_rows > 0))
    return parent, branch


def _split_level(
    nodes: Nodes, data: ChaidTable, rules: MergeRules, fields: int, n_jobs: int | None, progress: Progress
) -> Nodes:
    """Split these nodes, and return their children."""
    most_bins = nodes.child_rows.shape[1]

    def split(batch: slice) -> None:
        progress(0)
        groups, group_of = np.empty((2, most_bins), np.int64)
        log_p, ways = np.empty((most_bins, most_bins)), np.empty(most_bins + 1)
        merger = Merger(log_p, groups, np.empty(2, np.int64), group_of, np.empty(fields), ways)
        own = Nodes._make(array[batch] for array in nodes)
        split_nodes(data, own, rules, merger, np.empty((most_bins, fields)))

    cells = np.cumsum(np.diff(nodes.spans)[:, 0] + _CELLS_A_MERGE) * max(len(data.bins), 1)
    threads = thread_count(n_jobs, cells[-1] / 10)
    batches = max(threads, cells[-1] // _CELLS_A_CALL)
    ends = np.unique([0, *np.searchsorted(cells, np.arange(1, batches) * cells[-1] / batches), len(cells)])
    map_threads(split, map(slice, ends[:-1], ends[1:]), threads)
    parent, branch = _children(nodes)
    end = nodes.spans[parent, 0] + np.cumsum(nodes.child_rows, axis=1)[parent, branch]
    spans = np.stack((end - nodes.child_rows[parent, branch], end), axis=1)
    return _waiting(spans, nodes.child_bounds[parent, branch], most_bins)


def _assemble(problem: Problem, rows: Ints, binning: Binning, levels: list[Nodes]) -> ChaidTree:
    """`rows` are in the order of the slots, and so of the leaves."""
    starts = np.cumsum([0, *(len(level.spans) for level in levels)])
    family = [_children(level) for level in levels]
    parent = np.concatenate([[-1], *(own + start for (own, _), start in zip(family, starts, strict=False))])
    order = preorder(parent, np.concatenate([[0], *(branch for _, branch in family)]))

    def in_preorder(name: str) -> np.ndarray:
        return np.concatenate([getattr(level, name) for level in levels])[order]

    stop, feature, branch_of_bin = map(in_preorder, ("stop", "feature", "branch_of_bin"))
    splits: dict[int, Split] = {
        node: binning.columns[feature[node]].split(branch_of_bin[node])
        for node in np.flatnonzero(stop == buffers.SPLIT).tolist()
    }
    tally = Tally.zeros(len(order), len(problem.target.classes))
    tally.mean[:] = problem.y[rows[0]]
    parent = np.append(-1, np.argsort(order)[parent[order[1:]]])
    tree = with_splits(Tree.without_tests(problem.target, tally, parent, False), splits)
    leaves = np.repeat(np.arange(len(tree)), np.diff(in_preorder("spans"))[:, 0] * tree.is_leaf)
    tally = tally_at_leaves(tree, problem, rows, leaves, np.ones(len(rows)))
    tree = replace(tree, tally=tally, stop=stop, distinct=in_preorder("distinct") * ~tree.is_leaf)
    return ChaidTree(tree, in_preorder("log_p"))
