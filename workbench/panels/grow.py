"""The Grow card."""

from dataclasses import replace

from PySide6.QtGui import QAction

from learners.tree.growth import ALGORITHMS, CORRECTIONS, CRITERIA, MISSING, Growth
from workbench.forms import Form, NumberBox
from workbench.panels.setup import SetupCard
from workbench.session import Session
from workbench.widgets import Card, Disclosure, action_button, label


class GrowCard(Card):
    def __init__(self, session: Session, grow: QAction, setup: SetupCard) -> None:
        super().__init__()
        self.session, self.setup = session, setup
        self._followed: Growth | None = None
        self.form = form = Form()
        form.choice("algorithm", "Algorithm", ALGORITHMS)
        form.choice("criterion", "Criterion", CRITERIA)
        form.choice("missing", "Gaps take", MISSING)
        form.number("min_leaf", "Min. leaf", NumberBox(1))
        self.stopping = stopping = Form()
        stopping.number("max_depth", "Max. depth", NumberBox(0, off="no limit"))
        stopping.number("max_leaves", "Max. leaves", NumberBox(1, off="no limit"))
        stopping.number("min_split", "Min. to split", NumberBox(2))
        stopping.number("min_gain", "Min. gain", NumberBox(0, step=0.001))
        stopping.number("min_pessimistic_gain", "Pessimistic", NumberBox(0, 1, 0.001, off="off"))
        stopping.number("significance", "χ² level", NumberBox(0.01, 1, 0.01, off="off"))
        stopping.choice("correction", "Correction", CORRECTIONS)
        self.more = Disclosure("Stop early", self._follow_settings)
        self.grow = action_button(grow, "primary")
        self.stale = label("The tree shown has other settings.", "small")
        self.fill("Grow", form, self.more, stopping, self.grow, self.stale)
        self._show(Growth(criterion="gini"))
        form.edited.connect(self._take_edit)
        stopping.edited.connect(self._take_edit)
        setup.edited.connect(self._follow_settings)
        session.changed.connect(self._follow_tree)

    def value(self) -> Growth:
        values = self.form.values() | self.stopping.values()
        if self.setup.regression:
            values["min_pessimistic_gain"] = None
        return Growth(omega=self.session.study.pruning.omega, **values)

    def _show(self, growth: Growth) -> None:
        self.form.show_values(vars(growth))
        self.stopping.show_values(vars(growth))

    def _take_edit(self, name: str) -> None:
        if name == "algorithm":
            self.form.show_values({"criterion": Growth(self.form.values()["algorithm"]).criterion_for(False)})
        self._follow_settings()

    def _follow_tree(self) -> None:
        step = self.session.step
        if step is not None and step.grown.growth is not self._followed:
            self._followed = step.grown.growth
            self._show(self._resolved(step.grown.growth, step.grown.tree.target.regression))
        self._follow_settings()

    def _resolved(self, growth: Growth, regression: bool) -> Growth:
        return replace(
            growth, criterion=growth.criterion_for(regression), omega=self.session.study.pruning.omega
        )

    def _follow_settings(self) -> None:
        regression, step, fields = self.setup.regression, self.session.step, self.form.fields
        if regression != (fields["criterion"].count() == 1) or fields["criterion"].count() == len(CRITERIA):
            fields["algorithm"].offer({"cart": ALGORITHMS["cart"]} if regression else ALGORITHMS)
            fields["criterion"].offer(
                {key: one for key, one in CRITERIA.items() if (key == "squared_error") == regression}
            )
        self.stopping.setVisible(self.more.isChecked())
        self.stopping.show_row("min_pessimistic_gain", not regression)
        self.stopping.show_row("correction", self.stopping.values()["significance"] is not None)
        growth = self.value()
        in_force = growth != replace(growth.unstopped(), min_leaf=growth.min_leaf)
        self.more.retitle("Stop early (on)" if in_force else "Stop early")
        shown = step and (
            step.dataset,
            step.setup,
            self._resolved(step.grown.growth, step.grown.tree.target.regression),
        )
        self.stale.setVisible(
            shown is not None and shown != (self.session.study.dataset, self.setup.value(), growth)
        )
