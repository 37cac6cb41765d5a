"""The Grow card."""

from dataclasses import replace

from PySide6.QtGui import QAction

from learners.study.problems import is_regression
from learners.tree.growth import ALGORITHMS, CORRECTIONS, CRITERIA, MISSING, Growth
from workbench.controls.forms import Form, NumberBox
from workbench.controls.widgets import ActionButton, Card, Disclosure, label
from workbench.state.editor import Session


class GrowCard(Card):
    def __init__(self, session: Session, grow: QAction) -> None:
        super().__init__()
        self.session, self._regression = session, False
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
        self.more = Disclosure("Stop early", self._follow)
        self.grow = ActionButton(grow, "primary")
        self.stale = label("The tree shown has other settings.", "small")
        self.fill("Grow", form, self.more, stopping, self.grow, self.stale)
        form.edited.connect(self._take_edit)
        stopping.edited.connect(self._take_edit)
        session.drafted.connect(self._follow)

    def commit(self) -> None:
        """Take the form's values, with any number that is still being typed."""
        values = self.form.values() | self.stopping.values()
        if values["criterion"] == Growth(values["algorithm"]).criterion_for(self._regression):
            values["criterion"] = None
        self.session.study.growth = replace(self.session.study.growth, **values)

    def _take_edit(self, name: str) -> None:
        if name == "algorithm":
            self.form.show_values({"criterion": Growth(self.form.values()["algorithm"]).criterion_for(False)})
        self.commit()
        self.session.drafted.emit()

    def _follow(self) -> None:
        study, state, fields = self.session.study, self.session.state, self.form.fields
        regression = is_regression(study.dataset, study.setup)
        if regression != self._regression or fields["criterion"].count() == len(CRITERIA):
            self._regression = regression
            fields["algorithm"].offer({"cart": ALGORITHMS["cart"]} if regression else ALGORITHMS)
            fields["criterion"].offer(
                {key: one for key, one in CRITERIA.items() if (key == "squared_error") == regression}
            )
        growth = study.growth = study.growth.suited_to(regression)
        self.form.show_values(vars(growth) | {"criterion": growth.criterion_for(regression)})
        self.stopping.show_values(vars(growth))
        self.stopping.setVisible(self.more.isChecked())
        self.stopping.show_row("min_pessimistic_gain", not regression)
        self.stopping.show_row("correction", growth.significance is not None)
        self.more.retitle(
            "Stop early (on)"
            if growth != replace(growth.unstopped(), min_leaf=growth.min_leaf)
            else "Stop early"
        )
        drafted = study.dataset, study.setup, growth
        self.stale.setVisible(
            state is not None
            and (state.dataset, state.setup, replace(state.scored.growth, omega=growth.omega)) != drafted
        )
