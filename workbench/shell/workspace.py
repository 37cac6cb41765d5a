"""The toolbar and the pages of an open study."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.canvas.colouring import COLOURINGS
from workbench.commands.menus import MenuBar
from workbench.commands.opening import Opener
from workbench.commands.pages import PAGES
from workbench.controls.widgets import choice_menu, column
from workbench.pages.data import DataPage
from workbench.pages.next_tree import NextTreeDialog
from workbench.pages.segments import SegmentsPage
from workbench.pages.tabbed import ENSEMBLES, EVALUATE, TabbedPage
from workbench.pages.tree import TreePage
from workbench.shell.status import Status
from workbench.shell.toolbar import Toolbar
from workbench.state.models import Models


class Workspace(QWidget):
    """Each page is the attribute that its key in `PAGES` names, and has a `first_focus` widget."""

    def __init__(self, models: Models, menu_bar: MenuBar, opener: Opener, status: Status) -> None:
        super().__init__()
        self.models = models
        self._menu_bar = menu_bar
        self._status = status
        self._shown = models.state
        commands = menu_bar.commands
        self.toolbar = Toolbar(models, commands)
        self.data = DataPage(models, commands, opener.change_kind)
        self.tree = TreePage(models, commands)
        self.segments = SegmentsPage(models, commands)
        self.evaluate = TabbedPage(models, "Evaluate", EVALUATE)
        self.ensembles = TabbedPage(models, "Ensembles", ENSEMBLES)
        self.pages = QStackedWidget()
        for name in PAGES:
            self.pages.addWidget(getattr(self, name))
        self.pages.setMinimumSize(900, 560)  # or the largest hidden page would set the window's least size
        self.setLayout(column(self.toolbar, self.pages, margins=(8, 0, 8, 0), stretch=(0, 1)))

        self.tree_panel = self.tree.panel
        self.canvas = self.tree_panel.view
        self.tree_panel.switched.connect(menu_bar.refresh)
        self.colourings = choice_menu(menu_bar.menus["View"], "&Colour by", COLOURINGS, self.canvas.colour_by)
        self.tree.panel.menu_wanted.connect(self._show_node_menu)
        models.selection.sought.connect(lambda: self.show_page("tree"))
        models.segmenting.changed.connect(menu_bar.refresh)
        models.segmenting.line_moved.connect(menu_bar.refresh)
        models.editor.opened.connect(self._follow_table)
        models.editor.changed.connect(self._follow_tree)

    @property
    def page(self) -> str:
        return list(PAGES)[self.pages.currentIndex()]

    def show_page(self, name: str, tab: str | None = None) -> None:
        """The Tree page's tabs are those of its inspector."""
        page = getattr(self, name)
        self.pages.setCurrentWidget(page)
        if tab and page is self.tree:
            page.side.show()
            page.inspector.tabs.show_tab(tab)
        elif tab:
            page.tabs.show_tab(tab)
        self._menu_bar.refresh()
        self._status.hint.setText(PAGES[name].hint)
        page.first_focus.setFocus()

    @property
    def shows_inspector(self) -> bool:
        return not self.tree.side.isHidden()

    def toggle_inspector(self) -> None:
        self.tree.side.setHidden(self.shows_inspector)
        self.show_page("tree")

    def change_settings(self) -> None:
        NextTreeDialog(self, self.models, self._menu_bar.commands).open()

    def find_in_tree(self) -> None:
        self.show_page("tree")
        self.tree.finder.start()

    def commit_settings(self) -> None:
        self.data.next_tree.growing.commit()

    def reset_layout(self) -> None:
        self.tree.reset_layout()

    def _show_node_menu(self, at: QPoint) -> None:
        self._menu_bar.menus["Node" if self.models.selection.node is not None else "View"].popup(at)

    def _follow_table(self) -> None:
        state = self._shown = self.models.state
        self.show_page("tree" if state and state.dataset is self.models.study.dataset else "data")

    def _follow_tree(self) -> None:
        """A new tree is shown at once. An event or a chore, which are chosen on the Data page, make none."""
        earlier, state = self._shown, self.models.state
        self._shown = state
        if self.page != "data" or state is None or (earlier and state.same_tree(earlier)):
            return
        has_other_table = earlier and (earlier.dataset, earlier.setup.where) != (
            state.dataset,
            state.setup.where,
        )
        is_just_grown = not state.edited and not self.models.study.can_redo
        if is_just_grown or not has_other_table:
            self.show_page("tree")
