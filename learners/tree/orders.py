"""Ordered categories, which split only into runs of neighbours."""

import numpy as np

from learners.data.schema import Column, Schema
from learners.support.arrays import Ints
from learners.tree.tree import GROUPS, Tree


def ranks_of(column: Column) -> Ints:
    """Each category's place in the column's order, or -1 if it has none. Such a one may join any branch."""
    places = {level: place for place, level in enumerate(column.order)}
    return np.array([places.get(level, -1) for level in column.levels], np.int64)


def with_whole_runs(tree: Tree, schema: Schema) -> Tree:
    """Two-way tests of ordered categories also name those that no row at the node had, by their order."""
    parts = []
    for column in [at for at, described in enumerate(schema) if described.order]:
        ranks = ranks_of(schema[column])
        is_two_way = (tree.feature == column) & (tree.test == GROUPS)
        nodes, own = np.flatnonzero(is_two_way), is_two_way[tree.level_node]
        branch = np.full((len(nodes), len(ranks)), -1, np.int8)
        named = np.searchsorted(nodes, tree.level_node[own]), tree.level_code[own].astype(np.int64)
        branch[named] = tree.level_branch[own]
        below = np.where(branch == 0, ranks, -1).max(axis=1, initial=-1)
        above = np.where((branch == 1) & (ranks >= 0), ranks, np.inf).min(axis=1, initial=np.inf)
        place, code = np.nonzero((branch < 0) & (ranks >= 0) & (below >= 0)[:, None])
        parts.append((nodes[place], code, 2 * ranks[code] > (below + above)[place]))
    return tree.naming(parts) if parts else tree
