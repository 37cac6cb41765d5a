"""The tutorials, as a user does them. `python -m tests.workbench.tutorial` makes their screenshots."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtWidgets import QApplication

from tests.helpers.driving import Driver
from tests.helpers.tables import SAMPLES
from workbench.controls.theme import apply_theme
from workbench.dialogs.costs import CostsDialog
from workbench.dialogs.export import ExportDialog
from workbench.shell.window import MainWindow

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def actions(app, sql_file):
    """Yields after each click or piece of typing: the name and subject of a screenshot, or None."""
    yield app.pick("German credit")
    columns = app.data.columns
    for name in ("personal_status", "foreign_worker"):
        box = columns.visualRect(columns.model().index(app.study.dataset.index(name), 0))
        yield app.click(columns.viewport(), QPoint(box.left() + 10, box.center().y()))
    yield app.commands["costs"].trigger()
    costs = app.dialog(CostsDialog)
    yield app.click(costs.table.viewport(), costs.table.visualItemRect(costs.table.item(0, 1)).center())
    app.qtbot.keyClicks(costs.table.focusWidget(), "5")
    yield "costs", costs
    yield app.click(costs.ok)
    yield app.click(app.data.next_tree.grow)
    yield app.prune_to(6)
    leaves = app.study.state.pruned.leaf_nodes
    yield app.click_node(leaves[app.study.tree.tally.rows[leaves].argmax()])
    yield app.press("Ctrl+T")
    split = app.tab("Split")
    cells = split.table.cells
    line = next(line for line in range(cells.rows) if cells.text(line, 0) == "duration")
    split.table.scrollTo(cells.index(line, 0))
    yield app.click(split.table.viewport(), split.table.visualRect(cells.index(line, 0)).center())
    box = split.editor.threshold
    box.setFocus()
    box.selectAll()
    app.qtbot.keyClicks(box, "12")
    yield "threshold", app.window
    yield app.qtbot.keyClick(box, Qt.Key.Key_Return)
    yield app.press("Ctrl+E")
    export = app.dialog(ExportDialog)
    app.pick_format(export, "sql")
    yield "export", export
    yield app.click(export.ok)
    yield app.save_as(sql_file)


def segment_actions(app, folder):
    """The second tutorial, which yields as the first does."""
    heading, *rows = (SAMPLES / "credit-g.csv").read_text().splitlines(keepends=True)
    (folder / "earlier.csv").write_text("".join([heading, *rows[:800]]))
    (folder / "later.csv").write_text("".join([heading, *rows[800:]]))
    yield app.open(folder / "earlier.csv")
    yield app.click(app.data.next_tree.grow)
    yield app.prune_to(4)
    yield app.click(app.toolbar.pages, app.toolbar.pages.tabRect(2).center())
    yield app.drag_line(3)
    yield app.click(app.segments.buttons["use_line"])
    yield app.click(app.toolbar.buttons["try"])
    app.save_as(folder / "later.csv")
    yield "segments", app.window
    yield app.click(app.segments.workbook)
    yield app.click(app.dialog(ExportDialog).ok)
    yield app.save_as(folder / "segments.xlsx")
    yield app.press("Ctrl+E")
    export = app.dialog(ExportDialog)
    yield app.pick_format(export, "sql")
    yield app.click(export.ok)
    yield app.save_as(folder / "segments.sql")


def new_window(qtbot):
    window = MainWindow()
    window.resize(1440, 900)
    window.show()
    return Driver(window, qtbot)


def main():
    from pytestqt.qt_compat import qt_api
    from pytestqt.qtbot import QtBot

    def shoot(name, widget):
        app.settle()
        app.qtbot.wait(300)
        widget.grab().save(str(IMAGES / f"{name}.png"))

    qt_api.set_qt_api("pyside6")
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SECATEUR_STATE"] = folder
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        apply_theme()
        for tutorial, place in ((actions, Path(folder, "credit.sql")), (segment_actions, Path(folder))):
            app = new_window(QtBot(None))
            for picture in tutorial(app, place):
                if picture:
                    shoot(*picture)
                else:
                    app.settle()
            app.window.hide()
        app = new_window(app.qtbot)
        app.grow("German credit")
        app.prune_to(6)
        app.click_node(app.study.state.pruned.split_nodes[-1])
        shoot("window", app.window)
    application.quit()


if __name__ == "__main__":
    main()
