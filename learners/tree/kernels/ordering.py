"""Passes over a tree in which parents come before their children."""

from learners.support.arrays import Floats, Ints
from learners.support.compiled import kernel


@kernel
def sum_upwards(parent: Ints, amounts: Floats) -> None:
    """Add each node's amounts to all its ancestors'."""
    for node in range(len(parent) - 1, 0, -1):
        for index in range(amounts.shape[1]):
            amounts[parent[node], index] += amounts[node, index]


@kernel
def preorder_places(parent: Ints, before: Ints, places: Ints) -> None:
    """`before` counts the nodes under each node's earlier siblings."""
    places[0] = 0
    for node in range(1, len(parent)):
        places[node] = places[parent[node]] + 1 + before[node]


@kernel
def list_children(parent: Ints, cursors: Ints, children: Ints) -> None:
    for node in range(1, len(parent)):
        children[cursors[parent[node]]] = node
        cursors[parent[node]] += 1
