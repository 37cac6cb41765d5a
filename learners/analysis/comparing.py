"""Where two trees differ."""

from dataclasses import dataclass

import numpy as np

from learners.export.phrases import one_line, split_in_words
from learners.study.state import TreeState
from learners.support.wording import counted, figure
from learners.tree.splits import Split


@dataclass(frozen=True)
class Difference:
    node: int  # in the first tree
    where: str
    first: str
    second: str


def _test(state: TreeState, node: int) -> tuple[object, ...]:
    """A node's test or prediction, by names, since two trees may come from different readings of a table."""
    tree = state.tree
    if state.pruned.ends_here[node]:
        return (
            figure(tree.prediction[node], 10)
            if tree.target.regression
            else tree.target.classes[int(tree.prediction[node])],
        )
    split = Split.at(tree, node)
    column = state.dataset.schema[split.column]
    groups = [[column.levels[code] for code in group] for group in split.groups]
    return column.name, split.thresholds, groups, split.gap_branch


def _described(state: TreeState, node: int) -> str:
    if state.pruned.ends_here[node]:
        return f"predicts {state.phrases.prediction(node)}"
    leaves = int(state.pruned.leaves_under(np.array([node]))[0])
    split, test = Split.at(state.tree, node), state.phrases.condition_into(node + 1, most=3)
    if len(split.thresholds) > 1:
        test = one_line(split_in_words(state.dataset.schema[split.column], split))
    return f"splits on {test} ({counted(leaves, 'leaf')})"


def differences(first: TreeState, second: TreeState) -> list[Difference]:
    """The topmost places at which the trees part ways, from left to right."""
    found, waiting = [], [(0, 0)]
    while waiting:
        one, other = waiting.pop()
        if _test(first, one) != _test(second, other):
            where = first.phrases.condition_into(one, most=3) if one else "the root"
            found.append(Difference(one, where, _described(first, one), _described(second, other)))
        elif not first.pruned.ends_here[one]:
            pairs = zip(
                first.tree.children(one).tolist(),
                second.tree.children(other).tolist(),
                strict=True,
            )
            waiting += reversed(list(pairs))
    return found
