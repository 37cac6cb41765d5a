"""The canvas: one widget that shows the tree, folds it, and keeps it in view."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from learners.reports import change_in_words
from learners.study import TreeState
from learners.support import Mask
from workbench.canvas.camera import OUTLINE_ZOOM, Camera
from workbench.canvas.cards import Cards
from workbench.canvas.colouring import tint_for
from workbench.canvas.outline import outline_image
from workbench.canvas.overview import Overview
from workbench.canvas.painting import TEXT_ZOOM, Marks, TreePainter
from workbench.canvas.scene import LABEL_HEIGHT, WHOLE_TREE_ZOOM, Scene, folds_to_fit
from workbench.controls import theme
from workbench.controls.widgets import label
from workbench.state.models import Models

_EDGE = 16
_BUTTON_ROOM = 26


class Canvas(QWidget):
    """Its state is only how the tree is shown: folded, focused, turned or coloured."""

    scene: Scene
    painter: TreePainter

    def __init__(self, models: Models, cut_button: QPushButton, editable: bool = True) -> None:
        super().__init__()
        self.setAccessibleName("Tree")
        self.models, self.cut_button = models, cut_button
        self.editable, self.sideways, self.root, self.colouring = editable, False, 0, "class"
        self.hovered: int | None = None
        self._selected: int | None = None
        self.glance = label(style="readout")
        self.glance.setParent(self)
        self.glance.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.glance.hide()
        self.setMouseTracking(True)
        self.camera = Camera()
        self.state: TreeState | None = None
        self.folded: Mask = np.zeros(0, np.bool_)
        self._fitted = self._folded_to_fit = True
        self.overview = Overview(self)
        self.overview.chosen.connect(lambda point: self.look(self.camera.pinned(point, self.room.center())))
        cut_button.setParent(self)
        cut_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        cut_button.hide()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 150)
        models.editor.changed.connect(self._follow_tree)
        models.selection.highlighted.connect(self._follow_highlights)
        models.preview.changed.connect(self._follow_selection)

    @property
    def room(self) -> QRectF:
        legend = self.painter.legend_height(self.width() - 2 * _EDGE, suggestions=True)
        return QRectF(self.rect()).adjusted(0, 4, 0, -legend - _BUTTON_ROOM)

    @property
    def marks(self) -> Marks:
        models, pruned = self.models, self.scene.pruned

        def below(node: int | None) -> range:
            return (
                range(0)
                if node is None or pruned.ends_here[node]
                else range(node + 1, int(pruned.tree.end[node]))
            )

        if not self.editable:
            return Marks(models.selection.node)
        return Marks(
            models.selection.node,
            below(models.selection.node),
            below(self.hovered),
            models.editor.suggested,
            models.selection.found,
            models.selection.lit,
        )

    def hover(self, node: int | None) -> None:
        """Say in one line what a cut here would do, leaving the selection alone."""
        models = self.models
        if node == self.hovered or not self.editable:
            return
        self.hovered = node
        shown = (
            node is not None and node != models.selection.node and not self.scene.pruned.tree.is_leaf[node]
        )
        if node is not None and shown:
            pricing = models.editor.pricing
            preview = pricing.preview(models.study.state.pruned, node, models.editor.figures)
            self.glance.setText(change_in_words(pricing, preview))
            self.glance.adjustSize()
            self.glance.move(_EDGE, 8)
        self.glance.setVisible(shown)
        self.update()

    def colour_by(self, colouring: str) -> None:
        self.colouring = colouring
        if self.state is not None:
            self.painter = TreePainter(Cards(self.state, theme.colours, tint_for(colouring, self.models)))
            self.update()

    def turn(self, sideways: bool) -> None:
        self.sideways = sideways
        self.fold_to_fit()

    def focus_on(self, node: int) -> None:
        self.root = node
        self.fold_to_fit()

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
        self.look(Camera.fitting(self.scene.bounds, self.room, self.sideways), fitted=True)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        whole = Camera.fitting(self.scene.bounds, self.room, self.sideways)
        self.look(self.camera.zoomed(factor, self.room.center() if about is None else about, whole))

    def fold_to_fit(self) -> None:
        assert self.state is not None
        self.folded = folds_to_fit(self.state.pruned, self.room.size(), self.root, self.sideways)
        self._folded_to_fit = True
        self._unfold_to(selected := self.models.selection.node)
        self._lay_out()
        self.fit()
        if self.camera.zoom < WHOLE_TREE_ZOOM and (card := self.card_on_screen(selected)):
            # The way down to the selection does not fit, so show its end at a size that can be read.
            low = self.room.center() + QPointF(0, self.room.height() / 5)
            self.look(Camera(WHOLE_TREE_ZOOM).pinned(self.camera.to_scene(card.center()), low), fitted=True)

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
        if node is not None and self.state is not None:
            self.folded[self.state.tree.path(node)[:-1]] = False

    def _lay_out(self, still: int | None = None) -> None:
        assert self.state is not None
        before = None if still is None else self.card_on_screen(still)
        self.scene = Scene.of(self.state.pruned, self.folded, self.root, self.sideways)
        if still is not None:
            after = self.card_on_screen(still)
            self.look(
                self.camera.moved(before.topLeft() - after.topLeft()) if before and after else self.camera
            )

    def _follow_tree(self) -> None:
        earlier, state, edited = self.state, self.models.state, self.models.editor.edited_at
        self.state, self.hovered = state, None
        self.glance.hide()
        if state is None:
            return
        same_tree = earlier is not None and earlier.base is state.base
        # How many digits tell the leaves of a regression tree apart depends on the cuts.
        same_cards = (
            same_tree and not state.target.regression and self.colouring not in ("benefit", "stability")
        )
        if not (
            same_cards
            and earlier
            and (earlier.remarks, earlier.overrides) == (state.remarks, state.overrides)
        ):
            self.colour_by(self.colouring)
        if earlier is state:
            return
        if (
            not (same_tree or (edited is not None and edited >= self.root))
            or not state.pruned.present[self.root]
        ):
            self.root = 0
        if (
            earlier
            and same_tree
            and len(toggled := np.flatnonzero(earlier.pruned.is_cut != state.pruned.is_cut)) <= 1
        ):
            self._lay_out(still=int(toggled[0]) if len(toggled) else self.root)
        elif earlier and edited is not None:
            # Only the edited subtree is new, so the folds before and after it stay.
            old, new = earlier.scored.tree, state.tree
            within = self.folded[edited : old.end[edited]]
            if len(within) != new.end[edited] - edited:
                within = folds_to_fit(state.pruned, self.room.size() / 1.5, edited, self.sideways)[
                    edited : new.end[edited]
                ]
            self.folded = np.concatenate((self.folded[:edited], within, self.folded[old.end[edited] :]))
            self._lay_out(still=edited)
        else:
            self.fold_to_fit()

    def _reveal(self, node: int) -> None:
        if self.scene.place_of(node) is None:
            self._unfold_to(node)
            if not self.root <= node < self.scene.pruned.tree.end[self.root]:
                self.root = 0
            self._lay_out(still=self.root)

    def _follow_selection(self) -> None:
        node = self.models.selection.node
        if self.state is None:
            return
        if node is not None and node != self._selected:
            self._reveal(node)
            card = self.card_on_screen(node)
            if card and not QRectF(self.rect()).contains(card.center()):
                self.bring_into_view(node)
        self._selected = node
        self.glance.hide()
        self._place_button()
        self.update()

    def _follow_highlights(self) -> None:
        if self.state is not None and len(lit := self.models.selection.lit):
            self._reveal(int(lit[-1]))
            self.bring_into_view(int(lit[-1]))
        self.update()

    def _place_button(self) -> None:
        node, button = self.models.selection.node, self.cut_button
        card = self.card_on_screen(node)
        if (
            node is None
            or card is None
            or self.models.preview.after is None
            or not self.editable
            or self.camera.zoom < TEXT_ZOOM
        ):
            button.hide()
            return
        place = self.scene.place_of(node) or 0
        below = self.camera.transform.mapRect(self.scene.chip(place)) if self.scene.folded[place] else card
        button.setText(
            "Use this split"
            if self.models.preview.proposal
            else "Restore"
            if self.scene.pruned.is_cut[node]
            else "Cut"
        )
        button.adjustSize()
        button.move(round(card.center().x() - button.width() / 2), round(below.bottom() + 5))
        button.show()

    def changeEvent(self, event: QEvent) -> None:
        if (
            event.type() == QEvent.Type.StyleChange
            and self.state
            and self.painter.cards.colours != theme.colours
        ):
            self.colour_by(self.colouring)
            self.look(self.camera, self._fitted)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.overview.move(
            self.width() - self.overview.width() - 10, self.height() - self.overview.height() - 10
        )
        if self.state is not None:
            if self._folded_to_fit:
                self.fold_to_fit()
            else:
                self.fit() if self._fitted else self.look(self.camera)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.card))
            if self.state is None:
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
