"""Small building blocks. Their text is always plain, so users' text is never read as markup."""

import html
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from learners.support import Choice

Part = QWidget | QLayout | None  # None is a stretch
GUTTER = 7  # pixels between cards
SIDE_WIDTH = 350  # of the column at the right of a page


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so make it markup that shows the text as it is."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, wordWrap=wrap)
    made.setObjectName(style)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return made


class ElidedLabel(QLabel):
    """One line that never widens its panel. The whole text is its tooltip."""

    def __init__(self, style: str = "", widest: int = 200) -> None:
        """`widest` is the most pixels that it asks for."""
        super().__init__()
        self._widest = widest
        self.setObjectName(style)
        self.setTextFormat(Qt.TextFormat.PlainText)

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text)
            self.setToolTip(tooltip(text))

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(min(metrics.horizontalAdvance(self.text()) + 2, self._widest), metrics.height())

    def minimumSizeHint(self) -> QSize:
        return QSize(10, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, shown)


def button(text: str, clicked: Callable[[], object], style: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setObjectName(style)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: clicked())
    return made


class ActionButton(QPushButton):
    def __init__(self, action: QAction, style: str = "") -> None:
        super().__init__()
        self.setObjectName(style)
        self._action = action
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setText(self._action.iconText())
        self.setEnabled(self._action.isEnabled())
        self.setToolTip(self._action.toolTip())


def menu_button(text: str, tip: str, style: str = "link") -> tuple[QPushButton, QMenu]:
    made = QPushButton(f"{text} ▾")
    made.setObjectName(style)
    made.setToolTip(tooltip(tip))
    made.setAccessibleName(text)
    menu = QMenu(made, toolTipsVisible=True)
    made.setMenu(menu)
    return made, menu


def _box(
    kind: type[QBoxLayout],
    *parts: Part,
    spacing: int = 6,
    margins: tuple[int, int, int, int] = (0, 0, 0, 0),
    stretch: tuple[int, ...] = (),
) -> QBoxLayout:
    box = kind()  # type: ignore[call-arg]
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    for position, share in enumerate(stretch):
        box.setStretch(position, share)
    return box


row, column = partial(_box, QHBoxLayout), partial(_box, QVBoxLayout)


def framed(layout: QLayout, style: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(style)
    frame.setLayout(layout)
    return frame


def rule() -> QFrame:
    line = QFrame()
    line.setObjectName("rule")
    line.setFixedHeight(1)
    return line


class Card(QFrame):
    """A framed group of controls under a heading."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.heading = ElidedLabel("heading")
        self.heading.setText(title)

    def fill(self, *parts: Part, corner: tuple[Part, ...] = (), spacing: int = 6) -> None:
        """`corner` goes to the right of the heading."""
        top = row(self.heading, *corner, stretch=(1,))
        self.setLayout(column(top, *parts, spacing=spacing, margins=(11, 7, 11, 7)))


def scrolling(layout: QLayout) -> QScrollArea:
    """For contents that may be taller than their place."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(framed(layout, "clear"))
    return area


class Disclosure(QPushButton):
    """Shows and hides further settings."""

    def __init__(self, title: str, toggled: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("link")
        self.setCheckable(True)
        self.retitle(title)
        self.toggled.connect(lambda: self.retitle(self.accessibleName()))
        self.toggled.connect(lambda: toggled())

    def retitle(self, title: str) -> None:
        self.setAccessibleName(title)
        self.setText(f"{'▾' if self.isChecked() else '▸'} {title}")


def show_message(
    parent: QWidget | None, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    box = QMessageBox(icon, "Secateur", text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def ask(
    parent: QWidget, question: str, answers: Mapping[str, tuple[QMessageBox.ButtonRole, Callable[[], object]]]
) -> None:
    """Cancel is always offered too."""
    box = QMessageBox(
        QMessageBox.Icon.Question, "Secateur", question, QMessageBox.StandardButton.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text, (role, act) in answers.items():
        box.addButton(text, role).clicked.connect(lambda _=False, act=act: QTimer.singleShot(0, parent, act))
    box.open()


class Dialog(QDialog):
    """Opened with `open()`, so that jobs keep reporting. `problem` says why OK was refused."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = label(style="problem", wrap=True)
        self.problem.hide()
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def fill(self, *parts: Part, accept: str = "OK", reject: str = "Cancel") -> None:
        self.ok = self.buttons.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok.setObjectName("primary")
        self.ok.setDefault(True)
        self.buttons.addButton(reject, QDialogButtonBox.ButtonRole.RejectRole)
        self.setLayout(column(*parts, self.problem, self.buttons, spacing=10, margins=(16, 14, 16, 14)))

    def complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))


def choice_menu(
    parent: QMenu,
    title: str,
    choices: Mapping[str, Choice],
    chosen: Callable[[str], object],
    current: str | None = None,
) -> dict[str, QAction]:
    """A submenu in which one choice is ticked. With no title, the choices go in the parent itself."""
    menu = parent.addMenu(title) if title else parent
    menu.setToolTipsVisible(True)
    group, actions = QActionGroup(menu), {}
    for key, choice in choices.items():
        action = actions[key] = group.addAction(menu.addAction(choice.label, partial(chosen, key)))
        action.setCheckable(True)
        action.setChecked(key == (current or next(iter(choices))))
        action.setToolTip(tooltip(choice.summary))
    return actions
