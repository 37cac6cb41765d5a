"""The card of what the next tree predicts: its target and event, the rows held out, and its costs."""

from PySide6.QtGui import QAction

from learners.analysis import possible_events
from learners.data import Dataset, Kind
from learners.export import column_choice, level_choices
from learners.study import is_regression
from learners.support import Choice, counted
from workbench.controls.forms import Form
from workbench.controls.widgets import ActionButton, Card, ElidedLabel, label, row
from workbench.dialogs.hold_out import ask_hold_out
from workbench.state.models import Models

_TASKS = {
    "classification": Choice("Classes", "Each distinct number is a class."),
    "regression": Choice("A number", "Leaves predict the mean, and errors are squared."),
}
_OTHER = "other"
LABEL_WIDTH = 104


def _held_out(validation: float, test: float) -> Choice:
    shares = {"validation": validation, "test": test}
    words = ", ".join(f"{share:.0%} {name}" for name, share in shares.items() if share)
    summary = f"{validation:.0%} of the rows guide pruning, and {test:.0%} are sealed for a final test."
    return Choice(words or "Nothing", summary)


class SetupCard(Card):
    def __init__(self, models: Models, costs: QAction) -> None:
        super().__init__("What to predict")
        self.models = models
        self._dataset: Dataset | None = None
        self._classes_of: object = None
        self.columns = ElidedLabel("small")
        self.extras = label(style="small", wrap=True)
        self.form = Form(LABEL_WIDTH)
        self.form.choice("target", "Target", {})
        self.form.choice("task", "Predict", _TASKS)
        self.form.choice("event", "Event class", {})
        self.form.choice("held_out", "Hold out", {}, "The shares of validation rows and of sealed test rows.")
        self.form.edited.connect(self._take_edit)
        self.fill(self.form, row(self.columns, ActionButton(costs), stretch=(1,)), self.extras)
        models.editor.drafted.connect(self._follow)
        self._follow()

    def _take_edit(self, name: str) -> None:
        value = self.form.values()[name]
        if name == "event":
            self.models.editor.choose_event(value)
        elif name != "held_out":
            self.models.editor.draft(**{name: value})
        elif value != _OTHER:
            self.models.editor.draft(validation=value[0], test=value[1])
        else:
            self.models.editor.draft()
            ask_hold_out(self, self.models)

    def _offer_events(self) -> None:
        draft, state = self.models.study.draft, self.models.state
        classes_of = draft.dataset, draft.setup.target, draft.setup.task, state and state.partition
        if classes_of != self._classes_of:  # finding the classes reads every row
            self._classes_of = classes_of
            classes = possible_events(draft, state)
            usual = Choice("The rarer class" if len(classes) == 2 else "None: show every class", "")
            target = draft.dataset.schema[draft.dataset.index(draft.setup.target)]
            self.form.fields["event"].offer({None: usual} | level_choices(target, classes))
            self.form.show_row("event", bool(classes))

    def _follow(self) -> None:
        dataset, setup = self.models.study.dataset, self.models.study.draft.setup
        if self._dataset is not dataset:
            self._dataset = dataset
            self.form.fields["target"].offer(
                {column.name: column_choice(column) for column in dataset.schema}
            )
        self._offer_events()
        unused = setup.not_features
        used = sum(column.name not in unused and column.kind != Kind.IDENTIFIER for column in dataset.schema)
        self.columns.setText(f"From {used:,} of {counted(len(dataset.schema) - 1, 'column')}")
        shares = setup.shares(dataset.rows)
        offered = sorted({(0.2, 0.2), (0.2, 0.0), (0.3, 0.0), (0.0, 0.0), shares}, key=sum, reverse=True)
        other = {_OTHER: Choice("Other…", "Choose the shares, groups or time order, the folds and the seed.")}
        self.form.fields["held_out"].offer({pair: _held_out(*pair) for pair in offered} | other)
        task = "regression" if is_regression(dataset, setup) else "classification"
        self.form.show_values(
            {"target": setup.target, "task": task, "event": setup.event, "held_out": shares}
        )
        self.form.show_row("task", dataset.schema[dataset.index(setup.target)].kind == Kind.NUMERIC)
        extras = {
            "error costs": setup.costs,
            "class weights": setup.class_weights,
            "row weights": setup.weight_column,
            "row counts": setup.count_column,
            "groups": setup.group_column,
            "time order": setup.time_column,
            "a separate file": setup.separate_rows,
        }
        self.extras.setText("With " + ", ".join(name for name, value in extras.items() if value))
        self.extras.setVisible(any(extras.values()))
