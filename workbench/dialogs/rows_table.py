"""A sortable table of some of a dataset's rows."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from learners.data import Dataset, Kind, sorted_rows
from learners.export import kind_in_words, one_line, readable_cell, readable_name
from learners.support import Ints
from workbench.controls.tables import Cells, Role, Table
from workbench.controls.widgets import tooltip
from workbench.state.jobs import Jobs


class _Rows(Cells):
    order: Ints = np.empty(0, np.int64)
    tips: Sequence[str] = ()  # of the headings

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole and orientation == Qt.Orientation.Horizontal:
            return tooltip(self.tips[section])
        return super().headerData(section, orientation, role)

    def row_name(self, row: int) -> str:
        return str(self.order[row] + 1)

    def arrange(self, dataset: Dataset, rows: Ints) -> None:
        """A copy that is under way keeps the order that it began with."""
        self.order = rows
        self.text = lambda row, column: readable_cell(dataset, column, rows[row])


class RowsTable(Table):
    """Rows of a Dataset, numbered as in the table. Clicking a heading sorts them."""

    def __init__(self, jobs: Jobs, name: str = "Rows") -> None:
        self.shown = _Rows()
        super().__init__(name, self.shown)
        self._jobs, self._lane = jobs, f"sort {name}"
        self.dataset: Dataset | None = None
        self.verticalHeader().show()
        self.show_sort_arrow()
        self.horizontalHeader().sortIndicatorChanged.connect(self._sort)

    def show_rows(self, dataset: Dataset, rows: Ints, with_kinds: bool = False) -> None:
        self._jobs.cancel(self._lane)
        fresh = dataset is not self.dataset
        self.dataset = dataset
        self.shown.arrange(dataset, rows)
        headers = [
            f"{one_line(column.name)}\n{kind_in_words(column)}" if with_kinds else readable_name(column)
            for column in dataset.schema
        ]
        self.shown.tips = ["\n".join(filter(None, (one.label, one.name))) for one in dataset.schema]
        # Qt would shorten a heading of two lines as if they stood side by side.
        elide = Qt.TextElideMode
        self.horizontalHeader().setTextElideMode(elide.ElideNone if with_kinds else elide.ElideRight)
        numeric = [position for position, column in enumerate(dataset.schema) if column.kind == Kind.NUMERIC]
        self.shown.show(headers, len(rows), self.shown.text, numeric)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        if fresh:
            self.fit_columns()

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        dataset, rows, descending = self.dataset, self.shown.order, order == Qt.SortOrder.DescendingOrder
        if dataset is not None and column >= 0:
            self._jobs.start(
                self._lane,
                "Sorting",
                lambda _: sorted_rows(dataset, column, rows, descending=descending),
                partial(self._reorder, dataset),
            )

    def _reorder(self, dataset: Dataset, rows: Ints) -> None:
        self.shown.arrange(dataset, rows)
        self.clearSelection()
        self.viewport().update()
        self.verticalHeader().viewport().update()
