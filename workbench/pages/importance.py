"""Which columns matter, to the tree and to a forest."""

from functools import partial

import numpy as np

from learners.analysis import Importances, importances
from learners.ensembles import Ensembling
from learners.evaluation import measure_name
from learners.export import readable_name
from learners.reports import overlooked_in_words
from learners.study import FittedEnsemble, fit_ensemble
from learners.support import ERROR, MSE, name_shown
from workbench.controls import theme
from workbench.controls.views import View
from workbench.controls.widgets import column, label, row
from workbench.plots.chart import Chart
from workbench.plots.drawing import BARS, Drawing, Series
from workbench.state.jobs import Latest
from workbench.state.models import Models

_MOST_COLUMNS = 22


class ImportanceTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.editor.changed)
        self.models = models
        self.verdict = label(wrap=True)
        self.permuted = Chart("By permutation, with 95% intervals", True)
        self.impurity = Chart("By impurity", True)
        about = label(
            (
                "Permutation shuffles one column of the validation rows. "
                "Impurity flatters columns with many values. ▸ marks one that your tree overlooks."
            ),
            "small",
            True,
        )
        self._forest = Latest[FittedEnsemble](
            models.jobs, "importance forest", "Growing a forest", self.follow
        )
        self._found = Latest[Importances](
            models.jobs,
            "importance",
            "Shuffling each column",
            self.follow,
            models.jobs.refusals_to(self._say),
        )
        self.setLayout(
            column(
                self.verdict,
                about,
                row(self.permuted, self.impurity, spacing=12, stretch=(1, 1)),
                stretch=(0, 0, 1),
            )
        )

    def _say(self, text: str) -> None:
        self.verdict.clear()
        self.permuted.say(text)
        self.impurity.say("")

    def refresh(self) -> None:
        state = self.models.state
        forest = (
            self._forest.get(state.partition, partial(fit_ensemble, state, Ensembling())) if state else None
        )
        found = (
            self._found.get((forest, state), partial(importances, state, forest))
            if state and forest
            else None
        )
        if state is None or found is None:
            self._say(str(self._found.error or "Working…") if state else "Grow a tree first.")
            return
        columns, measure = found.columns[:_MOST_COLUMNS], state.target.measure
        x = np.arange(len(columns), dtype=np.float64)
        looks = {"tree": ("accent", 0.2), "forest": (theme.class_colour(1), -0.2)}
        if not columns:
            self._say("There are no columns to weigh.")
            return
        names = {
            float(at): "▸ " * (one in found.overlooked) + readable_name(state.dataset.schema[one])[:30]
            for at, one in enumerate(columns)
        }
        permuted = [
            Series(
                name,
                x,
                found.permuted[name].rise[columns],
                colour,
                BARS,
                None if name == "tree" and state.tuned else found.permuted[name].margin[columns],
                width=0.38,
                shift=shift,
            )
            for name, (colour, shift) in looks.items()
        ]
        impurity = [
            Series(name, x, found.impurity[name][columns], colour, BARS, width=0.38, shift=shift)
            for name, (colour, shift) in looks.items()
        ]
        self.permuted.draw(
            Drawing(
                permuted,
                "column",
                f"rise in validation {measure_name(state.problem).replace(name_shown(MSE), 'squared error')}",
                "" if measure == MSE else measure,
                names,
                sideways=True,
            )
        )
        self.impurity.draw(
            Drawing(impurity, "column", "share of the fall in impurity", ERROR, names, sideways=True)
        )
        self.verdict.setText(overlooked_in_words(state, found))
