"""What the analyst should know about this tree. Beside the advice, it takes no room from the canvas."""

from PySide6.QtWidgets import QFrame, QMessageBox

from learners.reports import rare_class_warning, seal_warning
from learners.study import BALANCED
from workbench.controls.spelling import for_the_window
from workbench.controls.widgets import ElidedLabel, button, row, show_message
from workbench.state.models import Models


class Notices(QFrame):
    def __init__(self, models: Models) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.models = models
        self._notes: list[str] = []
        self._dismissed: set[str] = set()
        self._ignores_a_class = False
        self.text = ElidedLabel(widest=120)
        self.read = button("Read…", self._read, "action", "Read the notes on this tree in full.")
        self.dismiss = button("Dismiss", self._dismiss, "action")
        self.setLayout(
            row(self.text, self.read, self.dismiss, spacing=10, margins=(12, 0, 12, 0), stretch=(1,))
        )
        models.editor.opened.connect(self._dismissed.clear)
        models.editor.changed.connect(self._follow)

    def _read(self) -> None:
        box = show_message(self, "\n\n".join(map(for_the_window, self._notes)), QMessageBox.Icon.Information)
        if self._ignores_a_class:
            balance = box.addButton("Regrow with balanced weights", QMessageBox.ButtonRole.ActionRole)
            balance.clicked.connect(self._balance)

    def _balance(self) -> None:
        target = self.models.study.state.setup.target
        self.models.editor.grow(target=target, task="classification", class_weights=BALANCED)

    def _dismiss(self) -> None:
        self._dismissed.update(self._notes)
        self._follow()

    def _follow(self) -> None:
        state, study = self.models.state, self.models.study
        rare = rare_class_warning(state.scored, state.pruned) if state else None
        seal = seal_warning(study) if state else None
        self._notes = [
            note
            for note in (*(state.notes if state else ()), rare, seal)
            if note and note not in self._dismissed
        ]
        self.text.setText(" ".join(map(for_the_window, self._notes)))
        self.read.setText(f"Read all {len(self._notes)}…" if len(self._notes) > 1 else "Read…")
        self._ignores_a_class = rare in self._notes
        self.setVisible(bool(self._notes))
