"""The array types, in one place."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]


def ratio(top: Floats, bottom: Floats | float) -> Floats:
    """NaN where the bottom is not above 0."""
    return top / np.where(np.greater(bottom, 0), bottom, np.nan)
