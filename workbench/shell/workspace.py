"""The pages and panels around an open study."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QStackedWidget

from learners.study.study import Study
from workbench.canvas.colouring import COLOURINGS
from workbench.canvas.finder import Finder
from workbench.canvas.headline import Headline
from workbench.canvas.input import CanvasInput
from workbench.canvas.notices import Notices
from workbench.canvas.view import Canvas
from workbench.commands.menus import PAGES, choice_menu
from workbench.commands.table import Commands
from workbench.controls.widgets import button, column, framed, rule
from workbench.inspector.details import Details
from workbench.inspector.grow import GrowCard
from workbench.inspector.history import HistoryPanel
from workbench.inspector.preview import PreviewPanel
from workbench.inspector.prune import PruneCard
from workbench.inspector.setup import SetupCard
from workbench.pages.data import DataPage
from workbench.pages.tabbed import ENSEMBLES, EVALUATE, TabbedPage
from workbench.plots.error_curve import ErrorCurvePanel
from workbench.plots.folds import FoldsPanel
from workbench.shell.docks import Docks
from workbench.state.editor import Session
from workbench.state.jobs import SAVE

if TYPE_CHECKING:
    from workbench.shell.window import MainWindow

_HINTS = {
    "tree": (
        "Click a node to preview a cut · Enter cuts or restores · "
        "Space folds the view only · Right-click for more"
    ),
    "data": "Check the columns, choose the target, and press Grow tree",
    "evaluate": (
        "Resampling scores a way of growing trees, on the training rows · Right-click a plot to save it"
    ),
    "ensembles": "Ensembles learn from the same training rows as your tree · Right-click a plot to save it",
}


class Workspace(QObject):
    def __init__(self, window: "MainWindow", study: Study) -> None:
        super().__init__(window)
        self.window, self.actions = window, window.commands
        self.session = session = Session(study, window.jobs, self)
        self.setup = SetupCard(session, self.actions["costs"], partial(self.show_page, "data"))
        self.growing = GrowCard(session, self.actions["grow"])
        self.pruning = PruneCard(session, self.actions["suggested"])
        self.history = HistoryPanel(session)
        self.preview = PreviewPanel(session, self.actions)
        self.curve = ErrorCurvePanel(session)
        self.folds = FoldsPanel(session)
        self.details = Details(session)
        self.headline = Headline(session)
        self.notices = Notices(session)
        self.finder = Finder(session)
        self.canvas = Canvas(session, button("Cut", session.toggle_cut, "primary"))
        CanvasInput(self.canvas).menu_wanted.connect(self._show_node_menu)
        self.finder.closed.connect(self.canvas.setFocus)
        self.data = DataPage(session, window.opener.change_kind)
        self.evaluate = TabbedPage(session, "The honest error", EVALUATE)
        self.ensembles = TabbedPage(session, "Ensembles", ENSEMBLES)

        self.pages = QStackedWidget()
        tree = column(
            self.headline,
            rule(),
            self.notices,
            self.finder,
            self.canvas,
            spacing=0,
            margins=(1, 4, 1, 5),
            stretch=(0, 0, 0, 0, 1),
        )
        for page in (framed(tree, "card"), self.data, self.evaluate, self.ensembles):
            self.pages.addWidget(page)
        self.pages.setMinimumHeight(390)  # or the tallest hidden page would limit the details' height
        window.setCentralWidget(self.pages)
        self.pages.show()  # now, or the docks would share out its room too
        self.colourings = choice_menu(window.menus["View"], "&Colour by", COLOURINGS, self.canvas.colour_by)
        cards = [self.setup, self.growing, self.pruning, self.history]
        right = [self.preview, self.curve, self.folds]
        self.docks = Docks(window, window.menus["View"], cards, right, self.details)
        self._details_wanted, self._shown = not self.details.isHidden(), session.state

        window.handle(**{name: partial(self.show_page, name) for name in PAGES})
        window.handle(
            details=lambda: self.show_details(wanted=self.actions["details"].isChecked()),
            reset_layout=self._reset_layout,
        )
        self.commands = Commands(self)
        session.opened.connect(self._follow_table)
        session.changed.connect(self._follow_tree)
        session.drafted.connect(window.document.follow)

    @property
    def page(self) -> str:
        return PAGES[self.pages.currentIndex()]

    def show_page(self, name: str) -> None:
        self.pages.setCurrentIndex(PAGES.index(name))
        for page in PAGES:
            self.actions[page].setChecked(page == name)
        was_hidden, shown = self.details.isHidden(), name == "tree" and self._details_wanted
        self.details.setVisible(shown)
        if shown and was_hidden:
            self.details.make_room(self.window)
        self.actions["details"].setChecked(shown)
        self.window.status.hint.setText(_HINTS[name])
        if name == "tree":
            self.canvas.setFocus()
        else:
            getattr(self, name).setFocus()

    def show_details(self, tab: str | None = None, wanted: bool = True) -> None:
        self._details_wanted = wanted
        self.show_page("tree")
        if tab:
            self.details.show_tab(tab)

    def dismantle(self) -> None:
        self.window.jobs.cancel(*(self.window.jobs.running.keys() - {"warm", SAVE, "autosave"}))
        self.session.blockSignals(True)
        self.docks.remove()
        next(iter(self.colourings.values())).parent().deleteLater()  # type: ignore[union-attr]
        self.deleteLater()

    def carry_on_from(self, old: "Workspace") -> None:
        """Take over the results and the place of a workspace that has just been dismantled."""
        self.session.results, self.session.wants_raising = old.session.results, old.session.wants_raising
        self.session.refresh()
        self.session.select(old.session.selected)
        for page, earlier in ((self.evaluate, old.evaluate), (self.ensembles, old.ensembles)):
            page.tabs.setCurrentIndex(earlier.tabs.currentIndex())
        self.details.tabs.setCurrentIndex(old.details.tabs.currentIndex())
        self._details_wanted = old._details_wanted
        self.show_page(old.page)

    def _reset_layout(self) -> None:
        self._details_wanted = False
        self.docks.reset()
        self.show_page(self.page)

    def _show_node_menu(self, at: QPoint) -> None:
        self.window.menus["Node" if self.session.selected is not None else "View"].popup(at)

    def _follow_table(self) -> None:
        state = self._shown = self.session.state
        self.show_page("tree" if state and state.dataset is self.session.study.dataset else "data")

    def _follow_tree(self) -> None:
        earlier, self._shown = self._shown, self.session.state
        if self._shown is not earlier and self.page == "data":
            self.show_page("tree")
