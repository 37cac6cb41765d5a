"""Subtree raising: a branch takes its parent's place, and receives all the parent's rows."""

from dataclasses import replace

import numpy as np

from learners.pruning.criteria import C45
from learners.pruning.cuts import Pruned
from learners.pruning.kernels.raising import FRESH
from learners.pruning.refitting import refit
from learners.pruning.walking import empty_log, shape_of, walk
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, unwatched
from learners.tree.problem import Problem


def prune_with_raising(
    pruned: Pruned, problem: Problem, rows: Ints, criterion: C45, progress: Progress = unwatched
) -> Pruned:
    """C4.5's pruning in full. If any subtree is raised, the cuts are over a new tree."""
    shape = shape_of(pruned)
    weights = problem.weights_times(problem.target.split_weights, rows)
    before = shape.children.copy()
    bound = (*criterion.bound, criterion.slack)
    walk(pruned.tree, problem, rows, weights / weights.mean(), shape, FRESH, empty_log(0, 0), bound, progress)
    pruned = replace(pruned, cuts=np.flatnonzero(shape.cut))
    if np.array_equal(before, shape.children):
        return pruned
    return refit(pruned, problem, rows, children=shape.children, progress=progress)


def raise_subtree(
    pruned: Pruned, problem: Problem, rows: Ints, node: int, progress: Progress = unwatched
) -> Pruned:
    """Put this node's subtree in its parent's place."""
    if node == 0 or pruned.ends_here[node]:
        raise Refusal("Only a split below the root can be raised into its parent's place.")
    children = shape_of(pruned).children
    children[children == pruned.tree.parent[node]] = node
    return refit(pruned, problem, rows, children=children, progress=progress)
