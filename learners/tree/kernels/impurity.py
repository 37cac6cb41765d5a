"""Impurity, as a sum over rows. A split's gain is its branches' purity less the node's."""

import math

from learners.support.arrays import Floats
from learners.support.compiled import subroutine
from learners.tree.kernels.buffers import ENTROPY, KNOWN, LEFT, MISCLASSIFIED, RIGHT

# Most splits leave the misclassification rate as it was. A trace of Gini breaks those ties;
# without it the first candidate would win, and the tree would peel off one row at a time.
_GINI_TRACE = 1e-6


@subroutine
def times_log(x: float, n_log_n: Floats) -> float:
    whole = int(x)
    if whole == x and 0 <= whole < len(n_log_n):
        return n_log_n[whole]
    return x * math.log2(x) if x > 0 else 0.0


@subroutine
def purity(sums: Floats, width: int, impurity: int, n_log_n: Floats) -> float:
    weight = sums[width]
    total = 0.0
    if impurity == ENTROPY:
        for index in range(width):
            total += times_log(sums[index], n_log_n)
        return total - times_log(weight, n_log_n)
    if weight <= 0:
        return 0.0
    largest = 0.0
    for index in range(width):
        total += sums[index] * sums[index]
        if sums[index] > largest:
            largest = sums[index]
    if impurity == MISCLASSIFIED:
        return largest + _GINI_TRACE * total / weight
    return total / weight


@subroutine
def purity_of_halves(sums: Floats, width: int, impurity: int, n_log_n: Floats) -> float:
    """The purity of a two-way split: that of sums[LEFT] and that of the rest of sums[KNOWN]."""
    for index in range(width + 1):
        sums[RIGHT, index] = sums[KNOWN, index] - sums[LEFT, index]
    return purity(sums[LEFT], width, impurity, n_log_n) + purity(sums[RIGHT], width, impurity, n_log_n)


@subroutine
def add_row(sums: Floats, width: int, regression: bool, y_value: float, weight: float, moment: float) -> None:
    if regression:
        sums[0] += moment
    else:
        sums[int(y_value)] += weight
    sums[width] += weight


@subroutine
def clear(sums: Floats) -> None:
    for index in range(len(sums)):
        sums[index] = 0.0
