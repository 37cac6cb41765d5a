"""Growing with directions. The top is grown a depth at a time, to make its bounds as wide as can be."""

from dataclasses import replace

import numpy as np

from learners.support.arrays import Ints
from learners.support.progress import Progress, part, unwatched
from learners.tree.assembling import Assembler
from learners.tree.directions import Bounds, Directions
from learners.tree.kernel_inputs import most_branches
from learners.tree.kernels import buffers
from learners.tree.kernels.buffers import GrowerParams, Workspace
from learners.tree.presort import SortedRows
from learners.tree.scheduler import Grown, grow_pieces, root_of, workspace

STAGES = 4
MOST_GROWING = 128  # nodes whose bounds are worked out together
_DISCOUNT = 0.5
_TRIAL_ROWS = 4000
_TRIAL_DEPTH = 4
_WORTH_A_DISCOUNT = 0.96


def _with_discount(space: Workspace, assemble: Assembler, bounds: Bounds) -> GrowerParams:
    """A split on a column with a direction bounds everything below it, so it can pay to take others first.

    That is tried on some of the rows, by counting such a split at half its merit.
    """
    params = assemble.params
    if params.directions.all() or not params.directions.any() or params.max_depth < 2:
        return params
    slots = len(space.spare)
    keep = np.random.default_rng(0).random(slots) * slots < _TRIAL_ROWS
    sample = SortedRows(np.arange(slots), space.entries).subset(keep)
    scale = float(keep.mean())
    small = params._replace(
        max_depth=min(params.max_depth, _TRIAL_DEPTH),
        min_leaf=max(params.min_leaf * scale, 1.0),
        min_split=max(params.min_split * scale, 2.0),
        min_weight=params.min_weight * scale,
        min_gain=params.min_gain * scale,
    )

    def impurity(discount: float) -> float:
        own = workspace(sample.entries.copy(), np.ascontiguousarray(space.facts[:, keep]))
        trial, branches = small._replace(discount=discount), most_branches(assemble.problem)
        grown = grow_pieces(own, trial, root_of(own, trial, bounds), branches, 1, unwatched)
        is_leaf = grown.records[:, buffers.FEATURE] < 0
        leaves, sums = grown.measures[is_leaf], np.concatenate(grown.sums, dtype=np.float64)[is_leaf]
        if params.regression:
            return float(leaves[:, buffers.NODE_SQUARES].sum())
        weight = leaves[:, buffers.NODE_WEIGHT]
        return float((weight - (sums**2).sum(axis=1) / weight).sum())

    pays = impurity(_DISCOUNT) < _WORTH_A_DISCOUNT * impurity(1.0)
    return params._replace(discount=_DISCOUNT) if pays else params


def grow_directed(
    space: Workspace,
    assemble: Assembler,
    directions: Directions,
    bounds: Bounds,
    threads: int,
    progress: Progress,
) -> Grown:
    problem, params = assemble.problem, _with_discount(space, assemble, bounds)
    branches = most_branches(problem)
    waiting, earlier = root_of(space, params, bounds), None
    # Fractional rows move to other workspaces, from which growing cannot be taken up again.
    for depth in range(1, 0 if params.fractional else min(params.max_depth, STAGES + 1)):
        stage = params._replace(max_depth=depth)
        grown = grow_pieces(space, stage, waiting, branches, threads, part(progress, 0, 0), earlier=earlier)
        tree, record, _, _ = assemble(replace(grown, sums=list(grown.sums)))
        nodes = np.flatnonzero(tree.stop == buffers.TOO_DEEP)
        if not len(nodes):
            return grown
        waiting, earlier = _taken_up(grown, record[nodes])
        if len(nodes) > MOST_GROWING:
            break
        waiting.view(np.float64)[:, buffers.LOW :] = directions.bounds(tree, problem.schema, nodes, bounds)
    return grow_pieces(space, params, waiting, branches, threads, progress, earlier=earlier)


def _taken_up(grown: Grown, leaves: Ints) -> tuple[Ints, Grown]:
    """These leaves as waiting nodes, and the output without them."""
    kept = np.ones(len(grown.records), np.bool_)
    kept[leaves] = False
    records = grown.records.copy()
    records[1:, buffers.PARENT] = (np.cumsum(kept) - 1)[records[1:, buffers.PARENT]]
    evidence = grown.evidence[kept] if len(grown.evidence) else grown.evidence
    waiting = np.ascontiguousarray(records[leaves, : buffers.WAITING_FIELDS])
    return waiting, Grown(
        records[kept], grown.measures[kept], [np.concatenate(grown.sums)[kept]], grown.groups, evidence
    )
