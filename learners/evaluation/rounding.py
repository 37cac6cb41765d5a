"""Rounding a tree's thresholds further, as far as cross-validation cannot tell the difference.

A threshold may move past a share of its smaller branch's rows. Each fold's tree is brought to the same size
and rounded at each of a few shares, and the largest share whose held-out Brier score holds up is taken.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learners.evaluation.brier import by_brier
from learners.evaluation.cross_validation import NEAR_LOWEST, grow_fold
from learners.evaluation.recipe import Recipe
from learners.evaluation.resampling import Fold
from learners.evaluation.scorecard import Scorecard
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.cuts import Pruned
from learners.pruning.node_statistics import NodeStatistics
from learners.pruning.refitting import refit
from learners.pruning.sizes import with_leaves
from learners.support.arrays import Floats
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched
from learners.tree.problem import Problem
from learners.tree.splits import Split, with_splits
from learners.tree.thresholds import is_date, resolutions, roundest
from learners.tree.tree import RANGES, THRESHOLD

_SHARES = (0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True, eq=False)
class Rounding:
    """A tree with rounder thresholds, and what that costs.

    Attributes
    ----------
    pruned : Pruned
        The tree, recounted.
    moves : list of (column, old threshold, new threshold)
    brier_before, brier_after, standard_error : float
        The cross-validated Brier score of trees of this size, and the standard error of the change.
    """

    pruned: Pruned
    moves: list[tuple[int, float, float]]
    brier_before: float
    brier_after: float
    standard_error: float


def _rounder(problem: Problem, split: Split, values: Floats, unit: float, share: float) -> Split:
    """`values` are the node's known ones, sorted."""
    old = np.array(split.finite_thresholds)
    below = np.searchsorted(values, old, side="right")
    sizes = np.diff(below, prepend=0, append=len(values))
    if not len(old) or not sizes.all():
        return split
    reach = (share * np.minimum(sizes[:-1], sizes[1:])).astype(np.int64)
    least, limit = values[below - 1 - reach], values[below + reach]
    if not np.isfinite([least, limit]).all():
        return split
    units, dates = np.full(len(old), unit), is_date(problem, np.full(len(old), split.column))
    # A gap in the values is no reason to move far from its middle.
    least = np.maximum(least, old - np.maximum(values[below - 1] - least, np.abs(old) * share))
    most = np.minimum(
        limit - (limit - least) * 1e-9, old + np.maximum(limit - values[below], np.abs(old) * share)
    )
    new = roundest(old, least, most, units, dates)
    new = np.where((values[below - 1 - reach] <= new) & (new < limit), new, old)
    return replace(split, thresholds=(*new.tolist(), *split.thresholds[len(old) :]))


def _rounded_splits(pruned: Pruned, training: Scorecard, share: float) -> dict[int, Split]:
    """The splits that change, by node. Locked ones stay."""
    tree, problem = pruned.tree, training.problem
    nodes = np.setdiff1d(pruned.split_nodes, pruned.locked)
    nodes = nodes[np.isin(tree.test[nodes], (THRESHOLD, RANGES))]
    units = resolutions(problem, tree.feature[nodes], training.rows)
    rows, starts = training.rows_by_node
    changed = {}
    for node, unit in zip(nodes.tolist(), units.tolist(), strict=True):
        split = Split.at(tree, node)
        values = np.sort(problem.values[split.column][rows[starts[node] : starts[tree.end[node]]]])
        if (rounder := _rounder(problem, split, values[~np.isnan(values)], unit, share)) != split:
            changed[node] = rounder
    return changed


def _recounted(pruned: Pruned, training: Scorecard, splits: dict[int, Split]) -> Pruned:
    if not splits:
        return pruned
    return refit(replace(pruned, tree=with_splits(pruned.tree, splits)), training.problem, training.rows)


def _within_smallest_leaf(
    scored: ScoredTree, pruned: Pruned, shares: tuple[float, ...]
) -> tuple[dict[int, Split], Pruned]:
    """Rounded by the last share, except that the split nearest above a leaf left too small takes a lesser."""
    choices: dict[int, list[Split]] = {}
    for share in shares:
        for node, split in _rounded_splits(pruned, scored.training, share).items():
            choices.setdefault(node, []).append(split)
    least = np.minimum(pruned.tree.tally.rows[pruned.leaf_nodes], scored.smallest_leaf) - 1e-6
    while True:
        splits = {node: own[-1] for node, own in choices.items() if own}
        rounded = _recounted(pruned, scored.training, splits)
        if rounded.leaves != pruned.leaves:
            return splits, rounded
        small = pruned.leaf_nodes[rounded.tree.tally.rows[rounded.leaf_nodes] < least]
        blamed = {max(splits.keys() & pruned.tree.path(leaf).tolist(), default=-1) for leaf in small} - {-1}
        if not blamed:
            return splits, rounded
        for node in blamed:
            choices[node].pop()


def _fold_losses(recipe: Recipe, leaves: int, fold: Fold, progress: Progress) -> Floats:
    """For no rounding and each share: the sums of weight, of loss, and of its squared change."""
    sequence, training, _ = grow_fold(fold, recipe, "brier", part(progress, 0, 0.5))
    tree, problem = sequence.tree, fold.problem
    risk = NodeStatistics.of(tree, recipe.growth, problem).risk("brier")
    sized = with_leaves(Pruned.whole(tree), risk, leaves, part(progress, 0.5, 0.6)).alone()
    training = Scorecard(sized.tree, problem, training.rows, trained_on=True)
    trees = [
        sized,
        *(_recounted(sized, training, _rounded_splits(sized, training, share)) for share in _SHARES),
    ]
    cards = [by_brier(Scorecard(one.tree, problem, fold.tested)) for one in trees]
    losses = np.array([card.row_losses(one) for card, one in zip(cards, trees, strict=True)])
    weights = cards[0].weights
    squares = (losses - losses[0]) ** 2 @ weights * weights.sum() / cards[0].effective_rows
    return np.stack((np.full(len(trees), weights.sum()), losses @ weights, squares))


def round_further(scored: ScoredTree, pruned: Pruned, progress: Progress = unwatched) -> Rounding:
    """The tree with its thresholds as round as cross-validation allows. It keeps all of its leaves."""
    if not scored.plan.is_possible:
        raise Refusal("Rounding is checked by cross-validation, and there are too few rows for folds.")
    work = partial(_fold_losses, scored.recipe, pruned.leaves)
    weight, loss, squares = np.sum(list(scored.plan.run(work, scored.n_jobs, part(progress, 0, 0.9))), axis=0)
    scores, margins = loss / weight, np.sqrt(squares) / weight
    holds_up = scores <= scores[0] * (1 + 1e-9) + np.minimum(margins, NEAR_LOWEST * scores[0])
    for level in np.flatnonzero(holds_up)[:0:-1].tolist():
        progress(0.95)
        splits, rounded = _within_smallest_leaf(scored, pruned, _SHARES[:level])
        keeps_directions = len(scored.breaks(rounded)) <= len(scored.breaks(pruned))
        if splits and rounded.leaves == pruned.leaves and keeps_directions:
            moves = [
                (split.column, old, new)
                for node, split in splits.items()
                for old, new in zip(Split.at(pruned.tree, node).thresholds, split.thresholds, strict=True)
                if old != new
            ]
            return Rounding(rounded, moves, float(scores[0]), float(scores[level]), float(margins[level]))
    return Rounding(pruned, [], float(scores[0]), float(scores[0]), 0.0)
