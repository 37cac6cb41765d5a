"""The tree from far away: a block for each node and a line for each branch, rasterised with numpy.

The time depends on the pixels and only lightly on the nodes, so 100,000 of them pan smoothly.
"""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage, QTransform

from workbench import theme
from workbench.canvas.cards import Cards
from workbench.canvas.painting import Marks
from workbench.canvas.scene import CARD_HEIGHT, CARD_WIDTH, DOWN, RIGHTWARDS, Scene


class Outline:
    """Worked out as if the tree grew downwards, and turned at the end if it lies sideways."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        across = scene.y + CARD_HEIGHT / 2 if scene.sideways else scene.x
        self._order = np.argsort(across)  # so that those in view are one slice
        self._across = across[self._order]
        self._depth = scene.depth[self._order]
        self._nodes = scene.nodes[self._order]
        self._opens = scene.last_child[self._order] >= 0
        parents = scene.open_places
        self._bars = scene.depth[parents], across[parents + 1], across[scene.last_child[parents]]

    def image(self, cards: Cards, marks: Marks, view: QTransform, size: QSize) -> QImage:
        sideways, colours = self.scene.sideways, theme.colours
        (width, zoom, left), (height, zoom_down, top) = [
            (size.width(), view.m11(), view.dx()),
            (size.height(), view.m22(), view.dy()),
        ][:: -1 if sideways else 1]
        pitch, length, breadth = (
            (RIGHTWARDS, CARD_WIDTH, CARD_HEIGHT) if sideways else (DOWN, CARD_HEIGHT, CARD_WIDTH)
        )
        paper = QColor(colours.card)
        faded = [theme.blend(paper, colour, 0.25) for colour in cards.palette]
        inks = np.array(
            [QColor(ink).rgb() for ink in (paper, colours.edge, colours.accent, *cards.palette, *faded)],
            np.uint32,
        )

        # Each row of pixels shows one level's cards, or the stems and crossbars between two levels.
        level, within = np.divmod((np.arange(height) + 0.5 - top) / zoom_down + sideways * length / 2, pitch)
        thickness = min(1 / zoom_down, pitch - length)
        crossbar = (length + pitch - thickness) / 2
        band = np.searchsorted([length, crossbar, crossbar + thickness], within, side="right")
        levels, strip_of_row = np.unique(level.astype(np.int64), return_inverse=True)
        strip_of = np.full(
            int(self._depth.max()) + 2, len(levels)
        )  # the last strip is a bin, which level -1 finds too
        real = np.flatnonzero((levels >= 0) & (levels < len(strip_of) - 1))
        strip_of[levels[real]] = real
        strips = np.zeros((len(levels) + 1, 4, width + 2), np.int16)  # with a bin at either side

        def pixel(x: np.ndarray) -> np.ndarray:
            return np.clip(x + 1, 0, width + 1).astype(np.int64)

        half = max(breadth * zoom / 2, 0.5)
        seen = slice(*self._across.searchsorted([(-half - left) / zoom, (width + half - left) / zoom]))
        x, depth, nodes = self._across[seen] * zoom + left, self._depth[seen], self._nodes[seen]
        ink = (
            3 + cards.shade[nodes] + len(faded) * ((nodes >= marks.faded.start) & (nodes < marks.faded.stop))
        )
        strip, middle, spread = strip_of[depth], pixel(x), np.arange(-half, half)
        strips[strip[:, None], 0, pixel(x[:, None] + spread)] = ink[:, None]
        if len(marks.found) or len(marks.lit):
            marked = np.isin(nodes, np.append(marks.found, marks.lit))
            strips[strip[marked, None], 0, pixel(x[marked, None] + np.append(spread, [-1, 1]))] = 2
        strips[strip[self._opens[seen]], 1, middle[self._opens[seen]]] = 1
        strips[strip_of[depth - 1], 3, middle] = 1
        above, cells = strip_of[self._bars[0]] * (width + 3), len(strips) * (width + 3)
        starts, ends = (
            np.bincount(above + pixel(self._bars[1 + side] * zoom + left) + side, minlength=cells)
            for side in (0, 1)
        )
        strips[:, 2] = np.cumsum(starts - ends).reshape(-1, width + 3)[:, :-1] > 0

        pixels = np.take(inks, strips[:, :, 1:-1])[strip_of_row, band]
        pixels = np.ascontiguousarray(pixels.T if sideways else pixels)
        return QImage(pixels.data, size.width(), size.height(), QImage.Format.Format_RGB32).copy()


@lru_cache(maxsize=1)
def _outline_of(scene: Scene) -> Outline:
    return Outline(scene)


def outline_image(scene: Scene, cards: Cards, marks: Marks, view: QTransform, size: QSize) -> QImage:
    return _outline_of(scene).image(cards, marks, view, size)
