"""The scale along which a number or date is drawn, and the round values to which a dragged cut snaps."""

import math
from dataclasses import dataclass

import numpy as np

from learners.data.schema import DAY, Column, Kind
from learners.support.arrays import Floats

_MOST_BARS = 32
_MOST_STOPS = 70
_OUTLYING = 0.005  # of the rows at each end, which join the outermost bars
_MOST_SPREADS = 5  # interquartile ranges by which the scale may pass a quartile
_SPANS_OF_TIME = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, DAY, 2 * DAY, 7 * DAY)
_MONTHS = (1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12000)
_LARGEST = 1e290  # which leaves room for arithmetic
_FINEST = 1e-12  # of the values' size


@dataclass(frozen=True, eq=False)
class Ruler:
    column: Column
    low: float
    high: float
    unit: float  # 1 for whole numbers, a day for whole dates, and otherwise 0
    least: float  # of all the values, including those that lie beyond the scale
    greatest: float

    def round_values(self, most: float) -> Floats:
        """About this many at most, evenly spaced, from below `low` to at least `high`."""
        step = max((self.high - self.low + self.unit) / most, self.unit, 1 / _LARGEST)
        is_date = self.column.kind == Kind.DATE
        if is_date and step > _SPANS_OF_TIME[-1]:
            return self._month_ends(next((one for one in _MONTHS if one * 31 * DAY >= step), _MONTHS[-1]))
        digits = 1 - math.floor(math.log10(step))
        steps = [one * 10.0 ** (1 - digits) for one in (1, 2, 5, 10)]
        if (is_date or self.column.is_time) and 1 <= step <= _SPANS_OF_TIME[-1]:
            steps, digits = list(_SPANS_OF_TIME), 0
        step = next(one for one in steps if one >= step * (1 - 1e-9))
        multiples = range(math.floor((self.low - self.unit) / step), math.ceil(self.high / step) + 1)
        return np.array([round(multiple * step, digits) for multiple in multiples], np.float64)

    def ticks(self, most: float) -> Floats:
        """The round values that lie among the column's own."""
        values = self.round_values(most)
        return values[(self.least <= values) & (values <= self.greatest)]

    def _month_ends(self, step: int) -> Floats:
        first, last = (
            np.array([self.low, self.high]).astype("datetime64[s]").astype("datetime64[M]").view("i8")
        )
        starts = np.arange(first // step * step, last + step + 1, step).astype("datetime64[M]")
        return starts.astype("datetime64[s]").astype(np.float64) - self.unit

    @property
    def limits(self) -> Floats:
        """The bars lie between these, and include their upper limits."""
        return self.round_values(_MOST_BARS)

    def place_of(self, threshold: float) -> float:
        """Where a cut is drawn. Among whole values, that is halfway between two."""
        return (threshold // self.unit + 0.5) * self.unit if self.unit else threshold

    @property
    def stops(self) -> Floats:
        """The round thresholds that leave some values on each side."""
        stops = self.ticks(_MOST_STOPS)
        return stops[stops < self.greatest]


def ruler_for(column: Column, distinct: Floats, sample: Floats) -> Ruler:
    """`distinct` are the known values, and `sample` their quantiles. Both are sorted."""
    distinct, sample = distinct[np.abs(distinct) < _LARGEST], sample[np.abs(sample) < _LARGEST]
    if not len(sample):
        distinct = sample = np.zeros(1)
    least, greatest = float(distinct[0]), float(distinct[-1])
    low, lower, upper, high = np.quantile(
        sample, [_OUTLYING, 0.25, 0.75, 1 - _OUTLYING], method="nearest"
    ).tolist()
    if lower < upper and len(distinct) > _MOST_BARS:  # a long tail would squeeze most rows into one bar
        reach = _MOST_SPREADS * (upper - lower)
        low, high = max(low, lower - reach), min(high, upper + reach)
    if low == high:
        low, high = least, greatest
    size = max(abs(low), abs(high))
    unit = float(DAY) if column.kind == Kind.DATE else 1.0
    if (distinct % unit).any() or unit < _FINEST * size:
        unit = 0.0
        high = max(high, low + _MOST_STOPS * _FINEST * size) if low < high else low + max(size, 1) * 1e-6
    return Ruler(column, low, high, unit, least, greatest)
