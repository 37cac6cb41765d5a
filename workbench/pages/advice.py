"""The bar under the headline: one sentence on what to do with this tree, and one button that does it."""

from typing import NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from learners.pruning import CRITERIA
from learners.support import counted
from workbench.controls.widgets import ElidedLabel, button, row
from workbench.state.editor import Editor
from workbench.state.models import Models


class Advice(NamedTuple):
    sentence: str
    action: str = ""  # the button's text, if there is anything to do


def advice_for(editor: Editor) -> Advice:
    pricing, cuts, pruned = editor.pricing, editor.suggested, editor.study.state.pruned
    criterion = f"“{CRITERIA[pricing.settings.criterion].label}”"
    if obstacle := pricing.chosen.obstacle:
        return Advice(obstacle)
    if pricing.settings.raising:
        return Advice(f"{criterion} may also raise subtrees, so the size is not known yet.", "Prune")
    if not len(cuts):
        return Advice(f"{criterion} finds nothing more to cut.")
    leaves = counted(pruned.leaves - int((pruned.leaves_under(cuts) - 1).sum()), "leaf")
    marked = "One cut is marked." if len(cuts) == 1 else f"{len(cuts):,} cuts are marked."
    return Advice(f"{criterion} finds nothing to gain beyond {leaves}. {marked}", f"Prune to {leaves}")


class AdviceBar(QFrame):
    def __init__(self, models: Models, prune: QAction) -> None:
        super().__init__()
        self.setObjectName("advice")
        self.models = models
        self.sentence = ElidedLabel(widest=700)
        self.button = button("", prune.trigger, "primary", "Make every cut that is marked with scissors.")
        self.setLayout(row(self.sentence, self.button, spacing=12, margins=(12, 0, 4, 0), stretch=(1,)))
        self.setFixedHeight(33)  # with or without its button, so that the tree never moves
        models.editor.changed.connect(self._follow)

    def _follow(self) -> None:
        if self.models.state:
            advice = advice_for(self.models.editor)
            self.sentence.setText(advice.sentence)
            self.button.setText(advice.action)
            self.button.setVisible(bool(advice.action))
