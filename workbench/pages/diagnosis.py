"""Would more rows help? Is the error bias or variance? Could chance have done as well?"""

from collections.abc import Callable
from functools import partial
from typing import Any

from learners.evaluation import diagnosis
from learners.evaluation.estimates import seconds_needed
from learners.evaluation.methods import Resampling
from learners.evaluation.metrics import measure_name
from learners.reports.estimates import procedure_for
from learners.support import wording
from learners.tree.problem import Problem
from workbench.controls import theme
from workbench.controls.forms import Form
from workbench.controls.widgets import button, column, label, row
from workbench.pages.running import PRUNINGS, RunsTab, out_of_bag_axis
from workbench.plots.chart import Chart
from workbench.plots.drawing import DASHED, LEVEL, Drawing, Series
from workbench.plots.folds import paired_bars
from workbench.state.editor import Session
from workbench.state.results import Diagnosis

_EMPTY = (
    "Run shows how the error changes as training rows are added.",
    "Run shows how much error comes from too simple a tree, and how much from an unsteady one.",
    "Run shows whether your tree beats trees grown with nothing to learn.",
)


class DiagnosisTab(RunsTab):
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
        self.show_results()

    def refresh(self) -> None:
        found = self.session.results.diagnosis
        stale = found is not None and self.is_stale(found.state)
        for part in (self.learning, self.parts, self.chance, self.verdict):
            part.setEnabled(not stale)
        self.about.setText(
            "These are for an earlier tree. Run again for this one."
            if stale
            else found.about
            if found
            else ""
        )

    def show_results(self) -> None:
        self.verdict.clear()
        for chart, why in zip((self.learning, self.parts, self.chance), _EMPTY, strict=True):
            chart.say(why)
        if found := self.session.results.diagnosis:
            problem = found.state.scored.problem
            if found.learning:
                self._show_learning(found.learning, problem)
            if found.parts:
                self._show_parts(found.parts, problem)
            if found.chance:
                self._show_chance(found.chance, problem)
        self.refresh()

    def _run(self) -> None:
        study, by_criterion = self.session.study, self.form.values()["by_criterion"]
        state, scored = study.state, study.state.scored
        procedure = procedure_for(state, study.pruning, by_criterion, Resampling(), self.session.raising)
        plan = diagnosis.quick_plan(scored.problem, scored.partition.training, scored.seed)
        by_size = (
            scored.problem,
            plan.rows,
            scored.growth,
            study.pruning.risk,
            scored.tree.leaves,
            scored.seed,
        )
        stages: list[tuple[str, str, Callable[..., Any]]] = [
            ("learning", "Drawing the learning curve", partial(diagnosis.learning_curve, plan, procedure)),
            ("parts", "Parting bias from variance", partial(diagnosis.bias_and_variance_by_size, *by_size)),
            ("chance", "Shuffling the target", partial(diagnosis.shuffled_target_check, plan, procedure)),
        ]
        about = f"{procedure.label}, on {wording.counted(len(plan.rows), 'training row')}."
        found = Diagnosis(state, about)

        def begun() -> None:
            self.session.results.diagnosis = found
            self.show_results()

        def run_next(seconds: float = 0) -> None:
            field, name, work = stages.pop(0)

            def done(result: object) -> None:
                setattr(found, field, result)
                if stages:
                    run_next()
                else:
                    self.show_results()

            self.start("diagnosis", name, seconds, work, done, begun)

        run_next(seconds_needed(plan, procedure) * (diagnosis.SHUFFLES + 10))

    def _show_learning(self, curve: diagnosis.LearningCurve, problem: Problem) -> None:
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
        self.learning.draw(Drawing(series, "training rows", measure_name(problem), problem.target.measure))

    def _show_parts(self, parts: diagnosis.BiasVariance, problem: Problem) -> None:
        series = [
            Series("bias², with noise", parts.sizes, parts.bias, theme.class_colour(1)),
            Series("variance", parts.sizes, parts.variance, theme.class_colour(0)),
            Series("their sum", parts.sizes, parts.bias + parts.variance, theme.colours.text, DASHED),
        ]
        self.parts.draw(Drawing(series, "leaves", *out_of_bag_axis(problem), logarithmic=True))

    def _show_chance(self, chance: diagnosis.ShuffleCheck, problem: Problem) -> None:
        bars, names = paired_bars(chance.shuffled_training, chance.shuffled, "cross-validated")
        real = Series("cross-validated, real target", [], chance.real, theme.colours.accent, LEVEL)
        measure = problem.target.measure
        self.chance.draw(Drawing([*bars, real], "shuffle", measure_name(problem), measure, names=names))
        self.verdict.setText(chance.in_words(measure))
