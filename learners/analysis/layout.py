"""A tidy layout, after Reingold and Tilford: subtrees are pushed together until their outlines touch.

All cards are one unit wide, and a branch's condition is on its own card, so nothing can overlap.
"""

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import kernel

_LEFT, _RIGHT = 0, 1


@kernel
def _place(parent: Ints, outline: Ints, state: Floats, centre: Floats, x: Floats) -> None:
    """outline[node] is the next node down the left and right outlines, and step is how far across it lies.

    Until a node's turn comes, its outline holds the leftmost and rightmost children placed so far.
    """
    for node in range(len(parent) - 1, -1, -1):
        if outline[node, _LEFT] >= 0:
            centre[node] = x[outline[node, _LEFT]] / 2  # the rightmost child is at 0
            state[node, _LEFT], state[node, _RIGHT] = centre[node], -centre[node]
        if node == 0:
            break
        others = outline[parent[node]]
        if others[_LEFT] < 0:
            others[_LEFT] = others[_RIGHT] = node
            continue
        outer, inner, facing, far = node, node, others[_LEFT], others[_RIGHT]
        outer_x = inner_x = far_x = 0.0
        facing_x = x[facing]
        shift = facing_x - 1
        while outline[inner, _RIGHT] >= 0 and outline[facing, _LEFT] >= 0:
            outer_x, outer = outer_x + state[outer, _LEFT], outline[outer, _LEFT]
            inner_x, inner = inner_x + state[inner, _RIGHT], outline[inner, _RIGHT]
            facing_x, facing = facing_x + state[facing, _LEFT], outline[facing, _LEFT]
            far_x, far = far_x + state[far, _RIGHT], outline[far, _RIGHT]
            if facing_x - inner_x - 1 < shift:
                shift = facing_x - inner_x - 1
        # The shallower side's outline carries on down the deeper side's.
        if outline[facing, _LEFT] >= 0:
            outline[outer, _LEFT] = outline[facing, _LEFT]
            state[outer, _LEFT] = facing_x + state[facing, _LEFT] - outer_x - shift
        elif outline[inner, _RIGHT] >= 0:
            outline[far, _RIGHT] = outline[inner, _RIGHT]
            state[far, _RIGHT] = inner_x + state[inner, _RIGHT] + shift - far_x
        x[node], others[_LEFT] = shift, node
    for node in range(1, len(parent)):
        x[node] += x[parent[node]] - centre[parent[node]]


def tidy_positions(parent: Ints) -> Floats:
    """The place across of each node of a tree in preorder, with the root at 0."""
    count = len(parent)
    x = np.zeros(count)
    _place(parent, np.full((count, 2), -1), np.zeros((count, 2)), np.zeros(count), x)
    return x


def squeezed(x: Floats, depth: Ints, factor: float, sizes: Floats | None = None) -> Floats:
    """Tidy positions drawn together by a factor, or as far as the fullest level allows, from 0.

    Each level keeps its order and its spacing, so branches lean but never cross. `sizes` gives that spacing
    by level, and is otherwise 1.
    """
    counts = np.bincount(depth)
    sizes = np.ones(len(counts)) if sizes is None else sizes
    x = (x - x.min()) * factor
    span = max(x.max(), (counts * sizes).max() - 1)
    x += (span - x.max()) / 2
    for level, size in enumerate(sizes.tolist()):
        places = np.flatnonzero(depth == level)
        steps = size * np.arange(len(places))
        slack = x[places] - steps  # the cards are clear of each other where this never falls
        pushed_right = np.maximum.accumulate(slack)
        pushed_left = np.minimum.accumulate(slack[::-1])[::-1]
        inset = (size - 1) / 2
        x[places] = np.clip((pushed_left + pushed_right) / 2, inset, span - inset - steps[-1]) + steps
    return x
