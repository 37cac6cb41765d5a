"""The canvas: one widget that shows the tree, folds it, and keeps it in view."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from learners.arrays import Mask
from learners.study.steps import Step
from workbench import theme
from workbench.canvas.camera import OUTLINE_ZOOM, Camera
from workbench.canvas.cards import Cards
from workbench.canvas.outline import outline_image
from workbench.canvas.overview import Overview
from workbench.canvas.painting import TEXT_ZOOM, Marks, TreePainter
from workbench.canvas.scene import LABEL_HEIGHT, Scene, folds_to_fit
from workbench.session import Session

_EDGE = 16
_BUTTON_ROOM = 26


class Canvas(QWidget):
    """Folding is the only state here. It changes the picture and never the tree."""

    scene: Scene
    painter: TreePainter

    def __init__(self, session: Session, cut_button: QPushButton) -> None:
        super().__init__()
        self.setAccessibleName("Tree")
        self.session, self.cut_button = session, cut_button
        self.camera = Camera()
        self.step: Step | None = None
        self.folded: Mask = np.zeros(0, np.bool_)
        self._fitted = self._folded_to_fit = True
        self.overview = Overview(self)
        self.overview.chosen.connect(lambda point: self.look(self.camera.pinned(point, self.room.center())))
        cut_button.setParent(self)
        cut_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        cut_button.hide()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 240)
        session.changed.connect(self._follow_tree)
        session.previewed.connect(self._follow_selection)

    @property
    def room(self) -> QRectF:
        legend = self.painter.legend_height(self.width() - 2 * _EDGE, suggestions=True)
        return QRectF(self.rect()).adjusted(0, 4, 0, -legend - _BUTTON_ROOM)

    @property
    def marks(self) -> Marks:
        node, pruned = self.session.selected, self.scene.pruned
        faded = (
            range(0)
            if node is None or pruned.ends_here[node]
            else range(node + 1, int(pruned.tree.end[node]))
        )
        return Marks(node, faded, self.session.suggested)

    def card_on_screen(self, node: int | None) -> QRectF | None:
        place = self.scene.place_of(node)
        return None if place is None else self.camera.transform.mapRect(self.scene.card(place))

    def look(self, camera: Camera, fitted: bool = False) -> None:
        self.camera, self._fitted = camera, fitted
        self._folded_to_fit &= fitted
        self.overview.follow(self.scene, self.painter.cards, camera.sees(QRectF(self.rect())))
        self._place_button()
        self.update()

    def fit(self) -> None:
        self.look(Camera.fitting(self.scene.bounds, self.room), fitted=True)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        whole = Camera.fitting(self.scene.bounds, self.room)
        self.look(self.camera.zoomed(factor, self.room.center() if about is None else about, whole))

    def fold_to_fit(self) -> None:
        assert self.step is not None
        self.folded, self._folded_to_fit = folds_to_fit(self.step.pruned, self.room.size()), True
        self._unfold_to(self.session.selected)
        self._lay_out()
        self.fit()

    def unfold_all(self) -> None:
        self.folded[:], self._folded_to_fit = False, False
        self._lay_out()
        self.fit()

    def toggle_fold(self, node: int | None) -> None:
        if node is not None and not self.scene.pruned.ends_here[node]:
            self.folded[node] = not self.folded[node]
            self._lay_out(still=node)

    def bring_into_view(self, node: int) -> None:
        card = self.card_on_screen(node)
        assert card is not None
        card, room = card.adjusted(-8, -LABEL_HEIGHT * self.camera.zoom, 8, 0), self.room
        across = max(room.left() - card.left(), 0) + min(room.right() - card.right(), 0)
        down = max(room.top() - card.top(), 0) + min(room.bottom() - card.bottom(), 0)
        if across or down:
            self.look(self.camera.moved(QPointF(across, down)))

    def _unfold_to(self, node: int | None) -> None:
        if node is not None and self.step is not None:
            self.folded[self.step.grown.tree.path(node)[:-1]] = False

    def _lay_out(self, still: int | None = None) -> None:
        assert self.step is not None
        before = None if still is None else self.card_on_screen(still)
        self.scene = Scene.of(self.step.pruned, self.folded)
        if still is not None:
            after = self.card_on_screen(still)
            self.look(
                self.camera.moved(before.topLeft() - after.topLeft()) if before and after else self.camera
            )

    def _follow_tree(self) -> None:
        earlier, self.step = self.step, self.session.step
        if self.step is None or self.step is earlier:
            return
        if earlier is None or earlier.grown is not self.step.grown:
            self.painter = TreePainter(Cards(self.step, theme.colours))
        elif len(toggled := np.flatnonzero(earlier.pruned.is_cut != self.step.pruned.is_cut)) == 1:
            self._lay_out(still=int(toggled[0]))
            return
        self.fold_to_fit()

    def _follow_selection(self) -> None:
        node = self.session.selected
        if self.step is None:
            return
        if node is not None and self.scene.place_of(node) is None:
            self._unfold_to(node)
            self._lay_out(still=0)
            self.bring_into_view(node)
        self._place_button()
        self.update()

    def _place_button(self) -> None:
        node, button = self.session.selected, self.cut_button
        card = self.card_on_screen(node)
        if (
            node is None
            or card is None
            or self.scene.pruned.tree.is_leaf[node]
            or self.camera.zoom < TEXT_ZOOM
        ):
            button.hide()
            return
        place = self.scene.place_of(node) or 0
        below = self.camera.transform.mapRect(self.scene.chip(place)) if self.scene.folded[place] else card
        button.setText("Restore" if self.scene.pruned.is_cut[node] else "Cut")
        button.adjustSize()
        button.move(round(card.center().x() - button.width() / 2), round(below.bottom() + 5))
        button.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.overview.move(
            self.width() - self.overview.width() - 10, self.height() - self.overview.height() - 10
        )
        if self.step is not None:
            self.fold_to_fit() if self._folded_to_fit else self.fit() if self._fitted else self.look(
                self.camera
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.card))
            if self.step is None:
                return
            camera, marks = self.camera, self.marks
            if camera.zoom < OUTLINE_ZOOM:
                painter.drawImage(
                    0, 0, outline_image(self.scene, self.painter.cards, marks, camera.transform, self.size())
                )
                if card := self.card_on_screen(marks.selected):
                    painter.setPen(QPen(QColor(theme.colours.accent), 2))
                    painter.drawRect(card.adjusted(-3, -3, 3, 3))
            else:
                painter.setTransform(camera.transform)
                self.painter.paint(painter, self.scene, camera.sees(QRectF(event.rect())), camera.zoom, marks)
                painter.resetTransform()
            width, suggestions = self.width() - 2 * _EDGE, len(marks.suggested) > 0
            top = self.height() - self.painter.legend_height(width, suggestions) - 8
            painter.fillRect(QRectF(0, top - 3, self.width(), self.height()), QColor(theme.colours.card))
            self.painter.paint_legend(painter, QPointF(_EDGE, top), width, suggestions)
