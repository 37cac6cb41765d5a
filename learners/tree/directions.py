"""A column's direction: with all else equal, raising it never lowers, or never raises, the rate or mean.

Growing gives each node *bounds*, which the rates of its branches must keep within. They make every pair of
nodes agree with the directions, and not only every pair of leaves, so that any pruning does too. Near the
root, `Directions.bounds` works them out afresh at each depth. Further down the kernel narrows them.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from learners.data.names import find_name
from learners.data.schema import Column, Kind, Schema
from learners.support.arrays import Floats, Ints, Mask
from learners.support.errors import Refusal
from learners.support.notes import Option
from learners.tree.boxes import EVERY_CELL, Boxes
from learners.tree.growth import Growth
from learners.tree.problem import Problem
from learners.tree.tree import Tree

Bounds = tuple[float, float]  # the lowest and the highest rate or mean that a branch may have
UNBOUNDED: Bounds = (-math.inf, math.inf)


def has_order(column: Column) -> bool:
    """Whether the column can be given a direction."""
    return column.kind in (Kind.NUMERIC, Kind.DATE) or bool(column.order)


@dataclass(frozen=True)
class Directions:
    signs: Mapping[int, int]  # by position in the schema: 1 for up and -1 for down
    event: int | None  # None for a numeric target

    @classmethod
    def of(cls, problem: Problem, growth: Growth, training: Ints) -> "Directions":
        """Refuses a direction on a column with no order, or on a target with no event."""
        signs = {}
        for name, direction in growth.monotone.items():
            column = find_name(name, [one.name for one in problem.schema])
            _require_order(problem.schema[column])
            if problem.schema[column].name == problem.target.name and column not in problem.features:
                raise Refusal(f"The column {name!r} is the target, so it cannot have a direction.")
            signs[column] = 1 if direction == "up" else -1
        return cls(signs, _event(problem, growth, training) if signs else None)

    def rates(self, tree: Tree) -> Floats:
        """By node, the event's probability or the mean."""
        return tree.outputs[:, self.event or 0]

    def bounds(self, tree: Tree, schema: Schema, nodes: Ints, outer: Bounds = UNBOUNDED) -> Floats:
        """[place in `nodes`, 2]: the bounds for growing branches afresh at these nodes, all at once.

        A node is bound by any other that a row could reach by changing one column with a direction. If that
        one is growing too, they meet halfway. A node's own rate is always within its bounds.
        """
        rates = self.rates(tree)
        if not np.isin(tree.feature, list(self.signs)).any():
            return np.tile(outer, (len(nodes), 1))
        is_growing = np.isin(np.arange(len(tree)), nodes)
        limits = np.where(is_growing, (rates[nodes, None] + rates) / 2, rates)
        above, below = self._rivals(tree, schema, nodes) & (tree.count_above(is_growing) == 0)
        low = np.where(below, limits, outer[0]).max(axis=1, initial=outer[0])
        high = np.where(above, limits, outer[1]).min(axis=1, initial=outer[1])
        return np.stack((np.minimum(low, rates[nodes]), np.maximum(high, rates[nodes])), axis=1)

    def _rivals(self, tree: Tree, schema: Schema, nodes: Ints) -> Mask:
        """[side, place in `nodes`, node]: whether the node's rate must be no lower, and no higher."""
        boxes = Boxes(tree, schema)
        everywhere = boxes.everywhere()
        apart = np.zeros((len(nodes), len(tree)), np.int64)  # the columns in which two boxes do not meet
        sides = np.zeros((2, *apart.shape), np.bool_)
        for column in np.unique(tree.feature[~tree.is_leaf]).tolist():
            sets = [box.get(column, EVERY_CELL) for box in everywhere]
            places = {cells: place for place, cells in enumerate(dict.fromkeys(sets))}
            by_node = np.array([places[cells] for cells in sets])
            own, by_growing = np.unique(by_node[nodes], return_inverse=True)
            pairs = list(product(np.array(list(places), object)[own], places))
            pick = by_growing[:, None] * len(places) + by_node
            is_apart = np.array([not first & second for first, second in pairs])[pick]
            apart += is_apart
            if sign := self.signs.get(column):
                sides[int(sign < 0)] |= (
                    is_apart & np.array([boxes.rises(column, *pair) for pair in pairs])[pick]
                )
                sides[int(sign > 0)] |= (
                    is_apart & np.array([boxes.rises(column, *pair[::-1]) for pair in pairs])[pick]
                )
        return sides & (apart == 1)


def _require_order(column: Column) -> None:
    if has_order(column):
        return
    words = f"The column {column.name!r} has no order, so it cannot have a direction."
    if column.kind == Kind.CATEGORICAL:
        raise Refusal(f"{words} Give its categories one with ", Option("orders", None, column.name), ".")
    raise Refusal(words)


def _event(problem: Problem, growth: Growth, training: Ints) -> int | None:
    target = problem.target
    if target.regression:
        return None
    if growth.monotone_class is not None:
        return target.position_of(growth.monotone_class)
    counts = np.bincount(problem.y[training].astype(np.int64), problem.weights(training), len(target.classes))
    if (rarer := target.rarer_of_two(counts)) is None:
        raise Refusal(
            f"A direction is about the rate of one class, but the target {target.name!r} has no event. ",
            "Choose one with ",
            Option("event"),
            ".",
        )
    return rarer


def with_event(growth: Growth, problem: Problem, training: Ints, event: str | None) -> Growth:
    """With the directions tied to this class or else the rarer, so that every fold means the same one."""
    growth = replace(growth, monotone_class=event if growth.monotone else None)
    position = Directions.of(problem, growth, training).event
    return replace(growth, monotone_class=None if position is None else problem.target.classes[position])
