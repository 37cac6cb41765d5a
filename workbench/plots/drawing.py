"""What a plot shows, as plain values. From one Drawing come the picture, the read-out and the CSV."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from learners.export import csv_bytes
from learners.support import ERROR, MSE, figure, shown

LINE, DASHED, BARS, POINTS, LEVEL = "line", "dashed", "bars", "points", "level"


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Any
    y: Any
    colour: Any  # a QColor, or a role of the theme such as "muted"
    kind: str = LINE
    margin: Any = None  # either side of y: a band round a line, or a whisker on a bar
    base: Any = 0  # of stacked bars
    width: float = 0.8  # of bars, in x; of points, a tenth of their size in pixels
    shift: float = 0  # of bars that stand side by side
    symbol: str = "o"
    in_legend: bool = True
    values: Any = None  # the figures behind y, where y has been rescaled to share the axis


def _rooted(series: Series) -> Series:
    y = shown(series.y, MSE)
    margin = None if series.margin is None else shown(series.y + series.margin, MSE) - y
    return replace(series, y=y, margin=margin)


@dataclass(frozen=True, eq=False)
class Drawing:
    series: list[Series]
    x_label: str
    y_label: str
    measure: str = ""  # how the figures on the vertical axis are written
    names: dict[float, str] = field(default_factory=dict)  # ticks in words, in place of numbers
    logarithmic: bool = False  # across
    sideways: bool = False  # bars lie along the bottom axis
    from_zero: bool = True
    top: float | None = None

    def __post_init__(self) -> None:
        if self.measure == MSE:  # which is drawn as its root
            object.__setattr__(self, "series", [_rooted(one) for one in self.series])
            object.__setattr__(self, "top", self.top and shown(self.top, MSE))
            object.__setattr__(self, "measure", "")

    def across(self, x: Any) -> Any:
        return np.log10(x) if self.logarithmic else np.asarray(x, np.float64)

    def x_range(self) -> tuple[float, float]:
        reach = max((one.width / 2 + abs(one.shift) for one in self.series if one.kind == BARS), default=0)
        x = self.across(np.concatenate([np.ravel(one.x) for one in self.series if one.kind != LEVEL]))
        low, high = np.nanmin(x) - reach, np.nanmax(x) + reach
        pad = 0.03 * (high - low) or 0.3
        return float(low - pad), float(high + pad)

    def y_ticks(self) -> list[float]:
        ends = [
            np.ravel(one.y + one.base + sign * (0 if one.margin is None else one.margin))
            for one in self.series
            for sign in (-1, 1)
        ]
        y = np.concatenate([*ends, [0.0] * self.from_zero])
        y = y[np.isfinite(y)] if np.isfinite(y).any() else np.zeros(1)
        shallow = (
            y.min() < 0 and self.from_zero and not any((np.asarray(one.y) < 0).any() for one in self.series)
        )
        top = y.max() + 0.04 * np.ptp(y)
        if self.measure == ERROR and y.max() <= 1:  # headroom must not take a share's axis past 100%
            top = min(top, 1.0)
        return round_ticks(0 if shallow else y.min(), self.top or top)

    def x_ticks(self, pixels: int) -> list[tuple[float, str]]:
        low, high = self.x_range()
        if self.names:
            stride = (
                1
                if self.sideways
                else int(len(self.names) * (8 + 7 * max(map(len, self.names.values()))) / max(pixels, 1)) + 1
            )
            return list(self.names.items())[::stride]
        if not self.logarithmic:
            counts = all(np.asarray(one.x).dtype.kind == "i" for one in self.series if one.kind != LEVEL)
            return [
                (tick, tick_text(tick))
                for tick in round_ticks(low, high, max(pixels // 55, 3))
                if low <= tick <= high and not (counts and tick % 1)
            ]
        factors: tuple[int, ...] = (1, 2, 5) if (high - low) * 105 < pixels else (1,)
        if 0.4 < high - low < 1 and pixels > 200:  # so short a scale would have only two or three ticks
            factors = (1, 2, 3, 4, 5, 7)
        sizes = [factor * 10.0**power for power in range(int(low) - 1, int(high) + 1) for factor in factors]
        return [(float(np.log10(size)), tick_text(size)) for size in sizes if low <= np.log10(size) <= high]

    def read_out(self, x: float) -> str:
        """Every series' value at the point nearest to this place across."""
        plotted = [
            one for one in self.series if one.kind != LEVEL and len(one.x) and one.in_legend
        ] or self.series[:1]
        nearest = min(
            (one.x[np.nanargmin(np.abs(self.across(one.x) - x))] for one in plotted),
            key=lambda at: abs(self.across(at) - x),
        )
        lines = [self.names.get(nearest) or f"{self.x_label.split(' · ')[0]}: {tick_text(nearest)}"]
        for one in plotted[:8]:
            for at in np.flatnonzero(np.asarray(one.x) == nearest)[:1]:
                value = self._written(one.y[at]) if one.values is None else figure(one.values[at])
                lines.append(
                    f"{one.name} {value}"
                    + ("" if one.margin is None else f" ± {self._written(one.margin[at])}")
                )
        return "\n".join(lines)

    def _written(self, value: float) -> str:
        return f"{value:.1%}" if self.measure == ERROR else figure(value) if value % 1 else f"{value:,.0f}"

    def csv(self) -> bytes:
        rows = []
        for one in self.series:
            y = np.ravel(one.y if one.values is None else one.values).tolist()
            x = [None] if one.kind == LEVEL else [self.names.get(at, at) for at in np.ravel(one.x).tolist()]
            margins = [None] * len(y) if one.margin is None else np.ravel(one.margin).tolist()
            rows += [(one.name, *cells) for cells in zip(x, y, margins, strict=True)]
        return csv_bytes(["series", self.x_label.split(" · ")[0], self.y_label, "margin"], rows)


def round_ticks(low: float, high: float, most: int = 5) -> list[float]:
    """Round values that cover the range."""
    span = high - low or abs(low) or 1.0
    decade = 10 ** np.floor(np.log10(span / most))
    step = next(decade * factor for factor in (1, 2, 2.5, 5, 10) if span / (decade * factor) <= most + 1e-9)
    return (
        np.arange(np.floor(low / step + 1e-9), np.ceil((low + span) / step - 1e-9) + 1) * step + 0.0
    ).tolist()


def tick_text(value: float, measure: str = "") -> str:
    if measure == ERROR:
        return f"{round(100 * value, 6):g}%"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.4g}"
