"""The table of a tree's figures now and after the previewed edit, or before and after the one just made."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPalette
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from learners.evaluation import is_weighted
from learners.pruning import CRITERIA
from learners.reports import Line, abbreviated, table_lines
from workbench.controls import theme
from workbench.controls.copying import CopyRequest
from workbench.controls.widgets import ElidedLabel, column, row, tooltip
from workbench.state.models import Models

_LEAST_WIDTHS = (50, 50, 70)  # which suit most figures, so that the columns stay still


class TableLine(QFrame):
    clicked = Signal()

    def __init__(self, style: str = "") -> None:
        super().__init__()
        self.setObjectName("line")
        self.name = ElidedLabel(style)
        self.figures = [ElidedLabel(style) for _ in range(3)]
        self.now, self.after, self.change = self.figures
        for cell in self.figures:
            cell.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if not style:
            self.change.setFont(theme.font(13, bold=True))
        self.setLayout(row(self.name, *self.figures, spacing=6, margins=(5, 1, 5, 1)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setMaximumHeight(30)

    @property
    def cells(self) -> list[str]:
        return [cell.text() for cell in (self.name, *self.figures)]

    def say(self, line: Line, chosen: bool) -> None:
        self.name.setText(line.label)
        self.name.setToolTip(tooltip(line.explanation))
        self.now.setText(abbreviated(line.now))
        self.after.setText(abbreviated(line.after))
        self.change.setText(line.arrow + abbreviated(line.change))
        colours, palette = theme.colours, self.change.palette()
        palette.setColor(
            QPalette.ColorRole.WindowText,
            QColor(colours.better if line.improves else colours.worse if line.direction else colours.muted),
        )
        self.change.setPalette(palette)
        if bool(self.property("chosen")) != chosen:
            self.setProperty("chosen", chosen)
            self.style().unpolish(self)
            self.style().polish(self)

    def minimumSizeHint(self) -> QSize:
        return QSize(230, super().minimumSizeHint().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


class ChangesTable(QWidget):
    """A line for each of `table_lines` whose key is `wanted`. Clicking a cost makes it suggest the cuts."""

    def __init__(self, models: Models, wanted: Callable[[str], bool], with_cuts: bool = True) -> None:
        """Without `with_cuts`, only another split is previewed."""
        super().__init__()
        self.models = models
        self._wanted = wanted
        self._with_cuts = with_cuts
        self.header = TableLine("small")
        self.header.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.header.change.setText("change")
        self.lines: dict[str, TableLine] = {}
        self._column = column(self.header, spacing=0)
        self.setLayout(self._column)

    def _add(self, key: str, place: int) -> None:
        line = self.lines[key] = TableLine()
        self._column.insertWidget(place, line)
        if key in CRITERIA:
            line.setCursor(Qt.CursorShape.PointingHandCursor)
            line.clicked.connect(lambda: self.models.editor.adjust(criterion=key))

    def refresh(self) -> None:
        editor, preview, state = self.models.editor, self.models.preview, self.models.state
        if state is None:
            return
        after = preview.after if self._with_cuts or preview.proposal else None
        pair = (preview.before, editor.figures) if preview.before else (editor.figures, after)
        self.header.name.setText("all weighted" if is_weighted(state.problem) else "")
        self.header.now.setText("before" if preview.before else "now")
        self.header.after.setText("now" if preview.before else "after")
        lines = {line.key: line for line in table_lines(editor.pricing, *pair)}
        for place, (key, line) in enumerate(lines.items(), start=1):
            if key not in self.lines:
                self._add(key, place)
            self.lines[key].say(line, key == editor.pricing.settings.criterion)
        for key, shown in self.lines.items():
            shown.setVisible(key in lines and self._wanted(key))
        self._line_up()

    def _line_up(self) -> None:
        """Each column is as wide as its longest figure, so that it is a name that gives way."""
        shown = [line for line in (self.header, *self.lines.values()) if not line.isHidden()]
        for at, least in enumerate(_LEAST_WIDTHS):
            width = max(least, *(line.figures[at].sizeHint().width() for line in shown))
            for line in shown:
                line.figures[at].setFixedWidth(width)

    def copy_request(self) -> CopyRequest:
        lines = [line.cells for line in self.lines.values() if not line.isHidden()]
        return CopyRequest(self.header.cells, lines, len(lines))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.lines:
            QTimer.singleShot(0, self, self.refresh)  # once the style has put back the labels' old colours
