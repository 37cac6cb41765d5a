"""One node's test as a value that can be read from a tree, changed by hand and put back."""

import math
from dataclasses import dataclass

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.tree.kernels import buffers
from learners.tree.tree import EACH_LEVEL, GROUPS, NO_TEST, THRESHOLD, Tally, Tree


@dataclass(frozen=True)
class Split:
    column: int
    threshold: float | None = None
    groups: tuple[tuple[int, ...], ...] = ()  # the category codes of each branch
    gap_branch: int | None = None  # None: the heaviest branch

    @classmethod
    def at(cls, tree: Tree, node: int) -> "Split":
        column, gap = int(tree.feature[node]), int(tree.gap_branch[node])
        if tree.test[node] == THRESHOLD:
            return cls(column, float(tree.threshold[node]), (), gap if gap >= 0 else None)
        groups = tuple(tuple(tree.levels_into(child).tolist()) for child in tree.children(node))
        return cls(column, None, groups, gap if gap >= 0 else None)

    @property
    def branches(self) -> int:
        return len(self.groups) or 2

    def moved_on(self, code: int) -> tuple[tuple[int, ...], ...]:
        """The groups, with this category in the next branch. Among three or more, a branch left bare goes."""
        now = next(branch for branch, group in enumerate(self.groups) if code in group)
        groups = [tuple(one for one in group if one != code) for group in self.groups]
        groups[(now + 1) % len(groups)] += (code,)
        bare = not groups[now] and len(groups) > 2 and self.gap_branch is None
        return tuple(group for branch, group in enumerate(groups) if not (bare and branch == now))

    def branch_of(self, values: Floats) -> Ints:
        """-1 where the split names no branch."""
        gaps = np.isnan(values)
        if self.threshold is not None:
            branch = (values > self.threshold).astype(np.int64)
        else:
            codes, branches = self._levels()
            table = np.full(max(codes.max(initial=0), int(np.nanmax(values, initial=0))) + 2, -1)
            table[codes] = branches
            branch = table[np.where(gaps, -1, values).astype(np.int64)]
        return np.where(gaps, -1 if self.gap_branch is None else self.gap_branch, branch)

    def _levels(self) -> Ints:
        pairs = sorted((code, branch) for branch, group in enumerate(self.groups) for code in group)
        return np.array(pairs, np.int64).reshape(-1, 2).T.copy()

    def stump(self, like: Tree, weights: Floats) -> Tree:
        """A tree of this test alone. Its tally holds only the branches' weights, until it is refitted."""
        count, (codes, branches) = self.branches + 1, self._levels()
        own_gap_branch = len(codes) if len(codes) < self.branches else None
        one_each = np.array_equal(branches, np.arange(len(codes))) and self.gap_branch == own_gap_branch
        test = (
            THRESHOLD
            if self.threshold is not None
            else EACH_LEVEL
            if one_each and self.branches > 2
            else GROUPS
        )

        def root_then(own: float, others: float) -> np.ndarray:
            return np.array([own, *[others] * self.branches])

        weight, zeros = np.append(weights.sum(), weights), np.zeros(count)
        return Tree(
            like.target,
            Tally(
                weight, weight, np.zeros((count, len(like.target.classes))), zeros + like.tally.mean[0], zeros
            ),
            parent=root_then(-1, 0),
            test=root_then(test, NO_TEST),
            feature=root_then(self.column, -1),
            threshold=root_then(math.nan if self.threshold is None else self.threshold, math.nan),
            gap_branch=root_then(-1 if self.gap_branch is None else self.gap_branch, -1),
            distinct=root_then(0, 0),
            stop=root_then(buffers.SPLIT, buffers.BY_HAND),
            level_node=np.zeros(len(codes), np.int64),
            level_code=codes,
            level_branch=branches,
            fractional=like.fractional,
        )
