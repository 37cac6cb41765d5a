"""The methods of a study that prepare its table and grow a tree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from learners.data.dataset import Dataset
from learners.data.options import ReadOptions, Source
from learners.study import chores
from learners.study.chores import Chore
from learners.study.choring import Change, done
from learners.study.document import Document
from learners.study.draft import Draft
from learners.study.held_out import with_held_out
from learners.study.refresh import Refresh, refreshed
from learners.study.state import TreeState, first_state
from learners.study.steps import file_step, reading_step
from learners.support.progress import Progress, unwatched

if TYPE_CHECKING:
    pass


class GrowingMethods(Document):
    """The second layer of `Study`."""

    def record_change(self, change: Change) -> Self:
        """Take the result of a chore, from `done`."""
        before = self.draft
        if change.state is not None:
            self.record(change.state.after_chore_on(self.state))
        elif change.draft != before:
            self._draft_steps = self._draft_steps.after(before)
        return self.plan_next(change.draft)

    def _do(self, chore: Chore) -> Self:
        self.record_change(done(chore, self.draft, self.history.current))
        return self

    def rederive(self, name: str, formula: str) -> Self:
        """Give a derived column another formula."""
        return self._do(chores.rederive(name, formula))

    def unmark_missing(self, column: str, word: object, source: Source) -> Self:
        """Take back one of a column's missing-value codes. `source` is the table's file."""
        return self._do(chores.unmark_missing(column, str(word), source))

    def keep_rows(self, condition: str | None) -> Self:
        """Use only the rows where a condition such as "age >= 18" is true or, with None, all of them."""
        return self._do(chores.keep_rows(condition))

    def keep_node(self, node: int) -> Self:
        """Use only the rows that reach this node."""
        return self._do(chores.keep_node(self.state, node))

    def derive(self, name: str, formula: str) -> Self:
        """Add a column that a formula such as "debt / income" works out from others."""
        return self._do(chores.derive(name, formula))

    def remove_column(self, name: str) -> Self:
        """Remove a derived column. A node that tests it becomes a leaf."""
        return self._do(chores.remove_column(name))

    def mark_missing(self, column: str, *words: object) -> Self:
        """Take these words or numbers, such as 999, as missing values in one column."""
        return self._do(chores.mark_missing(column, *words))

    def order(self, column: str, categories: Sequence[object]) -> Self:
        """Put a column's categories in this order, the lowest first. An empty list takes the order away."""
        return self._do(chores.order(column, categories))

    def label(self, column: str, label: str | None = None, levels: Mapping[str, str] | None = None) -> Self:
        """Give a column a readable label, or its classes or categories theirs, as in {"1": "defaulted"}."""
        return self._do(chores.label(column, label, levels))

    # Growing

    def set_up(self, target: str, **settings: Any) -> Self:
        """Choose the target and the settings of `grow`, without growing yet."""
        return self.plan_next(self.draft.changed(target=str(target), **settings))

    def use_file(self, role: str, source: Source) -> Self:
        """Take the "validation" or "test" rows from a separate file, for the current tree and the next."""
        draft = self.draft.with_file(role, source)
        return self.record_file(draft, with_held_out(self.history.current, self.draft, draft, role))

    def record_file(self, draft: Draft, state: TreeState | None) -> Self:
        """Take a draft that has a new separate file, with the tree that it scores if there is one."""
        if state is not None:
            sources = state.dataset.sources
            roles = [role for role in sources if sources[role] != self.state.dataset.sources.get(role)]
            self.record(
                replace(state, steps=state.steps_then(*(file_step(role, state.dataset) for role in roles)))
            )
            draft = replace(draft, dataset=state.dataset)
        return self.plan_next(draft)

    def refresh(
        self, table: Dataset | Source, progress: Progress = unwatched, options: ReadOptions | None = None
    ) -> Self:
        """Put the current tree, with its cuts, locks, names and overrides, on a new table and recount it.

        Rows are held out as before. `state.notes` then names the segments that are empty or thin.

        Parameters
        ----------
        table : Dataset, str or path
            It needs the target and the tested columns. For a DataFrame, use `from_frame`.
        options : ReadOptions, optional
            How to read a file. By default, as the study's table was read.
        """
        return self.record_refresh(refreshed(self.state, self.seal, table, progress, options))

    def record_refresh(self, refresh: Refresh) -> Self:
        """Make a refreshed tree the current one. Its table and setup become those for the next tree."""
        state = refresh.state
        self.record(replace(state, steps=self.state.steps_then(reading_step("refresh", state.dataset))))
        for owner, rows in refresh.used:
            self.seal = self.seal.with_used(owner, rows)
        return self.plan_next(
            replace(self.draft, dataset=state.dataset, setup=state.setup).on_columns_of(state.dataset)
        )

    def grow(self, target: str | None = None, *, progress: Progress = unwatched, **settings: Any) -> Self:
        """Grow a tree, and leave it unpruned.

        Parameters
        ----------
        target : str, optional
            The column to predict.
        **settings
            The fields of Setup and Growth, and `folds`. Those not given stay as they were.
        """
        draft = self.draft.changed(**settings, **({} if target is None else {"target": str(target)}))
        return self._grow(draft, progress)

    def _grow(self, draft: Draft, progress: Progress = unwatched) -> Self:
        state = first_state(draft, self.n_jobs, progress)
        return self.record(state).plan_next(replace(draft, recipe=state.base.recipe, has_target=True))

    def exclude(self, column: str) -> Self:
        """Grow the tree again without this column."""
        return self.grow(excluded=(*self.draft.setup.excluded, column))
