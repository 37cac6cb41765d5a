"""Which rows take a branch, and which reach a leaf. Every export and label is written from these."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from learners.tree.tree import THRESHOLD, Tree


@dataclass(frozen=True)
class Interval:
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


@dataclass(frozen=True)
class Categories:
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


def branch_condition(tree: Tree, child: int) -> Condition:
    """What a row at the parent needs in order to go on to this node."""
    parent = int(tree.parent[child])
    column, missing = int(tree.feature[parent]), bool(tree.gap_child[parent] == child)
    if tree.test[parent] == THRESHOLD:
        threshold = float(tree.threshold[parent])
        low, high = (None, threshold) if child == parent + 1 else (threshold, math.inf)
        return Interval(column, low, high, missing)
    own = frozenset(tree.levels_into(child).tolist())
    if tree.heaviest_child[parent] != child:
        return Categories(column, own, False, missing)
    tested = tree.level_code[tree.level_start[parent] : tree.level_start[parent + 1]]
    return Categories(column, frozenset(tested.tolist()) - own, True, missing)


def _narrowed(conditions: dict[int, Condition], further: Condition) -> dict[int, Condition]:
    earlier = conditions.get(further.column)
    return conditions | {further.column: further if earlier is None else earlier & further}  # type: ignore[operator]


def node_conditions(tree: Tree, node: int) -> list[Condition]:
    """One merged condition for each column tested on the way to this node, in the order first tested."""
    conditions: dict[int, Condition] = {}
    for step in tree.path(node)[1:].tolist():
        conditions = _narrowed(conditions, branch_condition(tree, step))
    return list(conditions.values())


def every_node_conditions(tree: Tree) -> Iterator[tuple[int, list[Condition]]]:
    """`node_conditions` for each node in preorder, in one pass."""
    above: list[dict[int, Condition]] = [{}]
    for node, depth in enumerate(tree.depth.tolist()):
        if node:
            above[depth:] = [_narrowed(above[depth - 1], branch_condition(tree, node))]
        yield node, list(above[depth].values())


def ordered_leaf_conditions(tree: Tree, most_excluded: int) -> Iterator[tuple[int, list[Condition]]]:
    """Each leaf with its conditions, in an order such that a row belongs to the first leaf that it meets.

    A branch that takes all but more than `most_excluded` categories comes after its siblings and needs no
    condition, which spares each leaf below it a copy of that list.
    """
    waiting: list[tuple[int, dict[int, Condition]]] = [(0, {})]
    while waiting:
        node, conditions = waiting.pop()
        if tree.is_leaf[node]:
            yield node, list(conditions.values())
            continue
        tested = []
        for child in reversed(tree.children(node).tolist()):
            condition = branch_condition(tree, child)
            if (
                isinstance(condition, Categories)
                and condition.excluding
                and len(condition.codes) > most_excluded
            ):
                waiting.append((child, conditions))
            else:
                tested.append((child, _narrowed(conditions, condition)))
        waiting += tested


def leaf_conditions(tree: Tree) -> Iterator[tuple[int, list[Condition]]]:
    """Each leaf from left to right, with its merged conditions. A whole row meets exactly one leaf's."""
    return ((node, conditions) for node, conditions in every_node_conditions(tree) if tree.is_leaf[node])
