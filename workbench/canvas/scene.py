"""Where each card of a pruned, folded tree goes. Units are pixels at 100% zoom."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from learners.analysis import squeezed, tidy_positions
from learners.pruning import Pruned
from learners.support import Floats, Ints, Mask, cached_property
from workbench.canvas.faces import CardStyle, Face, Faces
from workbench.canvas.lettering import LINE

MARGIN = 10.0
BETWEEN = 8.0  # neighbours on one level
_CHIP_HEIGHT, _CHIP_WIDTH = 18.0, 104.0
_UNDER = 3.0  # the space around what is written under a card


@dataclass(frozen=True)
class Layout:
    style: CardStyle
    gap: float  # between levels
    sideways: bool = False
    squeeze: float = 1.0  # the share of its tidy breadth that the tree is drawn in
    wider: tuple[tuple[int, float], ...] = ()  # levels with room for wider cards, and their widths


def shown_nodes(pruned: Pruned, folded: Mask | None = None, root: int = 0) -> Ints:
    shown = pruned.present if folded is None else pruned.present & (pruned.tree.count_above(folded) == 0)
    return root + np.flatnonzero(shown[root : pruned.tree.end[root]])


@dataclass(frozen=True, eq=False)
class Shape:
    """The nodes that are shown, in preorder. Arrays are by place, which is a position among them."""

    pruned: Pruned
    nodes: Ints

    @cached_property
    def parent(self) -> Ints:
        places = np.empty(len(self.pruned.tree), np.int64)
        places[self.nodes] = np.arange(len(self.nodes))
        return np.append(-1, places[self.pruned.tree.parent[self.nodes[1:]]])

    @cached_property
    def depth(self) -> Ints:
        return self.pruned.tree.depth[self.nodes] - self.pruned.tree.depth[self.nodes[0]]

    @cached_property
    def tidy(self) -> Floats:
        """Across the levels, in cards."""
        return tidy_positions(self.parent)

    @cached_property
    def last_child(self) -> Ints:
        """-1 where no children are shown."""
        last = np.full(len(self.nodes), -1)
        np.maximum.at(last, self.parent[1:], np.arange(1, len(last)))
        return last

    @cached_property
    def folded(self) -> Mask:
        return ~self.pruned.ends_here[self.nodes] & (self.last_child < 0)


class Scene:
    """A Shape in a Layout. A card's *block* is the card with whatever is written under it."""

    def __init__(self, shape: Shape, faces: Faces, layout: Layout) -> None:
        self.shape = shape
        self.faces = faces
        self.layout = layout
        self.pruned = shape.pruned
        self.nodes = shape.nodes
        self.folded = shape.folded
        self.sideways = layout.sideways
        self.width = layout.style.width  # of a card on any level that is not wider

    @cached_property
    def _level_widths(self) -> Floats:
        widths = np.full(self.shape.depth.max() + 1, float(self.width))
        for level, width in self.layout.wider:
            widths[level : level + 1] = width
        return widths

    @cached_property
    def widths(self) -> Floats:
        return self._level_widths[self.shape.depth]

    def face(self, place: int) -> Face:
        style = self.layout.style
        if self.layout.wider:
            style = style._replace(width=float(self.widths[place]))
        return self.faces.of(int(self.nodes[place]), style)

    def _label_height(self, place: int) -> float:
        """Of the column's name, or of how many leaves are cut."""
        column = self.face(place).column
        lines = min(len(column), 1) if self.pruned.is_cut[self.nodes[place]] else len(column)
        return LINE * lines + _UNDER if lines else 0

    def block_height(self, place: int) -> float:
        chip = _CHIP_HEIGHT + _UNDER if self.folded[place] else 0
        return self.face(place).height + self._label_height(place) + chip

    @cached_property
    def heights(self) -> Floats:
        """The room for each block. Brief cards are too many to measure, and all have the same."""
        if not self.layout.style.brief:
            return np.array([self.block_height(place) for place in range(len(self.nodes))])
        return np.full(len(self.nodes), self.layout.style.greatest_height + LINE + _UNDER)

    @cached_property
    def level_lengths(self) -> Floats:
        """In the direction in which the tree grows."""
        lengths = np.zeros(self.shape.depth.max() + 1)
        if self.sideways or self.layout.style.brief:
            return lengths + (self.width if self.sideways else self.heights[0])
        np.maximum.at(lengths, self.shape.depth, self.heights)
        return lengths

    @cached_property
    def level_starts(self) -> Floats:
        return np.append(0, np.cumsum(self.level_lengths + self.layout.gap)[:-1])

    @cached_property
    def breadth(self) -> float:
        """Of the room for one card, across its level."""
        return float(self.heights.max()) if self.sideways else self.width

    @cached_property
    def across(self) -> Floats:
        """Of the middle of each card's room."""
        shape, layout, pitch = self.shape, self.layout, self.breadth + BETWEEN
        if layout.squeeze == 1 and not layout.wider:
            return shape.tidy * pitch
        sizes = (self._level_widths + BETWEEN) / pitch if layout.wider else None
        return squeezed(shape.tidy, shape.depth, layout.squeeze, sizes) * pitch

    @cached_property
    def x(self) -> Floats:
        """Of each card's middle."""
        return self.level_starts[self.shape.depth] + self.width / 2 if self.sideways else self.across

    @cached_property
    def y(self) -> Floats:
        """Of each card's top."""
        return self.across - self.heights / 2 if self.sideways else self.level_starts[self.shape.depth]

    @cached_property
    def bounds(self) -> QRectF:
        top_left = QPointF((self.x - self.widths / 2).min(), self.y.min())
        bottom_right = QPointF((self.x + self.widths / 2).max(), (self.y + self.heights).max())
        return QRectF(top_left, bottom_right).adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)

    def fits(self, room: QSizeF) -> bool:
        return self.bounds.width() <= room.width() + 0.01 and self.bounds.height() <= room.height() + 0.01

    def place_of(self, node: int | None) -> int | None:
        place = 0 if node is None else int(np.searchsorted(self.nodes, node))
        return place if place < len(self.nodes) and self.nodes[place] == node else None

    def card(self, place: int) -> QRectF:
        width = self.widths[place]
        return QRectF(self.x[place] - width / 2, self.y[place], width, self.face(place).height)

    def block(self, place: int) -> QRectF:
        block = self.card(place)
        block.setHeight(self.block_height(place))
        return block

    def chip(self, place: int) -> QRectF:
        """Of a folded node's "+37 leaves"."""
        top = self.block(place).bottom() - _CHIP_HEIGHT
        return QRectF(self.x[place] - _CHIP_WIDTH / 2, top, _CHIP_WIDTH, _CHIP_HEIGHT)

    def cards_in(self, area: QRectF) -> Ints:
        reach = self._level_widths.max() / 2 + MARGIN
        near = np.flatnonzero((self.x > area.left() - reach) & (self.x < area.right() + reach))
        top = self.y[near]
        return near[(top + self.heights[near] > area.top() - MARGIN) & (top < area.bottom() + MARGIN)]

    def branches_in(self, area: QRectF) -> Ints:
        """The places whose branch from their parent may cross the area."""
        spans = [(area.top(), area.bottom()), (area.left(), area.right())]
        along, (low, high) = spans[::-1] if self.sideways else spans
        first, last = self.level_starts.searchsorted(along)
        places = np.flatnonzero((self.shape.depth >= max(first, 1)) & (self.shape.depth <= last))
        own, above = self.across[places], self.across[self.shape.parent[places]]
        reach = self.breadth / 2
        return places[(np.maximum(own, above) > low - reach) & (np.minimum(own, above) < high + reach)]

    def place_at(self, point: QPointF, reach: float = 0) -> int | None:
        """The block under the point, or within reach of it across its level."""
        near = self.cards_in(QRectF(point, point).adjusted(-reach, -reach, reach, reach))
        across, down = (0, reach) if self.sideways else (reach, 0)
        distance = np.abs(self.x[near] - point.x()) + np.abs(
            self.y[near] + self.heights[near] / 2 - point.y()
        )
        for place in near[np.argsort(distance)[:4]].tolist():
            if self.block(place).adjusted(-across, -down, across, down).contains(point):
                return place
        return None
