"""The table of segments: wrapped rules, a bar for each rate, and the line, which can be dragged."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from learners.export import one_line
from learners.support import Floats
from workbench.controls import theme
from workbench.controls.tables import RIGHT, Index, Table

NUMBER, NAME, RULE, ROWS, SHARE, RATE, INTERVAL = range(7)  # the columns that every table starts with
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_WRAPPED = _LEFT | Qt.TextFlag.TextWordWrap
_ROW_HEIGHT, _PADDING, _GRIP = 34, 6, 5
_KEPT_CELLS = 1000  # a rule is slow to write, and is measured and painted many times
_LEAST_WIDTHS = {NAME: 84, RULE: 340, INTERVAL: 150}


class Column(NamedTuple):
    heading: str
    text: Callable[[int], str]  # of the segment at a rank


class Bars(NamedTuple):
    values: Floats
    lows: Floats
    highs: Floats

    def span(self) -> tuple[float, float]:
        """From zero. An interval that reaches far beyond every bar runs off the end."""
        values = np.nan_to_num(self.values)
        least, most = values.min(initial=0), values.max(initial=0)
        low = max(np.nan_to_num(self.lows).min(initial=least), 1.5 * least)
        high = min(np.nan_to_num(self.highs).max(initial=most), 1.5 * most)
        return float(low), float(high if high > low else low + 1)


class _CellPainter(QStyledItemDelegate):
    def __init__(self, table: "SegmentTable") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, colours, rank, field = self._table, theme.colours, index.row(), index.column()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.highlight))
        elif rank < (table.line or 0):
            painter.fillRect(option.rect, theme.blend(colours.card, theme.class_colour(0), 0.09))
        painter.setPen(QColor(colours.grid))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        room = option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        if field == INTERVAL:
            self._paint_bar(painter, room, rank)
            return
        text = one_line(table.cells.text(rank, field))
        painter.setPen(QColor(colours.text))
        painter.setFont(theme.font(12 if field in (NAME, RULE) else 13, bold=field == RATE))
        if field == NAME:
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room, _WRAPPED if field == RULE else _LEFT if field < RULE else RIGHT, text)

    def _paint_bar(self, painter: QPainter, room: QRect, rank: int) -> None:
        start, end = self._table.span
        figures = np.array([0, *(one[rank] for one in self._table.bars)])
        places = room.left() + room.width() * ((figures - start) / (end - start)).clip(0, 1)
        zero, value, low, high = places.tolist()
        middle = room.center().y() + 0.5
        if not np.isnan(value):
            painter.fillRect(QRectF(zero, middle - 7, value - zero, 14).normalized(), theme.class_colour(0))
        if not np.isnan(low + high):
            painter.setPen(QColor(theme.colours.text))
            painter.drawLine(QLineF(low, middle, high, middle))


class SegmentTable(Table):
    line_dragged = Signal(int)  # to below this many segments

    def __init__(self) -> None:
        super().__init__("Segments", row_height=_ROW_HEIGHT)
        self.line: int | None = None
        self.bars = Bars(np.empty(0), np.empty(0), np.empty(0))
        self.span = self.bars.span()
        self._dragging = False
        self.setItemDelegate(_CellPainter(self))
        self.setShowGrid(False)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)  # one rule can be taller than the table
        self.setMouseTracking(True)
        self.setStyleSheet("QTableView { border: none }")
        self.horizontalHeader().setSectionsClickable(False)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.horizontalHeader().sectionResized.connect(self._follow_width)

    def show_segments(self, columns: Sequence[Column], bars: Bars) -> None:
        top = self.rowAt(0)
        self.bars, self.span = bars, bars.span()
        self.cells.show(
            [one.heading for one in columns],
            len(bars.values),
            lru_cache(_KEPT_CELLS)(lambda rank, field: columns[field].text(rank)),
            numeric=set(range(ROWS, len(columns))) - {INTERVAL},
        )
        self._fit_figures()
        self._fit_rule()
        self._scroll_to_rank(min(top, self.cells.rows - 1), self.ScrollHint.PositionAtTop)

    def show_line(self, line: int | None) -> None:
        self.line = line
        self.viewport().update()

    def scroll_to_line(self) -> None:
        if self.line is None or self._dragging:
            return
        if not _ROW_HEIGHT <= self.height_of_line(self.line) <= self.viewport().height() - _ROW_HEIGHT:
            self._scroll_to_rank(max(self.line - 1, 0), self.ScrollHint.PositionAtCenter)

    def _scroll_to_rank(self, rank: int, hint: Table.ScrollHint) -> None:
        across = self.horizontalScrollBar().value()
        for _ in range(2):  # the rows that come into view grow, which moves this one
            self.updateGeometries()
            self.scrollTo(self.cells.index(rank, 0), hint)
        self.horizontalScrollBar().setValue(across)

    # Sizes

    def _fit_figures(self) -> None:
        cells, metrics = self.cells, QFontMetrics(theme.font(13, bold=True))
        ranks = {*range(min(cells.rows, 12)), cells.rows - 1}
        for field, heading in enumerate(cells.headers):
            if field != RULE:
                texts = max(metrics.horizontalAdvance(cells.text(rank, field)) for rank in ranks)
                title = self.fontMetrics().size(0, heading).width()
                width = max(max(texts, title) + 2 * _PADDING + 4, _LEAST_WIDTHS.get(field, 0))
                self.setColumnWidth(field, min(width, 200))

    def _fit_rule(self) -> None:
        """The rule takes the width that the other columns leave."""
        if self.cells.rows:
            others = self.horizontalHeader().length() - self.columnWidth(RULE)
            self.setColumnWidth(RULE, max(self.viewport().width() - others, _LEAST_WIDTHS[RULE]))
            self._fit_rows()

    def _follow_width(self, field: int) -> None:
        if field == RULE:
            self._fit_rows()

    def _fit_rows(self) -> None:
        """Only the rules in view are written and measured."""
        metrics = QFontMetrics(theme.font(12))
        room = QRect(0, 0, self.columnWidth(RULE) - 2 * _PADDING, 0)
        rank, filled = max(self.rowAt(0), 0), 0
        while rank < self.cells.rows and filled < self.viewport().height():
            rule = metrics.boundingRect(room, _WRAPPED, one_line(self.cells.text(rank, RULE)))
            self.setRowHeight(rank, max(rule.height() + _PADDING, _ROW_HEIGHT))
            filled += self.rowHeight(rank)
            rank += 1

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rule()

    # The line

    def height_of_line(self, line: int) -> int:
        """Where it would lie in the viewport."""
        if line < self.cells.rows:
            return self.rowViewportPosition(line)
        return self.rowViewportPosition(line - 1) + self.rowHeight(line - 1)

    def _handle(self, line: int) -> QRect:
        height = self.height_of_line(line)
        top = height - 8 if line else height  # so that the heading does not cover half of it
        return QRect(self.columnViewportPosition(NAME) - 6, top, 84, 16)

    def _is_on_line(self, event: QMouseEvent) -> bool:
        if self.line is None or not self.cells.rows:
            return False
        at = event.position().toPoint()
        return abs(at.y() - self.height_of_line(self.line)) <= _GRIP or self._handle(self.line).contains(at)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.line is None or not self.cells.rows:
            return
        accent, height = QColor(theme.colours.accent), self.height_of_line(self.line)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(accent, 2))
            painter.drawLine(0, height, self.viewport().width(), height)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(accent)
            painter.drawRoundedRect(self._handle(self.line), 8, 8)
            painter.setPen(QColor(theme.colours.on_accent))
            painter.setFont(theme.font(11, bold=True))
            painter.drawText(self._handle(self.line), Qt.AlignmentFlag.AlignCenter, "↕ the line")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragging = event.button() == Qt.MouseButton.LeftButton and self._is_on_line(event)
        if not self._dragging:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._drag_to(round(event.position().y()))
            return
        if self._is_on_line(event):
            self.viewport().setCursor(Qt.CursorShape.SplitVCursor)
        else:
            self.viewport().unsetCursor()
        super().mouseMoveEvent(event)

    def _drag_to(self, height: int) -> None:
        bottom, bar = self.viewport().height() - 1, self.verticalScrollBar()
        if not 0 <= height <= bottom:
            bar.setValue(bar.value() + (_ROW_HEIGHT if height > 0 else -_ROW_HEIGHT))
        rank = self.rowAt(min(max(height, 0), bottom))
        if rank < 0:
            self.line_dragged.emit(self.cells.rows)
        else:
            self.line_dragged.emit(
                rank + (height > self.rowViewportPosition(rank) + self.rowHeight(rank) / 2)
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._dragging:
            super().mouseReleaseEvent(event)
        self._dragging = False
