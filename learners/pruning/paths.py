"""The way that one row takes through a tree with cuts."""

import numpy as np

from learners.pruning.cuts import Pruned
from learners.support.arrays import Floats, Ints
from learners.tree.routing import route, visits


def nodes_passed(pruned: Pruned, row: Floats) -> Ints:
    """In order from the root. A fractional row passes every node that it reaches in part."""
    tree, values = pruned.compact(), row[:, None].copy()
    if tree.fractional:
        nodes = np.sort(visits(tree, values, np.zeros(1, np.int64)).indices)
    else:
        nodes = tree.path(int(route(tree, values)[0]))
    return np.flatnonzero(pruned.present)[nodes]
