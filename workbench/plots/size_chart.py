"""The chart of error, or another metric, against the size of the tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from learners.analysis import Curves, FoldBand, MetricCurves, cost_curve
from learners.evaluation import (
    CLASS_METRICS,
    NUMBER_METRICS,
    CrossValidation,
    Estimate,
    Pricing,
    brier_name,
    measure_name,
    metric_name,
)
from learners.pruning import CRITERIA, PruningSequence
from learners.study import TreeState
from learners.support import ERROR, Choice, Floats, shown
from workbench.controls import theme
from workbench.plots.captions import Caption, Captions
from workbench.plots.chart import Chart
from workbench.plots.drawing import DASHED, LEVEL, POINTS, Drawing, Series, round_ticks, tick_text
from workbench.plots.legend import pen

METRICS = {"brier": "Brier score"} | CLASS_METRICS | NUMBER_METRICS
AXES = {
    "leaves": Choice("Leaves", "The number of leaves of each tree in the weakest-link sequence."),
    "depth": Choice("Depth", "The longest path of each tree in the sequence."),
    "alpha": Choice("α", "The charge per leaf at which each tree becomes the best."),
}


@dataclass(frozen=True)
class SizeView:
    """All that the chart shows, apart from the place of the current tree."""

    pricing: Pricing
    curves: Curves
    folds: CrossValidation | None  # perhaps only those so far
    candidates: Sequence[TreeState] = ()
    metric: str = "error"
    metrics: MetricCurves | None = None  # for any metric but the error and the Brier score
    axis: str = "leaves"
    overlay: str | None = None  # a criterion
    forest: Estimate | None = None
    post_pruned: TreeState | None = None
    hint: str = ""

    @property
    def band(self) -> FoldBand | None:
        if self.metrics:
            return self.metrics.folds.get(self.metric)
        if self.folds is None:
            return None
        band = FoldBand.of_error(self.folds.brier if self.metric == "brier" else self.folds)
        is_advised = self.pricing.settings.criterion == "auto"
        return replace(band, good=self.folds.recommended_steps) if is_advised else band

    def places(self, sequence: PruningSequence | None = None) -> Floats:
        """Where each tree of a sequence, or else of the current tree's, lies on the horizontal axis."""
        sequence = sequence or self.curves.sequence
        if self.axis != "alpha":
            return (sequence.depths if self.axis == "depth" else sequence.leaves).astype(np.float64)
        # The scale is logarithmic, so the trees at 0 go just below the rest.
        least = min(sequence.alphas[sequence.alphas > 0], default=1)
        return np.maximum(sequence.alphas, least / np.where(np.arange(len(sequence.alphas)), 1.5, 2))

    def point_of(self, state: TreeState) -> tuple[float, float]:
        """Of a tree on or off the sequence: its validation figure or, failing that, its training figure."""
        scored, pruned = state.scored, state.pruned
        card = scored.validation or scored.training
        if self.metric == "brier":
            card = scored.validation_brier or scored.training_brier
        height = (
            card.outcomes(pruned).scores(self.pricing.event)[self.metric]
            if self.metrics
            else card.error(pruned)
        )
        if self.axis == "alpha":
            return float(self.places()[self.curves.sequence.step_near(pruned.leaves)]), height
        return float(
            pruned.leaves if self.axis == "leaves" else pruned.tree.depth[pruned.leaf_nodes].max()
        ), height

    def drawn_at(self, state: TreeState) -> tuple[float, float]:
        x, y = self.point_of(state)
        return x, y if self.metrics else shown(y, state.target.measure)

    def _marks(
        self, name: str, states: Sequence[TreeState | None], symbol: str, width: float
    ) -> list[Series]:
        own = self.pricing.scored.tree.target
        alike = [
            one for one in states if one and (one.target.name, one.target.measure) == (own.name, own.measure)
        ]
        if not alike:
            return []
        x, y = np.array([self.point_of(state) for state in alike]).T
        return [Series(name, x, y, "text", POINTS, symbol=symbol, width=width)]

    def drawing(self, state: TreeState) -> Drawing:
        problem, x = state.problem, self.places()
        name, measure = measure_name(problem), state.target.measure
        training, validation = self.curves.training, self.curves.validation
        if self.metric == "brier":
            name, measure = brier_name(problem), ""
        if self.metrics:
            x = x[self.metrics.steps]
            name = metric_name(problem, self.metric, state.event)
            measure = ERROR if self.metric in ("accuracy", "precision", "recall") else ""
            training = self.metrics.training[self.metric]
            validation = self.metrics.validation[self.metric] if self.metrics.validation else None
        series = [Series("training", x, training, "muted")]
        if validation is not None:
            series.append(Series("validation", x, validation, "validation"))
        if band := self.band:
            label = f"{len(state.base.plan)}-fold CV ± 1 SE"
            if self.folds and not (self.metrics or self.pricing.folds):
                label = f"CV, {len(self.folds.folds)} folds so far"
            series.append(
                Series(
                    label,
                    self.places(band.sequence)[band.steps],
                    band.mean,
                    "better",
                    margin=band.standard_error,
                )
            )
        if self.forest and self.metric == "error":
            series.append(Series("random forest", [], self.forest.error, theme.class_colour(1), LEVEL))
        series += self._marks("candidates", self.candidates, "s", 0.7)
        series += self._marks("grown in full, then pruned", [self.post_pruned], "d", 1.1)
        # Unseen, so that the axes reach it.
        series.append(
            replace(
                self._marks("your tree", [state], "o", 0.8)[0], colour=QColor(0, 0, 0, 0), in_legend=False
            )
        )
        return Drawing(
            series,
            AXES[self.axis].label.lower() + self.hint,
            name,
            measure,
            logarithmic=self.axis != "depth",
            from_zero=self.metric == "error",
            top=None if self.metric in ("error", "brier", "rmse", "mae") else 1,
        )

    def with_cost(self, drawing: Drawing) -> tuple[Drawing, list[tuple[float, str]]]:
        """The drawing with a criterion's cost overlaid, and the ticks of that cost's own scale."""
        if self.overlay is None or (found := cost_curve(self.pricing, self.overlay)) is None:
            return drawing, []
        totals, lowest = found
        is_error = self.pricing.criteria[self.overlay].unit == "error"
        measure = self.pricing.scored.tree.target.measure if is_error else ""
        totals = shown(totals, measure)
        ticks, x = drawing.y_ticks(), self.places()
        own = round_ticks(totals.min() - 0.05 * np.ptp(totals), totals.max())
        heights = np.interp(totals, (own[0], own[-1]), (ticks[0], ticks[-1]))
        cost = Series(f"{CRITERIA[self.overlay].label} (right)", x, heights, "worse", DASHED, values=totals)
        at = [lowest]
        mark = Series(
            "its lowest", x[at], heights[at], "worse", POINTS, width=1.1, symbol="t1", values=totals[at]
        )
        scale = zip(
            np.linspace(ticks[0], ticks[-1], len(own)).tolist(),
            (tick_text(tick, measure) for tick in own),
            strict=True,
        )
        return replace(drawing, series=[*drawing.series, cost, mark], top=ticks[-1]), list(scale)


class SizeChart(Chart):
    def __init__(self) -> None:
        super().__init__("Error by tree size")
        self.view: SizeView | None = None
        self.ranges = [self.add(pg.LinearRegionItem(pen=pg.mkPen(None), movable=False)) for _ in range(2)]
        self.marker = self.add(pg.InfiniteLine())
        self.ghost = self.add(pg.ScatterPlotItem(size=11))
        self.dot = self.add(pg.ScatterPlotItem(size=8))
        self.captions = Captions(self.plot)
        self._verdicts: list[Caption] = []
        self.recoloured.connect(self._recolour)
        self._recolour()

    def _recolour(self) -> None:
        colours, wash = self.plot.colours, self.plot.colours.of("faint")
        wash.setAlpha(28)
        for region in self.ranges:
            region.setBrush(wash)
        self.marker.setPen(pen(colours.accent, 1.5, Qt.PenStyle.DashLine))
        for point, width, fill in ((self.ghost, 2, colours.card), (self.dot, 1, colours.accent)):
            point.setPen(pen(colours.accent, width))
            point.setBrush(fill)
        self.captions.refresh()

    def show_tree(self, state: TreeState, view: SizeView) -> None:
        """The curves are drawn again only if they have changed, or the tree lies outside them."""
        x, y = view.drawn_at(state)
        drawing = self.drawing
        low, high = drawing.x_range() if drawing else (0, 0)
        if not (
            drawing
            and view == self.view
            and low < drawing.across(x) < high
            and self.y_range[0] <= y <= self.y_range[1]
        ):
            self.view = view
            metric = METRICS.get(view.metric)
            self.name = f"{metric} by size" if metric else "Error by tree size"  # short, to fit the heading
            drawing, scale = view.with_cost(view.drawing(state))
            self.draw(drawing)
            self.plot.showAxis("right", bool(scale))
            self.plot.set_axis("right", "", scale)
            self._shade(drawing, view)
        at = float(drawing.across(x))
        self.marker.setPos(at)
        self.dot.setData([at], [y])
        self.captions.show([Caption("your tree", "accent", at, at), *self._verdicts])

    def _shade(self, drawing: Drawing, view: SizeView) -> None:
        """The sizes on either side of those that are as good as the best."""
        self._verdicts = []
        for region in self.ranges:
            region.hide()
        if (band := view.band) is None:
            return
        x, edges = drawing.across(view.places(band.sequence)[band.steps]), drawing.x_range()
        sides = zip(self.ranges, ("underfitted", "overfitted"), band.good[::-1], (-1, 0), strict=True)
        for region, verdict, good, last in sides:
            span = x[good], edges[int(x[last] > x[good])]
            region.setRegion(span)
            region.setVisible(bool(x[last] != x[good]))
            if abs(x[last] - x[good]) > 0.12 * np.ptp(edges):
                self._verdicts.append(Caption(verdict, "muted", *span))
