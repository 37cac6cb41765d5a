"""Would more rows help? Is the error bias or variance? Could chance have done as well?"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from learners import wording
from learners.evaluation import diagnosis
from learners.evaluation.estimates import seconds_needed
from learners.evaluation.methods import Resampling
from learners.study.evaluating import procedure_for
from learners.study.steps import Step
from workbench import theme
from workbench.forms import Form
from workbench.pages.running import PRUNINGS, RunsPage
from workbench.plots.chart import Chart
from workbench.plots.drawing import BARS, DASHED, LEVEL, Drawing, Series
from workbench.session import Session
from workbench.widgets import button, column, label, row

_EMPTY = (
    "Run shows how the error changes as training rows are added.",
    "Run shows how much error comes from too simple a tree, and how much from an unsteady one.",
    "Run shows whether your tree beats trees grown with nothing to learn.",
)


class DiagnosisTab(RunsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form = Form(label_width=0)
        self.about = label(style="muted", wrap=True)
        self.verdict = label(wrap=True)
        self.form.choice("by_criterion", "Prune", PRUNINGS, "How each of the trees grown here is pruned.")
        self.run = button("Run", self.guarded(self._run), "primary")
        self.run.setMinimumWidth(110)
        self.learning = Chart("Would more rows help?", True)
        self.parts = Chart("Bias and variance", True)
        self.chance = Chart("With the target shuffled", True)
        self._step: Step | None = None
        self._found: list[tuple[object, str]] = []
        top = row(self.form, self.run, self.about, spacing=12, stretch=(1, 0, 1))
        self.setLayout(
            column(
                top,
                row(self.learning, self.parts, spacing=12),
                self.chance,
                self.verdict,
                margins=(0, 8, 0, 0),
                stretch=(0, 1, 1),
            )
        )
        self.forget()

    def refresh(self) -> None:
        stale = self.is_stale(self._step)
        for part in (self.learning, self.parts, self.chance, self.verdict):
            part.setEnabled(not stale)
        if stale:
            self.about.setText("These are for an earlier tree. Run again for this one.")

    def carry_on_from(self, old: "DiagnosisTab") -> None:
        self._step = old._step
        self.about.setText(old.about.text())
        for found in old._found:
            self._show_next(*found)

    def _show_next(self, found: Any, measure: str) -> None:
        (self._show_learning, self._show_parts, self._show_chance)[len(self._found)](found, measure)
        self._found.append((found, measure))

    def forget(self) -> None:
        self._step, self._found = None, []
        self.verdict.clear()
        self.about.clear()
        for chart, why in zip((self.learning, self.parts, self.chance), _EMPTY, strict=True):
            chart.say(why)

    def _run(self) -> None:
        study = self.session.study
        step, grown, risk = study.step, study.step.grown, study.pruning.risk
        procedure = procedure_for(
            step, study.pruning, self.form.values()["by_criterion"], Resampling(), self.session.raising
        )
        plan = diagnosis.quick_plan(grown.problem, grown.partition.training, grown.seed)
        measure = grown.tree.target.measure
        stages: list[tuple[str, Callable[..., Any]]] = [
            ("Drawing the learning curve", partial(diagnosis.learning_curve, plan, procedure)),
            (
                "Parting bias from variance",
                partial(
                    diagnosis.bias_and_variance_by_size,
                    grown.problem,
                    plan.rows,
                    grown.growth,
                    risk,
                    grown.tree.leaves,
                    grown.seed,
                ),
            ),
            ("Shuffling the target", partial(diagnosis.shuffled_target_check, plan, procedure)),
        ]
        self.session.jobs.cancel("diagnosis")
        self.forget()
        self._step = step
        self.about.setText(f"{procedure.label}, on {wording.counted(len(plan.rows), 'training row')}.")
        self.refresh()

        def run_stage(at: int, seconds: float = 0) -> None:
            name, work = stages[at]

            def done(found: object) -> None:
                self._show_next(found, measure)
                if at + 1 < len(stages):
                    run_stage(at + 1)

            self.start("diagnosis", name, seconds, work, done)

        run_stage(0, seconds_needed(plan, procedure) * (diagnosis.SHUFFLES + 10))

    def _show_learning(self, curve: diagnosis.LearningCurve, measure: str) -> None:
        series = [
            Series("training", curve.rows.round(), curve.training, theme.colours.muted),
            Series(
                f"{diagnosis.QUICK_FOLDS}-fold CV ± 1 SE",
                curve.rows.round(),
                curve.held_out,
                theme.colours.better,
                margin=curve.standard_error,
            ),
        ]
        self.learning.draw(Drawing(series, "training rows", measure, measure))

    def _show_parts(self, parts: diagnosis.BiasVariance, measure: str) -> None:
        measure = wording.ERROR if measure == wording.COST else measure
        series = [
            Series("bias², with noise", parts.sizes, parts.bias, theme.class_colour(1)),
            Series("variance", parts.sizes, parts.variance, theme.class_colour(0)),
            Series("their sum", parts.sizes, parts.bias + parts.variance, theme.colours.text, DASHED),
        ]
        self.parts.draw(Drawing(series, "leaves", f"{measure} out of bag", measure, logarithmic=True))

    def _show_chance(self, chance: diagnosis.Chance, measure: str) -> None:
        x, colours = np.arange(1.0, len(chance.shuffled) + 1), theme.colours
        series = [
            Series("training", x, chance.shuffled_training, colours.edge, BARS, width=0.36, shift=-0.2),
            Series("cross-validated", x, chance.shuffled, colours.better, BARS, width=0.36, shift=0.2),
            Series("cross-validated, real target", [], chance.real, colours.accent, LEVEL),
        ]
        self.chance.draw(
            Drawing(series, "shuffle", measure, measure, names={at: f"{at:.0f}" for at in x.tolist()})
        )
        self.verdict.setText(chance.in_words(measure))
