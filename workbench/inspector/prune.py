"""The Prune card: the criterion, its parameters, and the size of the tree."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction

from learners.pruning import BY_NAME, CRITERIA, NEED_CLASSES, Pruning
from learners.support import counted, settings_of
from workbench.controls.forms import Form, NumberBox
from workbench.controls.widgets import ActionButton, Card, label
from workbench.state.jobs import EDIT
from workbench.state.models import Models


class _LeavesBox(NumberBox):
    """Its upward arrow goes to the next size that there is, which may be several leaves on."""

    stepped_up = Signal()

    def stepBy(self, steps: int) -> None:
        if steps == 1:
            self.stepped_up.emit()
        else:
            super().stepBy(steps)


class PruneCard(Card):
    def __init__(self, models: Models, apply: QAction) -> None:
        super().__init__()
        self.models = models
        self.form = form = Form()
        form.settings(settings_of(Pruning), Pruning)
        self.verdict = label(style="small", wrap=True)
        self.sizing = Form()
        self.leaves = _LeavesBox(1)
        self.sizing.number("leaves", "Leaves", self.leaves)
        self.leaves.stepped_up.connect(models.editor.add_leaves)
        self.apply = ActionButton(apply)
        self.fill("Prune", form, self.verdict, self.apply, self.sizing)
        form.edited.connect(self._take_edit)
        self.sizing.edited.connect(lambda: models.editor.prune_to(int(self.leaves.value())))
        models.editor.changed.connect(self._follow)
        models.jobs.changed.connect(self._follow_size)

    def _take_edit(self, name: str) -> None:
        self.models.editor.adjust(**{name: self.form.values()[name]})

    def _follow(self) -> None:
        pruning, state = self.models.study.pruning, self.models.state
        regression = state is not None and state.target.regression
        offered = {key: one for key, one in CRITERIA.items() if not (regression and key in NEED_CLASSES)}
        if len(offered) != self.form.fields["criterion"].count():
            self.form.fields["criterion"].offer(offered)
        self.form.show_values(vars(pruning))
        shown = {"criterion", *BY_NAME[pruning.criterion].parameters}
        shown |= {"raising"} if pruning.criterion == "c45" else set()
        shown -= set() if pruning.mdl_code == "simple" else {"leaf_bits", "error_bits"}
        shown -= set() if pruning.alpha_rule == "manual" else {"alpha"}
        for name in self.form.fields:
            self.form.show_row(name, name in shown)
        self.sizing.setEnabled(state is not None)
        self._follow_size()
        if state is None:
            self.verdict.setText("Marks the cuts that lower it")
        elif obstacle := self.models.editor.pricing.chosen.obstacle:
            self.verdict.setText(obstacle)
        elif len(cuts := self.models.editor.suggested):
            left = state.pruned.leaves - int((state.pruned.leaves_under(cuts) - 1).sum())
            self.verdict.setText(f"{counted(len(cuts), 'cut')} marked, leaving {counted(left, 'leaf')}")
        else:
            self.verdict.setText("No further cut lowers it")

    def _follow_size(self) -> None:
        state = self.models.state
        if EDIT not in self.models.jobs.running:
            self.sizing.show_values({"leaves": state.pruned.leaves if state else 1})
