"""The Evaluate and Ensembles pages."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QTabWidget

from workbench.controls.views import Deferred, View
from workbench.controls.widgets import column, label
from workbench.pages.compare import CompareTab
from workbench.pages.diagnosis import DiagnosisTab
from workbench.pages.importance import ImportanceTab
from workbench.pages.resampling import ResamplingTab
from workbench.pages.unusual import UnusualTab
from workbench.state.models import Models

EVALUATE = {"Resampling": ResamplingTab, "Diagnosis": DiagnosisTab}
ENSEMBLES = {"Compare": CompareTab, "Importance": ImportanceTab, "Unusual rows": UnusualTab}


class TabbedPage(QFrame):
    def __init__(self, models: Models, title: str, tabs: Mapping[str, Callable[[Models], View]]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(title)
        self._views = {
            name: Deferred(partial(make, models), self.tabs.tabBar()) for name, make in tabs.items()
        }
        for name, view in self._views.items():
            self.tabs.addTab(view, name)
        self.setLayout(column(label(title, "heading"), self.tabs, spacing=2, margins=(12, 10, 12, 10)))

    def tab(self, name: str) -> Any:
        return self._views[name].view
