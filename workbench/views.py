"""The base of the tabs and pages, which do no work while out of sight."""

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from workbench.session import Session


class View(QFrame):
    """It redraws just after the signals that it follows, so that the canvas answers a click first."""

    def __init__(self, session: Session, *follows: SignalInstance) -> None:
        super().__init__()
        self.session = session
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.follow)
        for signal in follows:
            signal.connect(self._soon.start)

    def follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
