"""Which rows take a branch, and which reach a leaf. Rules, SQL and PMML are written from these."""

import math
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from learners.tree.splits import Split
from learners.tree.tree import Tree


class Interval(NamedTuple):
    """low < value ≤ high. An infinite `high` is no limit; a `low` of infinity admits no known value."""

    column: int
    low: float | None
    high: float
    missing: bool  # whether a missing value passes

    @property
    def admits_values(self) -> bool:
        return self.low is None or self.low < self.high

    def __and__(self, other: "Interval") -> "Interval":
        lows = [low for low in (self.low, other.low) if low is not None]
        return Interval(
            self.column, max(lows, default=None), min(self.high, other.high), self.missing and other.missing
        )


class Categories(NamedTuple):
    """One of these level codes or, if `excluding`, any other category, new ones included."""

    column: int
    codes: frozenset[int]
    excluding: bool
    missing: bool

    def __and__(self, other: "Categories") -> "Categories":
        if self.excluding:
            codes = self.codes | other.codes if other.excluding else other.codes - self.codes
        else:
            codes = self.codes - other.codes if other.excluding else self.codes & other.codes
        return Categories(
            self.column, codes, self.excluding and other.excluding, self.missing and other.missing
        )


Condition = Interval | Categories


def branch_conditions(tree: Tree, node: int) -> dict[int, Condition]:
    """For each child of a split, in order, what a row needs in order to go on to it."""
    split = Split.at(tree, node)
    children = tree.children(node).tolist()
    gap_child = tree.gap_child.item(node)
    if not split.groups:
        return {
            child: Interval(split.column, low, high, child == gap_child)
            for child, (low, high) in zip(children, split.ranges, strict=True)
        }
    conditions: dict[int, Condition] = {}
    for child, group in zip(children, split.groups, strict=True):
        takes_others = child == tree.heaviest_child.item(node)
        codes = frozenset(chain(*split.groups)).difference(group) if takes_others else frozenset(group)
        conditions[child] = Categories(split.column, codes, takes_others, child == gap_child)
    return conditions


def _narrowed(conditions: dict[int, Condition], further: Condition) -> dict[int, Condition]:
    earlier = conditions.get(further.column)
    return conditions | {further.column: further if earlier is None else earlier & further}  # type: ignore[operator]


def node_conditions(tree: Tree, node: int) -> list[Condition]:
    """One merged condition for each column tested on the way to this node, in the order first tested."""
    conditions: dict[int, Condition] = {}
    for parent, child in pairwise(tree.path(node).tolist()):
        conditions = _narrowed(conditions, branch_conditions(tree, parent)[child])
    return list(conditions.values())


def every_node_conditions(
    tree: Tree, most_excluded: float = math.inf
) -> Iterator[tuple[int, list[Condition]]]:
    """`node_conditions` for each node in preorder, in one pass.

    A branch that takes all but more than `most_excluded` categories comes after its siblings and gets no
    condition, which spares each leaf below it a copy of that list. A row then belongs to the first leaf
    that it meets.
    """
    waiting: list[tuple[int, dict[int, Condition]]] = [(0, {})]
    while waiting:
        node, conditions = waiting.pop()
        yield node, list(conditions.values())
        if tree.is_leaf[node]:
            continue
        tested = []
        for child, test in reversed(branch_conditions(tree, node).items()):
            if isinstance(test, Categories) and test.excluding and len(test.codes) > most_excluded:
                waiting.append((child, conditions))
            else:
                tested.append((child, _narrowed(conditions, test)))
        waiting += tested


def leaf_conditions(tree: Tree, most_excluded: float = math.inf) -> Iterator[tuple[int, list[Condition]]]:
    """The leaves among `every_node_conditions`."""
    return (pair for pair in every_node_conditions(tree, most_excluded) if tree.is_leaf[pair[0]])
