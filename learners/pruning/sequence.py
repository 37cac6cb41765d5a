"""The weakest-link sequence: the nested trees that cost-complexity pruning gives as α rises."""

from dataclasses import dataclass

import numpy as np

from learners.pruning.cuts import NodeCosts, Pruned
from learners.pruning.kernels.upwards import weakest_links
from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.tree.tree import Tree

_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class PruningSequence:
    """Step 0 is the whole tree, and the last step the root alone."""

    tree: Tree
    alphas: Floats  # at which each step begins; 0 for the first, and for the second if it costs nothing
    leaf_from: Ints  # for each node, the first step at which it has no children

    @cached_property
    def leaf_until(self) -> Ints:
        """For each node, the step at which it goes with its parent."""
        return np.append(len(self.alphas), self.leaf_from[self.tree.parent[1:]])

    @cached_property
    def leaves(self) -> Ints:
        return np.round(self.over_leaves(np.ones(len(self.tree)))).astype(np.int64)

    @cached_property
    def depths(self) -> Ints:
        lasts = np.zeros(int(self.tree.depth.max()) + 1, np.int64)  # the step at which each level has gone
        np.maximum.at(lasts, self.tree.depth, self.leaf_until)
        return np.searchsorted(-lasts, -np.arange(len(self.alphas))) - 1

    @cached_property
    def typical_alphas(self) -> Floats:
        """The geometric mean of each step's range of α, with the whole tree below every α."""
        if len(self.alphas) == 1:
            return np.array([np.inf])
        return np.concatenate(([-np.inf], np.sqrt(self.alphas[1:-1] * self.alphas[2:]), [np.inf]))

    def over_leaves(self, amounts: Floats) -> Floats:
        """At each step, the sum of the amounts over that tree's leaves."""
        return self._over(amounts, self.leaf_from, self.leaf_until)

    def totals(self, costs: NodeCosts) -> Floats:
        return self.over_leaves(costs.leaf) + self._over(
            costs.split, np.zeros_like(self.leaf_from), self.leaf_from
        )

    @staticmethod
    def steps_among(beginnings: Floats, alphas: Floats) -> Ints:
        """The step in force at each α, in a sequence whose steps have these beginnings."""
        return np.maximum(np.searchsorted(beginnings, alphas * (1 + _TIE), side="right") - 1, 0)

    def alpha_for(self, step: int) -> float:
        """A finite α at which this step's tree is the best."""
        typical = self.typical_alphas[step]
        return float(typical if np.isfinite(typical) else self.alphas[step] * (1 + 1e-6))

    def step_near(self, leaves: float) -> int:
        return int(np.abs(np.log(self.leaves / max(leaves, 1))).argmin())

    def pruned(self, step: int) -> Pruned:
        return Pruned(self.tree, np.flatnonzero((self.leaf_from <= step) & ~self.tree.is_leaf))

    def _over(self, amounts: Floats, first: Ints, until: Ints) -> Floats:
        steps = len(self.alphas)
        amounts = np.where(first < until, amounts, 0)
        return np.cumsum(np.bincount(first, amounts, steps + 1) - np.bincount(until, amounts, steps + 1))[:-1]


def weakest_link_sequence(tree: Tree, risk: Floats) -> PruningSequence:
    """`risk` is each node's share of the tree's error or impurity, were it a leaf."""
    nodes = len(tree)
    splits = np.flatnonzero(~tree.is_leaf)
    saved = risk - tree.sum_children(risk)
    saved[saved <= _TIE * risk] = 0
    alpha = np.empty(nodes)
    added = np.maximum(tree.branches - 1.0, 0)
    weakest_links(tree.parent, saved, added, np.full(nodes, -1), np.full((nodes, 2), -1), alpha)

    in_order = splits[np.argsort(alpha[splits])]
    rising = alpha[in_order]
    begins = np.diff(rising, prepend=-np.inf) > _TIE * rising
    leaf_from = np.zeros(nodes, np.int64)
    leaf_from[in_order] = np.cumsum(begins)
    return PruningSequence(tree, np.append(0.0, rising[begins]), leaf_from)
