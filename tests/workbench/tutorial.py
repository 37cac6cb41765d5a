"""The manual's tutorial, as a user does it. `python -m tests.workbench.tutorial` makes its screenshots."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtWidgets import QApplication

from tests.helpers.driving import Driver
from workbench.controls.theme import apply_theme
from workbench.dialogs.costs import CostsDialog
from workbench.dialogs.export import ExportDialog
from workbench.exports.offers import OFFERS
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
    yield app.prune_to(7)
    leaves = app.study.state.pruned.leaf_nodes
    yield app.click_node(leaves[app.study.tree.tally.rows[leaves].argmax()])
    yield app.press("Ctrl+T")
    split = app.tab("Split")
    cells = split.table.cells
    line = next(line for line in range(cells.rows) if cells.text(line, 0) == "duration")
    split.table.scrollTo(cells.index(line, 0))
    yield app.click(split.table.viewport(), split.table.visualRect(cells.index(line, 0)).center())
    yield app.click(split.views, split.views.tabRect(1).center())
    box = split.editor.threshold
    box.setFocus()
    box.selectAll()
    app.qtbot.keyClicks(box, "12")
    yield "threshold", app.window
    yield app.qtbot.keyClick(box, Qt.Key.Key_Return)
    yield app.press("Ctrl+E")
    export = app.dialog(ExportDialog)
    app.click(
        export.formats.viewport(),
        export.formats.visualItemRect(export.formats.item(list(OFFERS).index("sql"))).center(),
    )
    yield "export", export
    yield app.click(export.ok)
    yield app.save_as(sql_file)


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
        app = new_window(QtBot(None))
        for picture in actions(app, Path(folder, "credit.sql")):
            if picture:
                shoot(*picture)
            else:
                app.settle()
        app.window.hide()
        app = new_window(app.qtbot)
        app.grow("German credit")
        app.prune_to(7)
        app.click_node(app.study.state.pruned.split_nodes[-1])
        shoot("window", app.window)
    application.quit()


if __name__ == "__main__":
    main()
