"""Where between two neighbouring values a threshold goes."""

import numpy as np

from learners.support.arrays import Floats

_POWERS = np.array([float(10**power) for power in range(23)])  # those that a float holds exactly


def midpoints(below: Floats, above: Floats) -> Floats:
    """Thresholds with below ≤ t < above, all finite. Where `above` is missing, t is infinity."""
    with np.errstate(all="ignore"):
        middle = below / 2 + above / 2
        # Fifteen digits turn 0.15000000000000002 into the 0.15 that a reader expects.
        scale = _POWERS[np.fmin(np.fmax(14 - np.floor(np.log10(np.abs(middle))), 0), 22).astype(np.int64)]
        threshold = np.round(middle * scale) / scale
        awkward = np.flatnonzero(~(np.isfinite(threshold) & (below <= threshold) & (threshold < above)))
        low, high = below[awkward], above[awkward]
        threshold[awkward] = np.nextafter(high, -np.inf)
        for candidate in (np.where(np.isinf(high), 0, high - 1), low, middle[awkward]):
            fits = np.isfinite(candidate) & (low <= candidate) & (candidate < high)
            threshold[awkward[fits]] = candidate[fits]
    return np.where(np.isnan(above), np.inf, threshold)


def snapped(thresholds: Floats, values: Floats) -> Floats:
    """C4.5's thresholds: each moved down to the nearest of the training values."""
    in_order = np.sort(values)
    nearest = in_order[np.searchsorted(in_order, thresholds, side="right") - 1]
    return np.where(np.isfinite(thresholds) & np.isfinite(nearest), nearest, thresholds)
