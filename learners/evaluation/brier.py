"""The Brier score: the squared error of a tree's probabilities.

Unlike the error rate, it sees a split that moves a rate from 3% to 31%. Classes count as they do in split
search, so with class weights or error costs it judges the probabilities where those make them matter.
"""

from dataclasses import dataclass

import numpy as np

from learners.evaluation.scorecard import Scorecard
from learners.pruning.cuts import NodeCosts, Pruned
from learners.pruning.sequence import PruningSequence
from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.tree.blocks import by_blocks
from learners.tree.problem import Target


def _class_losses(target: Target, outputs: Floats) -> Floats:
    """[output, actual class]: what each row of probabilities loses on a row of each class."""
    weighted = outputs * target.split_weights
    total = weighted.sum(axis=1, keepdims=True)
    weighted /= np.where(total > 0, total, 1)
    return target.brier_scale * (1 + (weighted**2).sum(axis=1, keepdims=True) - 2 * weighted)


@dataclass(frozen=True, eq=False)
class BrierCard(Scorecard):
    """A Scorecard whose error is the Brier score."""

    def _loss_on(self, counts: Floats) -> Floats:
        target = self.tree.target
        return by_blocks(
            lambda own, outputs: (own * _class_losses(target, outputs)) @ target.split_weights,
            counts,
            self.tree.outputs,
        )

    @cached_property
    def _whole_loss(self) -> Floats:
        return self._loss_on(self._whole_tally.counts)

    @cached_property
    def node_weight(self) -> Floats:
        return self.tally.counts @ self.tree.target.split_weights

    @cached_property
    def node_loss(self) -> Floats:
        return self._loss_on(self.tally.counts) / self.node_weight[0]

    @cached_property
    def weights(self) -> Floats:
        return self.problem.weights_times(self.tree.target.split_weights, self.rows)

    def row_losses(self, pruned: Pruned) -> Floats:
        leaves, place = np.unique(self.leaves_of_rows(pruned), return_inverse=True)
        losses = _class_losses(self.tree.target, self.tree.outputs[leaves])[place, self.y.astype(np.int64)]
        if len(self._shared_rows):
            losses[~self.tree.is_leaf[self._reached]] = self._losses(self._shared_rows, self._blended(pruned))
        return losses

    def _losses(self, rows: Ints, outputs: Floats) -> Floats:
        actual = self.problem.y[rows].astype(np.int64)
        return _class_losses(self.tree.target, outputs)[np.arange(len(rows)), actual]

    def _weighted_loss(self, rows: Ints, outputs: Floats) -> Floats:
        return self._losses(rows, outputs) * self.problem.weights_times(self.tree.target.split_weights, rows)


def by_brier(card: Scorecard) -> Scorecard:
    """The same rows, scored by the Brier score. For a numeric target that is the usual squared error."""
    if card.tree.target.regression:
        return card
    return BrierCard(card.tree, card.problem, card.rows, card.trained_on, routed_like=card)


def variance_along(card: Scorecard, sequence: PruningSequence) -> Floats:
    """At each step, the variance that its splits give to the sum of these rows' weighted Brier losses.

    What one split changes in a row's loss is all but uncorrelated with what another does. So between any two
    steps, the variance of the row-by-row difference is the difference of these.
    """
    tree, tally, target = card.tree, card.tally, card.tree.target
    parent = np.maximum(tree.parent, 0)

    def for_classes(counts: Floats, nodes: Ints) -> Floats:
        own, above = (_class_losses(target, tree.outputs[one]) for one in (nodes, parent[nodes]))
        return (counts * (own - above) ** 2) @ target.split_weights**2

    if target.regression:
        own, above = tree.tally.mean, tree.tally.mean[parent]
        about_middle = tally.squares + tally.weight * (tally.mean - (own + above) / 2) ** 2
        squares = 4 * (own - above) ** 2 * about_middle
    else:
        squares = by_blocks(for_classes, tally.counts, np.arange(len(tree)))
    costs = NodeCosts(np.zeros(len(tree)), tree.sum_children(squares))
    return sequence.totals(costs) * (tally.weight[0] / card.real_rows)
