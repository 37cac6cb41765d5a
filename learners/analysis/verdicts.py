"""Whether other trees are really better or worse than one, on the validation rows."""

from collections.abc import Sequence

import numpy as np

from learners.evaluation.scorecard import Scorecard
from learners.evaluation.significance import Verdict, compare_rows
from learners.study.state import TreeState


def compare_trees(reference: TreeState, others: Sequence[TreeState]) -> list[Verdict | None]:
    """On the validation rows. None unless both trees have the same rows and costs, and neither is tuned."""
    card = None if reference.tuned else reference.scored.validation

    def comparable(other: Scorecard | None) -> bool:
        if card is None or other is None or card.tree.target.name != other.tree.target.name:
            return False
        pairs = (
            (card.rows, other.rows),
            (card.y, other.y),
            (card.weights, other.weights),
            (card.problem.copies, other.problem.copies),
            (card.tree.target.costs, other.tree.target.costs),
        )
        return all(np.array_equal(one, two) for one, two in pairs)  # type: ignore[arg-type]

    cards = {
        at: tree.scored.validation
        for at, tree in enumerate(others)
        if comparable(tree.scored.validation) and not tree.tuned and not tree.same_tree(reference)
    }
    if card is None or not cards:
        return [None] * len(others)
    own, weights = card.independent_losses(reference.pruned)
    losses = [other.independent_losses(others[at].pruned)[0] for at, other in cards.items() if other]
    verdicts = dict(zip(cards, compare_rows(own, losses, weights, card.tree.target.measure), strict=True))
    return [verdicts.get(at) for at in range(len(others))]
