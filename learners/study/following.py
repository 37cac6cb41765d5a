"""How the draft follows the steps of History, and the steps of its own that it has where there is no tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from learners.study.draft import Draft
from learners.study.state import TreeState


def followed(draft: Draft, last: TreeState | None, state: TreeState) -> Draft:
    """On arriving at another grown tree, its settings become those for the next.

    What has been changed for the next tree since the last one, such as an added file, is kept.
    """
    if last and state.partition is last.partition:
        if draft.setup.target == state.setup.target and state.setup.event != last.setup.event:
            return draft.changed(event=state.setup.event, monotone=_directions_for(draft, last, state))
        return draft
    if last is None or (draft.dataset, draft.setup) == (last.dataset, last.setup):
        draft = replace(draft, dataset=state.dataset, setup=state.setup)
    elif draft.dataset is last.dataset and _differ_by_chores(last, state):
        where = state.setup.where if draft.setup.where == last.setup.where else draft.setup.where
        draft = replace(draft, setup=replace(draft.setup, where=where)).on_columns_of(state.dataset)
    if last is None or draft.recipe.grows_like(last.base.recipe):
        draft = replace(draft, recipe=replace(state.base.recipe, pruning=draft.recipe.pruning))
    return replace(draft, has_target=True).changed(monotone_class=state.base.growth.monotone_class)


def _directions_for(draft: Draft, last: TreeState, state: TreeState) -> dict[str, str]:
    """What raises the rate of one of two classes lowers the other's, so a new event turns them round."""
    directions = dict(draft.recipe.growth.monotone)
    if len(state.target.learnable) != 2 or state.event == last.event:
        return directions
    return {name: "down" if direction == "up" else "up" for name, direction in directions.items()}


def _differ_by_chores(one: TreeState, other: TreeState) -> bool:
    same_rows = one.dataset.rows == other.dataset.rows and one.dataset.sources == other.dataset.sources
    return same_rows and replace(one.setup, where="").same_errors(replace(other.setup, where=""))


@dataclass(frozen=True)
class DraftSteps:
    """The chores that changed only the draft. They can be undone until History moves on."""

    earlier: tuple[Draft, ...] = ()
    later: tuple[Draft, ...] = ()
    elsewhere: Mapping[int, tuple[Draft, ...]] = field(default_factory=dict)  # to redo at other positions

    def moved(self, left: int, reached: int) -> "DraftSteps":
        """At another position of History. What was undone can be redone on coming back."""
        undone = {**self.elsewhere, left: () if self.earlier else self.later}
        return DraftSteps((), undone.pop(reached, ()), undone)

    def after(self, draft: Draft) -> "DraftSteps":
        """With one more step, which was taken from this draft."""
        return DraftSteps((*self.earlier, draft))

    def back(self, draft: Draft) -> tuple[Draft, "DraftSteps"]:
        steps = replace(self, earlier=self.earlier[:-1], later=(*self.later, draft))
        return _table_of(self.earlier[-1], draft), steps

    def forward(self, draft: Draft) -> tuple[Draft, "DraftSteps"]:
        steps = replace(self, earlier=(*self.earlier, draft), later=self.later[:-1])
        return _table_of(self.later[-1], draft), steps


def _table_of(other: Draft, draft: Draft) -> Draft:
    """The other's table and filter, with the settings that have been chosen since."""
    if (other.dataset.rows, other.dataset.sources) != (draft.dataset.rows, draft.dataset.sources):
        return other
    return replace(draft, setup=replace(draft.setup, where=other.setup.where)).on_columns_of(other.dataset)
