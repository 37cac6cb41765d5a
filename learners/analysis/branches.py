"""A tree's branches in words that draw on its table: whole numbers, and the commonest categories first."""

from weakref import WeakKeyDictionary

import numpy as np

from learners.data.dataset import Dataset
from learners.data.schema import Kind
from learners.export.branches import Branch
from learners.export.conditions import Categories, node_conditions
from learners.export.phrases import one_line, readable_levels
from learners.study.state import TreeState
from learners.support.arrays import Floats, Ints

_COUNTED_ROWS = 50_000
_FIRST_ROWS = 1000
_whole_columns: WeakKeyDictionary[Dataset, dict[int, bool]] = WeakKeyDictionary()


def _all_whole(values: Floats) -> bool:
    return not (np.floor(values) < values).any()


def _is_whole(dataset: Dataset, column: int) -> bool:
    known = _whole_columns.setdefault(dataset, {})
    if column not in known:
        values = dataset.values[column]
        is_number = dataset.schema[column].kind == Kind.NUMERIC
        known[column] = is_number and _all_whole(values[:_FIRST_ROWS]) and _all_whole(values)
    return known[column]


def _commonness(state: TreeState, node: int) -> Ints:
    """By category of the node's column. Those that the node's own rows lack come last."""
    tree, rows = state.tree, state.partition.training
    column = int(tree.feature[node])
    codes = state.dataset.values[column][rows[:: len(rows) // _COUNTED_ROWS + 1]]
    levels = len(state.dataset.schema[column].levels)
    counts = np.bincount(codes[codes >= 0].astype(np.int64), minlength=levels)
    at_node = tree.level_code[tree.level_start[node] : tree.level_start[node + 1]]
    counts[at_node.astype(np.int64)] += len(codes)
    return counts


def _run_in_words(state: TreeState, child: int) -> str:
    """The ends of a run of ordered categories, such as "fair to high". It is empty for any other branch."""
    tested = state.tree.feature[state.tree.parent[child]]
    column = state.dataset.schema[tested]
    if not column.order:
        return ""
    condition = next(one for one in node_conditions(state.tree, child) if one.column == tested)
    assert isinstance(condition, Categories)
    passing = [
        (place, column.levels[code])
        for place, code in enumerate(column.codes_in_order)
        if (code in condition.codes) != condition.excluding
    ]
    if not passing or passing[-1][1] not in column.order or passing[-1][0] - passing[0][0] >= len(passing):
        return ""
    first, last = map(one_line, readable_levels(column, (passing[0][1], passing[-1][1])))
    first, last = (f"“{name}”" if " " in name else name for name in (first, last))
    return "" if len(passing) == 1 else f"{first} {'or' if len(passing) == 2 else 'to'} {last}"


def branch_into(state: TreeState, child: int) -> Branch:
    """The condition that leads to a node other than the root."""
    parent = int(state.tree.parent[child])
    whole = _is_whole(state.dataset, int(state.tree.feature[parent]))
    branch = state.phrases.branch(child, whole, lambda: _commonness(state, parent))
    run = _run_in_words(state, child) if branch.categories else ""
    return Branch(branch.column, run, missing=branch.missing) if run else branch
