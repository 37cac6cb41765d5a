"""Finding nodes: by their words, or by sending a row down the tree."""

from collections.abc import Mapping

import numpy as np

from learners.study.state import TreeState
from learners.study.typed import value_from
from learners.support.arrays import Floats, Ints
from learners.support.wording import figure
from learners.tree.routing import outputs_for, predictions, route, visits


def matching_nodes(state: TreeState, text: str) -> Ints:
    """The splits on a column, the leaves of a class, and the named nodes, whose name holds the text."""
    tree, pruned, wanted = state.scored.tree, state.pruned, text.strip().casefold()
    if not wanted:
        return np.empty(0, np.int64)
    columns = [at for at, column in enumerate(state.dataset.schema) if wanted in column.name.casefold()]
    classes = [at for at, label in enumerate(tree.target.classes) if wanted in label.casefold()]
    found = np.where(pruned.ends_here, np.isin(tree.prediction, classes), np.isin(tree.feature, columns))
    found[[node for node, remark in state.remarks.items() if wanted in " ".join(remark).casefold()]] = True
    return np.flatnonzero(found & pruned.present)


def typed_row(state: TreeState, cells: Mapping[str, object]) -> Floats:
    """One encoded row. A column that is not given is missing."""
    row = np.full(len(state.dataset.schema), np.nan)
    for name, cell in cells.items():
        column = state.dataset.index(name)
        row[column] = value_from(state.dataset.schema[column], cell)
    return row


def path_of(state: TreeState, row: Floats) -> tuple[Ints, str]:
    """The nodes of the current tree that a row passes, and what the tree says of it."""
    present = np.flatnonzero(state.pruned.present)
    tree = state.pruned.compact()
    values = row[:, None].copy()
    reached = route(tree, values)
    output = outputs_for(tree, values, reached)
    nodes = (
        np.sort(visits(tree, values, np.zeros(1, np.int64)).indices)
        if tree.fractional
        else tree.path(int(reached[0]))
    )
    predicted = predictions(tree, values, reached)[0]
    if tree.target.regression:
        leaf = int(present[reached[0]])
        return present[nodes], state.phrases.prediction(leaf) if tree.is_leaf[reached[0]] else figure(
            predicted
        )
    answer = f"{tree.target.classes[predicted]} ({output[0, predicted]:.0%} of such training rows)"
    return present[nodes], answer
