"""A sortable table of some of a dataset's rows."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from learners.data import Dataset, Kind, sorted_rows
from learners.export import one_line
from learners.support import Ints
from workbench.controls.tables import Cells, Table
from workbench.state.jobs import Jobs


class _Rows(Cells):
    order: Ints = np.empty(0, np.int64)

    def row_name(self, row: int) -> str:
        return str(self.order[row] + 1)

    def arrange(self, dataset: Dataset, rows: Ints) -> None:
        """A copy that is under way keeps the order that it began with."""
        self.order = rows
        self.text = lambda row, column: dataset.cell(column, rows[row])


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
            one_line(column.name) + (f"\n{column.kind}" if with_kinds else "") for column in dataset.schema
        ]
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
