"""The card of settings for growing the next tree."""

from dataclasses import replace

from learners.support import settings_of
from learners.tree import ALGORITHMS, CRITERIA, FOR_NUMBERS, Growth
from workbench.controls.forms import Form
from workbench.controls.widgets import Card, Disclosure
from workbench.pages.directions import DirectionsForm
from workbench.pages.setup import LABEL_WIDTH
from workbench.state.models import Models

_ONLY_FOR = {
    "criterion": ("cart", "c45", "id3"),
    "missing": ("cart", "c45", "id3"),
    "selection": ("cart",),
    "thresholds": ("cart", "chaid"),
    "merge_level": ("chaid",),
}


class GrowCard(Card):
    def __init__(self, models: Models) -> None:
        super().__init__("How to grow")
        self.models = models
        self._regression: bool | None = None
        described = settings_of(Growth)
        self.form = form = Form(label_width=LABEL_WIDTH)
        self.stopping = stopping = Form(label_width=LABEL_WIDTH)
        form.settings({name: one for name, one in described.items() if not one.stops}, Growth)
        self.directions = DirectionsForm(models)
        self.more = Disclosure("Stop early", self._follow)
        stopping.settings({name: one for name, one in described.items() if one.stops}, Growth)
        self.fill(form, self.directions, self.more, stopping)
        form.edited.connect(self._take_edit)
        stopping.edited.connect(self._take_edit)
        models.editor.drafted.connect(self._follow)
        self._follow()

    def commit(self) -> None:
        """Take the form's values, with any number that is still being typed."""
        self._take_edit("")

    def _take_edit(self, name: str) -> None:
        values = self.form.values() | self.stopping.values()
        if name != "criterion":  # which shows the algorithm's own until one is chosen
            chosen = self.models.study.draft.recipe.growth.criterion
            values["criterion"] = None if name == "algorithm" else chosen
        if name == "algorithm" and values["algorithm"] == "chaid":  # it takes its own in place of these
            del values["missing"], values["correction"]
        self.models.editor.draft(**values)

    def _follow(self) -> None:
        draft, fields = self.models.study.draft, self.form.fields
        regression, growth = draft.regression, draft.recipe.growth
        if regression != self._regression:
            self._regression = regression
            fields["algorithm"].offer(
                {key: one for key, one in ALGORITHMS.items() if key in FOR_NUMBERS or not regression}
            )
            fields["criterion"].offer(
                {key: one for key, one in CRITERIA.items() if (key == "squared_error") == regression}
            )
        self.form.show_values(vars(growth) | {"criterion": growth.criterion_for(regression)})
        for name, algorithms in _ONLY_FOR.items():
            self.form.show_row(name, growth.algorithm in algorithms)
        self.stopping.show_values(vars(growth))
        self.stopping.setVisible(self.more.isChecked())
        self.stopping.show_row("min_pessimistic_gain", not regression)
        self.stopping.show_row("correction", growth.significance is not None or growth.algorithm == "chaid")
        self.more.retitle(
            "Stop early (on)"
            if growth != replace(growth.unstopped(), min_leaf=growth.min_leaf)
            else "Stop early"
        )
