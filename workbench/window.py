"""The main window. It starts with the welcome screen alone, so that it shows before the heavy imports."""

import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox

from learners.errors import Refusal
from workbench.actions import TOOLBAR, build_menus
from workbench.dialogs.help import show_about, show_shortcuts
from workbench.jobs import Jobs
from workbench.opening import Opener
from workbench.status import Status
from workbench.welcome import Welcome
from workbench.widgets import show_message

if TYPE_CHECKING:
    from learners.study.study import Study
    from workbench.workspace import Workspace

_PREFERRED_SIZE = QSize(1600, 940)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Secateur")
        self.setAcceptDrops(True)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.report)
        self.commands, self.menus = build_menus(self)
        self.status = Status(self.jobs)
        self.setStatusBar(self.status)
        self.opener = Opener(self)
        self.workspace: Workspace | None = None

        self.handle("open", self.opener.ask)
        self.handle("paste", self.opener.paste)
        self.handle("quit", self.close)
        self.handle("shortcuts", lambda: show_shortcuts(self))
        self.handle("about", lambda: show_about(self))
        self.toolbar = self.addToolBar("Toolbar")
        self.toolbar.setObjectName("Toolbar")
        self.toolbar.setMovable(False)
        self.toolbar.toggleViewAction().setVisible(False)
        for name in TOOLBAR:
            self.toolbar.addAction(self.commands[name]) if name else self.toolbar.addSeparator()
        self.toolbar.hide()
        self.welcome = Welcome(self.commands["open"])
        self.welcome.sample_chosen.connect(lambda sample: self.opener.open(sample.path, target=sample.target))
        self.setCentralWidget(self.welcome)
        self.resize(_PREFERRED_SIZE.boundedTo(self.screen().availableSize()))

    def handle(self, command: str, handler: Callable[[], object]) -> None:
        self.commands[command].triggered.connect(lambda: handler())
        self.commands[command].setEnabled(True)

    def warm_up(self) -> None:
        self.jobs.start(
            "warm", "", lambda progress: import_module("workbench.warming").warm_up(progress), lambda _: None
        )

    def show_study(self, study: "Study") -> "Workspace":
        if self.workspace is None:
            from workbench.workspace import Workspace

            self.workspace = Workspace(self, study)
            self.toolbar.show()
        self.workspace.session.open(study)
        self.setWindowTitle(f"{study.dataset.name} – Secateur")
        return self.workspace

    def report(self, error: Exception) -> QMessageBox:
        if isinstance(error, Refusal | OSError):
            text = str(error)
        elif isinstance(error, MemoryError):
            text = "There is not enough memory for this. Try a sample of the rows."
        else:
            logging.getLogger("secateur").error("Unexpected error", exc_info=error)
            text = f"Something went wrong inside Secateur. Your work is as it was.\n\n{type(error).__name__}: {error}"
        return show_message(self, text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.opener.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.jobs.cancel(*self.jobs.running)
        super().closeEvent(event)
