"""Giving a column a direction in a tree that is already grown."""

from dataclasses import replace

from learners.export.phrases import one_line, readable_class
from learners.study.state import TreeState
from learners.study.steps import call
from learners.tree.directions import with_event

_VERBS = {"up": "never falls", "down": "never rises"}


def direction_of(state: TreeState, column: int) -> str | None:
    return {1: "up", -1: "down"}.get(state.scored.directions.signs.get(column, 0))


def direction_about(regression: bool, event: str | None, direction: str | None) -> str:
    """What happens as the column rises, such as "rate of bad never falls"."""
    if direction is None:
        return "no direction"
    subject = "mean" if regression else "event rate" if event is None else f"rate of {one_line(event)}"
    return f"{subject} {_VERBS[direction]}"


def _event(state: TreeState) -> str | None:
    """The class that this tree's directions are about, or that a first one would be."""
    event = state.scored.directions.event if state.base.growth.monotone else state.event
    return None if event is None else state.target.classes[event]


def direction_in_words(state: TreeState, direction: str | None) -> str:
    event = _event(state)
    return direction_about(
        state.target.regression, event and readable_class(state.phrases.model, event), direction
    )


def with_direction(state: TreeState, column: int, direction: str | None) -> TreeState:
    """The same tree, with the column's direction "up", "down" or None.

    No split changes. Leaves that go against the direction are marked, and whatever is grown later keeps it.
    """
    if direction == direction_of(state, column):
        return state
    base, schema = state.base, state.dataset.schema
    monotone = {schema[other].name: direction_of(state, other) for other in base.directions.signs}
    monotone[schema[column].name] = direction
    growth = replace(base.growth, monotone={name: own for name, own in monotone.items() if own is not None})
    growth = with_event(growth, base.problem, base.partition.training, _event(state))
    base = replace(
        base,
        recipe=replace(base.recipe, growth=growth),
        partition=replace(base.partition),  # the folds are kept by partition, and must be grown again
        variance=base.statistics.variance if state.target.regression else None,
        as_grown=False,
        routed_like=base,
    )
    made = replace(state, base=base)
    return replace(
        made.then(
            f"{schema[column].name}: {direction_in_words(made, direction)}",
            made.pruned,
            call("set_direction", schema[column].name, direction),
        ),
        tuned=state.tuned,
    )
