"""The main window. It starts with the welcome screen alone, so that it shows before the heavy imports."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox

import learners
from learners.support import Refusal, counted
from workbench.commands.command import Context
from workbench.commands.menus import MenuBar
from workbench.commands.opening import Opener, Request
from workbench.controls import theme
from workbench.controls.copying import CopyRequest, Lines
from workbench.controls.files import preferences
from workbench.controls.spelling import for_the_window
from workbench.controls.widgets import choice_menu, show_message
from workbench.shell.collecting import collect_on_this_thread
from workbench.shell.shortcuts import ShortcutKeeper
from workbench.shell.status import Status
from workbench.shell.welcome import Welcome
from workbench.state.document import Document, recent_files, state_folder
from workbench.state.jobs import SAVE, WARM, Jobs

if TYPE_CHECKING:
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
        self.status = Status(self.jobs)
        self.setStatusBar(self.status)
        self.document = Document(self, self.jobs)
        self.document.ready.connect(self._build_workspace)
        self.document.troubled.connect(self.status.say)
        self.opener = Opener(self.document, partial(import_module, "workbench.shell.workspace"))
        self._context = Context(self, self.document, self.opener, self.status.say)
        self.menu_bar = MenuBar(self._context)
        self.setMenuBar(self.menu_bar)
        self.commands, self.menus = self.menu_bar.commands, self.menu_bar.menus
        ShortcutKeeper(self, self.commands.values())
        self.workspace: Workspace | None = None
        self._may_close = False
        self.hand_back: Callable[[], bool] = lambda: False  # gives the study to a caller, if one is waiting
        self.recent = QMenu("Open re&cent", self)
        self.recent.aboutToShow.connect(self._list_recent)
        self.menus["File"].insertMenu(self.commands["paste"], self.recent)
        self.themes = choice_menu(
            self.menus["View"], "&Theme", theme.THEMES, theme.choose_theme, theme.chosen()
        )
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

        self.welcome = Welcome(self.commands["open"], self.opener.open)
        self.setCentralWidget(self.welcome)
        self.resize(_PREFERRED_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        if geometry := preferences().value("geometry"):
            self.restoreGeometry(geometry)

    def warm_up(self) -> None:
        self.jobs.start(WARM, "", lambda progress: learners.warm_up_kernels(progress), lambda _: None)

    def _build_workspace(self) -> None:
        from workbench.shell.workspace import Workspace

        assert self.document.models is not None
        self._context.models = models = self.document.models
        self._context.views = self.workspace = Workspace(models, self.menu_bar, self.opener, self.status)
        models.preview.changed.connect(self.menu_bar.refresh)
        self.setCentralWidget(self.workspace)
        self.workspace.show()  # now, so that the first tree is laid out for its real room

    def customEvent(self, event: QEvent) -> None:
        if isinstance(event, CopyRequest):
            self._copy(event.headers, event.lines, event.count)

    def _copy(self, headers: Sequence[str], lines: Lines, count: int) -> None:
        from learners.export import tabbed_text

        def copied(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.status.say(f"Copied {counted(count, 'row')}, with the headings.")

        if count:
            headings = [heading.replace("\n", " ") for heading in headers]
            self.jobs.start("copy", "Copying", partial(tabbed_text, chain([headings], lines), count), copied)

    def _follow_system_theme(self) -> None:
        theme.apply_theme()

    def report(self, error: BaseException) -> QMessageBox:
        if isinstance(error, Refusal | OSError):
            return show_message(self, for_the_window(error))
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
        if not self.hand_back() and self.document.modified and not self._may_close:
            event.ignore()
            self.document.unless_work_is_lost(self._close_anyway)
            return
        self.jobs.cancel(*self.jobs.running)
        self.document.forget_autosave()
        preferences().setValue("geometry", self.saveGeometry())
        if self.workspace is not None:
            self.workspace.tree.remember_layout()
        super().closeEvent(event)
