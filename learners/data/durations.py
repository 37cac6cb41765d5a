"""Durations as seconds, whatever unit they are stored in."""

import numpy as np
from numpy.typing import NDArray

from learners.support.arrays import Floats


def duration_seconds(durations: NDArray[np.timedelta64]) -> Floats:
    """With NaN for a gap."""
    second = np.timedelta64(1, "s")
    # Past 104 days a count of nanoseconds outgrows a float, and rounds unlike the same microseconds.
    microseconds = durations.astype("timedelta64[us]")
    return np.where(microseconds == durations, microseconds / second, durations / second)
