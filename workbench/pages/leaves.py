"""The current tree's rules as a sortable table, linked both ways with the canvas."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt

from learners.analysis import leaf_event_figures, leaf_figures, path_in_words
from learners.export import one_line
from learners.study import TreeState
from learners.support import Floats, amount, figure, name_shown, rate
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import column, label
from workbench.state.models import Models


def _percent(share: float) -> str:
    return f"{share:.1%}"


def _columns(state: TreeState) -> list[tuple[str, Floats, Callable[[float], str] | None]]:
    """Each column's heading, its figure for each leaf, and how one is written. None is the prediction."""
    number, prediction, rows, training, validation, lift = leaf_figures(state)
    measure = state.target.measure
    weighted = "" if state.problem.row_weights is None else ", weighted"
    rates: list[tuple[str, Floats, Callable[[float], str] | None]] = []
    lift_of = "Lift"
    if state.event is not None:
        event = one_line(state.target.classes[state.event])[:20]
        in_training, in_validation, lift = leaf_event_figures(state, state.event)
        lift_of = f"Lift of “{event}”"
        rates = [
            (f"“{event}”\ntraining{weighted}", in_training, _percent),
            (f"“{event}”\nvalidation{weighted}", in_validation, _percent),
        ]
    return [
        ("Leaf", number, amount),
        ("Predicts", prediction, None),
        ("Rows", rows, amount),
        *rates,
        (lift_of, lift, partial(figure, digits=3)),
        (f"Training\n{name_shown(measure)}{weighted}", training, partial(rate, measure=measure)),
        (f"Validation\n{name_shown(measure)}{weighted}", validation, partial(rate, measure=measure)),
    ]


class LeavesTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.preview.changed)
        self.models = models
        self.table = Table("Leaves", row_height=38)
        self.table.setWordWrap(True)
        self.order = np.empty(0, np.int64)
        self._shown: object = None
        header = self.table.horizontalHeader()
        header.setStretchLastSection(True)
        self.table.show_sort_arrow()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self.refresh)
        self.table.chosen.connect(lambda line: models.selection.select(self._node(line)))
        self.table.activated.connect(lambda index: models.selection.go_to(self._node(index.row())))
        about = label("Click a heading to sort. Double-click a leaf to see it in the tree.", "small")
        self.setLayout(column(self.table, about))

    def _node(self, line: int) -> int:
        return int(self.models.study.state.pruned.leaf_nodes[self.order[line]])

    def _fill(self, state: TreeState, by: int, descending: bool) -> None:
        leaves, columns = state.pruned.leaf_nodes, _columns(state)
        rule = len(columns)
        keys = columns[by if 0 <= by < rule else 0][1]
        order = self.order = np.argsort(-keys if descending else keys, kind="stable")

        def text(line: int, field: int) -> str:
            node = int(leaves[order[line]])
            if field == rule:
                return path_in_words(state, node, most=None)
            _, figures, write = columns[field]
            if write is None:
                return state.phrases.prediction(node)
            value = figures[order[line]]
            return "–" if np.isnan(value) else write(value)

        headers = [*(heading for heading, _, _ in columns), "Rule"]
        self.table.cells.show(headers, len(leaves), text, numeric=(0, *range(2, rule)))
        self.table.fit_columns(190, most=rule)

    def refresh(self) -> None:
        state, header = self.models.state, self.table.horizontalHeader()
        if state is None:
            return
        leaves = state.pruned.leaf_nodes
        by = header.sortIndicatorSection()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        if (state, by, descending) != self._shown:
            self._shown = (state, by, descending)
            self._fill(state, by, descending)
        lines = np.flatnonzero(leaves[self.order] == self.models.selection.node)
        with QSignalBlocker(self.table):
            if not len(lines):
                self.table.selectionModel().clear()
            elif lines[0] != self.table.currentIndex().row():  # which leaves a selection of several alone
                self.table.selectRow(int(lines[0]))
