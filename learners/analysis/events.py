"""The event class: which classes can be chosen as it, and its rate in leaves and categories."""

from learners.study.draft import Draft
from learners.study.problems import nameable_classes
from learners.study.state import TreeState
from learners.support.arrays import Floats, ratio
from learners.support.errors import Refusal


def has_same_classes(draft: Draft, state: TreeState | None) -> bool:
    """Whether the next tree will predict the classes that this one does."""
    if state is None or draft.regression or state.target.regression:
        return False
    return draft.dataset is state.dataset and draft.setup.target == state.setup.target


def possible_events(draft: Draft, state: TreeState | None) -> tuple[str, ...]:
    """The classes on offer. There are none for a number, or for a column that cannot be a target."""
    if state and has_same_classes(draft, state):
        return tuple(state.target.known_classes)
    try:
        return () if draft.regression else nameable_classes(draft.dataset, draft.setup)
    except Refusal:
        return ()


def event_rates(counts: Floats, event: int) -> Floats:
    """The event's share of each line of `counts`, which is [line, class]. NaN for a line with no rows."""
    return ratio(counts[:, event], counts.sum(axis=1))
