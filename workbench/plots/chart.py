"""A plot with its legend, showing a Drawing. Every chart can be saved as a picture or as CSV."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from learners.export import marked_for_excel
from learners.support import Refusal, write_file
from workbench.controls import theme
from workbench.controls.files import choose_output
from workbench.controls.pictures import SHARPNESS, picture
from workbench.controls.widgets import column, label, show_message
from workbench.plots.drawing import BARS, DASHED, LEVEL, POINTS, Drawing, Series, tick_text
from workbench.plots.legend import Legend, pen, screen_scale
from workbench.plots.plot import Plot

_SIGNS = {"o": "●", "d": "◆", "t1": "▲", "s": "■"}
_MOST_POINTS = 250
_LEGEND_ENTRIES = 12


def _stroke(series: Series, colours: theme.Colours) -> Any:
    dashed = series.kind in (DASHED, LEVEL)
    return pen(
        colours.of(series.colour),
        8 if series.kind == BARS else 1.3 if dashed else 2,
        Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine,
    )


class Chart(QWidget):
    recoloured = Signal()  # for whoever has added items of their own

    def __init__(self, name: str, titled: bool = False, empty: str = "", low: bool = False) -> None:
        """A `low` chart leaves out the name of its horizontal axis, which a heading must then give."""
        super().__init__()
        self._low = low
        self.name, self.plot, self.legend = name, Plot(name), Legend()
        self.drawing: Drawing | None = None
        self.y_range = (0.0, 1.0)
        self._items: list[Any] = []
        self._on_paper = False
        self.plot.use_colours(theme.colours)
        self.setLayout(
            column(
                *([label(name, "subheading")] if titled else []),
                self.legend,
                self.plot,
                spacing=2,
                margins=(1, 1, 1, 1),
            )
        )
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.plot.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        for form in ("png", "svg", "pdf", "csv"):
            action = QAction(f"Save as {form.upper()}…", self)
            action.triggered.connect(partial(self._ask_to_save, form))
            self.addAction(action)
        self.plot.hovered.connect(self._read)
        self.plot.resized.connect(self._label_axes)
        self.say(empty)

    def say(self, why_empty: str) -> None:
        self.drawing = None
        self.plot.placeholder.setText(why_empty)
        self.plot.placeholder.show()
        self.legend.show_entries([])
        for action in self.actions():
            action.setEnabled(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.EnabledChange:  # a figure that no longer holds is greyed
            self.plot.plotItem.setOpacity(1 if self.isEnabled() else 0.35)
        elif (
            event.type() == QEvent.Type.StyleChange
            and self.plot.colours != theme.colours
            and not self._on_paper
        ):
            self._use_colours(theme.colours)

    def _use_colours(self, colours: theme.Colours) -> None:
        self.plot.use_colours(colours)
        if self.drawing:
            self.draw(self.drawing)
        self.recoloured.emit()

    def put_on_paper(self, size: QSize) -> None:
        """Lay it out unseen, at this size and in the light theme, for exporting."""
        self._on_paper = True
        self._use_colours(theme.Colours())
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.resize(size)
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            with QPainter(self) as painter:
                painter.setPen(QColor(self.plot.colours.accent))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def add(self, item: Any) -> Any:
        """Add an item that stays, over whatever is drawn."""
        item.setZValue(10)
        self.plot.addItem(item, ignoreBounds=True)
        return item

    def draw(self, drawing: Drawing) -> None:
        view, across, ticks = self.plot.plotItem.vb, drawing.x_range(), drawing.y_ticks()
        for item in self._items:
            view.removeItem(item)
        self.drawing, self.y_range = drawing, (ticks[0], ticks[-1])
        grid = np.tile(across, len(ticks)), np.repeat(ticks, 2)
        self._items = [
            pg.PlotCurveItem(
                *(grid[::-1] if drawing.sideways else grid),
                connect="pairs",
                pen=pen(self.plot.colours.grid, 1),
            )
        ]
        self._items += [item for series in drawing.series for item in self._items_for(drawing, series)]
        for item in self._items:
            view.addItem(item, ignoreBounds=True)
        view.invertY(drawing.sideways)
        view.setRange(
            None, *((self.y_range, across) if drawing.sideways else (across, self.y_range)), padding=0
        )
        self._label_axes()
        listed = [one for one in drawing.series if one.in_legend][:_LEGEND_ENTRIES]
        self.legend.show_entries(
            [
                (one.name, _stroke(one, self.plot.colours), _SIGNS[one.symbol] if one.kind == POINTS else "")
                for one in listed
            ]
        )
        self.plot.placeholder.hide()
        for action in self.actions():
            action.setEnabled(True)

    def _label_axes(self) -> None:
        if drawing := self.drawing:
            across, up = ("left", "bottom") if drawing.sideways else ("bottom", "left")
            ticks = drawing.y_ticks()
            names = 7 * max(map(len, drawing.names.values()), default=0)
            room = (
                (self.plot.width() - names - 20) / 42 if drawing.sideways else (self.plot.height() - 40) / 16
            )
            stride = int((len(ticks) - 1) / max(room, 1)) + 1
            first = ticks.index(0) % stride if 0 in ticks else 0  # zero is never skipped
            self.plot.set_axis(
                across,
                "" if drawing.sideways or self._low else drawing.x_label,
                drawing.x_ticks(self.plot.width() - 60),
            )
            self.plot.set_axis(
                up,
                drawing.y_label,
                [(tick, tick_text(tick, drawing.measure)) for tick in ticks[first::stride]],
            )

    def _items_for(self, drawing: Drawing, series: Series) -> list[Any]:
        if series.kind == LEVEL:
            return [pg.InfiniteLine(float(series.y), 0, _stroke(series, self.plot.colours))]
        x = drawing.across(series.x) + series.shift
        y = np.asarray(series.y, np.float64)
        margin = series.margin
        colour = self.plot.colours.of(series.colour)
        if series.kind == POINTS:
            return [
                pg.ScatterPlotItem(x, y, symbol=series.symbol, size=10 * series.width, pen=None, brush=colour)
            ]
        if series.kind == BARS:
            spans = [(x - series.width / 2, x + series.width / 2), (series.base + 0 * y, series.base + y)]
            (left, right), (low, high) = spans[::-1] if drawing.sideways else spans
            items = [pg.BarGraphItem(x0=left, x1=right, y0=low, y1=high, brush=colour, pen=pg.mkPen(None))]
            if margin is not None:
                whiskers = np.repeat(x, 2), np.stack((y - margin, y + margin), axis=1).ravel()
                items.append(
                    pg.PlotCurveItem(
                        *whiskers[:: -1 if drawing.sideways else 1],
                        connect="pairs",
                        pen=pen(self.plot.colours.text, 1),
                    )
                )
            return items
        # Thousands of points crowd into a few pixels, where one in each is enough.
        cells = (
            (np.nan_to_num(x) / (np.ptp(drawing.x_range())) * _MOST_POINTS).round(),
            (np.nan_to_num(y) / np.ptp(self.y_range) * _MOST_POINTS / 4).round(),
        )
        kept = (
            np.flatnonzero((np.diff(cells[0], append=np.inf) != 0) | (np.diff(cells[1], prepend=np.inf) != 0))
            if len(x) > _MOST_POINTS
            else slice(None)
        )
        items = [
            pg.PlotCurveItem(
                x[kept], y[kept], pen=_stroke(series, self.plot.colours), antialias=True, connect="finite"
            )
        ]
        if margin is not None:
            shade = QColor(colour)
            shade.setAlpha(45)
            items.insert(
                0,
                pg.FillBetweenItem(
                    *(pg.PlotCurveItem(x[kept], (y + sign * margin)[kept]) for sign in (-1, 1)), brush=shade
                ),
            )
        return items

    def _read(self, x: float, y: float) -> None:
        if drawing := self.drawing:
            self.plot.read(
                drawing.read_out(y if drawing.sideways else x),
                on_right=self.plot.point_of(x, y).x() < self.plot.width() / 2,
            )

    def exported(self, form: str) -> bytes:
        if self.drawing is None:
            raise Refusal(f"There is nothing in this plot. {self.plot.placeholder.text()}")
        if form == "csv":
            return self.drawing.csv()
        area, top = QRectF(self.plot.rect()), self.legend.height() + 8
        items, sharpness = self.plot.scene().items(), SHARPNESS if form == "png" else 1
        scatters = [item for item in items if isinstance(item, pg.ScatterPlotItem)]
        pens = {item: item.opts["pen"] for item in items if isinstance(item, pg.PlotCurveItem)}

        def draw(painter: QPainter) -> None:
            painter.translate(8, 6)
            self.legend.paint(painter, self.plot.colours)
            for item in scatters:  # as shapes, not as the small bitmaps that the screen gets
                item.setExportMode(True, {"antialias": True, "resolutionScale": sharpness})
            for item, stroke in pens.items():  # whose widths are in pixels
                printed = QPen(stroke)
                printed.setWidthF(stroke.widthF() / screen_scale() * sharpness)
                item.setPen(printed)
            self.plot.scene().render(painter, area.translated(0, top - 6), area)
            for item in scatters:
                item.setExportMode(False)
            for item, stroke in pens.items():
                item.setPen(stroke)

        return picture(form, area.size() + QSizeF(16, top + 8), self.name, draw, self.plot.colours.card)

    def _ask_to_save(self, form: str, _checked: bool = False) -> None:
        def save(path: Path) -> None:
            try:
                content = self.exported(form)
                write_file(path, marked_for_excel(content) if form == "csv" else content)
            except Refusal as refusal:
                show_message(self, str(refusal))

        choose_output(self, "Save the plot", f"{self.name}.{form}", save)
