"""Typing a formula: a box that completes names and marks a fault, and the list of what it may hold."""

import re
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit, QTreeWidget, QTreeWidgetItem

from learners.data import Column, Kind, quoted_name, quoted_text
from learners.export import kind_in_words, one_line
from workbench.controls import theme
from workbench.controls.widgets import tooltip

_LAST_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^'"])*?("[^"]*|'[^']*|[^\W\d]\w*)?""")
_COMPLETED_WITHIN = 2000  # characters
_MOST_CATEGORIES = 100
_OPERATORS = {
    "+  -  *  /  ^": " / ",
    "=  <>  <  <=  >  >=": " >= ",
    "and": " and ",
    "or": " or ",
    "not": "not ",
    "in ('a', 'b')": " in (",
    "between 1 and 5": " between ",
    "is null": " is null",
    "is not null": " is not null",
    "case when … then … else … end": "case when ",
}


def _units(text: str) -> int:
    """Qt counts places in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _categories(column: Column) -> list[str]:
    return [column.levels[code] for code in column.codes_in_order[:_MOST_CATEGORIES]]


class FormulaBox(QPlainTextEdit):
    entered = Signal()

    def __init__(self, name: str, columns: Sequence[Column]) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFixedHeight(4 * self.fontMetrics().height())
        self._words = [quoted_name(column.name) for column in columns]
        self._words += dict.fromkeys(
            quoted_text(level) for column in columns for level in _categories(column)
        )
        self._offered = QStringListModel(self)
        self.completer = QCompleter(self._offered, self)
        self.completer.setWidget(self)
        self.completer.activated.connect(self._complete)

    def add_words(self, words: Sequence[str]) -> None:
        self._words += words

    def insert(self, text: str) -> None:
        self.insertPlainText(text)
        self.setFocus()

    def mark(self, start: int = 0, end: int | None = None) -> None:
        """Underline text[start:end] as a fault. With no end, nothing is marked."""
        if end is None:
            self.setExtraSelections([])
            return
        text, cursor, look = self.toPlainText(), self.textCursor(), QTextCharFormat()
        start = max(min(start, len(text.rstrip()) - 1), 0)  # a fault at the very end has no text of its own
        cursor.setPosition(_units(text[:start]))
        cursor.setPosition(_units(text[: max(end, start + 1)]), QTextCursor.MoveMode.KeepAnchor)
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(QColor(theme.colours.worse))
        look.setBackground(theme.blend(theme.colours.card, theme.colours.worse, 0.25))
        marked = QTextEdit.ExtraSelection()
        marked.cursor, marked.format = cursor, look
        self.setExtraSelections([marked])

    def _last_word(self) -> str:
        """The name, or the unclosed quotation, that ends at the cursor."""
        cursor = self.textCursor()
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        before = cursor.selectedText()
        found = _LAST_WORD.fullmatch(before) if len(before) <= _COMPLETED_WITHIN else None
        return (found and found[1]) or ""

    def _complete(self, word: str) -> None:
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - _units(self._last_word()), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(word)
        self.setTextCursor(cursor)

    def _offer(self) -> None:
        typed, popup = self._last_word().casefold(), self.completer.popup()
        assert popup is not None
        fitting = [word for word in self._words if word.casefold().startswith((typed, f'"{typed}'))]
        if not typed or not fitting or typed in map(str.casefold, fitting):
            popup.hide()
            return
        self._offered.setStringList(fitting)
        place = self.cursorRect()
        place.setWidth(min(popup.sizeHintForColumn(0) + 30, 400))
        self.completer.complete(place)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup, key = self.completer.popup(), Qt.Key
        is_enter = event.key() in (key.Key_Return, key.Key_Enter)
        if popup and popup.isVisible() and (is_enter or event.key() in (key.Key_Tab, key.Key_Escape)):
            event.ignore()  # the completer takes it
        elif is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.entered.emit()
        else:
            super().keyPressEvent(event)
            if event.text() and event.key() != key.Key_Escape:
                self._offer()
            elif popup and event.key() in (key.Key_Left, key.Key_Right, key.Key_Home, key.Key_End):
                popup.hide()


class Vocabulary(QTreeWidget):
    """The columns with their categories, the operators and the functions."""

    picked = Signal(str)

    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setExpandsOnDoubleClick(False)
        self.setAccessibleName("Columns, operators and functions to insert")
        operators, self._functions, names = map(self._heading, ("Operators", "Functions", "Columns"))
        for column in columns:
            about = "\n".join(filter(None, (column.label, kind_in_words(column))))
            shown = f"{column.name} · {column.label}" if column.label else column.name
            item = self._add(names, shown, quoted_name(column.name), about)
            labels = dict(column.level_labels)
            for level in _categories(column) if column.kind is Kind.CATEGORICAL else ():
                shown = f"{level} · {labels[level]}" if level in labels else level
                self._add(item, shown, quoted_text(level))
        for shown, inserted in _OPERATORS.items():
            self._add(operators, shown, inserted)
        names.setExpanded(True)
        self.itemActivated.connect(self._pick)

    def show_functions(self, usages: Mapping[str, str]) -> None:
        for name, usage in usages.items():
            self._add(self._functions, usage, f"{name}(")

    def _heading(self, title: str) -> QTreeWidgetItem:
        item, font = QTreeWidgetItem(self, [title]), self.font()
        font.setBold(True)
        item.setFont(0, font)
        return item

    def _add(self, parent: QTreeWidgetItem, shown: str, inserted: str, about: str = "") -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, [one_line(shown)])
        item.setData(0, Qt.ItemDataRole.UserRole, inserted)
        item.setToolTip(0, tooltip(about or shown))
        return item

    def _pick(self, item: QTreeWidgetItem) -> None:
        if inserted := item.data(0, Qt.ItemDataRole.UserRole):
            self.picked.emit(inserted)
        else:
            item.setExpanded(not item.isExpanded())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.accept()  # or the dialog would take it for OK
