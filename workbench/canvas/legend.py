"""What the colours and marks mean, under the canvas and in pictures alike."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from workbench.canvas.lettering import Writing
from workbench.canvas.painting import TreePainter
from workbench.canvas.signs import draw_badge, draw_warning

_LINE = 16.0
_SPACE = 12.0
_SCALE_WIDTH = 128.0
_SWATCH = 11.0
_LONGEST_NAME = 260.0


class Legend:
    """Wrapped to a width. Classes that do not fit on `most_lines` are counted instead."""

    def __init__(
        self,
        tree: TreePainter,
        width: float,
        most_lines: int,
        suggestions: bool = False,
        breaks: bool = False,
    ) -> None:
        self._tree = tree
        self._width = width
        self._at = QPointF()
        self.writings: list[Writing] = []
        self._patches: list[tuple[QRectF, QColor]] = []
        self._badge: QPointF | None = None
        colouring = tree.colouring
        self._add(f"{colouring.title}:")
        if colouring.scale:
            self._add(colouring.low)
            start = self._add(colouring.high, before=_SCALE_WIDTH + 6) - QPointF(3, 0)
            step = _SCALE_WIDTH / len(colouring.scale)
            for at, colour in enumerate(colouring.scale):  # each lies over the last, so no seam shows
                self._patches.append(
                    (self._patch(start + QPointF(at * step, 0), _SCALE_WIDTH - at * step), colour)
                )
        if tree.cards.state.problem.row_weights is not None:
            self._add("figures are weighted")
        if suggestions:
            self._badge = self._add("suggested cut", before=20) + QPointF(8, _LINE / 2)
        self._warning = (
            self._add("against a direction", before=22) + QPointF(9, _LINE / 2) if breaks else None
        )
        for at, (name, colour) in enumerate(colouring.classes):
            rest = f"and {len(colouring.classes) - at:,} more"
            needed = sum(min(tree.lettering.width(words, "plain"), _LONGEST_NAME) for words in (name, rest))
            if self.height >= most_lines * _LINE and self._at.x() + needed + 3 * _SPACE > width:
                self._add(rest)
                break
            self._patches.append((self._patch(self._add(name, before=_SWATCH + 4), _SWATCH), colour))

    @property
    def height(self) -> float:
        return self._at.y() + _LINE

    @staticmethod
    def _patch(corner: QPointF, width: float) -> QRectF:
        return QRectF(corner.x(), corner.y() + (_LINE - _SWATCH) / 2, width, _SWATCH)

    def _add(self, text: str, before: float = 0) -> QPointF:
        """Write the text with some room before it, and return where that room starts."""
        lettering = self._tree.lettering
        text = lettering.wrap(text, "plain", _LONGEST_NAME, 1).lines[0]
        needed = before + lettering.width(text, "plain")
        if self._at.x() and self._at.x() + needed > self._width:
            self._at = QPointF(0, self.height)
        start = self._at
        self.writings.append(lettering.placed(text, "plain", start.x() + before, start.y(), _LINE))
        self._at = start + QPointF(needed + _SPACE, 0)
        return start

    def paint(self, painter: QPainter) -> None:
        colours = self._tree.colours
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for box, colour in self._patches:
            painter.fillRect(box, colour)
        for writing in self.writings:
            self._tree.lettering.write(painter, writing, QColor(colours.muted))
        if self._badge is not None:
            draw_badge(painter, self._badge, colours, radius=8)
        if self._warning is not None:
            draw_warning(painter, self._warning, colours, 7.5)
