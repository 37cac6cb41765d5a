"""Driving the kernel that sends rows down a tree whose shape can change."""

import numpy as np

from learners.pruning.cuts import Pruned
from learners.pruning.kernels import raising as kernels
from learners.pruning.kernels.raising import Arena, Log, Shape
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress
from learners.tree.problem import Problem
from learners.tree.routing import cells_of
from learners.tree.tree import EACH_LEVEL, RANGES, Tree

_BUDGET = 2_000_000  # rows moved between chances to cancel


def shape_of(pruned: Pruned) -> Shape:
    tree = pruned.tree
    heaviest = tree.branch[tree.heaviest_child]
    many_way = tree.test == EACH_LEVEL
    return Shape(
        feature=tree.feature,
        threshold=tree.threshold,
        many_way=many_way,
        has_ranges=tree.test == RANGES,
        child_start=tree.child_start,
        children=np.append(tree.child_list, 0),
        gap_branch=np.where(many_way | (tree.gap_branch >= 0), tree.gap_branch, heaviest),
        heaviest_branch=heaviest,
        level_start=tree.level_start,
        level_code=tree.level_code,
        level_branch=tree.level_branch,
        cut=pruned.is_cut.copy(),
        protected=pruned.protected,
    )


def empty_log(nodes: int, rows: int) -> Log:
    return Log(
        np.zeros(2, np.int64), np.empty((nodes, 4), np.int64), np.empty(rows, np.int64), np.empty(rows)
    )


def walk(
    tree: Tree, problem: Problem, rows: Ints, weights: Floats, shape: Shape, stage: int, log: Log,
    bound: tuple[float, float, bool, float], progress: Progress,
) -> None:  # fmt: skip
    keys = 2 + max(int(tree.branches.max()), *(len(column.levels) for column in problem.schema))
    frames = np.zeros((keys + 64, kernels.FRAME_FIELDS), np.int64)
    frames[0, [kernels.SLOT, kernels.END, kernels.STAGE]] = len(shape.children) - 1, len(rows), stage
    arena = Arena(
        rows.copy(),
        weights.copy(),
        np.empty(len(rows), np.int64),
        frames,
        np.zeros((len(frames), 3)),
        np.zeros(max(len(problem.target.classes), 1)),
        np.zeros(keys, np.int64),
        np.zeros(keys),
        np.empty(keys, np.int64),
    )
    y = np.zeros(len(problem.y)) if problem.target.regression else problem.y
    top = 0
    outcome = kernels.PAUSED
    calls = 0
    while outcome != kernels.DONE:
        progress(calls / (calls + 1 + len(rows) / 20_000))  # the total work is not known in advance
        top, outcome = kernels.prune_and_raise(
            top, _BUDGET, cells_of(problem.values), y, shape, arena, log, tree.fractional, *bound
        )
        calls += 1
        if outcome == kernels.NEEDS_ROOM:
            short = ("frames", "sums") if top + keys + 2 >= len(arena.frames) else ("rows", "weights", "keys")
            arena = arena._replace(**{name: np.concatenate([getattr(arena, name)] * 2) for name in short})
