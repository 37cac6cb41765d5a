"""The Data card: the target, the rows held out, and the stakes of the next tree."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction

from learners.data.schema import Kind
from learners.data.target import as_classes, suggest_target
from learners.errors import Refusal
from learners.export.phrases import one_line
from learners.settings import Choice
from learners.study.posing import is_regression
from learners.study.setup import Setup
from learners.study.study import Study
from learners.wording import counted
from workbench.dialogs.hold_out import HoldOutDialog
from workbench.dialogs.stakes import StakesDialog
from workbench.forms import Form
from workbench.session import Session
from workbench.widgets import Card, ElidedLabel, action_button, button, row

_TASKS = {
    "classification": Choice("Classes", "Each distinct number is a class."),
    "regression": Choice("A number", "Leaves predict the mean, and errors are squared."),
}
_OTHER = "other"


def _held_out(validation: float, test: float) -> Choice:
    words = " + ".join(f"{share:.0%}" for share in (validation, test)[: 1 + (test > 0)])
    summary = f"{validation:.0%} of the rows guide pruning, and {test:.0%} are sealed for a final test."
    return Choice(words if validation or test else "Nothing", summary)


class SetupCard(Card):
    """Holds the Setup for the next tree, which follows the current tree's whenever that changes."""

    edited = Signal()

    def __init__(self, session: Session, costs: QAction, show_columns: Callable[[], None]) -> None:
        super().__init__()
        self.session, self._setup = session, Setup("")
        self._followed: Setup | None = None
        self._study: Study | None = None
        self.name, self.shape, self.stakes = ElidedLabel(), ElidedLabel("small"), ElidedLabel("small")
        self.form = Form()
        self.form.choice("target", "Target", {})
        self.form.choice("task", "Predict", _TASKS)
        self.form.choice("held_out", "Hold out", {}, "The shares of validation rows and of sealed test rows.")
        self.form.edited.connect(self._take_edit)
        columns = button(
            "Columns…", show_columns, tip="See the rows, change a column's kind, or leave it out."
        )
        self.fill("Data", self.name, self.shape, self.form, row(columns, action_button(costs)), self.stakes)
        session.opened.connect(self._follow_dataset)
        session.changed.connect(self._follow_tree)

    def value(self) -> Setup:
        return self._setup

    @property
    def regression(self) -> bool:
        dataset = self.session.study.dataset
        return is_regression(dataset, dataset.index(self._setup.target), self._setup.task)

    def change(self, **changes: Any) -> None:
        if changes.get("target", self._setup.target) != self._setup.target or "task" in changes:
            changes = {"task": None, "class_weights": None, "costs": None} | changes
        self._setup = replace(self._setup, **changes)
        self._show()

    def edit_stakes(self) -> None:
        dataset = self.session.study.dataset
        try:
            classes = () if self.regression else as_classes(dataset, dataset.index(self._setup.target))[1]
        except Refusal as refusal:
            self.session.jobs.failed.emit(refusal)
            return
        StakesDialog(self, dataset, self._setup, classes, self.change).open()

    def _take_edit(self, name: str) -> None:
        value = self.form.values()[name]
        if name != "held_out":
            self.change(**{name: value})
        elif value != _OTHER:
            self.change(validation=value[0], test=value[1])
        else:
            self._show()
            HoldOutDialog(self, self._setup, self.session.study.dataset.rows, self.change).open()

    def _follow_dataset(self) -> None:
        study = self.session.study
        names = [column.name for column in study.dataset.schema]
        self.form.fields["target"].offer({name: Choice(one_line(name), name) for name in names})
        if study is not self._study or self._setup.target not in names:
            self._setup = Setup(names[suggest_target(study.dataset)])
        self._study = study
        weights = self._setup.weight_column
        self.change(
            excluded=tuple(name for name in self._setup.excluded if name in names),
            weight_column=weights if weights in names else None,
        )

    def _follow_tree(self) -> None:
        step = self.session.step
        if step is not None and step.setup is not self._followed:
            self._followed = step.setup
            if step.dataset is self.session.study.dataset:
                self._setup = step.setup
                self._show()

    def _show(self) -> None:
        dataset, setup = self.session.study.dataset, self._setup
        unused = {setup.target, setup.weight_column, *setup.excluded}
        used = sum(column.name not in unused and column.kind != Kind.IDENTIFIER for column in dataset.schema)
        self.name.setText(one_line(dataset.name))
        self.shape.setText(
            f"{counted(dataset.rows, 'row')} · {used:,} of {counted(len(dataset.schema) - 1, 'column')}"
        )
        shares = setup.shares(dataset.rows)
        offered = sorted({(0.2, 0.2), (0.2, 0.0), (0.3, 0.0), (0.0, 0.0), shares}, key=sum, reverse=True)
        other = {_OTHER: Choice("Other…", "Choose the shares, the number of folds and the seed.")}
        self.form.fields["held_out"].offer({pair: _held_out(*pair) for pair in offered} | other)
        task = "regression" if self.regression else "classification"
        self.form.show_values({"target": setup.target, "task": task, "held_out": shares})
        self.form.show_row("task", dataset.schema[dataset.index(setup.target)].kind == Kind.NUMERIC)
        stakes = {
            "error costs": setup.costs,
            "class weights": setup.class_weights,
            "row weights": setup.weight_column,
        }
        self.stakes.setText("With " + ", ".join(name for name, value in stakes.items() if value))
        self.stakes.setVisible(any(stakes.values()))
        self.edited.emit()
