"""The Evaluate and Ensembles pages."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame

from workbench.controls.views import Tabs, View
from workbench.controls.widgets import column
from workbench.pages.candidates import CandidatesTab
from workbench.pages.compare import CompareTab
from workbench.pages.diagnosis import DiagnosisTab
from workbench.pages.importance import ImportanceTab
from workbench.pages.map import MapTab
from workbench.pages.metrics import MetricsTab
from workbench.pages.resampling import ResamplingTab
from workbench.pages.unusual import UnusualTab
from workbench.state.models import Models

EVALUATE = {
    "Metrics": MetricsTab,
    "Candidates": CandidatesTab,
    "Resampling": ResamplingTab,
    "Diagnosis": DiagnosisTab,
}
ENSEMBLES = {"Compare": CompareTab, "Importance": ImportanceTab, "Unusual rows": UnusualTab, "Map": MapTab}


class TabbedPage(QFrame):
    def __init__(self, models: Models, title: str, tabs: Mapping[str, Callable[[Models], View]]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.tabs = Tabs(title, {name: partial(make, models) for name, make in tabs.items()})
        self.setLayout(column(self.tabs, margins=(12, 3, 12, 10)))
        self.first_focus = self.tabs
