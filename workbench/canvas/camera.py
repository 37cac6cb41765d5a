"""Which part of the scene the canvas shows."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

OUTLINE_ZOOM = 0.26  # below this, the tree is drawn as an outline
_CLOSEST = 3.0
_CLOSEST_FIT = 1.15


@dataclass(frozen=True)
class Camera:
    """A large tree is far wider than it is deep, so an outline shrinks across and keeps its height."""

    zoom: float = 1.0
    left: float = 0.0  # where the scene's origin is on screen
    top: float = 0.0
    least_zoom_down: float = OUTLINE_ZOOM

    @classmethod
    def fitting(cls, bounds: QRectF, room: QRectF) -> "Camera":
        across, down = room.width() / bounds.width(), room.height() / bounds.height()
        return cls(min(across, down, _CLOSEST_FIT), least_zoom_down=min(down, OUTLINE_ZOOM)).pinned(
            bounds.center(), room.center()
        )

    @property
    def transform(self) -> QTransform:
        return QTransform(self.zoom, 0, 0, max(self.zoom, self.least_zoom_down), self.left, self.top)

    def to_scene(self, point: QPointF) -> QPointF:
        return QPointF((point.x() - self.left) / self.zoom, (point.y() - self.top) / self.transform.m22())

    def sees(self, screen: QRectF) -> QRectF:
        return QRectF(self.to_scene(screen.topLeft()), self.to_scene(screen.bottomRight()))

    def moved(self, by: QPointF) -> "Camera":
        return replace(self, left=self.left + by.x(), top=self.top + by.y())

    def pinned(self, in_scene: QPointF, on_screen: QPointF) -> "Camera":
        return self.moved(on_screen - self.transform.map(in_scene))

    def zoomed(self, factor: float, about: QPointF, whole: "Camera") -> "Camera":
        """`whole` is the camera that fits the scene, a little beyond which zooming out stops."""
        zoom = min(max(self.zoom * factor, min(whole.zoom * 0.7, self.zoom)), _CLOSEST)
        return replace(self, zoom=zoom, least_zoom_down=whole.least_zoom_down).pinned(
            self.to_scene(about), about
        )
