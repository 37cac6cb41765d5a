"""The settings for the next tree, as the Data page and the dialog behind "Change…" both show them."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLayout, QWidget

from workbench.controls.widgets import GUTTER, SIDE_WIDTH, ActionButton, Dialog, column, label, row, scrolling
from workbench.pages.grow import GrowCard
from workbench.pages.setup import SetupCard
from workbench.state.models import Models


class NextTreePanel(QWidget):
    def __init__(self, models: Models, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.models = models
        self.setup = SetupCard(models, actions["costs"])
        self.growing = GrowCard(models)
        self.grow = ActionButton(actions["grow"], "primary")
        self.grow.setMinimumHeight(36)
        self.stale = label("The current tree was grown with other settings.", "small", wrap=True)
        self.setLayout(
            column(scrolling(column(self.setup, self.growing, self.grow, self.stale, None, spacing=GUTTER)))
        )
        self.setFixedWidth(SIDE_WIDTH)
        models.editor.drafted.connect(self._follow)

    def _follow(self) -> None:
        draft, state = self.models.study.draft, self.models.state
        is_current = state is None or (
            (state.dataset, state.setup) == (draft.dataset, draft.setup)
            and draft.recipe.grows_like(state.base.recipe)
        )
        self.stale.setVisible(not is_current)


class NextTreeDialog(Dialog):
    """Closing it keeps the settings for later, as leaving the Data page does."""

    def __init__(self, parent: QWidget, models: Models, actions: Mapping[str, QAction]) -> None:
        super().__init__(parent, "What to predict, and how to grow")
        self._grow = actions["grow"]
        self.setup = SetupCard(models, actions["costs"])
        self.growing = GrowCard(models)
        for card in (self.setup, self.growing):
            card.setFixedWidth(SIDE_WIDTH)
        columns = label("Columns are left out on the Data page. Undo brings back the current tree.", "small")
        cards = row(column(self.setup, None), column(self.growing, None), spacing=GUTTER)
        self.fill(cards, columns, accept="Grow tree", reject="Close")
        self.layout().setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # type: ignore[union-attr]

    def accept(self) -> None:
        self.growing.commit()
        super().accept()
        self._grow.trigger()
