"""A picture of the chosen tree."""

from PySide6.QtCore import QPointF, QSizeF
from PySide6.QtGui import QPainter

from learners.export import one_line
from learners.study import TreeState
from learners.support import Progress, unwatched
from workbench.canvas.cards import Cards
from workbench.canvas.painting import Marks, TreePainter
from workbench.canvas.scene import MARGIN, Scene
from workbench.controls import theme
from workbench.controls.pictures import picture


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
    return picture(form, size, f"Decision tree for {one_line(state.target.name)}", draw, colours.card)
