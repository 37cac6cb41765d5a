"""One node's test as a value that can be read from a tree, changed by hand and put back.

A branch of its own for missing values is a branch that no known value takes: the range above an infinite
last threshold, or an empty group of categories.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.tree.tree import EACH_LEVEL, GROUPS, RANGES, THRESHOLD, Tree

Gaps = int | Literal["own"] | None  # a branch from 0, a branch of their own, or the heaviest


@dataclass(frozen=True)
class Split:
    """Ranges of an ordered column, or groups of categories.

    Parameters
    ----------
    column : int
        The column's position in the schema.
    thresholds : tuple of float
        In rising order, the upper limit of every range but the last. A range includes its upper limit.
    groups : tuple of tuple of int
        The category codes of each branch. Any other category takes the heaviest branch.
    gap_branch : int, optional
        The branch for missing values. By default they take the heaviest.
    """

    column: int
    thresholds: tuple[float, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    gap_branch: int | None = None

    @classmethod
    def at(cls, tree: Tree, node: int) -> "Split":
        """The test at a node that is not a leaf."""
        column = tree.feature.item(node)
        gap_branch = None if (learned := tree.gap_branch.item(node)) < 0 else learned
        if tree.test.item(node) == THRESHOLD:
            return cls(column, (tree.threshold.item(node),), gap_branch=gap_branch)
        span = slice(*tree.level_start[node : node + 2].tolist())
        codes = tree.level_code[span].tolist()
        if tree.test[node] == RANGES:
            return cls(column, (*codes, math.inf)[: tree.branches[node] - 1], gap_branch=gap_branch)
        groups: list[list[int]] = [[] for _ in range(tree.branches[node])]
        for code, branch in zip(codes, tree.level_branch[span].tolist(), strict=True):
            groups[branch].append(int(code))
        return cls(column, groups=tuple(map(tuple, groups)), gap_branch=gap_branch)

    @property
    def branches(self) -> int:
        return len(self.groups) or len(self.thresholds) + 1

    @property
    def threshold(self) -> float | None:
        """The threshold of a two-way split on an ordered column, and None for any other split."""
        return self.thresholds[0] if len(self.thresholds) == 1 else None

    @property
    def finite_thresholds(self) -> tuple[float, ...]:
        return tuple(filter(math.isfinite, self.thresholds))

    @property
    def ranges(self) -> list[tuple[float | None, float]]:
        """For each branch, low < value ≤ high. The first has no `low`."""
        return list(zip((None, *self.thresholds), (*self.thresholds, math.inf), strict=True))

    @property
    def known_branches(self) -> int:
        """The number of branches that a known value can take."""
        return sum(map(bool, self.groups)) or len(self.finite_thresholds) + 1

    @property
    def parts_gaps(self) -> bool:
        """Whether missing values have a branch of their own."""
        if self.gap_branch is None:
            return False
        return not self.groups[self.gap_branch] if self.groups else self.gap_branch >= self.known_branches

    def with_gaps(self, gaps: Gaps) -> "Split":
        """The split with missing values sent elsewhere. A branch that only they took is removed."""
        groups = tuple(filter(None, self.groups))
        if gaps != "own":
            return Split(self.column, self.finite_thresholds, groups, gaps)
        if groups:
            return Split(self.column, groups=(*groups, ()), gap_branch=len(groups))
        return Split(self.column, (*self.finite_thresholds, math.inf), gap_branch=self.known_branches)

    def branch_of(self, values: Floats) -> Ints:
        """The branch that each value takes, or -1 where the split names none."""
        if self.groups:
            codes, branches = self._levels
            places = np.searchsorted(codes, values).clip(max=len(codes) - 1)
            branch = np.where(codes[places] == values, branches[places], -1)
        else:
            branch = np.searchsorted(self.thresholds, values)
        return np.where(np.isnan(values), -1 if self.gap_branch is None else self.gap_branch, branch)

    @cached_property
    def _levels(self) -> tuple[Floats, Ints]:
        """The split's entries in a tree's `level_code` and `level_branch`."""
        pairs = sorted((code, branch) for branch, group in enumerate(self.groups) for code in group)
        pairs = pairs or [(low, branch) for branch, low in enumerate(self.finite_thresholds, 1)]  # type: ignore[misc]
        table = np.array(pairs, np.float64).reshape(-1, 2)
        return table[:, 0].copy(), table[:, 1].astype(np.int64)

    @property
    def _kind(self) -> int:
        if not self.groups:
            return THRESHOLD if self.branches == 2 else RANGES
        branches = self._levels[1]
        in_order = np.array_equal(branches, np.arange(len(branches)))
        own_gap_branch = len(branches) if len(branches) < self.branches else None
        return EACH_LEVEL if in_order and self.gap_branch == own_gap_branch and self.branches > 2 else GROUPS


def with_splits(tree: Tree, splits: Mapping[int, Split]) -> Tree:
    """The tree with these tests at these nodes, each of which has a child for every branch of its test."""
    arrays = {name: getattr(tree, name).copy() for name in ("test", "feature", "threshold", "gap_branch")}
    kept = ~np.isin(tree.level_node, list(splits))
    levels = [(tree.level_node[kept], tree.level_code[kept], tree.level_branch[kept])]
    for node, split in splits.items():
        arrays["test"][node] = split._kind
        arrays["feature"][node] = split.column
        arrays["threshold"][node] = math.nan if split.threshold is None else split.threshold
        arrays["gap_branch"][node] = -1 if split.gap_branch is None else split.gap_branch
        if split.threshold is None:
            codes, branches = split._levels
            levels.append((np.full(len(codes), node), codes, branches))
    nodes, codes, branches = map(np.concatenate, zip(*levels, strict=True))
    order = np.argsort(nodes, kind="stable")
    arrays |= {"level_node": nodes[order], "level_code": codes[order], "level_branch": branches[order]}
    return replace(tree, **arrays)
