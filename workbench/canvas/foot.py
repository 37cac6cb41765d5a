"""The strip under the tree: its legend, the choice of view, and the zoom."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from learners.analysis import breaks_by_leaf
from workbench.canvas.legend import Legend
from workbench.canvas.view import Canvas
from workbench.controls.widgets import button, framed, row

ZOOM_STEP = 1.25


class LegendStrip(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setAccessibleName("Legend")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(32)
        canvas.redrawn.connect(self.update)

    @property
    def legend(self) -> Legend:
        canvas = self._canvas
        breaks = breaks_by_leaf(canvas.painter.cards.state.scored, canvas.scene.pruned)
        return Legend(canvas.painter, self.width(), 2, len(canvas.marks.suggested) > 0, bool(breaks))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._canvas.state is not None:
            legend = self.legend
            with QPainter(self) as painter:
                painter.translate(0, max(self.height() - legend.height, 0) / 2)
                legend.paint(painter)


class Foot(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.legend = LegendStrip(canvas)
        self.switch = QTabBar(expanding=False, usesScrollButtons=False)
        self.switch.setObjectName("switch")
        self.switch.setAccessibleName("View of the tree")
        self.switch.addTab("Diagram")
        self.switch.addTab("Outline")
        self.zoom_out = button("−", lambda: canvas.zoom(1 / ZOOM_STEP), tip="Zoom out.")
        self.fit = button("Fit", canvas.fit, tip="Zoom so that everything shown is in view.")
        self.zoom_in = button("+", lambda: canvas.zoom(ZOOM_STEP), tip="Zoom in.")
        self.zoom_out.setAccessibleName("Zoom out")
        self.zoom_in.setAccessibleName("Zoom in")
        for control in (self.zoom_out, self.fit, self.zoom_in):
            control.setStyleSheet("padding: 2px 9px")
        self.zoom = framed(row(self.zoom_out, self.fit, self.zoom_in, spacing=3))
        self.setLayout(row(self.legend, self.switch, self.zoom, spacing=8, margins=(14, 0, 8, 0)))
