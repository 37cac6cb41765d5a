"""The open Study as the window sees it: the selection, the figures on show, and the jobs that change them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from learners.analysis.curves import Curves, curves_of
from learners.analysis.preparing import prepared
from learners.data.dataset import Dataset
from learners.evaluation.cross_validation import CrossValidation
from learners.evaluation.stability import Stability, stability
from learners.pruning.sequence import PruningSequence
from learners.pruning.settings import Pruning
from learners.pruning.sizes import NoSuchSize
from learners.reports.figures import Figures, Preview, figures_beside
from learners.study.setup import Setup
from learners.study.state import TreeState, first_state
from learners.study.study import Study
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress
from workbench.state.jobs import MAIN, READ, SAVE, Jobs
from workbench.state.results import Results

EDIT, FOLDS, PROPOSAL = "edit", "folds", "proposal"
NO_NODES: Ints = np.empty(0, np.int64)
Edit = Callable[[TreeState, Progress], TreeState]


class Session(QObject):
    opened = Signal()  # another study, or another reading of its table
    drafted = Signal()  # the settings for the next tree; also follows every change
    changed = Signal()  # the tree, the pruning settings, the candidates or the folds
    previewed = Signal()  # the selection or the proposed edit; also follows every change
    highlighted = Signal()  # the nodes found, or the path lit
    _fold_arrived = Signal(object, object)  # the sequence on show when they began, and the folds

    def __init__(
        self, study: Study, jobs: Jobs, parent: QObject | None = None, with_folds: bool = True
    ) -> None:
        super().__init__(parent)
        self.study, self.jobs, self._with_folds = study, jobs, with_folds
        self.selected: int | None = None
        self.selections = 0
        self.wants_raising = False
        self._use_when_ready = False
        self.edited_at: int | None = None  # the node of a hand edit, while the views follow it
        self.figures: Figures | None = None
        self.preview: Preview | None = None
        self.proposal: tuple[TreeState, Figures] | None = None
        self.curves: Curves | None = None
        self.results = Results()
        self.suggested = self.found = self.lit = NO_NODES
        self._shown: TreeState | None = None
        self._stakes: dict[str, dict[str, Any]] = {}  # by target
        self._stability: tuple[object, Stability] | None = None
        self._fold_arrived.connect(self._show_folds_so_far)
        jobs.changed.connect(self._take_late_folds, Qt.ConnectionType.QueuedConnection)

    @property
    def state(self) -> TreeState | None:
        return self.study.history.current

    @property
    def folds(self) -> CrossValidation | None:
        return self.curves.folds if self.curves else None

    @property
    def raising(self) -> bool:
        return self.wants_raising and self.study.pruning.criterion == "c45"

    @property
    def is_proposing(self) -> bool:
        return PROPOSAL in self.jobs.running

    @property
    def after(self) -> Figures | None:
        """Of the edit being previewed."""
        return self.proposal[1] if self.proposal else self.preview.after if self.preview else None

    @property
    def stability(self) -> Stability | None:
        if self.folds and (self._stability is None or self._stability[0] is not self.folds):
            self._stability = self.folds, stability(self.study.tree, [fold.top for fold in self.folds.folds])
        return self._stability[1] if self.folds and self._stability else None

    def open(self, study: Study) -> None:
        self.jobs.cancel(*(self.jobs.running.keys() - {"warm", SAVE}))
        self.study, self.results, self._stakes = study, Results(), {}
        self.refresh(opened=True)

    def use_dataset(self, dataset: Dataset, setup: Setup | None = None) -> None:
        self.jobs.cancel(MAIN)
        self._stakes = {}
        self.study.use_dataset(dataset, setup)
        self.refresh(opened=True)

    def when_read(self, act: Callable[[], object]) -> None:
        """Wait for any change to the table that is under way, unless another study takes its place."""
        study = self.study
        self.jobs.after(READ, lambda: act() if study is self.study else None)

    def draft(self, **changes: Any) -> None:
        """Coming back to a target brings back its error costs and class weights."""
        setup = self.study.setup
        self._stakes[setup.target] = {
            name: getattr(setup, name) for name in ("task", "class_weights", "costs")
        }
        self.study.setup = setup.changed(**self._stakes.get(changes.get("target", ""), {}) | changes)
        self.drafted.emit()

    def grow(self, then: Callable[[TreeState], TreeState] = lambda state: state, **changes: Any) -> None:
        self.when_read(lambda: self._grow(then, changes))

    def _grow(self, then: Callable[[TreeState], TreeState], changes: dict[str, Any]) -> None:
        study, drafted = self.study, (self.study.dataset, self.study.setup, self.study.growth)
        dataset, setup, pruning = study.dataset, study.setup.changed(**changes), study.pruning
        growth = replace(study.growth, omega=pruning.omega)

        def arrived(state: TreeState) -> None:
            meanwhile = study.dataset, study.setup, study.growth
            study.record(state)
            # What was changed while the tree grew is for the next one.
            untouched = meanwhile == drafted
            study.dataset, study.setup, study.growth = (dataset, setup, growth) if untouched else meanwhile
            self.refresh()

        self.jobs.start(
            MAIN,
            "Growing the tree",
            lambda progress: prepared(then(first_state(dataset, setup, growth, progress=progress)), pruning),
            arrived,
        )

    def record(self, state: TreeState, amend: bool = False, at: int | None = None) -> None:
        self.study.record(state, amend)
        self.edited_at = at
        self.refresh()
        self.edited_at = None

    def edit(self, label: str, work: Edit, at: int | None = None) -> None:
        """Make an edit that may take a while. Any other change of tree overtakes it."""
        state, pruning = self.study.state, self.study.pruning
        self.jobs.start(
            EDIT,
            label,
            lambda progress: prepared(work(state, progress), pruning),
            lambda made: self.record(made, at=at),
        )

    def propose(self, work: Edit | None, refused: Callable[[str], object] | None = None) -> None:
        """Preview an edit of the selected node, as a cut is previewed."""
        state, pruning = self.study.state, self.study.pruning

        def show(made: TreeState | None) -> None:
            self.proposal = (made, figures_beside(made, state, self.study.pruning)) if made else None
            wanted, self._use_when_ready = self._use_when_ready, False
            if wanted and made:
                self.toggle_cut()
            else:
                self.previewed.emit()

        def fail(error: Exception) -> None:
            show(None)
            (self.jobs.refusals_to(refused) if refused else self.jobs.failed.emit)(error)

        if work is None:
            self.jobs.cancel(PROPOSAL)
            show(None)
        else:
            self.jobs.start(
                PROPOSAL,
                "Trying the split",
                lambda progress: prepared(work(state, progress), pruning),
                show,
                fail,
            )

    def select(self, node: int | None) -> None:
        self.jobs.cancel(PROPOSAL)
        self.selected, self.proposal, self._use_when_ready = node, None, False
        self.selections += 1
        self._preview_cut()

    def _preview_cut(self) -> None:
        node = self.selected
        cuttable = node is not None and not self.study.tree.is_leaf[node]
        self.preview = self.study.preview(node, self.figures) if node is not None and cuttable else None
        self.previewed.emit()

    def highlight(self, found: Ints = NO_NODES, lit: Ints = NO_NODES) -> None:
        self.found, self.lit = found, lit
        self.highlighted.emit()

    def toggle_cut(self) -> None:
        """Or, if an edit is proposed, make that."""
        if self.is_proposing:
            self._use_when_ready = True
        elif self.proposal is not None:
            self.record(self.proposal[0], at=self.selected)
        elif self.preview is not None:
            self.record(self.study.state.toggled(self.preview.node, self.study.pruning))

    def apply_suggestions(self, raising: bool) -> None:
        pruning = self.study.pruning
        if raising:
            self.edit(
                "Pruning with subtree raising",
                lambda state, progress: state.pruned_by(pruning, True, progress),
            )
        else:
            self.record(self.study.state.pruned_by(pruning))

    def prune_to(self, leaves: int) -> None:
        """Where there is no such size, goes on to the next one in the same direction."""
        risk = self.study.pruning.risk

        def work(state: TreeState, progress: Progress) -> TreeState:
            try:
                return state.with_leaves(leaves, risk, progress)
            except NoSuchSize as gap:
                return state.with_leaves(
                    gap.larger if leaves > state.pruned.leaves else gap.smaller, risk, progress
                )

        self.edit("Finding the best tree of that size", work)

    def do(self, change: Callable[[Study], object]) -> None:
        """Make a quick change to the study."""
        try:
            change(self.study)
        except Refusal as refusal:
            self.jobs.failed.emit(refusal)
        self.refresh()

    def adjust(self, **settings: Any) -> None:
        self.do(lambda study: study.adjust(**settings))

    def run_folds(self) -> None:
        scored, risk = self.study.state.scored, self.study.pruning.risk
        if self._with_folds and scored.needs_folds(risk):
            self.jobs.start(
                FOLDS,
                f"Cross-validating in {scored.folds} folds",
                lambda progress: scored.run_folds(
                    risk, progress, partial(self._fold_arrived.emit, scored.sequence(risk))
                ),
                lambda _: self.refresh(),
            )

    def _take_late_folds(self) -> None:
        """Cancel can come after the last fold, but before its result is shown."""
        state, risk = self._shown, self.study.pruning.risk
        if state and state is self.state and FOLDS not in self.jobs.running:
            finished = state.scored.cross_validation(risk)
            if finished and self.folds is not finished:
                self.refresh()

    def _show_folds_so_far(self, sequence: PruningSequence, folds: CrossValidation) -> None:
        job = self.jobs.running.get(FOLDS)
        if job and job.is_slow and self.curves and sequence is self.curves.sequence and len(folds.folds) > 1:
            self.curves = replace(self.curves, folds=folds)
            self.changed.emit()

    def refresh(self, opened: bool = False) -> None:
        earlier, state = self._shown, self.state
        self._shown, self.preview = state, None
        if state is not earlier:
            self.jobs.cancel(EDIT)
            self.found = self.lit = NO_NODES
        if state is None:
            self.figures = self.curves = self.selected = None
        else:
            same_tree = earlier is not None and earlier.scored is state.scored
            if not same_tree or (self.selected is not None and not state.pruned.present[self.selected]):
                self.selected = self.edited_at
            self._follow_curves(state, self.study.pruning)
            self.figures, self.suggested = self.study.figures(), self.study.suggested_cuts()
        forest = self.results.forest
        if forest and (state is None or forest.plan.rows is not state.scored.partition.training):
            self.results.forest = None
        if opened:
            self.opened.emit()
        self.changed.emit()
        self.drafted.emit()
        if state is earlier and (self.proposal or self.is_proposing):
            # An edit under way outlasts a new setting.
            made = self.proposal and self.proposal[0]
            self.proposal = (
                (made, figures_beside(made, self.study.state, self.study.pruning)) if made else None
            )
            self._preview_cut()
        else:
            self.select(self.selected)

    def _follow_curves(self, state: TreeState, pruning: Pruning) -> None:
        known, scored = self.curves, state.scored
        other_sequence = known is None or known.sequence is not scored.sequence(pruning.risk)
        finished = scored.cross_validation(pruning.risk)
        if known is None or other_sequence or (finished and known.folds is not finished):
            self.curves = curves_of(scored, pruning.risk)
        if other_sequence:
            self.jobs.cancel(FOLDS)
            self.run_folds()
