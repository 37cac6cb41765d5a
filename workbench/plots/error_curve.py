"""The panel of error against size. Clicking or dragging on it prunes to that size."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from learners.analysis import MetricCurves, grown_in_full, metric_curves, post_pruned
from learners.evaluation import NUMBER_METRICS
from learners.pruning import CRITERIA
from learners.study import at_step
from learners.support import Choice
from workbench.controls.widgets import Card, choice_menu, label, menu_button, tooltip
from workbench.plots.size_box import SizeBox
from workbench.plots.size_chart import AXES, METRICS, SizeChart, SizeView
from workbench.state.jobs import Latest
from workbench.state.models import Models


class ErrorCurvePanel(Card):
    def __init__(self, models: Models) -> None:
        super().__init__("Error by tree size")
        self.models = models
        self.chart = SizeChart()
        self.chart.plot.setCursor(Qt.CursorShape.SizeHorCursor)
        self._chosen: dict[str, Any] = {"metric": "error", "axis": "leaves", "overlay": None}
        self._dragged = False
        chooser, menu = menu_button(
            "Show", "Choose the axes, overlay a pruning cost, or compare with no early stopping."
        )
        metrics = {"error": Choice("Error", "")} | {key: Choice(name, "") for key, name in METRICS.items()}
        self.metrics = choice_menu(menu, "Vertical axis", metrics, partial(self._choose, "metric"))
        self.axes = choice_menu(menu, "Horizontal axis", AXES, partial(self._choose, "axis"))
        self.overlays = choice_menu(
            menu, "Overlay a cost", {"": Choice("None", ""), **CRITERIA}, partial(self._choose, "overlay")
        )
        self.compare = menu.addAction("Grown in full, then pruned", self._follow)
        self.compare.setCheckable(True)
        self.compare.setToolTip(
            tooltip("Beside a tree that stopped early, marks the full tree after the suggested cuts.")
        )
        menu.addSeparator()
        menu.addActions(self.chart.actions())
        self.leaves = SizeBox(models)
        self.leaves.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.leaves.setFixedWidth(66)
        self.fill(self.chart, corner=(self.leaves, label("leaves", "small"), chooser), spacing=0)
        self._full = Latest[Any](models.jobs, "full", "Growing the full tree", self._follow)
        self._metrics = Latest[MetricCurves](models.jobs, "metrics", "Scoring every size", self._follow)
        self.chart.plot.picked.connect(self._prune)
        models.editor.changed.connect(self._follow)
        models.results.folds_changed.connect(self._follow)
        models.preview.changed.connect(self._follow_preview)

    def _choose(self, setting: str, key: str) -> None:
        self._chosen[setting] = key or None
        self._follow()
        self._follow_preview()

    def _prune(self, x: float, _y: float, dragging: bool) -> None:
        """A drag is one step of history, however many sizes it passes."""
        study, drawing, view = self.models.study, self.chart.drawing, self.chart.view
        assert drawing is not None
        assert view is not None
        self._dragged &= dragging
        pruned = at_step(
            study.state, int(np.abs(drawing.across(view.places()) - x).argmin()), study.pruning.sequence_risk
        )
        if not pruned.same_tree(study.state):
            self.models.editor.record(pruned, amend=self._dragged)
            self._dragged = True

    def _follow(self) -> None:
        state, results = self.models.state, self.models.results
        if state is None:
            self.chart.say("The curves appear once a tree is grown.")
            return
        for key, action in self.metrics.items():
            action.setVisible(key == "error" or (key in NUMBER_METRICS) == state.target.regression)
        if not self.metrics[self._chosen["metric"]].isVisible():
            self.metrics["error"].trigger()
        pricing, by_error = self.models.editor.pricing, self._chosen["metric"] in ("error", "brier")
        risk = pricing.settings.sequence_risk
        self.compare.setEnabled(state.base.growth != state.base.growth.unstopped())
        wants_full = self.compare.isEnabled() and self.compare.isChecked()
        full = self._full.get(
            (state.partition, risk) if wants_full else None, partial(grown_in_full, state, risk)
        )
        metrics = self._metrics.get(
            None if by_error else (state.scored, risk, state.event),
            partial(metric_curves, state.scored, risk, state.event),
        )
        if not by_error and metrics is None:
            self.chart.say("Scoring every size…")
            return
        view = SizeView(
            pricing,
            results.brier_curves if self._chosen["metric"] == "brier" else results.curves,
            results.folds,
            list(self.models.study.candidates.values()),
            metrics=metrics,
            forest=results.forest,
            post_pruned=post_pruned(full[0], full[1], pricing.settings) if full else None,
            hint=" · click or drag to prune",
            **self._chosen,
        )
        self.chart.show_tree(state, view)
        self.heading.setText(self.chart.name)

    def _follow_preview(self) -> None:
        preview, drawing, view = self.models.preview, self.chart.drawing, self.chart.view
        after = preview.proposal or (
            self.models.study.state.then("", preview.cut.pruned) if preview.cut else None
        )
        if drawing and view and after:
            x, y = view.drawn_at(after)
            self.chart.ghost.setData([drawing.across(x)], [y])
        else:
            self.chart.ghost.setData([], [])
