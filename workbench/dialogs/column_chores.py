"""The dialogs for one column: its labels, the order of its categories, and its missing-value codes."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QCheckBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from learners.analysis import values_to_label
from learners.data import Pasted
from learners.export import one_line, readable_name
from learners.study import Chore, chore_reach, mark_missing, order, unmark_missing
from learners.study import label as label_chore
from learners.support import Ints
from workbench.controls.files import TABLES, choose_to_open
from workbench.controls.tables import Cells, Index, Role, Table
from workbench.controls.widgets import ElidedLabel, button, column, label, row
from workbench.dialogs.chore import ChoreDialog
from workbench.state.models import Models


class _ColumnDialog(ChoreDialog):
    def __init__(self, parent: QWidget, title: str, models: Models, at: int) -> None:
        self.column = models.study.dataset.schema[at]
        super().__init__(parent, f"{title} of {one_line(self.column.name)}", models)
        self.setMinimumWidth(440)


class _Labels(Cells):
    def __init__(self, values: list[str], labels: dict[str, str]) -> None:
        super().__init__()
        self.values, self.labels = values, labels
        self.show(["Value", "Label"], len(values), self._cell)

    def _cell(self, line: int, field: int) -> str:
        return self.labels.get(self.values[line], "") if field else self.values[line]

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self._cell(index.row(), 1) if role == Role.EditRole else super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.labels[self.values[index.row()]] = str(value)
        self.dataChanged.emit(index, index)
        return True


class LabelsDialog(_ColumnDialog):
    def __init__(self, parent: QWidget, models: Models, at: int, rows: Ints) -> None:
        super().__init__(parent, "Labels", models, at)
        self.readable = QLineEdit(self.column.label, placeholderText=one_line(self.column.name))
        self.readable.setAccessibleName("Label of the column")
        self.levels = _Labels(values_to_label(models.study.dataset, at, rows), dict(self.column.level_labels))
        self.table = Table("Labels of the values", self.levels, row_height=26)
        self.table.setEditTriggers(Table.EditTrigger.AnyKeyPressed | Table.EditTrigger.EditKeyPressed)
        self.table.clicked.connect(lambda index: self.table.edit(index.siblingAtColumn(1)))
        self.table.chosen.connect(lambda line: self.table.setCurrentIndex(self.levels.index(line, 1)))
        self.table.itemDelegate().closeEditor.connect(self._move_on)
        self.table.setColumnWidth(0, 160)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setMinimumHeight(min(self.table.full_height, 340))
        values = label("Click a value to give it a label", "muted"), self.table
        self.fill(
            label("Show the column as", "muted"),
            self.readable,
            *(values if self.levels.values else ()),
            label(
                "Labels are for the screen, pictures and reports. Formulas and code keep the real names.",
                "small",
                True,
            ),
        )

    def _move_on(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes to the next value, as in a spreadsheet."""
        below = self.levels.index(self.table.currentIndex().row() + 1, 1)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.table.setCurrentIndex(below)

    def chore(self) -> Chore | None:
        self.ok.setFocus()  # commits the cell being edited
        old = dict(self.column.level_labels)
        changed = {value: text for value, text in self.levels.labels.items() if text != old.get(value, "")}
        if not changed and self.readable.text() == self.column.label:
            return None
        return label_chore(self.column.name, self.readable.text(), changed)


class OrderDialog(_ColumnDialog):
    def __init__(self, parent: QWidget, models: Models, at: int) -> None:
        super().__init__(parent, "Order", models, at)
        self.ordered = QCheckBox("These categories have an order, the lowest first")
        self.ordered.setChecked(True)
        self.categories = QListWidget()
        self.categories.setUniformItemSizes(True)
        self.categories.setAccessibleName(f"Categories of {readable_name(self.column)}, the lowest first")
        self.categories.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        labels = dict(self.column.level_labels)
        for level in (self.column.levels[code] for code in self.column.codes_in_order):
            item = QListWidgetItem(one_line(f"{labels[level]} ({level})" if level in labels else level))
            item.setData(Role.UserRole, level)
            self.categories.addItem(item)
        self.categories.setCurrentRow(0)
        self.up = button("Move up", partial(self._move, -1), tip="Alt+Up")
        self.down = button("Move down", partial(self._move, 1), tip="Alt+Down")
        self.up.setShortcut(QKeySequence("Alt+Up"))
        self.down.setShortcut(QKeySequence("Alt+Down"))
        self.reverse = button("Reverse", self._reverse)
        for part in (self.categories, self.up, self.down, self.reverse):
            self.ordered.toggled.connect(part.setEnabled)
        about = "Drag a category, or press Alt+Up and Alt+Down. New splits keep neighbours together."
        self.fill(
            self.ordered,
            row(self.categories, column(self.up, self.down, self.reverse, None)),
            label(about, "small", True),
        )
        self.categories.setFocus()

    def _move(self, step: int) -> None:
        place = self.categories.currentRow() + step
        if 0 <= place < self.categories.count():
            self.categories.insertItem(place, self.categories.takeItem(place - step))
            self.categories.setCurrentRow(place)

    def _reverse(self) -> None:
        for place in reversed(range(self.categories.count())):
            self.categories.addItem(self.categories.takeItem(place))

    def chore(self) -> Chore | None:
        count = self.categories.count() if self.ordered.isChecked() else 0
        levels = tuple(self.categories.item(place).data(Role.UserRole) for place in range(count))
        return None if levels == self.column.order else order(self.column.name, levels)


class MissingDialog(_ColumnDialog):
    def __init__(self, parent: QWidget, models: Models, at: int) -> None:
        super().__init__(parent, "Missing values", models, at)
        self.word = QLineEdit(placeholderText="One value, such as 999")
        self.word.setAccessibleName("A value that stands for missing")
        self.take_back = {}
        lines = []
        for word in models.study.dataset.options.column_missing.get(self.column.name, ()):
            said = ElidedLabel(widest=300)
            said.setText(f"“{one_line(word)}” is taken as missing.")
            self.take_back[word] = button("Take it back", partial(self._take_back, word), "action")
            lines.append(row(said, self.take_back[word], stretch=(1,)))
        self.fill(
            label("In this column, take this value as missing", "muted"),
            self.word,
            *lines,
            label(f"The file is not changed. {chore_reach(models.study.draft, models.state)}", "small", True),
        )

    def _take_back(self, word: str) -> None:
        def read(source: Path | Pasted) -> None:
            self.run(unmark_missing(self.column.name, word, source))

        if self.models.source is None:
            choose_to_open(self, "Choose the table's file, to read those cells again", TABLES, read)
        else:
            read(self.models.source)

    def chore(self) -> Chore | None:
        word = self.word.text().strip()
        return mark_missing(self.column.name, word) if word else None
