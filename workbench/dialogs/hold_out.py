"""Choosing the rows held out, the folds and the seed."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from learners.errors import Refusal
from learners.study.setup import Setup
from workbench.forms import Form, NumberBox
from workbench.widgets import Dialog


class HoldOutDialog(Dialog):
    def __init__(self, parent: QWidget, setup: Setup, rows: int, change: Callable[..., None]) -> None:
        super().__init__(parent, "Rows held out")
        self._change, self.form = change, Form(label_width=150)
        self.form.number("validation", "Validation rows, %", NumberBox(0, 90, 5))
        self.form.number("test", "Sealed test rows, %", NumberBox(0, 90, 5))
        self.form.number("folds", "Folds", NumberBox(2, 1000))
        self.form.number("seed", "Seed", NumberBox(0))
        validation, test = setup.shares(rows)
        self.form.show_values(vars(setup) | {"validation": 100 * validation, "test": 100 * test})
        self.fill(self.form)

    def accept(self) -> None:
        values = self.form.values()
        try:
            self._change(**values | {"validation": values["validation"] / 100, "test": values["test"] / 100})
        except Refusal as refusal:
            self.complain(str(refusal))
        else:
            super().accept()
