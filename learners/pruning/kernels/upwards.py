"""Passes from the leaves to the root. In preorder, going backwards meets children first."""

import numpy as np

from learners.support.arrays import Floats, Ints, Mask
from learners.support.compiled import kernel, subroutine

_ROUNDING = 1e-11


@kernel
def choose_cuts(parent: Ints, is_leaf: Mask, as_leaf: Floats, kept: Floats, slack: float, cut: Mask) -> None:
    """Mark each node that costs no more as a leaf. `kept` starts as the cost of each split alone."""
    for node in range(len(parent) - 1, -1, -1):
        cut[node] = not is_leaf[node] and as_leaf[node] <= kept[node] + slack + _ROUNDING * abs(kept[node])
        if node > 0:
            kept[parent[node]] += as_leaf[node] if is_leaf[node] or cut[node] else kept[node]


@subroutine
def _merge(first: int, second: int, alpha: Floats, links: Ints) -> int:
    """Merge two skew heaps that have the largest α on top. -1 is the empty heap."""
    top = last = -1
    while first >= 0 or second >= 0:
        if first < 0 or (second >= 0 and alpha[second] > alpha[first]):
            first, second = second, first
        if last < 0:
            top = first
        else:
            links[last, 0] = first
        if second < 0:
            break
        last, first = first, links[first, 1]
        links[last, 1] = links[last, 0]
    return top


@kernel
def weakest_links(
    parent: Ints, saved: Floats, added: Floats, heaps: Ints, links: Ints, alpha: Floats
) -> None:
    """Write the α at which each node gives way, in n log n.

    `saved` is the risk that each split alone saves, and `added` the leaves that it adds. A split
    takes in every branch below it that would outlast it, since those can only go when it goes.
    """
    for node in range(len(parent) - 1, -1, -1):
        alpha[node] = -np.inf
        if added[node] == 0:
            continue
        top = heaps[node]
        while top >= 0 and alpha[top] * added[node] >= saved[node]:
            saved[node] += saved[top]
            added[node] += added[top]
            top = _merge(links[top, 0], links[top, 1], alpha, links)
        alpha[node] = saved[node] / added[node]
        links[node, 0] = top
        if node > 0:
            heaps[parent[node]] = _merge(heaps[parent[node]], node, alpha, links)
    for node in range(1, len(parent)):
        if alpha[node] > alpha[parent[node]]:
            alpha[node] = alpha[parent[node]]


@kernel
def combine_sizes(first: Floats, second: Floats, best: Floats, given: Ints) -> None:
    """Min-plus convolution: best[k] is the least first[i] + second[k − i], and given[k] is that k − i."""
    for size in range(len(best)):
        best[size] = np.inf
        low = size - len(first) + 1 if size >= len(first) else 0
        for part in range(low, size + 1 if size < len(second) else len(second)):
            if first[size - part] + second[part] < best[size]:
                best[size], given[size] = first[size - part] + second[part], part
