"""Putting nodes that were made in any order into preorder."""

import numpy as np

from learners.support.arrays import Ints
from learners.tree.kernels.ordering import preorder_places, sum_upwards


def preorder(parent: Ints, branch: Ints) -> Ints:
    """For each place in preorder, the node that belongs there. Parents must come before their children."""
    count = len(parent)
    sizes = np.ones((count, 1))
    sum_upwards(parent, sizes)
    branches = np.bincount(parent[1:], minlength=count)
    first_sibling = (np.cumsum(branches) - branches)[parent[1:]]
    among_siblings = first_sibling + branch[1:]
    running = np.zeros(count, np.int64)
    running[among_siblings + 1] = sizes[1:, 0]
    running = np.cumsum(running)
    places, nodes = np.empty(count, np.int64), np.empty(count, np.int64)
    preorder_places(parent, np.append(0, running[among_siblings] - running[first_sibling]), places)
    nodes[places] = np.arange(count)
    return nodes
