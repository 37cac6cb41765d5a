"""The bar under the headline: one sentence on what to do with this tree, and one button that does it."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from learners.reports import advice_for
from learners.support import counted
from workbench.controls.widgets import ElidedLabel, button, row
from workbench.state.jobs import FOLDS
from workbench.state.models import Models

_WORKING = "Cross-validating, to find the size that holds up…"
_STOPPED = "Cross-validation was stopped. Run the folds, at the right, to get a recommendation."
_RAISING = "C4.5 may also raise subtrees, so the size is not known yet."


class AdviceBar(QFrame):
    def __init__(self, models: Models, prune: QAction) -> None:
        super().__init__()
        self.setObjectName("advice")
        self.models = models
        self.sentence = ElidedLabel(widest=700)
        self.button = button("", prune.trigger, "primary", "Make every cut that is marked with scissors.")
        self.setLayout(row(self.sentence, self.button, spacing=12, margins=(12, 0, 4, 0), stretch=(1,)))
        self.setFixedHeight(33)  # with or without its button, so that the tree never moves
        self._waiting = False
        models.editor.changed.connect(self._follow)
        models.jobs.changed.connect(self._follow_folds)

    def _follow_folds(self) -> None:
        if self._waiting:
            self.sentence.setText(_WORKING if FOLDS in self.models.jobs.running else _STOPPED)

    def _follow(self) -> None:
        models, state = self.models, self.models.state
        if state is None:
            return
        pricing = models.editor.pricing
        advice = advice_for(pricing, state.pruned, models.editor.suggested)
        sentence = advice.sentence
        action = "" if advice.leaves is None else f"Prune to {counted(advice.leaves, 'leaf')}"
        self._waiting = pricing.settings.uses_folds and not models.study.has_folds
        if pricing.settings.raising:
            sentence, action = _RAISING, "Prune"
        self.sentence.setText(sentence)
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self._follow_folds()
