"""A grown tree: immutable flat arrays in preorder, so that a subtree is the slice node:end[node].

A node's test is of one of these kinds. Code that has no need of whole arrays reads it as a `Split`.

    THRESHOLD    Two ranges. A `threshold` of infinity parts the known values from the missing ones.
    RANGES       More than two branches on an ordered column. Each finite threshold is a `level_code`, and
                 its `level_branch` is for the values above it. One further branch may take missing values.
    GROUPS       Each category that the test names is a `level_code`, with its `level_branch`.
    EACH_LEVEL   The same, with a branch for each category, in their own order or that of their codes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from learners.support.arrays import Floats, Ints, Mask
from learners.support.lazy import cached_property
from learners.tree.kernels import buffers
from learners.tree.kernels.ordering import list_children, sum_upwards
from learners.tree.problem import Target

NO_TEST, THRESHOLD, GROUPS, EACH_LEVEL, RANGES = range(5)

NEARLY = 1 - 1e-12  # a branch with this share of the heaviest's weight ties with it
BY_NODE = ("test", "feature", "threshold", "gap_branch", "distinct", "stop")
BY_LEVEL = ("level_node", "level_code", "level_branch")

STOP_REASONS = {
    buffers.PURE: "all its training rows have the same target value",
    buffers.TOO_DEEP: "it is at the maximum depth",
    buffers.TOO_SMALL: "it has too few rows to split",
    buffers.NO_USEFUL_SPLIT: "no column gives a useful split with enough rows in its branches",
    buffers.TOO_LITTLE_GAIN: "its best split gains less than the minimum",
    buffers.COLLAPSED: "splitting it further removed no training errors",
    buffers.NOT_SIGNIFICANT: "its best split failed the χ² test",
    buffers.NOT_PESSIMISTIC: "its best split did not lower the pessimistic error enough",
    buffers.ENOUGH_LEAVES: "the tree had reached the maximum leaves",
    buffers.CUT: "it was pruned",
    buffers.BY_HAND: "it was made by an edit, and has not been split since",
}


def leaf_numbers(is_leaf: Mask) -> Ints:
    """For each node in preorder, its place among the leaves, from 1. It is 0 for any other node."""
    return np.where(is_leaf, np.cumsum(is_leaf), 0)


def renumbered_keys(by_node: Mapping[int, Any], nodes: Ints) -> dict[int, Any]:
    """The entries for these nodes, each under its position among them."""
    places = np.flatnonzero(np.isin(nodes, list(by_node))) if by_node else nodes[:0]
    return {place: by_node[int(nodes[place])] for place in places.tolist()}


@dataclass(frozen=True, eq=False)
class Tally:
    """The rows that reach each node. `weight` and `counts` are in row weights, before class weights."""

    rows: Floats
    weight: Floats
    counts: Floats  # [node, class]; no columns for regression
    mean: Floats  # this and the squared distances from it are zero for classification
    squares: Floats

    @classmethod
    def zeros(cls, nodes: int, classes: int) -> "Tally":
        return cls(
            **{one.name: np.zeros(nodes) for one in fields(cls)} | {"counts": np.zeros((nodes, classes))}
        )

    def take(self, nodes: Ints) -> "Tally":
        return Tally(*(getattr(self, one.name)[nodes] for one in fields(self)))

    def without_vanishing_weights(self) -> "Tally":
        """A recounted tree gives a node with no rows a trace of weight, only so that it can predict."""
        has_rows = self.rows > 0
        return replace(self, weight=self.weight * has_rows, counts=self.counts * has_rows[:, None])


@dataclass(frozen=True, eq=False)
class Tree:
    target: Target
    tally: Tally
    parent: Ints  # -1 at the root
    test: Ints
    feature: Ints  # a column of the schema; -1 at a leaf
    threshold: Floats  # values up to it take the first branch; NaN for other tests
    gap_branch: Ints  # the branch learned for missing values, or -1
    distinct: Ints  # known values of the feature in the node
    stop: Ints  # a key of STOP_REASONS at a leaf
    level_node: Ints  # these three list the categories or thresholds of every test, by node and then by code
    level_code: Floats
    level_branch: Ints
    fractional: bool = False
    overrides: Mapping[int, float] = field(default_factory=dict)  # predictions set by hand, by node

    @classmethod
    def without_tests(cls, target: Target, tally: Tally, parent: Ints, fractional: bool) -> "Tree":
        """A tree of this shape, to be given its tests by `with_splits`."""
        count = len(parent)
        return cls(
            target,
            tally,
            parent,
            test=np.full(count, NO_TEST),
            feature=np.full(count, -1),
            threshold=np.full(count, np.nan),
            gap_branch=np.full(count, -1),
            distinct=np.zeros(count, np.int64),
            stop=np.full(count, buffers.CUT),
            level_node=np.empty(0, np.int64),
            level_code=np.empty(0),
            level_branch=np.empty(0, np.int64),
            fractional=fractional,
        )

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def is_leaf(self) -> Mask:
        return self.feature < 0

    @property
    def leaves(self) -> int:
        return int(np.count_nonzero(self.is_leaf))

    @cached_property
    def end(self) -> Ints:
        return np.arange(len(self)) + self.sum_below(np.ones(len(self))).astype(np.int64)

    @cached_property
    def depth(self) -> Ints:
        return self.count_above(np.ones(len(self), np.bool_))

    @cached_property
    def branches(self) -> Ints:
        return np.bincount(self.parent[1:], minlength=len(self))

    @cached_property
    def child_start(self) -> Ints:
        """Where each node's children begin in `child_list`."""
        return np.concatenate(([0], np.cumsum(self.branches)))

    @cached_property
    def child_list(self) -> Ints:
        children = np.empty(len(self) - 1, np.int64)
        list_children(self.parent, self.child_start.copy(), children)
        return children

    @cached_property
    def branch(self) -> Ints:
        """Each node's place among its siblings."""
        branch = np.zeros(len(self), np.int64)
        branch[self.child_list] = np.arange(len(self) - 1) - self.child_start[self.parent[self.child_list]]
        return branch

    @cached_property
    def level_start(self) -> Ints:
        return np.concatenate(([0], np.cumsum(np.bincount(self.level_node, minlength=len(self)))))

    @cached_property
    def heaviest_child(self) -> Ints:
        """The first of the children with the most weight, or -1 at a leaf."""
        parent, weight = self.parent[1:], self.tally.weight[1:]
        most = np.zeros(len(self))
        np.maximum.at(most, parent, weight)
        tied = np.flatnonzero(weight >= most[parent] * NEARLY)
        heaviest = np.full(len(self), len(self))
        np.minimum.at(heaviest, parent[tied], tied + 1)
        return np.where(self.is_leaf, -1, heaviest)

    @cached_property
    def gap_child(self) -> Ints:
        """Where a missing value goes: -1 at a leaf, or if it is shared among all branches."""
        if self.fractional:
            return np.full(len(self), -1)
        child = self.heaviest_child.copy()
        learned = np.flatnonzero(self.gap_branch >= 0)
        child[learned] = self.child_of(learned, self.gap_branch[learned])
        return child

    @cached_property
    def outputs(self) -> Floats:
        """What each node outputs as a leaf: its class shares, or its mean as the only column."""
        if self.target.regression:
            return self.tally.mean[:, None]
        return self.tally.counts / self.tally.weight[:, None]

    @cached_property
    def prediction(self) -> Floats | Ints:
        prediction = (
            self.tally.mean.copy() if self.target.regression else self.target.decide(self.tally.counts)
        )
        prediction[list(self.overrides)] = list(self.overrides.values())
        return prediction

    @cached_property
    def loss(self) -> Floats:
        """Each node's training errors, cost or squared error as a leaf."""
        return self.loss_on(self.tally)

    @property
    def rarer_class(self) -> int | None:
        """The position of the rarer class in training, if there are just two."""
        return self.target.rarer_of_two(self.tally.counts[0])

    def conclude(self, outputs: Floats) -> Floats | Ints:
        """The number, or the class's position, that each row of outputs predicts."""
        return outputs[:, 0] if self.target.regression else self.target.decide(outputs)

    def loss_on(self, tally: Tally) -> Floats:
        """What each node, as a leaf, would lose on the rows of another tally."""
        if self.target.regression:
            return tally.squares + tally.weight * (tally.mean - self.prediction) ** 2
        return self.target.loss(tally.counts, self.prediction.astype(np.int64))

    def weight_of(self, tally: Tally) -> Floats:
        """What a loss is divided by to give a rate: each node's weight, class weights included."""
        return tally.weight if self.target.regression else tally.counts @ self.target.weight_by_class

    def children(self, node: int) -> Ints:
        return self.child_list[self.child_start[node] : self.child_start[node + 1]]

    def child_of(self, nodes: Ints, branches: Ints) -> Ints:
        return self.child_list[self.child_start[nodes] + branches]

    def path(self, node: int) -> Ints:
        """The nodes from the root down to this one."""
        return np.flatnonzero(self.end[: node + 1] > node)

    def levels_into(self, child: int) -> Ints:
        """The category codes that the parent's test sends to this node."""
        span = slice(*self.level_start[self.parent[child] : self.parent[child] + 2])
        return self.level_code[span][self.level_branch[span] == self.branch[child]].astype(np.int64)

    def thresholds_on(self, column: int) -> Floats:
        """The thresholds of all the tests of an ordered column."""
        tests = self.feature == column
        return np.append(
            self.threshold[tests & (self.test == THRESHOLD)], self.level_code[tests[self.level_node]]
        )

    def sum_below(self, amounts: Floats) -> Floats:
        """For each node, the sum of the amounts over its subtree, itself included."""
        sums = np.array(amounts, np.float64, order="C").reshape(len(self), -1)
        sum_upwards(self.parent, sums)
        return sums.reshape(amounts.shape)

    def sum_children(self, amounts: Floats) -> Floats:
        return np.bincount(self.parent[1:], amounts[1:], len(self)).astype(np.float64)

    def count_above(self, marked: Mask) -> Ints:
        """For each node, how many of its strict ancestors are marked."""
        nodes = np.flatnonzero(marked)
        change = -np.bincount(self.end[nodes], minlength=len(self) + 1)
        change[nodes + 1] += 1
        return np.cumsum(change[:-1])

    def naming(self, entries: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> "Tree":
        """With further categories in its tests. Each entry has some nodes, their codes and their branches."""
        own = self.level_node, self.level_code, self.level_branch
        node, code, branch = map(np.concatenate, zip(own, *entries, strict=True))
        order = np.lexsort((code, node))
        return replace(self, level_node=node[order], level_code=code[order], level_branch=branch[order])

    def pruned(self, cut: Mask, reason: int | Ints = buffers.CUT) -> "Tree":
        """A new, compact tree in which the marked nodes are leaves."""
        cut = cut & ~self.is_leaf
        if not cut.any():
            return self
        levels = ~cut[self.level_node]
        return replace(
            self,
            test=np.where(cut, NO_TEST, self.test),
            feature=np.where(cut, -1, self.feature),
            threshold=np.where(cut, np.nan, self.threshold),
            gap_branch=np.where(cut, -1, self.gap_branch),
            stop=np.where(cut, reason, self.stop),
            **{name: getattr(self, name)[levels] for name in BY_LEVEL},
        ).take(np.flatnonzero(self.count_above(cut) == 0))

    def take(self, nodes: Ints, parent: Ints | None = None) -> "Tree":
        """These nodes, in preorder, as a tree. Unless given new ones, they keep their parents."""
        renumbered = np.full(len(self), -1)
        renumbered[nodes] = np.arange(len(nodes))
        level_node = renumbered[self.level_node]
        levels = np.argsort(level_node, kind="stable")[np.count_nonzero(level_node < 0) :]

        return replace(
            self,
            tally=self.tally.take(nodes),
            parent=np.append(-1, renumbered[self.parent[nodes[1:]]]) if parent is None else parent,
            **{name: getattr(self, name)[nodes] for name in BY_NODE},
            level_node=level_node[levels],
            level_code=self.level_code[levels],
            level_branch=self.level_branch[levels],
            overrides=renumbered_keys(self.overrides, nodes),
        )
