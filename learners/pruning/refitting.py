"""Keeping a tree's tests, and counting other rows through them.

A many-way split gains a leaf for each new category. A branch that gets no rows is removed: its range
joins the one below it or, if it was the lowest, the one above. A split left with one branch is replaced by
that branch. Branches under cuts are refitted too, ready for restoring.
"""

from dataclasses import replace

import numpy as np

from learners.pruning.cuts import Pruned
from learners.pruning.grafting import rearranged, side_by_side
from learners.pruning.kernels.raising import NEW, TRIAL_FRESH, Log, Shape
from learners.pruning.walking import empty_log, shape_of, walk
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part, unwatched
from learners.tree.kernels import buffers
from learners.tree.preorder import preorder
from learners.tree.problem import Problem
from learners.tree.routing import tally_at_leaves
from learners.tree.splits import Split, with_splits
from learners.tree.tree import EACH_LEVEL, GROUPS, NO_TEST, RANGES, Tree

_ANY_BOUND = (0.25, 0.0, True, 0.0)


def refit(
    pruned: Pruned,
    problem: Problem,
    rows: Ints,
    shares: Floats | None = None,
    children: Ints | None = None,
    progress: Progress = unwatched,
) -> Pruned:
    """The tree refitted to these rows. `children` gives it another shape, as in kernels.raising.Shape."""
    old = pruned.tree
    shape = shape_of(pruned)
    shape = shape._replace(
        cut=np.zeros(len(old), np.bool_), children=shape.children if children is None else children
    )
    whole = np.zeros(len(problem.y))
    whole[rows] = problem.weights_times(problem.target.split_weights, rows)
    weights = whole[rows] * (1 if shares is None else shares)
    log = empty_log(0, 0)
    for stage in (part(progress, 0, 0.2), part(progress, 0.2, 0.4)):  # the first pass only measures the log
        log = empty_log(*log.used)
        walk(old, problem, rows, weights, shape, TRIAL_FRESH, log, _ANY_BOUND, stage)

    entries, parent, key = _in_preorder(log, old)
    source = log.nodes[entries, 1]
    # Each new leaf starts as a copy of the root alone.
    blank = Pruned.whole(replace(old.pruned(np.ones(len(old), np.bool_)), overrides={}))
    forest, starts = side_by_side([pruned, *[blank] * int(np.count_nonzero(source == NEW))])
    source[source == NEW] = starts[1:]
    pruned = rearranged(forest, source, parent)
    ends = np.append(log.nodes[1:, 3], len(log.rows))
    spans = np.stack((log.nodes[entries, 3], ends[entries]), axis=1)
    tree = _with_tests(pruned.tree, problem, shape, source, key, log.rows, spans, part(progress, 0.4, 1))

    leaf_of = np.full(len(log.nodes), -1)
    leaf_of[entries[tree.is_leaf]] = np.flatnonzero(tree.is_leaf)
    leaf_of = np.repeat(leaf_of, ends - log.nodes[:, 3])
    at_leaves, weights = log.rows[leaf_of >= 0], log.weights[leaf_of >= 0]
    tally = tally_at_leaves(tree, problem, at_leaves, leaf_of[leaf_of >= 0], weights / whole[at_leaves])
    return replace(pruned, tree=replace(tree, tally=tally), cuts=pruned.cuts[~tree.is_leaf[pruned.cuts]])


def _in_preorder(log: Log, old: Tree) -> tuple[Ints, Ints, Ints]:
    """The log's entries that become nodes, with each one's parent and the key of its branch."""
    parent, source, key, _ = log.nodes.T.copy()
    key[(key == 0) & (old.test[source[parent]] == EACH_LEVEL)] = buffers.GAP  # gaps take the last branch
    parent[0] = -1
    lone = np.bincount(parent[1:], minlength=len(parent)) == 1
    for entry in np.flatnonzero(lone).tolist():  # its only child is the next entry
        parent[entry + 1], key[entry + 1] = parent[entry], key[entry]
    kept = np.flatnonzero(~lone)
    parent = np.searchsorted(kept, parent[kept])
    key = key[kept]
    siblings = np.lexsort((key[1:], parent[1:])) + 1
    branch = np.zeros(len(parent), np.int64)
    branch[siblings] = np.arange(len(siblings)) - np.searchsorted(parent[siblings], parent[siblings])
    nodes = preorder(parent, branch)
    return kept[nodes], np.append(-1, np.argsort(nodes)[parent[nodes[1:]]]), key[nodes]


def _with_tests(
    tree: Tree,
    problem: Problem,
    shape: Shape,
    source: Ints,
    key: Ints,
    rows: Ints,
    spans: Ints,
    progress: Progress,
) -> Tree:
    """Bring each test up to date with its branches, and with the values that now reach it."""
    distinct = np.zeros(len(tree), np.int64)
    gap_branch = np.full(len(tree), -1)
    is_leaf = tree.branches == 0
    levels = [np.empty((3, 0))]
    ranges = {}
    for node in np.flatnonzero(~is_leaf).tolist():
        progress(node / len(tree))
        values = problem.values[tree.feature[node]][rows[spans[node, 0] : spans[node, 1]]]
        gaps = np.isnan(values)
        was = source[node]
        keys = key[tree.children(node)]
        present = np.unique(values[~gaps])
        distinct[node] = len(present)
        if tree.test[node] == EACH_LEVEL:
            gap_branch[node] = len(present) if keys[-1] == buffers.GAP else -1
            levels.append(np.stack((np.full(len(present), node), present, np.arange(len(present)))))
            continue
        sends_gaps = not tree.fractional and (tree.gap_branch[node] >= 0 or gaps.any())
        if sends_gaps and shape.gap_branch[was] in keys:
            gap_branch[node] = keys.searchsorted(shape.gap_branch[was])
        if tree.test[node] == RANGES:
            lows = np.append(tree.level_code[tree.level_node == node], np.inf)[keys[1:] - 1]
            gaps_take = None if gap_branch[node] < 0 else int(gap_branch[node])
            ranges[node] = Split(int(tree.feature[node]), tuple(lows.tolist()), gap_branch=gaps_take)
        if tree.test[node] == GROUPS:
            span = slice(shape.level_start[was], shape.level_start[was + 1])
            codes = np.union1d(present, shape.level_code[span])
            branches = np.full(len(codes), shape.heaviest_branch[was])
            branches[codes.searchsorted(shape.level_code[span])] = shape.level_branch[span]
            named = np.stack((np.full(len(codes), node), codes, keys.searchsorted(branches)))
            levels.append(named[:, np.isin(branches, keys)])
    level_node, level_code, level_branch = np.concatenate(levels, axis=1)
    tree = replace(
        tree,
        test=np.where(is_leaf, NO_TEST, tree.test),
        feature=np.where(is_leaf, -1, tree.feature),
        threshold=np.where(is_leaf, np.nan, tree.threshold),
        stop=np.where(is_leaf, buffers.BY_HAND, buffers.SPLIT),
        distinct=distinct,
        gap_branch=gap_branch,
        level_node=level_node.astype(np.int64),
        level_code=level_code,
        level_branch=level_branch.astype(np.int64),
    )
    return with_splits(tree, ranges)
