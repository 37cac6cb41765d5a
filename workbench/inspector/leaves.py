"""The current tree's rules as a sortable table, linked both ways with the canvas."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView

from learners.analysis import leaf_figures, path_in_words
from learners.support import amount, figure, rate
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import column
from workbench.state.models import Models

_RULE = 6


class LeavesTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.preview.changed)
        self.models = models
        self.table = Table("Leaves")
        self.order = np.empty(0, np.int64)
        self._shown: object = None
        header = self.table.horizontalHeader()
        self.table.show_sort_arrow()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self.refresh)
        self.table.chosen.connect(
            lambda line: models.selection.select(int(models.study.state.pruned.leaf_nodes[self.order[line]]))
        )
        self.setLayout(column(self.table))

    def refresh(self) -> None:
        state, header = self.models.state, self.table.horizontalHeader()
        if state is None:
            return
        leaves = state.pruned.leaf_nodes
        by = header.sortIndicatorSection()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        if (state, by, descending) != self._shown:
            self._shown = (state, by, descending)
            figures = leaf_figures(state)
            measure = state.target.measure
            keys = figures[by if 0 <= by < _RULE else 0]
            order = self.order = np.argsort(-keys if descending else keys, kind="stable")
            writers = [
                amount,
                amount,
                amount,
                lambda error: rate(error, measure),
                lambda error: rate(error, measure),
                lambda lift: figure(lift, 3),
            ]

            def text(line: int, field: int) -> str:
                node = int(leaves[order[line]])
                if field in (1, _RULE):
                    return state.phrases.prediction(node) if field == 1 else path_in_words(state, node)
                value = figures[field][order[line]]
                return "–" if np.isnan(value) else writers[field](value)

            name = measure if state.problem.row_weights is None else f"{measure}, weighted"
            headers = [
                "Leaf",
                "Predicts",
                "Rows",
                f"Training {name}",
                f"Validation {name}",
                "Lift",
                "Rule",
            ]
            self.table.cells.show(headers, len(leaves), text, numeric=(0, 2, 3, 4, 5))
            self.table.fit_columns(190, most=_RULE)
            header.setSectionResizeMode(_RULE, QHeaderView.ResizeMode.Stretch)
        lines = np.flatnonzero(leaves[self.order] == self.models.selection.node)
        with QSignalBlocker(self.table):
            if len(lines):
                self.table.selectRow(int(lines[0]))
            else:
                self.table.selectionModel().clear()
