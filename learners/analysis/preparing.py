"""Work done ahead on a job's thread, so that the window never waits for it or for the compiler."""

from learners.analysis.breaking import breaks_by_leaf
from learners.analysis.curves import curves_of
from learners.analysis.layout import tidy_positions
from learners.evaluation.pricing import Pricing
from learners.pruning.settings import Pruning
from learners.study.state import TreeState


def prepared(state: TreeState, pruning: Pruning) -> TreeState:
    """The state, having worked out once all that the views will ask of it."""
    pricing = Pricing(state.scored, pruning, event=state.event)
    pricing.figures(state.pruned)
    curves_of(state.scored, pruning.sequence_risk)
    state.pruned.best(pricing.criteria["aic"].costs)
    if state.scored.validation:
        state.scored.validation.interval(state.pruned)
    breaks_by_leaf(state.scored, state.pruned)
    tidy_positions(state.tree.parent[state.tree.depth < 1])
    return state
