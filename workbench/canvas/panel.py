"""The tree as a page shows it: the diagram or the outline, over the legend and the controls."""

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.canvas.foot import Foot
from workbench.canvas.input import CanvasInput
from workbench.canvas.outline import Outline
from workbench.canvas.view import Canvas
from workbench.controls.widgets import button, column
from workbench.state.models import Models


class TreePanel(QWidget):
    """`view` is the diagram. Give the panel the focus, and it passes it to whichever view is showing."""

    menu_wanted = Signal(QPoint)  # a right click, at this point on the screen
    switched = Signal()

    def __init__(self, models: Models, editable: bool = True) -> None:
        super().__init__()
        self.view = Canvas(models, button("Cut", models.preview.apply, "primary"), editable)
        self.outline = Outline(self.view)
        self.foot = Foot(self.view)
        self.foot.switch.currentChanged.connect(self._switch)
        CanvasInput(self.view).menu_wanted.connect(self.menu_wanted)
        self.outline.menu_wanted.connect(self.menu_wanted)
        self._views = QStackedWidget()
        self._views.addWidget(self.view)
        self._views.addWidget(self.outline)
        self.setLayout(column(self._views, self.foot, spacing=0, stretch=(1, 0)))
        self.setFocusProxy(self.view)

    @property
    def shows_outline(self) -> bool:
        return self._views.currentWidget() is self.outline

    def show_outline(self, wanted: bool) -> None:
        self.foot.switch.setCurrentIndex(int(wanted))
        self.setFocus()

    def _switch(self, index: int) -> None:
        self._views.setCurrentIndex(index)
        self.setFocusProxy(self.outline if self.shows_outline else self.view)
        self.foot.zoom.setEnabled(not self.shows_outline)
        self.switched.emit()
