"""Where between two neighbouring values a threshold goes."""

import numpy as np

from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints, Mask
from learners.tree.growth import Growth
from learners.tree.problem import Problem

_POWERS = np.array([float(10**power) for power in range(23)])  # those that a float holds exactly
_DAY = 86_400.0
_SPANS_OF_TIME = (_DAY, 3600.0, 60.0, 1.0)
_NEAR = 0.25  # of the gap, on either side of its midpoint


def place_thresholds(
    problem: Problem, columns: Ints, low: Floats, high: Floats, growth: Growth, training: Ints
) -> Floats:
    """For each of these columns, a threshold between two neighbouring values."""
    thresholds = _midpoints(low, high)
    if growth.algorithm == "c45":
        for column in np.unique(columns).tolist():
            own = columns == column
            thresholds[own] = _snapped(thresholds[own], problem.values[column][training])
    if growth.rounds_thresholds:
        units, dates = resolutions(problem, columns, training), is_date(problem, columns)
        # Whole numbers up to 4 and from 7 are parted by "≤ 4", "≤ 5" or "≤ 6", whose middle is 5.
        middle, reach = thresholds - units / 2, np.maximum(_NEAR * high - _NEAR * low, units / 2)
        rounded = roundest(middle, middle - reach, middle + reach, units, dates)
        thresholds = np.where((low <= rounded) & (rounded < high), rounded, thresholds)
    return thresholds


def is_date(problem: Problem, columns: Ints) -> Mask:
    """Whether each column holds dates or times, whose round values are whole days, hours or minutes."""
    return np.array([one.kind == Kind.DATE or one.is_time for one in problem.schema], np.bool_)[columns]


def resolutions(problem: Problem, columns: Ints, training: Ints) -> Floats:
    """For each column, 1, a day or a minute if it has whole numbers, dates or times in training, or 0."""
    units = np.zeros(len(problem.schema))
    for column in np.unique(columns).tolist():
        described = problem.schema[column]
        unit = _DAY if described.kind == Kind.DATE else 60.0 if described.is_time else 1.0
        parts = (problem.values[column].take(rows) / unit for rows in (training[:64], training))
        units[column] = 0 if any((np.floor(part) < part).any() for part in parts) else unit
    return units[columns]


def roundest(near: Floats, least: Floats, most: Floats, units: Floats, dates: Mask) -> Floats:
    """The roundest numbers from `least` to `most` that are multiples of `units`, or NaN where there is none.

    A multiple of 10 is rounder than one of 5, and that than one of 1. Of several, the nearest is taken.
    """
    found = np.full(len(near), np.nan)
    with np.errstate(all="ignore"):
        for span in _SPANS_OF_TIME if dates.any() else ():
            candidate = _nearest_multiple(near, least, most, span, 1.0)
            found = np.where(dates & np.isnan(found) & (span >= units), candidate, found)
        open_ = np.flatnonzero(np.isnan(found) & (~dates | (units == 0)) & np.isfinite(most - least))
        power = np.ceil(np.log10(np.maximum(np.abs(least), np.abs(most))[open_]))
        for halvings in range(32):  # two for each digit of a float
            exponent = np.clip(np.nan_to_num(power) - (halvings + 1) // 2, -22, 22).astype(np.int64)
            top = (5.0 if halvings % 2 else 1.0) * _POWERS[np.maximum(exponent, 0)]
            bottom = _POWERS[np.maximum(-exponent, 0)]
            candidate = _nearest_multiple(near[open_], least[open_], most[open_], top, bottom)
            found[open_] = np.where(top / bottom >= units[open_], candidate, np.nan)
            power, open_ = power[np.isnan(found[open_])], open_[np.isnan(found[open_])]
            if not len(open_):
                break
    return found


def _nearest_multiple(
    near: Floats, least: Floats, most: Floats, top: Floats | float, bottom: Floats | float
) -> Floats:
    """Of the step top / bottom, which is kept as a fraction so that 3 tenths are exactly 0.3."""
    first, last = np.ceil(least * bottom / top), np.floor(most * bottom / top)
    steps = np.clip(np.floor(near * bottom / top + 0.5), first, last)
    return np.where(first <= last, steps * top / bottom + 0.0, np.nan)


def _midpoints(below: Floats, above: Floats) -> Floats:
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


def _snapped(thresholds: Floats, values: Floats) -> Floats:
    """C4.5's thresholds: each moved down to the nearest of the training values."""
    in_order = np.sort(values)
    nearest = in_order[np.searchsorted(in_order, thresholds, side="right") - 1]
    return np.where(np.isfinite(thresholds) & np.isfinite(nearest), nearest, thresholds)
