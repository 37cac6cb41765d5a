"""The one figure that stands for each node, and what cutting there would do to the error."""

from dataclasses import dataclass

import numpy as np

from learners.analysis.events import event_rates
from learners.pruning.cuts import NodeCosts
from learners.study.state import TreeState
from learners.support.arrays import Floats
from learners.tree.tree import Tally

_LEAST_SHARE = 0.01
_ENOUGH_ROWS = 50


@dataclass(frozen=True, eq=False)
class NodeRates:
    """By node: the event's rate, the mean of a number or, with no event, the predicted class's share.

    `validation` is None with no validation rows, and NaN at a node that none of them reaches.
    """

    training: Floats
    validation: Floats | None


def node_rates(state: TreeState) -> NodeRates:
    tree, held_out = state.tree, state.scored.validation

    def rates(tally: Tally) -> Floats:
        weight = np.where(tally.weight > 0, tally.weight, np.nan)
        if tree.target.regression:
            return np.where(tally.weight > 0, tally.mean, np.nan)
        if state.event is not None:
            return event_rates(tally.counts, state.event)
        return tally.counts[np.arange(len(tree)), tree.prediction.astype(np.int64)] / weight

    return NodeRates(rates(tree.tally), rates(held_out.tally) if held_out else None)


def rate_range(state: TreeState, rates: Floats) -> tuple[float, float]:
    """The lowest and highest in the current tree, leaving aside the extremes of tiny nodes."""
    rows = state.tree.tally.rows
    counted = rates[state.pruned.present & (rows >= min(_LEAST_SHARE * rows[0], _ENOUGH_ROWS))]
    return float(counted.min()), float(counted.max())


def error_changes(state: TreeState) -> Floats:
    """By split, how far cutting there alone raises the validation error or, failing that, the training error.

    It is an estimate if rows are shared among branches, since their answers blend several leaves.
    """
    loss = (state.scored.validation or state.scored.training).node_loss
    return -state.pruned.benefits(NodeCosts(loss, np.zeros(len(loss))))
