"""Keeping the window's shortcuts working while one of its boxes is being typed in."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget


class ShortcutKeeper(QObject):
    """A text box would take Ctrl+Z for itself and, on Linux, Ctrl+E, Ctrl+K and Ctrl+D too."""

    def __init__(self, window: QWidget, commands: Iterable[QAction]) -> None:
        super().__init__(window)
        self._window, self._commands = window, list(commands)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def _watch(self, _: QWidget | None, focused: QWidget | None) -> None:
        if isinstance(focused, QLineEdit | QAbstractSpinBox) and focused.window() is self._window:
            focused.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        keys = QKeySequence(event.keyCombination())
        return bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier) and any(
            command.isEnabled() and keys in command.shortcuts() for command in self._commands
        )
