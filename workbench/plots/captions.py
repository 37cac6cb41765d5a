"""Words in a strip above a plot, where no curve can cross them."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from workbench.controls import theme
from workbench.plots.plot import Plot

_HEIGHT, _GAP = 16, 8


class Caption(NamedTuple):
    text: str
    colour: str  # a role of the theme
    low: float  # it is centred over this range across, or over a point
    high: float


class Captions:
    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self._captions: Sequence[Caption] = ()
        self.items: dict[str, QGraphicsSimpleTextItem] = {}
        left, _, right, bottom = plot.plotItem.layout.getContentsMargins()
        plot.plotItem.layout.setContentsMargins(left, _HEIGHT, right, bottom)
        plot.plotItem.vb.sigResized.connect(self.refresh)

    def refresh(self) -> None:
        self.show(self._captions)

    def show(self, captions: Sequence[Caption]) -> None:
        """A later caption moves aside for an earlier one, or is left out if it then misses its range."""
        self._captions, view = captions, self._plot.plotItem.vb
        box, (start, end) = view.geometry(), view.viewRange()[0]
        for item in self.items.values():
            item.hide()
        taken: list[tuple[float, float]] = []
        for text, colour, first, last in captions:
            item = self._item(text, colour)
            low, high = sorted(box.left() + (x - start) / (end - start) * box.width() for x in (first, last))
            width = item.boundingRect().width()
            centred = max(box.left(), min((low + high - width) / 2, box.right() - width))
            aside = [
                x for left, right in taken for x in (left - width, right) if low <= x + width / 2 <= high
            ]
            for x in (centred, *aside):
                clear = all(x <= left - width or x >= right for left, right in taken)
                if clear and 0 <= x <= self._plot.plotItem.width() - width:
                    item.setPos(QPointF(x, 0))
                    item.show()
                    taken.append((x - _GAP, x + width + _GAP))
                    break

    def _item(self, text: str, colour: str) -> QGraphicsSimpleTextItem:
        if text not in self.items:
            item = self.items[text] = QGraphicsSimpleTextItem(text, self._plot.plotItem)
            item.setFont(theme.font(11))
            item.hide()
        self.items[text].setBrush(self._plot.colours.of(colour))
        return self.items[text]
