"""Counting other rows through a tree, without changing its shape or where any row goes.

A node that no row reaches keeps its place. It has 0 rows and a vanishing part of its earlier weight, so it
still predicts what it did and counts for nothing in any total.
"""

from dataclasses import replace

import numpy as np

from learners.support.arrays import Ints
from learners.support.progress import Progress, unwatched
from learners.tree.problem import Problem
from learners.tree.routing import route, tally_at_leaves
from learners.tree.splits import Split
from learners.tree.tree import EACH_LEVEL, GROUPS, Tally, Tree

_CELLS_AT_ONCE = 1_000_000
_VANISHING = 1e-12  # of an average row's weight, for an empty node that once had every row


def recount(tree: Tree, problem: Problem, rows: Ints, progress: Progress = unwatched) -> Tree:
    """The tree with the tally of these rows. Its columns, categories and classes must be the problem's.

    Each test keeps the number of values that it was chosen among.
    """
    progress(0)
    if tree.fractional:
        rows, leaves, shares = _shared_out(tree, problem, rows, progress)
    else:
        leaves, shares = route(tree, problem.values, rows), np.ones(len(rows))
    counted = replace(
        tree, tally=_with_empty_nodes(tally_at_leaves(tree, problem, rows, leaves, shares), tree)
    )
    return _pinned(tree, counted, problem, rows, leaves)


def _shared_out(tree: Tree, problem: Problem, rows: Ints, progress: Progress) -> list[np.ndarray]:
    """The rows that arrive at leaves, those leaves, and how much of each row. Gaps follow the known rows."""
    arrivals = []
    waiting = {0: (rows, np.ones(len(rows)))}
    for node in range(len(tree)):
        progress(node / len(tree))
        here, shares = waiting.pop(node)
        if tree.is_leaf[node]:
            arrivals.append((here, np.full(len(here), node), shares))
            continue
        values = problem.values[tree.feature[node]][here]
        gaps = np.isnan(values)
        branch = Split.at(tree, node).branch_of(values)
        branch[branch < 0] = tree.branch[tree.heaviest_child[node]]
        children = tree.children(node)
        weights = problem.weights_times(problem.target.split_weights, here) * shares
        known = np.bincount(branch[~gaps], weights[~gaps], len(children))
        parts = known if known.any() else tree.tally.weight[children]
        for place, child in enumerate(children.tolist()):
            taken = np.where(gaps, parts[place] > 0, branch == place)
            waiting[child] = here[taken], shares[taken] * np.where(gaps[taken], parts[place] / parts.sum(), 1)
    return list(map(np.concatenate, zip(*arrivals, strict=True)))


def _with_empty_nodes(tally: Tally, before: Tree) -> Tally:
    empty, old = tally.weight == 0, before.tally
    weight = old.weight / old.weight[0] * _VANISHING * tally.weight[0] / tally.rows[0]
    counts = tally.counts
    if counts.size:
        mix = old.counts[empty] * np.sign(counts[0])  # a class that has gone cannot be predicted
        mix[~mix.any(axis=1)] = counts[0]
        counts = counts.copy()
        counts[empty] = mix * (weight[empty] / mix.sum(axis=1))[:, None]
    return replace(
        tally,
        weight=np.where(empty, weight, tally.weight),
        counts=counts,
        mean=np.where(empty, old.mean, tally.mean),
    )


def _pinned(before: Tree, after: Tree, problem: Problem, rows: Ints, leaves: Ints) -> Tree:
    """Gaps and unnamed categories take the heaviest branch, which may now be another. So they are named."""
    has_changed = after.heaviest_child != before.heaviest_child
    heaviest = before.branch[before.heaviest_child]
    meets_gaps = np.zeros(len(before), np.bool_)
    named = []
    for column in np.unique(before.feature[~before.is_leaf]).tolist():
        nodes, values = np.flatnonzero(before.feature == column), problem.values[column].take(rows)
        gaps = np.isnan(values)
        with_gaps = np.append(0, np.cumsum(np.bincount(leaves[gaps], minlength=len(before))))
        meets_gaps[nodes] = with_gaps[before.end[nodes]] > with_gaps[nodes]
        if levels := len(problem.schema[column].levels):
            # For each category, the leaves that it reaches lie in a run of these keys.
            keys = values[~gaps].astype(np.int64) * len(before) + leaves[~gaps]
            keys.sort()
            starts = np.arange(levels) * len(before)
            for some in np.array_split(nodes, len(nodes) * levels // _CELLS_AT_ONCE + 1):
                first, end = (np.searchsorted(keys, starts + at[:, None]) for at in (some, before.end[some]))
                place, code = np.nonzero((end > first) | has_changed[some, None])
                own = before.feature[before.level_node] == column
                known = before.level_node[own] * levels + before.level_code[own].astype(np.int64)
                is_new = ~np.isin(some[place] * levels + code, known)
                node = some[place[is_new]]
                named.append((node, code[is_new], heaviest[node]))
    pins_gaps = (has_changed | meets_gaps) & (before.gap_branch < 0) & (not before.fractional)
    is_pinned = pins_gaps.copy()
    for node, _, _ in named:
        is_pinned[node] = True
    return replace(
        after.naming(named),
        gap_branch=np.where(pins_gaps, heaviest, before.gap_branch),
        test=np.where(is_pinned & (before.test == EACH_LEVEL), GROUPS, before.test),
    )
