"""The values that can reach each node.

Every tested column's values fall into a few *cells*, which all tests treat alike. A set of cells is the bits
of an integer, with the ordered cells lowest and in order. A node's *box* has such a set for each column that
is tested above it.
"""

from functools import cache, reduce

import numpy as np

from learners.data.schema import Kind, Schema
from learners.support.arrays import Floats
from learners.tree.orders import ranks_of
from learners.tree.splits import Split
from learners.tree.tree import Tree

Box = dict[int, int]
EVERY_CELL = -1


class Boxes:
    def __init__(self, tree: Tree, schema: Schema) -> None:
        self._tree, self._schema = tree, schema
        self._values = cache(self._find_values)
        self.of_branches = cache(self._of_branches)

    def _find_values(self, column: int) -> tuple[Floats, int]:
        """A value in each cell, and the set of the ordered cells."""
        described = self._schema[column]
        if described.kind == Kind.CATEGORICAL:
            ordered = int(np.count_nonzero(ranks_of(described) >= 0))
            return np.array([*described.codes_in_order, -1, np.nan]), (1 << ordered) - 1
        values = np.unique(np.append(self._tree.thresholds_on(column), np.inf))
        return np.append(values, np.nan), (1 << len(values)) - 1

    def _of_branches(self, node: int) -> dict[int, int]:
        """The cells that go to each child."""
        tree = self._tree
        values = self._values(tree.feature.item(node))[0]
        taken = Split.at(tree, node).branch_of(values)
        taken[taken < 0] = tree.branch[tree.heaviest_child[node]]
        return {
            child: int.from_bytes(np.packbits(taken == branch, bitorder="little").tobytes(), "little")
            for branch, child in enumerate(tree.children(node).tolist())
        }

    def rises(self, column: int, first: int, second: int) -> bool:
        """Whether some cell of the first set is below some cell of the second."""
        ordered = self._values(column)[1]
        first &= ordered
        return 0 < (first & -first).bit_length() < (second & ordered).bit_length()

    def below(self, box: Box, child: int) -> Box:
        """The box of a node, given its parent's."""
        parent = self._tree.parent.item(child)
        column = self._tree.feature.item(parent)
        return box | {column: box.get(column, EVERY_CELL) & self.of_branches(parent)[child]}

    def at(self, node: int) -> Box:
        return reduce(self.below, self._tree.path(node)[1:].tolist(), {})

    def everywhere(self) -> list[Box]:
        """By node."""
        boxes: list[Box] = [{}]
        for child, parent in enumerate(self._tree.parent[1:].tolist(), start=1):
            boxes.append(self.below(boxes[parent], child))
        return boxes
