"""Each fold's training and held-out error, for trees of about the current size."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from learners.evaluation.cross_validation import CrossValidation
from learners.study.figures import measure_name
from learners.wording import counted, rate
from workbench import theme
from workbench.plots.base import Legend, Plot, pen, round_ticks
from workbench.session import FOLDS, Session
from workbench.widgets import Panel, button, label, tooltip

_BAR = 0.36


class FoldsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("Folds at this size")
        self.session, colours = session, theme.colours
        self.plot, self.legend, self.summary = Plot("Error in each fold"), Legend(), label(style="small")
        self.resume = button("Run the folds", session.run_folds, "link")
        self.training = pg.BarGraphItem(x=[], height=[], width=_BAR, brush=colours.edge, pen=pg.mkPen(None))
        self.held_out = pg.BarGraphItem(x=[], height=[], width=_BAR, brush=colours.better, pen=pg.mkPen(None))
        self.mean = pg.InfiniteLine(angle=0, pen=pen(colours.text, 1, Qt.PenStyle.DashLine))
        for item in (self.training, self.held_out, self.mean):
            self.plot.addItem(item, ignoreBounds=True)
        self._entries = [
            ("training", pen(colours.edge, 8)),
            ("held out", pen(colours.better, 8)),
            ("mean held out", self.mean.pen),
        ]
        self.fill(self.legend, self.plot, corner=(self.summary, self.resume))
        self._drawn: tuple[CrossValidation, int] | None = None
        self.plot.hovered.connect(self._read)
        session.changed.connect(self._follow)
        session.jobs.changed.connect(self._follow)

    def _at(self) -> int:
        assert self.session.curves is not None
        return self.session.curves.sequence.step_near(self.session.study.step.pruned.leaves)

    def _read(self, x: float, _y: float) -> None:
        if folds := self.session.curves and self.session.curves.folds:
            fold, at = min(max(round(x), 1), len(folds.folds)) - 1, self._at()
            measure = folds.sequence.tree.target.measure
            held_out = f"held out {rate(folds.held_out[fold, at], measure)} of {counted(folds.folds[fold].rows, 'row')}"
            training = f"training {rate(folds.training[fold, at], measure)}"
            self.plot.read(
                f"Fold {fold + 1}: {counted(folds.leaves[fold, at], 'leaf')}\n{training}\n{held_out}", x
            )

    def _follow(self) -> None:
        session = self.session
        step, folds = session.step, session.curves and session.curves.folds
        waiting = step is not None and step.grown.needs_folds(session.study.pruning.risk)
        self.resume.setVisible(waiting and FOLDS not in session.jobs.running)
        if step is None or folds is None:
            why = "Cross-validating…" if FOLDS in session.jobs.running else "Cross-validation was stopped."
            self.plot.say(
                "The folds appear once a tree is grown."
                if step is None
                else why
                if waiting
                else "Too few rows for folds."
            )
            self.legend.show_entries([])
            self.summary.clear()
            self._drawn = None
            return
        at, count, measure = self._at(), len(folds.folds), step.grown.tree.target.measure
        if (folds, at) == self._drawn:
            return
        if self._drawn is None or self._drawn[0] is not folds:
            # One scale for every size, so that the bars can be compared while dragging.
            self.plot.frame(
                (0.4, count + 0.6),
                round_ticks(0, max(folds.held_out.max(), folds.training.max()), 4),
                measure,
            )
            self.plot.getAxis("bottom").setTicks(
                [[(fold, str(fold)) for fold in range(1, count + 1, count // 13 + 1)]]
            )
            self.plot.name_axis("left", measure_name(step.grown))
            self.plot.say("")
            self.legend.show_entries(self._entries)
        self._drawn = folds, at
        places = np.arange(1.0, count + 1)
        self.training.setOpts(x=places - 0.2, height=folds.training[:, at])
        self.held_out.setOpts(x=places + 0.2, height=folds.held_out[:, at])
        self.mean.setPos(folds.error[at])
        self.plot.name_axis(
            "bottom", f"fold · its own tree, pruned like the {folds.sequence.leaves[at]:,}-leaf one"
        )
        self.summary.setText(
            f"mean {rate(folds.error[at], measure)} · spread {rate(folds.spread[at], measure)}"
        )
        self.summary.setToolTip(
            tooltip(
                "The spread is the standard deviation between folds. Folds score trees grown and pruned this way, not your hand cuts."
            )
        )
