"""The gains of the segments, with the line across them."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from learners.analysis import Segments, line_by_share
from learners.support import ERROR
from workbench.controls.widgets import Card
from workbench.plots.chart import Chart
from workbench.plots.drawing import DASHED, Drawing, Series
from workbench.plots.legend import pen
from workbench.state.segmenting import Segmenting

_COLOURS = {"training": "muted", "validation": "validation", "test": "better"}


def _curve(segments: Segments) -> Series:
    rows, events = segments.gains
    return Series(segments.source, 100 * rows, events, _COLOURS.get(segments.source, "accent"))


class GainsCard(Card):
    def __init__(self, segmenting: Segmenting) -> None:
        super().__init__("Gains")
        self._segmenting = segmenting
        self.chart = Chart("Gains")
        self.marker = self.chart.add(pg.InfiniteLine(0, 90))
        self.fill(self.chart, spacing=0)
        self.chart.recoloured.connect(self._colour_marker)
        self.chart.plot.picked.connect(self._pick)
        self._colour_marker()

    def _colour_marker(self) -> None:
        self.marker.setPen(pen(self.chart.plot.colours.accent, 1.5, Qt.PenStyle.DashLine))

    def _pick(self, percent: float) -> None:
        share = min(max(percent / 100, 0), 1)
        self._segmenting.move_line(line_by_share(self._segmenting.segments, share))

    def show_gains(self) -> None:
        shown, training = self._segmenting.segments, self._segmenting.on("training")
        regression = shown.state.target.regression
        if regression and (shown.training_rates < 0).any():
            self.chart.say("There are no gains to draw, because some segments have a mean below zero.")
            return
        curves = [one for one in dict.fromkeys((shown, training)) if np.isfinite(one.gains[1]).all()]
        chance = Series("chance", np.array([0.0, 100.0]), np.array([0.0, 1.0]), "faint", DASHED)
        self.chart.draw(
            Drawing(
                [*map(_curve, curves), chance],
                f"% of rows taken · highest {'mean' if regression else 'rate'} first",
                f"share of the {'total' if regression else 'events'}",
                ERROR,
                top=1,
            )
        )

    def show_line(self) -> None:
        self.marker.setValue(100 * np.nan_to_num(self._segmenting.segments.gains[0][self._segmenting.line]))
