"""The fonts of a tree's picture, and measuring, wrapping and writing in them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from workbench.controls import theme

# Each style's size in pixels, and whether it is bold.
STYLES = {
    "title": (20, True),
    "rate": (15, True),
    "bold": (12, True),
    "plain": (12, False),
    "number": (11, True),
    "small": (11, False),
}
LINE = 14.0  # the height of a line of any style up to 12 pixels
_WORDS = re.compile(r"(?:[≤≥>] )?[^ ]* *")  # a sign stays with its number
_PARTS = re.compile(r"[^_/-]*[_/-]*")  # of a word that is longer than a line
_REMEMBERED_WIDTHS = 20_000


class Writing(NamedTuple):
    """One line of text in its place."""

    text: str
    style: str
    box: QRectF
    muted: bool = False


class Wrapped(NamedTuple):
    lines: list[str]
    broken: bool  # whether a word had to be split
    cut: bool  # whether the end is left off


class Lettering:
    """For one thread, since Qt's font metrics cannot be shared."""

    def __init__(self) -> None:
        self.fonts = {style: theme.font(*size) for style, size in STYLES.items()}
        for font in self.fonts.values():  # hinted text would not keep its width when zoomed
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._metrics = {style: QFontMetricsF(font) for style, font in self.fonts.items()}
        self.width = lru_cache(_REMEMBERED_WIDTHS)(self._width)

    def _width(self, text: str, style: str) -> float:
        return self._metrics[style].horizontalAdvance(text)

    def _fitting(self, word: str, style: str, width: float) -> int:
        """How many of the word's characters fit, and at least one."""
        count = 1
        while count < len(word) and self.width(word[: count + 1], style) <= width:
            count += 1
        return count

    def _words(self, text: str, style: str, width: float) -> Iterator[str]:
        for match in _WORDS.finditer(text):
            word = match.group()
            yield from [word] if self.width(word.rstrip(), style) <= width else _PARTS.findall(word)

    def wrap(self, text: str, style: str, width: float, most_lines: int | None = None) -> Wrapped:
        lines, broken = [""], False
        for word in self._words(text, style, width):
            while word and (most_lines is None or len(lines) <= most_lines):
                if self.width((lines[-1] + word).rstrip(), style) <= width:
                    lines[-1] += word
                    break
                if not lines[-1]:
                    count = self._fitting(word, style, width)
                    lines[-1], word = word[:count], word[count:]
                    broken = True
                lines.append("")
            if most_lines is not None and len(lines) > most_lines:
                last = lines[-2][: self._fitting(lines[-2], style, width - self.width("…", style))]
                return Wrapped([*map(str.rstrip, lines[:-2]), last.rstrip() + "…"], broken, True)
        return Wrapped([line.rstrip() for line in lines], broken, False)

    def placed(
        self, text: str, style: str, left: float, top: float, height: float = LINE, muted: bool = False
    ) -> Writing:
        return Writing(text, style, QRectF(left, top, self.width(text, style), height), muted)

    def centred(self, text: str, style: str, middle: float, top: float, muted: bool = False) -> Writing:
        return self.placed(text, style, middle - self.width(text, style) / 2, top, muted=muted)

    def write(self, painter: QPainter, writing: Writing, colour: QColor) -> None:
        box = writing.box
        painter.setFont(self.fonts[writing.style])
        painter.setPen(colour)
        # Capitals and digits are about 0.72 of the size high, and this centres them in the box.
        baseline = box.center().y() + 0.36 * STYLES[writing.style][0]
        painter.drawText(QPointF(box.left(), baseline), writing.text)
