"""Pictures of the chosen tree and of the plots, as PNG, SVG or PDF."""

from collections.abc import Callable

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from learners.export.phrases import one_line
from learners.study.state import TreeState
from learners.support.errors import Refusal
from learners.support.progress import Progress, unwatched
from workbench.canvas.cards import Cards
from workbench.canvas.painting import Marks, TreePainter
from workbench.canvas.scene import MARGIN, Scene
from workbench.controls import theme

SHARPNESS = 2  # PNG pixels to one on screen
_MOST_PIXELS, _LONGEST_SIDE = 150e6, 32_000
_LEAST_SHARPNESS = 0.75
_LONGEST_PAGE = 14_400  # points; PDF readers refuse more
_SCREEN_DPI = 96
_PREVIEW_SIDE = 2160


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
    return bytes(buffer.data().data())


def tree_picture(state: TreeState, form: str, progress: Progress = unwatched) -> bytes:
    """The chosen tree alone: nothing is folded, and a cut node is a plain leaf."""
    state, colours = state.alone(), theme.Colours()
    scene, painter = Scene.of(state.pruned), TreePainter(Cards(state, colours))
    bounds = scene.bounds
    width = max(bounds.width(), 260)
    legend_width = width - 2 * MARGIN

    def draw(canvas: QPainter) -> None:
        painter.paint_legend(canvas, QPointF(MARGIN, bounds.height()), legend_width)
        canvas.translate(width / 2 - bounds.center().x(), -bounds.top())
        painter.paint(canvas, scene, bounds, 1, Marks(), progress)

    size = QSizeF(width, bounds.height() + painter.legend_height(legend_width) + MARGIN)
    return picture(
        form, size, f"Decision tree for {one_line(state.scored.tree.target.name)}", draw, colours.card
    )
