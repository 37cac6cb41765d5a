"""Where each card of a pruned, folded tree goes. Units are pixels at 100% zoom."""

import heapq
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from learners.analysis import tidy_positions
from learners.pruning import Pruned
from learners.support import Floats, Ints, Mask, cached_property

CARD_WIDTH, LEAF_HEIGHT, FOOTER_HEIGHT = 156.0, 74.0, 24.0
CARD_HEIGHT = LEAF_HEIGHT + FOOTER_HEIGHT
LABEL_HEIGHT, CHIP_HEIGHT = 22.0, 19.0
CHIP_TOP, CHIP_WIDTH = CARD_HEIGHT + 2, 104.0
ACROSS, DOWN = CARD_WIDTH + 12, 170.0
STACKED, RIGHTWARDS = CHIP_TOP + CHIP_HEIGHT + LABEL_HEIGHT + 6, CARD_WIDTH + 56  # when laid out sideways
MARGIN = 16.0

_READABLE_ZOOM = 0.74
WHOLE_TREE_ZOOM = 0.6  # a tree that fits at this zoom is shown whole
_UNFOLDING_TRIES = 80


@dataclass(frozen=True, eq=False)
class Scene:
    """Arrays are by place: a position among the shown nodes, which are in preorder."""

    pruned: Pruned
    nodes: Ints
    sideways: bool = False

    @classmethod
    def of(cls, pruned: Pruned, folded: Mask | None = None, root: int = 0, sideways: bool = False) -> "Scene":
        shown = pruned.present if folded is None else pruned.present & (pruned.tree.count_above(folded) == 0)
        return cls(pruned, root + np.flatnonzero(shown[root : pruned.tree.end[root]]), sideways)

    @cached_property
    def parent(self) -> Ints:
        places = np.empty(len(self.pruned.tree), np.int64)
        places[self.nodes] = np.arange(len(self.nodes))
        return np.append(-1, places[self.pruned.tree.parent[self.nodes[1:]]])

    @cached_property
    def depth(self) -> Ints:
        return self.pruned.tree.depth[self.nodes] - self.pruned.tree.depth[self.nodes[0]]

    @cached_property
    def x(self) -> Floats:
        """Of each card's middle."""
        return (
            self.depth.astype(float) * RIGHTWARDS if self.sideways else tidy_positions(self.parent) * ACROSS
        )

    @cached_property
    def y(self) -> Floats:
        """Of each card's top."""
        return tidy_positions(self.parent) * STACKED if self.sideways else self.depth.astype(float) * DOWN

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
        corners = (
            QPointF(self.x.min() - CARD_WIDTH / 2, self.y.min() - LABEL_HEIGHT),
            QPointF(self.x.max() + CARD_WIDTH / 2, bottom),
        )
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
        ranges = [(self.y, area.top(), area.bottom() + DOWN), (self.x, area.left() - 9, area.right() + 9)]
        if self.sideways:
            ranges = [
                (self.x, area.left(), area.right() + RIGHTWARDS),
                (self.y, area.top() - CARD_HEIGHT, area.bottom()),
            ]
        (along, start, end), (across, low, high) = ranges
        level = np.flatnonzero((along > max(start, 0)) & (along < end))
        own, above = across[level], across[self.parent[level]]
        return level[(np.maximum(own, above) > low) & (np.minimum(own, above) < high)]

    def place_at(self, point: QPointF, reach: float = 0) -> int | None:
        """The card, with its label and chip, under the point or within reach of it."""
        near = self.cards_in(QRectF(point, point).adjusted(-reach, -reach, reach, reach))
        across, down = (0, reach) if self.sideways else (reach, 0)
        for place in near[
            np.argsort(np.abs(self.x[near] - point.x()) + np.abs(self.y[near] + LEAF_HEIGHT / 2 - point.y()))[
                :4
            ]
        ].tolist():
            on_chip = self.folded[place] and self.chip(place).contains(point)
            if on_chip or self.card(place).adjusted(-across, -LABEL_HEIGHT - down, across, down).contains(
                point
            ):
                return place
        return None

    def zoom_to_fit(self, room: QSizeF) -> float:
        return min(room.width() / self.bounds.width(), room.height() / self.bounds.height())


def folds_to_fit(pruned: Pruned, room: QSizeF, root: int = 0, sideways: bool = False) -> Mask:
    """Fold the tree to a readable size, opening the nodes with the most rows first."""
    tree = pruned.tree
    if (
        pruned.leaves_under(np.array([root]))[0] < _UNFOLDING_TRIES
        and Scene.of(pruned, None, root, sideways).zoom_to_fit(room) >= WHOLE_TREE_ZOOM
    ):
        return np.zeros(len(tree), np.bool_)
    folded, shown, frontier = ~tree.is_leaf, np.array([root]), [(0.0, root)]
    folded[tree.path(root)] = False
    least_zoom = _READABLE_ZOOM
    for _ in range(_UNFOLDING_TRIES):
        if not frontier:
            break
        node = heapq.heappop(frontier)[1]
        children = tree.children(node)
        wider = np.sort(np.append(shown, children))
        zoom = Scene(pruned, wider, sideways).zoom_to_fit(room)
        if node == root or zoom >= least_zoom:
            folded[node], shown, least_zoom = False, wider, min(least_zoom, zoom)
            for child in children[~pruned.ends_here[children]].tolist():
                heapq.heappush(frontier, (-tree.tally.rows[child], child))
    return folded
