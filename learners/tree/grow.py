"""Growing a tree: run the kernel, and put its nodes in preorder."""

from dataclasses import replace

import numpy as np

from learners.arrays import Floats, Ints
from learners.progress import Progress, part, unwatched
from learners.threads import thread_count
from learners.tree.growth import Chance, Growth
from learners.tree.kernels import buffers
from learners.tree.kernels.buffers import Output, Rules
from learners.tree.preorder import preorder
from learners.tree.presort import SortedRows, presort
from learners.tree.problem import Problem
from learners.tree.routing import cells_of
from learners.tree.rules import most_branches, set_up_kernel
from learners.tree.scheduler import grow_pieces
from learners.tree.stopping import apply_stopping_rules
from learners.tree.thresholds import midpoints, snapped
from learners.tree.tree import EACH_LEVEL, GROUPS, NO_TEST, THRESHOLD, Tally, Tree


def grow(
    problem: Problem,
    rows: Ints | SortedRows,
    growth: Growth,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
    shares: Floats | None = None,
    chance: Chance | None = None,
) -> Tree:
    """Grow a tree on these rows, which all weigh more than 0. SortedRows are used up.

    `shares` says how much of each row there is: a part of a fractional row, or a bootstrap's copies.
    """
    growth.criterion_for(problem.target.regression)
    cells = cells_of(problem.values) if chance and chance.random_splits else None
    if not isinstance(rows, SortedRows) and cells:
        rows = SortedRows(rows, np.empty((len(problem.features), 0), np.int64))
    elif not isinstance(rows, SortedRows):
        rows = presort(problem, rows, n_jobs, part(progress, 0, 0.2))
    space, rules, mean_weight = set_up_kernel(problem, rows, growth, shares, chance)
    threads = thread_count(n_jobs, rows.entries.size)
    grown = grow_pieces(space, rules, most_branches(problem), threads, part(progress, 0.2, 1), cells)

    nodes = preorder(grown.records[:, buffers.PARENT].copy(), grown.records[:, buffers.BRANCH])
    tree = _assemble(problem, rows.rows, grown, nodes, rules, mean_weight)
    evidence = grown.evidence[nodes] if rules.keep_evidence else grown.evidence
    tree = replace(tree, fractional=growth.missing == "fractional")
    return apply_stopping_rules(
        tree,
        growth,
        grown.measures[nodes, buffers.NODE_GAIN],
        evidence,
        grown.records[nodes, buffers.FEATURE],
    )


def _assemble(
    problem: Problem, rows: Ints, grown: Output, nodes: Ints, rules: Rules, mean_weight: float
) -> Tree:
    records, places = grown.records[nodes], np.empty_like(nodes)
    places[nodes] = np.arange(len(nodes))
    position = records[:, buffers.FEATURE]  # -1 at a leaf, which picks the value appended here
    feature = np.array([*problem.features, -1])[position]
    kinds = np.where(rules.categorical, EACH_LEVEL if rules.many_way else GROUPS, THRESHOLD)
    test = np.append(kinds, NO_TEST)[position]

    threshold, numeric = np.full(len(nodes), np.nan), np.flatnonzero(test == THRESHOLD)
    random_splits = len(numeric) and records[numeric[0], buffers.ROW_BELOW] < 0
    threshold[numeric] = (
        grown.measures[nodes[numeric], buffers.NODE_THRESHOLD]
        if random_splits
        else midpoints(
            problem.values[feature[numeric], records[numeric, buffers.ROW_BELOW]],
            problem.values[feature[numeric], records[numeric, buffers.ROW_ABOVE]],
        )
    )
    for column in np.unique(feature[numeric]) if rules.c45 else ():
        uses = numeric[feature[numeric] == column]
        threshold[uses] = snapped(threshold[uses], problem.values[column][rows])

    level_node = np.repeat(places, grown.records[:, buffers.LEVELS])
    by_node = np.argsort(level_node, kind="stable")
    return Tree(
        target=problem.target,
        tally=_tally(problem, grown.measures[nodes], mean_weight),
        parent=np.concatenate(([-1], places[records[1:, buffers.PARENT]])),
        test=test,
        feature=feature,
        threshold=threshold,
        gap_branch=records[:, buffers.GAP_BRANCH].copy(),
        distinct=records[:, buffers.DISTINCT].copy(),
        stop=records[:, buffers.STOP].copy(),
        level_node=level_node[by_node],
        level_code=grown.groups[by_node, 0],
        level_branch=grown.groups[by_node, 1],
    )


def _tally(problem: Problem, measures: Floats, mean_weight: float) -> Tally:
    """The kernel's sums, back in plain row weights."""
    rows, sums, zeros = (
        measures[:, buffers.NODE_ROWS].copy(),
        measures[:, buffers.SUMS :],
        np.zeros(len(measures)),
    )
    if problem.target.regression:
        weight, squares = (
            measures[:, field] * mean_weight for field in (buffers.NODE_WEIGHT, buffers.NODE_SQUARES)
        )
        return Tally(rows, weight, np.zeros((len(rows), 0)), sums[:, 0].copy(), squares)
    counts = sums * (mean_weight / problem.target.emphasis)
    whole = np.round(counts)
    counts = np.where(np.abs(counts - whole) <= 1e-9 * whole, whole, counts)
    return Tally(rows, counts.sum(axis=1), counts, zeros, zeros)
