"""The rules for stopping early that are applied to the grown tree.

A node's split does not depend on the rest of the tree, so stopping at a node and cutting there
afterwards give the same tree.
"""

import heapq

import numpy as np

from learners.support.arrays import Floats, Mask
from learners.tree.growth import Growth
from learners.tree.kernels import buffers
from learners.tree.tree import Tree

_COLLAPSE_SLACK = 1e-3


def apply_stopping_rules(tree: Tree, growth: Growth, omega: float, gain: Floats, p_values: Floats) -> Tree:
    """`gain` and `p_values` are those of each node's split."""
    reason = np.zeros(len(tree), np.int64)
    splits = np.flatnonzero(~tree.is_leaf)
    if growth.min_pessimistic_gain is not None:
        rates = tree.loss / tree.weight_of(tree.tally)[0] + omega / tree.tally.rows[0]
        fall = (rates - tree.sum_children(rates))[splits]
        reason[splits[(fall <= 1e-12) | (fall < growth.min_pessimistic_gain - 1e-12)]] = (
            buffers.NOT_PESSIMISTIC
        )
    if growth.significance is not None:
        reason[splits[p_values[splits] > growth.significance]] = buffers.NOT_SIGNIFICANT
    if growth.max_leaves is not None:
        open_splits = ~tree.is_leaf & (reason == 0)
        reason[open_splits & ~_best_first(tree, gain, open_splits, growth.max_leaves)] = buffers.ENOUGH_LEAVES
    tree = tree.pruned(reason > 0, reason)
    if growth.algorithm == "c45":
        errors = tree.loss * (tree.tally.rows[0] / tree.weight_of(tree.tally)[0])
        tree = tree.pruned(
            tree.sum_below(errors * tree.is_leaf) >= errors - _COLLAPSE_SLACK, buffers.COLLAPSED
        )
    return tree


def corrected_p_values(evidence: Floats, correction: str) -> Floats:
    """[node, feature]: the p-value of each column's best split, allowing for all that were tried."""
    from scipy.special import chdtrc

    tests = evidence[..., buffers.TESTS]
    tried = tests > 0
    raw = chdtrc(np.maximum(evidence[..., buffers.FREEDOM], 1), evidence[..., buffers.CHI_SQUARED])
    raw = np.where(tried, raw, 1.0)
    if correction == "none":
        return raw
    if correction == "bonferroni":
        return np.minimum(raw * tests.sum(axis=1, keepdims=True), 1)
    # One column's thresholds are near copies of each other, so each column counts as one discovery.
    own = np.where(tried, np.minimum(raw * tests, 1), np.inf)
    order = np.argsort(own, axis=1)
    scaled = np.take_along_axis(own, order, axis=1) * tried.sum(axis=1, keepdims=True)
    scaled /= np.arange(1, own.shape[1] + 1)
    adjusted = np.empty_like(own)
    np.put_along_axis(adjusted, order, np.minimum.accumulate(scaled[:, ::-1], axis=1)[:, ::-1], axis=1)
    return np.minimum(adjusted, 1)


def _best_first(tree: Tree, gain: Floats, allowed: Mask, max_leaves: int) -> Mask:
    """The splits made by always taking the largest gain that still fits."""
    made = np.zeros(len(tree), np.bool_)
    leaves = 1
    frontier = [(-gain[0], 0)]
    while frontier and leaves < max_leaves:
        _, node = heapq.heappop(frontier)
        if allowed[node] and leaves + tree.branches[node] - 1 <= max_leaves:
            made[node] = True
            leaves += int(tree.branches[node]) - 1
            for child in tree.children(node).tolist():
                heapq.heappush(frontier, (-gain[child], child))
    return made
