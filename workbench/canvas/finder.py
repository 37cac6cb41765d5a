"""The search bar above the canvas."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from learners.analysis import matching_nodes
from learners.support import counted
from workbench.controls.widgets import button, label, row
from workbench.state.models import Models


class Finder(QFrame):
    closed = Signal()

    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models, self.count = models, label(style="muted")
        self.text = QLineEdit(placeholderText="A column, a class or a node's name. Enter goes to the next.")
        self.text.setAccessibleName("Find")
        self.setLayout(
            row(
                self.text,
                self.count,
                button("Close", self._close, "link"),
                spacing=12,
                margins=(16, 6, 12, 2),
            )
        )
        self.text.textChanged.connect(self._search)
        self.text.returnPressed.connect(self._next)
        models.editor.changed.connect(self._search)
        self.hide()

    def start(self) -> None:
        self.show()
        self.text.setFocus()
        self.text.selectAll()
        self._search()

    def _search(self) -> None:
        if self.isVisible() and (state := self.models.state):
            self.models.selection.highlight(found=matching_nodes(state, self.text.text()))
            self.count.setText(counted(len(self.models.selection.found), "node") if self.text.text() else "")

    def _next(self) -> None:
        found, selected = self.models.selection.found, self.models.selection.node
        if len(found):
            self.models.selection.select(
                int(found[found.searchsorted(-1 if selected is None else selected, "right") % len(found)])
            )

    def _close(self) -> None:
        self.hide()
        self.models.selection.highlight()
        self.closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)
