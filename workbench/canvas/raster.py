"""The tree from far away: a block for each node and a line for each branch, rasterised with numpy.

The time depends on the pixels and only lightly on the nodes, so 100,000 of them pan smoothly.
"""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage, QTransform

from workbench.canvas.colouring import Colouring
from workbench.canvas.marks import Marks
from workbench.canvas.scene import Scene
from workbench.controls import theme

_CARDS, _STEMS_BELOW, _CROSSBARS, _STEMS_ABOVE = range(4)  # the bands of one level, from the top
_PAPER, _EDGE, _ACCENT, _FILLS = range(4)  # inks


class _Sorted:
    """A scene's cards in order across, so that those in view are one slice."""

    def __init__(self, scene: Scene) -> None:
        shape, across = scene.shape, scene.across
        order, parents = np.argsort(across), np.flatnonzero(shape.last_child >= 0)
        self.across, self.depth, self.nodes = across[order], shape.depth[order], scene.nodes[order]
        self.opens = shape.last_child[order] >= 0
        self.bars = shape.depth[parents], across[parents + 1], across[shape.last_child[parents]]


class _Raster:
    """What each pixel of one view shows, but for its colour, which a preview changes.

    It is worked out as if the tree grew downwards, and turned at the end if it lies sideways. A *strip*
    is a level that is in view. One more strip, and a pixel at either side, take whatever is out of view.
    """

    def __init__(self, scene: Scene, view: QTransform, size: QSize) -> None:
        cards, self._sideways = _sorted(scene), scene.sideways
        (self._width, zoom, left), (height, zoom_down, top) = [
            (size.width(), view.m11(), view.dx()),
            (size.height(), view.m22(), view.dy()),
        ][:: -1 if scene.sideways else 1]
        strip_of = self._find_strips(scene, height, zoom_down, top)
        width, strips = self._width, int(strip_of[-1]) + 1

        half = max(scene.breadth * zoom / 2, 0.5)
        seen = slice(*cards.across.searchsorted([(-half - left) / zoom, (width + half - left) / zoom]))
        self._x, self._nodes, depth = cards.across[seen] * zoom + left, cards.nodes[seen], cards.depth[seen]
        self._strip, self._spread = strip_of[depth], np.arange(-half, half)
        self._owners = np.full((strips, width + 2), -1)
        self._owners[self._strip[:, None], self._pixel(self._x[:, None] + self._spread)] = self._nodes[
            :, None
        ]

        self._bands, middle = np.full((strips, 4, width + 2), _PAPER, np.int16), self._pixel(self._x)
        self._bands[self._strip[cards.opens[seen]], _STEMS_BELOW, middle[cards.opens[seen]]] = _EDGE
        self._bands[strip_of[depth - 1], _STEMS_ABOVE, middle] = _EDGE
        above, cells = strip_of[cards.bars[0]] * (width + 3), strips * (width + 3)
        starts, ends = (
            np.bincount(above + self._pixel(cards.bars[1 + side] * zoom + left) + side, minlength=cells)
            for side in (0, 1)
        )
        self._bands[:, _CROSSBARS] = _EDGE * (np.cumsum(starts - ends).reshape(-1, width + 3)[:, :-1] > 0)

    def _find_strips(self, scene: Scene, height: int, zoom: float, top: float) -> np.ndarray:
        """Set each row of pixels' strip and band, and return each level's strip. Level -1 is out of view."""
        along = (np.arange(height) + 0.5 - top) / zoom
        level = scene.level_starts.searchsorted(along, side="right") - 1
        past_cards = along - scene.level_starts[level] - scene.level_lengths[level]
        thickness = min(1 / zoom, scene.layout.gap)
        crossbar = (scene.layout.gap - thickness) / 2
        self._band_of_row = np.searchsorted([0, crossbar, crossbar + thickness], past_cards, side="right")
        levels, self._strip_of_row = np.unique(level, return_inverse=True)
        strip_of = np.full(len(scene.level_starts) + 1, len(levels))
        real = np.flatnonzero(levels >= 0)
        strip_of[levels[real]] = real
        return strip_of

    def _pixel(self, x: np.ndarray) -> np.ndarray:
        return np.clip(x + 1, 0, self._width + 1).astype(np.int64)

    def image(self, colouring: Colouring, marks: Marks) -> QImage:
        colours, owners, bands = theme.colours, self._owners, self._bands
        faded = [theme.blend(colours.card, colour, 0.25) for colour in colouring.inks]
        inks = (colours.card, colours.edge, colours.accent, *colouring.inks, *faded)
        is_faded = (owners >= marks.faded.start) & (owners < marks.faded.stop)
        bands[:, _CARDS] = np.where(
            owners < 0, _PAPER, _FILLS + colouring.shade[owners] + len(faded) * is_faded
        )
        if len(marks.found) or len(marks.lit):
            marked = np.isin(self._nodes, np.append(marks.found, marks.lit))
            wider = self._pixel(self._x[marked, None] + np.append(self._spread, [-1, 1]))
            bands[self._strip[marked, None], _CARDS, wider] = _ACCENT
        coloured = np.take(np.array([QColor(ink).rgb() for ink in inks], np.uint32), bands[:, :, 1:-1])
        pixels = coloured[self._strip_of_row, self._band_of_row]
        pixels = np.ascontiguousarray(pixels.T if self._sideways else pixels)
        return QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_RGB32).copy()


_sorted = lru_cache(maxsize=1)(_Sorted)
_raster = lru_cache(maxsize=1)(_Raster)


def distant_image(scene: Scene, colouring: Colouring, marks: Marks, view: QTransform, size: QSize) -> QImage:
    return _raster(scene, view, size).image(colouring, marks)
