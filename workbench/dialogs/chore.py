"""The base of the dialogs that do a chore."""

from PySide6.QtWidgets import QWidget

from learners.study import Chore
from workbench.controls.widgets import Dialog
from workbench.state.jobs import READ
from workbench.state.models import Models


class ChoreDialog(Dialog):
    """It stays open until its chore is done, so a refusal loses nothing that was typed."""

    def __init__(self, parent: QWidget, title: str, models: Models) -> None:
        super().__init__(parent, title)
        self.models = models

    def chore(self) -> Chore | None:
        """What OK does. None if nothing has changed."""
        raise NotImplementedError

    def accept(self) -> None:
        if chore := self.chore():
            self.run(chore)
        else:
            super().accept()

    def run(self, chore: Chore) -> None:
        if READ in self.models.jobs.running:
            self.complain("The table is still being changed.")
            return
        self.complain("")
        self.models.editor.do_chore(chore, super().accept, self.refused)
        self.rejected.connect(lambda: self.models.jobs.cancel(READ))

    def refused(self, error: Exception) -> None:
        self.models.jobs.refusals_to(self.complain)(error)
