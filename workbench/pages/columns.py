"""The table of columns: whether each is used, its kind, its missing values and a small histogram by class."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from learners.analysis import Survey
from learners.data import Column, Dataset, Kind
from learners.export import kind_in_words
from learners.support import Choice
from workbench.controls import theme
from workbench.controls.forms import Chooser
from workbench.controls.tables import Cells, Index, Role, Table
from workbench.controls.widgets import tooltip
from workbench.state.models import Models

NAME, KIND, MISSING, DISTINCT, HISTOGRAM, REMARK, MENU = range(7)
_KINDS = {
    Kind.NUMERIC: Choice("numeric", "Split at a threshold."),
    Kind.CATEGORICAL: Choice("categorical", "Split by category."),
    Kind.DATE: Choice("date", "Split in order of time."),
    Kind.IDENTIFIER: Choice("identifier", "Names a row, so it is never split on."),
}


def _title(column: Column) -> str:
    return f"{column.name} · {column.label}" if column.label else column.name


class _Columns(Cells):
    dataset: Dataset

    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models = models
        self.survey: Survey | None = None

    def follow(self, dataset: Dataset) -> None:
        self.dataset, self.survey = dataset, None
        headers = ["Use column", "Kind", "Missing", "Distinct", "Histogram", "Remark", ""]
        self.show(headers, len(dataset.schema), self._cell, numeric=(MISSING, DISTINCT))

    def show_survey(self, survey: Survey | None) -> None:
        """The headings of the counts name their rows, if sealed rows are left out."""
        self.survey = survey
        partial = survey is not None and len(survey.rows) < self.dataset.size
        self.headers[MISSING] = f"Missing, of {len(survey.rows):,}" if survey and partial else "Missing"
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, MISSING, MISSING)

    def _role(self, position: int) -> str:
        column, setup = self.dataset.schema[position], self.models.study.draft.setup
        roles = {
            setup.weight_column: "row weights",
            setup.count_column: "counts",
            setup.group_column: "groups",
            setup.target: "the target",
        }
        return roles.get(column.name) or ("left out" if column.kind == Kind.IDENTIFIER else "")

    def _cell(self, position: int, field: int) -> str:
        column, survey = self.dataset.schema[position], self.survey
        if field == NAME:
            return _title(column)
        if field in (KIND, MENU):
            return kind_in_words(column) if field == KIND else "Edit"
        if field == REMARK:
            leaks = survey is not None and any(leak.column == position for leak in survey.leaks)
            left_out = "left out" if column.name in self.models.study.draft.setup.excluded else ""
            codes = self.dataset.options.column_missing.get(column.name, ())
            remarks = (
                self._role(position) or left_out or ("⚠ likely leak" if leaks else ""),
                column.formula and f"= {column.formula}",
                f"missing: {', '.join(codes)}" if codes else "",
            )
            return " · ".join(filter(None, remarks))
        if survey is None or field == HISTOGRAM:
            return ""
        return f"{survey.columns[position].gaps if field == MISSING else survey.columns[position].distinct:,}"

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.column() == NAME and not self._role(index.row()):
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        return flags | Qt.ItemFlag.ItemIsEditable if self.chooses_kind(index) else flags

    def chooses_kind(self, index: Index) -> bool:
        """A derived column's formula decides its kind."""
        return index.column() == KIND and not self.dataset.schema[index.row()].formula

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        position = index.row()
        if role == Role.DisplayRole and (index.column() == MENU or self.chooses_kind(index)):
            return f"{super().data(index, role)} ▾"
        if role == Role.ForegroundRole and index.column() == MENU:
            return QColor(theme.colours.accent)
        if role == Role.ToolTipRole and index.column() == MENU:
            return tooltip("Labels, the order of categories, missing-value codes or the formula (Enter).")
        if role == Role.CheckStateRole and index.column() == NAME:
            unused = (
                self._role(position)
                or self.dataset.schema[position].name in self.models.study.draft.setup.excluded
            )
            return Qt.CheckState.Unchecked if unused else Qt.CheckState.Checked
        if role == Role.ToolTipRole and index.column() == HISTOGRAM and self.survey:
            histogram = self.survey.columns[position].histogram
            return tooltip(
                "\n".join(
                    f"{name}: {count:,}"
                    for name, count in zip(histogram.labels, histogram.counts.sum(axis=1), strict=True)
                )
            )
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            name = self.dataset.schema[index.row()].name
            excluded = self.models.study.draft.setup.excluded
            others = tuple(other for other in excluded if other != name)
            self.models.editor.draft(
                excluded=others if Qt.CheckState(value) == Qt.CheckState.Checked else (*others, name)
            )
        return role == Role.CheckStateRole


class _Delegate(QStyledItemDelegate):
    def __init__(self, columns: _Columns, change_kind: Callable[[int, Kind], None]) -> None:
        super().__init__(columns)
        self.columns, self.change_kind = columns, change_kind

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        chooser = Chooser()
        chooser.setParent(parent)
        chooser.offer(_KINDS)
        chooser.activated.connect(lambda: self.commitData.emit(chooser))
        chooser.activated.connect(lambda: self.closeEditor.emit(chooser))
        QTimer.singleShot(0, chooser, chooser.showPopup)
        return chooser

    def setEditorData(self, editor: Any, index: Index) -> None:
        editor.set_value(self.columns.dataset.schema[index.row()].kind)

    def setModelData(self, editor: Any, model: QAbstractItemModel, index: Index) -> None:
        if editor.value() != self.columns.dataset.schema[index.row()].kind:
            self.change_kind(index.row(), editor.value())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        survey = self.columns.survey
        if index.column() != HISTOGRAM or survey is None:
            return
        counts = survey.columns[index.row()].histogram.counts
        box = QRectF(option.rect).adjusted(6, 3, -6, -2)
        width = min(box.width() / max(len(counts), 1), 30)
        tallest = counts.sum(axis=1).max(initial=1)
        for bar, by_class in enumerate(counts):
            bottom = box.bottom()
            for label in by_class.nonzero()[0].tolist():
                height = box.height() * by_class[label] / tallest
                colour = (
                    theme.class_colour(label, survey.event) if survey.classes else QColor(theme.colours.edge)
                )
                painter.fillRect(QRectF(box.left() + bar * width, bottom - height, width - 2, height), colour)
                bottom -= height


class ColumnsTable(Table):
    menu_wanted = Signal(int, QPoint)  # for this column, at this place on the screen

    def __init__(self, models: Models, change_kind: Callable[[int, Kind], None]) -> None:
        self.columns = _Columns(models)
        super().__init__("Columns", self.columns, row_height=28)
        self.setItemDelegate(_Delegate(self.columns, change_kind))
        self.clicked.connect(self._take_click)
        self.entered_on.connect(self._ask_menu)

    def _take_click(self, index: Index) -> None:
        if index.column() == MENU:
            self._ask_menu(index.row())
        elif self.columns.chooses_kind(index):
            self.edit(index)

    def _ask_menu(self, position: int) -> None:
        corner = self.visualRect(self.columns.index(position, MENU)).bottomLeft()
        self.menu_wanted.emit(position, self.viewport().mapToGlobal(corner))

    def follow(self, dataset: Dataset) -> None:
        """A chore keeps the place in the list, and a new column is brought into view."""
        before, line, scrolled = (
            self.columns.rows,
            self.currentIndex().row(),
            self.verticalScrollBar().value(),
        )
        self.columns.follow(dataset)
        header, metrics = self.horizontalHeader(), self.fontMetrics()
        header.moveSection(header.visualIndex(MENU), 1)
        header.setStretchLastSection(True)
        names = max((metrics.horizontalAdvance(_title(column)) for column in dataset.schema), default=0)
        counts = max(metrics.horizontalAdvance(f"{dataset.rows:,}") + 16, 64)
        widths = (min(max(names + 38, 140), 250), 106, counts + 60, counts + 6, 170, 100, 56)
        for field, width in enumerate(widths):
            self.setColumnWidth(field, width)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        is_added = len(dataset.schema) == before + 1 and dataset.schema[-1].formula
        if is_added or 0 <= line < len(dataset.schema):
            self.setCurrentIndex(self.columns.index(before if is_added else line, NAME))
