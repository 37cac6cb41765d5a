"""The open Study as the window sees it: the selection, the figures on show, and the jobs that change them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from learners.arrays import Ints
from learners.data.dataset import Dataset
from learners.errors import Refusal
from learners.progress import Progress
from learners.pruning.settings import Pruning
from learners.pruning.sizes import NoSuchSize
from learners.study.curves import Curves, curves_of
from learners.study.figures import Figures, Preview
from learners.study.setup import Setup
from learners.study.steps import Step, first_step
from learners.study.study import Study
from learners.tree.growth import Growth
from workbench.jobs import Jobs
from workbench.warming import prepared

MAIN, EDIT, FOLDS = "main", "edit", "folds"


class Session(QObject):
    opened = Signal()  # another study, or another reading of its table
    changed = Signal()  # the tree, the pruning settings or the folds
    previewed = Signal()  # the selection; also follows every change

    def __init__(self, study: Study, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.study, self.jobs = study, jobs
        self.selected: int | None = None
        self.figures: Figures | None = None
        self.preview: Preview | None = None
        self.curves: Curves | None = None
        self.suggested: Ints = np.empty(0, np.int64)
        self._shown: Step | None = None

    @property
    def step(self) -> Step | None:
        return self.study.history.current

    def open(self, study: Study) -> None:
        self.jobs.cancel(*(self.jobs.running.keys() - {"warm"}))
        self.study = study
        self.opened.emit()
        self.refresh()

    def use_dataset(self, dataset: Dataset) -> None:
        self.jobs.cancel(MAIN)
        self.study.dataset = dataset
        self.opened.emit()
        self.refresh()

    def grow(self, setup: Setup, growth: Growth) -> None:
        dataset, pruning = self.study.dataset, self.study.pruning
        self.jobs.start(
            MAIN,
            "Growing the tree",
            lambda progress: prepared(first_step(dataset, setup, growth, progress=progress), pruning),
            self.record,
        )

    def record(self, step: Step, amend: bool = False) -> None:
        self.study.record(step, amend)
        self.refresh()

    def edit(self, label: str, work: Callable[[Step, Progress], Step]) -> None:
        """Make an edit that may take a while. Any other change of tree overtakes it."""
        step, pruning = self.study.step, self.study.pruning
        self.jobs.start(EDIT, label, lambda progress: prepared(work(step, progress), pruning), self.record)

    def select(self, node: int | None) -> None:
        self.selected = node
        cuttable = node is not None and not self.study.tree.is_leaf[node]
        self.preview = self.study.preview(node, self.figures) if node is not None and cuttable else None
        self.previewed.emit()

    def toggle_cut(self) -> None:
        if self.preview is not None:
            self.record(self.study.step.toggled(self.preview.node))

    def apply_suggestions(self, raising: bool) -> None:
        pruning = self.study.pruning
        if raising:
            self.edit(
                "Pruning with subtree raising", lambda step, progress: step.pruned_by(pruning, True, progress)
            )
        else:
            self.record(self.study.step.pruned_by(pruning))

    def prune_to(self, leaves: int) -> None:
        """Where there is no such size, goes on to the next one in the same direction."""
        risk = self.study.pruning.risk

        def work(step: Step, progress: Progress) -> Step:
            try:
                return step.with_leaves(leaves, risk, progress)
            except NoSuchSize as gap:
                return step.with_leaves(
                    gap.larger if leaves > step.pruned.leaves else gap.smaller, risk, progress
                )

        self.edit("Finding the best tree of that size", work)

    def go_to(self, position: int) -> None:
        self.study.go_to(position)
        self.refresh()

    def adjust(self, **settings: Any) -> None:
        try:
            self.study.adjust(**settings)
        except Refusal as refusal:
            self.jobs.failed.emit(refusal)
        self.refresh()

    def run_folds(self) -> None:
        grown, risk = self.study.step.grown, self.study.pruning.risk
        if grown.needs_folds(risk):
            label = f"Cross-validating in {grown.folds} folds"
            self.jobs.start(
                FOLDS, label, lambda progress: grown.run_folds(risk, progress), lambda _: self.refresh()
            )

    def refresh(self) -> None:
        earlier, step = self._shown, self.step
        self._shown = step
        if step is not earlier:
            self.jobs.cancel(EDIT)
        if step is None:
            self.figures = self.curves = self.selected = None
        else:
            same_tree = earlier is not None and earlier.grown is step.grown
            if self.selected is not None and not (same_tree and step.pruned.present[self.selected]):
                self.selected = None
            self._follow_curves(step, self.study.pruning)
            self.figures, self.suggested = self.study.figures(), self.study.suggested_cuts()
        self.preview = None
        self.changed.emit()
        self.select(self.selected)

    def _follow_curves(self, step: Step, pruning: Pruning) -> None:
        known, grown = self.curves, step.grown
        other_sequence = known is None or known.sequence is not grown.sequence(pruning.risk)
        if known is None or other_sequence or known.folds is not grown.cross_validation(pruning.risk):
            self.curves = curves_of(grown, pruning.risk)
        if other_sequence:
            self.jobs.cancel(FOLDS)
            self.run_folds()
