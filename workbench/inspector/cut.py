"""The Cut tab: what cutting at the selected node would do to every figure."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from learners.pruning import CRITERIA
from learners.tree import STOP_REASONS
from workbench.controls.copying import offer_copy
from workbench.controls.widgets import (
    ActionButton,
    ElidedLabel,
    choice_menu,
    column,
    label,
    menu_button,
    row,
    scrolling,
)
from workbench.inspector.changes import ChangesTable
from workbench.inspector.prune import PruningDialog, offered_criteria
from workbench.state.models import Models

_FOR_CLASSES = ("pessimistic", "c45", "mdl")
_FOR_NUMBERS = ("mdl", "aic", "bic")


def _title(models: Models) -> str:
    state, preview, node = models.study.state, models.preview, models.selection.node
    if preview.proposal:
        return f"If you use this split: {preview.proposal.label}"
    if preview.before:
        return f"Done: {state.label}"
    if node is None:
        return "Click a node to see what a cut would do"
    if preview.cut is None:
        return f"A leaf because {STOP_REASONS[int(state.tree.stop[node])]}"
    place = f"where {state.phrases.condition_into(node, most=12)}" if node else "at the root"
    return f"If you {'restore' if state.pruned.is_cut[node] else 'cut'} {place}"


class CutTab(QWidget):
    def __init__(self, models: Models, cut: QAction) -> None:
        super().__init__()
        self.models = models
        self._regression: bool | None = None
        self.title = ElidedLabel("muted")
        self.table = ChangesTable(models, self._is_shown)
        self.formula = label(style="small", wrap=True)
        self.formula.setFixedHeight(30)

        self.cut = ActionButton(cut, "primary")
        suggest, menu = menu_button(
            "Suggest cuts by", "Choose the criterion that marks cuts on the tree.", ""
        )
        self.criteria = choice_menu(menu, "", CRITERIA, lambda key: models.editor.adjust(criterion=key))
        menu.addSeparator()
        self.settings = menu.addAction("Settings…", self._show_settings)
        shown = menu.addMenu("Show in the table")
        self.costs = {key: shown.addAction(choice.label, self._follow) for key, choice in CRITERIA.items()}
        for action in self.costs.values():
            action.setCheckable(True)

        self.setLayout(
            column(
                row(self.title, margins=(5, 0, 5, 2)),
                scrolling(column(self.table)),
                row(self.formula, margins=(5, 0, 5, 0)),
                row(self.cut, suggest, margins=(3, 0, 3, 0), stretch=(1, 1)),
                spacing=2,
            )
        )
        offer_copy(self, self.table.copy_request)
        models.preview.changed.connect(self._follow)

    def _is_shown(self, key: str) -> bool:
        return key not in self.costs or self.costs[key].isChecked() or self.criteria[key].isChecked()

    def _show_settings(self) -> None:
        dialog = self.findChild(PruningDialog) or PruningDialog(self, self.models)
        dialog.show()
        dialog.activateWindow()

    def _follow(self) -> None:
        models, state, preview = self.models, self.models.state, self.models.preview
        if state is None:
            return
        if state.target.regression != self._regression:
            self._regression = state.target.regression
            offered = offered_criteria(models)
            for key, action in self.costs.items():
                action.setChecked(key in (_FOR_NUMBERS if self._regression else _FOR_CLASSES))
                self.criteria[key].setVisible(key in offered)
        self.criteria[models.study.pruning.criterion].setChecked(True)
        self.title.setText(_title(models))
        self.table.refresh()
        criterion = preview.pricing.chosen
        pruned = (preview.proposal or preview.cut or state).pruned
        self.formula.setText(
            criterion.obstacle or f"{'After' if preview.after else 'Now'}: {criterion.formula(pruned)}"
        )
