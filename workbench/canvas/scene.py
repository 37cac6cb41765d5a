"""Where each card of a pruned, folded tree goes. Units are pixels at 100% zoom."""

import heapq
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from learners.arrays import Floats, Ints, Mask
from learners.lazy import cached_property
from learners.pruning.cuts import Pruned
from workbench.canvas.layout import tidy_positions

CARD_WIDTH, LEAF_HEIGHT, FOOTER_HEIGHT = 156.0, 74.0, 24.0
CARD_HEIGHT = LEAF_HEIGHT + FOOTER_HEIGHT
LABEL_HEIGHT, CHIP_HEIGHT = 22.0, 19.0
CHIP_TOP, CHIP_WIDTH = CARD_HEIGHT + 2, 104.0
ACROSS, DOWN = CARD_WIDTH + 12, 170.0
MARGIN = 16.0

_READABLE_ZOOM = 0.74
_WHOLE_TREE_ZOOM = 0.6  # a tree that fits at this zoom is shown whole
_UNFOLDING_TRIES = 80


@dataclass(frozen=True, eq=False)
class Scene:
    """Arrays are by place: a position among the shown nodes, which are in preorder."""

    pruned: Pruned
    nodes: Ints

    @classmethod
    def of(cls, pruned: Pruned, folded: Mask | None = None) -> "Scene":
        shown = pruned.present if folded is None else pruned.present & (pruned.tree.count_above(folded) == 0)
        return cls(pruned, np.flatnonzero(shown))

    @cached_property
    def parent(self) -> Ints:
        places = np.empty(len(self.pruned.tree), np.int64)
        places[self.nodes] = np.arange(len(self.nodes))
        return np.append(-1, places[self.pruned.tree.parent[self.nodes[1:]]])

    @cached_property
    def x(self) -> Floats:
        """Of each card's middle."""
        return tidy_positions(self.parent) * ACROSS

    @cached_property
    def depth(self) -> Ints:
        return self.pruned.tree.depth[self.nodes]

    @cached_property
    def y(self) -> Floats:
        """Of each card's top."""
        return self.depth * DOWN

    @cached_property
    def last_child(self) -> Ints:
        """-1 where no children are shown."""
        last = np.full(len(self.nodes), -1)
        np.maximum.at(last, self.parent[1:], np.arange(1, len(last)))
        return last

    @cached_property
    def open_places(self) -> Ints:
        return np.flatnonzero(self.last_child >= 0)

    @cached_property
    def folded(self) -> Mask:
        return ~self.pruned.ends_here[self.nodes] & (self.last_child < 0)

    @cached_property
    def bounds(self) -> QRectF:
        heights = np.where(self.pruned.tree.is_leaf[self.nodes], LEAF_HEIGHT, CARD_HEIGHT)
        bottom = (self.y + np.where(self.folded, CHIP_TOP + CHIP_HEIGHT, heights)).max()
        corners = QPointF(self.x.min() - CARD_WIDTH / 2, 0), QPointF(self.x.max() + CARD_WIDTH / 2, bottom)
        return QRectF(*corners).adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)

    def place_of(self, node: int | None) -> int | None:
        place = 0 if node is None else int(np.searchsorted(self.nodes, node))
        return place if place < len(self.nodes) and self.nodes[place] == node else None

    def card(self, place: int) -> QRectF:
        height = LEAF_HEIGHT if self.pruned.tree.is_leaf[self.nodes[place]] else CARD_HEIGHT
        return QRectF(self.x[place] - CARD_WIDTH / 2, self.y[place], CARD_WIDTH, height)

    def chip(self, place: int) -> QRectF:
        """Of a folded node's "+37 leaves"."""
        return QRectF(self.x[place] - CHIP_WIDTH / 2, self.y[place] + CHIP_TOP, CHIP_WIDTH, CHIP_HEIGHT)

    def cards_in(self, area: QRectF) -> Ints:
        across = (self.x > area.left() - ACROSS / 2) & (self.x < area.right() + ACROSS / 2)
        return np.flatnonzero(across & (self.y > area.top() - DOWN) & (self.y < area.bottom() + LABEL_HEIGHT))

    def branches_in(self, area: QRectF) -> Ints:
        """The places whose branch from their parent may cross the area."""
        level = np.flatnonzero((self.y > max(area.top(), 0)) & (self.y < area.bottom() + DOWN))
        own, above = self.x[level], self.x[self.parent[level]]
        return level[(np.maximum(own, above) > area.left() - 9) & (np.minimum(own, above) < area.right() + 9)]

    def place_at(self, point: QPointF, reach: float = 0) -> int | None:
        """The card, with its label and chip, under the point or within reach of it."""
        row = np.flatnonzero(self.y == (point.y() + LABEL_HEIGHT) // DOWN * DOWN)
        if not len(row):
            return None
        place = int(row[np.abs(self.x[row] - point.x()).argmin()])
        on_chip = self.folded[place] and self.chip(place).contains(point)
        return (
            place
            if on_chip or self.card(place).adjusted(-reach, -LABEL_HEIGHT, reach, 0).contains(point)
            else None
        )

    def zoom_to_fit(self, room: QSizeF) -> float:
        return min(room.width() / self.bounds.width(), room.height() / self.bounds.height())


def folds_to_fit(pruned: Pruned, room: QSizeF) -> Mask:
    """Fold the tree to a readable size, opening the nodes with the most rows first."""
    tree = pruned.tree
    if pruned.leaves < _UNFOLDING_TRIES and Scene.of(pruned).zoom_to_fit(room) >= _WHOLE_TREE_ZOOM:
        return np.zeros(len(tree), np.bool_)
    folded, shown, frontier = ~tree.is_leaf, np.array([0]), [(0.0, 0)]
    least_zoom = _READABLE_ZOOM
    for _ in range(_UNFOLDING_TRIES):
        if not frontier:
            break
        node = heapq.heappop(frontier)[1]
        children = tree.children(node)
        wider = np.sort(np.append(shown, children))
        zoom = Scene(pruned, wider).zoom_to_fit(room)
        if node == 0 or zoom >= least_zoom:
            folded[node], shown, least_zoom = False, wider, min(least_zoom, zoom)
            for child in children[~pruned.ends_here[children]].tolist():
                heapq.heappush(frontier, (-tree.tally.rows[child], child))
    return folded
