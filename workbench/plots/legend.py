"""A legend, kept outside its plot, where it covers no data."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.controls import theme

_LINE_HEIGHT = 18


def screen_scale() -> float:
    return QGuiApplication.primaryScreen().devicePixelRatio()


def pen(colour: QColor | str, width: float = 2, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """A plot's pens ignore every scaling, the screen's included, so that one is put back."""
    made = QPen(QColor(colour), width * screen_scale(), style, Qt.PenCapStyle.FlatCap)
    made.setCosmetic(True)
    return made


class Legend(QWidget):
    """Each entry is a name with a pen, or with a coloured sign."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, QPen, str]] = []
        self.setFont(theme.font(12))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(_LINE_HEIGHT)

    def show_entries(self, entries: list[tuple[str, QPen, str]]) -> None:
        self.entries = entries
        self.setAccessibleName(", ".join(name for name, *_ in entries))
        self.resizeEvent(None)
        self.update()

    def _places(self) -> list[tuple[int, int]]:
        places, x, y = [], 0, 0
        for name, *_ in self.entries:
            width = 19 + self.fontMetrics().horizontalAdvance(name)
            if x and x + width > self.width():
                x, y = 0, y + _LINE_HEIGHT
            places.append((x, y))
            x += width + 10
        return places

    def resizeEvent(self, event: QEvent | None) -> None:
        self.setFixedHeight(max((y for _, y in self._places()), default=0) + _LINE_HEIGHT)

    def paint(self, painter: QPainter, colours: theme.Colours) -> None:
        painter.setFont(self.font())
        for (x, y), (name, stroke, sign) in zip(self._places(), self.entries, strict=True):
            width = stroke.widthF() / screen_scale()
            painter.setPen(QPen(stroke.color(), width, stroke.style(), Qt.PenCapStyle.FlatCap))
            if sign:
                painter.drawText(QPointF(x + 2, y + 13), sign)
            else:
                painter.drawLine(x, y + 9, x + 14, y + 9)
            painter.setPen(QColor(colours.text))
            painter.drawText(x + 19, y + 13, name)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter, theme.colours)
