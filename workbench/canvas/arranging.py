"""Choosing a layout in which a tree fits its room at full size, and folding the tree only if there is none.

The whole of every condition comes first. Then a tree that grows downwards, with cards near the usual width
and parents over the middle of their children, is preferred to one that departs from those.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSizeF

from learners.pruning import Pruned
from learners.support import Mask
from workbench.canvas.faces import CardStyle, Faces
from workbench.canvas.lettering import LINE
from workbench.canvas.scene import BETWEEN, MARGIN, Layout, Scene, Shape

MEASURED_NODES = 120  # more than these take too long to measure between two frames
_WIDTHS = (120.0, 136.0, 156.0, 184.0, 216.0, 250.0, 320.0, 460.0)
# Whether the tree lies sideways, and whether its cards are inline and terse.
_FORMS = ((False, False, False), (False, True, False), (False, True, True), (True, True, False))
_LEAST_WIDTH, _USUAL_WIDTH = 108.0, 150.0
_CONDITION_LENGTHS = (1300, 700, 400, 220)  # pixels of text, each tried only if the one before cannot fit
_LEAST_GAP, _AMPLE_GAP, _GREATEST_GAP = 10.0, 26.0, 46.0
_SIDEWAYS_GAP = 12.0  # further, since those branches have more to climb
_LEAST_HEIGHT = 40.0  # no card is lower
_TALL_CARD = 100.0
_FOLDED_STYLES = (CardStyle(136.0, 4), CardStyle(184.0, 4, inline=True))  # downwards and sideways
_FOLDED_SQUEEZE = 0.8
_UNFOLDING_TRIES = 60


def _digits(pruned: Pruned) -> int:
    return max(len(str(pruned.leaves)), 2)


def plain_layout(shape: Shape, sideways: bool = False, most_measured: int = MEASURED_NODES) -> Layout:
    """For a tree that need not fit anywhere."""
    digits = _digits(shape.pruned)
    if len(shape.nodes) <= most_measured:
        return Layout(CardStyle(168.0, 8, sideways, digits), _GREATEST_GAP, sideways)
    style = CardStyle(176.0, 3 if sideways else 2, sideways, digits, brief=True)
    return Layout(style, _GREATEST_GAP if sideways else _AMPLE_GAP, sideways)


def _wider_levels(
    shape: Shape, faces: Faces, style: CardStyle, room: QSizeF
) -> tuple[tuple[int, float], ...]:
    """The levels that have room for wider cards, and would be much lower or say more with them."""
    wider = []
    for level, count in enumerate(np.bincount(shape.depth).tolist()):
        wide = style._replace(width=min(_widest(count, room), 2 * style.width))
        if wide.width > style.width:
            nodes = shape.nodes[shape.depth == level].tolist()
            before, after = ([faces.of(node, one) for node in nodes] for one in (style, wide))
            saved = max(face.height for face in before) - max(face.height for face in after)
            if saved >= 2 * LINE or any(face.shortened for face in before):
                wider.append((level, wide.width))
    return tuple(wider)


def _widest(count: int, room: QSizeF) -> float:
    """That this many cards can be, side by side."""
    return float(math.floor((room.width() - 2 * MARGIN + BETWEEN) / count - BETWEEN))


def _spaced(
    shape: Shape, faces: Faces, style: CardStyle, sideways: bool, room: QSizeF, widen: bool = False
) -> Scene | None:
    """The tree in this style, spread or squeezed to the room. `widen` asks for some levels to be wider."""
    sides = (room.height() - 2 * MARGIN, room.width() - 2 * MARGIN)
    length, breadth = sides[::-1] if sideways else sides
    counts = np.bincount(shape.depth)
    further = _SIDEWAYS_GAP if sideways else 0

    def spacing(levels_length: float, card_breadth: float) -> tuple[float, float] | None:
        gap = (length - levels_length) / (len(counts) - 1) if len(counts) > 1 else _GREATEST_GAP
        span = (breadth - card_breadth) / (card_breadth + BETWEEN)
        if levels_length > length or gap < _LEAST_GAP + further or span < counts.max() - 1:
            return None
        tidy_span = float(np.ptp(shape.tidy))
        return min(gap, _GREATEST_GAP + further), 1.0 if tidy_span <= span else span / tidy_span

    # Most styles can be ruled out before any text is measured.
    least_length, least_breadth = (style.width, _LEAST_HEIGHT) if sideways else (_LEAST_HEIGHT, style.width)
    if not spacing(least_length * len(counts), least_breadth):
        return None
    wider = _wider_levels(shape, faces, style, room) if widen else ()
    if widen and not wider:
        return None
    trial = Scene(shape, faces, Layout(style, 0, sideways, wider=wider))
    if not (found := spacing(float(trial.level_lengths.sum()), trial.breadth)):
        return None
    return Scene(shape, faces, Layout(style, found[0], sideways, found[1], wider))


def _awkwardness(scene: Scene) -> float:
    layout = scene.layout
    faces = [scene.face(place) for place in range(len(scene.nodes))]
    return (
        2.0 * sum(face.flaws for face in faces)
        + 0.3 * sum(face.shortened for face in faces)
        + 0.1 * sum(max(len(face.column) - 1, 0) for face in faces)
        + 0.01 * sum(max(face.height - _TALL_CARD, 0) for face in faces)
        + 0.3 * len(layout.wider)
        + 1.1 * layout.sideways
        + 0.5 * layout.style.inline
        + 1.0 * layout.style.terse
        + 1.2 * (1 - layout.squeeze)
        + 0.6 * abs(math.log(layout.style.width / _USUAL_WIDTH))
        + 0.8 * max(1 - layout.gap / _AMPLE_GAP, 0)
    )


def _candidates(
    shape: Shape, faces: Faces, length: int, room: QSizeF, sideways: bool | None
) -> Iterator[Scene]:
    widest = _widest(int(np.bincount(shape.depth).max()), room)
    widths = {min(width, max(widest, _LEAST_WIDTH)) for width in _WIDTHS}
    for turned, inline, terse in _FORMS:
        if sideways in (None, turned):
            for width in _WIDTHS if turned else sorted(widths):
                style = CardStyle(width, math.ceil(length / width), inline, _digits(shape.pruned), terse)
                for widen in (False,) if turned or width > _USUAL_WIDTH * 1.25 else (False, True):
                    if scene := _spaced(shape, faces, style, turned, room, widen):
                        yield scene


def fitted_scene(shape: Shape, faces: Faces, room: QSizeF, sideways: bool | None = None) -> Scene | None:
    """The best scene that fits the room, if any does. `sideways` is None to allow either direction."""
    if len(shape.nodes) > MEASURED_NODES:
        return None
    for length in _CONDITION_LENGTHS:
        if scenes := list(_candidates(shape, faces, length, room, sideways)):
            return min(scenes, key=_awkwardness)
    return None


def _folded_style(pruned: Pruned, sideways: bool) -> CardStyle:
    return _FOLDED_STYLES[sideways]._replace(digits=_digits(pruned))


def partial_scene(shape: Shape, faces: Faces, room: QSizeF, sideways: bool) -> Scene:
    """For as much of a tree as is unfolded. It may not fit the room."""
    if len(shape.nodes) <= MEASURED_NODES:
        # The folds were chosen for this style, so there is seldom any need to measure the others.
        scene = _spaced(shape, faces, _folded_style(shape.pruned, sideways), sideways, room)
        if scene and not any(
            face.shortened or face.flaws for face in map(scene.face, range(len(shape.nodes)))
        ):
            return scene
    return fitted_scene(shape, faces, room, sideways) or Scene(shape, faces, plain_layout(shape, sideways))


def folds_to_fit(pruned: Pruned, faces: Faces, room: QSizeF, root: int = 0, sideways: bool = False) -> Mask:
    """Fold the tree to the room, opening the nodes with the most rows first."""
    tree = pruned.tree
    style = _folded_style(pruned, sideways)
    folded = ~tree.is_leaf
    folded[tree.path(root)] = False
    shown = np.array([root])
    frontier = [] if pruned.ends_here[root] else [(0.0, root)]
    for _ in range(_UNFOLDING_TRIES):
        if not frontier:
            break
        node = heapq.heappop(frontier)[1]
        children = tree.children(node)
        wider = np.sort(np.append(shown, children))
        scene = _spaced(Shape(pruned, wider), faces, style, sideways, room)
        if node == root or (scene and scene.layout.squeeze >= _FOLDED_SQUEEZE):
            folded[node] = False
            shown = wider
            for child in children[~pruned.ends_here[children]].tolist():
                heapq.heappush(frontier, (-tree.tally.rows[child], child))
    return folded & ~pruned.ends_here


def continued(layout: Layout, shape: Shape) -> Layout:
    """The layout for a tree that has changed a little: the same, unless the tree has outgrown it."""
    plain = plain_layout(shape, layout.sideways)
    if plain.style.brief or layout.style.brief:
        return plain
    return replace(layout, style=layout.style._replace(digits=max(plain.style.digits, layout.style.digits)))
