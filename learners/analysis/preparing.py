"""Work done on a job's thread so that the UI thread never waits for it, or for the compiler."""

from learners.analysis.curves import curves_of
from learners.analysis.layout import tidy_positions
from learners.pruning.settings import Pruning
from learners.reports.figures import figures_of
from learners.study.state import TreeState


def prepared(state: TreeState, pruning: Pruning) -> TreeState:
    """The step, having worked out once all that the views will ask of it."""
    figures_of(state.scored, state.pruned, pruning)
    curves_of(state.scored, pruning.risk)
    state.pruned.best(state.scored.criterion("aic", pruning).costs)
    if state.scored.validation:
        state.scored.validation.interval(state.pruned)
    state.scored.tree.depth, state.scored.tree.branch  # noqa: B018
    tidy_positions(state.scored.tree.parent[:1])
    return state
