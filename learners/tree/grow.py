"""Growing a tree: set the kernel's rules, run it, and put its nodes in preorder."""

from dataclasses import replace

import numpy as np

from learners.arrays import Floats, Ints
from learners.data.schema import Kind
from learners.errors import Refusal
from learners.progress import Progress, part, unwatched
from learners.threads import thread_count
from learners.tree.growth import Growth
from learners.tree.kernels import buffers
from learners.tree.kernels.buffers import Output, Rules
from learners.tree.preorder import preorder
from learners.tree.presort import SortedRows, presort
from learners.tree.problem import Problem
from learners.tree.scheduler import grow_pieces, workspace
from learners.tree.stopping import apply_stopping_rules
from learners.tree.thresholds import midpoints, snapped
from learners.tree.tree import EACH_LEVEL, GROUPS, NO_TEST, THRESHOLD, Tally, Tree

_IMPURITIES = {
    "gini": buffers.SQUARES,
    "squared_error": buffers.SQUARES,
    "entropy": buffers.ENTROPY,
    "gain_ratio": buffers.ENTROPY,
    "misclassification": buffers.MISCLASSIFIED,
}
_MANY_VALUED = 0.3  # levels per row at which C4.5 leaves a column out of the average gain


def grow(
    problem: Problem,
    rows: Ints | SortedRows,
    growth: Growth,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
) -> Tree:
    """Grow a tree on these rows, which all weigh more than 0. SortedRows are used up."""
    criterion = growth.criterion_for(problem.target.regression)
    if not isinstance(rows, SortedRows):
        rows = presort(problem, rows, n_jobs, part(progress, 0, 0.2))
    count = len(rows.rows)
    if count == 0:
        raise Refusal("There are no training rows to grow a tree on.")

    # The kernel's tolerances and C4.5's rules speak of rows, so its weights average 1.
    weights = problem.weights_times(problem.target.emphasis, rows.rows)
    mean_weight = weights.mean()
    facts = np.stack((rows.rows, problem.answers[rows.rows], weights / mean_weight, np.ones(count)))
    rules = _rules(problem, rows, facts, growth, criterion)
    most_branches = 2 + max((len(problem.schema[column].levels) for column in problem.features), default=0)
    threads = thread_count(n_jobs, rows.entries.size)
    grown = grow_pieces(workspace(rows.entries, facts), rules, most_branches, threads, part(progress, 0.2, 1))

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


def _rules(problem: Problem, rows: SortedRows, facts: Floats, growth: Growth, criterion: str) -> Rules:
    target, count, c45 = problem.target, len(rows.rows), growth.algorithm == "c45"
    categorical = np.array([problem.schema[c].kind == Kind.CATEGORICAL for c in problem.features], np.bool_)
    many_valued = np.zeros(len(categorical), np.bool_)
    if c45:
        for position in np.flatnonzero(categorical):
            codes = rows.entries[position] >> buffers.SLOT_BITS
            levels = np.count_nonzero(np.diff(codes, append=buffers.GAP))
            many_valued[position] = levels > _MANY_VALUED * count - buffers.C45_EPSILON
    whole = np.arange(count + 1.0 if _IMPURITIES[criterion] == buffers.ENTROPY else 1.0)
    has_gaps = bool((rows.entries[:, -1] >> buffers.SLOT_BITS == buffers.GAP).any())
    fractional = growth.missing == "fractional" and has_gaps
    depths = (count, growth.max_depth, growth.max_leaves)  # K leaves are at most K − 1 deep
    return Rules(
        impurity=_IMPURITIES[criterion],
        by_ratio=criterion == "gain_ratio",
        many_way=growth.algorithm != "cart",
        c45=c45,
        fractional=fractional,
        regression=target.regression,
        unit_weights=not fractional and bool((facts[buffers.WEIGHT] == 1).all()),
        keep_evidence=growth.significance is not None,
        width=len(target.classes) or 1,
        classes_present=int(np.count_nonzero(np.bincount(facts[buffers.ANSWER].astype(np.int64))))
        if c45
        else 1,
        max_depth=min(int(depth) for depth in depths if depth is not None),
        min_leaf=float(growth.min_leaf),
        min_weight=float(growth.min_leaf_weight) * count,
        min_split=float(max(growth.min_split, 2 * growth.min_leaf)),
        min_gain=float(growth.min_gain) * count * (1 - 1e-12),
        categorical=categorical,
        averaged=~many_valued | many_valued.all(),
        n_log_n=whole * np.log2(np.maximum(whole, 1)),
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
    threshold[numeric] = midpoints(
        problem.values[feature[numeric], records[numeric, buffers.ROW_BELOW]],
        problem.values[feature[numeric], records[numeric, buffers.ROW_ABOVE]],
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
