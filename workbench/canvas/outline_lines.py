"""The outline's text: one line for each node of the current tree."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from learners.analysis import break_reasons, error_changes
from learners.study import TreeState
from learners.support import ERROR, MSE, amount, figure, name_shown, shown
from workbench.canvas.cards import REMEMBERED_NODES, ROOT, Cards
from workbench.canvas.scene import shown_nodes
from workbench.controls.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
CONDITION, LEAF, ROWS, RATE, VALIDATION, PREDICTION, CUT_LEAVES, CUT_ERROR = range(8)
_COLUMNS = 8
_TOP = QModelIndex()
_SAME = 1e-10


class OutlineLines:
    """It never changes, so that a job can copy it while the tree is edited."""

    def __init__(self, state: TreeState, cards: Cards, root: int) -> None:
        self.state = state
        self.cards = cards
        self.nodes = shown_nodes(state.pruned, root=root)
        self.cells = lru_cache(REMEMBERED_NODES)(self._cells)
        self._changes = error_changes(state)
        rate = "Mean" if state.target.regression else "Right" if cards.shows_mix else "Rate"
        rows = "validation" if state.scored.validation else "training"
        self.headings = [
            "Condition",
            "Leaf",
            "Rows",
            f"{rate},\ntraining",
            f"{rate},\nvalidation",
            "Predicts",
            "If cut:\nleaves",
            f"If cut: {name_shown(state.target.measure)},\n{rows}",
        ]

    def depth(self, node: int) -> int:
        return int(self.state.tree.depth[node] - self.state.tree.depth[self.nodes[0]])

    @cached_property
    def _error(self) -> float:
        return (self.state.scored.validation or self.state.scored.training).error(self.state.pruned)

    def _error_change(self, node: int) -> str:
        change = float(self._changes[node])
        if abs(change) <= _SAME * (self.state.scored.validation or self.state.scored.training).node_loss[0]:
            words = "same"
        else:
            measure = self.state.target.measure
            if measure == MSE:  # which is shown as its root
                change = shown(self._error + change, MSE) - shown(self._error, MSE)
            size = f"{figure(100 * abs(change), 2)} pt" if measure == ERROR else figure(abs(change), 2)
            words = f"{'▲' if change > 0 else '▼'} {size}"
        return f"≈ {words}" if self.state.tree.fractional else words

    def _cells(self, node: int) -> tuple[str, ...]:
        pruned, text = self.state.pruned, self.cards.text(node)
        condition = self.cards.branch(node).clause() if node else ROOT
        if pruned.ends_here[node]:
            cut = ("", self.cards.cut_leaves(node) if pruned.is_cut[node] else "")
        else:
            cut = (f"▼ {pruned.leaves_under(np.array([node]))[0] - 1:,}", self._error_change(node))
        return (
            f"{text.name}: {condition}" if text.name else condition,
            str(pruned.leaf_number[node] or ""),
            amount(text.rows),
            text.rate,
            text.validation,
            f"{text.prediction}, by hand" if node in pruned.tree.overrides else text.prediction,
            *cut,
        )

    def spoken(self, node: int) -> str:
        """The whole line, since a screen reader sees neither the indent nor the arrows."""
        cells = self.cells(node)
        parts = [f"Level {self.depth(node) + 1}", cells[CONDITION]]
        for column in range(LEAF, _COLUMNS):
            words = cells[column].replace("▲", "up").replace("▼", "down")
            if column == CUT_ERROR and self.state.pruned.is_cut[node]:
                parts.append(words)
            elif words:
                parts.append(f"{' '.join(self.headings[column].split())} {words}")
        return "; ".join([*parts, *break_reasons(self.state, node)])


class OutlineModel(QAbstractTableModel):
    """A flat table, since a tree model would have to visit every node to unfold them all."""

    lines: OutlineLines | None = None

    def show_lines(self, lines: OutlineLines) -> None:
        self.beginResetModel()
        self.lines = lines
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() or self.lines is None else len(self.lines.nodes)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else _COLUMNS

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        assert self.lines is not None
        node, column = int(self.lines.nodes[index.row()]), index.column()
        if role == Qt.ItemDataRole.AccessibleTextRole and column == CONDITION:
            return self.lines.spoken(node)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.lines.cards.details(node, self.lines.state))
        return self.lines.cells(node)[column] if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical or self.lines is None:
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            side = (
                Qt.AlignmentFlag.AlignLeft
                if section in (CONDITION, PREDICTION)
                else Qt.AlignmentFlag.AlignRight
            )
            return side | Qt.AlignmentFlag.AlignBottom
        return self.lines.headings[section] if role == Qt.ItemDataRole.DisplayRole else None
