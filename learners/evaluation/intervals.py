"""95% intervals."""

import math

import numpy as np

from learners.support import wording
from learners.support.arrays import Floats

Z_95 = 1.959964


def wilson_limits(shares: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """For proportions. Unlike the normal interval, it stays honest for few rows and rare events."""
    spread = Z_95 * np.sqrt(np.maximum(shares * (1 - shares), 0) * rows + Z_95**2 / 4)
    centre, scale = shares * rows + Z_95**2 / 2, rows + Z_95**2
    return np.maximum((centre - spread) / scale, 0), np.minimum((centre + spread) / scale, 1)


def wilson(share: float, rows: float) -> tuple[float, float]:
    low, high = wilson_limits(np.array(share), np.array(rows))
    return float(low), float(high)


def mean_margin(variances: Floats, rows: Floats) -> Floats:
    """Half of Student's interval for the mean of so many rows, whose variance has that divisor."""
    from scipy.special import stdtrit

    freedom = np.where(rows > 1, rows - 1, np.nan)
    margins: Floats = stdtrit(freedom, 0.975) * np.sqrt(variances / freedom)
    return margins


def from_losses(losses: Floats, weights: Floats, measure: str) -> tuple[float, float]:
    """For the mean of the rows' losses. Unequal weights count as fewer rows."""
    mean = float(weights @ losses / weights.sum())
    if measure == wording.ERROR:
        return wilson(mean, float(weights.sum() ** 2 / (weights @ weights)))
    spread = Z_95 * float(np.linalg.norm(weights * (losses - mean)) / weights.sum())
    return max(mean - spread, 0), mean + spread


def resampled_error(values: Floats, tested_to_trained: float) -> float:
    """The standard error of the mean over folds, with Nadeau and Bengio's allowance for shared rows."""
    return math.sqrt((1 / len(values) + tested_to_trained) * values.var(ddof=1))


def auc_margin(auc: float, events: float, others: float) -> float:
    """Half the width of the interval, by Hanley and McNeil's formula, given the rows of each kind."""
    spread = auc * (1 - auc)
    spread += max(events - 1, 0) * (auc / (2 - auc) - auc**2) + max(others - 1, 0) * (
        2 * auc**2 / (1 + auc) - auc**2
    )
    return Z_95 * math.sqrt(max(spread, 0) / (events * others))
