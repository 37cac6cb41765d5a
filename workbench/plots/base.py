"""What the plots share: their look, their legend and their hover read-out."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from learners import wording
from workbench import theme
from workbench.widgets import label

_LINE_HEIGHT = 18


def pen(colour: QColor | str, width: float = 2, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return pg.mkPen(colour, width=width, style=style)


def round_ticks(low: float, high: float, most: int = 5) -> list[float]:
    """Round values that cover the range."""
    span = high - low or 1.0
    decade = 10 ** np.floor(np.log10(span / most))
    step = next(decade * factor for factor in (1, 2, 5, 10) if span / (decade * factor) <= most)
    first, last = np.floor(low / step + 1e-9), np.ceil((low + span) / step - 1e-9)
    return (np.arange(first, last + 1) * step).tolist()


def tick_text(value: float, measure: str = "") -> str:
    if measure == wording.ERROR:
        return f"{round(100 * value, 6):g}%"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.4g}"


class Plot(pg.PlotWidget):
    """It neither pans nor zooms. The mouse reads values off it, or picks one."""

    hovered = Signal(float, float)
    picked = Signal(float, float, bool)  # and whether this carries on a drag

    def __init__(self, name: str) -> None:
        super().__init__(background=theme.colours.card, enableMenu=False)
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setMinimumHeight(96)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.layout.setContentsMargins(0, 7, 6, 0)
        for side in ("left", "bottom", "right"):
            axis = self.getAxis(side)
            axis.setPen(pg.mkPen(None))
            axis.setTextPen(theme.colours.muted)
            axis.setStyle(
                tickFont=theme.font(11), tickLength=0, tickTextOffset=5, hideOverlappingLabels=False
            )
            axis.enableAutoSIPrefix(False)
        self._grid = pg.PlotCurveItem(connect="pairs", pen=pen(theme.colours.grid, 1))
        self._grid.setZValue(-10)
        self.addItem(self._grid)
        self.read_out, self.placeholder = label(style="readout"), label(style="muted", wrap=True)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.placeholder.setAutoFillBackground(True)
        self.placeholder.setBackgroundRole(self.palette().ColorRole.Base)
        for overlay in (self.read_out, self.placeholder):
            overlay.setParent(self)
            overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            overlay.hide()

    def sizeHint(self) -> QSize:
        return QSize(300, 180)

    def name_axis(self, side: str, text: str) -> None:
        self.getAxis(side).setLabel(text, color=theme.colours.muted, **{"font-size": "11px"})

    def frame(self, across: tuple[float, float], ticks: list[float], measure: str = "") -> None:
        """Set the ranges, with a grid line at each tick up the side."""
        self.setRange(xRange=across, yRange=(ticks[0], ticks[-1]), padding=0)
        texts = [tick_text(tick, measure) for tick in ticks]
        self.getAxis("left").setTicks([list(zip(ticks, texts, strict=True))])
        self.getAxis("left").setWidth(24 + 7 * max(map(len, texts)))
        self._grid.setData(np.tile(across, len(ticks)), np.repeat(ticks, 2))

    def say(self, text: str) -> None:
        """Cover the plot with the reason that it is empty, or uncover it."""
        self.placeholder.setText(text)
        self.placeholder.setGeometry(self.rect())
        self.placeholder.setVisible(bool(text))

    def read(self, text: str, x: float) -> None:
        """Show the read-out on the side away from this value."""
        self.read_out.setText(text)
        self.read_out.adjustSize()
        on_left = self.point_of(x, 0).x() > self.width() / 2
        self.read_out.move(
            2 if on_left else self.width() - self.read_out.width() - 2,
            max(self.height() - self.read_out.height() - 36, 0),
        )
        self.read_out.setVisible(bool(text))

    def point_of(self, x: float, y: float) -> QPointF:
        return QPointF(self.mapFromScene(self.plotItem.vb.mapViewToScene(QPointF(x, y))))

    def _value_at(self, event: QMouseEvent) -> tuple[float, float]:
        point = self.plotItem.vb.mapSceneToView(self.mapToScene(event.position().toPoint()))
        return point.x(), point.y()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.placeholder.isHidden():
            self.picked.emit(*self._value_at(event), False)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.placeholder.isHidden():
            if event.buttons() & Qt.MouseButton.LeftButton:
                self.picked.emit(*self._value_at(event), True)
            self.hovered.emit(*self._value_at(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def leaveEvent(self, event: QEvent) -> None:
        self.read_out.hide()

    def resizeEvent(self, event: QEvent) -> None:
        super().resizeEvent(event)
        if "placeholder" in vars(self):  # pyqtgraph resizes while it is being built
            self.placeholder.setGeometry(self.rect())


class Legend(QWidget):
    """Kept outside the plot, where it covers no data."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, QPen]] = []
        self.setFont(theme.font(12))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(_LINE_HEIGHT)

    def show_entries(self, entries: list[tuple[str, QPen]]) -> None:
        self.entries = entries
        self.setAccessibleName(", ".join(name for name, _ in entries))
        self.resizeEvent(None)
        self.update()

    def _places(self) -> list[tuple[int, int]]:
        places, x, y = [], 0, 0
        for name, _ in self.entries:
            width = 20 + self.fontMetrics().horizontalAdvance(name)
            if x and x + width > self.width():
                x, y = 0, y + _LINE_HEIGHT
            places.append((x, y))
            x += width + 12
        return places

    def resizeEvent(self, event: QEvent | None) -> None:
        self.setFixedHeight(max((y for _, y in self._places()), default=0) + _LINE_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for (x, y), (name, stroke) in zip(self._places(), self.entries, strict=True):
                painter.setPen(QPen(stroke.color(), stroke.widthF(), stroke.style(), Qt.PenCapStyle.FlatCap))
                painter.drawLine(x, y + 9, x + 15, y + 9)
                painter.setPen(QColor(theme.colours.text))
                painter.drawText(x + 20, y + 13, name)
