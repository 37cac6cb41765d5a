"""Resampling runs, and the folds of each."""

import time
from functools import partial

import numpy as np

from learners import seconds_needed
from learners.analysis import curves_of, fold_state, prepared
from learners.evaluation import (
    CLASS_METRICS,
    METHODS,
    NUMBER_METRICS,
    Estimate,
    compare_folds,
    is_weighted,
    measure_name,
)
from learners.export import readable_name_of
from learners.reports import estimate_in_words, method_in_words, with_margin
from learners.study import TreeState
from learners.support import rate, score
from workbench.controls.forms import Form, NumberBox
from workbench.controls.tables import Table
from workbench.controls.widgets import button, column, label, row
from workbench.pages.running import PRUNINGS, RunsTab
from workbench.pages.viewer import TreeViewer
from workbench.plots.chart import Chart
from workbench.plots.drawing import Drawing, Series
from workbench.plots.folds import fold_bars
from workbench.state.models import Models

_METRICS = CLASS_METRICS | NUMBER_METRICS
_MOST_BARS = 200
_REDRAW_SECONDS = 0.1  # folds can arrive faster than they are drawn


class ResamplingTab(RunsTab):
    def __init__(self, models: Models) -> None:
        super().__init__(models, models.results.resampled)
        self.form, self.sizes = Form(label_width=60), Form(label_width=60)
        self.form.choice("method", "Method", METHODS)
        self.form.choice("by_criterion", "Prune", PRUNINGS, "How each fold's tree is pruned.")
        self.sizes.number("folds", "Folds", NumberBox(2))
        self.sizes.number(
            "share", "Tested, %", NumberBox(1, 90, 5), "The share of the rows that a holdout tests on."
        )
        self.sizes.number("repeats", "Repeats", NumberBox(1, off="usual"))
        self.sizes.show_values({"folds": models.study.draft.recipe.folds, "share": 20, "repeats": None})
        self.options = Form()
        self.options.switch("stratified", "Stratified").setChecked(True)
        self.run = button("Run", models.jobs.guarded(self._run), "primary")
        self.summary = label(wrap=True)
        self.runs_table, self.folds = Table("Runs"), Table("Folds")
        self.bars = Chart("Each fold", True)
        self.curve = Chart("One fold's own curve", True)
        self.look = button("Show this fold's tree and confusion matrix", self._show_fold)
        self.look.setEnabled(False)
        self._chosen: tuple[TreeState, Estimate] | None = None
        self._fold: TreeState | None = None
        self._next_redraw = 0.0
        self.form.edited.connect(self.refresh)
        self.runs_table.chosen.connect(lambda line: self._show(*self.runs[line]))
        self.folds.chosen.connect(self._choose_fold)
        self.folds.doubleClicked.connect(lambda index: self._choose_fold(index.row(), True))
        self.bars.plot.picked.connect(
            lambda x, _, dragging: None if dragging else self._choose_fold(round(x) - 1, True)
        )
        settings = row(self.form, self.sizes, column(self.options, self.run), spacing=18, stretch=(3, 2, 1))
        charts = row(self.bars, self.curve, spacing=12)
        self.setLayout(
            column(
                settings,
                self.runs_table,
                self.summary,
                charts,
                self.folds,
                row(None, self.look),
                stretch=(0, 2, 0, 4, 4),
            )
        )
        self.show_results()

    def refresh(self) -> None:
        method = self.form.values()["method"]
        self.sizes.show_row("folds", method in ("cv", "nested"))
        self.sizes.show_row("share", method == "holdout")
        self.sizes.fields["repeats"].setEnabled(method != "loo")
        self.form.fields["by_criterion"].setEnabled(method != "nested")
        self.options.setEnabled(method in ("cv", "nested"))

    @property
    def runs(self) -> list[tuple[TreeState, Estimate]]:
        return self.models.results.runs

    def show_results(self) -> None:
        if run := self.models.results.unfinished_run:
            self._show_so_far(*run)
            return
        self._chosen = None
        self._list_runs()
        if self.runs:
            self.runs_table.selectRow(len(self.runs) - 1)
            return
        self.folds.say("Each fold's figures appear here.")
        self.summary.clear()
        self.look.setEnabled(False)
        self.bars.say("Run scores trees like yours on rows that they have not seen.")
        self.curve.say("After a run, choose a fold.")

    def _run(self) -> None:
        study = self.models.study
        values = self.form.values() | self.sizes.values() | self.options.values()
        recipe = study.state.recipe(study.pruning, values.pop("by_criterion"))
        values["share"] /= 100
        if values["method"] == "loo":
            values["repeats"] = None
        plan = study.state.plan(**values)
        self.start(seconds_needed(plan, [recipe]), partial(self.models.results.resample, plan, recipe))

    def _show_so_far(self, state: TreeState, found: Estimate) -> None:
        if time.monotonic() > self._next_redraw:
            self._next_redraw = time.monotonic() + _REDRAW_SECONDS
            self._show(state, found)
            self.summary.setText(f"{len(found.folds):,} of {len(found.plan):,} folds so far.")

    def _list_runs(self) -> None:
        if not self.runs:
            self.runs_table.say(
                "Each run is listed here. Runs on the same folds are compared with the first of them."
            )
            return
        verdicts: dict[Estimate, str] = {}
        for first_state, first in self.runs:
            if first not in verdicts:
                rivals = [
                    found
                    for state, found in self.runs
                    if found is not first
                    and found.has_folds_of(first)
                    and state.setup.same_errors(first_state.setup)
                ]
                verdicts |= {first: "–"} | {
                    one: f"{verdict} beside run {self.runs.index((first_state, first)) + 1}"
                    for one, verdict in zip(rivals, compare_folds(first, rivals), strict=True)
                }
        lines = []
        for number, (_, found) in enumerate(self.runs, start=1):
            measure = found.plan.problem.target.measure
            lines.append(
                [
                    str(number),
                    readable_name_of(found.plan.problem.schema, found.plan.problem.target.name),
                    found.procedure.label,
                    with_margin(found.error, found.interval, measure)
                    + (", weighted" if is_weighted(found.plan.problem) else ""),
                    rate(found.mean("baseline"), measure),
                    verdicts[found],
                    method_in_words(found.plan),
                ]
            )
        self.runs_table.show_lines(
            ["Run", "Target", "Procedure", "Estimate (95%)", "Baseline", "Verdict", "Method"],
            lines,
            numeric=(3, 4),
            widest=330,
        )
        self.runs_table.setColumnHidden(1, len({line[1] for line in lines}) < 2)

    def _show(self, state: TreeState, found: Estimate) -> None:
        self._chosen, folds, target = (state, found), found.folds, found.plan.problem.target
        self.summary.setText(estimate_in_words(found))
        self.look.setText("Show this fold's tree" + ("" if target.regression else " and confusion matrix"))
        training = np.array([fold.training_error for fold in folds[:_MOST_BARS]])
        self.bars.draw(
            fold_bars(
                training,
                found.errors[:_MOST_BARS],
                found.error,
                "fold · click to see its tree",
                found.plan.problem,
            )
        )
        self.curve.say("Choose a fold in the table below.")
        self.look.setEnabled(False)

        def text(line: int, field: int) -> str:
            fold = folds[line]
            mix = " : ".join(f"{count:,}" for count in fold.class_counts[target.learnable][:8]) or "–"
            scores = [score(value) for value in fold.metrics.values()]
            errors = [rate(error, target.measure) for error in (fold.training_error, fold.error)]
            return [
                str(line + 1),
                f"{fold.rows:,}",
                mix,
                f"{fold.leaves:,}",
                *errors,
                fold.choice or "–",
                *scores,
            ][field]

        classes = " : ".join(target.known_classes)
        mix_name = classes if 0 < len(classes) < 24 else "Class mix"
        headers = [
            "Fold",
            "Rows",
            mix_name,
            "Leaves",
            "Training",
            "Held out",
            "Chose",
            *(_METRICS[name] for name in folds[0].metrics),
        ]
        self.folds.cells.show(headers, len(folds), text, numeric=(0, 1, 2, 3, 4, 5, *range(7, 12)))
        self.folds.fit_columns()
        self.folds.setColumnHidden(2, target.regression)
        self.folds.setColumnHidden(6, not any(fold.choice for fold in folds))

    def _choose_fold(self, number: int, then_look: bool = False) -> None:
        if self._chosen is None or not 0 <= number < len(self._chosen[1].folds):
            return
        chosen, pruning = self._chosen, self.models.study.pruning
        state = chosen[0]
        self.look.setEnabled(False)

        def show(fold: TreeState) -> None:
            self._fold = fold
            curves = curves_of(fold.scored, pruning.sequence_risk)
            series = [
                Series("training", curves.leaves, curves.training, "muted"),
                Series("held out", curves.leaves, curves.validation, "better"),
            ]
            measure = fold.target.measure
            self.curve.draw(
                Drawing(
                    series,
                    f"leaves · fold {number + 1}",
                    measure_name(state.problem),
                    measure,
                    logarithmic=True,
                )
            )
            self.look.setEnabled(True)
            if then_look:
                self._show_fold()

        self.models.jobs.start(
            "fold",
            "Growing the fold's tree",
            lambda progress: prepared(fold_state(*chosen, number, progress), pruning),
            show,
        )

    def _show_fold(self) -> None:
        if self._fold is not None:
            TreeViewer(
                self,
                self._fold,
                f"{self._fold.label}'s own tree. Its validation rows are the rows that this fold held out.",
            ).open()
