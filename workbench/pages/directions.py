"""The columns' directions for the next tree, and the line that says where the current tree breaks one."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFrame, QWidget

from learners.analysis import breaks_by_leaf, breaks_in_words, has_same_classes
from learners.export import column_choice, one_line, readable_levels, readable_name_of
from learners.study import direction_about
from learners.support import Choice
from learners.tree import DIRECTIONS, has_order
from workbench.controls.forms import Chooser, Form
from workbench.controls.widgets import ElidedLabel, button, column, framed, row, tooltip
from workbench.pages.setup import LABEL_WIDTH
from workbench.state.models import Models

_EXPLANATION = (
    "Make the event's rate, or the mean, only rise or only fall as a column rises, with all else equal."
)


class DirectionsForm(QWidget):
    """A line for each column that has a direction, under the list from which another is added."""

    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models = models
        self.form = Form(LABEL_WIDTH)
        self.adding = self.form.choice("column", "Direction", {}, _EXPLANATION)
        self.choosers: dict[str, Chooser] = {}
        self._titles: dict[str, ElidedLabel] = {}
        self._lines: dict[str, QFrame] = {}
        self._column = column(self.form, spacing=5)
        self.setLayout(self._column)
        self.adding.activated.connect(lambda: self._set(self.adding.value(), "up"))
        models.editor.drafted.connect(self._follow)
        self._follow()

    def _set(self, name: str | None, direction: str | None) -> None:
        if name is not None:
            monotone = {**self.models.study.draft.recipe.growth.monotone, name: direction}
            self.models.editor.draft(monotone={name: own for name, own in monotone.items() if own})

    def _take(self, name: str, _position: int) -> None:
        self._set(name, self.choosers[name].value())

    def _add_line(self, name: str) -> None:
        title, chooser = ElidedLabel("muted"), Chooser()
        title.setFixedWidth(LABEL_WIDTH)
        chooser.setAccessibleName(f"Direction of {name}")
        chooser.setToolTip(tooltip(f"What must hold as {one_line(name)} rises, with all else equal."))
        chooser.currentIndexChanged.connect(partial(self._take, name))
        self._lines[name] = framed(row(title, chooser, spacing=4, stretch=(0, 1)), "clear")
        self._column.addWidget(self._lines[name])
        QWidget.setTabOrder([self.adding, *self.choosers.values()][-1], chooser)
        self.choosers[name], self._titles[name] = chooser, title

    def _follow(self) -> None:
        draft, state = self.models.study.draft, self.models.state
        monotone, event = draft.recipe.growth.monotone, draft.setup.event
        if event is None and state and state.event is not None and has_same_classes(draft, state):
            event = state.target.classes[state.event]
        schema = draft.dataset.schema
        event = event and readable_levels(schema[draft.dataset.index(draft.setup.target)], [event])[0]
        taken = {*monotone, *draft.setup.not_features}
        free = [one for one in schema if has_order(one) and one.name not in taken]
        self.adding.offer(
            {None: Choice("Add a column…", "")} | {one.name: column_choice(one) for one in free}
        )
        self.form.show_values({"column": None})
        for name in self._lines.keys() - monotone.keys():
            del self.choosers[name], self._titles[name]
            line = self._lines.pop(name)
            line.hide()
            line.deleteLater()
        choices = {
            key: Choice(direction_about(draft.regression, event, key), DIRECTIONS[key].summary if key else "")
            for key in (*DIRECTIONS, None)
        }
        for name, direction in monotone.items():
            if name not in self._lines:
                self._add_line(name)
            self._titles[name].setText(readable_name_of(schema, name))
            with QSignalBlocker(self.choosers[name]):
                self.choosers[name].offer(choices)
                self.choosers[name].set_value(direction)


class BreaksBar(QFrame):
    def __init__(self, models: Models) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.models = models
        self.sentence = ElidedLabel(widest=700)
        self.next = button(
            "Show the next", self._select_next, "action", "Select the next leaf that is marked."
        )
        self.setLayout(row(self.sentence, self.next, margins=(12, 4, 12, 4), stretch=(1,)))
        self.hide()
        models.editor.changed.connect(self._follow)

    def _follow(self) -> None:
        self.sentence.setText(breaks_in_words(self.models.state) if self.models.state else "")
        self.setVisible(bool(self.sentence.text()))

    def _select_next(self) -> None:
        state, selection = self.models.study.state, self.models.selection
        leaves = sorted(breaks_by_leaf(state.scored, state.pruned))
        selection.select(next((leaf for leaf in leaves if leaf > (selection.node or 0)), leaves[0]))
