"""The chart of the split editor: the rate along a column over its row counts, with cuts that can be moved."""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from learners.analysis import Profile, cuts_of, stops_of
from learners.study import TreeState
from learners.tree import Split
from workbench.controls.widgets import tooltip
from workbench.inspector.rate_picture import RatePicture

_REACH = 7  # pixels on either side of a cut within which it is picked up
_HELP = (
    "Click to add a cut, drag one to move it, and click its × to remove it.\n"
    "Keys: Left and Right move the chosen cut, Up and Down choose another, "
    "Insert or + adds one, and Delete removes it."
)
Key = Qt.Key


class RateChart(QWidget):
    moved = Signal(list)  # the cuts as they now are, while one is being dragged
    edited = Signal(list)
    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture: RatePicture | None = None
        self.cuts: list[float] | None = None
        self._split: Split | None = None
        self._stops: list[float] = []
        self._chosen = 0
        self._pressed: QPointF | None = None
        self._before: list[float] = []
        self._dragging = False
        self.setAccessibleName("Rates and cuts")
        self.setAccessibleDescription(_HELP)
        self.setToolTip(tooltip(_HELP))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumHeight(130)
        self.setMaximumHeight(340)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(300, 130)

    def show_split(self, state: TreeState, profile: Profile | None, split: Split) -> None:
        if profile is None:
            self.picture = self.cuts = self._pressed = None
        else:
            if self.picture is None or self.picture.profile is not profile:
                self.picture, self._stops = RatePicture(state, profile, self), stops_of(profile)
            self._split, self.cuts = split, cuts_of(profile, split)
            self._chosen = max(min(self._chosen, len(self.cuts or ()) - 1), 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.picture and self._split:
                self.picture.paint(painter, self._split, self.cuts, self._chosen if self.hasFocus() else None)
            else:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Counting…")

    def _cut_near(self, point: QPointF) -> int | None:
        assert self.picture is not None
        distances = [abs(self.picture.x_of_cut(cut) - point.x()) for cut in self.cuts or ()]
        return distances.index(min(distances)) if distances and min(distances) <= _REACH else None

    def _stop_near(self, x: float, stops: list[float]) -> float:
        picture = self.picture
        assert picture is not None
        after = bisect_left(stops, x, key=picture.x_of_cut)
        return min(stops[max(after - 1, 0) : after + 1], key=lambda stop: abs(picture.x_of_cut(stop) - x))

    def _free_stops(self) -> list[float]:
        """Those between the chosen cut's neighbours."""
        low, _, high = [-math.inf, *(self.cuts or ()), math.inf][self._chosen : self._chosen + 3]
        return self._stops[bisect_right(self._stops, low) : bisect_left(self._stops, high)]

    def _with_chosen(self, *place: float) -> list[float]:
        """The cuts with the chosen one at this place or, with none, removed."""
        cuts = self.cuts or []
        return [*cuts[: self._chosen], *place, *cuts[self._chosen + 1 :]]

    def _with_new(self, cut: float) -> list[float]:
        cuts = sorted({*(self.cuts or ()), cut})
        self._chosen = cuts.index(cut)
        return cuts

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self.picture is None or self.cuts is None:
            return
        near = self._cut_near(point)
        if event.button() == Qt.MouseButton.RightButton and near is not None:
            self._chosen = near
            self.edited.emit(self._with_chosen())
        elif event.button() == Qt.MouseButton.LeftButton:
            self._before, self._dragging = self.cuts, False
            if near is not None:
                self._chosen, self._pressed = near, point
            elif self._stops and self.picture.is_over_values(point):
                self._pressed = point
                self.moved.emit(self._with_new(self._stop_near(point.x(), self._stops)))
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()  # or the second click on a × would put the cut back

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, shapes = event.position(), Qt.CursorShape
        if self.picture is None or self.cuts is None:
            self.unsetCursor()
        elif self._pressed is None:
            on_cut = shapes.PointingHandCursor if self.picture.is_on_crosses(point) else shapes.SizeHorCursor
            self.setCursor(shapes.CrossCursor if self._cut_near(point) is None else on_cut)
        else:
            self._dragging |= abs(point.x() - self._pressed.x()) > 3
            if self._dragging and self.cuts and (stops := self._free_stops()):
                cuts = self._with_chosen(self._stop_near(point.x(), stops))
                if cuts != self.cuts:
                    self.moved.emit(cuts)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed is None or self.picture is None or self.cuts is None:
            return
        if self.cuts != self._before or self._dragging:
            self.edited.emit(self.cuts)
        elif self.picture.is_on_crosses(pressed):
            self.edited.emit(self._with_chosen())

    def _add_in_widest_gap(self) -> None:
        stops = self._stops
        ends = [-1, *(bisect_left(stops, cut) for cut in self.cuts or ()), len(stops)]
        low, high = max(pairwise(ends), key=lambda pair: pair[1] - pair[0])
        if high - low > 1:
            self.edited.emit(self._with_new(stops[(low + high) // 2]))

    def _step(self, rightwards: bool) -> None:
        now, stops = (self.cuts or [])[self._chosen], self._free_stops()
        place = bisect_right(stops, now) if rightwards else bisect_left(stops, now) - 1
        if 0 <= place < len(stops):
            self.edited.emit(self._with_chosen(stops[place]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (Key.Key_Return, Key.Key_Enter):
            self.entered.emit()
        elif self.cuts is not None and key in (Key.Key_Insert, Key.Key_Plus):
            self._add_in_widest_gap()
        elif self.cuts and key in (Key.Key_Delete, Key.Key_Backspace):
            self.edited.emit(self._with_chosen())
        elif self.cuts and key in (Key.Key_Left, Key.Key_Right):
            self._step(key == Key.Key_Right)
        elif self.cuts and key in (Key.Key_Up, Key.Key_Down):
            self._chosen = (self._chosen + (1 if key == Key.Key_Down else -1)) % len(self.cuts)
            self.update()
        else:
            super().keyPressEvent(event)
