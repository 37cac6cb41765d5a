"""The table of now, after and change for the selected node."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from learners.evaluation import is_weighted
from learners.pruning import CRITERIA
from learners.reports import Line, table_lines
from learners.tree import STOP_REASONS
from workbench.controls import theme
from workbench.controls.widgets import (
    ActionButton,
    ElidedLabel,
    Panel,
    column,
    label,
    menu_button,
    row,
    tooltip,
)
from workbench.state.models import Models

_ALWAYS = ("leaves", "training", "validation")
_FOR_CLASSES = ("pessimistic", "c45", "mdl")
_FOR_NUMBERS = ("mdl", "cost-complexity", "bic")


class TableLine(QFrame):
    clicked = Signal()

    def __init__(self, style: str = "") -> None:
        super().__init__()
        self.setObjectName("line")
        self.name = ElidedLabel(style or "name")
        self.now, self.after, self.change = cells = [ElidedLabel(style) for _ in range(3)]
        for cell in cells:
            cell.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if not style:
            self.change.setFont(theme.font(13, bold=True))
        self.setLayout(row(self.name, *cells, spacing=2, margins=(5, 2, 5, 2)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def say(self, line: Line, chosen: bool) -> None:
        self.name.setText(line.label)
        self.name.setToolTip(tooltip(line.explanation))
        self.now.setText(line.now)
        self.after.setText(line.after)
        self.change.setText(line.arrow + line.change)
        colours, palette = theme.colours, self.change.palette()
        palette.setColor(
            QPalette.ColorRole.WindowText,
            QColor((colours.muted, colours.worse, colours.better)[line.direction]),
        )
        self.change.setPalette(palette)
        if bool(self.property("chosen")) != chosen:
            self.setProperty("chosen", chosen)
            for widget in (self, self.name):
                widget.style().unpolish(widget)
                widget.style().polish(widget)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Widths follow the line's alone, so that the figures of every line are in columns."""
        spare = min(max(self.width() - 336, 0) // 4, 24)
        for cell, width in ((self.now, 56), (self.after, 56), (self.change, 84)):
            cell.setFixedWidth(width + spare)

    def minimumSizeHint(self) -> QSize:
        return QSize(230, super().minimumSizeHint().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


class PreviewPanel(Panel):
    def __init__(self, models: Models, actions: Mapping[str, QAction]) -> None:
        super().__init__("If you cut here")
        self.models = models
        self.where, self.formula = ElidedLabel("muted"), label(style="small", wrap=True)
        self.formula.setFixedHeight(32)
        self.header = TableLine("small")
        for cell, text in (
            (self.header.now, "now"),
            (self.header.after, "after"),
            (self.header.change, "change"),
        ):
            cell.setText(text)
        self.lines = {key: TableLine() for key in (*_ALWAYS, *CRITERIA)}
        chooser, menu = menu_button("Costs", "Choose which costs the table shows.")
        self.choices: dict[str, QAction] = {}
        for key, choice in CRITERIA.items():
            action = self.choices[key] = menu.addAction(choice.label)
            action.setCheckable(True)
            action.setToolTip(tooltip(choice.summary))
            action.triggered.connect(self._follow)
            self.lines[key].setCursor(Qt.CursorShape.PointingHandCursor)
            self.lines[key].clicked.connect(lambda key=key: models.editor.adjust(criterion=key))
        self._regression: bool | None = None
        self.cut = ActionButton(actions["cut"], "primary")
        self.buttons = row(self.cut, ActionButton(actions["splits"]), ActionButton(actions["rows"]))
        table = column(self.header, *self.lines.values(), spacing=0)
        self.fill(self.where, table, self.formula, self.buttons, corner=(chooser,))
        self.where.setFixedHeight(18)
        models.preview.changed.connect(self._follow)

    def _follow(self) -> None:
        models, pruning = self.models, self.models.study.pruning
        state, preview, node = models.state, models.preview.cut, models.selection.node
        regression = state is not None and state.target.regression
        if regression != self._regression:
            self._regression = regression
            for key, action in self.choices.items():
                action.setChecked(key in (_FOR_NUMBERS if regression else _FOR_CLASSES))
        for key, action in self.choices.items():
            self.lines[key].setVisible(action.isChecked() or key == pruning.criterion)
        if state is None:
            self._say_nothing()
            return

        self.header.name.setText("all weighted" if is_weighted(state.problem) else "")
        for line in table_lines(models.editor.pricing, models.editor.figures, models.preview.after):
            self.lines[line.key].say(line, line.key == pruning.criterion)
        proposed, criterion = models.preview.proposal, models.preview.pricing.chosen
        formula = criterion.obstacle or criterion.formula((proposed or preview or state).pruned)
        self.formula.setText(
            formula if criterion.obstacle else f"{'After' if models.preview.after else 'Now'}: {formula}"
        )
        if proposed:
            self.heading.setText("If you use this split")
            self.where.setText(proposed.label)
        elif node is None:
            self.heading.setText("Current tree")
            self.where.setText("Click a node to see what cutting there would do")
        elif preview is None:
            self.heading.setText("This is a leaf")
            self.where.setText(f"Not split: {STOP_REASONS[int(state.tree.stop[node])]}")
        else:
            self.heading.setText("If you restore here" if state.pruned.is_cut[node] else "If you cut here")
            self.where.setText(
                state.phrases.condition_into(node, most=12) if node else "The root: all training rows"
            )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self._follow()

    def _say_nothing(self) -> None:
        self.heading.setText("If you cut here")
        self.where.setText("Grow a tree, then click one of its nodes")
        self.formula.clear()
        names = {"leaves": "Leaves", "training": "Training error", "validation": "Validation error"}
        for key, line in self.lines.items():
            line.say(Line(key, names.get(key) or CRITERIA[key].label, "", "–"), False)
