"""Where two trees differ."""

from dataclasses import dataclass

import numpy as np

from learners.study.state import TreeState
from learners.support.wording import counted, figure


@dataclass(frozen=True)
class Difference:
    node: int  # in the first tree
    where: str
    first: str
    second: str


def _test(state: TreeState, node: int) -> tuple[object, ...]:
    """By names, since the two trees may come from different readings of the table."""
    tree = state.scored.tree
    if state.pruned.ends_here[node]:
        return (
            figure(tree.prediction[node], 10) if tree.target.regression else state.phrases.prediction(node),
        )
    column, threshold = state.dataset.schema[tree.feature[node]], tree.threshold[node]
    groups = [
        [column.levels[code] for code in tree.levels_into(child)]
        for child in tree.children(node)
        if np.isnan(threshold)
    ]
    return column.name, groups or threshold, int(tree.gap_branch[node])


def _described(state: TreeState, node: int) -> str:
    if state.pruned.ends_here[node]:
        return f"predicts {state.phrases.prediction(node)}"
    leaves = int(state.pruned.leaves_under(np.array([node]))[0])
    return f"splits on {state.phrases.condition_into(node + 1, most=3)} ({counted(leaves, 'leaf')})"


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
                first.scored.tree.children(one).tolist(),
                second.scored.tree.children(other).tolist(),
                strict=True,
            )
            waiting += reversed(list(pairs))
    return found
