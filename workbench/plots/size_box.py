"""The box that shows the tree's number of leaves, and prunes to any other."""

from PySide6.QtCore import QEvent, QSignalBlocker
from PySide6.QtGui import QKeyEvent, QKeySequence

from workbench.controls.explanations import EXPLANATIONS
from workbench.controls.forms import NumberBox
from workbench.controls.widgets import tooltip
from workbench.state.jobs import EDIT
from workbench.state.models import Models

_HISTORY_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)


class SizeBox(NumberBox):
    def __init__(self, models: Models) -> None:
        super().__init__(1)
        self.models = models
        self.setAccessibleName("Leaves")
        self.setToolTip(tooltip(EXPLANATIONS["leaves"]))
        self.valueChanged.connect(lambda leaves: models.editor.prune_to(int(leaves)))
        models.editor.changed.connect(self._follow)
        models.jobs.changed.connect(self._follow)

    def stepBy(self, steps: int) -> None:
        """The upward arrow goes to the next size that there is, which may be several leaves on."""
        if steps == 1:
            self.models.editor.add_leaves()
        else:
            super().stepBy(steps)

    def event(self, event: QEvent) -> bool:
        """Undo is for the tree, which follows the number, and not for the digits."""
        is_shortcut = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_shortcut and any(map(event.matches, _HISTORY_KEYS)):  # type: ignore[attr-defined]
            return False
        return super().event(event)

    def _follow(self) -> None:
        state = self.models.state
        if state and EDIT not in self.models.jobs.running and state.pruned.leaves != self.value():
            with QSignalBlocker(self):
                self.setValue(state.pruned.leaves)
            self.lineEdit().deselect()
