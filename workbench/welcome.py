"""The first screen: open a file, or pick a sample."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QPushButton, QWidget

from workbench.assets import SAMPLES, Sample, icon_path
from workbench.widgets import action_button, button, column, framed, label, row, rule


class Welcome(QWidget):
    sample_chosen = Signal(object)

    def __init__(self, open_action: QAction) -> None:
        super().__init__()
        icon = label()
        icon.setPixmap(QIcon(icon_path("secateur")).pixmap(60, 60))
        slogan = label("Grow a decision tree, and see what every cut costs before you make it.", "muted")
        opener = action_button(open_action, "primary")
        opener.setMinimumSize(130, 34)
        self.samples = {sample.title: self._sample_button(sample) for sample in SAMPLES}
        self.contents = column(
            row(icon, column(label("Secateur", "title"), slogan, spacing=0), None, spacing=16),
            rule(),
            label("Your own data", "heading"),
            row(opener, label("or drop a CSV, Excel, Parquet or ARFF file here.", "muted"), None, spacing=12),
            rule(),
            label("Or try a sample", "heading"),
            column(*self.samples.values()),
            spacing=14,
            margins=(32, 28, 32, 30),
        )
        self.setLayout(column(None, row(None, framed(self.contents, "card"), None), None))

    def _sample_button(self, sample: Sample) -> QPushButton:
        made = button("", lambda: self.sample_chosen.emit(sample))
        made.setAccessibleName(sample.title)
        made.setCursor(Qt.CursorShape.PointingHandCursor)
        made.setLayout(
            row(label(sample.title), None, label(sample.description, "muted"), margins=(12, 0, 12, 0))
        )
        made.setMinimumHeight(38)
        return made
