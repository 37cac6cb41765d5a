"""A small map of the whole tree, shown while part of the tree is out of view."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from workbench.canvas.colouring import Colouring
from workbench.canvas.marks import Marks
from workbench.canvas.raster import distant_image
from workbench.canvas.scene import MARGIN, Scene
from workbench.controls import theme


class Overview(QWidget):
    chosen = Signal(QPointF)  # in the scene

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Overview map")
        self.setToolTip("Click or drag to move around the tree.")
        self.setFixedSize(150, 84)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._drawn: tuple[Scene, Colouring] | None = None
        self._image, self._to_map, self._seen = QImage(), QTransform(), QRectF()
        self.hide()

    def follow(self, scene: Scene, colouring: Colouring, seen: QRectF) -> None:
        bounds = scene.bounds
        self.setVisible(not seen.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN).contains(bounds))
        if not self.isHidden() and self._drawn != (scene, colouring):
            across = (self.width() - 8) / bounds.width()
            down = (self.height() - 8) / bounds.height()
            self._to_map = QTransform(across, 0, 0, down, 4 - bounds.left() * across, 4 - bounds.top() * down)
            self._image = distant_image(scene, colouring, Marks(), self._to_map, self.size())
            self._drawn = (scene, colouring)
        self._seen = seen
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.colours.border))
            painter.drawRoundedRect(frame, 5, 5)
            painter.setPen(QPen(QColor(theme.colours.accent), 1.5))
            painter.drawRect(
                self._to_map.mapRect(self._seen).adjusted(-1, 0, 1, 0) & frame.adjusted(1, 1, -1, -1)
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        to_map, at = self._to_map, event.position()
        self.chosen.emit(
            QPointF((at.x() - to_map.dx()) / to_map.m11(), (at.y() - to_map.dy()) / to_map.m22())
        )

    mouseMoveEvent = mousePressEvent
