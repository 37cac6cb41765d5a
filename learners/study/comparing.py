"""Where two trees differ."""

from dataclasses import dataclass

import numpy as np

from learners.study.steps import Step
from learners.wording import counted, figure


@dataclass(frozen=True)
class Difference:
    node: int  # in the first tree
    where: str
    first: str
    second: str


def _test(step: Step, node: int) -> tuple[object, ...]:
    """By names, since the two trees may come from different readings of the table."""
    tree = step.grown.tree
    if step.pruned.ends_here[node]:
        return (
            figure(tree.prediction[node], 10) if tree.target.regression else step.phrases.prediction(node),
        )
    column, threshold = step.dataset.schema[tree.feature[node]], tree.threshold[node]
    groups = [
        [column.levels[code] for code in tree.levels_into(child)]
        for child in tree.children(node)
        if np.isnan(threshold)
    ]
    return column.name, groups or threshold, int(tree.gap_branch[node])


def _described(step: Step, node: int) -> str:
    if step.pruned.ends_here[node]:
        return f"predicts {step.phrases.prediction(node)}"
    leaves = int(step.pruned.leaves_under(np.array([node]))[0])
    return f"splits on {step.phrases.step(node + 1, most=3)} ({counted(leaves, 'leaf')})"


def differences(first: Step, second: Step) -> list[Difference]:
    """The topmost places at which the trees part ways, from left to right."""
    found, waiting = [], [(0, 0)]
    while waiting:
        one, other = waiting.pop()
        if _test(first, one) != _test(second, other):
            where = first.phrases.step(one, most=3) if one else "the root"
            found.append(Difference(one, where, _described(first, one), _described(second, other)))
        elif not first.pruned.ends_here[one]:
            pairs = zip(
                first.grown.tree.children(one).tolist(),
                second.grown.tree.children(other).tolist(),
                strict=True,
            )
            waiting += reversed(list(pairs))
    return found
