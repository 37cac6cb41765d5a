"""Finding nodes: by their words, or by sending a row down the tree."""

from collections.abc import Iterable

import numpy as np

from learners.study.state import TreeState
from learners.support.arrays import Floats, Ints
from learners.support.wording import figure
from learners.tree.routing import outputs_for, predictions, route


def matching_nodes(state: TreeState, text: str) -> Ints:
    """The splits on a column, the leaves of a class, and the named nodes, whose name holds the text."""
    tree, pruned, wanted = state.tree, state.pruned, text.strip().casefold()
    if not wanted:
        return np.empty(0, np.int64)

    def holding(names: Iterable[tuple[str, str]]) -> list[int]:
        return [at for at, both in enumerate(names) if any(wanted in name.casefold() for name in both)]

    columns = holding((column.name, column.label) for column in state.dataset.schema)
    classes = holding(zip(tree.target.classes, state.phrases.classes, strict=True))
    found = np.where(pruned.ends_here, np.isin(tree.prediction, classes), np.isin(tree.feature, columns))
    found[[node for node, remark in state.remarks.items() if wanted in " ".join(remark).casefold()]] = True
    return np.flatnonzero(found & pruned.present)


def prediction_in_words(state: TreeState, row: Floats) -> str:
    """What the current tree says of one encoded row."""
    tree, values = state.pruned.compact(), row[:, None].copy()
    reached = route(tree, values)
    predicted = predictions(tree, values, reached)[0]
    if not tree.target.regression:
        share = outputs_for(tree, values, reached)[0, predicted]
        return f"{state.phrases.classes[predicted]} ({share:.0%} of such training rows)"
    node = np.flatnonzero(state.pruned.present)[reached[0]]
    return state.phrases.prediction(int(node)) if tree.is_leaf[reached[0]] else figure(predicted)


def columns_by_use(state: TreeState) -> list[int]:
    """Those that the current tree tests, the one that decides the most rows first."""
    splits = state.pruned.split_nodes
    rows = np.bincount(state.tree.feature[splits], state.tree.tally.rows[splits])
    return np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)].tolist()
