import json
import threading
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PySide6.QtCore import QLibraryInfo, QMimeData, QPoint, QPointF, Qt, QUrl, QVersionNumber
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from tests.helpers.driving import LEFT
from tests.helpers.tables import SAMPLES, sample
from tests.workbench.test_documents import answer
from workbench.dialogs.costs import CostsDialog
from workbench.dialogs.export import ExportDialog
from workbench.dialogs.rounding import RoundingDialog
from workbench.exports.offers import OFFERS
from workbench.state import editor


def test_three_cuts_take_the_textbook_tree_from_0_458_to_0_417_and_undo_brings_it_back(app, qtbot):
    app.grow("Textbook 24", "ID3")
    assert app.setup.form.fields["held_out"].currentText() == "Nothing"
    app.suggest_by("pessimistic")
    form = app.pruning_form()
    app.type(form.fields["omega"], "1")
    form.window().close()
    assert app.shown("pessimistic")[0] == "45.83%"
    a, b, _, d = app.study.tree.children(0)

    app.click_node(a)
    assert app.shown("pessimistic") == ("45.83%", "41.67%", "▼ 4.17 pt")
    assert app.shown("leaves") == ("7", "6", "▼ 1")
    assert app.preview.formula.text() == "After: (4 errors + 1 × 6 leaves) / 24 rows = 41.67%"
    assert app.canvas.marks.faded == range(a + 1, b)
    assert app.curve.chart.ghost.getData()[0] == pytest.approx([np.log10(6)])
    where = app.point_on(a)
    app.click(app.preview.cut)
    assert app.point_on(a) == where
    app.click_node(b)
    qtbot.keyClick(app.canvas, Qt.Key.Key_Return)
    qtbot.mouseDClick(app.canvas, LEFT, pos=app.point_on(d))
    assert (app.shown("leaves")[0], app.shown("pessimistic")[0]) == ("4", "41.67%")
    assert app.history.steps.count() == 4

    for _ in range(3):
        app.press("Ctrl+Z")
    assert app.shown("pessimistic")[0] == "45.83%"
    app.press("Ctrl+Y")
    app.click_node(a)
    assert app.preview.title.text().startswith("If you restore where")
    app.click(app.canvas.cut_button)
    app.click(app.advice.button)
    assert (app.shown("leaves")[0], app.shown("pessimistic")[0]) == ("5", "37.50%")
    app.show_tab("History")
    app.click(
        app.history.steps.viewport(), app.history.steps.visualItemRect(app.history.steps.item(0)).center()
    )
    assert app.headline.tiles["leaves"].value.text() == "7"


def test_a_large_tree_opens_folded_and_folding_is_not_pruning(app, qtbot):
    app.grow("German credit")
    scene, before = app.canvas.scene, app.models.editor.figures
    assert scene.folded.any()
    assert app.canvas.camera.zoom > 0.7
    assert app.canvas.rect().contains(app.canvas.camera.transform.mapRect(scene.bounds).toRect())
    app.click_node(1)
    qtbot.keyClick(app.canvas, Qt.Key.Key_Space)
    assert len(app.canvas.scene.nodes) < len(scene.nodes)
    chip = app.canvas.camera.transform.mapRect(app.canvas.scene.chip(1))
    app.click(app.canvas, chip.center().toPoint())
    assert len(app.canvas.scene.nodes) == len(scene.nodes)
    assert app.models.editor.figures == before
    assert app.history.steps.count() == 1


def test_dragging_on_the_curve_prunes_in_one_step_and_the_folds_follow(app, qtbot):
    app.grow("German credit")
    plot, curves = app.curve.chart.plot, app.models.results.curves
    spot = [plot.point_of(np.log10(leaves), 0.2).toPoint() for leaves in curves.leaves]
    qtbot.mousePress(plot.viewport(), LEFT, pos=spot[-8])
    assert app.models.editor.figures.leaves == curves.leaves[-8]
    qtbot.mouseMove(plot.viewport(), spot[-4])
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=spot[-4])
    assert app.models.editor.figures.leaves == curves.leaves[-4]
    assert app.history.steps.count() == 2
    assert "10-fold CV" in plot.read_out.text()
    assert app.folds.chart.drawing.series[1].y == pytest.approx(app.models.results.folds.held_out[:, -4])
    app.prune_to(8)
    assert app.headline.tiles["leaves"].value.text() == "8"


def test_settings_update_every_figure_at_once(app):
    app.grow("German credit")
    app.click_node(1)
    for criterion, key, field, value in (
        ("C4.5 estimate", "c45", "confidence", "0.05"),
        ("Pessimistic", "pessimistic", "omega", "3"),
    ):
        app.choose(app.pruning_form().fields["criterion"], criterion)
        before = app.shown(key), len(app.models.editor.suggested), app.preview.formula.text()
        app.type(app.pruning_form().fields[field], value)
        after = app.shown(key), len(app.models.editor.suggested), app.preview.formula.text()
        assert all(old != new for old, new in zip(before, after, strict=True))
    app.preview.costs["bic"].trigger()
    assert app.preview.table.lines["bic"].isVisible()
    app.curve.overlays["mdl"].trigger()
    app.study.prune("mdl")
    assert app.curve.chart.drawing.series[-1].x[0] == pytest.approx(app.study.figures().leaves, abs=1.01)


def test_regression_runs_through_the_window(app):
    app.grow("Diabetes progression")
    assert app.headline.tiles["training"].title.text().startswith("RMSE, training · R² 0.")
    app.click(app.advice.button)
    assert 1 < app.models.editor.figures.leaves < 20
    offered = {key for key, action in app.preview.criteria.items() if action.isVisible()}
    assert offered & {"pessimistic", "cost-complexity"} == {"cost-complexity"}


def test_an_early_stopped_tree_is_shown_beside_the_post_pruned_one(app):
    app.pick("German credit")
    app.click(app.growing.more)
    app.type(app.growing.stopping.fields["significance"], "0.05")
    app.grow()
    app.curve.compare.trigger()
    app.settle()
    full = app.study.grow(significance=None).prune().figures()
    (rival,) = (one for one in app.curve.chart.drawing.series if one.name.startswith("grown in full"))
    assert (rival.x[0], rival.y[0]) == (full.leaves, full.validation_error)


def test_raising_is_an_undoable_edit(app):
    app.grow("German credit", "C4.5")
    grown = app.study.tree
    app.commands["raising"].trigger()
    app.settle()
    assert app.study.tree is not grown
    app.press("Ctrl+Z")
    assert app.study.tree is grown


def test_costs_are_entered_in_a_dialog_that_refuses_bad_ones(app):
    app.pick("German credit")
    app.commands["costs"].trigger()
    dialog = app.dialog(CostsDialog)
    dialog.table.item(0, 1).setText("lots")
    app.click(dialog.ok)
    assert "predicting 'good' for 'bad'" in dialog.problem.text()
    dialog.table.item(0, 1).setText("5")
    app.click(dialog.ok)
    app.grow()
    assert app.headline.tiles["validation"].note.text().endswith("always “bad”: 0.700")


def test_an_ignored_rare_class_is_one_click_from_balanced_weights(app, tmp_path):
    path = tmp_path / "rare.csv"
    path.write_text(
        "x,y\n" + "".join(f"{row % 10},{'rare' if row % 50 == 9 else 'usual'}\n" for row in range(1000))
    )
    app.open(path, "y")
    assert "never predicts 'rare'" in app.notices.text.text()
    app.click(app.notices.read)
    answer(app, "balanced weights")
    assert "THEN y = rare" in app.study.rules()


def test_growing_can_be_cancelled_and_leaves_the_tree_as_it_was(app, qtbot, monkeypatch):
    app.grow("Weather")
    before, release, real = app.study.state, threading.Event(), editor.first_state
    monkeypatch.setattr(
        editor, "first_state", lambda *given, **named: release.wait() and real(*given, **named)
    )
    app.commands["grow"].trigger()
    qtbot.waitUntil(app.window.status.cancel.isVisible)
    app.click(app.window.status.cancel)
    release.set()
    assert app.window.jobs.stop(patience=10)
    app.settle()
    assert app.study.state.same_tree(before)


def test_the_chosen_tree_is_exported_as_rules_json_png_and_svg(app, tmp_path):
    app.grow("German credit")
    app.prune_to(4)
    for name in ("rules", "json", "png", "svg"):
        app.press("Ctrl+E")
        dialog = app.dialog(ExportDialog)
        dialog.formats.setCurrentRow(list(OFFERS).index(name))
        app.settle()
        app.click(dialog.ok)
        app.save_as(tmp_path / f"tree{OFFERS[name].suffix}")
    assert (tmp_path / "tree.txt").read_text(encoding="utf-8").count("THEN") == 4
    assert len(json.loads((tmp_path / "tree.json").read_bytes())["nodes"]) == 7
    assert QImage(str(tmp_path / "tree.png")).width() > 800
    texts = [
        element.text for element in ET.parse(tmp_path / "tree.svg").iter() if element.tag.endswith("text")
    ]
    assert sum(text.startswith("validation ") for text in texts if text) == 7
    assert "checking_status" in texts


def test_a_dropped_file_opens(app):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(SAMPLES / "penguins.csv")])
    rest = Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier
    point = QPointF if QLibraryInfo.version() >= QVersionNumber(6, 12) else QPoint
    QApplication.sendEvent(app.window, QDragEnterEvent(point(300, 300), *rest))
    QApplication.sendEvent(app.window, QDropEvent(QPointF(300, 300), *rest))
    app.settle()
    assert app.study.dataset.rows == 344


@pytest.mark.parametrize(
    ("content", "words"), [(None, "no such file"), ("", "empty"), ("a,b\n1,2\n1,2,3,4\n1,2\n", "line 3")]
)
def test_a_bad_file_is_explained_and_what_was_open_stays_open(app, tmp_path, content, words):
    app.grow("Weather")
    before, path = app.study.state, tmp_path / "bad.csv"
    if content is not None:
        path.write_text(content)
    app.open(path)
    assert words in app.message().lower()
    assert app.study.state.same_tree(before)


@pytest.mark.parametrize(
    "content", ["x,y\n1,a\n", "x,y\n1,a\n2,a\n3,a\n", "x,y\n" + "1,a\n1,b\n" * 40, "y\na\nb\na\n"]
)
def test_a_table_with_nothing_to_learn_gives_one_leaf_and_says_why(app, tmp_path, content):
    (tmp_path / "flat.csv").write_text(content)
    app.open(tmp_path / "flat.csv", "y")
    app.click_node(0)
    assert app.headline.tiles["leaves"].value.text() == "1"
    assert "single leaf, because" in app.notices.text.text()
    assert not app.window.grab().isNull()


def test_shortcuts_work_from_inside_a_box(app):
    app.grow("German credit")
    grown = app.models.editor.figures.leaves
    app.prune_to(8)
    assert app.window.focusWidget() is app.curve.leaves
    assert app.models.editor.figures.leaves == 8
    app.press("Ctrl+Z")
    assert app.models.editor.figures.leaves == grown


def test_growing_marks_the_recommended_cuts_and_one_button_makes_them(app):
    app.grow("German credit")
    recommended = sample("credit-g").grow().prune().figures().leaves
    assert app.study.figures().leaves > 10 * recommended
    assert len(app.models.editor.suggested)
    assert "no better than no tree" in app.advice.sentence.text()
    assert app.advice.button.text() == f"Prune to {recommended} leaves"
    assert all(app.preview.table.lines[key].isVisible() for key in ("quality", "pessimistic", "c45", "mdl"))
    app.click(app.advice.button)
    assert app.study.figures().leaves == recommended
    assert "no better" not in app.advice.sentence.text()
    assert not app.advice.button.isVisible()


@pytest.mark.parametrize(
    ("typed", "setting", "rows"), [("3%", 0.03, 18), ("12", 12, 12), ("automatic", None, 4)]
)
def test_the_smallest_leaf_is_typed_as_a_share_or_a_count(app, typed, setting, rows):
    app.pick("German credit")
    box = app.growing.form.fields["min_leaf"]
    for text in ("7", typed):
        app.type(box, text)
    assert (app.study.draft.recipe.growth.min_leaf, box.text()) == (setting, typed)
    app.grow()
    assert app.study.state.scored.smallest_leaf == rows


def test_rounding_shows_its_cost_first_and_is_one_step(app):
    app.grow("Diabetes progression")
    app.prune_to(8)
    before = app.study.state
    app.commands["round"].trigger()
    dialog = app.dialog(RoundingDialog)
    assert "cross-validated RMSE from" in dialog.cost.text()
    assert app.study.state.same_tree(before)
    app.click(dialog.ok)
    assert app.study.rules() == sample("diabetes-progression").grow().prune_to(8).round_thresholds().rules()
    assert not app.study.state.same_tree(before)
    app.press("Ctrl+Z")
    assert app.study.state.same_tree(before)


def test_a_numeric_targets_curve_is_in_its_own_units(app):
    app.grow("Diabetes progression")
    drawing = app.curve.chart.drawing
    assert drawing.y_label == "RMSE"
    assert drawing.series[0].y[-1] == pytest.approx(app.study.state.scored.training.y.std())
