"""How often the folds' trees make the same split as the main tree, in the same place."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learners.support.arrays import Floats
from learners.tree.splits import Split
from learners.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Stability:
    folds: int
    agreeing: Floats  # by node
    thresholds: dict[int, list[float]]


def _twin(split: Split, branch: int, other: Split) -> int:
    """The branch of the other split that stands for the same rows as this one, or -1 if none does."""
    if split.groups:
        values = np.array(split.groups[branch], np.float64)
    elif split.branches == other.branches:
        return branch
    else:
        low, high = split.ranges[branch]
        middle = -np.inf if low is None else low / 2 + high / 2
        values = np.array([np.nan if low == np.inf else middle])
    taken = other.branch_of(values)
    taken = taken[taken >= 0]
    return int(np.bincount(taken).argmax()) if len(taken) else -1


def split_stability(tree: Tree, fold_trees: Sequence[Tree]) -> Stability:
    """A fold agrees on a split only if it also used the same columns all the way down to it."""
    agreeing, thresholds = np.zeros(len(tree)), defaultdict(list)
    for other in fold_trees:
        waiting = [(0, 0)]
        while waiting:
            node, twin = waiting.pop()
            if tree.is_leaf[node] or tree.feature[node] != other.feature[twin]:
                continue
            agreeing[node] += 1
            split, other_split = Split.at(tree, node), Split.at(other, twin)
            for threshold in other_split.finite_thresholds:
                thresholds[node].append(threshold)
            for branch, child in enumerate(tree.children(node).tolist()):
                if not tree.is_leaf[child] and (same := _twin(split, branch, other_split)) >= 0:
                    waiting.append((child, int(other.children(twin)[same])))
    return Stability(len(fold_trees), agreeing, dict(thresholds))
