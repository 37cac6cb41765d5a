"""The row under the menus: the commonest commands, on either side of the tabs of the pages."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QTabBar, QToolButton, QWidget

from learners.export import one_line
from workbench.commands.pages import PAGES
from workbench.controls.widgets import ActionButton, row
from workbench.state.models import Models

_MOST_STEPS = 20


class PageTabs(QTabBar):
    """Each tab is a face of its page's command."""

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__(usesScrollButtons=False)
        self.setObjectName("pages")
        self.setAccessibleName("Pages")
        self._commands = [actions[name] for name in PAGES]
        for place, command in enumerate(self._commands):
            self.addTab(command.iconText())
            self.setTabToolTip(place, command.toolTip())
            command.changed.connect(self._follow)
        self._follow()
        self.currentChanged.connect(self._choose)

    def _choose(self, place: int) -> None:
        by_keyboard = self.hasFocus()
        self._commands[place].trigger()
        if by_keyboard:  # so that the arrow keys can go on to the next page
            self.setFocus()

    def _follow(self) -> None:
        with QSignalBlocker(self):
            for place, command in enumerate(self._commands):
                self.setTabEnabled(place, command.isEnabled())
                if command.isChecked():
                    self.setCurrentIndex(place)


class UndoButton(QToolButton):
    """Its arrow lists the earlier steps."""

    def __init__(self, models: Models, undo: QAction) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.setObjectName("undo")
        self.models = models
        self.steps = QMenu(self)
        self.steps.aboutToShow.connect(self._list_steps)
        self.setDefaultAction(undo)
        self.setMenu(self.steps)

    def _list_steps(self) -> None:
        history = self.models.study.history
        self.steps.clear()
        for position in history.line_to(history.position)[-2::-1][:_MOST_STEPS]:
            text = one_line(history.states[position].label).replace("&", "&&")
            self.steps.addAction(f"Back to: {text}", partial(self._go_to, position))

    def _go_to(self, position: int) -> None:
        self.models.editor.do(lambda study: study.go_to(position))


class Toolbar(QWidget):
    def __init__(self, models: Models, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.buttons = {
            name: ActionButton(actions[name]) for name in ("open", "save", "redo", "try", "export")
        }
        self.undo = UndoButton(models, actions["undo"])
        self.pages = PageTabs(actions)
        buttons = self.buttons
        left = row(buttons["open"], buttons["save"], self.undo, buttons["redo"], None)
        right = row(None, buttons["try"], buttons["export"])
        self.setLayout(row(left, self.pages, right, stretch=(1, 0, 1)))
