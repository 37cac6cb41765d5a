"""The tree as indented lines, on which a node is selected, previewed and cut as on the diagram."""

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QHeaderView, QTableView

from learners.analysis import breaks_by_leaf
from workbench.canvas.faces import PADDING, CardStyle
from workbench.canvas.lettering import LINE
from workbench.canvas.marks import Marks, among
from workbench.canvas.outline_lines import (
    CONDITION,
    CUT_ERROR,
    LEAF,
    PREDICTION,
    RATE,
    VALIDATION,
    OutlineLines,
    OutlineModel,
)
from workbench.canvas.signs import draw_badge, draw_padlock, draw_warning
from workbench.canvas.view import Canvas
from workbench.controls import theme
from workbench.controls.copying import CopyRequest, offer_copy

_HEIGHT = 24
_INDENT = 16.0
_SIGN_ROOM = 22.0
_WIDTHS = (46, 72, 76, 84, 96, 62, 116)  # of the columns after the condition
_WRAPPED_LINES = 200  # a longer outline gives each node one line
_MOST_LINES = 8


class Outline(QTableView):
    """It takes its words, colours and marks from the diagram, and does no work while out of sight."""

    menu_wanted = Signal(QPoint)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.setAccessibleName("Tree outline")
        self.canvas = canvas
        self.models = canvas.models
        self.table = OutlineModel(self)
        self._indent = _INDENT
        self._following = False
        self.setModel(self.table)
        self.setStyleSheet(
            "QTableView { border: none } QHeaderView, QHeaderView::section { background: palette(base) }"
        )
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_HEIGHT)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setSectionResizeMode(CONDITION, QHeaderView.ResizeMode.Stretch)
        for column, width in enumerate(_WIDTHS, LEAF):
            self.setColumnWidth(column, width)
        self.selectionModel().selectionChanged.connect(self._select)
        offer_copy(self, self._copy_request)
        self.setContextMenuPolicy(
            Qt.ContextMenuPolicy.DefaultContextMenu
        )  # the node's menu, as on the diagram
        self.clicked.connect(self._select)
        self.doubleClicked.connect(self._apply)
        canvas.redrawn.connect(self._follow_tree)
        self.models.preview.changed.connect(self._follow_selection)
        self.models.selection.highlighted.connect(self.viewport().update)

    @property
    def lines(self) -> OutlineLines:
        assert self.table.lines is not None
        return self.table.lines

    @property
    def _is_current(self) -> bool:
        return self.isVisible() and self.table.lines is not None and self.lines.state is self.canvas.state

    def _copy_request(self) -> CopyRequest:
        lines = self.lines
        shown = [column for column in range(len(lines.headings)) if not self.isColumnHidden(column)]
        headings = ["Level", *(" ".join(lines.headings[column].split()) for column in shown)]
        cells = (
            [str(lines.depth(node) + 1), *(lines.cells(node)[column] for column in shown)]
            for node in lines.nodes.tolist()
        )
        return CopyRequest(headings, cells, len(lines.nodes))

    def _select(self) -> None:
        if not self._following and self.selectionModel().hasSelection():
            self.models.selection.select(int(self.lines.nodes[self.currentIndex().row()]))

    def _apply(self) -> None:
        if self.canvas.editable:
            self.models.preview.apply()

    def _follow_tree(self) -> None:
        state = self.canvas.state
        if not self.isVisible() or state is None:
            return
        scrolled = self.verticalScrollBar().value()
        self._following = True
        self.table.show_lines(OutlineLines(state, self.canvas.painter.cards, self.canvas.root))
        self._following = False
        self.setColumnHidden(VALIDATION, state.scored.validation is None)
        self.setColumnHidden(PREDICTION, state.target.regression)
        self._fit_lines()
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        self._follow_selection()

    def _follow_selection(self) -> None:
        if not self._is_current:
            return
        node, nodes = self.models.selection.node, self.lines.nodes
        self._following = True
        if node is None or not among(nodes, node):
            self.clearSelection()
        else:
            line = int(nodes.searchsorted(node))
            if line != self.currentIndex().row():
                # With the next lines in view too, a new split shows its branches.
                last = min(line + int(self.lines.state.tree.branches[node]), len(nodes) - 1)
                self.scrollTo(self.table.index(last, CONDITION))
                self.scrollTo(self.table.index(line, CONDITION))
            self.setCurrentIndex(self.table.index(line, CONDITION))
        self._following = False
        self.viewport().update()

    def _fit_lines(self) -> None:
        """Narrow the indent of a deep tree, and give long conditions the height to be read whole."""
        nodes = self.lines.nodes
        deepest = self.lines.depth(int(nodes[self.lines.state.tree.depth[nodes].argmax()]))
        self._indent = min(_INDENT, 0.5 * self.columnWidth(CONDITION) / max(deepest, 1))
        if len(nodes) <= _WRAPPED_LINES:
            for line, node in enumerate(nodes.tolist()):
                self.setRowHeight(line, round(_HEIGHT + LINE * (len(self.condition(node)) - 1)))

    def _left(self, node: int) -> float:
        return _SIGN_ROOM + 4 + self._indent * self.lines.depth(node)

    def condition(self, node: int) -> list[str]:
        """The node's name and condition, as they are drawn."""
        faces = self.canvas.painter.faces
        width = max(self.columnWidth(CONDITION) - self._left(node) - 4, 60)
        most_lines = _MOST_LINES if len(self.lines.nodes) <= _WRAPPED_LINES else 1
        wrapped = faces.lettering.wrap(self.lines.cells(node)[CONDITION], "plain", width, most_lines)
        if wrapped.cut and not faces.cards.text(node).name:
            wrapped = faces.condition(node, CardStyle(width + 2 * PADDING, most_lines, inline=True))[0]
        return wrapped.lines

    def _paint_line(self, painter: QPainter, line: int, marks: Marks) -> None:
        tree, colours = self.canvas.painter, theme.colours
        node = int(self.lines.nodes[line])
        top, height = self.rowViewportPosition(line), self.rowHeight(line)
        whole = QRectF(0, top, self.viewport().width(), height)
        painter.setOpacity(1)
        if node == marks.selected:
            painter.fillRect(whole, QColor(colours.highlight))
            painter.fillRect(QRectF(0, top, 3, height), QColor(colours.accent))
        elif among(marks.found, node):
            painter.fillRect(whole, QColor(colours.notice))
        painter.fillRect(QRectF(0, whole.bottom() - 1, whole.width(), 1), QColor(colours.grid))
        for level in range(0, self.lines.depth(node), round(_INDENT / self._indent)):
            guide = round(_SIGN_ROOM + 7 + self._indent * level)
            painter.fillRect(QRectF(guide, top, 1, height), QColor(colours.border))
        painter.setOpacity(marks.opacity(node))
        sign = QPointF(_SIGN_ROOM / 2 + 3, top + _HEIGHT / 2)
        if among(marks.suggested, node):
            draw_badge(painter, sign, colours, radius=8)
        elif node in breaks_by_leaf(self.lines.state.scored, self.lines.state.pruned):
            draw_warning(painter, sign, colours, 7.5)
        elif node in self.lines.state.locked:
            draw_padlock(painter, sign, QColor(colours.accent))
        text, lettering = QColor(colours.text), tree.lettering
        for at, words in enumerate(self.condition(node)):
            writing = lettering.placed(words, "plain", self._left(node), top + LINE * at, _HEIGHT)
            lettering.write(painter, writing, text)
        for column, words in enumerate(self.lines.cells(node)):
            if column == CONDITION or not words or self.isColumnHidden(column):
                continue
            cell = QRectF(self.columnViewportPosition(column), top, self.columnWidth(column), _HEIGHT)
            style = "bold" if column in (LEAF, RATE) else "plain"
            if column == RATE:
                painter.fillRect(cell.adjusted(6, 2, 0, -3), tree.colouring.fills[tree.colouring.shade[node]])
            if lettering.width(words, style) > cell.width() - 8:
                words = lettering.wrap(words, style, cell.width() - 8, 1).lines[0]
            left = (
                cell.left() + 6 if column == PREDICTION else cell.right() - 6 - lettering.width(words, style)
            )
            is_stump = column == CUT_ERROR and self.lines.state.pruned.is_cut[node]
            writing = lettering.placed(words, style, left, top, _HEIGHT)
            lettering.write(painter, writing, QColor(colours.muted) if is_stump else text)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Line by line, since asking the model for each cell's every role takes longer than a frame."""
        first, last = self.rowAt(event.rect().top()), self.rowAt(event.rect().bottom())
        if first < 0 or not self._is_current:
            return
        marks = self.canvas.marks
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line in range(first, len(self.lines.nodes) if last < 0 else last + 1):
                self._paint_line(painter, line, marks)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, node, selection = event.key(), self.models.selection.node, self.models.selection
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._apply()
        elif key == Qt.Key.Key_Escape and self.canvas.editable:
            selection.highlight()
            selection.select(None)
        elif key == Qt.Key.Key_Home or (node is None and key in (Qt.Key.Key_Down, Qt.Key.Key_Up)):
            selection.select(self.canvas.root)
        elif key == Qt.Key.Key_End:
            selection.select(int(self.lines.nodes[-1]))
        elif key == Qt.Key.Key_Left and node is not None:
            selection.select(max(int(self.lines.state.tree.parent[node]), self.canvas.root))
        elif key == Qt.Key.Key_Right and node is not None:
            selection.select(node if self.lines.state.pruned.ends_here[node] else node + 1)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's search would word every line of a large tree. Find does the job."""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            line = self.rowAt(event.pos().y())
            self.models.selection.select(None if line < 0 else int(self.lines.nodes[line]))
        self.menu_wanted.emit(event.globalPos())

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_tree()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_current:
            self._fit_lines()
