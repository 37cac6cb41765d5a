"""Looking at a tree that is not the study's own: a fold's, or an ensemble's member."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from learners.evaluation import Outcomes
from learners.study import Study, TreeState
from workbench.canvas.panel import TreePanel
from workbench.controls.widgets import Dialog, column, framed, label, row, rule
from workbench.pages.headline import Headline
from workbench.pages.metrics import ConfusionTable
from workbench.state.jobs import Jobs
from workbench.state.models import Models


class TreeViewer(Dialog):
    def __init__(
        self,
        parent: QWidget,
        state: TreeState,
        about: str,
        adopt: Callable[[TreeState], object] | None = None,
    ) -> None:
        super().__init__(parent, state.label)
        self.models = Models(Study(state.dataset).record(state), Jobs(self), self, with_folds=False)
        headline = framed(row(Headline(self.models), margins=(14, 3, 10, 4)))
        self.panel = TreePanel(self.models, editable=False)
        self.confusion = ConfusionTable()
        self.buttons.addButton(QDialogButtonBox.StandardButton.Close)
        if adopt:
            self.adopt = self.buttons.addButton("Keep as candidate", QDialogButtonBox.ButtonRole.AcceptRole)
            self.accepted.connect(lambda: adopt(state))
        tree = framed(
            column(headline, rule(), self.panel, spacing=0, margins=(1, 1, 1, 3), stretch=(0, 0, 1)), "card"
        )
        self.setLayout(
            column(
                label(about, "muted", True),
                row(tree, self.confusion),
                self.buttons,
                margins=(12, 12, 12, 12),
                stretch=(0, 1),
            )
        )
        card = state.scored.validation
        self.confusion.setVisible(card is not None and not state.target.regression)
        if card and isinstance(outcomes := card.outcomes(state.pruned), Outcomes):
            self.confusion.show_outcomes(outcomes, state.dataset.schema)
            self.confusion.setFixedWidth(min(self.confusion.horizontalHeader().length() + 4, 420))
        self.resize(parent.window().size() * 0.86)
        self.models.editor.refresh()
