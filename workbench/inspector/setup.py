"""The Data card: the target, the rows held out, and the stakes of the next tree."""

from collections.abc import Callable

from PySide6.QtGui import QAction

from learners.data import Kind
from learners.export import one_line
from learners.study import is_regression
from learners.support import Choice, counted
from workbench.controls.forms import Form
from workbench.controls.widgets import ActionButton, Card, ElidedLabel, button, row
from workbench.dialogs.hold_out import ask_hold_out
from workbench.state.models import Models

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
    def __init__(self, models: Models, costs: QAction, show_columns: Callable[[], None]) -> None:
        super().__init__()
        self.models = models
        self._shown: tuple[object, object] = None, None
        self.name = ElidedLabel()
        self.shape = ElidedLabel("small")
        self.stakes = ElidedLabel("small")
        self.form = Form()
        self.form.choice("target", "Target", {})
        self.form.choice("task", "Predict", _TASKS)
        self.form.choice("held_out", "Hold out", {}, "The shares of validation rows and of sealed test rows.")
        self.form.edited.connect(self._take_edit)
        columns = button(
            "Columns…", show_columns, tip="See the rows, change a column's kind, or leave it out."
        )
        self.fill("Data", self.name, self.shape, self.form, row(columns, ActionButton(costs)), self.stakes)
        models.editor.drafted.connect(self._follow)

    def _take_edit(self, name: str) -> None:
        value = self.form.values()[name]
        if name != "held_out":
            self.models.editor.draft(**{name: value})
        elif value != _OTHER:
            self.models.editor.draft(validation=value[0], test=value[1])
        else:
            self.models.editor.draft()
            ask_hold_out(self, self.models)

    def _follow(self) -> None:
        dataset, setup = self.models.study.dataset, self.models.study.draft.setup
        if self._shown[0] is dataset and self._shown[1] is setup:
            return
        if self._shown[0] is not dataset:
            self.form.fields["target"].offer(
                {column.name: Choice(one_line(column.name), "") for column in dataset.schema}
            )
        self._shown, unused = (dataset, setup), setup.not_features
        used = sum(column.name not in unused and column.kind != Kind.IDENTIFIER for column in dataset.schema)
        self.name.setText(one_line(dataset.name))
        self.shape.setText(
            f"{counted(dataset.rows, 'row')} · {used:,} of {counted(len(dataset.schema) - 1, 'column')}"
        )
        shares = setup.shares(dataset.rows)
        offered = sorted({(0.2, 0.2), (0.2, 0.0), (0.3, 0.0), (0.0, 0.0), shares}, key=sum, reverse=True)
        other = {_OTHER: Choice("Other…", "Choose the shares, groups or time order, the folds and the seed.")}
        self.form.fields["held_out"].offer({pair: _held_out(*pair) for pair in offered} | other)
        task = "regression" if is_regression(dataset, setup) else "classification"
        self.form.show_values({"target": setup.target, "task": task, "held_out": shares})
        self.form.show_row("task", dataset.schema[dataset.index(setup.target)].kind == Kind.NUMERIC)
        extras = {
            "error costs": setup.costs,
            "class weights": setup.class_weights,
            "row weights": setup.weight_column,
            "groups": setup.group_column,
            "time order": setup.time_column,
            "a separate file": setup.separate_rows,
        }
        self.stakes.setText("With " + ", ".join(name for name, value in extras.items() if value))
        self.stakes.setVisible(any(extras.values()))
