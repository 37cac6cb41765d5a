"""A strip above the canvas for what the analyst should know about this tree."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from learners.reports import rare_class_warning, seal_warning
from learners.study import BALANCED
from workbench.controls.spelling import for_the_window
from workbench.controls.widgets import button, label, row
from workbench.state.models import Models


class Notices(QFrame):
    def __init__(self, models: Models) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.models, self._notes = models, list[str]()
        self._dismissed: set[str] = set()
        self.text = label(wrap=True)
        self.balance = button(
            "Use balanced weights",
            lambda: models.editor.grow(
                target=models.study.state.setup.target, task="classification", class_weights=BALANCED
            ),
            tip="Regrow with every class counting the same in total.",
        )
        layout = row(
            self.text,
            self.balance,
            button("Dismiss", self._dismiss, "link"),
            spacing=12,
            margins=(18, 6, 12, 6),
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        models.editor.opened.connect(self._dismissed.clear)
        models.editor.changed.connect(self._follow)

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
        self.text.setText("\n".join(map(for_the_window, self._notes)))
        self.balance.setVisible(rare in self._notes)
        self.setVisible(bool(self._notes))
