"""Each fold's training and held-out error, for trees of about the current size."""

import numpy as np

from learners.evaluation import CrossValidation, measure_name
from learners.reports import abbreviated, with_margin
from learners.study import TreeState
from learners.support import Floats, counted
from learners.tree import Problem
from workbench.controls.widgets import Card, button, label, tooltip
from workbench.plots.chart import Chart
from workbench.plots.drawing import BARS, LEVEL, Drawing, Series
from workbench.state.jobs import FOLDS
from workbench.state.models import Models

_ABOUT = (
    "The mean on the rows held out, ± the standard deviation between folds. "
    "Folds score trees grown and pruned this way, not your hand cuts."
)


def paired_bars(training: Floats, held_out: Floats, name: str) -> tuple[list[Series], dict[float, str]]:
    """Side by side and numbered from 1, with the names of their ticks."""
    x = np.arange(1.0, len(training) + 1)
    series = [
        Series("training", x, training, "edge", BARS, width=0.36, shift=-0.2),
        Series(name, x, held_out, "better", BARS, width=0.36, shift=0.2),
    ]
    return series, {place: f"{place:.0f}" for place in x.tolist()}


def fold_bars(
    training: Floats,
    held_out: Floats,
    mean: float,
    x_label: str,
    problem: Problem,
    top: float | None = None,
) -> Drawing:
    bars, names = paired_bars(training, held_out, "held out")
    level = Series("mean held out", [], mean, "text", LEVEL)
    return Drawing(
        [*bars, level], x_label, measure_name(problem), problem.target.measure, names=names, top=top
    )


def folds_drawing(state: TreeState, folds: CrossValidation) -> Drawing:
    """At the size nearest to the tree's. All sizes have one scale, to compare while dragging."""
    at = folds.sequence.step_near(state.pruned.leaves)
    about = f"fold · pruned like the {folds.sequence.leaves[at]:,}-leaf tree"
    top = max(folds.held_out.max(), folds.training.max())
    return fold_bars(folds.training[:, at], folds.held_out[:, at], folds.error[at], about, state.problem, top)


class FoldsPanel(Card):
    def __init__(self, models: Models) -> None:
        super().__init__("Folds at this size")
        self.models = models
        self.chart = Chart("Folds at this size", low=True)
        self.summary = label(style="small")
        self.summary.setToolTip(tooltip(_ABOUT))
        self.resume = button("Run the folds", models.results.run_folds, "action")
        self.fill(self.chart, corner=(self.summary, self.resume), spacing=0)
        self._drawn: object = None
        models.editor.changed.connect(self._follow)
        models.jobs.changed.connect(self._follow)
        models.results.folds_changed.connect(self._follow)

    def _follow(self) -> None:
        state, folds = self.models.state, self.models.results.folds
        running = FOLDS in self.models.jobs.running
        waiting = state is not None and not self.models.study.has_folds
        self.resume.setVisible(waiting and not running)
        self.summary.setEnabled(not waiting)
        if state is None or folds is None:
            why = "Cross-validating…" if running else "Cross-validation was stopped."
            why = why if waiting else "Too few rows for folds."
            self.chart.say(why if state else "The folds appear once a tree is grown.")
            self.summary.clear()
            self._drawn = None
            return
        at, measure = folds.sequence.step_near(state.pruned.leaves), state.target.measure
        size = folds.sequence.leaves[at]
        self.heading.setText(
            "Folds at this size" if size == state.pruned.leaves else f"Folds at {counted(size, 'leaf')}"
        )
        if (folds, at) != self._drawn:
            self._drawn = folds, at
            self.chart.draw(folds_drawing(state, folds))
            mean, spread = folds.error[at], folds.spread[at]
            self.summary.setText(
                abbreviated(f"held out: {with_margin(mean, (mean - spread, mean + spread), measure)}")
            )
