"""Subtree raising: a branch takes its parent's place, and receives all the parent's rows."""

from dataclasses import replace

import numpy as np

from learners.arrays import Floats, Ints, Mask
from learners.data.schema import Kind
from learners.errors import Refusal
from learners.progress import Progress, unwatched
from learners.pruning.criteria import C45
from learners.pruning.cuts import Pruned
from learners.pruning.kernels import raising as kernels
from learners.pruning.kernels.raising import NEW, Arena, Log, Shape
from learners.tree.kernels import buffers
from learners.tree.preorder import preorder
from learners.tree.problem import Problem
from learners.tree.routing import cells_of, tally_at_leaves
from learners.tree.tree import EACH_LEVEL, GROUPS, NO_TEST, Tree

_BUDGET = 2_000_000  # rows moved between chances to cancel
_ANY_BOUND = (0.25, 0.0, True, 0.0)


def prune_with_raising(
    pruned: Pruned, problem: Problem, rows: Ints, criterion: C45, progress: Progress = unwatched
) -> Pruned:
    """C4.5's pruning in full. If any subtree is raised, the cuts are over a new tree."""
    shape = _shape(pruned)
    before = shape.children.copy()
    _walk(
        pruned.tree,
        problem,
        rows,
        shape,
        kernels.FRESH,
        _log(0, 0),
        (*criterion.bound, criterion.slack),
        progress,
    )
    if np.array_equal(before, shape.children):
        return Pruned(pruned.tree, np.flatnonzero(shape.cut))
    return _rebuild(pruned.tree, problem, rows, shape, progress)


def raise_subtree(
    pruned: Pruned, problem: Problem, rows: Ints, node: int, progress: Progress = unwatched
) -> Pruned:
    """Put this node's subtree in its parent's place."""
    if node == 0 or pruned.ends_here[node]:
        raise Refusal("Only a split below the root can be raised into its parent's place.")
    shape = _shape(pruned)
    shape.children[shape.children == pruned.tree.parent[node]] = node
    return _rebuild(pruned.tree, problem, rows, shape, progress)


def _shape(pruned: Pruned) -> Shape:
    tree = pruned.tree
    heaviest, many_way = tree.branch[tree.heaviest_child], tree.test == EACH_LEVEL
    return Shape(
        tree.feature,
        tree.threshold,
        many_way,
        tree.child_start,
        np.append(tree.child_list, 0),
        np.where(many_way | (tree.gap_branch >= 0), tree.gap_branch, heaviest),
        heaviest,
        tree.level_start,
        tree.level_code,
        tree.level_branch,
        pruned.is_cut.copy(),
    )


def _log(nodes: int, rows: int) -> Log:
    return Log(
        np.zeros(2, np.int64), np.empty((nodes, 4), np.int64), np.empty(rows, np.int64), np.empty(rows)
    )


def _weights(problem: Problem, rows: Ints) -> Floats:
    weights = problem.weights_times(problem.target.emphasis, rows)
    return weights / weights.mean()


def _walk(
    tree: Tree, problem: Problem, rows: Ints, shape: Shape, stage: int, log: Log,
    bound: tuple[float, float, bool, float], progress: Progress,
) -> None:  # fmt: skip
    keys = 2 + max(len(column.levels) for column in problem.schema)
    frames = np.zeros((keys + 64, kernels.FRAME_FIELDS), np.int64)
    frames[0, [kernels.SLOT, kernels.END, kernels.STAGE]] = len(shape.children) - 1, len(rows), stage
    arena = Arena(
        rows.copy(),
        _weights(problem, rows),
        np.empty(len(rows), np.int64),
        frames,
        np.zeros((len(frames), 3)),
        np.zeros(max(len(problem.target.classes), 1)),
        np.zeros(keys, np.int64),
        np.zeros(keys),
        np.empty(keys, np.int64),
    )
    answers = np.zeros(len(problem.answers)) if problem.target.regression else problem.answers
    top, outcome, calls = 0, kernels.PAUSED, 0
    while outcome != kernels.DONE:
        progress(calls / (calls + 1 + len(rows) / 20_000))  # the total work is not known in advance
        top, outcome = kernels.prune_and_raise(
            top, _BUDGET, cells_of(problem.values), answers, shape, arena, log, tree.fractional, *bound
        )
        calls += 1
        if outcome == kernels.NEEDS_ROOM:
            short = ("frames", "sums") if top + keys + 2 >= len(arena.frames) else ("rows", "weights", "keys")
            arena = arena._replace(**{name: np.concatenate([getattr(arena, name)] * 2) for name in short})


def _rebuild(old: Tree, problem: Problem, rows: Ints, shape: Shape, progress: Progress) -> Pruned:
    """The tree that `shape` describes, with the branches under its cuts kept for restoring."""
    uncut, sizes = shape._replace(cut=np.zeros(len(old), np.bool_)), _log(0, 0)
    _walk(old, problem, rows, uncut, kernels.TRIAL_FRESH, sizes, _ANY_BOUND, progress)
    log = _log(*sizes.used)
    _walk(old, problem, rows, uncut, kernels.TRIAL_FRESH, log, _ANY_BOUND, progress)

    parent, source, key, first = log.nodes.T.copy()
    key[(key == 0) & (old.test[source[parent]] == EACH_LEVEL)] = buffers.GAP  # gaps take the last branch
    siblings = np.lexsort((key[1:], parent[1:])) + 1
    branch = np.zeros(len(parent), np.int64)
    branch[siblings] = np.arange(len(siblings)) - np.searchsorted(parent[siblings], parent[siblings])
    nodes = preorder(parent, branch)
    places, counts = np.argsort(nodes), np.diff(first, append=len(log.rows))
    source, is_new = source[nodes], source[nodes] == NEW
    tree = replace(
        old,
        parent=np.append(-1, places[parent[nodes[1:]]]),
        test=np.where(is_new, NO_TEST, old.test[source]),
        feature=np.where(is_new, -1, old.feature[source]),
        threshold=np.where(is_new, np.nan, old.threshold[source]),
        stop=np.where(is_new, buffers.NEW_CATEGORY, old.stop[source]),
    )
    tree = _with_categories(tree, problem, shape, source, np.split(log.rows, first[1:]), nodes)

    node_of = np.repeat(places, counts)
    at_leaf: Mask = tree.is_leaf[node_of]
    full_weight = np.zeros(len(problem.answers))
    full_weight[rows] = _weights(problem, rows)
    shares = log.weights[at_leaf] / full_weight[log.rows[at_leaf]]
    tree = replace(tree, tally=tally_at_leaves(tree, problem, log.rows[at_leaf], node_of[at_leaf], shares))
    return Pruned(tree, np.flatnonzero(shape.cut[source] & ~is_new))


def _with_categories(
    tree: Tree, problem: Problem, shape: Shape, source: Ints, logged_rows: list[Ints], entry: Ints
) -> Tree:
    """Bring each test up to date with the values that now reach it."""
    distinct, gap_branch = np.zeros(len(tree), np.int64), np.full(len(tree), -1)
    levels = [np.empty((3, 0), np.int64)]
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        values = problem.values[tree.feature[node]][logged_rows[entry[node]]]
        gaps, was = np.isnan(values), source[node]
        present = np.unique(values[~gaps])
        distinct[node] = len(present)
        if gaps.any() and not tree.fractional:
            gap_branch[node] = len(present) if shape.many_way[was] else shape.gap_branch[was]
        if problem.schema[tree.feature[node]].kind == Kind.CATEGORICAL:
            codes, branches = present.astype(np.int64), np.arange(len(present))
            if tree.test[node] == GROUPS:
                span = slice(shape.level_start[was], shape.level_start[was + 1])
                branches = np.full(len(codes), shape.heaviest_branch[was])
                branches[np.searchsorted(codes, shape.level_code[span])] = shape.level_branch[span]
            levels.append(np.stack((np.full(len(codes), node), codes, branches)))
    level_node, level_code, level_branch = np.concatenate(levels, axis=1)
    return replace(
        tree,
        distinct=distinct,
        gap_branch=gap_branch,
        level_node=level_node,
        level_code=level_code,
        level_branch=level_branch,
    )
