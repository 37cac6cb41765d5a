"""The chores on the Data page, and labels wherever they belong."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from learners import Study, read_table
from learners.data.schema import Kind
from learners.study.chores import keep_rows, rederive, unmark_missing
from learners.study.choring import done
from learners.support.errors import Refusal
from tests.helpers.driving import cells
from workbench.dialogs.column_chores import LabelsDialog, MissingDialog, OrderDialog
from workbench.dialogs.costs import CostsDialog
from workbench.dialogs.formulas import DerivedDialog, FilterDialog
from workbench.pages.columns import MENU

BANDS = ["0-4", "5-9", "10-14", "15-19", "20-24", "25-29", "30-34"]


@pytest.fixture
def loans(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "debt": random.integers(1, 90, 300),
            "net income": random.choice([20, 30, 40, 999], 300),
            "size": random.choice(["small", "medium", "large"], 300),
            "age": random.choice(BANDS, 300),
            "n": random.integers(1, 4, 300),
        }
    )
    frame["bad"] = (frame["age"].isin(BANDS[5:]) | (frame["debt"] > 80)).astype(int)
    frame.to_csv(tmp_path / "loans.csv", index=False)
    return tmp_path / "loans.csv", frame


def edit(app, name, entry, dialog=None):
    app.show_page("data")
    app.settle()
    table = app.data.columns
    index = table.cells.index(app.study.dataset.index(name), MENU)
    app.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(index).center())
    menu = next(one for one in app.window.findChildren(QMenu) if one.isVisible())
    next(one for one in menu.actions() if entry in one.text()).trigger()
    menu.close()
    app.settle()
    return dialog and app.dialog(dialog)


def values(app, name):
    return app.study.dataset.values[app.study.dataset.index(name)]


def test_a_column_is_derived_edited_and_undone_before_any_tree(app, loans):
    path, frame = loans
    app.open(path)
    app.click(app.data.chores.derive)
    dialog = app.dialog(DerivedDialog)
    dialog.name.setText("ratio")
    dialog.box.setPlainText("dept / 2")
    app.click(dialog.ok)
    assert [one.cursor.selectedText() for one in dialog.box.extraSelections()] == ["dept"]
    assert "debt" in dialog.problem.text()
    dialog.box.clear()
    app.qtbot.keyClicks(dialog.box, "debt / ne")
    app.qtbot.keyClick(dialog.box.completer.popup(), Qt.Key.Key_Return)
    assert dialog.text == 'debt / "net income"'
    app.qtbot.waitUntil(lambda: dialog.sample.cells.rows > 0)
    shown = cells(dialog.sample).astype(float)
    assert np.allclose(shown["Result"], shown["debt"] / shown["net income"])
    app.click(dialog.ok)
    assert np.allclose(values(app, "ratio"), frame["debt"] / frame["net income"])

    dialog = edit(app, "ratio", "formula", DerivedDialog)
    dialog.box.setPlainText("debt * 2")
    app.click(dialog.ok)
    assert np.array_equal(values(app, "ratio"), frame["debt"] * 2)
    edit(app, "ratio", "Remove")
    assert len(app.study.dataset.schema) == 6
    app.models.editor.do(Study.undo)
    assert np.array_equal(values(app, "ratio"), frame["debt"] * 2)


def test_chores_keep_the_tree_and_outlast_a_change_of_kind(app, loans):
    path, frame = loans
    app.open(path, "bad")
    leaves = app.study.state.pruned.leaves
    app.models.editor.do(lambda study: study.derive("twice", "debt * 2"))

    dialog = edit(app, "size", "Order", OrderDialog)  # large, medium, small
    app.click(dialog.reverse)
    dialog.categories.setCurrentRow(0)
    app.click(dialog.down)
    app.click(dialog.ok)
    dialog = edit(app, "bad", "Labels", LabelsDialog)
    dialog.readable.setText("<b>Outcome")
    dialog.levels.setData(dialog.levels.index(1, 1), "defaulted")
    app.click(dialog.ok)
    dialog = edit(app, "net income", "Missing", MissingDialog)
    dialog.word.setText("999")
    app.click(dialog.ok)
    assert np.array_equal(np.isnan(values(app, "net income")), frame["net income"] == 999)
    app.click(edit(app, "net income", "Missing", MissingDialog).take_back["999"])
    assert np.array_equal(values(app, "net income"), frame["net income"])

    app.show_page("data")
    app.click(app.data.chores.filter)
    dialog = app.dialog(FilterDialog)
    dialog.box.setPlainText("twice > 20")
    app.click(dialog.ok)
    assert app.study.state.pruned.leaves == leaves
    assert app.study.state.dataset is app.study.dataset
    assert cells(app.show_tab("Metrics").confusion).iloc[:, 0].tolist() == ["0", "defaulted"]
    assert app.canvas.scene.faces.cards.subject == "<b>Outcome is defaulted"
    app.show_page("data")
    app.settle()
    assert app.data.summary.text() == f"{(frame['debt'] > 10).sum()} of 300 rows × 7 columns"  # none sealed

    app.window.opener.change_kind(4, Kind.CATEGORICAL)
    app.settle()
    schema = app.study.dataset.schema
    assert (schema[4].kind, app.study.draft.setup.where) == (Kind.CATEGORICAL, "twice > 20")
    assert (schema[2].order, schema[5].label) == (("medium", "small", "large"), "<b>Outcome")
    assert schema[6].formula == "debt * 2"
    dialog = edit(app, "size", "Order", OrderDialog)
    dialog.ordered.setChecked(False)
    app.click(dialog.ok)
    assert app.study.dataset.schema[2].order == ()


def test_the_count_column_is_for_the_next_tree(app, loans):
    path, frame = loans
    app.open(path, "bad")
    app.commands["costs"].trigger()
    dialog = app.dialog(CostsDialog)
    app.choose(dialog.form.fields["count_column"], "n")
    app.click(dialog.ok)
    assert (app.study.dataset.rows, app.study.state.dataset.rows) == (frame["n"].sum(), 300)
    app.grow()
    assert app.study.state.dataset.rows == frame["n"].sum()


def test_rules_name_a_run_by_its_ends(loans):
    rules = Study(read_table(loans[0])).grow("bad").rules()
    assert "age is 0-4 to 20-24" in rules
    assert "10-14" not in rules


def test_a_new_formula_reaches_the_columns_built_on_it_and_cannot_leak(loans):
    path, frame = loans
    study = Study(read_table(path)).derive("a", "debt + 1").derive("b", "a * 2").grow("bad")
    study.record_change(done(rederive("a", "debt - 1"), study.draft, study.state))
    assert np.array_equal(study.state.dataset.values[-1], (frame["debt"] - 1) * 2)
    for formula, cause in (("bad + 1", "leak"), ("b", "no column"), ("if(debt > 1, 'x', 'y')", "break")):
        with pytest.raises(Refusal, match=cause):
            rederive("a", formula).apply(study.draft)


def test_a_code_is_not_taken_back_from_a_file_that_has_changed(loans):
    path, frame = loans
    study = Study(read_table(path)).mark_missing("size", "small")
    restored = unmark_missing("size", "small", path).apply(study.draft).dataset
    assert [restored.cell(2, row) for row in range(300)] == frame["size"].tolist()
    frame[::-1].to_csv(path, index=False)
    with pytest.raises(Refusal, match="other rows"):
        unmark_missing("size", "small", path).apply(study.draft)


def test_a_chore_done_while_the_tree_grows_is_in_that_tree(app, loans):
    app.open(loans[0], "bad")
    editor, started = app.models.editor, threading.Event()
    editor.grow(lambda state: started.wait(10) and state)
    editor.do_chore(keep_rows("debt > 20"), started.set)
    app.settle()
    assert editor.study.state.setup.where == "debt > 20"


def test_enter_moves_to_the_next_label(app, loans):
    app.open(loans[0], "bad")
    dialog = edit(app, "bad", "Label", LabelsDialog)
    dialog.table.setCurrentIndex(dialog.levels.index(0, 1))
    dialog.table.edit(dialog.table.currentIndex())
    editor = dialog.table.indexWidget(dialog.table.currentIndex())
    app.qtbot.keyClicks(editor, "repaid")
    app.qtbot.keyClick(editor, Qt.Key.Key_Return)
    app.qtbot.waitUntil(lambda: dialog.table.currentIndex().row() == 1)
    assert dialog.levels.labels == {"0": "repaid"}
    dialog.reject()
