"""The tree as a page shows it: the diagram, with its controls at the foot."""

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from workbench.canvas.input import CanvasInput
from workbench.canvas.view import Canvas
from workbench.controls.widgets import button, column, row
from workbench.state.models import Models


class TreePanel(QWidget):
    """`view` is the diagram. Give the panel the focus, and it passes it to whichever view is showing."""

    menu_wanted = Signal(QPoint)  # a right click, at this point on the screen

    def __init__(self, models: Models, editable: bool = True) -> None:
        super().__init__()
        self.view = Canvas(models, button("Cut", models.preview.apply, "primary"), editable)
        CanvasInput(self.view).menu_wanted.connect(self.menu_wanted)
        foot = row(
            None,
            button("−", lambda: self.view.zoom(0.8)),
            button("Fit", self.view.fit),
            button("+", lambda: self.view.zoom(1.25)),
            margins=(12, 2, 8, 2),
        )
        self.setLayout(column(self.view, foot, spacing=0, stretch=(1, 0)))
        self.setFocusProxy(self.view)
