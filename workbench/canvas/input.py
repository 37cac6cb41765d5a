"""What the mouse and keys do on the canvas."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from workbench.canvas.view import Canvas
from workbench.controls.widgets import tooltip

_ZOOM_PER_NOTCH = 1.2
_TURNED = {Qt.Key.Key_Left: Qt.Key.Key_Up, Qt.Key.Key_Right: Qt.Key.Key_Down}
_TURNED |= {upright: sideways for sideways, upright in _TURNED.items()}
_REACH = 3  # pixels, for cards too thin to hit


class CanvasInput(QObject):
    menu_wanted = Signal(QPoint)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.models = canvas, canvas.models
        self._grip: QPointF | None = None
        self._dragged = False
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(
            event,
            QMouseEvent | QWheelEvent | QKeyEvent | QHelpEvent | QContextMenuEvent | QNativeGestureEvent,
        ):
            return self.canvas.state is not None and self._handle(event)
        if event.type() == QEvent.Type.Leave and self.canvas.state is not None:
            self.canvas.hover(None)
        return False

    def _handle(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            return event.type() == QEvent.Type.KeyPress and self._key(Qt.Key(event.key()))
        if isinstance(event, QMouseEvent):
            self._mouse(event)
        elif isinstance(event, QWheelEvent):
            # A touchpad scrolls in phases and pans; a wheel has none and zooms.
            if event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.modifiers():
                self.canvas.look(self.canvas.camera.moved(QPointF(event.pixelDelta())))
            else:
                self.canvas.zoom(_ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), event.position())
        elif (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.canvas.zoom(1 + event.value(), event.position())
        elif isinstance(event, QHelpEvent):
            node = self._hit(QPointF(event.pos()))[0]
            text = "" if node is None else self.canvas.painter.cards.details(node, self.canvas.state)
            QToolTip.showText(event.globalPos(), tooltip(text), self.canvas)
        elif isinstance(event, QContextMenuEvent):
            if event.reason() == QContextMenuEvent.Reason.Mouse:
                self.models.selection.select(self._hit(QPointF(event.pos()))[0])
            self.menu_wanted.emit(event.globalPos())
        return True

    def _hit(self, on_screen: QPointF) -> tuple[int | None, bool]:
        """The node there, and whether the point is on its "+37 leaves"."""
        scene, camera = self.canvas.scene, self.canvas.camera
        point = camera.to_scene(on_screen)
        place = scene.place_at(point, _REACH / camera.zoom)
        if place is None:
            return None, False
        return int(scene.nodes[place]), bool(scene.folded[place]) and scene.chip(place).contains(point)

    def _mouse(self, event: QMouseEvent) -> None:
        canvas = self.canvas
        at = event.position()
        left = event.button() == Qt.MouseButton.LeftButton
        if event.type() == QEvent.Type.MouseButtonPress and event.button() != Qt.MouseButton.RightButton:
            self._grip, self._dragged = at, False
        elif event.type() == QEvent.Type.MouseMove and self._grip is not None:
            self._dragged |= (at - self._grip).manhattanLength() >= QApplication.startDragDistance() / 2
            if self._dragged:
                canvas.setCursor(Qt.CursorShape.ClosedHandCursor)
                canvas.look(canvas.camera.moved(at - self._grip))
                self._grip = at
        elif event.type() == QEvent.Type.MouseMove:
            canvas.hover(self._hit(at)[0])
        elif event.type() == QEvent.Type.MouseButtonRelease and self._grip is not None:
            self._grip = None
            canvas.unsetCursor()
            if left and not self._dragged:
                node, on_chip = self._hit(at)
                if on_chip:
                    canvas.toggle_fold(node)
                else:
                    self.models.selection.select(node)
        elif event.type() == QEvent.Type.MouseButtonDblClick and left:
            node, on_chip = self._hit(at)
            if node is not None and not on_chip and canvas.editable:
                self.models.selection.select(node)
                self.models.preview.apply()

    def _key(self, key: Qt.Key) -> bool:
        key = _TURNED.get(key, key) if self.canvas.sideways else key
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.canvas.editable:
            self.models.preview.apply()
        elif key == Qt.Key.Key_Space:
            self.canvas.toggle_fold(self.models.selection.node)
        elif key == Qt.Key.Key_Escape and self.canvas.editable:
            self.models.selection.highlight()
            self.models.selection.select(None)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home):
            node = self._neighbour(key)
            self.models.selection.select(node)
            self.canvas.bring_into_view(node)
        else:
            return False
        return True

    def _neighbour(self, key: Qt.Key) -> int:
        scene = self.canvas.scene
        place = scene.place_of(self.models.selection.node)
        if place is None or key == Qt.Key.Key_Home:
            return int(scene.nodes[0])
        node = int(scene.nodes[place])
        if key == Qt.Key.Key_Up:
            return int(scene.nodes[max(scene.shape.parent[place], 0)])
        if key == Qt.Key.Key_Down:
            return node if scene.pruned.ends_here[node] else node + 1
        level = scene.nodes[scene.shape.depth == scene.shape.depth[place]]
        return int(
            level[
                np.clip(level.searchsorted(node) + (1 if key == Qt.Key.Key_Right else -1), 0, len(level) - 1)
            ]
        )
