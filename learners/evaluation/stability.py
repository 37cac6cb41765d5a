"""How often the folds' trees make the same split as the main tree, in the same place."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learners.support.arrays import Floats
from learners.tree.tree import THRESHOLD, Tree


@dataclass(frozen=True, eq=False)
class Stability:
    folds: int
    agreeing: Floats  # by node
    thresholds: dict[int, list[float]]


def _twin(tree: Tree, child: int, other: Tree, parent: int) -> int | None:
    """The child of `parent`, in the other tree, that stands for the same rows."""
    children = other.children(parent)
    if tree.test[tree.parent[child]] == THRESHOLD:
        return int(children[tree.branch[child]])
    span = slice(other.level_start[parent], other.level_start[parent + 1])
    shared = other.level_branch[span][np.isin(other.level_code[span], tree.levels_into(child))]
    return int(children[np.bincount(shared).argmax()]) if len(shared) else None


def stability(tree: Tree, fold_trees: Sequence[Tree]) -> Stability:
    """A fold agrees on a split only if it also used the same columns all the way down to it."""
    agreeing, thresholds = np.zeros(len(tree)), defaultdict(list)
    for other in fold_trees:
        waiting: list[tuple[int, int | None]] = [(0, 0)]
        while waiting:
            node, twin = waiting.pop()
            if twin is not None and not tree.is_leaf[node] and tree.feature[node] == other.feature[twin]:
                agreeing[node] += 1
                if np.isfinite(other.threshold[twin]):
                    thresholds[node].append(float(other.threshold[twin]))
                splits = [child for child in tree.children(node).tolist() if not tree.is_leaf[child]]
                waiting += [(child, _twin(tree, child, other, twin)) for child in splits]
    return Stability(len(fold_trees), agreeing, dict(thresholds))
