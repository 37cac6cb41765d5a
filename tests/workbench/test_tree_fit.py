"""A small tree is seen whole in the real window, with all its text at full size."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF

from tests.helpers.shown_trees import HARD_TREES, balanced, chain, long_lists

SCREENS = [((1440, 900), 10), ((1366, 768), 8)]


def show(app, study, size=(1440, 900)):
    app.window.resize(*size)
    app.window.document.adopt(study, None)
    app.settle()
    return app.canvas


def assert_legible(canvas):
    scene, fonts = canvas.scene, canvas.painter.lettering.fonts
    assert min(font.pixelSize() for font in fonts.values()) * canvas.camera.zoom >= 11 - 1e-6
    blocks = [canvas.camera.transform.mapRect(scene.block(place)) for place in range(len(scene.nodes))]
    assert all(QRectF(canvas.rect()).contains(block) for block in blocks)
    assert not any(one.intersects(other) for one, other in combinations(blocks, 2))
    for place in range(len(scene.nodes)):
        face = scene.face(place)
        boxes = [face.number]
        for writing in face.writings:
            assert "…" not in writing.text
            assert QFontMetricsF(fonts[writing.style]).horizontalAdvance(writing.text) <= writing.box.width()
            boxes.append(writing.box)
        assert all(QRectF(0, 0, scene.widths[place], face.height).contains(box) for box in boxes)
        assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
        assert all(
            "…" not in line.text and line.box.width() <= scene.widths[place] + 4 for line in face.column
        )


def assert_whole(canvas):
    assert canvas.scene.nodes.tolist() == np.flatnonzero(canvas.state.pruned.present).tolist()
    assert_legible(canvas)


@pytest.mark.parametrize(("size", "leaves"), SCREENS)
@pytest.mark.parametrize("make", HARD_TREES)
def test_a_hard_tree_is_whole_and_legible_with_every_tab_open(app, make, size, leaves):
    canvas = show(app, make(leaves), size)
    assert canvas.state.pruned.leaves == leaves
    if make is chain:
        assert canvas.scene.shape.depth.max() == leaves - 1
    for title in app.inspector.tabs.titles:
        app.show_tab(title)
        assert_whole(canvas)


@pytest.mark.parametrize(("size", "leaves"), SCREENS)
def test_german_credit_is_whole_and_legible(app, size, leaves):
    app.window.resize(*size)
    app.grow("German credit")
    app.prune_to(leaves)
    assert_whole(app.canvas)


@pytest.mark.parametrize("sideways", [False, True])
def test_a_large_tree_is_folded_rather_than_shrunk(app, sideways):
    canvas = show(app, long_lists(None))
    canvas.turn(sideways)
    assert canvas.scene.folded.any()
    assert len(canvas.scene.nodes) >= 7
    assert_legible(canvas)


@pytest.mark.parametrize("sideways", [False, True])
def test_cards_too_many_to_measure_stay_within_their_room(app, sideways):
    study = long_lists(None)
    study.annotate(1, name="a name that is far too long to go on one line of a card")
    canvas = show(app, study)
    canvas.turn(sideways)
    canvas.unfold_all()
    scene = canvas.scene
    assert scene.layout.style.brief
    assert all(scene.block_height(place) <= scene.heights[place] for place in range(len(scene.nodes)))


def test_each_split_by_hand_shows_its_children_in_full_colour(app):
    canvas, node = show(app, chain(10).prune_to(1), (1366, 768)), 0
    for _ in range(7):
        app.models.selection.select(node)
        app.press("Ctrl+J")
        children = app.study.tree.children(node).tolist()
        assert [canvas.marks.opacity(child) for child in children] == [1, 1]
        assert_whole(canvas)
        node = children[0]


def test_a_split_at_the_foot_of_a_zoomed_view_brings_its_children_into_view(app):
    canvas = show(app, balanced(8))
    canvas.zoom(2)
    leaf = int(app.study.state.pruned.leaf_nodes[-1])
    app.models.selection.select(leaf)
    app.press("Ctrl+J")
    for node in (leaf, *app.study.tree.children(leaf).tolist()):
        assert QRectF(canvas.rect()).contains(canvas.card_on_screen(node))
