"""Virtual tables: only the cells in view are ever turned into text."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QVBoxLayout

from learners.export import one_line
from workbench.controls.copying import CopyRequest, offer_copy
from workbench.controls.widgets import label, tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_TOP = QModelIndex()
_MEASURED_COLUMNS = 40


class Cells(QAbstractTableModel):
    """A table given as a function from row and column to text."""

    def __init__(self) -> None:
        super().__init__()
        self.headers: list[str] = []
        self.rows = 0
        self.text: Callable[[int, int], str] = lambda row, column: ""
        self._numeric: frozenset[int] = frozenset()

    def show(self, headers: list[str], rows: int, text: Callable[[int, int], str], numeric: Any = ()) -> None:
        self.beginResetModel()
        self.headers = headers
        self.rows = rows
        self.text = text
        self._numeric = frozenset(numeric)
        self.endResetModel()

    def row_name(self, row: int) -> str:
        return str(row + 1)

    def rowCount(self, parent: Index = _TOP) -> int:
        return self.rows

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == 0:  # DisplayRole; Qt asks for seven roles a cell, and comparing enums is slow
            return one_line(self.text(index.row(), index.column())[:400])
        if role == 7 and index.column() in self._numeric:  # TextAlignmentRole
            return RIGHT
        if role == 3:  # ToolTipRole
            return tooltip(self.text(index.row(), index.column())[:2000])
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == 7 and orientation == Qt.Orientation.Horizontal:
            return RIGHT if section in self._numeric else _LEFT
        if role != 0:
            return None
        return self.headers[section] if orientation == Qt.Orientation.Horizontal else self.row_name(section)


class Table(QTableView):
    chosen = Signal(int)  # a line, by mouse or by arrow key
    entered_on = Signal(int)

    def __init__(self, name: str, cells: Cells | None = None, row_height: int = 22) -> None:
        super().__init__(wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.cells = cells or Cells()
        self.cells.setParent(self)
        self.setModel(self.cells)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.verticalHeader().hide()
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setMinimumSectionSize(20)
        self.setStyleSheet("QTableView::item { padding: 0 3px }")  # or a number runs into the text beside it
        self.placeholder = label(style="muted", wrap=True)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        QVBoxLayout(self.viewport()).addWidget(self.placeholder)
        self.placeholder.hide()
        self.cells.modelReset.connect(self.placeholder.hide)
        offer_copy(self, self._copy_request)

    def selected_lines(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({line for span in spans for line in range(span.top(), span.bottom() + 1)})

    def _copy_request(self) -> CopyRequest:
        """The selected lines if there are several. One line is only the cursor, so then it is all of them."""
        selected = self.selected_lines()
        lines = selected if len(selected) > 1 else range(self.cells.rows)
        headers, text = self.cells.headers, self.cells.text
        fields = [field for field in range(len(headers)) if not self.isColumnHidden(field)]
        return CopyRequest(
            [headers[field] for field in fields],
            ([text(line, field) for field in fields] for line in lines),
            len(lines),
        )

    def say(self, why_empty: str) -> None:
        """Empty the table, and give the reason until it is filled again."""
        self.show_lines([], [])
        self.placeholder.setText(why_empty)
        self.placeholder.show()

    def show_sort_arrow(self, shown: bool = True) -> None:
        self.horizontalHeader().setSortIndicatorShown(shown)
        self.horizontalHeader().setStyleSheet("QHeaderView::section { padding-right: 16px }" if shown else "")

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and current.row() != previous.row():
            self.chosen.emit(current.row())

    def focusInEvent(self, event: QFocusEvent) -> None:
        with QSignalBlocker(self):  # Qt makes the first line current, which is no choice of the user's
            super().focusInEvent(event)
        if not self.selectionModel().hasSelection():
            self.selectionModel().clearCurrentIndex()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.entered_on.emit(self.currentIndex().row())
        super().keyPressEvent(event)

    @property
    def full_height(self) -> int:
        """The height at which no line is out of sight, even above a scroll bar."""
        parts = (self.horizontalHeader(), self.horizontalScrollBar())
        return self.verticalHeader().length() + sum(part.sizeHint().height() for part in parts) + 2

    def sizeHint(self) -> QSize:
        return QSize(200, 70)

    def minimumSizeHint(self) -> QSize:
        return QSize(80, 48)

    def show_lines(
        self, headers: list[str], lines: Sequence[Sequence[str]], numeric: Any = (), widest: int = 220
    ) -> None:
        self.cells.show(headers, len(lines), lambda line, field: lines[line][field], numeric)
        self.fit_columns(widest)

    def fit_columns(self, widest: int = 220, most: int = _MEASURED_COLUMNS) -> None:
        metrics, cells = self.fontMetrics(), self.cells
        for column in range(min(len(cells.headers), most)):
            texts = [cells.data(cells.index(row, column)) or "" for row in range(min(cells.rows, 12))]
            width = max(
                metrics.horizontalAdvance(text) for text in (*texts, *cells.headers[column].split("\n"), "")
            )
            self.setColumnWidth(
                column, min(width + (30 if self.horizontalHeader().isSortIndicatorShown() else 15), widest)
            )
