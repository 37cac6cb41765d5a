"""Where a tree goes against its columns' directions."""

from collections.abc import Iterator
from itertools import islice, permutations
from typing import NamedTuple

import numpy as np

from learners.data.schema import Schema
from learners.pruning.cuts import Pruned
from learners.support.arrays import Floats
from learners.tree.boxes import EVERY_CELL, Boxes
from learners.tree.directions import Directions
from learners.tree.tree import THRESHOLD

_MOST_BREAKS = 1000
_ROUNDING = 1e-11


class Break(NamedTuple):
    """Two leaves between which a row can move by this column alone, and whose rates go the wrong way."""

    column: int
    lower: int  # the leaf with the lower values
    higher: int


def breaks_in(pruned: Pruned, schema: Schema, directions: Directions) -> list[Break]:
    """The pairs of leaves that go against a direction, up to a thousand."""
    found = (one for column in directions.signs for one in _breaks_on(pruned, column, schema, directions))
    return list(islice(found, _MOST_BREAKS))


def _extremes(pruned: Pruned, rates: Floats) -> tuple[Floats, Floats]:
    """By node, the lowest and the highest rate of the leaves at or below it."""
    nodes, leaves = np.flatnonzero(pruned.present), pruned.leaf_nodes
    spans = np.searchsorted(leaves, np.stack((nodes, pruned.tree.end[nodes]), axis=1)).ravel()
    lowest, highest = np.zeros((2, len(rates)))
    lowest[nodes] = np.minimum.reduceat(np.append(rates[leaves], 0), spans)[::2]
    highest[nodes] = np.maximum.reduceat(np.append(rates[leaves], 0), spans)[::2]
    return lowest, highest


def _breaks_on(pruned: Pruned, column: int, schema: Schema, directions: Directions) -> Iterator[Break]:
    """Go down two branches together, for as long as one row could be in either."""
    tree, rates = pruned.tree, directions.signs[column] * directions.rates(pruned.tree)
    lowest, highest = _extremes(pruned, rates)
    highest -= _ROUNDING * np.abs(highest)
    boxes = Boxes(tree, schema)
    splits = pruned.split_nodes[tree.feature[pruned.split_nodes] == column]
    in_order = (tree.test[splits] == THRESHOLD) & (highest[splits + 1] <= lowest[tree.end[splits + 1]])
    for split in splits[~in_order].tolist():
        box = boxes.at(split)
        here = box.pop(column, EVERY_CELL)
        sides = [(child, here & own) for child, own in boxes.of_branches(split).items()]
        waiting = [(pair, box) for pair in permutations(sides, 2)]
        while waiting:
            pair, box = waiting.pop()
            (lower, lower_cells), (higher, higher_cells) = pair
            if highest[lower] <= lowest[higher] or not boxes.rises(column, lower_cells, higher_cells):
                continue
            side = int(pruned.ends_here[lower])
            node, own = pair[side]
            if pruned.ends_here[node]:
                yield Break(column, lower, higher)
                continue
            tested = tree.feature.item(node)
            for child, taken in boxes.of_branches(node).items():
                moved = (child, own & taken if tested == column else own)
                shared = EVERY_CELL if tested == column else box.get(tested, EVERY_CELL) & taken
                if shared:
                    waiting.append(((pair[0], moved) if side else (moved, pair[1]), box | {tested: shared}))
