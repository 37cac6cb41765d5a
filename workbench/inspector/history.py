"""The History tab. Clicking a step goes back, or forward, to it."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QWidget

from workbench.controls.widgets import column, label, tooltip
from workbench.state.models import Models

_UNDONE = QColor("#8a94a2")  # faint in either theme


class HistoryTab(QWidget):
    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models = models
        self.steps = QListWidget()
        self.steps.setObjectName("plain")
        self.steps.setAccessibleName("History")
        self.steps.setUniformItemSizes(True)
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setLayout(column(self.steps, label("Click a step to go back, or forward, to it.", "small")))
        self.steps.currentRowChanged.connect(
            lambda position: models.editor.do(lambda study: study.go_to(position))
        )
        models.editor.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        history, steps = self.models.study.history, self.steps
        with QSignalBlocker(steps):
            while steps.count() > len(history.states):
                steps.takeItem(steps.count() - 1)
            steps.addItems([""] * (len(history.states) - steps.count()))
            in_force = set(history.line_to(history.position))
            for position, state in enumerate(history.states):
                item, undone = steps.item(position), position not in in_force
                if item.data(Qt.ItemDataRole.UserRole) != f"{undone}{state.label}":
                    item.setData(Qt.ItemDataRole.UserRole, f"{undone}{state.label}")
                    item.setText(state.label)
                    item.setToolTip(tooltip(state.label))
                    item.setData(Qt.ItemDataRole.ForegroundRole, _UNDONE if undone else None)
            steps.setCurrentRow(history.position)
