"""The main window. It starts with the welcome screen alone, so that it shows before the heavy imports."""

import logging
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox

from learners.support.errors import Refusal
from workbench.commands.menus import TOOLBAR, build_menus, choice_menu
from workbench.controls import theme
from workbench.controls.files import preferences
from workbench.controls.widgets import show_message
from workbench.dialogs.help import show_about, show_shortcuts
from workbench.shell.collecting import collect_on_this_thread
from workbench.shell.opening import Opener, Request
from workbench.shell.shortcuts import ShortcutKeeper
from workbench.shell.status import Status
from workbench.shell.welcome import Welcome
from workbench.state.document import Document, recent_files, state_folder
from workbench.state.jobs import SAVE, Jobs

if TYPE_CHECKING:
    from learners.study.study import Study
    from workbench.shell.workspace import Workspace

_PREFERRED_SIZE = QSize(1600, 940)
_FRAME = QSize(8, 40)  # the title bar and borders, which are not known until the window shows


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Secateur")
        self.setAcceptDrops(True)
        collect_on_this_thread(self)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.report)
        self.commands, self.menus = build_menus(self, self._carry_out)
        ShortcutKeeper(self, self.commands.values())
        self._handlers: dict[str, Callable[[], object]] = {}
        self.status = Status(self.jobs)
        self.setStatusBar(self.status)
        self.opener, self.document = Opener(self), Document(self)
        self.workspace: Workspace | None = None
        self._may_close = False
        self.handle(
            open=self.opener.ask, paste=self.opener.paste, quit=self.close,
            shortcuts=lambda: show_shortcuts(self), about=lambda: show_about(self),
        )  # fmt: skip
        self.recent = QMenu("Open re&cent", self)
        self.recent.aboutToShow.connect(self._list_recent)
        self.menus["File"].insertMenu(self.commands["paste"], self.recent)
        self.themes = choice_menu(self.menus["View"], "&Theme", theme.THEMES, self.use_theme, theme.chosen())
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

        self.toolbar = self.addToolBar("Toolbar")
        self.toolbar.setObjectName("Toolbar")
        self.toolbar.setMovable(False)
        self.toolbar.toggleViewAction().setVisible(False)
        for name in TOOLBAR:
            if name:
                self.toolbar.addAction(self.commands[name])
            else:
                self.toolbar.addSeparator()
        self.toolbar.hide()
        self.welcome = Welcome(self.commands["open"], self.opener.open)
        self.setCentralWidget(self.welcome)
        self.resize(_PREFERRED_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        if geometry := preferences().value("geometry"):
            self.restoreGeometry(geometry)

    def handle(self, **handlers: Callable[[], object]) -> None:
        self._handlers |= handlers
        for name in handlers:
            self.commands[name].setEnabled(True)

    def _carry_out(self, name: str) -> None:
        try:
            self._handlers[name]()
        except Refusal as refusal:
            self.report(refusal)

    def warm_up(self) -> None:
        self.jobs.start(
            "warm",
            "",
            lambda progress: import_module("learners.warm_up").warm_up(progress),
            lambda _: None,
        )

    def show_study(self, study: "Study") -> "Workspace":
        if self.workspace is None:
            from workbench.shell.workspace import Workspace

            self.workspace = Workspace(self, study)
            self.toolbar.show()
        self.workspace.session.open(study)
        return self.workspace

    def use_theme(self, name: str) -> None:
        """Plots and cards take their colours when they are made, so the workspace is made again."""
        before = theme.colours
        preferences().setValue("theme", name)
        in_use = QApplication.activeModalWidget() or any(job.label for job in self.jobs.running.values())
        if self.workspace is not None and in_use:  # a long run or a dialog would lose its workspace
            QTimer.singleShot(200, self, self._follow_system_theme)
            return
        theme.apply_theme()
        if theme.colours != before and self.workspace is not None:
            old, self.workspace = self.workspace, None
            old.dismantle()
            self.show_study(old.session.study).carry_on_from(old)

    def _follow_system_theme(self) -> None:
        self.use_theme(theme.chosen())

    def report(self, error: BaseException) -> QMessageBox:
        if isinstance(error, Refusal | OSError):
            return show_message(self, str(error))
        if isinstance(error, MemoryError):
            return show_message(self, "There is not enough memory for this. Try a sample of the rows.")
        logging.getLogger("secateur").error("Unexpected error", exc_info=error)
        self.document.autosave()
        text = (
            f"Something went wrong inside Secateur. Your work is still here, and can be saved.\n\n"
            f"{type(error).__name__}: {error}\n\nThe details are in {state_folder() / 'secateur.log'}."
        )
        # A fault while painting would otherwise open one box after another.
        shown = [box for box in self.findChildren(QMessageBox) if box.isVisible() and box.text() == text]
        return shown[0] if shown else show_message(self, text, QMessageBox.Icon.Critical)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(str(path).replace("&", "&&"), partial(self.opener.open, Request(path)))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.opener.open(Request(Path(event.mimeData().urls()[0].toLocalFile())))

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if SAVE in self.jobs.running:
            event.ignore()
            self.jobs.after(SAVE, self.close)
            return
        if self.document.modified and not self._may_close:
            event.ignore()
            self.document.unless_work_is_lost(self._close_anyway)
            return
        self.jobs.cancel(*self.jobs.running)
        self.document.forget_autosave()
        preferences().setValue("geometry", self.saveGeometry())
        if self.workspace is not None:
            self.workspace.docks.remember()
        super().closeEvent(event)
