"""The open Study, and every change that the window makes to it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from learners.analysis import has_same_classes, prepared
from learners.evaluation import PRUNED, Figures, Pricing
from learners.study import (
    Change,
    Chore,
    Draft,
    Study,
    TreeState,
    count_by,
    done,
    first_state,
    next_larger,
    recosted,
    refitted,
    sized,
)
from learners.support import Ints, Progress, Refusal
from workbench.state.jobs import EDIT, MAIN, READ, SAVE, WARM, Jobs

Edit = Callable[[TreeState, Progress], TreeState]


class Editor(QObject):
    opened = Signal()  # another study, or another reading of its table
    drafted = Signal()  # the settings for the next tree; also follows every change
    # Every change sends these three, in this order.
    moved = Signal(object)  # for the other models, with the state that was shown before
    changed = Signal()  # for the views
    settled = Signal()  # for what needs the views to have followed

    # These are for the current tree, and exist once there is one.
    pricing: Pricing
    figures: Figures
    suggested: Ints

    def __init__(self, study: Study, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.study = study
        self.jobs = jobs
        self.edited_at: int | None = None  # the node of a hand edit, while the views follow it
        self._shown: TreeState | None = None
        self._by_target: dict[str, dict[str, Any]] = {}  # each target's task, class weights and costs

    def open(self, study: Study) -> None:
        self.jobs.cancel(*(self.jobs.running.keys() - {WARM, SAVE}))
        self.study = study
        self._by_target = {}
        self.refresh(opened=True)

    def refresh(self, opened: bool = False) -> None:
        earlier, state = self._shown, self.study.history.current
        self._shown = state
        if state is not earlier:
            self.jobs.cancel(EDIT)
        if state is not None:
            self.pricing = self.study.pricing
            self.figures = self.pricing.figures(state.pruned)
            self.suggested = self.pricing.suggested_cuts(state.pruned)
        self.moved.emit(earlier)
        if opened:
            self.opened.emit()
        self.changed.emit()
        self.drafted.emit()
        self.settled.emit()

    def do(self, change: Callable[[Study], object]) -> None:
        """Make a quick change to the study."""
        try:
            change(self.study)
        except Refusal as refusal:
            self.jobs.failed.emit(refusal)
        self.refresh()

    def adjust(self, **settings: Any) -> None:
        """The criterion changes only if it is named."""
        self.do(lambda study: study.adjust(**{"criterion": study.draft.recipe.pruning.criterion} | settings))

    # The next tree

    def use_table(self, draft: Draft) -> None:
        """Take a draft on another reading of the table."""
        self.jobs.cancel(MAIN)
        self._by_target = {}
        self.study.plan_next(draft)
        self.refresh(opened=True)

    def when_read(self, act: Callable[[], object]) -> None:
        """Wait for any change to the table that is under way, unless another study takes its place."""
        study = self.study
        self.jobs.after(READ, lambda: act() if study is self.study else None)

    def do_chore(
        self,
        chore: Chore,
        then: Callable[[], object] = lambda: None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Change the table, for the next tree and for the current one. Growing waits for it."""
        self.when_read(lambda: self._do_chore(chore, then, failed))

    def _do_chore(
        self, chore: Chore, then: Callable[[], object], failed: Callable[[Exception], object] | None
    ) -> None:
        study = self.study
        draft, state, pruning = study.draft, study.history.current, study.pruning

        def work(progress: Progress) -> Change:
            change = done(chore, draft, state, progress)
            return change._replace(state=change.state and prepared(change.state, pruning))

        def arrived(change: Change) -> None:
            if study.draft is not draft or study.history.current is not state:  # changed meanwhile
                self._do_chore(chore, then, failed)
                return
            study.record_change(change)
            self.refresh()
            then()

        self.jobs.start(READ, "Changing the table", work, arrived, failed)

    def draft(self, **changes: Any) -> None:
        """Change settings for the next tree. Coming back to a target brings back its costs and weights."""
        setup = self.study.draft.setup
        self._by_target[setup.target] = {
            name: getattr(setup, name) for name in ("task", "class_weights", "costs", "event")
        }
        remembered = self._by_target.get(changes.get("target", ""), {})
        self.study.plan_next(self.study.draft.changed(**remembered | changes))
        self.drafted.emit()

    def grow(self, then: Callable[[TreeState], TreeState] = lambda state: state, **changes: Any) -> None:
        self.when_read(lambda: self._grow(then, changes))

    def _grow(self, then: Callable[[TreeState], TreeState], changes: dict[str, Any]) -> None:
        study, before = self.study, self.study.draft
        draft = before.changed(**changes)
        pruning = draft.recipe.pruning.suited_to(draft.regression)

        def work(progress: Progress) -> TreeState:
            return prepared(then(first_state(draft, progress=progress)), pruning)

        def arrived(state: TreeState) -> None:
            if (study.dataset, study.draft.setup.where) != (before.dataset, before.setup.where):
                self._grow(then, changes)  # a chore was done meanwhile, and this tree lacks it
                return
            # The settings that were changed while the tree grew are for the next one.
            following = draft if study.draft is before else study.draft
            study.record(state).plan_next(following)
            self.refresh()

        self.jobs.start(MAIN, "Growing the tree", work, arrived)

    # The current tree

    def record(self, state: TreeState, amend: bool = False, at: int | None = None) -> None:
        self.study.record(state, amend)
        self.edited_at = at
        self.refresh()
        self.edited_at = None

    def edit(
        self, label: str, work: Edit, at: int | None = None, keep: Callable[[TreeState], object] | None = None
    ) -> None:
        """Make an edit that may take a while. Any other change of tree overtakes it."""
        state, pruning = self.study.state, self.study.pruning
        arrived = keep or partial(self.record, at=at)
        self.jobs.start(EDIT, label, lambda progress: prepared(work(state, progress), pruning), arrived)

    def choose_event(self, label: str | None) -> None:
        """For the next tree, and for the current one too if it predicts the same thing."""
        self.draft(event=label)
        if has_same_classes(self.study.draft, self.study.history.current):
            self.do(lambda study: study.choose_event(label))

    def recost(self, **changes: Any) -> None:
        """Costs and weights for the next tree. The current one takes all but the row weights, if it can."""
        counts = changes.pop("count_column", self.study.draft.setup.count_column)
        self.draft(**changes)
        if counts != self.study.draft.setup.count_column:
            self.do_chore(count_by(counts))
        study, draft = self.study, self.study.draft
        if not has_same_classes(draft, study.history.current):
            return

        def keep(state: TreeState) -> None:
            following = study.draft
            study.record(state).plan_next(following)
            self.refresh()

        costs, class_weights = draft.setup.costs, draft.setup.class_weights
        self.edit("Repricing the tree", lambda state, _: recosted(state, costs, class_weights), keep=keep)

    def refit(self) -> None:
        self.edit(
            "Refitting on all rows",
            refitted,
            keep=lambda made: self.do(lambda study: study.refit_on_all_rows(made)),
        )

    def apply_suggestions(self) -> None:
        pricing = self.pricing
        if pricing.settings.raising:
            self.edit(
                "Pruning with subtree raising",
                lambda state, progress: sized(state, PRUNED, pricing, progress),
            )
        else:
            self.record(sized(self.study.state, PRUNED, pricing))

    def prune_to(self, leaves: int) -> None:
        pricing = self.pricing
        self.edit(
            "Finding the best tree of that size",
            lambda state, progress: sized(state, leaves, pricing, progress),
        )

    def add_leaves(self) -> None:
        """Go to the next larger size that there is."""
        pricing = self.pricing
        self.edit("Finding the next size", lambda state, progress: next_larger(state, pricing, progress))
