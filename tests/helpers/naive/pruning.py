"""Pruning by brute force."""

import itertools

import numpy as np


def all_prunings(tree, node=0):
    """Every pruned subtree, as (its leaves, its splits)."""
    found = [((node,), ())]
    children = np.flatnonzero(tree.parent == node)
    if len(children):
        for parts in itertools.product(*(all_prunings(tree, child) for child in children)):
            found.append(
                (sum((leaves for leaves, _ in parts), ()), sum((splits for _, splits in parts), (node,)))
            )
    return found


def weakest_links(tree, risk):
    """(α, leaves) after each round of collapsing the weakest links, recomputed from scratch."""
    splits = set(np.flatnonzero(tree.feature >= 0))

    def leaves_of(node):
        if node not in splits:
            return [node]
        return [leaf for child in np.flatnonzero(tree.parent == node) for leaf in leaves_of(child)]

    steps = [(0.0, len(leaves_of(0)))]
    while splits:
        strength = {
            node: (risk[node] - risk[leaves_of(node)].sum()) / (len(leaves_of(node)) - 1) for node in splits
        }
        weakest = min(strength.values())
        for node in [node for node in splits if strength[node] <= weakest + 1e-12]:
            splits -= set(range(node, tree.end[node]))
        steps.append((weakest, len(leaves_of(0))))
    return steps
