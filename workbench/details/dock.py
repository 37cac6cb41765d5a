"""The dock under the canvas."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabBar

from workbench.details.candidates import CandidatesTab
from workbench.details.leaves import LeavesTab
from workbench.details.map import MapTab
from workbench.details.metrics import MetricsTab
from workbench.details.node import NodeTab
from workbench.details.rows import RowsTab
from workbench.details.splits import SplitsTab
from workbench.session import Session
from workbench.widgets import column, framed, row


class Details(QDockWidget):
    def __init__(self, session: Session) -> None:
        super().__init__("Details")
        self.setObjectName("Details")
        self.node = NodeTab(session)
        self.splits = SplitsTab(session)
        self.rows = RowsTab(session)
        self.leaves = LeavesTab(session)
        self.metrics = MetricsTab(session)
        self.candidates = CandidatesTab(session)
        self.map = MapTab(session)
        self._names = ["Node", "Splits", "Rows", "Leaves", "Metrics", "Candidates", "Map"]
        self.tabs, self.pages = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Details")
        for name in self._names:
            self.tabs.addTab(name)
            self.pages.addWidget(getattr(self, name.lower()))
        self.tabs.currentChanged.connect(self.pages.setCurrentIndex)
        self.setTitleBarWidget(framed(row(self.tabs, None, margins=(6, 4, 6, 2)), "top"))
        self.setWidget(framed(column(self.pages, margins=(10, 4, 10, 8)), "body"))

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(self._names.index(name))

    def make_room(self, window: QMainWindow) -> None:
        window.resizeDocks(
            [self], [max(self.height(), round(0.33 * window.height()))], Qt.Orientation.Vertical
        )
