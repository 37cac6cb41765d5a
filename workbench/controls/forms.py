"""A form whose rows are the fields of a settings class."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSizePolicy,
    QWidget,
)

from learners.support import Choice, Setting, count_or_share
from workbench.controls.explanations import EXPLANATIONS
from workbench.controls.widgets import label, tooltip

_MOST = 1e15


class Chooser(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self._choices: dict[Any, Choice] = {}
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def offer(self, choices: Mapping[Any, Choice]) -> None:
        """Keeps the current choice if it is still offered."""
        current = self.value()
        if list(choices.items()) == list(self._choices.items()):
            return
        with QSignalBlocker(self):
            self.clear()
            self._choices = dict(choices)
            for position, choice in enumerate(choices.values()):
                self.addItem(choice.label)
                self.setItemData(position, tooltip(choice.summary), Qt.ItemDataRole.ToolTipRole)
            self.set_value(current)

    def value(self) -> Any:
        return list(self._choices)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, key: Any) -> None:
        if key in self._choices:
            self.setCurrentIndex(list(self._choices).index(key))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 28, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change a setting


class NumberBox(QDoubleSpinBox):
    """With `off`, the step below `least` stands for None."""

    def __init__(self, least: float, most: float = _MOST, step: float = 1, off: str = "") -> None:
        super().__init__()
        self._whole = isinstance(step, int)
        self.setLocale(QLocale.c())
        self.setDecimals(0 if self._whole else 10)
        self.setRange(least - step if off else least, most)
        self.setSingleStep(step)
        self.setSpecialValueText(off)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(70)

    def textFromValue(self, value: float) -> str:
        return f"{value:.10f}".rstrip("0").rstrip(".")

    def setting(self) -> float | None:
        if self.specialValueText() and self.value() == self.minimum():
            return None
        return int(self.value()) if self._whole else self.value()

    def set_setting(self, value: float | None) -> None:
        self.setValue(self.minimum() if value is None else value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class CountOrShareBox(NumberBox):
    """Takes a number of rows, or a share such as 3%, which it holds as a fraction."""

    def __init__(self, off: str) -> None:
        super().__init__(1.0, step=1.0, off=off)

    def textFromValue(self, value: float) -> str:
        return f"{round(100 * value, 8):g}%" if 0 < value < 1 else super().textFromValue(value)

    def valueFromText(self, text: str) -> float:
        return self.minimum() if text.strip() in ("", self.specialValueText()) else count_or_share(text)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            value = self.valueFromText(text)
        except ValueError:
            return QValidator.State.Intermediate, text, position
        fits = 0 < value <= 0.5 or (value >= 0 and value % 1 == 0 and "%" not in text)
        return QValidator.State.Acceptable if fits else QValidator.State.Intermediate, text, position

    def stepBy(self, steps: int) -> None:
        if 0 < self.value() < 1:
            self.setValue(min(self.value() + steps / 100, 0.5))
        else:
            super().stepBy(steps)

    def setting(self) -> float | None:
        return int(self.value()) if self.value() >= 1 else self.value() or None


class Form(QWidget):
    edited = Signal(str)  # by the user, never by `show_values`

    def __init__(self, label_width: int = 84) -> None:
        super().__init__()
        self.fields: dict[str, Any] = {}
        self._readers: dict[str, Callable[[], Any]] = {}
        self._writers: dict[str, Callable[[Any], object]] = {}
        self._label_width = label_width
        self._rows = QFormLayout(self, horizontalSpacing=4, verticalSpacing=5)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def choice(self, name: str, title: str, choices: Mapping[Any, Choice], tip: str = "") -> Chooser:
        chooser = Chooser()
        chooser.offer(choices)
        chooser.currentIndexChanged.connect(lambda: self.edited.emit(name))
        self._add(name, title, chooser, tip, chooser.value, chooser.set_value)
        return chooser

    def number(self, name: str, title: str, box: NumberBox, tip: str = "") -> NumberBox:
        box.valueChanged.connect(lambda: self.edited.emit(name))
        self._add(name, title, box, tip, box.setting, box.set_setting)
        return box

    def text(self, name: str, title: str, line: QLineEdit, tip: str = "") -> None:
        line.textChanged.connect(lambda: self.edited.emit(name))
        self._add(name, title, line, tip, line.text, line.setText)

    def switch(self, name: str, title: str, tip: str = "") -> QCheckBox:
        box = QCheckBox(title)
        box.toggled.connect(lambda: self.edited.emit(name))
        self._add(name, "", box, tip, box.isChecked, box.setChecked)
        return box

    def settings(self, described: Mapping[str, Setting], defaults: type) -> None:
        """A row for each of these fields of a settings class."""
        for name, one in described.items():
            if one.choices:
                self.choice(name, one.label, one.choices, one.explanation)
            elif isinstance(getattr(defaults, name), bool):
                self.switch(name, one.label, one.explanation)
            elif one.share:
                self.number(name, one.label, CountOrShareBox(one.off), one.explanation)
            else:
                self.number(
                    name,
                    one.label,
                    NumberBox(one.least, min(one.most, _MOST), one.step, one.off),
                    one.explanation,
                )

    def _add(
        self,
        name: str,
        title: str,
        field: QWidget,
        tip: str,
        read: Callable[[], Any],
        write: Callable[[Any], object],
    ) -> None:
        self.fields[name], self._readers[name], self._writers[name] = field, read, write
        field.setToolTip(tooltip(tip or EXPLANATIONS[name]))
        if not title:
            self._rows.addRow(field)
            return
        caption = label(title, "muted")
        caption.setMinimumWidth(self._label_width)
        caption.setToolTip(field.toolTip())
        field.setAccessibleName(title)
        self._rows.addRow(caption, field)

    def values(self) -> dict[str, Any]:
        for field in self.fields.values():  # a number still being typed counts
            if isinstance(field, NumberBox) and field.hasFocus():
                with QSignalBlocker(field):
                    field.interpretText()
        return {name: read() for name, read in self._readers.items()}

    def show_values(self, values: Mapping[str, Any]) -> None:
        with QSignalBlocker(self):
            for name in self._writers.keys() & values.keys():
                if self._readers[name]() != values[name]:  # which leaves alone what is being typed
                    self._writers[name](values[name])

    def show_row(self, name: str, visible: bool) -> None:
        if self._rows.isRowVisible(self.fields[name]) != visible:
            self._rows.setRowVisible(self.fields[name], visible)
