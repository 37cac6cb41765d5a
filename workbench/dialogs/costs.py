"""Error costs, class weights and the columns of row weights and counts."""

from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from learners.data import Kind
from learners.export import column_choice, one_line, readable_levels
from learners.study import BALANCED, Draft, Setup, nameable_classes
from learners.support import Choice, Refusal
from learners.tree import class_weight_array, cost_matrix
from workbench.controls import theme
from workbench.controls.copying import CopyRequest, offer_copy
from workbench.controls.forms import Form
from workbench.controls.widgets import Dialog, label

_MOST_CLASSES = 60  # beyond this, nobody fills in a matrix by hand
_REACH = (
    "Costs and class weights relabel the current tree at once. Its splits stay, and so do classes that "
    "were set by hand or by the line. Row weights and counts apply to the next tree that you grow."
)
_WEIGHINGS = {
    None: Choice("None", "Every row counts the same, whatever its class."),
    BALANCED: Choice("Balanced", "Every class counts the same in total, however rare."),
    "own": Choice("As in the table", "Each class has the weight in the table's last column."),
}


class CostsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        draft: Draft,
        change: Callable[..., None],
    ) -> None:
        super().__init__(parent, "Error costs and weights")
        dataset, setup = draft.dataset, draft.setup
        classes = nameable_classes(dataset, setup)
        self._change, self.form = change, Form(label_width=110)
        self._is_regression = not classes
        self.classes = classes if len(classes) <= _MOST_CLASSES else ()
        target = dataset.schema[dataset.index(setup.target)]
        self._names = [one_line(name) for name in readable_levels(target, self.classes)]
        numeric = [one for one in dataset.schema if one.kind == Kind.NUMERIC and one is not target]
        weighings = _WEIGHINGS if self.classes else {key: _WEIGHINGS[key] for key in (None, BALANCED)}
        self.form.choice("class_weights", "Class weights", weighings)
        self.form.choice(
            "weight_column",
            "Row weights",
            {None: _WEIGHINGS[None]} | {one.name: column_choice(one) for one in numeric},
        )
        self.form.choice(
            "count_column",
            "Row counts",
            {None: Choice("None", "Every line is one case.")}
            | {one.name: column_choice(one) for one in numeric if not one.formula},
            "For a summarised table: the column that says how many cases each line stands for.",
        )
        own = isinstance(setup.class_weights, Mapping)
        self.form.show_values(vars(setup) | {"class_weights": "own" if own else setup.class_weights})
        self.form.show_row("class_weights", bool(classes))
        self.form.edited.connect(self._follow)
        self.table = self._table(setup, own)
        explanation = label(
            "What does each kind of mistake cost? Growing, leaf labels, pruning and every figure use these.",
            "muted",
            True,
        )
        self.fill(
            *((explanation, self.table) if self.classes else ()),
            self.form,
            label(_REACH if classes else "They apply to the next tree that you grow.", "small", True),
        )
        self.setMinimumWidth(480)
        self._follow()

    def _table(self, setup: Setup, own_weights: bool) -> QTableWidget:
        classes, count = self.classes, len(self.classes)
        table = QTableWidget(count, count + 1)
        table.setAccessibleName("Cost of each mistake")
        if not classes:
            return table
        offer_copy(table, self._copy_request)
        table.setHorizontalHeaderLabels([*(f"predicted {name[:24]}" for name in self._names), "class weight"])
        table.setVerticalHeaderLabels([f"really {name[:24]}" for name in self._names])
        costs = cost_matrix(setup.costs, classes)
        weights = class_weight_array(setup.class_weights if own_weights else {}, classes, np.ones(count))
        assert weights is not None
        for (actual, predicted), value in np.ndenumerate(
            np.column_stack((1 - np.eye(count) if costs is None else costs, weights))
        ):
            item = QTableWidgetItem(f"{value:g}")
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if actual == predicted:  # not disabled, or the arrow keys could not cross the diagonal
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                item.setForeground(QColor(theme.colours.faint))
            table.setItem(actual, predicted, item)
        table.setTabKeyNavigation(False)
        table.setCurrentCell(0, min(count - 1, 1))
        trigger = QTableWidget.EditTrigger
        table.setEditTriggers(trigger.DoubleClicked | trigger.EditKeyPressed | trigger.AnyKeyPressed)
        table.resizeColumnsToContents()
        table.setMinimumHeight(min(30 * count + 44, 360))
        table.setSizeAdjustPolicy(QTableWidget.SizeAdjustPolicy.AdjustToContents)
        return table

    def _copy_request(self) -> CopyRequest:
        classes = self._names
        lines = [
            [name, *(self._text(actual, predicted) for predicted in range(len(classes)))]
            for actual, name in enumerate(classes)
        ]
        return CopyRequest(["Actual", *(f"predicted {name}" for name in classes)], lines, len(lines))

    def _text(self, actual: int, column: int) -> str:
        item = self.table.item(actual, column)
        return item.text() if item else ""

    def _follow(self) -> None:
        self.table.setColumnHidden(len(self.classes), self.form.values()["class_weights"] != "own")

    def _number(self, actual: int, column: int) -> float | str:
        """Text that is no number is passed on, for the check to refuse by name."""
        text = self._text(actual, column)
        try:
            return float(text)
        except ValueError:
            return text

    def accept(self) -> None:
        self.ok.setFocus()  # commits the cell being edited
        classes, values = self.classes, self.form.values()
        costs = {
            actual: {predicted: self._number(row, column) for column, predicted in enumerate(classes)}
            for row, actual in enumerate(classes)
        }
        try:
            values["costs"] = None if cost_matrix(costs, classes) is None else costs
            if self._is_regression:
                values["class_weights"] = None
            elif values["class_weights"] == "own":
                values["class_weights"] = {
                    name: self._number(row, len(classes)) for row, name in enumerate(classes)
                }
                class_weight_array(values["class_weights"], classes, np.ones(len(classes)))
        except Refusal as refusal:
            self.complain(str(refusal))
            return
        self._change(**values)
        super().accept()
