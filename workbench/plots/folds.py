"""Each fold's training and held-out error, for trees of about the current size."""

import numpy as np

from learners.evaluation.metrics import measure_name
from learners.support.arrays import Floats
from learners.support.wording import counted, rate
from workbench.controls import theme
from workbench.controls.widgets import Panel, button, label, tooltip
from workbench.plots.chart import Chart
from workbench.plots.drawing import BARS, LEVEL, Drawing, Series
from workbench.state.editor import FOLDS, Session

_ABOUT = (
    "The spread is the standard deviation between folds. "
    "Folds score trees grown and pruned this way, not your hand cuts."
)


def paired_bars(training: Floats, held_out: Floats, name: str) -> tuple[list[Series], dict[float, str]]:
    """Side by side and numbered from 1, with the names of their ticks."""
    x, colours = np.arange(1.0, len(training) + 1), theme.colours
    series = [
        Series("training", x, training, colours.edge, BARS, width=0.36, shift=-0.2),
        Series(name, x, held_out, colours.better, BARS, width=0.36, shift=0.2),
    ]
    return series, {place: f"{place:.0f}" for place in x.tolist()}


def fold_bars(
    training: Floats,
    held_out: Floats,
    mean: float,
    x_label: str,
    name: str,
    measure: str,
    top: float | None = None,
) -> Drawing:
    bars, names = paired_bars(training, held_out, "held out")
    level = Series("mean held out", [], mean, theme.colours.text, LEVEL)
    return Drawing([*bars, level], x_label, name, measure, names=names, top=top)


class FoldsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("Folds at this size")
        self.session = session
        self.chart = Chart("Folds at this size")
        self.summary = label(style="small")
        self.summary.setToolTip(tooltip(_ABOUT))
        self.resume = button("Run the folds", session.run_folds, "link")
        self.fill(self.chart, corner=(self.summary, self.resume))
        self._drawn: object = None
        session.changed.connect(self._follow)
        session.jobs.changed.connect(self._follow)

    def _follow(self) -> None:
        session, state, folds = self.session, self.session.state, self.session.folds
        waiting = state is not None and state.scored.needs_folds(session.study.pruning.risk)
        self.resume.setVisible(waiting and FOLDS not in session.jobs.running)
        self.summary.setEnabled(not waiting)
        if state is None or folds is None:
            why = "Cross-validating…" if FOLDS in session.jobs.running else "Cross-validation was stopped."
            self.chart.say(
                "The folds appear once a tree is grown."
                if state is None
                else why
                if waiting
                else "Too few rows for folds."
            )
            self.summary.clear()
            self._drawn = None
            return
        at = folds.sequence.step_near(state.pruned.leaves)
        measure = state.scored.tree.target.measure
        size = folds.sequence.leaves[at]
        exact = size == state.pruned.leaves
        self.heading.setText("Folds at this size" if exact else f"Folds at {counted(size, 'leaf')}")
        if (folds, at) != self._drawn:
            self._drawn = folds, at
            about = f"fold · pruned like the {size:,}-leaf tree"
            # One scale for every size, to compare while dragging.
            top = max(folds.held_out.max(), folds.training.max())
            self.chart.draw(
                fold_bars(
                    folds.training[:, at],
                    folds.held_out[:, at],
                    folds.error[at],
                    about,
                    measure_name(state.scored.problem),
                    measure,
                    top,
                )
            )
            self.summary.setText(
                f"mean {rate(folds.error[at], measure)} · spread {rate(folds.spread[at], measure)}"
            )
