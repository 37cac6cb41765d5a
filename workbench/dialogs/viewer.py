"""Looking at a tree that is not the study's own: a fold's, or an ensemble's member."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialogButtonBox, QPushButton, QWidget

from learners.evaluation.metrics import Outcomes
from learners.study.steps import Step
from learners.study.study import Study
from workbench.canvas.input import CanvasInput
from workbench.canvas.view import Canvas
from workbench.controls.widgets import Dialog, column, framed, label, row, rule
from workbench.details.metrics import ConfusionTable
from workbench.jobs import Jobs
from workbench.panels.headline import Headline
from workbench.session import Session


class TreeViewer(Dialog):
    def __init__(
        self, parent: QWidget, step: Step, about: str, adopt: Callable[[Step], object] | None = None
    ) -> None:
        super().__init__(parent, step.label)
        self.session = Session(Study(step.dataset).record(step), Jobs(self), self, with_folds=False)
        headline = Headline(self.session, editable=False)
        self.canvas = Canvas(self.session, QPushButton(), editable=False)
        self.confusion = ConfusionTable()
        headline.test.hide()
        CanvasInput(self.canvas)
        self.buttons.addButton(QDialogButtonBox.StandardButton.Close)
        if adopt:
            self.adopt = self.buttons.addButton("Keep as candidate", QDialogButtonBox.ButtonRole.AcceptRole)
            self.accepted.connect(lambda: adopt(step))
        tree = framed(column(headline, rule(), self.canvas, spacing=0, margins=(1, 4, 1, 5)), "card")
        self.setLayout(
            column(
                label(about, "muted", True),
                row(tree, self.confusion),
                self.buttons,
                margins=(12, 12, 12, 12),
                stretch=(0, 1),
            )
        )
        card = step.grown.validation
        self.confusion.setVisible(card is not None and not step.grown.tree.target.regression)
        if card and isinstance(outcomes := card.outcomes(step.pruned), Outcomes):
            self.confusion.show_outcomes(outcomes)
            self.confusion.setFixedWidth(min(self.confusion.horizontalHeader().length() + 4, 420))
        self.resize(parent.window().size() * 0.86)
        self.session.refresh()
