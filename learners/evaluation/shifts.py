"""Whether shares, rates and means differ between two samples by more than chance."""

import numpy as np

from learners.support.arrays import Floats


def psi(then: Floats, now: Floats) -> float:
    """The population stability index of two sets of row counts. An empty group takes half a row."""
    met = (then > 0) | (now > 0)
    p, q = (np.where(rows > 0, rows, 0.5)[met] / rows.sum() for rows in (then, now))
    return float((q - p) @ np.log(q / p))


def psi_p_value(index: float, groups: int, rows_then: float, rows_now: float) -> float:
    """Between samples of one population, PSI over (1/n + 1/m) is close to χ²."""
    from scipy.special import chdtrc

    return float(chdtrc(max(groups - 1, 1), index / (1 / rows_then + 1 / rows_now)))


def rate_p_values(rates: Floats, rows: Floats) -> Floats:
    """The G-test with Yates's correction, which holds for rare events. Arguments are [sample, group]."""
    from scipy.special import chdtrc, rel_entr

    with np.errstate(divide="ignore", invalid="ignore"):
        events = rates * rows
        expected = rows * events.sum(axis=0) / rows.sum(axis=0)
        events -= np.clip(events - expected, -0.5, 0.5)
        others = (np.maximum(rows - count, 0) for count in (events, expected))
        statistic = 2 * (rel_entr(events, expected) + rel_entr(*others)).sum(axis=0)
    return np.where(np.isfinite(statistic), chdtrc(1, np.maximum(statistic, 0)), 1)


def mean_p_values(means: Floats, variances: Floats, rows: Floats) -> Floats:
    """Welch's t-test. Arguments are [sample, group].

    A small sample of a skewed target often misses its tail, so neither variance may be below the pooled one.
    """
    from scipy.special import stdtr

    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = (variances * rows).sum(axis=0) / (rows.sum(axis=0) - 2)
        parts = np.maximum(variances * rows / (rows - 1), pooled) / rows
        gap = np.abs(means[1] - means[0])
        freedom = parts.sum(axis=0) ** 2 / (parts**2 / (rows - 1)).sum(axis=0)
        p_values = 2 * stdtr(np.nan_to_num(freedom, nan=1), -gap / np.sqrt(parts.sum(axis=0)))
    differ = gap > 1e-9 * np.abs(means).max(axis=0)
    return np.where((rows >= 2).all(axis=0) & differ, p_values, 1)
