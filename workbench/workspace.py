"""The panels around the canvas, and what each command does once a table is open."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QDockWidget, QMenu, QScrollArea, QStackedWidget, QWidget

from learners.errors import Refusal
from learners.study.setup import BALANCED
from learners.study.study import Study
from workbench.actions import NODE_MENU
from workbench.canvas.input import CanvasInput
from workbench.canvas.view import Canvas
from workbench.dialogs.export import ExportDialog
from workbench.panels.data import DataPanel
from workbench.panels.grow import GrowCard
from workbench.panels.headline import Headline
from workbench.panels.history import HistoryPanel
from workbench.panels.notices import Notices
from workbench.panels.preview import PreviewPanel
from workbench.panels.prune import PruneCard
from workbench.panels.setup import SetupCard
from workbench.plots.error_curve import ErrorCurvePanel
from workbench.plots.folds import FoldsPanel
from workbench.session import Session
from workbench.widgets import button, column, framed, rule

if TYPE_CHECKING:
    from workbench.window import MainWindow

_NEED_A_TREE = (
    "export",
    "raising",
    "merge",
    "restore_all",
    "fit",
    "zoom_in",
    "zoom_out",
    "fold_to_fit",
    "unfold_all",
    "data",
)
_TREE_HINT = "Click a node to preview a cut · Enter cuts or restores · Space folds the view only · Drag to pan, scroll to zoom"
_DATA_HINT = "Check the columns, choose the target, and press Grow tree"


class Workspace(QObject):
    def __init__(self, window: "MainWindow", study: Study) -> None:
        super().__init__(window)
        self.window, self.commands = window, window.commands
        self.session = session = Session(study, window.jobs, self)
        self.setup = SetupCard(session, self.commands["costs"], lambda: self.show_data(True))
        self.growing = GrowCard(session, self.commands["grow"], self.setup)
        self.pruning = PruneCard(session, self.commands["suggested"])
        self.history = HistoryPanel(session)
        self.preview = PreviewPanel(session, self.commands["cut"])
        self.curve, self.folds = ErrorCurvePanel(session), FoldsPanel(session)
        self.headline, self.notices = Headline(session), Notices(session, self._balance)
        self.canvas = Canvas(session, button("Cut", session.toggle_cut, "primary"))
        self.data = DataPanel(session, self.setup, window.opener.change_kind)
        CanvasInput(self.canvas).menu_wanted.connect(self._show_node_menu)
        self._arrange()
        self._connect_commands()
        session.opened.connect(lambda: self.show_data(True))
        session.changed.connect(self._follow_tree)
        session.previewed.connect(self._follow_selection)
        self._shown = session.step

    def _arrange(self) -> None:
        window, area = self.window, Qt.DockWidgetArea
        self.pages = QStackedWidget()
        self.tree_page = framed(
            column(self.headline, rule(), self.notices, self.canvas, spacing=0, margins=(1, 4, 1, 5)), "card"
        )
        self.pages.addWidget(self.tree_page)
        self.pages.addWidget(self.data)
        window.setCentralWidget(self.pages)
        window.setContentsMargins(8, 0, 8, 0)

        cards = QScrollArea(widgetResizable=True)
        cards.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        cards.setWidget(framed(column(self.setup, self.growing, self.pruning, self.history, spacing=7)))
        cards.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        cards.setMinimumWidth(248)
        settings = QDockWidget("Settings")
        settings.setObjectName("Settings")
        settings.setTitleBarWidget(QWidget())
        settings.setWidget(cards)
        window.addDockWidget(area.LeftDockWidgetArea, settings)
        right = [self.preview, self.curve, self.folds]
        window.menus["View"].addSeparator()
        for panel in right:
            window.addDockWidget(area.RightDockWidgetArea, panel)
            window.menus["View"].addAction(panel.toggleViewAction())
        window.resizeDocks(
            [settings, self.preview], [248, 390 if window.width() > 1450 else 350], Qt.Orientation.Horizontal
        )
        window.resizeDocks(right, [300, 300, 260], Qt.Orientation.Vertical)

    def _connect_commands(self) -> None:
        session, canvas = self.session, self.canvas
        self.commands["data"].setCheckable(True)
        handlers = {
            "reread": self.window.opener.reread,
            "export": lambda: ExportDialog(self.window, session, self.window.opener.source).open(),
            "undo": lambda: session.go_to(session.study.history.position - 1),
            "redo": lambda: session.go_to(session.study.history.position + 1),
            "grow": self.grow,
            "costs": self.setup.edit_stakes,
            "cut": session.toggle_cut,
            "raise": self._raise_selected,
            "suggested": lambda: session.apply_suggestions(self.pruning.raising),
            "raising": self._prune_with_raising,
            "merge": lambda: session.record(session.study.step.merged()),
            "restore_all": lambda: session.record(session.study.step.unpruned()),
            "data": lambda: self.show_data(self.commands["data"].isChecked()),
            "fit": canvas.fit,
            "zoom_in": lambda: canvas.zoom(1.25),
            "zoom_out": lambda: canvas.zoom(0.8),
            "fold": lambda: canvas.toggle_fold(session.selected),
            "fold_to_fit": canvas.fold_to_fit,
            "unfold_all": canvas.unfold_all,
        }
        for name, handler in handlers.items():
            self.window.handle(name, handler)
        self.pruning.form.edited.connect(self._follow_tree)

    def grow(self) -> None:
        try:
            self.session.grow(self.setup.value(), self.growing.value())
        except Refusal as refusal:
            self.window.report(refusal)

    def show_data(self, shown: bool) -> None:
        self.pages.setCurrentWidget(self.data if shown else self.tree_page)
        self.commands["data"].setChecked(shown)
        self.window.status.hint.setText(_DATA_HINT if shown else _TREE_HINT)
        if not shown:
            self.canvas.setFocus()

    def _balance(self) -> None:
        step = self.session.study.step
        self.session.grow(replace(step.setup, class_weights=BALANCED), step.grown.growth)

    def _raise_selected(self) -> None:
        if (node := self.session.selected) is not None:
            self.session.edit("Raising the subtree", lambda step, progress: step.raised(node, progress))

    def _prune_with_raising(self) -> None:
        self.session.adjust(criterion="c45")
        self.session.apply_suggestions(raising=True)

    def _show_node_menu(self, at: QPoint) -> None:
        menu = QMenu(self.canvas, toolTipsVisible=True)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        names = NODE_MENU if self.session.selected is not None else ("fit", "fold_to_fit", "unfold_all")
        menu.addActions([self.commands[name] for name in names])
        menu.popup(at)

    def _follow_tree(self) -> None:
        session, history = self.session, self.session.study.history
        earlier, step = self._shown, session.step
        self._shown = step
        classes = step is not None and not step.grown.tree.target.regression
        enabled = dict.fromkeys(_NEED_A_TREE, step is not None) | {
            "undo": history.can_undo,
            "redo": history.can_redo,
            "suggested": step is not None and (len(session.suggested) > 0 or self.pruning.raising),
            "raising": classes,
            "merge": classes,
            "restore_all": step is not None and len(step.cuts) > 0,
        }
        for name, on in enabled.items():
            self.commands[name].setEnabled(on)
        if step is not None and step is not earlier and self.pages.currentWidget() is self.data:
            self.show_data(False)

    def _follow_selection(self) -> None:
        node, step = self.session.selected, self.session.step
        is_cut = node is not None and step is not None and bool(step.pruned.is_cut[node])
        is_split = self.session.preview is not None and not is_cut
        self.commands["cut"].setEnabled(is_cut or is_split)
        self.commands["cut"].setText("R&estore here" if is_cut else "&Cut here")
        self.commands["raise"].setEnabled(is_split and node != 0)
        self.commands["fold"].setEnabled(is_split)
