"""Putting other subtrees in the place of some nodes."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from learners.pruning.cuts import Pruned
from learners.support.arrays import Ints
from learners.tree.tree import BY_LEVEL, BY_NODE, Tally, Tree, renumbered_keys


def rearranged(pruned: Pruned, nodes: Ints, parent: Ints | None = None) -> Pruned:
    """`Tree.take`, with the cuts, locks and remarks following their nodes."""
    tree = pruned.tree.take(nodes, parent)
    is_cut = pruned.is_cut[nodes] & ~tree.is_leaf
    locked = np.flatnonzero(np.isin(nodes, pruned.locked))
    return Pruned(tree, np.flatnonzero(is_cut), locked, renumbered_keys(pruned.remarks, nodes))


def branch_of(pruned: Pruned, node: int) -> Pruned:
    return rearranged(pruned, np.arange(node, pruned.tree.end[node]))


def side_by_side(parts: list[Pruned]) -> tuple[Pruned, Ints]:
    """All the parts' nodes in one set of arrays, to be rearranged, and where each part begins."""
    trees: list[Tree] = [part.tree for part in parts]
    starts = np.cumsum([0, *map(len, trees)])[:-1]

    def joined(owners: list, name: str, shifted: bool = False) -> np.ndarray:
        arrays = [getattr(owner, name) for owner in owners]
        return np.concatenate(
            [array + start for array, start in zip(arrays, starts, strict=True)] if shifted else arrays
        )

    def merged(owners: list, name: str) -> dict:
        return {
            node + int(start): value
            for owner, start in zip(owners, starts, strict=True)
            for node, value in getattr(owner, name).items()
        }

    arrays: dict[str, Any] = {
        name: joined(trees, name, name in ("parent", "level_node"))
        for name in ("parent", *BY_NODE, *BY_LEVEL)
    }
    forest = replace(
        trees[0],
        tally=Tally(*(joined([tree.tally for tree in trees], field.name) for field in fields(Tally))),
        **arrays,
        overrides=merged(trees, "overrides"),
    )
    return Pruned(
        forest, joined(parts, "cuts", True), joined(parts, "locked", True), merged(parts, "remarks")
    ), starts


def graft(stock: Pruned, scions: Mapping[int, Pruned]) -> Pruned:
    """Replace the subtrees at these nodes, none of which is below another. Each node keeps its remark."""
    places = sorted(scions)
    tree = stock.tree
    forest, starts = side_by_side([stock, *(scions[node] for node in places)])
    parent = forest.tree.parent.copy()
    remarks = dict(forest.remarks)
    runs = []
    following = 0
    for node, start in zip(places, starts[1:].tolist(), strict=True):
        runs += [np.arange(following, node), np.arange(start, start + len(scions[node].tree))]
        parent[start] = tree.parent[node]
        following = int(tree.end[node])
        remarks |= {start: stock.remarks[node]} if node in stock.remarks else {}
    forest = replace(forest, tree=replace(forest.tree, parent=parent), remarks=remarks)
    return rearranged(forest, np.concatenate([*runs, np.arange(following, len(tree))]))
