"""The figures above the tree, and how it was grown."""

from collections import defaultdict

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from learners.reports import KeyFigure, growing_in_words, key_figures
from workbench.controls.widgets import ActionButton, ElidedLabel, button, column, row, tooltip
from workbench.state.models import Models


class Tile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = ElidedLabel("small")
        self.value = ElidedLabel("figure", widest=300)
        self.note = ElidedLabel("small", widest=300)
        self.footer = row(self.note, spacing=4)
        self.setLayout(column(self.title, self.value, self.footer, spacing=0))

    def say(self, figure: KeyFigure) -> None:
        self.title.setText(figure.title)
        self.value.setText(figure.value)
        for part in (self.title, self.value):  # a note is shortened before a figure or its name is
            part.setMinimumWidth(part.sizeHint().width())
        self.note.setText(figure.note)
        self.value.setToolTip(tooltip(figure.explanation))


class Headline(QWidget):
    """A tile for each of `key_figures`, by its key."""

    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models = models
        self.tiles: dict[str, Tile] = defaultdict(Tile)
        self.reveal = button(
            "reveal", self._reveal, "action", "Score this tree on the test rows. Do it once, at the end."
        )
        self.reveal.setAccessibleName("Reveal the test error")
        self.tiles["test"].footer.addWidget(self.reveal, 1)
        self._row = row(self.tiles["test"], spacing=28)
        self.setLayout(row(self._row, None, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        models.editor.changed.connect(self._follow)

    def _reveal(self) -> None:
        self.models.editor.do(lambda study: study.reveal_test())

    def _follow(self) -> None:
        state, study = self.models.state, self.models.study
        if state is None:
            return
        figures = key_figures(study)
        for place, (key, figure) in enumerate(figures.items()):
            if self._row.indexOf(self.tiles[key]) < 0:
                self._row.insertWidget(place, self.tiles[key])
            self.tiles[key].say(figure)
        for key, tile in self.tiles.items():
            tile.setVisible(key in figures)
        self.reveal.setVisible(state.scored.test is not None and not study.test_revealed)


class GrowingSummary(QFrame):
    """Two lines on what the tree predicts and how it was grown, with the way to change that."""

    def __init__(self, models: Models, change: QAction) -> None:
        super().__init__()
        self.setObjectName("well")
        self.models = models
        self.subject = ElidedLabel("fine", widest=290)
        self.detail = ElidedLabel("small", widest=290)
        self.change = ActionButton(change, "action")
        lower = row(self.detail, self.change, spacing=16, stretch=(1,))
        self.setLayout(column(self.subject, lower, spacing=2, margins=(12, 6, 12, 6)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        models.editor.changed.connect(self._follow)

    def _follow(self) -> None:
        if state := self.models.state:
            subject, detail = growing_in_words(state)
            self.subject.setText(subject)
            self.detail.setText(detail)
