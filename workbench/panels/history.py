"""The History card. Clicking a step goes back, or forward, to it."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget

from workbench import theme
from workbench.controls.widgets import Card, label, tooltip
from workbench.session import Session


class _Steps(QListWidget):
    def sizeHint(self) -> QSize:
        return QSize(100, 66)

    minimumSizeHint = sizeHint


class HistoryPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.steps = _Steps()
        self.steps.setObjectName("plain")
        self.steps.setAccessibleName("History")
        self.steps.setUniformItemSizes(True)
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.empty = label("Each step appears here. Click one to go back to it.", "small", wrap=True)
        self.fill("History", self.empty, self.steps)
        self.steps.currentRowChanged.connect(lambda position: session.do(lambda study: study.go_to(position)))
        session.changed.connect(self._follow)

    def _follow(self) -> None:
        history, steps = self.session.study.history, self.steps
        self.empty.setVisible(not history.steps)
        with QSignalBlocker(steps):
            while steps.count() > len(history.steps):
                steps.takeItem(steps.count() - 1)
            steps.addItems([""] * (len(history.steps) - steps.count()))
            in_force = set(history.line_to(history.position))
            for position, step in enumerate(history.steps):
                item, undone = steps.item(position), position not in in_force
                if item.data(Qt.ItemDataRole.UserRole) != f"{undone}{step.label}":
                    item.setData(Qt.ItemDataRole.UserRole, f"{undone}{step.label}")
                    item.setText(step.label)
                    item.setToolTip(tooltip(step.label))
                    item.setForeground(QColor(theme.colours.faint if undone else theme.colours.text))
            steps.setCurrentRow(history.position)
