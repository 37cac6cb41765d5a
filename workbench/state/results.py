"""The long runs and what they have found: the curve's folds, resampling, diagnosis and ensembles."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from learners import evaluate
from learners.analysis import (
    Curves,
    Diagnosis,
    EnsembleComparison,
    compare_with_ensembles,
    curves_of,
    diagnose,
)
from learners.evaluation import CrossValidation, Estimate, Plan, Recipe, Stability, split_stability
from learners.study import Study, TreeState
from learners.support import Progress
from workbench.state.editor import Editor
from workbench.state.jobs import FOLDS

RESAMPLING = "resampling"


class RunResults(QObject):
    folds_changed = Signal()  # while they arrive, or when the forest's line does
    resampled = Signal()
    diagnosed = Signal()
    compared = Signal()
    _arrived = Signal(object, object, object)  # from a job's thread: the job, who takes the result, and it

    curves: Curves  # of the current tree, once there is one

    def __init__(self, editor: Editor, with_folds: bool = True) -> None:
        super().__init__(editor)
        self._editor = editor
        self._jobs = editor.jobs
        self._with_folds = with_folds
        self._study: Study | None = None
        self._folds_for: object = None
        self._stability: tuple[object, Stability] | None = None
        self.folds: CrossValidation | None = None  # perhaps only those so far
        self.runs: list[tuple[TreeState, Estimate]] = []
        self.unfinished_run: tuple[TreeState, Estimate] | None = None
        self.diagnosis: Diagnosis | None = None
        self.comparison: EnsembleComparison | None = None
        self._arrived.connect(lambda job, take, result: None if job.cancelled else take(result))
        editor.moved.connect(self._follow)
        editor.jobs.changed.connect(self._drop_unfinished_run)

    def _start(
        self,
        lane: str,
        label: str,
        work: Callable[..., Any],
        so_far: Callable[[Any], object],
        done: Callable[[Any], object],
    ) -> None:
        """`work` takes `progress` and `arrived`. What it gives to that reaches `so_far` on this thread."""

        def run(progress: Progress) -> object:
            job = progress.__self__  # type: ignore[attr-defined]
            return work(progress=progress, arrived=partial(self._arrived.emit, job, so_far))

        self._jobs.start(lane, label, run, done)

    def _follow(self, earlier: TreeState | None) -> None:
        study = self._editor.study
        if study is not self._study:
            self._study = study
            self.runs = []
            self.diagnosis = self.comparison = self.folds = self._folds_for = None
        if (state := study.history.current) is None:
            return
        risk = study.pruning.sequence_risk
        if earlier is None or self.curves.sequence is not state.scored.sequence(risk):
            self.curves = curves_of(state.scored, risk)
            self._brier_curves = cache(partial(curves_of, state.scored, risk, brier=True))
        if (state.partition, risk) != self._folds_for:
            self._folds_for = state.partition, risk
            self.folds = None
            self._jobs.cancel(FOLDS)
            self.run_folds()
        self.folds = self._editor.pricing.folds or self.folds

    @property
    def brier_curves(self) -> Curves:
        return self._brier_curves()

    def run_folds(self) -> None:
        study = self._editor.study
        state, risk = study.state, study.pruning.sequence_risk

        def so_far(folds: CrossValidation) -> None:
            if self._jobs.running[FOLDS].is_slow and len(folds.folds) > 1:
                self.folds = folds
                self.folds_changed.emit()

        def done(folds: CrossValidation | None) -> None:
            self._editor.do(lambda study: study.remember_folds(state, risk, folds))

        if self._with_folds and not study.has_folds:
            label = f"Cross-validating in {state.base.recipe.folds} folds"
            self._start(FOLDS, label, partial(state.base.cross_validate, risk), so_far, done)

    @property
    def stability(self) -> Stability | None:
        if self.folds is None:
            return None
        tree = self._editor.study.state.base.tree
        if self._stability is None or self._stability[0] != (self.folds, tree):
            self._stability = (
                (self.folds, tree),
                split_stability(tree, [fold.top for fold in self.folds.folds]),
            )
        return self._stability[1]

    def resample(self, plan: Plan, recipe: Recipe) -> None:
        state = self._editor.study.state

        def so_far(found: Estimate) -> None:
            if self._jobs.running[RESAMPLING].is_slow:
                self.unfinished_run = state, found
                self.resampled.emit()

        def done(found: Estimate) -> None:
            self.unfinished_run = None
            self.runs.append((state, found))
            self.resampled.emit()

        self._start(RESAMPLING, "Resampling", partial(evaluate, plan, recipe), so_far, done)

    def _drop_unfinished_run(self) -> None:
        if self.unfinished_run and RESAMPLING not in self._jobs.running:
            self.unfinished_run = None
            self.resampled.emit()

    def diagnose(self, empty: Diagnosis) -> None:
        def take(found: Diagnosis) -> None:
            self.diagnosis = found
            self.diagnosed.emit()

        take(empty)
        self._start("diagnosis", "Diagnosing", partial(diagnose, empty), take, take)

    def compare(self, empty: EnsembleComparison, recipe: Recipe) -> None:
        def take(found: EnsembleComparison) -> None:
            forest = self.forest
            self.comparison = found
            self.compared.emit()
            if self.forest is not forest:
                self.folds_changed.emit()

        take(empty)
        self._start("compare", "Comparing", partial(compare_with_ensembles, empty, recipe), take, take)

    @property
    def forest(self) -> Estimate | None:
        """A forest's error on the current curve's own folds, if one has been compared."""
        found, state = self.comparison, self._editor.study.history.current
        if found and state and found.state.partition is state.partition:
            return found.estimates.get("forest")
        return None
