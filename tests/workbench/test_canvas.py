import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel

from learners.analysis.layout import squeezed, tidy_positions
from tests.helpers.driving import LEFT
from tests.helpers.tables import grown_on, random_problem


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
@pytest.mark.parametrize("seed", range(5))
def test_the_layout_is_tidy(seed, algorithm):
    tree = grown_on(random_problem(seed, 900, 3, gaps=0.05, levels=9), algorithm=algorithm).tree
    x = tidy_positions(tree.parent)
    for depth in range(1, tree.depth.max() + 1):
        assert np.diff(x[tree.depth == depth]).min() > 1 - 1e-9
    for node in np.flatnonzero(~tree.is_leaf):
        assert x[node] == pytest.approx(x[tree.children(node)[[0, -1]]].mean())
    assert np.ptp(x) < tree.leaves - 1


@pytest.mark.parametrize("factor", [0.9, 0.5, 0.01])
@pytest.mark.parametrize("seed", range(5))
def test_a_squeezed_layout_keeps_each_levels_order_and_spacing(seed, factor):
    tree = grown_on(random_problem(seed, 200, 3, gaps=0.05, levels=9)).tree
    tidy = tidy_positions(tree.parent)
    x = squeezed(tidy, tree.depth, factor)
    for depth in range(1, tree.depth.max() + 1):
        assert np.diff(x[tree.depth == depth]).min() > 1 - 1e-9
    assert np.ptp(x) <= max(factor * np.ptp(tidy), np.bincount(tree.depth).max() - 1) + 1e-9


def test_dragging_pans_the_wheel_zooms_about_the_pointer_and_arrows_walk_the_tree(app, qtbot):
    app.grow("German credit")
    canvas, start = app.canvas, app.point_on(1)
    qtbot.mousePress(canvas, LEFT, pos=QPoint(20, 20))
    qtbot.mouseMove(canvas, QPoint(60, 50))
    qtbot.mouseRelease(canvas, LEFT, pos=QPoint(60, 50))
    assert app.point_on(1) == start + QPoint(40, 30)
    at, zoom = canvas.card_on_screen(1).center(), canvas.camera.zoom
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(canvas, QWheelEvent(at, QPointF(), QPoint(), QPoint(0, 360), *nothing))
    assert canvas.camera.zoom > 1.5 * zoom
    assert app.point_on(1) == at.toPoint()
    assert canvas.overview.isVisible()
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Down, Qt.Key.Key_Right):
        qtbot.keyClick(canvas, key)
    assert app.models.selection.node == app.study.tree.children(0)[1]
    assert canvas.rect().contains(app.point_on(app.models.selection.node))
    app.press("Ctrl+]")
    canvas.zoom(0.1)
    assert len(canvas.scene.nodes) == len(app.study.tree)
    colouring = canvas.painter.colouring
    assert canvas.grab().toImage().pixelColor(app.point_on(0)) == colouring.inks[colouring.shade[0]]


def test_markup_in_the_data_stays_text(app, tmp_path):
    (tmp_path / "markup.csv").write_text("<b>x</b>,<i>y\n" + "<img src=a>,<u>p\n&amp;,q\n" * 5)
    app.open(tmp_path / "markup.csv", "<i>y")
    app.click_node(0)
    labels = [found for found in app.window.findChildren(QLabel) if "<" in found.text()]
    assert labels
    assert all(
        found.textFormat() == Qt.TextFormat.PlainText and "<u>" not in found.toolTip() for found in labels
    )
