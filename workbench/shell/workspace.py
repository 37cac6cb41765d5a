"""The pages and panels around an open study."""

from functools import partial

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from workbench.canvas.colouring import COLOURINGS
from workbench.canvas.finder import Finder
from workbench.canvas.headline import Headline
from workbench.canvas.input import CanvasInput
from workbench.canvas.notices import Notices
from workbench.canvas.view import Canvas
from workbench.commands.menus import MenuBar
from workbench.commands.opening import Opener
from workbench.controls.widgets import button, choice_menu, column, framed, rule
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
from workbench.shell.status import Status
from workbench.state.models import Models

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


_PAGES = list(_HINTS)


class Workspace(QObject):
    def __init__(
        self, window: QMainWindow, models: Models, menu_bar: MenuBar, opener: Opener, status: Status
    ) -> None:
        super().__init__(window)
        self.window = window
        self.models = models
        self.actions = menu_bar.commands
        self._menu_bar = menu_bar
        self._status = status
        self.setup = SetupCard(models, self.actions["costs"], partial(self.show_page, "data"))
        self.growing = GrowCard(models, self.actions["grow"])
        self.pruning = PruneCard(models, self.actions["suggested"])
        self.history = HistoryPanel(models)
        self.preview = PreviewPanel(models, self.actions)
        self.curve = ErrorCurvePanel(models)
        self.folds = FoldsPanel(models)
        self.details = Details(models)
        self.headline = Headline(models)
        self.notices = Notices(models)
        self.finder = Finder(models)
        self.canvas = Canvas(models, button("Cut", models.preview.apply, "primary"))
        CanvasInput(self.canvas).menu_wanted.connect(self._show_node_menu)
        self.finder.closed.connect(self.canvas.setFocus)
        self.data = DataPage(models, opener.change_kind)
        self.evaluate = TabbedPage(models, "The honest error", EVALUATE)
        self.ensembles = TabbedPage(models, "Ensembles", ENSEMBLES)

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
        self.colourings = choice_menu(menu_bar.menus["View"], "&Colour by", COLOURINGS, self.canvas.colour_by)
        cards = [self.setup, self.growing, self.pruning, self.history]
        right = [self.preview, self.curve, self.folds]
        self.docks = Docks(window, menu_bar.menus["View"], cards, right, self.details)
        self._details_wanted, self._shown = not self.details.isHidden(), models.state

        models.editor.opened.connect(self._follow_table)
        models.editor.changed.connect(self._follow_tree)

    @property
    def page(self) -> str:
        return _PAGES[self.pages.currentIndex()]

    def show_page(self, name: str) -> None:
        self.pages.setCurrentIndex(_PAGES.index(name))
        was_hidden, shown = self.details.isHidden(), name == "tree" and self._details_wanted
        self.details.setVisible(shown)
        if shown and was_hidden:
            self.details.make_room(self.window)
        self._menu_bar.refresh()
        self._status.hint.setText(_HINTS[name])
        if name == "tree":
            self.canvas.setFocus()
        else:
            getattr(self, name).setFocus()

    def show_details(self, tab: str | None = None, wanted: bool = True) -> None:
        self._details_wanted = wanted
        self.show_page("tree")
        if tab:
            self.details.show_tab(tab)

    @property
    def shows_details(self) -> bool:
        return not self.details.isHidden()

    def find(self) -> None:
        self.show_page("tree")
        self.finder.start()

    def commit_settings(self) -> None:
        self.growing.commit()

    def reset_layout(self) -> None:
        self._details_wanted = False
        self.docks.reset()
        self.show_page(self.page)

    def _show_node_menu(self, at: QPoint) -> None:
        self._menu_bar.menus["Node" if self.models.selection.node is not None else "View"].popup(at)

    def _follow_table(self) -> None:
        state = self._shown = self.models.state
        self.show_page("tree" if state and state.dataset is self.models.study.dataset else "data")

    def _follow_tree(self) -> None:
        earlier, self._shown = self._shown, self.models.state
        if self._shown is not earlier and self.page == "data":
            self.show_page("tree")
