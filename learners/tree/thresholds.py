"""Where between two neighbouring values a threshold goes."""

import numpy as np

from learners.arrays import Floats
from learners.tree.kernels.buffers import SLOT_MASK
from learners.tree.presort import sorted_entries


def midpoints(below: Floats, above: Floats) -> Floats:
    """Thresholds with below ≤ t < above, all finite. Where `above` is missing, t is infinity."""
    with np.errstate(all="ignore"):
        middle = below / 2 + above / 2
        # Fifteen digits turn 0.15000000000000002 into the 0.15 that a reader expects.
        scale = 10.0 ** np.clip(14 - np.floor(np.log10(np.abs(middle))), 0, 22)
        rounded = np.round(middle * scale) / scale
        threshold = np.nextafter(above, -np.inf)
        for candidate in (np.where(np.isinf(above), 0, above - 1), below, middle, rounded):
            fits = np.isfinite(candidate) & (below <= candidate) & (candidate < above)
            threshold = np.where(fits, candidate, threshold)
    return np.where(np.isnan(above), np.inf, threshold)


def snapped(thresholds: Floats, values: Floats) -> Floats:
    """C4.5's thresholds: each moved down to the nearest of the training values."""
    in_order = values[sorted_entries(values, False, np.empty(len(values), np.int64)) & SLOT_MASK]
    nearest = in_order[np.searchsorted(in_order, thresholds, side="right") - 1]
    return np.where(np.isfinite(thresholds) & np.isfinite(nearest), nearest, thresholds)
