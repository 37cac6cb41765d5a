"""A strip above the canvas for what the analyst should know about this tree."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from learners.reports.figures import rare_class_warning
from learners.reports.seal import seal_warning
from learners.study.setup import BALANCED
from workbench.controls.widgets import button, label, row
from workbench.state.editor import Session


class Notices(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.session, self._notes = session, list[str]()
        self._dismissed: set[str] = set()
        self.text = label(wrap=True)
        self.balance = button(
            "Use balanced weights",
            lambda: session.grow(
                target=session.study.state.setup.target, task="classification", class_weights=BALANCED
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
        session.opened.connect(self._dismissed.clear)
        session.changed.connect(self._follow)

    def _dismiss(self) -> None:
        self._dismissed.update(self._notes)
        self._follow()

    def _follow(self) -> None:
        state, study = self.session.state, self.session.study
        rare = rare_class_warning(state.scored, state.pruned) if state else None
        seal = seal_warning(study) if state else None
        self._notes = [
            note
            for note in (*(state.notes if state else ()), rare, seal)
            if note and note not in self._dismissed
        ]
        self.text.setText("\n".join(self._notes))
        self.balance.setVisible(rare in self._notes)
        self.setVisible(bool(self._notes))
