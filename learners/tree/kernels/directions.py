"""Keeping the columns' directions while growing.

A split on a column with a direction has its branches in that order, and the midpoint of their rates becomes a
bound for everything below each. No later split, on any column, may put a branch outside its bounds.
"""

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import subroutine
from learners.tree.kernels.buffers import (
    BOUNDS,
    END,
    HIGH,
    KNOWN,
    LEFT,
    LOW,
    NODE,
    RIGHT,
    START,
    WEIGHT,
    GrowerParams,
    Workspace,
    Y,
)

_ROUNDING = 1e-9


@subroutine
def rate_of_branch(branch: Floats, sums: Floats, params: GrowerParams) -> float:
    """The event's rate, or the mean less the node's, once the branch has its part of any shared rows."""
    width = params.width
    part = branch[width] / sums[KNOWN, width]
    events = total = 0.0
    for index in range(width):
        amount = (branch[index] + part * (sums[NODE, index] - sums[KNOWN, index])) / params.class_weights[
            index
        ]
        total += amount
        if index == params.event:
            events = amount
    return events / (part * sums[NODE, width] if params.regression else total)


@subroutine
def keeps_directions(sums: Floats, params: GrowerParams, in_order: bool) -> bool:
    """Whether the split into sums[LEFT] and the rest is allowed."""
    for index in range(params.width + 1):
        sums[RIGHT, index] = sums[KNOWN, index] - sums[LEFT, index]
    left, right = rate_of_branch(sums[LEFT], sums, params), rate_of_branch(sums[RIGHT], sums, params)
    low, high, direction = sums[BOUNDS, 0], sums[BOUNDS, 1], sums[BOUNDS, 2]
    return low <= left <= high and low <= right <= high and not (in_order and direction * (right - left) < 0)


@subroutine
def excess_limits(sums: Floats, params: GrowerParams, mean: float) -> tuple[float, float, float]:
    """For one running sum, a quick first check: a little wider than the bounds, as distances from its mean.

    The third is the sign that the left side's distance must not have.
    """
    if not params.directed or params.fractional:
        return -np.inf, np.inf, 0.0
    low, high, direction = sums[BOUNDS, 0], sums[BOUNDS, 1], sums[BOUNDS, 2]
    if not params.regression:
        if params.event == 0:
            low, high, direction = 1 - high, 1 - low, -direction
        low, high = max(low, 0.0), min(high, 1.0)
        odds = params.class_weights[0] / params.class_weights[1]
        low, high = low / (low + (1 - low) * odds), high / (high + (1 - high) * odds)
    slack = _ROUNDING * min(abs(low), abs(high), 1e300) + _ROUNDING * abs(mean)
    return low - mean - slack, high - mean + slack, direction


@subroutine
def _rate_of_child(child: Ints, space: Workspace, params: GrowerParams) -> float:
    events = total = 0.0
    for slot in range(child[START], child[END]):
        y_value, weight = space.facts[Y, slot], space.facts[WEIGHT, slot]
        if not params.regression:
            weight /= params.class_weights[int(y_value)]
            y_value = 1.0 if y_value == params.event else 0.0
        events += weight * y_value
        total += weight
    return events / total


@subroutine
def part_bounds(children: Ints, direction: int, space: Workspace, params: GrowerParams) -> None:
    """Put a bound between two children, which have their rows."""
    middle = (_rate_of_child(children[0], space, params) + _rate_of_child(children[1], space, params)) / 2
    children[0 if direction > 0 else 1].view(np.float64)[HIGH] = middle
    children[1 if direction > 0 else 0].view(np.float64)[LOW] = middle
