"""The Tree page: the tree under its headline, and beside it the inspector, the curve and the folds."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter

from workbench.canvas.finder import Finder
from workbench.canvas.panel import TreePanel
from workbench.controls.files import preferences
from workbench.controls.widgets import GUTTER, SIDE_WIDTH, column, framed, row, rule
from workbench.inspector.panel import Inspector
from workbench.pages.advice import AdviceBar
from workbench.pages.directions import BreaksBar
from workbench.pages.headline import GrowingSummary, Headline
from workbench.pages.notices import Notices
from workbench.plots.error_curve import ErrorCurvePanel
from workbench.plots.folds import FoldsPanel
from workbench.state.models import Models

_SIDE_HEIGHTS = [4500, 3450, 2050]  # of the inspector, the curve and the folds, in proportion


class TreePage(QSplitter):
    def __init__(self, models: Models, actions: Mapping[str, QAction]) -> None:
        super().__init__(handleWidth=GUTTER, childrenCollapsible=False)
        self.headline = Headline(models)
        self.summary = GrowingSummary(models, actions["change"])
        self.advice = AdviceBar(models, actions["suggested"])
        self.notices = Notices(models)
        self.breaks = BreaksBar(models)
        self.finder = Finder(models)
        self.panel = TreePanel(models)
        self.finder.closed.connect(self.panel.setFocus)
        self.first_focus = self.panel
        tree = column(
            row(self.headline, None, self.summary, spacing=16, margins=(14, 3, 10, 4)),
            rule(),
            row(self.advice, self.notices, margins=(10, 5, 10, 0), stretch=(0, 1)),
            row(self.breaks, margins=(10, 3, 10, 0)),
            self.finder,
            self.panel,
            spacing=0,
            margins=(1, 1, 1, 3),
            stretch=(0, 0, 0, 0, 0, 1),
        )
        self.addWidget(framed(tree, "card"))

        self.inspector = Inspector(models, actions)
        self.curve = ErrorCurvePanel(models)
        self.folds = FoldsPanel(models)
        self.side = QSplitter(Qt.Orientation.Vertical, handleWidth=GUTTER)
        for card in (self.inspector, self.curve, self.folds):
            self.side.addWidget(card)
        self.side.setMinimumWidth(SIDE_WIDTH)  # and so no tab's contents have a say in it
        self.addWidget(self.side)
        self.setStretchFactor(0, 1)

        self.inspector.tabs.currentChanged.connect(self._make_room)
        self.reset_layout()
        for name, splitter in self._splitters.items():
            if saved := preferences().value(name):
                splitter.restoreState(saved)

    @property
    def _splitters(self) -> dict[str, QSplitter]:
        return {"tree_widths": self, "side_heights": self.side}

    def _make_room(self) -> None:
        """The split editor needs the whole height of the side."""
        tabs = self.inspector.tabs
        for card in (self.curve, self.folds):
            card.setHidden(tabs.tabText(tabs.currentIndex()) == "Split")

    def reset_layout(self) -> None:
        self.side.show()
        self.setSizes([self.width() - SIDE_WIDTH - GUTTER, SIDE_WIDTH])
        self.side.setSizes(_SIDE_HEIGHTS)

    def remember_layout(self) -> None:
        self.curve.show()
        self.folds.show()
        for name, splitter in self._splitters.items():
            preferences().setValue(name, splitter.saveState())
        self._make_room()
