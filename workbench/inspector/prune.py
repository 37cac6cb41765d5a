"""The Prune card: the criterion, its parameters, and the size of the tree."""

from PySide6.QtGui import QAction

from learners.pruning.criteria import BY_NAME
from learners.pruning.settings import ALPHA_RULES, C45_BOUNDS, CRITERIA, MDL_CODES, RISKS
from learners.support.wording import counted
from workbench.controls.forms import Form, NumberBox
from workbench.controls.widgets import ActionButton, Card, label
from workbench.state.editor import EDIT, Session


class PruneCard(Card):
    def __init__(self, session: Session, apply: QAction) -> None:
        super().__init__()
        self.session = session
        self.form = form = Form()
        form.choice(
            "criterion", "By", CRITERIA, "The cost that suggests the cuts. Its parameters appear below."
        )
        form.number("omega", "Ω per leaf", NumberBox(0, step=0.25))
        form.number("confidence", "CF", NumberBox(0.0001, 0.5, 0.05))
        form.choice("c45_bound", "Bound", C45_BOUNDS)
        form.switch("raising", "Raise subtrees too")
        form.choice("mdl_code", "Code", MDL_CODES)
        form.number("leaf_bits", "Bits per leaf", NumberBox(0, step=1.0))
        form.number("error_bits", "Bits per error", NumberBox(0, step=1.0))
        form.choice("alpha_rule", "Choose α", ALPHA_RULES)
        form.number("alpha", "α per leaf", NumberBox(0, step=0.001))
        form.choice("risk", "Weigh", RISKS)
        self.verdict = label(style="small", wrap=True)
        self.sizing = Form()
        self.leaves = self.sizing.number("leaves", "Leaves", NumberBox(1))
        self.apply = ActionButton(apply)
        self.fill("Prune", form, self.verdict, self.apply, self.sizing)
        form.edited.connect(self._take_edit)
        self.sizing.edited.connect(lambda: session.prune_to(int(self.leaves.value())))
        session.changed.connect(self._follow)
        session.jobs.changed.connect(self._follow_size)

    def _take_edit(self, name: str) -> None:
        if name == "raising":
            self.session.wants_raising = self.form.values()[name]
        else:
            self.session.adjust(**{name: self.form.values()[name]})

    def _follow(self) -> None:
        pruning, state = self.session.study.pruning, self.session.state
        self.form.show_values(vars(pruning) | {"raising": self.session.wants_raising})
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
        elif obstacle := state.scored.criterion(pruning.criterion, pruning).obstacle:
            self.verdict.setText(obstacle)
        elif len(cuts := self.session.suggested):
            left = state.pruned.leaves - int((state.pruned.leaves_under(cuts) - 1).sum())
            self.verdict.setText(f"{counted(len(cuts), 'cut')} marked, leaving {counted(left, 'leaf')}")
        else:
            self.verdict.setText("No further cut lowers it")

    def _follow_size(self) -> None:
        state = self.session.state
        if EDIT not in self.session.jobs.running:
            self.sizing.show_values({"leaves": state.pruned.leaves if state else 1})
