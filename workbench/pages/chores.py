"""The chores on the Data page: two buttons for the table, the filter in force, and each column's menu."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QMenu

from learners.data import Kind
from learners.export import one_line
from learners.study import keep_rows, remove_column
from learners.support import Ints
from workbench.controls.widgets import ElidedLabel, button, row
from workbench.dialogs.column_chores import LabelsDialog, MissingDialog, OrderDialog
from workbench.dialogs.formulas import DerivedDialog, FilterDialog
from workbench.state.models import Models


class Chores(QFrame):
    """The bar that shows the filter. The page places the two buttons."""

    def __init__(self, models: Models) -> None:
        super().__init__()
        self.setObjectName("well")
        self.models = models
        self.rows: Ints = np.empty(0, np.int64)  # those that may be shown
        self.filter = button("Keep only some rows…", self._ask_filter, tip="Filter the table by a condition.")
        self.derive = button("Add a column…", self._ask_formula, tip="Work out a column from others.")
        self.condition = ElidedLabel(widest=700)
        self.change = button("Change…", self._ask_filter, "action")
        self.keep_all = button("Keep all rows", lambda: models.editor.do_chore(keep_rows(None)), "action")
        parts = self.condition, self.change, self.keep_all
        self.setLayout(row(*parts, spacing=14, margins=(10, 4, 10, 4), stretch=(1,)))

    def follow(self, rows: Ints) -> None:
        self.rows, where = rows, self.models.study.draft.setup.where
        self.condition.setText(f"Keeping the rows where {one_line(where)}")
        self.setVisible(bool(where))

    def _ask_filter(self) -> None:
        FilterDialog(self.window(), self.models, self.rows).open()

    def _ask_formula(self, at: int | None = None) -> None:
        DerivedDialog(self.window(), self.models, self.rows, at).open()

    def show_menu(self, at: int, place: QPoint) -> None:
        models, window = self.models, self.window()
        column, menu = models.study.dataset.schema[at], QMenu(self.window())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Labels…", lambda: LabelsDialog(window, models, at, self.rows).open())
        ordering = menu.addAction("&Order of the categories…", lambda: OrderDialog(window, models, at).open())
        ordering.setEnabled(column.kind is Kind.CATEGORICAL)
        if column.formula:
            menu.addAction("Edit the &formula…", partial(self._ask_formula, at))
            menu.addAction("&Remove the column", lambda: models.editor.do_chore(remove_column(column.name)))
        else:
            menu.addAction("&Missing-value codes…", lambda: MissingDialog(window, models, at).open())
        menu.popup(place)
