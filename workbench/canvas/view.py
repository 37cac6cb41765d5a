"""The canvas: one widget that shows the tree, folds it, and keeps it in view."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from learners.reports import change_in_words
from learners.study import TreeState
from learners.support import Mask
from workbench.canvas.arranging import continued, fitted_scene, folds_to_fit, partial_scene
from workbench.canvas.camera import DISTANT_ZOOM, Camera
from workbench.canvas.cards import Cards
from workbench.canvas.colouring import colouring_for
from workbench.canvas.faces import Faces
from workbench.canvas.lettering import Lettering
from workbench.canvas.marks import Marks
from workbench.canvas.overview import Overview
from workbench.canvas.painting import TEXT_ZOOM, TreePainter
from workbench.canvas.raster import distant_image
from workbench.canvas.scene import MARGIN, Scene, Shape, shown_nodes
from workbench.controls import theme
from workbench.controls.widgets import label
from workbench.state.models import Models


class Canvas(QWidget):
    """Its state is only how the tree is shown: folded, focused, turned or coloured."""

    redrawn = Signal()  # the cards, their colours or the root in focus have changed

    scene: Scene
    painter: TreePainter

    def __init__(self, models: Models, cut_button: QPushButton, editable: bool = True) -> None:
        super().__init__()
        self.setAccessibleName("Tree")
        self.models = models
        self.cut_button = cut_button
        self.editable = editable
        self.state: TreeState | None = None
        self.folded: Mask = np.zeros(0, np.bool_)
        self.root = 0
        self.colouring = "class"
        self.camera = Camera()
        self.hovered: int | None = None
        self._lettering = Lettering()
        self._turned: bool | None = None  # None leaves the direction to suit the tree
        self._selected: int | None = None
        self._fitted = self._folded_to_fit = True
        self.glance = label(style="readout")
        self.glance.setParent(self)
        self.glance.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.glance.hide()
        self.overview = Overview(self)
        self.overview.chosen.connect(lambda point: self.look(self.camera.pinned(point, self.room.center())))
        cut_button.setParent(self)
        cut_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        cut_button.setStyleSheet("padding: 1px 9px")
        cut_button.hide()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 150)
        models.editor.changed.connect(self._follow_tree)
        models.selection.highlighted.connect(self._follow_highlights)
        models.preview.changed.connect(self._follow_selection)

    @property
    def room(self) -> QRectF:
        return QRectF(self.rect())

    @property
    def sideways(self) -> bool:
        return self.state is not None and self.scene.sideways

    @property
    def marks(self) -> Marks:
        models, pruned = self.models, self.scene.pruned

        def below(node: int | None) -> range:
            if node is None or pruned.ends_here[node]:
                return range(0)
            return range(node + 1, int(pruned.tree.end[node]))

        if not self.editable:
            return Marks(models.selection.node)
        selected, cut = models.selection.node, models.preview.cut
        return Marks(
            selected,
            below(cut.node if cut else None),
            below(None if self.hovered == selected else self.hovered),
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
            self.glance.move(round(MARGIN), 4)
        self.glance.setVisible(shown)
        self.update()

    def colour_by(self, colouring: str) -> None:
        self.colouring = colouring
        if self.state is not None:
            self._colour(self.painter.faces)
            self.look(self.camera, self._fitted)
            self.redrawn.emit()

    def turn(self, sideways: bool) -> None:
        self._turned = sideways
        self.fold_to_fit()

    def focus_on(self, node: int) -> None:
        self.root = node
        self.fold_to_fit()
        self.redrawn.emit()

    def card_on_screen(self, node: int | None) -> QRectF | None:
        place = self.scene.place_of(node)
        return None if place is None else self.camera.transform.mapRect(self.scene.card(place))

    def look(self, camera: Camera, fitted: bool = False) -> None:
        self.camera, self._fitted = camera, fitted
        self._folded_to_fit &= fitted
        self.overview.follow(self.scene, self.painter.colouring, camera.sees(self.room))
        self._place_button()
        self.update()

    def fit(self) -> None:
        self.look(Camera.fitting(self.scene.bounds, self.room, self.sideways), fitted=True)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        whole = Camera.fitting(self.scene.bounds, self.room, self.sideways)
        self.look(self.camera.zoomed(factor, self.room.center() if about is None else about, whole))

    def fold_to_fit(self) -> None:
        """Show as much of the tree as can be read at full size."""
        assert self.state is not None
        selected = self.models.selection.node
        if not self._show_whole():
            faces, room = self.painter.faces, self.room.size()
            self.folded = folds_to_fit(self.state.pruned, faces, room, self.root, bool(self._turned))
            self._unfold_to(selected)
            self._arrange()
        self._folded_to_fit = True
        if not self.scene.fits(self.room.size()):
            # A node has too many branches, or the way down to the selection is too long.
            card = self.scene.card(self.scene.place_of(selected) or 0)
            camera = Camera().pinned(card.center(), self.room.center())
            self.look(camera, fitted=True)

    def unfold_all(self) -> None:
        self.folded[:] = False
        self._folded_to_fit = False
        self._arrange()

    def toggle_fold(self, node: int | None) -> None:
        if node is not None and not self.scene.pruned.ends_here[node]:
            self.folded[node] = not self.folded[node]
            self._lay_out(still=node)

    def bring_into_view(self, node: int, with_children: bool = False) -> None:
        scene = self.scene
        place = scene.place_of(node)
        assert place is not None
        camera, room = self.camera, self.room.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        if with_children and (last := int(scene.shape.last_child[place])) >= 0:
            camera = camera.showing(scene.block(place + 1) | scene.block(last), room)
        camera = camera.showing(scene.block(place), room)
        if abs(camera.left - self.camera.left) + abs(camera.top - self.camera.top) > 0.5:
            self.look(camera)

    def _colour(self, faces: Faces) -> None:
        colouring = colouring_for(self.colouring, self.models, faces.cards)
        self.painter = TreePainter(faces, colouring, theme.colours)

    def _shape(self) -> Shape:
        assert self.state is not None
        return Shape(self.state.pruned, shown_nodes(self.state.pruned, self.folded, self.root))

    def _show_whole(self) -> bool:
        """Unfold the tree and fit it to the room, if it can be read there."""
        assert self.state is not None
        pruned = self.state.pruned
        shape = Shape(pruned, shown_nodes(pruned, root=self.root))
        scene = fitted_scene(shape, self.painter.faces, self.room.size(), self._turned)
        if scene:
            self.scene = scene
            self.folded = np.zeros(len(pruned.tree), np.bool_)
            self.fit()
        return scene is not None

    def _arrange(self) -> None:
        """Choose a layout for the nodes that are unfolded, and show them all."""
        self.scene = partial_scene(self._shape(), self.painter.faces, self.room.size(), bool(self._turned))
        self.fit()

    def _unfold_to(self, node: int | None) -> None:
        if node is not None and self.state is not None:
            self.folded[self.state.tree.path(node)[:-1]] = False

    def _lay_out(self, still: int) -> None:
        """Follow a small change in the same layout, with this node staying where it is."""
        before, shape = self.card_on_screen(still), self._shape()
        self.scene = Scene(shape, self.painter.faces, continued(self.scene.layout, shape))
        after = self.card_on_screen(still)
        self.look(self.camera.moved(before.topLeft() - after.topLeft()) if before and after else self.camera)

    def _show_edit(self, node: int, opened: bool) -> None:
        """The node stays where it is, unless that would hide its children or part of a tree that fitted."""
        was_fitted = self._folded_to_fit and not self.scene.folded.any()
        self._lay_out(still=node)
        seen = self.camera.transform.mapRect(self.scene.bounds).adjusted(1, 1, -1, -1)
        if was_fitted and seen.width() <= self.width() and seen.height() <= self.height():
            self.look(self.camera.showing(self.scene.bounds, self.room), fitted=True)
        elif not (was_fitted and self._show_whole()):
            if opened and self.scene.place_of(node) is not None:
                self.bring_into_view(node, with_children=True)
            return
        self._folded_to_fit = True

    def _follow_tree(self) -> None:
        earlier, state = self.state, self.models.state
        self.state, self.hovered = state, None
        self.glance.hide()
        if state is None:
            return
        same_cards = earlier is not None and self.painter.cards.suit(state)
        self._colour(self.painter.faces if same_cards else Faces(Cards(state), self._lettering))
        if earlier is state:
            self.look(self.camera, self._fitted)
        else:
            self._follow_change(earlier, state)
        self.redrawn.emit()

    def _follow_change(self, earlier: TreeState | None, state: TreeState) -> None:
        edited = self.models.editor.edited_at
        same_tree = earlier is not None and earlier.base is state.base
        keeps_root = same_tree or (edited is not None and edited >= self.root)
        if not keeps_root or not state.pruned.present[self.root]:
            self.root = 0
        if earlier and same_tree:
            toggled = np.flatnonzero(earlier.pruned.is_cut != state.pruned.is_cut).tolist()
            if len(toggled) > 1:
                self.fold_to_fit()
                return
            restored = bool(toggled) and not state.pruned.is_cut[toggled[0]]
            if restored:
                self._fold_within(toggled[0])
            self._show_edit(toggled[0] if toggled else self.root, opened=restored)
        elif earlier and edited is not None:
            # Only the edited subtree is new, so the folds before and after it stay.
            old_end, size = earlier.tree.end[edited], state.tree.end[edited] - edited
            if old_end - edited != size:
                within = np.zeros(size, np.bool_)
                self.folded = np.concatenate((self.folded[:edited], within, self.folded[old_end:]))
                self._fold_within(edited)
            self.folded[state.tree.path(edited)] = False
            self._show_edit(edited, opened=True)
        else:
            self.fold_to_fit()

    def _fold_within(self, node: int) -> None:
        """Fold a branch that has just appeared, unless it is small or the whole tree is unfolded anyway."""
        assert self.state is not None
        if not self.scene.layout.style.brief:
            span = slice(node, self.state.tree.end[node])
            folds = folds_to_fit(self.state.pruned, self.painter.faces, self.room.size(), node, self.sideways)
            self.folded[span] = folds[span]

    def _reveal(self, node: int) -> None:
        if self.scene.place_of(node) is None:
            self._unfold_to(node)
            if not self.root <= node < self.scene.pruned.tree.end[self.root]:
                self.root = 0
                self.redrawn.emit()
            self._lay_out(still=self.root)

    def _follow_selection(self) -> None:
        node = self.models.selection.node
        if self.state is None:
            return
        if node is not None and node != self._selected:
            self._reveal(node)
            card = self.card_on_screen(node)
            if card and not self.room.contains(card.center()):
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
        node, preview, button = self.models.selection.node, self.models.preview, self.cut_button
        place = self.scene.place_of(node)
        if place is None or preview.after is None or not self.editable or self.camera.zoom < TEXT_ZOOM:
            button.hide()
            return
        verb = "Restore" if self.scene.pruned.is_cut[node] else "Cut"
        button.setText("Use this split" if preview.proposal else verb)
        button.adjustSize()
        block = self.camera.transform.mapRect(self.scene.block(place))
        # At the foot of the canvas it rides up over the card, rather than out of sight.
        top = min(block.bottom() + 2, max(self.height() - button.height(), block.center().y()))
        button.move(round(block.center().x() - button.width() / 2), round(top))
        button.show()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.state and self.painter.colours != theme.colours:
            self.colour_by(self.colouring)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.overview.move(
            self.width() - self.overview.width() - 10, self.height() - self.overview.height() - 10
        )
        if self.state is None:
            return
        if self._folded_to_fit:
            self.fold_to_fit()
        elif self._fitted:
            self.fit()
        else:
            self.look(self.camera)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.card))
            if self.state is None:
                return
            camera, marks = self.camera, self.marks
            if camera.zoom >= DISTANT_ZOOM:
                painter.setTransform(camera.transform)
                self.painter.paint(painter, self.scene, camera.sees(QRectF(event.rect())), camera.zoom, marks)
                return
            colouring = self.painter.colouring
            painter.drawImage(
                0, 0, distant_image(self.scene, colouring, marks, camera.transform, self.size())
            )
            if card := self.card_on_screen(marks.selected):
                painter.setPen(QPen(QColor(theme.colours.accent), 2))
                painter.drawRect(card.adjusted(-3, -3, 3, 3))
