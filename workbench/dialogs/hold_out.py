"""Choosing the rows held out, how they are drawn, the folds and the seed."""

from typing import Any

from PySide6.QtWidgets import QWidget

from learners.data import Kind
from learners.export import column_choice
from learners.support import Choice
from workbench.controls.forms import Form, NumberBox
from workbench.dialogs.asking import FormDialog
from workbench.state.models import Models


def ask_hold_out(parent: QWidget, models: Models) -> None:
    dataset, setup, form = models.study.dataset, models.study.draft.setup, Form(label_width=150)

    def columns(*kinds: Kind) -> dict[str | None, Choice]:
        offered = (one for one in dataset.schema if one.kind in kinds and one.name != setup.target)
        return {None: Choice("None", "")} | {one.name: column_choice(one) for one in offered}

    def take(validation: float, test: float, **others: Any) -> None:
        models.editor.draft(validation=validation / 100, test=test / 100, **others)

    form.number("validation", "Validation rows, %", NumberBox(0, 90, 5))
    form.number("test", "Sealed test rows, %", NumberBox(0, 90, 5))
    form.choice("group_column", "Keep together by", columns(*Kind))
    form.choice("time_column", "Keep in order of", columns(Kind.DATE, Kind.NUMERIC, Kind.IDENTIFIER))
    form.switch("keep_copies_together", "Keep copies of a row together")
    form.number("folds", "Folds", NumberBox(2, 1000))
    form.number("seed", "Seed", NumberBox(0))
    validation, test = setup.shares(dataset.rows)
    form.show_values(
        vars(setup)
        | {"folds": models.study.draft.recipe.folds, "validation": 100 * validation, "test": 100 * test}
    )
    FormDialog(parent, "Rows held out", form, take).open()
