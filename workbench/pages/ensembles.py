"""The Ensembles page, and its first tab: what the readable tree gives up."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout

from learners import wording
from learners.ensembles.committee import Committee
from learners.ensembles.procedures import EnsembleProcedure
from learners.ensembles.settings import MODELS, Ensembling
from learners.evaluation.estimates import Estimate, estimate, require_possible, seconds_needed
from learners.evaluation.methods import Resampling
from learners.progress import Progress, part
from learners.study.evaluating import method_in_words, procedure_for
from learners.study.rivals import (
    Rival,
    bias_and_variance_of_each,
    fit_rival,
    member_step,
    what_the_tree_gives_up,
)
from learners.study.steps import Step
from workbench import theme
from workbench.dialogs.viewer import TreeViewer
from workbench.forms import Form, NumberBox
from workbench.pages.importance import ImportanceTab
from workbench.pages.running import Page, RunsPage
from workbench.pages.unusual import UnusualTab
from workbench.plots.chart import Chart
from workbench.plots.drawing import BARS, LEVEL, Drawing, Series
from workbench.session import Session
from workbench.warming import prepared
from workbench.widgets import button, column, label, row, tooltip

_LANE, _EMPTY = "compare", "Press Compare."


class CompareTab(RunsPage):
    _arrived = Signal(object, str, object)  # from the run, a name and its result

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.boxes = {name: QCheckBox(choice.label) for name, choice in MODELS.items()}
        grid = QGridLayout()
        for at, (name, box) in enumerate(self.boxes.items()):
            box.setToolTip(tooltip(MODELS[name].summary))
            box.setChecked(name in ("forest", "gradient-boosting"))
            grid.addWidget(box, at % 2, at // 2)
        self.form = Form(label_width=0)
        self.picker = Form(label_width=0)
        self.member = Form(label_width=0)
        self.form.number("members", "Trees", NumberBox(1, 10_000, 10)).setValue(100)
        self.run = button("Compare", self.guarded(self._run), "primary")
        self.verdict, self.about = label(wrap=True), label(style="small", wrap=True)
        self.errors = Chart("Cross-validated, with 95% intervals", True)
        self.growth = Chart("As the trees are added", True)
        self.parts = Chart("Bias and variance", True)
        self.model = self.picker.choice("model", "Ensemble", {})
        self.member.number("number", "Tree", NumberBox(1), "Which of the ensemble's trees to open.")
        self.open = button(
            "Open tree",
            self.guarded(self._open_member),
            tip="Show that member on a canvas, from where it can be kept as a candidate.",
        )
        self.keep = button(
            "Keep with the study",
            self._keep,
            tip="Save this ensemble with the study, so that it can score a file.",
        )
        self.picker.edited.connect(self.refresh)
        self._arrived.connect(self._take)
        top = row(grid, None, column(self.form, self.run), spacing=12)
        bottom = row(self.picker, self.member, self.open, self.keep, spacing=10, stretch=(3, 2))
        self.setLayout(
            column(
                top,
                self.verdict,
                self.about,
                self.errors,
                row(self.growth, self.parts, spacing=12),
                bottom,
                margins=(0, 8, 0, 0),
                stretch=(0, 0, 0, 2, 3),
            )
        )
        self.forget()

    def forget(self) -> None:
        self._run_token = object()
        self._step: Step | None = None
        self.estimates: dict[str, Estimate] = {}
        self.rivals: dict[str, Rival] = {}
        self._growth: dict[str, tuple[float, ...]] = {}
        self._parts: list[tuple[str, float, float]] = []
        self.verdict.setText(
            "How much better would a black box do? Each is scored on the same folds as your tree."
        )
        self.about.clear()
        for chart in (self.errors, self.growth, self.parts):
            chart.say(_EMPTY)

    def carry_on_from(self, old: "CompareTab") -> None:
        self._step = old._step
        self.estimates = old.estimates
        self.rivals = old.rivals
        self._growth = old._growth
        self.about.setText(old.about.text())
        if self._step is not None and self.estimates:
            self._show_errors(self._step)
            self._show_growth(self._step)
        if old._parts:
            self._show_parts(old._parts)

    def _rivals(self) -> dict[str, Rival]:
        return self.session.study.ensembles | self.rivals

    def refresh(self) -> None:
        step, rivals = self.session.step, self._rivals()
        self.run.setEnabled(step is not None)
        self.boxes["adaboost"].setEnabled(step is None or not step.grown.tree.target.regression)
        self.model.offer({name: MODELS[name] for name in rivals})
        rival = rivals.get(self.model.value())
        self.open.setEnabled(rival is not None and isinstance(rival.ensemble, Committee))
        self.keep.setEnabled(rival is not None and rival not in self.session.study.ensembles.values())
        stale = self.is_stale(self._step)
        for widget in (self.verdict, self.errors, self.growth, self.parts):
            widget.setEnabled(not stale)
        if stale or step is None:
            self.about.setText(
                "These are for an earlier tree. Compare again for this one."
                if stale
                else "Grow a tree first."
            )

    def _run(self) -> None:
        study = self.session.study
        step = study.step
        plan = study.step.grown.plan
        tree = procedure_for(study.step, study.pruning, False, Resampling())
        require_possible(
            plan := replace(plan, resampling=replace(plan.resampling, folds=max(plan.per_round, 2)))
        )
        settings = [
            Ensembling(name, self.form.values()["members"])
            for name, box in self.boxes.items()
            if box.isChecked() and box.isEnabled()
        ]
        self.forget()
        self._step, tell = step, partial(self._arrived.emit, self._run_token)
        sealed = " The test rows stay sealed." if step.grown.test else ""
        self.about.setText(
            f"By {method_in_words(plan)}. Each fold's tree is the best with as many leaves as yours; "
            f"the curve prunes by α, so its figure can differ.{sealed}"
        )
        self.parts.say("This comes last, once every ensemble is scored.")
        self.refresh()

        def work(progress: Progress) -> list[tuple[str, float, float]]:
            tell("tree", estimate(plan, tree, None, part(progress, 0, 0.02)))
            for at, one in enumerate(settings):
                stage = part(progress, 0.02 + 0.7 * at / len(settings), 0.02 + 0.7 * (at + 1) / len(settings))
                tell(one.model, fit_rival(step, one, part(stage, 0, 0.1), partial(tell, one.model)))
                tell(one.model, estimate(plan, EnsembleProcedure(one), None, part(stage, 0.1, 1)))
            return bias_and_variance_of_each(
                step,
                tree,
                Ensembling(members=settings[0].members if settings else 100),
                part(progress, 0.72, 1),
            )

        seconds = 1.4 * sum(seconds_needed(plan, EnsembleProcedure(one)) for one in settings)
        self.start(_LANE, "Comparing", seconds, work, self._show_parts)

    def _take(self, token: object, name: str, result: object) -> None:
        if token is not self._run_token or self._step is None:
            return
        if isinstance(result, Estimate):
            self.estimates[name] = result
            self._show_errors(self._step)
            if name == "forest":
                self.session.forest = result
                self.session.refresh()
        elif isinstance(result, Rival):
            self.rivals[name], self._growth[name] = result, result.errors
            self._show_growth(self._step)
            self.refresh()
        elif isinstance(result, tuple) and len(result) % 10 == 0:
            self._growth[name] = result
            self._show_growth(self._step)

    def _show_errors(self, step: Step) -> None:
        (tree, *rivals), measure = self.estimates.values(), step.grown.tree.target.measure
        self.verdict.setText(what_the_tree_gives_up(step.pruned.leaves, tree, rivals))
        series = [
            Series(
                found.procedure.label,
                [at],
                np.array([found.error]),
                self._colour(name),
                BARS,
                np.array([np.ptp(found.interval) / 2]),
                width=0.6,
                in_legend=False,
            )
            for at, (name, found) in enumerate(self.estimates.items())
        ]
        series.append(
            Series(
                "no tree",
                [len(series)],
                np.array([tree.mean("baseline")]),
                theme.colours.edge,
                BARS,
                width=0.6,
                in_legend=False,
            )
        )
        names = {float(at): "Your tree" if at == 0 else one.name for at, one in enumerate(series)} | {
            len(series) - 1.0: "Baseline"
        }
        self.errors.draw(Drawing(series, "model", measure, measure, names, sideways=True))

    def _colour(self, name: str) -> object:
        return (
            theme.colours.accent
            if name == "tree"
            else theme.class_colour((list(MODELS).index(name) + 1) % len(MODELS))
        )

    def _show_growth(self, step: Step) -> None:
        card, measure = step.grown.validation, step.grown.tree.target.measure
        series = [
            Series(MODELS[name].label, np.arange(1, len(errors) + 1), np.array(errors), self._colour(name))
            for name, errors in self._growth.items()
            if errors
        ]
        if card is None or not series:
            self.growth.say("This plot needs validation rows, and an ensemble that grows tree by tree.")
        else:
            series.append(Series("your tree", [], card.error(step.pruned), theme.colours.accent, LEVEL))
            self.growth.draw(Drawing(series, "trees", f"validation {measure}", measure, from_zero=False))

    def _show_parts(self, found: list[tuple[str, float, float]]) -> None:
        self._parts = found
        names, bias, variance = zip(*found, strict=True)
        x = np.arange(4.0)
        measure = wording.MSE if self._step and self._step.grown.tree.target.regression else wording.ERROR
        series = [
            Series("bias², with noise", x, np.array(bias), theme.class_colour(1), BARS, width=0.6),
            Series(
                "variance", x, np.array(variance), theme.class_colour(0), BARS, base=np.array(bias), width=0.6
            ),
        ]
        self.parts.draw(
            Drawing(
                series,
                "model",
                f"{measure} out of bag",
                measure,
                dict(zip(x.tolist(), names, strict=True)),
                sideways=True,
            )
        )

    def _keep(self) -> None:
        name = self.model.value()
        self.session.do(lambda study: study.ensembles.update({name: self._rivals()[name]}))

    def _open_member(self) -> None:
        rival = self._rivals()[self.model.value()]
        number = self.member.values()["number"] - 1
        session = self.session
        pruning = session.study.pruning
        about = "This member's tests, with all the training rows counted through them."

        def show(step: Step) -> None:
            TreeViewer(
                self,
                step,
                about,
                lambda kept: session.do(
                    lambda study: study.keep(study.free_name(kept.label.split(" · ")[0]), kept)
                ),
            ).open()

        session.jobs.start(
            "member", "Opening the tree", lambda _: prepared(member_step(rival, number), pruning), show
        )


class EnsemblesPage(Page):
    def __init__(self, session: Session) -> None:
        self.compare = CompareTab(session)
        self.importance = ImportanceTab(session)
        self.unusual = UnusualTab(session)
        super().__init__(
            "Ensembles",
            {"Compare": self.compare, "Importance": self.importance, "Unusual rows": self.unusual},
        )
