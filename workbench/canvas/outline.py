"""The tree from far away: a block for each node and a line for each branch, rasterised with numpy.

The time depends on the pixels and only lightly on the nodes, so 100,000 of them pan smoothly.
"""

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage, QTransform

from workbench import theme
from workbench.canvas.cards import Cards
from workbench.canvas.painting import Marks
from workbench.canvas.scene import CARD_HEIGHT, CARD_WIDTH, DOWN, Scene


def outline_image(scene: Scene, cards: Cards, marks: Marks, view: QTransform, size: QSize) -> QImage:
    width, height, colours = size.width(), size.height(), theme.colours
    paper, edge = QColor(colours.card), QColor(colours.edge)
    faded = [theme.blend(paper, colour, 0.25) for colour in cards.palette]
    inks = np.array([colour.rgb() for colour in (paper, edge, *cards.palette, *faded)], np.uint32)

    # Each row of pixels shows one level's cards, or the stems and crossbars between two levels.
    level, within = np.divmod((np.arange(height) + 0.5 - view.dy()) / view.m22(), DOWN)
    thickness = min(1 / view.m22(), DOWN - CARD_HEIGHT)
    crossbar = (CARD_HEIGHT + DOWN - thickness) / 2
    band = np.searchsorted([CARD_HEIGHT, crossbar, crossbar + thickness], within, side="right")
    levels, strip_of_row = np.unique(level.astype(np.int64), return_inverse=True)
    strip_of_level = np.full(int(scene.depth.max()) + 1, len(levels))  # the last strip is a bin
    real = np.flatnonzero((levels >= 0) & (levels < len(strip_of_level)))
    strip_of_level[levels[real]] = real
    strips = np.zeros((len(levels) + 1, 4, width + 2), np.int16)  # with a bin at either side

    def pixel(x: np.ndarray) -> np.ndarray:
        return np.clip(x + 1, 0, width + 1).astype(np.int64)

    x, own_strip = scene.x * view.m11() + view.dx(), strip_of_level[scene.depth]
    half = max(CARD_WIDTH * view.m11() / 2, 0.5)
    near = np.flatnonzero((x > -half) & (x < width + half))
    nodes = scene.nodes[near]
    ink = 2 + cards.shade[nodes] + len(faded) * ((nodes >= marks.faded.start) & (nodes < marks.faded.stop))
    strips[own_strip[near, None], 0, pixel(x[near, None] + np.arange(-half, half))] = ink[:, None]

    middle, parents = pixel(x), scene.open_places
    above, first, last = own_strip[parents], middle[parents + 1], middle[scene.last_child[parents]]
    strips[above, 1, middle[parents]] = 1
    strips[own_strip[scene.parent[1:]], 3, middle[1:]] = 1
    cells = len(strips) * (width + 3)
    starts = np.bincount(above * (width + 3) + first, minlength=cells)
    ends = np.bincount(above * (width + 3) + last + 1, minlength=cells)
    strips[:, 2] = np.cumsum(starts - ends).reshape(-1, width + 3)[:, :-1] > 0

    pixels = np.ascontiguousarray(inks[strips[:, :, 1:-1]][strip_of_row, band])
    return QImage(pixels.data, width, height, QImage.Format.Format_RGB32).copy()
