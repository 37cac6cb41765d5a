"""Pruning as a set of cuts over a grown tree, and the best cuts under a cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from learners.pruning.kernels.upwards import choose_cuts
from learners.support.arrays import Floats, Ints, Mask
from learners.support.lazy import cached_property
from learners.tree.tree import Tree, leaf_numbers, renumbered_keys


@dataclass(frozen=True, eq=False)
class NodeCosts:
    """What each node costs as a leaf, and what its split alone costs. A tree's cost is their sum."""

    leaf: Floats
    split: Floats
    slack: float = 0.0  # how much a cut may add and still be made


class Remark(NamedTuple):
    """What the analyst wrote about a node."""

    name: str = ""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Pruned:
    """A tree with the cuts, locks and remarks that lie beside it.

    Cuts below a cut are remembered, so restoring a node gives back what it had.
    """

    tree: Tree
    cuts: Ints  # sorted
    locked: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    remarks: Mapping[int, Remark] = field(default_factory=dict)

    @classmethod
    def whole(cls, tree: Tree) -> "Pruned":
        return cls(tree, np.empty(0, np.int64))

    @cached_property
    def is_cut(self) -> Mask:
        is_cut = np.zeros(len(self.tree), np.bool_)
        is_cut[self.cuts] = True
        return is_cut

    @cached_property
    def ends_here(self) -> Mask:
        return self.is_cut | self.tree.is_leaf

    @cached_property
    def present(self) -> Mask:
        return self.tree.count_above(self.is_cut) == 0

    @cached_property
    def leaf_nodes(self) -> Ints:
        return np.flatnonzero(self.present & self.ends_here)

    @cached_property
    def leaf_number(self) -> Ints:
        """By node, as cards, rules and exports number the leaves. It is 0 for any other node."""
        return leaf_numbers(self.present & self.ends_here)

    @cached_property
    def split_nodes(self) -> Ints:
        return np.flatnonzero(self.present & ~self.ends_here)

    @property
    def leaves(self) -> int:
        return len(self.leaf_nodes)

    def leaves_under(self, nodes: Ints) -> Ints:
        return np.searchsorted(self.leaf_nodes, self.tree.end[nodes]) - np.searchsorted(
            self.leaf_nodes, nodes
        )

    @cached_property
    def protected(self) -> Mask:
        """The splits that automatic pruning must keep: those locked, and those above any locked node."""
        marked = np.zeros(len(self.tree))
        marked[self.locked] = 1
        above = self.tree.sum_below(marked) > marked if len(self.locked) else marked > 0
        return above | ((marked > 0) & ~self.ends_here)

    def with_cuts(self, nodes: Ints) -> "Pruned":
        is_cut = self.is_cut.copy()
        is_cut[nodes] = True
        return replace(self, cuts=np.flatnonzero(is_cut))

    def instead(self, cuts: Ints) -> "Pruned":
        """With these cuts in place of its own, except that locked nodes stay as they are."""
        return replace(self, cuts=cuts[~self.protected[cuts]]).with_cuts(
            self.locked[self.is_cut[self.locked]]
        )

    def toggled(self, node: int) -> "Pruned":
        """With this node cut or, if it is cut, restored. Cutting by hand lifts the locks below."""
        if self.is_cut[node]:
            return replace(self, cuts=self.cuts[self.cuts != node])
        kept = self.locked[(self.locked <= node) | (self.locked >= self.tree.end[node])]
        return replace(self.with_cuts(np.array([node])), locked=kept)

    def benefits(self, costs: NodeCosts) -> Floats:
        """How far the cost falls if each split alone is cut. It is 0 at other nodes."""
        own = np.where(self.ends_here, costs.leaf, costs.split) * self.present
        return (self.tree.sum_below(own) - costs.leaf) * (self.present & ~self.ends_here)

    def total(self, costs: NodeCosts) -> float:
        return float(costs.leaf[self.leaf_nodes].sum() + costs.split[self.split_nodes].sum())

    def best(self, costs: NodeCosts) -> "Pruned":
        """With the further cuts that minimise the cost. A tie goes to the smaller tree."""
        cut = np.empty(len(self.tree), np.bool_)
        as_leaf = np.where(self.protected, np.inf, costs.leaf)
        choose_cuts(self.tree.parent, self.ends_here, as_leaf, costs.split.copy(), costs.slack, cut)
        return self.with_cuts(np.flatnonzero(cut))

    def new_leaves(self, smaller: "Pruned") -> Ints:
        """The nodes that are splits here and leaves in a smaller pruning of the same tree."""
        return smaller.leaf_nodes[~self.ends_here[smaller.leaf_nodes]]

    def merged(self) -> "Pruned":
        """With every subtree cut whose leaves all predict what its root does."""
        tree = self.tree
        leaves, splits = self.leaf_nodes, self.split_nodes
        changes = np.cumsum(np.append(False, np.diff(tree.prediction[leaves]) != 0))
        first = np.searchsorted(leaves, splits)
        last = np.searchsorted(leaves, tree.end[splits]) - 1
        agree = (changes[first] == changes[last]) & (
            tree.prediction[leaves[first]] == tree.prediction[splits]
        )
        return self.with_cuts(splits[agree & ~self.protected[splits]])

    def compact(self) -> Tree:
        """The chosen tree by itself, for predicting and exporting."""
        return self.tree.pruned(self.is_cut)

    def alone(self) -> "Pruned":
        """The compact tree with its remarks, and with no cuts or locks."""
        remarks = renumbered_keys(self.remarks, np.flatnonzero(self.present))
        return Pruned(self.compact(), self.cuts[:0], remarks=remarks)
