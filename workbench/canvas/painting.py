"""Drawing a Scene, for the canvas and for exported pictures alike. Only what is in view is drawn."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from learners.analysis import breaks_by_leaf
from learners.support import Progress, counted, unwatched
from workbench.canvas.colouring import Colouring
from workbench.canvas.faces import PADDING, Face, Faces
from workbench.canvas.marks import Marks, among, any_between
from workbench.canvas.scene import Scene
from workbench.canvas.signs import draw_badge, draw_padlock, draw_scissors, draw_warning
from workbench.controls import theme

TEXT_ZOOM = 0.42  # below this, cards lose their text
_CORNER = 7.0
_THINNEST, _THICKEST = 1.2, 7.0  # a branch, by its share of the rows


class TreePainter:
    def __init__(self, faces: Faces, colouring: Colouring, colours: theme.Colours) -> None:
        self.faces = faces
        self.cards = faces.cards
        self.lettering = faces.lettering
        self.colouring = colouring
        self.colours = colours
        self._text = QColor(colours.text)
        self._muted = theme.blend(colours.text, colours.muted, 0.4)  # dark enough for the deepest fill

    def paint(
        self,
        painter: QPainter,
        scene: Scene,
        area: QRectF,
        zoom: float,
        marks: Marks,
        progress: Progress = unwatched,
    ) -> None:
        """The painter is in scene units, and `area` is the part of the scene in view."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for place in scene.branches_in(area).tolist():
            node = int(scene.nodes[place])
            painter.setOpacity(marks.opacity(node))
            self._branch(painter, scene, place, among(marks.lit, node))
        places = scene.cards_in(area).tolist()
        for place in places:
            progress(place / len(scene.nodes))
            corner = scene.card(place).topLeft()
            painter.translate(corner)
            self._card(painter, scene, place, marks, zoom >= TEXT_ZOOM)
            painter.translate(-corner)
        if zoom >= TEXT_ZOOM:
            for place in places:  # last, since they overhang the next card
                self._signs(painter, scene, place, marks)
        painter.setOpacity(1)

    def _branch(self, painter: QPainter, scene: Scene, place: int, lit: bool) -> None:
        above, rows = int(scene.shape.parent[place]), self.cards.tree.tally.rows
        card, gap = scene.card(place), scene.layout.gap
        if scene.sideways:
            parent = scene.card(above)
            start = QPointF(parent.right(), parent.center().y())
            end = QPointF(card.left(), card.center().y())
            path = QPainterPath(start)
            path.cubicTo(start + QPointF(gap / 2, 0), end - QPointF(gap / 2, 0), end)
        else:
            start = QPointF(scene.x[above], scene.y[above] + scene.block_height(above))
            end = QPointF(card.center().x(), card.top())
            path = QPainterPath(start)
            # It turns only in the gap between the levels, so that it passes under taller neighbours.
            turn = QPointF(start.x(), max(end.y() - gap, start.y()))
            path.lineTo(turn)
            path.cubicTo(turn + QPointF(0, 0.7 * gap), end - QPointF(0, 0.7 * gap), end)
        share = rows[scene.nodes[place]] / rows[scene.nodes[0]]
        width = _THINNEST + (min(_THICKEST, gap / 4) - _THINNEST) * share
        pen = QPen(QColor(self.colours.accent if lit else self.colours.edge), width)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.strokePath(path, pen)

    def _card(self, painter: QPainter, scene: Scene, place: int, marks: Marks, with_text: bool) -> None:
        node, face, colours = int(scene.nodes[place]), scene.face(place), self.colours
        box = QRectF(0, 0, scene.widths[place], face.height)
        shade = self.colouring.shade[node]
        fill = self.colouring.fills[shade]
        rim = theme.blend(fill, colours.text, 0.17)
        if scene.folded[place]:
            painter.setOpacity(marks.opacity(node + 1))
            self._fold(painter, scene, place, with_text)
        painter.setOpacity(marks.opacity(node))
        if among(marks.found, node):
            halo = QPainterPath()
            halo.addRoundedRect(box.adjusted(-4, -4, 4, 4), _CORNER + 4, _CORNER + 4)
            painter.fillPath(halo, theme.blend(colours.card, colours.accent, 0.55))
        if node == marks.selected:
            painter.setPen(QPen(QColor(colours.accent), 2.5 if with_text else 7))
        elif node in marks.faded:
            painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DashLine))
        else:
            painter.setPen(QPen(rim, 1))
        painter.setBrush(fill if with_text else self.colouring.inks[shade])
        painter.drawRoundedRect(box, _CORNER, _CORNER)
        if not with_text:
            return
        self._divider(painter, node, QRectF(PADDING, face.rule, box.width() - 2 * PADDING, 0), rim)
        for writing in face.writings:
            self.lettering.write(painter, writing, self._muted if writing.muted else self._text)
        if number := scene.pruned.leaf_number[node]:
            self._number(painter, face, str(number))
        if scene.pruned.is_cut[node]:
            self._stump(painter, node, face, box)
        else:
            for writing in face.column:
                self.lettering.write(painter, writing, self._text)

    def _divider(self, painter: QPainter, node: int, line: QRectF, rim: QColor) -> None:
        """A line or, with many classes, their mix."""
        if not self.cards.shows_mix:
            painter.fillRect(line.adjusted(0, -0.4, 0, 0.4), rim)
            return
        shares, left = self.cards.tree.outputs[node], line.left()
        for label in np.flatnonzero(shares).tolist():
            width = shares[label] * line.width()
            painter.fillRect(QRectF(left, line.top() - 2.5, width, 5), theme.class_colour(label))
            left += width

    def _number(self, painter: QPainter, face: Face, number: str) -> None:
        pill = face.number.adjusted(0, 0, 2, 0)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.colours.card))
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        writing = self.lettering.centred(number, "number", pill.center().x(), pill.top())
        self.lettering.write(painter, writing, self._muted)

    def _stump(self, painter: QPainter, node: int, face: Face, box: QRectF) -> None:
        """Scissors under a cut node, and how much is cut if its column's name has left room to say."""
        muted = QColor(self.colours.muted)
        centre = QPointF(box.center().x(), box.bottom() + 4.5)
        if face.column:
            top = face.column[0].box.top()
            writing = self.lettering.centred(self.cards.cut_leaves(node), "small", centre.x() + 7, top)
            self.lettering.write(painter, writing, muted)
            centre = QPointF(writing.box.left() - 9, writing.box.center().y())
        draw_scissors(painter, centre, 5, muted)

    def _fold(self, painter: QPainter, scene: Scene, place: int, with_text: bool) -> None:
        """How many leaves are folded away."""
        chip = scene.chip(place).translated(-scene.card(place).topLeft())
        painter.setPen(QPen(QColor(self.colours.edge), 1))
        painter.setBrush(QColor(self.colours.window))
        painter.drawRoundedRect(chip, chip.height() / 2, chip.height() / 2)
        if with_text:
            leaves = int(scene.pruned.leaves_under(scene.nodes[place : place + 1])[0])
            words = f"+{counted(leaves, 'leaf')}"
            writing = self.lettering.centred(words, "small", chip.center().x(), chip.top() + 2)
            self.lettering.write(painter, writing, self._text)

    def _signs(self, painter: QPainter, scene: Scene, place: int, marks: Marks) -> None:
        node = int(scene.nodes[place])
        painter.setOpacity(marks.opacity(node))
        if node in scene.pruned.locked:
            draw_padlock(painter, scene.card(place).topLeft() + QPointF(2, 0), QColor(self.colours.accent))
        broken = breaks_by_leaf(self.cards.state.scored, scene.pruned)
        if node in broken:
            draw_warning(painter, scene.card(place).topRight() + QPointF(-2, 1), self.colours)
        if scene.folded[place] and any(node < leaf < self.cards.tree.end[node] for leaf in broken):
            chip = scene.chip(place)
            draw_warning(painter, QPointF(chip.left() - 3, chip.center().y()), self.colours, 8)
        if among(marks.suggested, node):
            draw_badge(painter, scene.card(place).topRight() + QPointF(-1, 0), self.colours)
        if scene.folded[place] and any_between(marks.suggested, node + 1, int(self.cards.tree.end[node])):
            chip = scene.chip(place)
            draw_badge(painter, QPointF(chip.right() + 2, chip.center().y()), self.colours, hollow=True)
