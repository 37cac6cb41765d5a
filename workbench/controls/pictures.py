"""Drawing a picture as PNG, SVG or PDF."""

import html
import re
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QFontInfo, QFontMetricsF, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from learners.support import Refusal
from workbench.controls import theme

SHARPNESS = 2  # PNG pixels to one on screen
_MOST_PIXELS, _LONGEST_SIDE = 150e6, 32_000
_LEAST_SHARPNESS = 0.75
_LONGEST_PAGE = 14_400  # points; PDF readers refuse more
_SCREEN_DPI = 96
_PREVIEW_SIDE = 2160
_ENLARGED = 16
_SVG_FAMILY = re.compile(r'(<(?:g|text) [^>]*?)font-family="[^"]*"')
_SVG_FONT = re.compile(r'font-size="([\d.]+)" font-weight="(\d+)"')
_SVG_TEXT = re.compile(r"<text(?P<attributes> [^>]*)>(?P<words>[^<]*)</text>")


def _for_any_browser(svg: str) -> str:
    """Qt names a font that may mean nothing elsewhere, and places each text by its width in that font.

    So name the real font, with one to fall back on, and hold each text to the width that it was given.
    """
    family = html.escape(QFontInfo(QApplication.font()).family().replace("'", ""))

    @cache
    def metrics(size: str, weight: str) -> QFontMetricsF:
        # Measured large, since hinting rounds the widths of small letters.
        return QFontMetricsF(theme.font(round(float(size) * _ENLARGED), bold=int(weight) > 500))

    def with_length(text: re.Match[str]) -> str:
        font = _SVG_FONT.search(text["attributes"])
        if font is None or not text["words"]:
            return text[0]
        width = metrics(*font.groups()).horizontalAdvance(html.unescape(text["words"])) / _ENLARGED
        return (
            f'<text textLength="{width:.2f}" lengthAdjust="spacingAndGlyphs"{text[0].removeprefix("<text")}'
        )

    svg = _SVG_FAMILY.sub(lambda tag: f"""{tag[1]}font-family="'{family}', Arial, sans-serif\"""", svg)
    return _SVG_TEXT.sub(with_length, svg)


def picture(form: str, size: QSizeF, title: str, draw: Callable[[QPainter], None], paper: str) -> bytes:
    """The form "preview" is a PNG that is only as large as a dialog needs."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    longest, scale = max(size.width(), size.height()), 1.0
    device: QImage | QSvgGenerator | QPdfWriter
    if form == "png":
        scale = min(SHARPNESS, _LONGEST_SIDE / longest, (_MOST_PIXELS / size.width() / size.height()) ** 0.5)
        if scale < _LEAST_SHARPNESS:
            raise Refusal(
                "This tree is too large to be readable as a PNG. Prune it further, or export SVG or PDF."
            )
        device = QImage((size * scale).toSize(), QImage.Format.Format_RGB32)
    elif form == "preview":
        scale = min(SHARPNESS, _PREVIEW_SIDE / longest)
        device = QImage((size * scale).toSize(), QImage.Format.Format_RGB32)
    elif form == "svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setResolution(_SCREEN_DPI)
        device.setSize(size.toSize())
        device.setViewBox(QRectF(QPointF(), size))
        device.setTitle(title)
        device.setDescription("")
    else:
        scale = min(1, _LONGEST_PAGE / longest)
        device = QPdfWriter(buffer)
        device.setTitle(title)
        device.setResolution(_SCREEN_DPI)
        device.setPageSize(
            QPageSize(
                size * (scale * 72 / _SCREEN_DPI),
                QPageSize.Unit.Point,
                "",
                QPageSize.SizeMatchPolicy.ExactMatch,
            )
        )
        device.setPageMargins(QMarginsF())
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        painter.fillRect(QRectF(QPointF(), size).adjusted(0, 0, 1, 1), QColor(paper))
        draw(painter)
    if isinstance(device, QImage):
        device.save(buffer, "PNG", 80)  # type: ignore[call-overload]
    content = bytes(buffer.data().data())
    return _for_any_browser(content.decode()).encode() if form == "svg" else content
