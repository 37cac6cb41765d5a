"""Fair selection: a split pays for the bits that pick it out from its column's other splits.

The more splits a column offers, the more its best one gains by chance. So columns compete on merit, which is
the gain less that charge. A split that cannot pay keeps a trace of its gain, and is taken only where no other
can pay either. A column of many levels has no such second chance.
"""

import math

from learners.support.compiled import subroutine
from learners.tree.kernels.buffers import (
    ENTROPY,
    NODE,
    SHARE,
    SQUARES,
    WEIGHT,
    GrowerParams,
    Scratch,
    Workspace,
)
from learners.tree.kernels.impurity import purity

_TRACE = 1e-3
_CHI_SQUARED_PER_BIT = 2 * math.log(2)


@subroutine
def price_of_a_bit(
    start: int, end: int, squares: float, space: Workspace, params: GrowerParams, scratch: Scratch
) -> float:
    """The gain that is worth one bit in this node. Uneven weights gain more by chance, so they pay more."""
    sums, width = scratch.sums[NODE], params.width
    unevenness = 1.0
    if not params.unit_weights:
        unevenness = 0.0
        for slot in range(start, end):
            unevenness += space.facts[WEIGHT, slot] ** 2 / (space.facts[SHARE, slot] * sums[width])
    if params.impurity == ENTROPY:
        return unevenness
    variance = squares / sums[width]
    if not params.regression:
        variance = (1 - purity(sums, width, SQUARES, params.n_log_n) / sums[width]) / (width - 1)
    return _CHI_SQUARED_PER_BIT * variance * unevenness


@subroutine
def grouping_bits(levels: int, moved: int) -> float:
    """The bits that say which of the levels form a group of this size, on either side."""
    ways = math.lgamma(levels + 1.0) - math.lgamma(moved + 1.0) - math.lgamma(levels - moved + 1.0)
    bits = ways / math.log(2) - 1
    return bits if bits > 1e-9 else 0.0


@subroutine
def merit_of(gain: float, charge: float) -> float:
    return gain - charge if charge == 0 or gain - charge > _TRACE * gain else _TRACE * gain


@subroutine
def gain_needed(merit: float, charge: float) -> float:
    """The gain at which a split with this charge has this merit."""
    return merit + charge if charge == 0 or merit + charge < merit / _TRACE else merit / _TRACE
