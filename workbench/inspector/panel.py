"""The inspector: everything about the selected node, and the steps taken so far."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from workbench.controls.views import Tabs
from workbench.controls.widgets import column
from workbench.inspector.cut import CutTab
from workbench.inspector.history import HistoryTab
from workbench.inspector.node import NodeTab
from workbench.inspector.rows import RowsTab
from workbench.inspector.splits import SplitTab
from workbench.state.models import Models


class Inspector(QFrame):
    def __init__(self, models: Models, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.tabs = Tabs(
            "Inspector",
            {
                "Cut": partial(CutTab, models, actions["cut"]),
                "Split": partial(SplitTab, models),
                "Node": partial(NodeTab, models),
                "Rows": partial(RowsTab, models),
                "History": partial(HistoryTab, models),
            },
        )
        self.tabs.tab("Cut")  # built now, or it would hold up the first tree
        models.editor.opened.connect(lambda: self.tabs.setCurrentIndex(0))
        self.tabs.tabBar().setExpanding(True)
        self.setLayout(column(self.tabs, margins=(8, 1, 8, 8)))
        self.setMinimumHeight(300)  # and so no tab's contents have a say in it
