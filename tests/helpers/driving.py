"""Using the window as a person would: with mouse and key events."""

import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from workbench.commands.opening import Request
from workbench.exports.offers import OFFERS
from workbench.inspector.prune import PruningDialog

LEFT = Qt.MouseButton.LeftButton


def cells(table):
    model = table.model()
    lines = [
        [model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())
    ]
    return pd.DataFrame(lines, columns=model.headers)


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot

    def __getattr__(self, name):
        """A part of the workspace, of its Tree page, or of the settings on its Data page."""
        space = self.window.workspace
        owner = next((one for one in (space, space.tree, space.data.next_tree) if hasattr(one, name)), space)
        return getattr(owner, name)

    def tab(self, title):
        """Of the inspector or of a page, without showing it."""
        return self._tabs()[title][1].tab(title)

    def show_tab(self, title):
        self.show_page(self._tabs()[title][0], title)
        self.settle()
        return self.tab(title)

    def _tabs(self):
        pages = {
            "tree": self.inspector.tabs,
            "evaluate": self.evaluate.tabs,
            "ensembles": self.ensembles.tabs,
        }
        return {title: (page, tabs) for page, tabs in pages.items() for title in tabs.titles}

    @property
    def preview(self):
        return self.tab("Cut")

    @property
    def history(self):
        return self.tab("History")

    def prune_to(self, leaves):
        self.type(self.curve.leaves, str(leaves))

    def suggest_by(self, criterion):
        self.preview.criteria[criterion].trigger()
        self.settle()

    def pruning_form(self):
        self.preview.settings.trigger()
        return self.dialog(PruningDialog).form

    @property
    def study(self):
        return self.models.study

    @property
    def commands(self):
        return self.window.commands

    def settle(self):
        """Until no job is running, and the views that redraw a moment later have started none."""
        quiet = 0
        while quiet < 3:
            QApplication.processEvents()
            quiet = 0 if self.window.jobs.running else quiet + 1
            self.qtbot.waitUntil(lambda: not self.window.jobs.running, timeout=90_000)

    def click(self, widget, at=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, pos=widget.rect().center() if at is None else at)
        self.settle()

    def press(self, keys):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.qtbot.keySequence(self.window.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def choose(self, chooser, text):
        assert chooser.findText(text) >= 0
        chooser.setCurrentIndex(chooser.findText(text))
        self.settle()

    def type(self, box, text):
        box.setFocus()
        box.selectAll()
        self.qtbot.keyClicks(box, text)
        self.qtbot.keyClick(box, Qt.Key.Key_Tab if isinstance(box, QLineEdit) else Qt.Key.Key_Return)
        self.settle()

    def pick(self, sample):
        self.click(self.window.welcome.samples[sample])

    def open(self, path, target=None):
        self.window.opener.open(Request(path, target=target, grow=target is not None))
        self.settle()

    def grow(self, sample=None, algorithm=None):
        if sample:
            self.pick(sample)
        if algorithm:
            self.choose(self.growing.form.fields["algorithm"], algorithm)
        self.show_page("data")
        self.click(self.data.next_tree.grow)

    def point_on(self, node):
        return self.canvas.card_on_screen(int(node)).center().toPoint()

    def click_node(self, node):
        self.click(self.canvas, self.point_on(node))

    def edit_column(self, name):
        """Click it in the Split tab's list, which must be showing."""
        table = self.tab("Split").table
        index = table.cells.index(cells(table)["Column"].tolist().index(name), 0)
        table.scrollTo(index)
        self.click(table.viewport(), table.visualRect(index).center())

    def drag_line(self, place):
        """On the Segments page, to below this many segments."""
        table = self.segments.table
        start, end = (QPoint(300, table.height_of_line(line)) for line in (table.line, place))
        self.qtbot.mousePress(table.viewport(), LEFT, pos=start + QPoint(0, 1))
        self.qtbot.mouseMove(table.viewport(), end)
        self.qtbot.mouseRelease(table.viewport(), LEFT, pos=end)
        self.settle()

    def shown(self, key):
        line = self.preview.table.lines[key]
        return line.now.text(), line.after.text(), line.change.text()

    def dialog(self, kind):
        self.qtbot.waitUntil(lambda: any(found.isVisible() for found in self.window.findChildren(kind)))
        self.settle()
        return next(found for found in self.window.findChildren(kind) if found.isVisible())

    def pick_format(self, export, name):
        item = export.formats.item(list(OFFERS).index(name))
        export.formats.scrollToItem(item)
        self.click(export.formats.viewport(), export.formats.visualItemRect(item).center())

    def message(self):
        box = self.dialog(QMessageBox)
        text = box.text()
        box.close()
        return text

    def save_as(self, path):
        """Answer the file dialog that is open. It serves for opening too."""
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.accept()
        self.settle()
