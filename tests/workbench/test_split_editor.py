"""Bands, groups and directions, as an analyst makes them in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from learners import Study
from learners.analysis.breaking import breaks_by_leaf
from learners.data.frames import from_frame
from learners.tree.routing import route
from learners.tree.splits import Split
from tests.helpers.bands import loans
from tests.helpers.driving import cells
from workbench.dialogs.rounding import RoundingDialog
from workbench.exports.tree_picture import tree_picture


def policy_actions(app, path, debt="DEBTINC", arrears="DELINQ", target="BAD"):
    """Yields the name of each click or piece of typing. A list takes one click to open and one to choose."""

    def choose(chooser, text):
        yield "open a list"
        app.choose(chooser, text)
        chooser.activated.emit(chooser.currentIndex())
        yield text

    app.open(path)
    yield from ("Open…", "choose the file")
    yield from choose(app.setup.form.fields["target"], target)
    app.type(app.growing.form.fields["min_leaf"], "3%")
    yield from ("click Smallest leaf", "type 3%")
    for name in (debt, arrears):
        yield from choose(app.growing.directions.adding, name)
    yield app.click(app.data.next_tree.grow) or "Grow tree"
    yield app.click_node(0) or "click the root"
    yield app.press("Ctrl+T") or "Split"
    tab = app.tab("Split")
    yield app.click(tab.views, tab.views.tabRect(0).center()) or "Choose a column"
    yield app.edit_column(debt) or debt
    app.type(tab.editor.threshold, "35, 42")
    yield from ("click Cuts", "type 35, 42")
    yield from choose(tab.editor.missing, "in a branch of their own")
    yield from choose(tab.editor.below.fields["below"], "Regrow")
    yield app.click(tab.use) or "Use this split"
    yield app.click(app.inspector.tabs.tabBar(), app.inspector.tabs.tabBar().tabRect(0).center()) or "Cut"
    app.prune_to(10)
    yield from ("click leaves", "type 10")
    yield "Tree menu"
    yield app.commands["round"].trigger() or "Round the thresholds…"
    yield app.click(app.dialog(RoundingDialog).ok) or "OK"


def check_policy(state, debt="DEBTINC", arrears="DELINQ"):
    tree, dataset = state.model().tree, state.dataset
    assert 8 <= tree.leaves <= 12
    assert tree.tally.rows[tree.is_leaf].min() >= 0.03 * tree.tally.rows[0]
    assert Split.at(tree, 0) == Split(dataset.index(debt), (35, 42, np.inf), gap_branch=3)
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        assert all(float(f"{cut:.3g}") == cut for cut in Split.at(tree, node).thresholds)
    for column in map(dataset.index, (debt, arrears)):
        values, rates = dataset.values[:, :500].copy(), []
        for values[column] in np.linspace(0, 60, 121):
            rates.append(tree.outputs[route(tree, values), state.event])
        assert np.diff(rates, axis=0).min() >= 0 < np.diff(rates, axis=0).max()


def test_a_credit_policy_takes_at_most_35_actions(app, tmp_path):
    loans().to_csv(tmp_path / "loans.csv", index=False)
    assert len(list(policy_actions(app, tmp_path / "loans.csv"))) <= 35
    check_policy(app.study.state)


@pytest.fixture
def editor(app):
    app.window.document.adopt(Study(from_frame(loans())).grow("BAD", min_leaf="3%", folds=2), None)
    app.settle()
    app.click_node(0)
    app.press("Ctrl+T")
    return app.tab("Split").editor


def edit(app, name):
    views = app.tab("Split").views
    app.click(views, views.tabRect(0).center())
    app.edit_column(name)


def test_cuts_are_added_moved_and_removed_by_mouse_and_keys(app, editor):
    chart = editor.chart
    edit(app, "DEBTINC")
    app.type(editor.threshold, "42 35")
    app.click(chart, QPoint(round(chart.picture.x_of_cut(25)), 80))
    assert editor.threshold.text() == "25, 35, 42"
    app.click(chart, QPoint(round(chart.picture.x_of_cut(35)), 24))
    assert editor.threshold.text() == "25, 42"
    chart.setFocus()
    for keys, text in (("Left", "25, 41.5"), ("Up", "25, 41.5"), ("Del", "41.5"), ("Del", "")):
        app.press(keys)
        assert editor.threshold.text() == text
    app.press("Ins")
    assert len(chart.cuts) == 1
    app.type(editor.threshold, "35, 50")
    assert editor.problem.text() == "Branch 3 is under the smallest leaf, of 72 rows."
    app.click(editor.best[3])
    promised = cells(editor.branches)["rows"][::2].tolist()
    app.click(app.tab("Split").use)
    tree = app.study.tree
    assert (len(promised), promised) == (4, [f"{rows:,.0f}" for rows in tree.tally.rows[tree.children(0)]])
    assert (editor.split, editor.missing.currentText()) == (Split.at(tree, 0), "in a branch of their own")


def test_the_recommendation_keeps_a_split_made_by_hand(app, editor):
    edit(app, "NOISE")
    app.type(editor.threshold, "0.3, 0.6")
    app.click(app.tab("Split").use)
    assert app.study.prune().figures().leaves == 3
    assert app.study.lock(0, False).prune().figures().leaves == 1


def test_ordered_categories_move_in_runs(app, editor, qtbot):
    edit(app, "GRADE")
    app.click(editor.best[2])
    table = editor.categories
    assert cells(table)["GRADE"].tolist() == ["low", "fair", "good", "high"]
    table.setFocus()
    for line, key, names in (
        (2, "1", ["low, fair or good", "high"]),
        (1, "2", ["low", "fair, good or high"]),
        (2, "+", ["low", "fair", "good or high"]),
    ):
        table.setCurrentIndex(table.cells.index(line, 0))
        qtbot.keyClicks(table, key)
        assert cells(editor.branches)["branch"][::2].str[3:].tolist() == names
    qtbot.keyClick(table, Qt.Key.Key_Return)
    app.settle()
    cards = app.canvas.painter.cards
    assert [cards.branch(node).label() for node in (1, 2, 3)] == ["low", "fair", "good or high"]


def test_a_direction_marks_breaks_steers_regrowing_and_can_be_undone(app, editor, tmp_path):
    edit(app, "DEBTINC")
    app.type(editor.threshold, "35, 42")
    before = app.study.state
    app.choose(editor.direction, "rate of 1 never rises")
    state = app.study.state
    assert (state.tree is before.tree, editor.threshold.text()) == (True, "35, 42")
    assert "go against the direction" in editor.problem.text()
    assert app.growing.directions.choosers["DEBTINC"].currentText() == "rate of 1 never rises"
    leaves = sorted(breaks_by_leaf(state.scored, state.pruned))
    assert app.breaks.sentence.text() == f"{len(leaves)} leaves go against the direction of DEBTINC."
    app.click(app.breaks.next)
    assert app.models.selection.node == leaves[0]
    assert "as DEBTINC rises, the rate of 1 never rises" in app.show_tab("Node").about.text()
    assert ["against a direction" in tree_picture(one, "svg").decode() for one in (before, state)] == [
        False,
        True,
    ]
    app.study.save(tmp_path / "a.secateur")
    regrown = Study.open(tmp_path / "a.secateur").regrow(0).state
    assert (regrown.base.growth.monotone, regrown.scored.breaks(regrown.pruned)) == ({"DEBTINC": "down"}, [])
    app.press("Ctrl+Z")
    assert (app.study.state.base, app.breaks.isHidden(), app.growing.directions.choosers) == (
        before.base,
        True,
        {},
    )
