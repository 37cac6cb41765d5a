"""A small form in a dialog."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from learners.support import Choice, Refusal
from workbench.controls.forms import Form
from workbench.controls.widgets import Dialog


class FormDialog(Dialog):
    """`take` is given the form's values. If it refuses them, the dialog stays open and says why."""

    def __init__(self, parent: QWidget, title: str, form: Form, take: Callable[..., object]) -> None:
        super().__init__(parent, title)
        self.form, self._take = form, take
        self.fill(form)
        self.setMinimumWidth(400)

    def accept(self) -> None:
        try:
            self._take(**self.form.values())
        except Refusal as refusal:
            self.complain(str(refusal))
        else:
            super().accept()


def ask_for(
    parent: QWidget, title: str, take: Callable[..., object], **fields: tuple[str, str | Mapping[Any, Choice]]
) -> None:
    """Each field has a caption, and its starting text or its choices."""
    form = Form(label_width=56)
    for name, (caption, start) in fields.items():
        if isinstance(start, str):
            form.text(name, caption, QLineEdit(start), caption)
        else:
            form.choice(name, caption, start, caption)
    FormDialog(parent, title, form, take).open()
