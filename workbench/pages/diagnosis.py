"""Would more rows help? Is the error bias or variance? Could chance have done as well?"""

from functools import partial

from learners.analysis import Diagnosis
from learners.evaluation import QUICK_FOLDS, BiasVariance, LearningCurve, ShuffleCheck, measure_name
from learners.support import counted
from learners.tree import Problem
from workbench.controls import theme
from workbench.controls.forms import Form
from workbench.controls.widgets import button, column, label, row
from workbench.pages.running import PRUNINGS, RunsTab, out_of_bag_axis
from workbench.plots.chart import Chart
from workbench.plots.drawing import DASHED, LEVEL, Drawing, Series
from workbench.plots.folds import paired_bars
from workbench.state.models import Models

_EMPTY = (
    "Run shows how the error changes as training rows are added.",
    "Run shows how much error comes from too simple a tree, and how much from an unsteady one.",
    "Run shows whether your tree beats trees grown with nothing to learn.",
)


class DiagnosisTab(RunsTab):
    def __init__(self, models: Models) -> None:
        super().__init__(models, models.results.diagnosed)
        self.form = Form(label_width=0)
        self.about = label(style="muted", wrap=True)
        self.verdict = label(wrap=True)
        self.form.choice("by_criterion", "Prune", PRUNINGS, "How each of the trees grown here is pruned.")
        self.run = button("Run", models.jobs.guarded(self._run), "primary")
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
                stretch=(0, 1, 1),
            )
        )
        self.show_results()

    def refresh(self) -> None:
        found = self.models.results.diagnosis
        stale = found is not None and self.is_stale(found.state)
        for part in (self.learning, self.parts, self.chance, self.verdict):
            part.setEnabled(not stale)
        about = (
            f"{found.recipe.label}, on {counted(len(found.state.partition.training), 'training row')}."
            if found
            else ""
        )
        self.about.setText("These are for an earlier tree. Run again for this one." if stale else about)

    def show_results(self) -> None:
        self.verdict.clear()
        for chart, why in zip((self.learning, self.parts, self.chance), _EMPTY, strict=True):
            chart.say(why)
        if found := self.models.results.diagnosis:
            problem = found.state.problem
            if found.learning:
                self._show_learning(found.learning, problem)
            if found.parts:
                self._show_parts(found.parts, problem)
            if found.chance:
                self._show_chance(found.chance, problem)
        self.refresh()

    def _run(self) -> None:
        study = self.models.study
        empty = Diagnosis(study.state, study.state.recipe(study.pruning, self.form.values()["by_criterion"]))
        self.start(empty.seconds_needed, partial(self.models.results.diagnose, empty))

    def _show_learning(self, curve: LearningCurve, problem: Problem) -> None:
        series = [
            Series("training", curve.rows.round(), curve.training, "muted"),
            Series(
                f"{QUICK_FOLDS}-fold CV ± 1 SE",
                curve.rows.round(),
                curve.held_out,
                "better",
                margin=curve.standard_error,
            ),
        ]
        self.learning.draw(Drawing(series, "training rows", measure_name(problem), problem.target.measure))

    def _show_parts(self, parts: BiasVariance, problem: Problem) -> None:
        series = [
            Series("bias², with noise", parts.sizes, parts.bias, theme.class_colour(1)),
            Series("variance", parts.sizes, parts.variance, theme.class_colour(0)),
            Series("their sum", parts.sizes, parts.bias + parts.variance, "text", DASHED),
        ]
        self.parts.draw(Drawing(series, "leaves", *out_of_bag_axis(problem), logarithmic=True))

    def _show_chance(self, chance: ShuffleCheck, problem: Problem) -> None:
        bars, names = paired_bars(chance.shuffled_training, chance.shuffled, "cross-validated")
        real = Series("cross-validated, real target", [], chance.real, "accent", LEVEL)
        measure = problem.target.measure
        self.chance.draw(Drawing([*bars, real], "shuffle", measure_name(problem), measure, names=names))
        self.verdict.setText(chance.in_words(measure))
