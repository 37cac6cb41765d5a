"""Checking class weights and error costs, and turning them into arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from learners.support.arrays import Floats, Mask
from learners.support.errors import Refusal
from learners.support.settings import require_number
from learners.support.wording import listed


def _position(setting: str, label: object, classes: tuple[str, ...]) -> int:
    if str(label) not in classes:
        known = listed([repr(name) for name in classes], most=12)
        raise Refusal(f"{setting} name the class {str(label)!r}, but the classes are {known}.")
    return classes.index(str(label))


def balancing_weights(totals: Floats) -> Floats:
    present = totals > 0
    return np.where(present, totals.sum() / present.sum() / np.where(present, totals, 1), 1)


def class_weight_array(
    weights: Any, classes: tuple[str, ...], totals: Floats, zero: bool = False
) -> Floats | None:
    """Class weights from "balanced" or a mapping. `totals` is each class's weight in the training rows."""
    if weights is None:
        return None
    if isinstance(weights, str) and weights == "balanced":
        return balancing_weights(totals)
    if not isinstance(weights, Mapping):
        raise Refusal(f"The class weights must be 'balanced' or a weight for each class, not {weights!r}.")
    array = np.ones(len(classes))
    for label, weight in weights.items():
        require_number(f"The class weight of {label!r}", weight, zero=zero)
        array[_position("The class weights", label, classes)] = weight
    return array


def cost_matrix(costs: Any, classes: tuple[str, ...]) -> Floats | None:
    """The matrix [actual, predicted], from a square array or nested mappings. Other errors cost 1."""
    if costs is None:
        return None
    count = len(classes)
    if not isinstance(costs, Mapping):
        table = np.array(costs, dtype=object)
        if table.shape != (count, count):
            raise Refusal(f"The cost matrix must have {count} rows of {count} numbers: one for each class.")
        costs = {
            actual: dict(zip(classes, row, strict=True)) for actual, row in zip(classes, table, strict=True)
        }
    matrix = 1 - np.eye(count)
    for actual, row in costs.items():
        if not isinstance(row, Mapping):
            raise Refusal(f"The costs for {actual!r} must give a cost for each predicted class, not {row!r}.")
        for predicted, cost in row.items():
            require_number(f"The cost of predicting {predicted!r} for {actual!r}", cost)
            matrix[_position("The costs", actual, classes), _position("The costs", predicted, classes)] = cost
    for position, label in enumerate(classes):
        if matrix[position, position] != 0:
            raise Refusal(f"The cost of predicting {label!r} correctly must be 0.")
        if count > 1 and matrix[position].sum() == 0:
            raise Refusal(f"The costs of missing {label!r} are all 0. At least one must be above 0.")
    return None if np.array_equal(matrix, 1 - np.eye(count)) else matrix


def without_sway(costs: Floats | None, seen: Mask) -> Floats | None:
    """Keep classes that only the test rows have from changing the tree.

    Predicting one costs as much as the mean error, so it is never cheapest and moves no split weight.
    """
    if costs is None or seen.all() or np.count_nonzero(seen) < 2:
        return costs
    costs = costs.copy()
    costs[np.ix_(seen, ~seen)] = costs[np.ix_(seen, seen)].sum(axis=1, keepdims=True) / (seen.sum() - 1)
    return costs
