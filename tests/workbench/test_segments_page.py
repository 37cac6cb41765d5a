"""The Segments page and its line."""

import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from tests.helpers.driving import LEFT, cells
from tests.helpers.tables import SAMPLES
from tests.workbench import tutorial
from workbench.dialogs.asking import FormDialog
from workbench.dialogs.costs import CostsDialog
from workbench.pages.segment_table import RULE
from workbench.state import segmenting


@pytest.fixture
def credit(app):
    app.grow("German credit")
    app.prune_to(8)
    app.press("Ctrl+3")
    return app


def validation_rows(app):
    """With the number of each row's segment."""
    state = app.study.state
    leaves = state.scored.validation.leaves_of_rows(state.pruned)
    frame = pd.read_csv(SAMPLES / "credit-g.csv").iloc[state.partition.validation]
    return frame.assign(segment=(state.pruned.leaf_nodes.searchsorted(leaves) + 1).astype(str))


def ranked_predictions(app):
    state = app.study.state
    return [
        state.target.classes[int(state.tree.prediction[node])]
        for node in app.models.segmenting.segments.nodes
    ]


def answer(app, **values):
    dialog = app.dialog(FormDialog)
    dialog.form.show_values(values)
    app.click(dialog.ok)


def test_the_second_tutorial_takes_at_most_15_actions(app, tmp_path):
    assert sum(app.settle() is None for _ in tutorial.segment_actions(app, tmp_path)) <= 15
    tiles = app.segments.figures.tiles
    assert (tiles["above"].value.text(), tiles["hold"].value.text()) == (
        "51.9% of rows",
        "77.1% of the events",
    )
    assert app.segments.trial.verdict.text().startswith("The mix is stable")
    with zipfile.ZipFile(tmp_path / "segments.xlsx") as workbook:
        assert b'name="Segments"' in workbook.read("xl/workbook.xml")
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(tmp_path / "later.csv").to_sql("data", database)
        scored = pd.read_sql((tmp_path / "segments.sql").read_text("utf-8"), database)
    app.choose(app.segments.rows, "later.csv")
    assert tiles["above"].value.text() == f"{scored['prediction'].eq('bad').mean():.1%} of rows"


def test_the_table_and_an_added_column_agree_with_pandas(credit):
    credit.click(credit.segments.buttons["add_column"])
    answer(credit, column="credit_amount", statistic="total")
    shown = cells(credit.segments.table).set_index("Segment")
    for number, rows in validation_rows(credit).groupby("segment"):
        line = shown.loc[number]
        assert (line["Rows"], line["class is bad"]) == (
            str(len(rows)),
            f"{rows['class'].eq('bad').mean():.1%}",
        )
        assert float(line["Total credit_amount"].replace(",", "")) == rows["credit_amount"].sum()
    assert shown["In training"].str.rstrip("%").astype(float).is_monotonic_decreasing
    credit.click(credit.segments.buttons["drop_columns"])
    assert "Total credit_amount" not in cells(credit.segments.table)


def test_the_test_rows_are_offered_only_for_the_tree_that_revealed_them(credit):
    rows = credit.segments.rows
    assert rows.findText("Test") < 0
    credit.commands["reveal"].trigger()
    credit.settle()
    credit.choose(rows, "Test")
    assert credit.segments.figures.tiles["above"].note.text().endswith("test rows")
    credit.press("Ctrl+Z")
    assert (rows.findText("Test"), rows.currentText()) == (-1, "Validation")


def test_a_segment_is_linked_with_its_leaf_and_named_by_a_double_click(credit, qtbot):
    table, nodes = credit.segments.table, credit.models.segmenting.segments.nodes
    credit.models.selection.select(int(nodes[5]))
    credit.settle()
    assert table.selected_lines() == [5]
    cell = table.visualRect(table.cells.index(1, RULE)).center()
    credit.click(table.viewport(), cell)
    qtbot.mouseDClick(table.viewport(), LEFT, pos=cell)
    answer(credit, name="<b>Risky</b>")
    assert (cells(table)["Name"][1], credit.study.state.remarks[nodes[1]].name) == ("<b>Risky</b>",) * 2
    qtbot.keyClick(table, Qt.Key.Key_Return)
    assert (credit.page, credit.models.selection.node) == ("tree", nodes[1])


def test_the_line_is_moved_read_out_and_made_the_decision_in_one_step(credit):
    page, before = credit.segments, credit.study.state
    use = page.buttons["use_line"]
    assert (page.table.line, use.isEnabled()) == (ranked_predictions(credit).count("bad"), False)
    credit.drag_line(5)
    credit.press("Ctrl+Down")
    assert (page.table.line, credit.study.state is before) == (6, True)
    rows = validation_rows(credit)
    above = rows["segment"].isin(cells(page.table)["Segment"][:6])
    assert page.figures.tiles["above"].value.text() == f"{above.mean():.1%} of rows"
    assert f"class is bad: {rows['class'][~above].eq('bad').mean():.1%}" in page.read_out.text()
    credit.click(use)
    assert (ranked_predictions(credit), use.isEnabled()) == (["bad"] * 6 + ["good"] * 2, False)
    credit.press("Ctrl+Z")
    assert (credit.study.state.overrides, page.table.line) == ({}, ranked_predictions(credit).count("bad"))


def test_the_line_is_set_by_a_share_or_a_rate(credit):
    table, segments = credit.segments.table, credit.models.segmenting.segments
    by_share, by_rate, _ = credit.segments.ways.actions()
    by_share.trigger()
    answer(credit, number=100 * segments.cumulative_rows[4])
    assert table.line == 5
    by_rate.trigger()
    answer(credit, number=100 * segments.training_rates[:2].mean())
    assert table.line == 1


def test_new_costs_relabel_the_tree_without_regrowing_it(credit):
    before = credit.study.state
    credit.commands["costs"].trigger()
    dialog = credit.dialog(CostsDialog)
    dialog.table.item(0, 1).setText("5")
    credit.click(dialog.ok)
    worth_refusing = credit.models.segmenting.segments.training_rates > 1 / 6
    assert ranked_predictions(credit) == np.where(worth_refusing, "bad", "good").tolist()
    assert np.array_equal(credit.study.state.pruned.leaf_nodes, before.pruned.leaf_nodes)
    credit.drag_line(1)
    credit.segments.ways.actions()[2].trigger()
    assert credit.segments.table.line == worth_refusing.sum()
    credit.press("Ctrl+Z")
    assert (credit.study.state.label, credit.study.state.setup.costs) == (before.label, None)


def test_the_line_stays_in_view_in_a_long_table(credit):
    credit.commands["restore_all"].trigger()
    credit.settle()
    table = credit.segments.table
    for place in (table.cells.rows // 2, table.cells.rows, 3, 0):
        credit.models.segmenting.move_line(place)
        credit.settle()
        assert 0 <= table.height_of_line(place) <= table.viewport().height()


def test_many_classes_are_ranked_once_one_is_the_event(app):
    app.grow("Palmer penguins")
    app.press("Ctrl+3")
    page = app.segments
    assert (page.prompt.isVisible(), page.table.isVisible()) == (True, False)
    app.qtbot.keyClicks(page.event_class, "G")
    app.settle()
    assert (page.table.isVisible(), "species is Gentoo" in cells(page.table)) == (True, True)


def test_a_numeric_target_is_ranked_by_its_mean(app):
    app.open(SAMPLES / "diabetes-progression.csv", "progression")
    app.prune_to(6)
    app.press("Ctrl+3")
    app.choose(app.segments.rows, "Training")
    assert cells(app.segments.table)["Mean progression"].astype(float).is_monotonic_decreasing
    assert not app.segments.buttons["use_line"].isVisible()


def test_nothing_is_counted_while_the_page_is_hidden(credit, monkeypatch):
    credit.press("Ctrl+2")
    with monkeypatch.context() as patched:
        patched.setattr(segmenting, "segments_of", lambda *_: pytest.fail("Counted out of sight"))
        credit.prune_to(4)
    credit.press("Ctrl+3")
    assert credit.segments.table.cells.rows == 4
