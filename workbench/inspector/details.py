"""The dock under the canvas."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabBar

from workbench.controls.views import Deferred, View
from workbench.controls.widgets import column, framed, row
from workbench.inspector.candidates import CandidatesTab
from workbench.inspector.leaves import LeavesTab
from workbench.inspector.map import MapTab
from workbench.inspector.metrics import MetricsTab
from workbench.inspector.node import NodeTab
from workbench.inspector.rows import RowsTab
from workbench.inspector.splits import SplitsTab
from workbench.state.models import Models

_TABS: dict[str, Callable[[Models], View]] = {
    "Node": NodeTab,
    "Splits": SplitsTab,
    "Rows": RowsTab,
    "Leaves": LeavesTab,
    "Metrics": MetricsTab,
    "Candidates": CandidatesTab,
    "Map": MapTab,
}


class Details(QDockWidget):
    def __init__(self, models: Models) -> None:
        super().__init__("Details")
        self.setObjectName("Details")
        self.tabs, pages = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Details")
        self._views = {name: Deferred(partial(make, models), self.tabs) for name, make in _TABS.items()}
        for name, view in self._views.items():
            self.tabs.addTab(name)
            pages.addWidget(view)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.setTitleBarWidget(framed(row(self.tabs, None, margins=(6, 4, 6, 2)), "top"))
        self.setWidget(framed(column(pages, margins=(10, 4, 10, 8)), "body"))

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(_TABS).index(name))

    def tab(self, name: str) -> Any:
        return self._views[name].view

    def make_room(self, window: QMainWindow) -> None:
        window.resizeDocks(
            [self], [max(self.height(), round(0.33 * window.height()))], Qt.Orientation.Vertical
        )
