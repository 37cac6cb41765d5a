"""The split editor's tables: the categories with the branch of each, and the branches with their figures."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView

from learners.analysis import Profile, branch_by_bar, branch_lines, rate_at
from learners.export import readable_name
from learners.study import TreeState
from learners.support import amount
from learners.tree import Split
from workbench.controls import theme
from workbench.controls.tables import Cells, Index, Role, Table
from workbench.controls.widgets import tooltip

_FIGURES = 3  # the columns before the first branch's
_BRANCH_WIDTH = 26
_NAME_WIDTH = 80
_LINE = 17
_MOST_LINES = 10  # of the branches' figures, before they scroll


def _rate_heading(state: TreeState) -> str:
    return "mean" if state.target.regression else "mostly" if state.event is None else "rate"


class CategoryTable(Table):
    """A column for each branch, and one for a new branch."""

    placed = Signal(int, object)  # a line, and its branch or None for a new one

    def __init__(self) -> None:
        super().__init__("Categories and their branches", row_height=20)
        self._branches = 0
        self._profile: Profile | None = None
        words = "Click under a branch's number, or type it, to move a category. + starts a new branch."
        self.setAccessibleDescription(words)
        self.horizontalHeader().setToolTip(tooltip(words))
        self.setMinimumHeight(90)
        self.clicked.connect(lambda index: self._place(index.row(), index.column() - _FIGURES))

    def _place(self, line: int, branch: int) -> None:
        if line >= 0 and branch >= 0:
            self.placed.emit(line, branch if branch < self._branches else None)

    def _fit_names(self) -> None:
        """The names take the spare width. With many branches there is none, and the table scrolls."""
        others = self.horizontalHeader().length() - self.columnWidth(0)
        self.setColumnWidth(0, max(self.viewport().width() - others, _NAME_WIDTH))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_names()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current, text = self.currentIndex(), event.text()
        if text.isdecimal() or text == "+":
            self._place(current.row(), self._branches if text == "+" else int(text) - 1)
        elif event.key() == Qt.Key.Key_Space:
            self._place(current.row(), current.column() - _FIGURES)
        else:
            super().keyPressEvent(event)

    def show_split(self, state: TreeState, profile: Profile, split: Split) -> None:
        taken, column = branch_by_bar(profile, split), profile.column
        self._branches = branches = split.known_branches

        def text(line: int, field: int) -> str:
            if field >= _FIGURES:
                return (
                    "+" if field - _FIGURES == branches else "●" if field - _FIGURES == taken[line] else "○"
                )
            name, rows = profile.names[line], amount(profile.bars.rows[line])
            return (name, rows, rate_at(state, profile.bars, line))[field]

        current, scrolled = self.currentIndex(), self.verticalScrollBar().value()
        line, field = current.row(), current.column()
        numbers = [str(branch + 1) for branch in range(branches)]
        headers = [readable_name(column), "rows", _rate_heading(state), *numbers, "new"]
        self.cells.show(headers, len(taken), text, numeric=(1, 2))
        self.fit_columns(100, most=_FIGURES)
        for place in range(branches + 1):
            self.setColumnWidth(_FIGURES + place, _BRANCH_WIDTH + 14 * (place == branches))
        self._fit_names()
        if profile is self._profile and line >= 0:
            self.setCurrentIndex(self.cells.index(line, min(field, len(headers) - 1)))
            self.verticalScrollBar().setValue(scrolled)
        self._profile = profile


class _BranchCells(Cells):
    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ForegroundRole and index.column() and self.text(index.row(), 1) == "validation":
            return QColor(theme.colours.muted)
        return super().data(index, role)


class BranchTable(Table):
    def __init__(self) -> None:
        super().__init__("The branches' figures", _BranchCells(), row_height=_LINE)
        self.setWordWrap(True)
        self.verticalHeader().setMinimumSectionSize(_LINE)
        self.verticalHeader().setDefaultSectionSize(_LINE)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QTableView::item { padding: 0 1px } QHeaderView::section { padding: 1px 4px }")
        self.setFont(theme.font(12))
        self.horizontalHeader().setFont(theme.font(12))

    def show_split(self, state: TreeState, profile: Profile, split: Split) -> None:
        lines = branch_lines(state, profile, split)
        headers, scrolled = (
            ["branch", "", "rows", "share", _rate_heading(state)],
            self.verticalScrollBar().value(),
        )
        self.clearSpans()
        self.show_lines(headers, lines, numeric=(2, 3, 4), widest=96)
        for field in range(1, len(headers)):
            self.setColumnWidth(field, self.columnWidth(field) - 5)
        for line in range(0, len(lines), 2) if len(lines) > split.branches else ():
            self.setSpan(line, 0, 2, 1)
        header = self.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setFixedHeight(header.sizeHint().height() + _LINE * min(len(lines), _MOST_LINES) + 3)
        self.verticalScrollBar().setValue(scrolled)
