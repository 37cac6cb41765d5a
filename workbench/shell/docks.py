"""Where the panels are, which is remembered from one run to the next."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QScrollArea, QTabBar, QWidget

from workbench.controls.files import preferences
from workbench.controls.widgets import column, framed

_Area = Qt.DockWidgetArea
_SHORT = 800  # in a lower window, two plots one above the other are too flat to read


class Docks:
    def __init__(
        self,
        window: QMainWindow,
        menu: QMenu,
        cards: Sequence[QWidget],
        right: Sequence[QDockWidget],
        details: QDockWidget,
    ) -> None:
        self.window, self.right, self.details = window, list(right), details
        scroller = QScrollArea(widgetResizable=True)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(framed(column(*cards, spacing=7)))
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setMinimumWidth(264)
        scroller.setMaximumWidth(340)
        self.settings = QDockWidget("Settings")
        self.settings.setObjectName("Settings")
        self.settings.setTitleBarWidget(QWidget())
        self.settings.setWidget(scroller)
        window.setContentsMargins(8, 0, 8, 0)
        window.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        window.setCorner(Qt.Corner.BottomLeftCorner, _Area.BottomDockWidgetArea)
        menu.addMenu("P&anels").addActions([dock.toggleViewAction() for dock in (self.settings, *right)])
        self.reset()
        if saved := preferences().value("docks"):
            self._twice(lambda: window.restoreState(saved))

    @property
    def all(self) -> list[QDockWidget]:
        return [self.settings, *self.right, self.details]

    def reset(self) -> None:
        window = self.window
        areas = [
            _Area.LeftDockWidgetArea,
            *[_Area.RightDockWidgetArea] * len(self.right),
            _Area.BottomDockWidgetArea,
        ]
        for dock, area in zip(self.all, areas, strict=True):
            dock.setFloating(False)
            window.addDockWidget(area, dock)
            dock.setVisible(dock is not self.details)
        if window.height() < _SHORT:
            window.tabifyDockWidget(*self.right[-2:])
            self.right[-2].raise_()
        self._twice(self._share_out)

    def _twice(self, arrange: Callable[[], object]) -> None:
        """Qt honours sizes only among docks that it has laid out once."""
        for _ in range(2):
            arrange()
            self.window.layout().activate()  # type: ignore[union-attr]
        for tabs in self.window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            tabs.setAccessibleName("Panels")

    def _share_out(self) -> None:
        widths = [264, 390 if self.window.width() > 1450 else 356]
        self.window.resizeDocks([self.settings, self.right[0]], widths, Qt.Orientation.Horizontal)
        stacked = self.right[:-1] if self.window.tabifiedDockWidgets(self.right[-1]) else self.right
        self.window.resizeDocks(stacked, [300, 300, 260][: len(stacked)], Qt.Orientation.Vertical)

    def remember(self) -> None:
        preferences().setValue("docks", self.window.saveState())
