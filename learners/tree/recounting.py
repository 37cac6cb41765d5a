"""Counting other rows through a tree, without changing its shape or where any row goes.

A node that no row reaches keeps its place. It has 0 rows and a vanishing part of its earlier weight, so it
still predicts what it did and counts for nothing in any total.
"""

from dataclasses import replace

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, unwatched
from learners.tree.problem import Problem
from learners.tree.routing import tally_at_leaves
from learners.tree.splits import Split, with_splits
from learners.tree.tree import Tally, Tree

_VANISHING = 1e-12  # of an average row's weight, for an empty node that once had every row


def recount(tree: Tree, problem: Problem, rows: Ints, progress: Progress = unwatched) -> Tree:
    """The tree with the tally of these rows. Its columns, categories and classes must be the problem's."""
    distinct = np.zeros(len(tree), np.int64)
    met: dict[int, Floats] = {}  # the values that reach each split but that it names no branch for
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
        distinct[node] = len(np.unique(values[~gaps]))
        met[node] = np.unique(values[branch < 0])
        branch[branch < 0] = tree.branch[tree.heaviest_child[node]]
        children = tree.children(node)
        parts = np.zeros(len(children))
        if tree.fractional and gaps.any():
            weights = problem.weights_times(problem.target.split_weights, here) * shares
            known = np.bincount(branch[~gaps], weights[~gaps], len(children))
            parts[:] = known if known.any() else tree.tally.weight[children]
            parts /= parts.sum()
            branch[gaps] = -1
        for place, child in enumerate(children.tolist()):
            taken = (branch == place) | (gaps if parts[place] else False)
            waiting[child] = here[taken], shares[taken] * np.where(branch[taken] < 0, parts[place], 1)
    tally = tally_at_leaves(tree, problem, *map(np.concatenate, zip(*arrivals, strict=True)))
    counted = replace(tree, tally=_with_empty_nodes(tally, tree), distinct=distinct)
    return with_splits(counted, _pinned(tree, counted, problem, met))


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


def _pinned(before: Tree, after: Tree, problem: Problem, met: dict[int, Floats]) -> dict[int, Split]:
    """Gaps and unnamed categories take the heaviest branch, which may now be another. So they are named."""
    splits = {}
    for node, values in met.items():
        has_changed = after.heaviest_child[node] != before.heaviest_child[node]
        if not (has_changed or len(values)):
            continue
        split, heaviest = Split.at(before, node), int(before.branch[before.heaviest_child[node]])
        if split.gap_branch is None and not before.fractional and (has_changed or np.isnan(values).any()):
            split = replace(split, gap_branch=heaviest)
        if split.groups:
            codes = np.arange(float(len(problem.schema[split.column].levels))) if has_changed else values
            unnamed = codes[~np.isnan(codes) & (split.branch_of(codes) < 0)].astype(np.int64)
            groups = list(split.groups)
            groups[heaviest] = tuple(sorted((*groups[heaviest], *unnamed.tolist())))
            split = replace(split, groups=tuple(groups))
        splits[node] = split
    return splits
