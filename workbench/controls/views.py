"""The base of the tabs and pages, which do no work while out of sight."""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QTabWidget, QWidget

from workbench.controls.widgets import column


class View(QFrame):
    """It redraws just after the signals that it follows, so that the canvas answers a click first."""

    def __init__(self, *follows: SignalInstance) -> None:
        super().__init__()
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.follow)
        for signal in follows:
            signal.connect(self._soon.start)

    def follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()


class Deferred(QWidget):
    """Stands in for a view until it is first shown. Building them all at once would hold up the window."""

    def __init__(self, make: Callable[[], QWidget], tabbed_to_from: QWidget) -> None:
        super().__init__()
        self._make, self._before = make, tabbed_to_from

    @cached_property
    def view(self) -> QWidget:
        view = self._make()
        self.setLayout(column(view))
        controls, after = [], view.nextInFocusChain()
        while after is not None and view.isAncestorOf(after):
            if after.focusPolicy() & Qt.FocusPolicy.TabFocus and not after.focusProxy():
                controls.append(after)
            after = after.nextInFocusChain()
        for first, second in pairwise([self._before, *controls]):  # or they would come last in the window
            QWidget.setTabOrder(first, second)
        return view

    def showEvent(self, event: QShowEvent) -> None:
        self.view.setGeometry(self.rect())  # a layout that is set during this event waits for a resize
        self.view.show()


class Tabs(QTabWidget):
    """Named tabs, each built when it is first shown or asked for."""

    def __init__(self, name: str, makers: Mapping[str, Callable[[], QWidget]]) -> None:
        super().__init__(documentMode=True, usesScrollButtons=False)
        self.tabBar().setAccessibleName(name)
        self.tabBar().setExpanding(False)
        self._views = {title: Deferred(make, self.tabBar()) for title, make in makers.items()}
        for title, view in self._views.items():
            self.addTab(view, title)

    @property
    def titles(self) -> list[str]:
        return list(self._views)

    def show_tab(self, title: str) -> None:
        self.setCurrentWidget(self._views[title])

    def tab(self, title: str) -> Any:
        return self._views[title].view
