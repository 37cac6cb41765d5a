"""The shortest decimal of a 32-bit float, found without writing it out."""

import math

import numpy as np
from numpy.typing import NDArray

from learners.support.arrays import Floats
from learners.support.compiled import kernel

# Within this range, nine digits need only powers of ten that a double holds exactly.
_SMALLEST, _LARGEST = 1e-12, 2.0**24
_POWERS = np.array([float(10**exponent) for exponent in range(23)])


@kernel
def shortest_decimals(narrow: NDArray[np.float32], decimals: Floats) -> None:
    """Fill `decimals`, leaving NaN for a value that is very large or very small."""
    for index in range(len(narrow)):
        value = np.float64(narrow[index])
        size = abs(value)
        decimals[index] = value if size == 0 else np.nan
        if _SMALLEST < size < _LARGEST:
            # No two decimals of six digits share a float, so shorter ones need no turn of their own.
            for places in range(max(5 - math.floor(math.log10(size)), 0), len(_POWERS)):
                rounded = np.rint(value * _POWERS[places]) / _POWERS[places]
                if np.float32(rounded) == narrow[index]:
                    decimals[index] = rounded
                    break
