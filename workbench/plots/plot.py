"""A pyqtgraph plot that neither pans nor zooms: the mouse reads values off it, or picks one."""

import html

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPalette

from workbench.controls import theme
from workbench.controls.widgets import label

_OVERHANG = 30  # pixels by which a tick's text may pass the end of its axis before it is dropped


class Plot(pg.PlotWidget):
    hovered = Signal(float, float)
    picked = Signal(float, float, bool)  # and whether this carries on a drag
    resized = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(enableMenu=False)
        self.colours = theme.colours
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setMinimumHeight(44)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.layout.setContentsMargins(0, 7, 18, 0)  # room for half of the last tick's text
        for side in ("left", "bottom", "right"):
            axis = self.getAxis(side)
            axis.setPen(pg.mkPen(None))
            axis.setStyle(
                tickFont=theme.font(11),
                tickLength=0,
                tickTextOffset=5,
                tickAlpha=0,
                hideOverlappingLabels=_OVERHANG,
            )
            axis.enableAutoSIPrefix(False)
        self.read_out = label(style="readout")
        self.placeholder = label(style="muted", wrap=True)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.placeholder.setAutoFillBackground(True)
        self.placeholder.setBackgroundRole(QPalette.ColorRole.Base)
        for overlay in (self.read_out, self.placeholder):
            overlay.setParent(self)
            overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            overlay.hide()

    def use_colours(self, colours: theme.Colours) -> None:
        self.colours = colours
        self.setBackground(colours.card)
        for side in ("left", "bottom", "right"):
            self.getAxis(side).setTextPen(colours.muted)

    def sizeHint(self) -> QSize:
        return QSize(300, 160)

    def set_axis(self, side: str, name: str, ticks: list[tuple[float, str]]) -> None:
        axis = self.getAxis(side)
        axis.setTicks([ticks])
        if side == "bottom":
            name = QFontMetrics(theme.font(11)).elidedText(
                name, Qt.TextElideMode.ElideMiddle, self.width() - 70
            )
        if name != axis.labelText:
            axis.setLabel(html.escape(name), color=self.colours.muted, **{"font-size": "11px"})
        if side == "bottom":
            axis.setHeight(34 if name else 20)
        else:
            axis.setWidth((24 if name else 10) + 7 * max((len(text) for _, text in ticks), default=0))

    def read(self, text: str, on_right: bool) -> None:
        self.read_out.setText(text)
        self.read_out.adjustSize()
        self.read_out.move(
            self.width() - self.read_out.width() - 2 if on_right else 2,
            max(self.height() - self.read_out.height() - 36, 0),
        )
        self.read_out.show()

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
            self.resized.emit()
