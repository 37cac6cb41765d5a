"""Small signs, drawn since not every font has them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from workbench.controls import theme


def draw_scissors(painter: QPainter, centre: QPointF, size: float, colour: QColor) -> None:
    painter.setPen(QPen(colour, size / 4.5, c=Qt.PenCapStyle.RoundCap))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for side in (-size, size):
        painter.drawEllipse(centre + QPointF(-0.68 * size, 0.52 * side), 0.32 * size, 0.32 * size)
        painter.drawLine(centre + QPointF(-0.4 * size, 0.35 * side), centre + QPointF(size, -0.6 * side))


def draw_padlock(painter: QPainter, centre: QPointF, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.6))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(-3.2, -7, 6.4, 10).translated(centre), 3.2, 3.2)
    painter.fillRect(QRectF(-5.5, -1.5, 11, 8.5).translated(centre), colour)


def draw_badge(
    painter: QPainter, centre: QPointF, colours: theme.Colours, radius: float = 9.5, hollow: bool = False
) -> None:
    """The mark of a suggested cut."""
    ink, paper = QColor(colours.better), QColor(colours.card)
    painter.setPen(QPen(ink, 1))
    painter.setBrush(paper if hollow else ink)
    painter.drawEllipse(centre, radius, radius)
    draw_scissors(painter, centre, 0.58 * radius, ink if hollow else paper)


def draw_warning(painter: QPainter, centre: QPointF, colours: theme.Colours, size: float = 9.5) -> None:
    """The mark of a leaf that goes against a direction."""
    ink, paper = QColor(colours.worse), QColor(colours.card)
    painter.setPen(QPen(paper, 1))
    painter.setBrush(ink)
    painter.drawPolygon([centre + QPointF(x, y) * size for x, y in ((0, -1.1), (1.15, 0.85), (-1.15, 0.85))])
    painter.setPen(QPen(paper, size / 5, c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(centre + QPointF(0, -0.4 * size), centre + QPointF(0, 0.15 * size))
    painter.drawPoint(centre + QPointF(0, 0.52 * size))
