"""Error against size along the weakest-link sequence. Clicking or dragging prunes to that size."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from learners.analysis.curves import grown_in_full, post_pruned
from learners.analysis.metrics_by_size import FoldBand, metric_curves
from learners.evaluation.metrics import CLASS_METRICS
from learners.pruning.settings import CRITERIA
from learners.support.settings import Choice
from workbench.commands.menus import choice_menu
from workbench.controls import theme
from workbench.controls.widgets import Panel, menu_button, tooltip
from workbench.plots.captions import Caption, Captions
from workbench.plots.chart import Chart
from workbench.plots.drawing import POINTS, Series
from workbench.plots.legend import pen
from workbench.plots.size_drawing import (
    AXES,
    METRICS,
    CurveView,
    fold_band,
    places,
    point_of,
    size_drawing,
    with_cost,
)
from workbench.state.editor import Session
from workbench.state.jobs import Latest


class ErrorCurvePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("Error by tree size")
        self.session, self.view, colours = session, CurveView(), theme.colours
        self.chart = chart = Chart("Error by tree size", empty="The curves appear once a tree is grown.")
        chart.plot.setCursor(Qt.CursorShape.SizeHorCursor)
        wash = QColor(colours.faint)
        wash.setAlpha(28)
        self.ranges = [
            chart.add(pg.LinearRegionItem(brush=wash, pen=pg.mkPen(None), movable=False)) for _ in range(2)
        ]
        self.marker = chart.add(pg.InfiniteLine(pen=pen(colours.accent, 1.5, Qt.PenStyle.DashLine)))
        self.captions = Captions(chart.plot)
        self._verdicts: list[Caption] = []
        self.ghost = chart.add(pg.ScatterPlotItem(size=11, pen=pen(colours.accent), brush=colours.card))
        self.dot = chart.add(pg.ScatterPlotItem(size=8, pen=pen(colours.accent, 1), brush=colours.accent))

        chooser, menu = menu_button(
            "Show", "Choose the axes, overlay a pruning cost, or compare with no early stopping."
        )
        metrics = {"error": Choice("Error", "")} | {key: Choice(name, "") for key, name in METRICS.items()}
        self.metrics = choice_menu(menu, "Up the side", metrics, partial(self._choose, "metric"))
        self.axes = choice_menu(menu, "Across", AXES, partial(self._choose, "axis"))
        self.overlays = choice_menu(
            menu, "Overlay a cost", {"": Choice("None", ""), **CRITERIA}, partial(self._choose, "overlay")
        )
        self.compare = menu.addAction("Grown in full, then pruned", self._follow)
        self.compare.setCheckable(True)
        self.compare.setToolTip(
            tooltip("Beside a tree that stopped early, marks the full tree after the suggested cuts.")
        )
        menu.addSeparator()
        menu.addActions(chart.actions())
        self.fill(chart, corner=(chooser,))

        self._drawn: object = None
        self._dragged = False
        self._full = Latest[Any](session.jobs, "full", "Growing the full tree", self._follow)
        self._metrics = Latest[Any](session.jobs, "metrics", "Scoring every size", self._follow)
        chart.plot.picked.connect(self._prune)
        session.changed.connect(self._follow)
        session.previewed.connect(self._follow_preview)

    def _choose(self, setting: str, key: str) -> None:
        self.view = replace(self.view, **{setting: key or None})  # type: ignore[arg-type]
        self._follow()
        self._follow_preview()

    def _prune(self, x: float, _y: float, dragging: bool) -> None:
        """A drag is one step of history, however many sizes it passes."""
        state, drawing = self.session.study.state, self.chart.drawing
        assert drawing is not None
        self._dragged &= dragging
        sequence = state.scored.sequence(self.session.study.pruning.risk)
        nearest = int(np.abs(drawing.across(places(sequence, self.view.axis)) - x).argmin())
        pruned = state.at_step(nearest, self.session.study.pruning.risk)
        if not pruned.same_tree(state):
            self.session.record(pruned, amend=self._dragged)
            self._dragged = True

    def _marked(self, name: str, steps: list[Any], symbol: str) -> list[Series]:
        if not steps:
            return []
        x, y = np.array([point_of(self.session, self.view, state) for state in steps]).T
        width = 1.1 if symbol == "d" else 0.7
        return [Series(name, x, y, theme.colours.text, POINTS, symbol=symbol, width=width)]

    def _follow(self) -> None:
        session, study, state = self.session, self.session.study, self.session.state
        if state is None:
            self.chart.say("The curves appear once a tree is grown.")
            return
        scored, risk = state.scored, study.pruning.risk
        for key, action in self.metrics.items():
            action.setVisible(key == "error" or (key in CLASS_METRICS) != scored.tree.target.regression)
        if not self.metrics[self.view.metric].isVisible():
            self.metrics["error"].trigger()
        view = self.view
        self.chart.name = f"{METRICS.get(view.metric, 'Error')} by tree size"
        self.heading.setText(self.chart.name)
        self.compare.setEnabled(scored.growth != scored.growth.unstopped())
        wants_full = self.compare.isEnabled() and self.compare.isChecked()
        full = self._full.get(
            (scored.partition, risk) if wants_full else None, partial(grown_in_full, scored, study.pruning)
        )
        metrics = self._metrics.get(
            None if view.metric == "error" else (scored, risk), partial(metric_curves, scored, risk)
        )
        if view.metric != "error" and metrics is None:
            self.chart.say("Scoring every size…")
            return

        x, y = point_of(session, view, state)
        kept = [
            one
            for one in study.candidates.values()
            if one.setup.target == state.setup.target
            and one.scored.tree.target.measure == scored.tree.target.measure
        ]
        inputs = (
            session.curves,
            view,
            full,
            metrics,
            session.results.forest,
            kept,
            study.pruning if view.overlay or full else None,
        )
        low, high = self.chart.drawing.x_range() if self.chart.drawing else (0, 0)
        if (
            inputs != self._drawn
            or not self.chart.drawing
            or y > self.chart.y_range[1]
            or y < self.chart.y_range[0]
            or not low < self.chart.drawing.across(x) < high
        ):
            self._drawn = inputs
            rival = post_pruned(state, full, study.pruning) if full else None
            marked = [
                *self._marked("candidates", kept, "s"),
                *self._marked("grown in full, then pruned", [rival] if rival else [], "d"),
            ]
            marked.append(
                Series("your tree", [x], np.array([y]), QColor(0, 0, 0, 0), POINTS, in_legend=False)
            )
            drawing, scale = with_cost(session, view, size_drawing(session, view, metrics, marked))
            self.chart.draw(drawing)
            self.chart.plot.showAxis("right", bool(scale))
            if scale:
                self.chart.plot.set_axis("right", "", scale)
            self._shade(fold_band(session, view, metrics))
        assert self.chart.drawing is not None
        at = float(self.chart.drawing.across(x))
        self.marker.setPos(at)
        self.dot.setData([at], [y])
        self.captions.show([Caption("your tree", self.chart.plot.colours.accent, at, at), *self._verdicts])

    def _shade(self, band: FoldBand | None) -> None:
        """The sizes on either side of those within one standard error of the best."""
        drawing = self.chart.drawing
        assert drawing is not None
        self._verdicts = []
        for region in self.ranges:
            region.hide()
        if band is None:
            return
        x, edges = drawing.across(places(band.sequence, self.view.axis)[band.steps]), drawing.x_range()
        sides = zip(self.ranges, ("underfitted", "overfitted"), band.good[::-1], (-1, 0), strict=True)
        for region, verdict, good, last in sides:
            span = x[good], edges[int(x[last] > x[good])]
            region.setRegion(span)
            region.setVisible(bool(x[last] != x[good]))
            if abs(x[last] - x[good]) > 0.12 * np.ptp(edges):
                self._verdicts.append(Caption(verdict, self.chart.plot.colours.muted, *span))

    def _follow_preview(self) -> None:
        session, drawing = self.session, self.chart.drawing
        if drawing is None or session.after is None:
            self.ghost.setData([], [])
            return
        if session.proposal:
            after = session.proposal[0]
        else:
            assert session.preview is not None
            after = session.study.state.then("", session.preview.pruned)
        x, y = point_of(session, self.view, after)
        self.ghost.setData([drawing.across(x)], [y])
