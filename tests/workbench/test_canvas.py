import itertools

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel

from learners import Study
from learners.analysis.layout import tidy_positions
from learners.data.frames import from_frame
from tests.helpers.driving import LEFT
from tests.helpers.tables import grown_on, random_problem
from workbench.canvas.cards import Cards
from workbench.canvas.painting import TreePainter
from workbench.canvas.scene import CARD_WIDTH, LABEL_HEIGHT, Scene
from workbench.controls import theme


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


@pytest.mark.usefixtures("themed")
@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_no_cards_or_labels_overlap_with_long_chinese_and_many_class_labels(algorithm):
    generator = np.random.default_rng(0)
    places = np.array([f"中华人民共和国的第{number}个很长很长的地区名称" for number in range(6)])
    frame = pd.DataFrame(
        {
            "a very long name for a column " * 3: generator.choice(places, 200),
            "量": generator.normal(size=200) * 1e9,
        }
    )
    frame["y"] = [
        f"a class with a long and wordy label, number {number}" for number in generator.integers(14, size=200)
    ]
    state = Study(from_frame(frame)).grow("y", algorithm=algorithm, min_leaf=5).state
    scene, painter = Scene.of(state.pruned), TreePainter(Cards(state, theme.Colours()))
    boxes = [scene.card(place).adjusted(0, -LABEL_HEIGHT, 0, 0) for place in range(len(scene.nodes))]
    assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))
    for node in scene.nodes.tolist():
        written = [
            QRectF(
                piece.origin.x(),
                piece.origin.y() - 9,
                painter.metrics[piece.style].horizontalAdvance(piece.text),
                10,
            )
            for piece in painter.face(node)[1]
        ]
        assert all(box.left() >= 0 and box.right() <= CARD_WIDTH for box in written)
        assert not any(one.intersects(other) for one, other in itertools.combinations(written, 2))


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
    assert len(canvas.scene.nodes) == len(app.study.tree)
    assert canvas.grab().toImage().pixelColor(app.point_on(0)) == theme.class_colour(1)


def test_markup_in_the_data_stays_text(app, tmp_path):
    (tmp_path / "markup.csv").write_text("<b>x</b>,<i>y\n" + "<img src=a>,<u>p\n&amp;,q\n" * 5)
    app.open(tmp_path / "markup.csv", "<i>y")
    app.click_node(0)
    labels = [found for found in app.window.findChildren(QLabel) if "<" in found.text()]
    assert labels
    assert all(
        found.textFormat() == Qt.TextFormat.PlainText and "<u>" not in found.toolTip() for found in labels
    )
