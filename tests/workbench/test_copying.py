"""Tables copy as cells that a spreadsheet reads back."""

import csv
import io

import pandas as pd
from PySide6.QtCore import QItemSelectionModel
from PySide6.QtWidgets import QApplication, QTableView

from workbench.dialogs.costs import CostsDialog


def copied(app, widget):
    QApplication.clipboard().clear()
    widget.window().activateWindow()
    app.qtbot.waitUntil(widget.window().isActiveWindow)
    widget.setFocus()
    app.qtbot.keySequence(widget, "Ctrl+C")
    app.settle()
    return list(csv.reader(io.StringIO(QApplication.clipboard().text()), delimiter="\t"))


def test_text_stays_in_its_cell_and_is_never_a_formula(app, tmp_path):
    texts = ["=1+1", "@SUM(A1)", '"=2+2"', "two\nlines", "a\t=3", "1,5 or so", "-cmd"]
    frame = pd.DataFrame({"=name": texts * 3, "x": [-1.5, 2, 3] * 7, "y": list("aab") * 7})
    frame.to_csv(tmp_path / "odd.csv", index=False)
    app.open(tmp_path / "odd.csv")
    app.data.tabs.setCurrentIndex(1)
    table = app.data.rows
    heading, *lines = copied(app, table)
    assert (heading, len(lines), lines[0][1]) == (["'=name", "x", "y"], 21, "-1.5")
    assert [line[0] for line in lines[:7]] == [f"'{text}" if text[0] in "=@-" else text for text in texts]
    flag = QItemSelectionModel.SelectionFlag
    for line in (4, 1):
        table.selectionModel().select(table.model().index(line, 0), flag.Select | flag.Rows)
    assert copied(app, table) == [heading, lines[1], lines[4]]


def test_every_table_copies_whole(app):
    app.grow("German credit")
    app.prune_to(5)
    app.click_node(1)
    assert copied(app, app.preview.cut)[1][:2] == ["Leaves", "5"]
    app.click(app.show_tab("Resampling").run)
    app.show_tab("Split").views.setCurrentIndex(0)
    seen = set()
    for title in ("Split", "Node", "Rows", "Metrics", "Candidates", "Resampling", "Unusual rows"):
        for table in filter(QTableView.isVisible, app.show_tab(title).findChildren(QTableView)):
            lines = copied(app, table)
            assert (len(lines), len({len(line) for line in lines})) == (table.model().rowCount() + 1, 1)
            seen.add(title)
    assert len(seen) == 7
    app.press("Ctrl+3")
    heading, *lines = copied(app, app.segments.table)
    assert (heading[:3], len(lines), lines[-1][-1]) == (["Segment", "Name", "Rule"], 5, "100.0%")
    app.commands["costs"].trigger()
    assert copied(app, app.dialog(CostsDialog).table)[1:] == [["bad", "0", "1"], ["good", "1", "0"]]
