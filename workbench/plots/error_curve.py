"""Error against leaves along the weakest-link sequence. Clicking or dragging prunes to that size."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QColor

from learners.arrays import Floats
from learners.evaluation.grown import Grown
from learners.pruning.settings import CRITERIA
from learners.study.curves import Curves, cost_curve, grown_in_full, post_pruned_figures
from learners.study.figures import Figures, measure_name
from learners.wording import counted, rate
from workbench import theme
from workbench.plots.base import Legend, Plot, pen, round_ticks, tick_text
from workbench.session import Session
from workbench.widgets import Panel, menu_button, tooltip

_COMPARE = "compare"
_MOST_POINTS = 200


def _height(figures: Figures) -> float:
    return figures.training_error if figures.validation_error is None else figures.validation_error


class ErrorCurvePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("Error by tree size")
        self.session, colours = session, theme.colours
        self.plot, self.legend = Plot("Error by tree size"), Legend()
        self.plot.setCursor(Qt.CursorShape.SizeHorCursor)
        self.plot.name_axis("bottom", "leaves · click or drag to prune")
        self.pens = {
            "training": pen(colours.muted),
            "validation": pen(colours.validation),
            "folds": pen(colours.better),
            "cost": pen(colours.worse, 1.5, Qt.PenStyle.DashLine),
        }
        self.lines = {
            name: pg.PlotCurveItem(pen=stroke, antialias=True) for name, stroke in self.pens.items()
        }
        self._limits = pg.PlotCurveItem(), pg.PlotCurveItem()
        shade = QColor(colours.better)
        shade.setAlpha(45)
        self.marker = pg.InfiniteLine(pen=pen(colours.accent, 1.5, Qt.PenStyle.DashLine))
        self.caption = pg.TextItem("your tree", colours.accent)
        self.caption.setFont(theme.font(11))
        self.dot = pg.ScatterPlotItem(size=9, pen=pen(colours.accent, 1), brush=colours.accent)
        self.ghost = pg.ScatterPlotItem(size=9, pen=pen(colours.accent), brush=colours.card)
        self.minimum = pg.ScatterPlotItem(size=10, symbol="t1", pen=None, brush=colours.worse)
        self.rival = pg.ScatterPlotItem(size=12, symbol="d", pen=None, brush=colours.text)
        band = pg.FillBetweenItem(*self._limits, brush=shade)
        for item in (
            band,
            *self.lines.values(),
            self.marker,
            self.caption,
            self.minimum,
            self.rival,
            self.ghost,
            self.dot,
        ):
            self.plot.addItem(item, ignoreBounds=True)
            item.setCacheMode(item.CacheMode.DeviceCoordinateCache) if item in (
                band,
                *self.lines.values(),
            ) else None

        chooser, menu = menu_button(
            "Overlay", "Draw a pruning cost against size, or compare with no early stopping."
        )
        self.overlays = QActionGroup(self, exclusionPolicy=QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for key, choice in CRITERIA.items():
            action = self.overlays.addAction(menu.addAction(choice.label))
            action.setCheckable(True)
            action.setData(key)
            action.setToolTip(tooltip(choice.summary))
        menu.addSeparator()
        self.compare = menu.addAction("Grown in full, then pruned")
        self.compare.setCheckable(True)
        self.compare.setToolTip(
            tooltip("Beside a tree that stopped early, marks the full tree after the suggested cuts.")
        )
        menu.triggered.connect(self._follow)
        self.fill(self.legend, self.plot, corner=(chooser,))

        self._drawn: object = None
        self._range = (0.0, 1.0)
        self._full: tuple[Grown, Grown | None] | None = None  # a tree, and its rival once that is grown
        self._dragged = False
        self.plot.picked.connect(self._prune)
        self.plot.hovered.connect(self._read)
        session.changed.connect(self._follow)
        session.previewed.connect(self._follow_preview)

    def _prune(self, x: float, _y: float, dragging: bool) -> None:
        """A drag is one step of history, however many sizes it passes."""
        step, curves = self.session.step, self.session.curves
        if step is not None and curves is not None:
            self._dragged &= dragging
            pruned = step.at_step(
                curves.sequence.step_near(10 ** min(x, 12)), self.session.study.pruning.risk
            )
            if not pruned.same_tree(step):
                self.session.record(pruned, amend=self._dragged)
                self._dragged = True

    def _read(self, x: float, _y: float) -> None:
        if (curves := self.session.curves) is None:
            return
        at, measure = curves.sequence.step_near(10 ** min(x, 12)), curves.sequence.tree.target.measure
        lines = [counted(curves.leaves[at], "leaf"), f"training {rate(curves.training[at], measure)}"]
        if curves.validation is not None:
            lines.append(f"validation {rate(curves.validation[at], measure)}")
        if folds := curves.folds:
            lines.append(
                f"cross-validated {rate(folds.error[at], measure)} ± {rate(folds.standard_error[at], measure)}"
            )
        self.plot.read("\n".join(lines), x)

    def _follow(self) -> None:
        session, overlay = self.session, self.overlays.checkedAction()
        step, curves, figures = session.step, session.curves, session.figures
        self.plot.say("" if step else "The curves appear once a tree is grown.")
        if step is None or curves is None or figures is None:
            self.legend.show_entries([])
            return
        full = self._grown_in_full(step.grown)
        outside = not self._range[0] <= _height(figures) <= self._range[1]
        drawing = (curves, overlay, full, session.study.pruning if overlay or full else None)
        if drawing != self._drawn or outside:
            self._drawn = drawing
            rival = post_pruned_figures(full, session.study.pruning) if full else None
            self._draw(step.grown, curves, overlay.data() if overlay else None, rival, _height(figures))
        x = np.log10(figures.leaves)
        self.marker.setPos(x)
        self.dot.setData([x], [_height(figures)])
        self.caption.setAnchor((1, 0) if x > 0.7 * self.plot.viewRange()[0][1] else (0, 0))
        self.caption.setPos(x, self._range[1])

    def _follow_preview(self) -> None:
        after = self.session.preview.after if self.session.preview else None
        self.ghost.setData([np.log10(after.leaves)] if after else [], [_height(after)] if after else [])

    def _grown_in_full(self, grown: Grown) -> Grown | None:
        self.compare.setEnabled(grown.growth != grown.growth.unstopped())
        if not (self.compare.isEnabled() and self.compare.isChecked()):
            self._full = None
            self.session.jobs.cancel(_COMPARE)
        elif self._full is None or self._full[0] is not grown:
            self._full, pruning = (grown, None), self.session.study.pruning

            def arrived(full: Grown) -> None:
                self._full = grown, full
                self._follow()

            self.session.jobs.start(
                _COMPARE,
                "Growing the full tree",
                lambda progress: grown_in_full(grown, pruning, progress),
                arrived,
            )
        return self._full[1] if self._full else None

    def _draw(
        self, grown: Grown, curves: Curves, overlay: str | None, rival: Figures | None, current: float
    ) -> None:
        x, folds = np.log10(curves.leaves), curves.folds
        # Thousands of steps crowd into the last few pixels, where one in each is enough.
        kept = np.unique(np.round(x / (x[0] or 1) * _MOST_POINTS), return_index=True)[1]
        series = {
            "training": curves.training,
            "validation": curves.validation,
            "folds": folds and folds.error,
            "cost": None,
        }
        upper = [values.max() for values in series.values() if values is not None]
        upper += [(folds.error + folds.standard_error).max()] if folds else []
        upper += [current, _height(rival) if rival else 0]
        ticks = round_ticks(0, 1.12 * max(upper))
        self._range, widest = (ticks[0], ticks[-1]), max(x[0], np.log10(rival.leaves if rival else 2))
        self.plot.frame((-0.03 * widest, 1.03 * widest), ticks, grown.tree.target.measure)
        self.plot.name_axis("left", measure_name(grown))
        factors = (1, 2, 5) if widest < 2.7 else (1,)
        sizes = [
            factor * 10**power
            for power in range(9)
            for factor in factors
            if factor * 10**power <= 10 ** (1.03 * widest)
        ]
        self.plot.getAxis("bottom").setTicks([[(np.log10(size), f"{size:,}") for size in sizes]])

        series["cost"] = self._draw_cost(grown, overlay, x)
        for name, values in series.items():
            self.lines[name].setData(*((x[kept], values[kept]) if values is not None else ([], [])))
        for limit, sign in zip(self._limits, (-1, 1), strict=True):
            limit.setData(
                *((x[kept], (folds.error + sign * folds.standard_error)[kept]) if folds else ([], []))
            )
        self.rival.setData([np.log10(rival.leaves)] if rival else [], [_height(rival)] if rival else [])
        names = {
            "folds": f"{len(folds.folds) if folds else 0}-fold CV ± 1 SE",
            "cost": f"{CRITERIA[overlay or 'mdl'].label}, ▲ lowest",
        }
        entries = [
            (names.get(name, name), self.pens[name]) for name, values in series.items() if values is not None
        ]
        if rival:
            entries.append((f"◆ grown in full, then pruned to {rival.leaves:,}", pen(theme.colours.card)))
        self.legend.show_entries(entries)

    def _draw_cost(self, grown: Grown, overlay: str | None, x: Floats) -> Floats | None:
        """The overlaid cost as heights on the error axis. It has a scale of its own at the right."""
        found = cost_curve(grown, overlay, self.session.study.pruning) if overlay else None
        self.plot.showAxis("right", found is not None)
        if found is None or overlay is None:
            self.minimum.setData([], [])
            return None
        totals, lowest = found
        own = round_ticks(totals.min() - 0.05 * np.ptp(totals), totals.max())
        heights = np.interp(totals, (own[0], own[-1]), self._range)
        is_error = grown.criterion(overlay, self.session.study.pruning).unit == "error"
        texts = [tick_text(tick, grown.tree.target.measure if is_error else "") for tick in own]
        axis = self.plot.getAxis("right")
        axis.setTicks([list(zip(np.linspace(*self._range, len(own)), texts, strict=True))])
        axis.setTextPen(theme.colours.worse)
        self.minimum.setData([x[lowest]], [heights[lowest]])
        return heights
