"""The per-node quantities from which the pruning criteria are built."""

import math
from dataclasses import dataclass

import numpy as np

from learners.pruning.cuts import NodeCosts, Pruned
from learners.support.arrays import Floats
from learners.support.lazy import cached_property
from learners.tree.blocks import by_blocks
from learners.tree.growth import Growth
from learners.tree.problem import Problem
from learners.tree.splits import Split
from learners.tree.tree import EACH_LEVEL, GROUPS, RANGES, THRESHOLD, Tree

_VARIANCE_ROUNDS = 20
_LEAST_VARIANCE = 1e-12  # of the root's


def _entropy(counts: Floats, weight: Floats) -> Floats:
    shares = counts / weight[:, None]
    return -(counts * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)


def _groupings(items: int, groups: int) -> int:
    """The ways to put the items into that many groups, none empty: a Stirling number of the second kind."""
    terms = ((-1) ** empty * math.comb(groups, empty) * (groups - empty) ** items for empty in range(groups))
    return sum(terms) // math.factorial(groups)


@dataclass(frozen=True, eq=False)
class NodeStatistics:
    """A tree's statistics by node. Weights are scaled to average 1 a row, so their units do not matter."""

    tree: Tree
    growth: Growth
    features: int
    known_variance: float | None = None
    ordered: tuple[int, ...] = ()  # the columns of ordered categories

    @classmethod
    def of(
        cls, tree: Tree, growth: Growth, problem: Problem, variance: float | None = None
    ) -> "NodeStatistics":
        ordered = tuple(column for column in problem.features if problem.schema[column].order)
        return cls(tree, growth, len(problem.features), variance, ordered)

    @property
    def rows(self) -> float:
        return float(self.tree.tally.rows[0])

    @cached_property
    def loss(self) -> Floats:
        """Each node's errors, cost or squared error as a leaf."""
        return self.tree.loss * (self.rows / self.tree.weight_of(self.tree.tally)[0])

    @cached_property
    def counts(self) -> Floats:
        """Class counts as split search saw them, with error costs turned into class weights."""
        counts, split_weights = self.tree.tally.counts, self.tree.target.split_weights
        scale = self.rows / (counts[0] * split_weights).sum()
        if scale == 1 and (split_weights == 1).all():
            return counts
        weighted = counts * split_weights
        weighted *= scale
        return weighted

    @cached_property
    def cost_per_count(self) -> float:
        """Turns errors among `counts` back into the units of `loss`."""
        root = self.tree.tally.counts[0]
        return float(root @ self.tree.target.split_weights / (root @ self.tree.target.weight_by_class))

    @cached_property
    def weight(self) -> Floats:
        if self.tree.target.regression:
            return self.tree.tally.weight * (self.rows / self.tree.tally.weight[0])
        return self.counts.sum(axis=1, dtype=np.float64)

    @cached_property
    def errors(self) -> Floats:
        right = self.counts.max(axis=1)
        for node, label in self.tree.overrides.items():
            right[node] = self.counts[node, int(label)]
        return self.weight - right

    @cached_property
    def entropy(self) -> Floats:
        """The entropy in bits, summed over each node's rows."""
        return by_blocks(_entropy, self.counts, self.weight)

    @cached_property
    def _gini(self) -> Floats:
        return self.weight - by_blocks(lambda counts: (counts**2).sum(axis=1), self.counts) / self.weight

    @cached_property
    def impurity(self) -> Floats:
        """The impurity that the tree was grown with, summed over each node's rows."""
        criterion = self.growth.criterion_for(self.tree.target.regression)
        if criterion == "gini":
            return self._gini
        if criterion == "misclassification":
            return self.errors
        return self.loss if criterion == "squared_error" else self.entropy

    @cached_property
    def brier(self) -> Floats:
        """The squared error of the probabilities, or of the mean, summed over each node's rows."""
        if self.tree.target.regression:
            return self.loss
        return self.tree.target.brier_scale * self._gini

    def risk(self, kind: str) -> Floats:
        """Each node's part of the tree's error rate, Brier score or impurity."""
        amounts: Floats = getattr(self, "loss" if kind == "error" else kind)
        return amounts / self.rows

    def falls_by_column(self, columns: int) -> Floats:
        splits = ~self.tree.is_leaf
        fall = np.maximum(self.impurity - self.tree.sum_children(self.impurity), 0)
        return np.bincount(self.tree.feature[splits], fall[splits], columns).astype(np.float64)

    def importances(self, columns: int) -> Floats:
        """Each column's share of the tree's fall in impurity."""
        falls = self.falls_by_column(columns)
        return falls / (falls.sum() or 1)

    @cached_property
    def _wide_splits(self) -> dict[int, Split]:
        """The tests that make more than two ranges or groups, by node."""
        is_forced = (self.tree.test == EACH_LEVEL) & (self.growth.algorithm != "chaid")
        nodes = np.flatnonzero((self.tree.branches > 2) & ~is_forced)
        return {node: Split.at(self.tree, node) for node in nodes.tolist()}

    @cached_property
    def split_parameters(self) -> Floats:
        """Each test's free parameters: one for each range or group after the first, and at least one."""
        parameters = np.ones(len(self.tree))
        for node, split in self._wide_splits.items():
            parameters[node] = max(split.known_branches - 1, 1)
        return parameters

    @cached_property
    def test_bits(self) -> Floats:
        """The bits that pick each test among those of its column, with one for each branch beyond two."""
        tree = self.tree
        places = np.maximum(tree.distinct - 1.0, 1)
        two_groups = places + np.log2(1 - np.exp2(-places))
        in_runs = np.isin(tree.test, (THRESHOLD, RANGES)) | np.isin(tree.feature, self.ordered)
        bits = np.select([in_runs, tree.test == GROUPS], [np.log2(places), two_groups])
        for node, split in self._wide_splits.items():
            values = int(places[node]) + 1
            parts = split.known_branches
            ways = math.comb(values - 1, parts - 1) if in_runs[node] else _groupings(values, parts)
            bits[node] = math.log2(max(ways, 1)) + split.branches - 2
        return bits

    @cached_property
    def variance(self) -> float:
        """The noise in a numeric target: the residual variance of the tree that BIC picks with that noise.

        The grown tree's own residuals would say 0. So start from the root's variance, and repeat.
        """
        if self.known_variance is not None:
            return self.known_variance
        variance = float(self.loss[0] / max(self.rows - 1, 1)) or 1.0
        floor = variance * _LEAST_VARIANCE
        charge = np.log(self.rows)
        for _ in range(_VARIANCE_ROUNDS):
            costs = NodeCosts(self.loss / variance + charge, charge * self.split_parameters)
            chosen = Pruned.whole(self.tree).best(costs)
            residual = max(self.loss[chosen.leaf_nodes].sum() / max(self.rows - chosen.leaves, 1), floor)
            if residual >= variance * (1 - 1e-6):
                break
            variance = float(residual)
        return variance

    @cached_property
    def deviance(self) -> Floats:
        """−2 ln L of each node's rows as a leaf."""
        if self.tree.target.regression:
            return self.loss / self.variance + self.weight * np.log(2 * np.pi * self.variance)
        return 2 * np.log(2) * self.entropy
