"""Drawing a Scene, for the canvas and for exported pictures alike. Only what is in view is drawn."""

import math
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from learners.export import one_line
from learners.pruning import Remark
from learners.support import Ints, Progress, counted, unwatched
from workbench.canvas.cards import Cards, CardText
from workbench.canvas.scene import CARD_HEIGHT, CARD_WIDTH, FOOTER_HEIGHT, LABEL_HEIGHT, LEAF_HEIGHT, Scene
from workbench.canvas.signs import draw_padlock, draw_scissors
from workbench.controls import theme

TEXT_ZOOM = 0.42  # below this, cards lose their text
_PADDING = 9.0
_INNER = CARD_WIDTH - 2 * _PADDING
_FADED, _GLANCED = 0.35, 0.7
_REMEMBERED_CARDS = 4000
_LEGEND_LINE = 20


@dataclass(frozen=True)
class Marks:
    selected: int | None = None
    faded: range = range(0)  # the nodes that the previewed cut would remove
    glanced: range = range(0)  # those that a cut under the pointer would remove
    suggested: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    found: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    lit: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # a row's path

    def opacity(self, node: int) -> float:
        if len(self.lit):
            return 1 if _count_between(self.lit, node, node + 1) else _FADED
        return _FADED if node in self.faded else _GLANCED if node in self.glanced else 1


@dataclass(frozen=True)
class Writing:
    """A piece of text that has been shortened to fit, placed relative to its card's top left."""

    text: str
    origin: QPointF
    style: str
    muted: bool = False


class TreePainter:
    def __init__(self, cards: Cards) -> None:
        self.cards, self.colours = cards, cards.colours
        sizes = {"title": (14, True), "bold": (12, True), "plain": (12, False), "small": (11, False)}
        self.fonts = {style: theme.font(*size) for style, size in sizes.items()}
        for font in self.fonts.values():  # hinted text would not keep its width when zoomed
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self.metrics = {style: QFontMetricsF(font) for style, font in self.fonts.items()}
        self._faces: dict[int, tuple[CardText, list[Writing]]] = {}

    def _fitted(self, text: str, style: str, width: float) -> str:
        return self.metrics[style].elidedText(text[:200], Qt.TextElideMode.ElideRight, width)

    def _centred(
        self, text: str, style: str, baseline: float, width: float = _INNER, muted: bool = False
    ) -> Writing:
        text = self._fitted(text, style, width)
        return Writing(
            text,
            QPointF((CARD_WIDTH - self.metrics[style].horizontalAdvance(text)) / 2, baseline),
            style,
            muted,
        )

    def face(self, node: int) -> tuple[CardText, list[Writing]]:
        """The node's text. The last piece is its footer, which a cut replaces."""
        if node not in self._faces:
            if len(self._faces) > _REMEMBERED_CARDS:
                self._faces.clear()
            text, phrases = self.cards.text(node), self.cards.phrases
            name = self.cards.remarks.get(node, Remark()).name
            rows_width = self.metrics["small"].horizontalAdvance(text.rows)
            branch = phrases.branch(node) if node else ""
            if self.metrics["plain"].horizontalAdvance(branch[:200]) > _INNER:
                branch = phrases.branch(node, brief=True)
            writings = [
                Writing(
                    self._fitted(text.prediction, "title", _INNER - rows_width - 5),
                    QPointF(_PADDING, 20),
                    "title",
                ),
                Writing(text.rows, QPointF(CARD_WIDTH - _PADDING - rows_width, 20), "small", True),
                Writing(
                    self._fitted(f"“{one_line(name)}”" if name else text.validation, "small", _INNER),
                    QPointF(_PADDING, 66),
                    "small",
                    True,
                ),
                Writing(
                    self._fitted(text.rate, "plain", _INNER),
                    QPointF(_PADDING, 51 if text.validation or name else 57),
                    "plain",
                ),
                self._centred(branch, "plain", -7.5),
                self._centred(
                    "" if self.cards.tree.is_leaf[node] else phrases.column(node),
                    "bold",
                    LEAF_HEIGHT + 16,
                    CARD_WIDTH - 8,
                ),
            ]
            self._faces[node] = text, writings
        return self._faces[node]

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
            self._branch(painter, scene, place, _count_between(marks.lit, node, node + 1) > 0)
        for place in scene.cards_in(area).tolist():
            progress(place / len(scene.nodes))
            corner = scene.card(place).topLeft()
            painter.translate(corner)
            self._card(painter, scene, place, marks, zoom >= TEXT_ZOOM)
            painter.translate(-corner)
        painter.setOpacity(1)

    def _branch(self, painter: QPainter, scene: Scene, place: int, lit: bool) -> None:
        above, rows = scene.parent[place], self.cards.tree.tally.rows
        if scene.sideways:
            start = QPointF(scene.x[above] + CARD_WIDTH / 2, scene.y[above] + LEAF_HEIGHT / 2)
            end = QPointF(scene.x[place] - CARD_WIDTH / 2, scene.y[place] + LEAF_HEIGHT / 2)
            bends = [QPointF((start.x() + end.x()) / 2, point.y()) for point in (start, end)]
        else:
            start = QPointF(scene.x[above], scene.y[above] + CARD_HEIGHT)
            end = QPointF(scene.x[place], scene.y[place] - LABEL_HEIGHT + 2)
            # Low enough to pass under a neighbour's chip.
            bends = [QPointF(point.x(), 0.3 * start.y() + 0.7 * end.y()) for point in (start, end)]
        path = QPainterPath(start)
        path.cubicTo(bends[0], bends[1], end)
        pen = QPen(
            QColor(self.colours.accent if lit else self.colours.edge),
            1.2 + 11 * rows[scene.nodes[place]] / rows[scene.nodes[0]],
        )
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.strokePath(path, pen)

    def _card(self, painter: QPainter, scene: Scene, place: int, marks: Marks, with_text: bool) -> None:
        node, tree, colours = int(scene.nodes[place]), self.cards.tree, self.colours
        text, writings = self.face(node)
        faded, is_cut = node in marks.faded, scene.pruned.is_cut[node]
        box = QRectF(0, 0, CARD_WIDTH, LEAF_HEIGHT if tree.is_leaf[node] else CARD_HEIGHT)
        border = QPen(QColor(colours.edge if faded else colours.border), 1)
        border.setStyle(Qt.PenStyle.DashLine if faded else Qt.PenStyle.SolidLine)
        painter.setPen(border)
        painter.setBrush(QColor(colours.window))
        if scene.folded[place]:
            painter.setOpacity(marks.opacity(node + 1))
            self._fold(painter, scene, place, box, with_text, marks)
        painter.setOpacity(marks.opacity(node))
        if _count_between(marks.found, node, node + 1):
            halo = QPainterPath()
            halo.addRoundedRect(box.adjusted(-5, -5, 5, 5), 12, 12)
            painter.fillPath(halo, theme.blend(colours.card, colours.accent, 0.55))
        if node and with_text:
            painter.setPen(border)
            painter.drawRoundedRect(QRectF(2, -LABEL_HEIGHT, CARD_WIDTH - 4, LABEL_HEIGHT - 2), 10, 10)
        painter.setPen(
            QPen(QColor(colours.accent), 2.5 if with_text else 7) if node == marks.selected else border
        )
        painter.setBrush(text.fill)
        painter.drawRoundedRect(QRectF(0, 0, CARD_WIDTH, LEAF_HEIGHT) if is_cut else box, 8, 8)
        left = _PADDING
        for share, colour in text.bar:
            painter.fillRect(
                QRectF(left, 27 if with_text else 20, share * _INNER, 8 if with_text else 34), colour
            )
            left += share * _INNER
        if not with_text:
            return
        if is_cut:
            scored = int(tree.is_leaf[node : tree.end[node]].sum())
            stump = self._centred(
                f"     {counted(scored, 'leaf')} cut", "small", LEAF_HEIGHT + 17, muted=True
            )
            draw_scissors(painter, stump.origin + QPointF(6, -4), 6, QColor(colours.accent))
            writings = [*writings[:-1], stump]
        elif not tree.is_leaf[node]:
            painter.setPen(border)
            painter.drawLine(
                QLineF(2, CARD_HEIGHT - FOOTER_HEIGHT, CARD_WIDTH - 2, CARD_HEIGHT - FOOTER_HEIGHT)
            )
        for writing in writings:
            self._write(painter, writing)
        if node in scene.pruned.locked:
            draw_padlock(painter, QPointF(CARD_WIDTH - 15, 58), QColor(colours.accent))
        if _count_between(marks.suggested, node, node + 1):
            self._badge(painter, QPointF(CARD_WIDTH - 5, CARD_HEIGHT + 2))

    def _write(self, painter: QPainter, writing: Writing) -> None:
        painter.setFont(self.fonts[writing.style])
        painter.setPen(QColor(self.colours.muted if writing.muted else self.colours.text))
        painter.drawText(writing.origin, writing.text)

    def _fold(
        self, painter: QPainter, scene: Scene, place: int, box: QRectF, with_text: bool, marks: Marks
    ) -> None:
        """A stack of cards peeping out, and how many leaves they hold."""
        for layer in (2, 1):
            painter.drawRoundedRect(box.adjusted(7 * layer, box.height() - 10, -7 * layer, 4 * layer), 6, 6)
        if with_text:
            node = int(scene.nodes[place])
            chip = scene.chip(place).translated(-scene.card(place).topLeft())
            painter.drawRoundedRect(chip, 9, 9)
            leaves = int(scene.pruned.leaves_under(np.array([node]))[0])
            self._write(painter, self._centred(f"+{counted(leaves, 'leaf')}", "plain", chip.bottom() - 5))
            if _count_between(marks.suggested, node + 1, int(self.cards.tree.end[node])):
                self._badge(painter, QPointF(chip.right() + 2, chip.center().y()), hollow=True)
                painter.setBrush(QColor(self.colours.window))

    def _badge(self, painter: QPainter, centre: QPointF, hollow: bool = False) -> None:
        ink, paper = QColor(self.colours.better), QColor(self.colours.card)
        painter.setPen(QPen(ink, 1))
        painter.setBrush(paper if hollow else ink)
        painter.drawEllipse(centre, 9.5, 9.5)
        draw_scissors(painter, centre, 5.5, ink if hollow else paper)

    def legend_entries(
        self, width: float, suggestions: bool = False
    ) -> list[tuple[QPointF, str, QColor | None]]:
        """Each entry with the left end of its middle line, wrapped to the width."""
        entries, x, y = [], 0.0, _LEGEND_LINE / 2
        for name, colour in [*self.cards.legend(), *([("suggested cut", None)] if suggestions else [])]:
            name = self._fitted(name, "plain", 220)
            needed = 36 + self.metrics["plain"].horizontalAdvance(name)
            if x and x + needed > width:
                x, y = 0.0, y + _LEGEND_LINE
            entries.append((QPointF(x, y), name, colour))
            x += needed
        return entries

    def legend_height(self, width: float, suggestions: bool = False) -> int:
        return math.ceil(self.legend_entries(width, suggestions)[-1][0].y() + _LEGEND_LINE / 2)

    def paint_legend(
        self, painter: QPainter, corner: QPointF, width: float, suggestions: bool = False
    ) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        entries = self.legend_entries(width, suggestions)
        for offset, name, colour in entries:
            if colour is not None:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour)
                painter.drawRoundedRect(QRectF(0, -5.5, 11, 11).translated(corner + offset), 2, 2)
            self._write(painter, Writing(name, corner + offset + QPointF(17, 4.5), "plain"))
        if suggestions:
            self._badge(painter, corner + entries[-1][0] + QPointF(3, 0))


def _count_between(nodes: Ints, first: int, end: int) -> int:
    return int(nodes.searchsorted(end) - nodes.searchsorted(first))
