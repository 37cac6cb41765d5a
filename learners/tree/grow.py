"""Growing a tree.

Each column is sorted once (presort). The kernel then takes a node, scans every column for its best split,
and deals the node's rows to the children in sorted order, so that nothing is sorted again. It returns every
few milliseconds, and the scheduler hands the waiting nodes to threads. Here the nodes are put in preorder,
each threshold is placed between the two values that it parts, and the remaining stopping rules are applied.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from learners.support.arrays import Floats, Ints, Mask
from learners.support.progress import Progress, part, unwatched
from learners.support.threads import thread_count
from learners.tree.blocks import by_blocks
from learners.tree.growth import Growth, Randomization
from learners.tree.kernel_inputs import most_branches, set_up_kernel
from learners.tree.kernels import buffers
from learners.tree.kernels.buffers import GrowerParams, Output
from learners.tree.limits import TreeTooLarge
from learners.tree.preorder import preorder
from learners.tree.presort import SortedRows, presort
from learners.tree.problem import Problem
from learners.tree.routing import cells_of
from learners.tree.scheduler import grow_pieces
from learners.tree.stopping import apply_stopping_rules
from learners.tree.thresholds import place_thresholds
from learners.tree.tree import EACH_LEVEL, GROUPS, NO_TEST, THRESHOLD, Tally, Tree


def grow(
    problem: Problem,
    rows: Ints | SortedRows,
    growth: Growth,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
    shares: Floats | None = None,
    randomization: Randomization | None = None,
    omega: float = 0.5,
    training: Ints | None = None,
) -> Tree:
    """Grow a tree on these rows, which all weigh more than 0. SortedRows are used up.

    `shares` says how much of each row there is: a part of a fractional row, or a bootstrap's copies.
    `omega` is the pessimistic cost of a leaf, for the rule `min_pessimistic_gain`.
    To grow one branch of a tree, give that tree's rows as `training`, since some settings scale with them.
    """
    own_rows = rows.rows if isinstance(rows, SortedRows) else rows
    training = own_rows if training is None else training
    grow_with = partial(
        _grow, problem, n_jobs=n_jobs, progress=progress, shares=shares, randomization=randomization,
        omega=omega, training=training,
    )  # fmt: skip
    try:
        return grow_with(rows, growth)
    except TreeTooLarge:
        if growth.max_leaves is None:
            raise
    # The best-first tree is usually cut from the whole one. It can also be cut from the top part in which
    # every split reaches some gain, if that has enough leaves: best-first takes those splits before others.
    ordered = presort(problem, own_rows, n_jobs)
    for least_gain in _falling_gains(problem, own_rows, growth.min_gain):
        top = grow_with(ordered.copy(), replace(growth, min_gain=least_gain))
        if top.leaves == growth.max_leaves:
            return replace(
                top, stop=np.where(top.stop == buffers.TOO_LITTLE_GAIN, buffers.ENOUGH_LEAVES, top.stop)
            )
    return top


def _falling_gains(problem: Problem, rows: Ints, least: float) -> list[float]:
    """Minimum gains from about the root's impurity down to the least, which is the last."""
    impurity = float(problem.y[rows].var()) if problem.target.regression else 1.0
    gains = impurity / 2.0 ** np.arange(1, len(rows).bit_length() + 4)
    return [*gains[gains > least].tolist(), least]


def _grow(
    problem: Problem,
    rows: Ints | SortedRows,
    growth: Growth,
    n_jobs: int | None,
    progress: Progress,
    shares: Floats | None,
    randomization: Randomization | None,
    omega: float,
    training: Ints,
) -> Tree:
    growth.criterion_for(problem.target.regression)
    cells = cells_of(problem.values) if randomization and randomization.random_splits else None
    if not isinstance(rows, SortedRows) and cells:
        rows = SortedRows(rows, np.empty((len(problem.features), 0), np.int64))
    elif not isinstance(rows, SortedRows):
        rows = presort(problem, rows, n_jobs, part(progress, 0, 0.2))
    space, params, mean_weight = set_up_kernel(problem, rows, growth, shares, training, randomization)
    threads = thread_count(n_jobs, rows.entries.size)
    grown = grow_pieces(space, params, most_branches(problem), threads, part(progress, 0.2, 1), cells)

    nodes = preorder(grown.records[:, buffers.PARENT].copy(), grown.records[:, buffers.BRANCH].copy())
    records = grown.records.take(nodes, axis=0).T
    measures = grown.measures.take(nodes, axis=0).T
    grown = grown._replace(measures=np.empty(0))  # with many classes, it is as large as the tree
    tree = _assemble(problem, grown, nodes, records, params, _tally(problem, measures, mean_weight))
    numeric = np.flatnonzero(tree.test == THRESHOLD)
    if cells:
        tree.threshold[numeric] = measures[buffers.NODE_THRESHOLD][numeric]
    else:
        below, above = (records[side][numeric] for side in (buffers.ROW_BELOW, buffers.ROW_ABOVE))
        tree.threshold[numeric] = place_thresholds(
            problem, tree.feature[numeric], below, above, growth, rows.rows if params.c45 else training
        )
    evidence = grown.evidence[nodes] if params.keep_evidence else grown.evidence
    tree = replace(tree, fractional=growth.missing == "fractional")
    return apply_stopping_rules(
        tree, growth, omega, measures[buffers.NODE_GAIN], evidence, records[buffers.FEATURE]
    )


def _assemble(
    problem: Problem, grown: Output, nodes: Ints, records: Ints, params: GrowerParams, tally: Tally
) -> Tree:
    """The kernel's records as a tree, whose thresholds are still to be filled in."""
    places = np.empty_like(nodes)
    places[nodes] = np.arange(len(nodes))
    position = records[buffers.FEATURE].copy()  # -1 at a leaf, which picks the value appended here
    kinds = np.where(params.categorical, EACH_LEVEL if params.many_way else GROUPS, THRESHOLD)
    level_node = np.repeat(places, grown.records[:, buffers.LEVELS]) if len(grown.groups) else places[:0]
    by_node = np.argsort(level_node, kind="stable")
    return Tree(
        target=problem.target,
        tally=tally,
        parent=np.append(-1, places[records[buffers.PARENT][1:]]),
        test=np.append(kinds, NO_TEST)[position],
        feature=np.append(params.columns, -1)[position],
        threshold=np.full(len(nodes), np.nan),
        gap_branch=records[buffers.GAP_BRANCH].copy(),
        distinct=records[buffers.DISTINCT].copy(),
        stop=records[buffers.STOP].copy(),
        level_node=level_node[by_node],
        level_code=grown.groups[by_node, 0].astype(np.float64),
        level_branch=grown.groups[by_node, 1],
    )


def _tally(problem: Problem, measures: Floats, mean_weight: float) -> Tally:
    """The kernel's sums, back in plain row weights."""
    rows = measures[buffers.NODE_ROWS].copy()
    weight = measures[buffers.NODE_WEIGHT] * mean_weight
    if problem.target.regression:
        squares = measures[buffers.NODE_SQUARES] * mean_weight
        return Tally(rows, weight, np.zeros((len(rows), 0)), measures[buffers.SUMS].copy(), squares)
    counts = np.zeros((len(rows), len(problem.target.classes)))
    counts[:, problem.target.learnable] = measures[buffers.SUMS :].T
    scale = mean_weight / problem.target.split_weights
    if (scale != 1).any():
        counts *= scale
        np.rint(counts, out=counts, where=by_blocks(_nearly_whole, counts))
        weight = counts.sum(axis=1)
    return Tally(rows, weight, counts, np.zeros(len(rows)), np.zeros(len(rows)))


def _nearly_whole(counts: Floats) -> Mask:
    return np.abs(counts - counts.round()) <= 1e-9 * counts
