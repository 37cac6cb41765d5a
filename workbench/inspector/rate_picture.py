"""Drawing a column's profile: the rates above, the row counts below, and the missing values at the right."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from learners.analysis import Profile, branch_by_bar, rate_subject
from learners.export import readable_name
from learners.study import TreeState
from learners.tree import Split
from workbench.controls import theme

_TITLE, _CROSSES, _AXIS = 16.0, 18.0, 17.0  # heights
_LEFT, _MISSING = 46.0, 52.0  # widths
_RATE_SHARE = 0.66  # of the height that the two panels have
_MOST_BARS = 400  # more categories than this are drawn at even steps
_MOST_CLASSES = 12
_FEW_ROWS = 10  # a rate of fewer is drawn faintly
_CENTRED, _RIGHT = Qt.AlignmentFlag.AlignCenter, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def _short(value: float) -> str:
    """For an axis, which has room for about six characters."""
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if size <= abs(value) < 1e12:
            return f"{value / (1e3 if letter == 'k' else size):.3g}{letter}"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e4 else f"{value:.3g}"


class RatePicture:
    def __init__(self, state: TreeState, profile: Profile, widget: QWidget) -> None:
        self.state, self.profile, self._widget = state, profile, widget
        ruler, self._rows, self._rates = profile.ruler, profile.bars.rows, profile.bars.rates
        self._edges = [ruler.place_of(one) for one in ruler.limits.tolist()] if ruler else []
        self._edges = self._edges or (np.arange(max(len(profile.codes), 1) + 1) - 0.5).tolist()
        self._count = len(self._rows) - 1
        self._drawn = range(0, self._count, self._count // _MOST_BARS + 1)
        self._is_mix = not state.target.regression and state.event is None
        self._classes = np.sort(np.argsort(-profile.bars.sums[:, 2:].sum(axis=0))[:_MOST_CLASSES]).tolist()
        self._low, self._high = self._rate_range()

    def _rate_range(self) -> tuple[float, float]:
        known = self._rates[np.isfinite(self._rates)]
        if self._is_mix or not len(known):
            return 0, 1
        low, high = float(known.min()), float(known.max())
        if self.state.target.regression:
            return (low, high) if low < high else (low - 1, high + 1)
        step = 10.0 ** math.floor(math.log10(high)) if 0 < high < 1 else 1
        return 0, math.ceil(high / step) * step or 1

    @property
    def _area(self) -> QRectF:
        """Of the known values, over both panels."""
        right = _MISSING if self.profile.has_missing else 10
        return QRectF(self._widget.rect()).adjusted(_LEFT, _TITLE + _CROSSES + 4, -right, -_AXIS)

    def _x(self, place: float) -> float:
        area, low, high = self._area, self._edges[0], self._edges[-1]
        return area.left() + area.width() * min(max((place - low) / (high - low), 0), 1)

    def _y(self, rate: float) -> float:
        area, share = self._area, (rate - self._low) / (self._high - self._low)
        return area.top() + (area.height() * _RATE_SHARE - 12) * (1 - min(max(share, 0), 1))

    def x_of_cut(self, cut: float) -> float:
        return self._x(self.profile.ruler.place_of(cut) if self.profile.ruler else cut + 0.5)

    def is_over_values(self, point: QPointF) -> bool:
        return self._area.left() <= point.x() <= self._area.right()

    def is_on_crosses(self, point: QPointF) -> bool:
        return point.y() < _TITLE + _CROSSES

    def _span(self, bar: int) -> tuple[float, float]:
        if bar == self._count:
            return self._area.right() + 16, self._area.right() + _MISSING - 14
        return self._x(self._edges[bar]), self._x(self._edges[min(bar + self._drawn.step, self._count)])

    def paint(self, painter: QPainter, split: Split, cuts: list[float] | None, chosen: int | None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(11))
        self._scales(painter)
        for bar in (*self._drawn, self._count):
            if self._rows[bar] > 0:
                self._bar(painter, bar)
        self._branches(painter, split, cuts)
        for at, cut in enumerate(cuts or ()):
            self._cut(painter, self.x_of_cut(cut), at == chosen)

    def _write(self, painter: QPainter, box: QRectF, text: str, flags: Qt.AlignmentFlag = _CENTRED) -> None:
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, flags, "" if shown == "…" else shown)

    def _ticks(self) -> list[tuple[float, float, str]]:
        """The middle, the room and the text of each."""
        ruler, column, width = self.profile.ruler, self.profile.column, self._area.width()
        if ruler is None:
            spans = map(self._span, range(self._count if width > 22 * self._count else 0))
            return [
                ((left + right) / 2, right - left - 2, name)
                for (left, right), name in zip(spans, self.profile.names, strict=False)
            ]
        longest = max((len(column.show(value)) for value in ruler.ticks(8).tolist()), default=1)
        room = 7.0 * longest + 20
        values = ruler.ticks(max(width / room, 1)).tolist()
        inside = [value for value in values if self._edges[0] <= value <= self._edges[-1]]
        inside = [value for value in inside if self._x(value) + room / 2 - 14 < self._area.right()]
        return [(self._x(value), room, column.show(value)) for value in inside]

    def _scales(self, painter: QPainter) -> None:
        colours, area, width = theme.colours, self._area, self._widget.width()
        painter.setPen(QColor(colours.text))
        title = f"{rate_subject(self.state)} by {readable_name(self.profile.column)}, in training"
        painter.setFont(theme.font(12, bold=True))
        self._write(
            painter, QRectF(2, 0, width - 4, _TITLE), title[0].upper() + title[1:], Qt.AlignmentFlag.AlignLeft
        )
        painter.setFont(theme.font(11))
        levels = [
            (self._y(rate), _short(rate) if self.state.target.regression else f"{100 * rate:.3g}%")
            for rate in (self._low, (self._low + self._high) / 2, self._high)
        ]
        levels += [(area.top() + area.height() * _RATE_SHARE + 2, _short(round(self._rows.max())))]
        painter.setPen(QColor(colours.muted))
        for y, text in (*levels, (area.bottom(), "rows")):
            painter.fillRect(QRectF(_LEFT, y, width - _LEFT - 6, 1), QColor(colours.grid))
            painter.drawText(QRectF(0, y - 7, _LEFT - 4, 14), _RIGHT, text)
        ticks = self._ticks()
        if self.profile.has_missing:
            ticks.append((sum(self._span(self._count)) / 2, _MISSING, "missing"))
        for x, room, text in ticks:
            self._write(painter, QRectF(x - room / 2, area.bottom() + 1, room, _AXIS - 1), text)

    def _bar(self, painter: QPainter, bar: int) -> None:
        area, (left, right) = self._area, self._span(bar)
        middle, width = (left + right) / 2, max(min(right - left - 1.5, 44), 1)
        height = max((area.height() * (1 - _RATE_SHARE) - 2) * self._rows[bar] / self._rows.max(), 1)
        painter.fillRect(
            QRectF(middle - width / 2, area.bottom(), width, -height), QColor(theme.colours.edge)
        )
        rates = np.nan_to_num(self._rates[bar])
        painter.setOpacity(1 if self._rows[bar] >= min(_FEW_ROWS, self._rows.max()) else 0.35)
        if self._is_mix:
            tops = np.cumsum([0, *rates[self._classes]]).tolist()
            for label, (low, high) in zip(self._classes, pairwise(tops), strict=True):
                box = QRectF(middle - width / 2, self._y(high), width, self._y(low) - self._y(high))
                painter.fillRect(box, theme.class_colour(label))
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.class_colour(0))
            painter.drawEllipse(QPointF(middle, self._y(rates[0])), 3.5, 3.5)
        painter.setOpacity(1)

    def _stretches(self, split: Split, cuts: list[float] | None) -> list[tuple[float, float, int]]:
        """The left, the right and the branch of each stretch of the chart."""
        area = self._area
        if self.profile.ruler:
            ends = pairwise([area.left(), *map(self.x_of_cut, cuts or ()), area.right()])
            found = [(left, right, branch) for branch, (left, right) in enumerate(ends)]
        else:
            found, branches = [], branch_by_bar(self.profile, split)
            for bar in self._drawn:
                left, right = self._span(bar)
                if found and found[-1][2] == branches[bar]:
                    left = found.pop()[0]
                found.append((left, right, branches[bar]))
        if self.profile.has_missing and split.gap_branch is not None:
            found.append((*self._span(self._count), split.gap_branch))
        return found

    def _branches(self, painter: QPainter, split: Split, cuts: list[float] | None) -> None:
        """Each branch's number, and its rate as a level line."""
        rates = self.profile.branches(split)[0].rates[:, 0]
        for left, right, branch in self._stretches(split, cuts):
            painter.setPen(QPen(QColor(theme.colours.text), 1.5))
            if not self._is_mix and math.isfinite(rates[branch]):
                painter.drawLine(
                    QPointF(left, self._y(rates[branch])), QPointF(right, self._y(rates[branch]))
                )
            if right - left > (20 if cuts else 9):
                painter.drawText(QRectF(left, _TITLE, right - left, _CROSSES), _CENTRED, str(branch + 1))

    def _cut(self, painter: QPainter, x: float, chosen: bool) -> None:
        accent, card = QColor(theme.colours.accent), QColor(theme.colours.card)
        centre = QPointF(x, _TITLE + _CROSSES / 2)
        painter.setPen(QPen(accent, 2.5 if chosen else 1.5))
        painter.drawLine(centre, QPointF(x, self._area.bottom()))
        painter.setPen(QPen(accent, 1.2))
        painter.setBrush(accent if chosen else card)
        painter.drawEllipse(centre, 6.5, 6.5)
        painter.setPen(QPen(card if chosen else accent, 1.4))
        for slope in (-2.5, 2.5):
            painter.drawLine(centre - QPointF(2.5, slope), centre + QPointF(2.5, slope))
