"""The outline is the same tree as the diagram, and is worked in the same way."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from learners.analysis.rates import error_changes
from tests.helpers.driving import LEFT
from tests.helpers.shown_trees import balanced, long_lists, rare_event
from tests.helpers.tables import SAMPLES
from workbench.canvas.outline_lines import CONDITION, CUT_ERROR, CUT_LEAVES, LEAF


@pytest.fixture
def outline(app):
    app.window.document.adopt(long_lists(40), None)
    app.settle()
    app.press("Ctrl+Shift+L")
    return app.tree_panel.outline


def point_on(outline, line):
    return outline.visualRect(outline.table.index(line, CONDITION)).center()


def column_of(outline, column):
    return [outline.table.index(line, column).data() for line in range(outline.table.rowCount())]


@pytest.mark.parametrize("make", [long_lists, balanced, rare_event])
def test_what_a_cut_would_do_is_what_it_does(make):
    state = make(10).state
    card, changes = state.scored.validation, error_changes(state)
    for node in state.pruned.split_nodes.tolist():
        assert changes[node] == pytest.approx(
            card.error(state.pruned.toggled(node)) - card.error(state.pruned)
        )


def test_there_is_a_line_for_every_node_and_a_screen_reader_gets_all_of_it(app, outline):
    assert outline.hasFocus()
    assert app.commands["outline"].isChecked()
    assert outline.table.rowCount() == 79
    assert list(filter(None, column_of(outline, LEAF))) == [str(number) for number in range(1, 41)]
    assert column_of(outline, CUT_LEAVES)[0] == "▼ 39"
    spoken = outline.table.index(1, CONDITION).data(Qt.ItemDataRole.AccessibleTextRole)
    assert spoken.startswith(f"Level 2; {column_of(outline, CONDITION)[1]}; Rows ")
    assert "If cut: leaves down" in spoken


def test_selecting_previewing_cutting_and_restoring(app, outline, qtbot):
    before = app.study.state.pruned
    app.click(outline.viewport(), point_on(outline, 1))
    assert app.models.preview.cut.node == 1
    promised = int(column_of(outline, CUT_LEAVES)[1].removeprefix("▼ "))
    app.press("Return")
    assert app.study.state.pruned.leaves == 40 - promised
    assert (outline.table.rowCount(), outline.currentIndex().row()) == (79 - 2 * promised, 1)
    qtbot.mouseClick(outline.viewport(), LEFT, pos=point_on(outline, 1))
    qtbot.mouseDClick(outline.viewport(), LEFT, pos=point_on(outline, 1))
    assert np.array_equal(app.study.state.pruned.leaf_nodes, before.leaf_nodes)
    visited = [app.press(key) or app.models.selection.node for key in ("Down", "Left", "Home", "End", "Esc")]
    assert visited == [2, 1, 0, before.leaf_nodes[-1], None]


def test_a_nodes_commands_work_from_the_outline(app, outline):
    app.press("End")
    leaf = app.models.selection.node
    app.press("Ctrl+J")
    assert outline.lines.nodes[-3:].tolist() == [leaf, *app.study.tree.children(leaf)]
    assert outline.viewport().rect().contains(point_on(outline, outline.table.rowCount() - 1))
    app.press("Home")
    at = point_on(outline, 2)
    QApplication.sendEvent(outline.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    menu = QApplication.activePopupWidget()
    assert (app.models.selection.node, menu.title()) == (2, "&Node")
    menu.close()


def test_the_outline_copies_as_cells(app, outline):
    app.press("Ctrl+C")
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert (len(lines), lines[0][:3], lines[1][:2]) == (80, ["Level", "Condition", "Leaf"], ["1", "All rows"])


def test_a_cut_of_a_numeric_targets_tree_is_priced_in_rmse(app):
    app.open(SAMPLES / "credit-g.csv", "credit_amount")
    app.prune_to(4)
    app.press("Ctrl+Shift+L")
    outline, state = app.tree_panel.outline, app.study.state
    now, after = (
        state.scored.validation.error(one) ** 0.5 for one in (state.pruned, state.pruned.toggled(0))
    )
    written = column_of(outline, CUT_ERROR)[0].removeprefix("▲ ").replace(",", "")
    assert outline.lines.headings[CUT_ERROR] == "If cut: RMSE,\nvalidation"
    assert float(written) == pytest.approx(after - now, rel=0.05)
