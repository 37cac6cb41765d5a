"""Which part of the scene the canvas shows."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

DISTANT_ZOOM = 0.26  # below this, the tree is drawn as blocks and lines
_CLOSEST = 3.0
_CLOSEST_FIT = 1.15


@dataclass(frozen=True)
class Camera:
    """A large tree is far broader than it is deep, so from far away it shrinks only in breadth."""

    zoom: float = 1.0
    left: float = 0.0  # where the scene's origin is on screen
    top: float = 0.0
    least_zooms: tuple[float, float] = (0.0, 0.0)  # across and down

    @classmethod
    def fitting(cls, bounds: QRectF, room: QRectF, sideways: bool) -> "Camera":
        across, down = room.width() / bounds.width(), room.height() / bounds.height()
        least = (min(across, DISTANT_ZOOM), 0.0) if sideways else (0.0, min(down, DISTANT_ZOOM))
        return cls(min(across, down, _CLOSEST_FIT), least_zooms=least).pinned(bounds.center(), room.center())

    @property
    def transform(self) -> QTransform:
        across, down = (max(self.zoom, least) for least in self.least_zooms)
        return QTransform(across, 0, 0, down, self.left, self.top)

    def to_scene(self, point: QPointF) -> QPointF:
        return QPointF(
            (point.x() - self.left) / self.transform.m11(), (point.y() - self.top) / self.transform.m22()
        )

    def sees(self, screen: QRectF) -> QRectF:
        return QRectF(self.to_scene(screen.topLeft()), self.to_scene(screen.bottomRight()))

    def moved(self, by: QPointF) -> "Camera":
        return replace(self, left=self.left + by.x(), top=self.top + by.y())

    def pinned(self, in_scene: QPointF, on_screen: QPointF) -> "Camera":
        return self.moved(on_screen - self.transform.map(in_scene))

    def showing(self, in_scene: QRectF, room: QRectF) -> "Camera":
        """Moved as little as brings this into the room or, if it is too large, its top left."""
        box = self.transform.mapRect(in_scene)
        across = max(room.left() - box.left(), min(room.right() - box.right(), 0))
        down = max(room.top() - box.top(), min(room.bottom() - box.bottom(), 0))
        return self.moved(QPointF(across, down))

    def zoomed(self, factor: float, about: QPointF, whole: "Camera") -> "Camera":
        """`whole` is the camera that fits the scene, a little beyond which zooming out stops."""
        zoom = min(max(self.zoom * factor, min(whole.zoom * 0.7, self.zoom)), _CLOSEST)
        return replace(self, zoom=zoom, least_zooms=whole.least_zooms).pinned(self.to_scene(about), about)
