"""The Grow card."""

from dataclasses import replace

from PySide6.QtGui import QAction

from learners.support import settings_of
from learners.tree import ALGORITHMS, CRITERIA, Growth
from workbench.controls.forms import Form
from workbench.controls.widgets import ActionButton, Card, Disclosure, label
from workbench.state.models import Models


class GrowCard(Card):
    def __init__(self, models: Models, grow: QAction) -> None:
        super().__init__()
        self.models = models
        self._regression: bool | None = None
        described = settings_of(Growth)
        self.form = form = Form(label_width=96)
        self.stopping = stopping = Form(label_width=96)
        form.settings({name: one for name, one in described.items() if not one.stops}, Growth)
        stopping.settings({name: one for name, one in described.items() if one.stops}, Growth)
        self.more = Disclosure("Stop early", self._follow)
        self.grow = ActionButton(grow, "primary")
        self.stale = label("The tree shown has other settings.", "small")
        self.fill("Grow", form, self.more, stopping, self.grow, self.stale)
        form.edited.connect(self._take_edit)
        stopping.edited.connect(self._take_edit)
        models.editor.drafted.connect(self._follow)

    def commit(self) -> None:
        """Take the form's values, with any number that is still being typed."""
        self._take_edit("")

    def _take_edit(self, name: str) -> None:
        values = self.form.values() | self.stopping.values()
        usual = Growth(values["algorithm"]).criterion_for(bool(self._regression))
        if name == "algorithm" or values["criterion"] == usual:
            values["criterion"] = None
        self.models.editor.draft(**values)

    def _follow(self) -> None:
        draft, state, fields = self.models.study.draft, self.models.state, self.form.fields
        regression, growth = draft.regression, draft.recipe.growth
        if regression != self._regression:
            self._regression = regression
            fields["algorithm"].offer({"cart": ALGORITHMS["cart"]} if regression else ALGORITHMS)
            fields["criterion"].offer(
                {key: one for key, one in CRITERIA.items() if (key == "squared_error") == regression}
            )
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
        same_table = state is not None and (state.dataset, state.setup) == (draft.dataset, draft.setup)
        self.stale.setVisible(
            state is not None and not (same_table and draft.recipe.grows_like(state.base.recipe))
        )
