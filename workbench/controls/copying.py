"""Copying a table as cells that paste into a spreadsheet."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

Lines = Iterable[Sequence[str]]


class CopyRequest(QEvent):
    """Sent to the main window, which writes the lines out in a job, because there may be millions."""

    TYPE = QEvent.Type(QEvent.registerEventType())

    def __init__(self, headers: Sequence[str], lines: Lines, count: int) -> None:
        super().__init__(self.TYPE)
        self.headers = headers
        self.lines = lines
        self.count = count


def offer_copy(widget: QWidget, request: Callable[[], CopyRequest]) -> None:
    """Give a table Ctrl+C, and Copy on its right-click menu."""

    def copy() -> None:
        window = widget.window()
        while parent := window.parentWidget():
            window = parent.window()
        QCoreApplication.sendEvent(window, request())

    action = QAction("Copy as cells", widget)
    action.setShortcut(QKeySequence.StandardKey.Copy)
    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    action.triggered.connect(copy)
    widget.addAction(action)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
