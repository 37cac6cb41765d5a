"""The edits that change what the leaves predict, and leave the splits as they are."""

from dataclasses import replace
from typing import Any

import numpy as np

from learners.study.problems import build_problem
from learners.study.state import TreeState
from learners.study.steps import call
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.wording import counted


def with_line(state: TreeState, above: Ints) -> TreeState:
    """These leaves predict the event, and every other leaf the cheapest of the other classes.

    The other nodes take the side that their rate puts them on, so the line outlasts cuts and recounts.
    """
    target, event, leaves = state.target, state.event, state.pruned.leaf_nodes
    if event is None:
        raise Refusal("The line can be the tree's decision only where one class is the event.")
    if state.tree.fractional:
        raise Refusal("The line cannot be the decision of a tree that shares rows among its branches.")
    costs = 1 - np.eye(len(target.classes)) if target.costs is None else target.costs
    tally = state.tree.tally
    expected = (tally.counts * target.weight_by_class) @ costs
    expected[:, [event, *target.sealed]] = np.inf
    rates = (tally.counts[:, event] / tally.weight).round(12)
    is_above = rates >= rates[above].min(initial=np.inf)
    is_above[leaves] = np.isin(leaves, above)  # the line may part leaves that have the same rate
    labels = np.where(is_above, event, expected.argmin(axis=1))
    made = state.then(
        f"Line below {counted(len(above), 'segment')}", state.pruned, call("draw_line", above=above)
    )
    return replace(made, overrides=dict(enumerate(labels.tolist())))


def recosted(state: TreeState, costs: Any, class_weights: Any) -> TreeState:
    """With other error costs and class weights, as in Setup. Classes that were set by hand stay."""
    setup = replace(state.setup, costs=costs, class_weights=class_weights)
    if setup == state.setup:
        return state
    partition = replace(state.partition)  # a new one, since the old folds no longer hold
    problem = build_problem(state.dataset, replace(setup, task=state.target.task), partition)[0]
    tree = replace(state.base.tree, target=problem.target)
    base = replace(
        state.base, tree=tree, problem=problem, partition=partition, as_grown=False, routed_like=state.base
    )
    step = call("set_costs", costs=costs, class_weights=class_weights)
    return replace(state.then("New costs", state.pruned, step), setup=setup, base=base)
