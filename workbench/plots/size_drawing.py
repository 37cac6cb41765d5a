"""The drawing of error, or another metric, against the size of the tree."""

from dataclasses import dataclass, replace

import numpy as np

from learners.analysis.curves import cost_curve
from learners.analysis.metrics_by_size import FoldBand, MetricCurves
from learners.evaluation.metrics import CLASS_METRICS, NUMBER_METRICS, measure_name, metric_name
from learners.pruning.sequence import PruningSequence
from learners.pruning.settings import CRITERIA
from learners.study.state import TreeState
from learners.support import wording
from learners.support.arrays import Floats
from learners.support.settings import Choice
from workbench.controls import theme
from workbench.plots.drawing import DASHED, LEVEL, POINTS, Drawing, Series, round_ticks, tick_text
from workbench.state.editor import Session

METRICS = CLASS_METRICS | NUMBER_METRICS
AXES = {
    "leaves": Choice("Leaves", "The number of leaves of each tree in the weakest-link sequence."),
    "depth": Choice("Depth", "The longest path of each tree in the sequence."),
    "alpha": Choice("α", "The charge per leaf at which each tree becomes the best."),
}


@dataclass(frozen=True)
class CurveView:
    metric: str = "error"
    axis: str = "leaves"
    overlay: str | None = None


def places(sequence: PruningSequence, axis: str) -> Floats:
    """Where each tree of the sequence lies across."""
    if axis == "alpha":  # whose scale is logarithmic, so the trees at 0 go just below the rest
        positive = sequence.alphas[sequence.alphas > 0]
        return np.maximum(
            sequence.alphas,
            (positive[0] if len(positive) else 1) / np.where(np.arange(len(sequence.alphas)), 1.5, 2),
        )
    return (sequence.depths if axis == "depth" else sequence.leaves).astype(np.float64)


def point_of(session: Session, view: CurveView, state: TreeState) -> tuple[float, float]:
    """Of a tree on or off the sequence: its validation figure or, failing that, its training figure."""
    assert session.curves is not None
    card, pruned = state.scored.validation or state.scored.training, state.pruned
    height = card.error(pruned) if view.metric == "error" else card.outcomes(pruned).scores()[view.metric]
    if view.axis == "alpha":
        sequence = session.curves.sequence
        return float(places(sequence, "alpha")[sequence.step_near(pruned.leaves)]), height
    return float(
        pruned.leaves if view.axis == "leaves" else pruned.tree.depth[pruned.leaf_nodes].max()
    ), height


def fold_band(session: Session, view: CurveView, metrics: MetricCurves | None) -> FoldBand | None:
    if metrics:
        return metrics.folds.get(view.metric)
    return FoldBand.of_error(session.folds) if session.folds else None


def size_drawing(
    session: Session, view: CurveView, metrics: MetricCurves | None, marked: list[Series]
) -> Drawing:
    curves, scored, colours = session.curves, session.study.state.scored, theme.colours
    assert curves is not None
    x = places(curves.sequence, view.axis)
    folds = curves.folds
    measure = scored.tree.target.measure
    name = measure_name(scored.problem)
    training, validation = curves.training, curves.validation
    if metrics:
        x = x[metrics.steps]
        name = metric_name(scored.problem, view.metric)
        measure = wording.ERROR if view.metric in ("accuracy", "precision", "recall") else ""
        training = metrics.training[view.metric]
        validation = metrics.validation[view.metric] if metrics.validation else None
    series = [Series("training", x, training, colours.muted)]
    if validation is not None:
        series.append(Series("validation", x, validation, colours.validation))
    if band := fold_band(session, view, metrics):
        count = len(folds.folds) if folds and not metrics else len(scored.plan)
        so_far = not metrics and scored.needs_folds(session.study.pruning.risk)
        series.append(
            Series(
                f"CV, {count} folds so far" if so_far else f"{count}-fold CV ± 1 SE",
                places(band.sequence, view.axis)[band.steps],
                band.mean,
                colours.better,
                margin=band.standard_error,
            )
        )
    if session.results.forest and view.metric == "error":
        series.append(Series("random forest", [], session.results.forest.error, theme.class_colour(1), LEVEL))
    axis = AXES[view.axis].label.lower()
    return Drawing(
        [*series, *marked],
        f"{axis} · click or drag to prune",
        name,
        measure,
        logarithmic=view.axis != "depth",
        from_zero=view.metric == "error",
        top=None if view.metric in ("error", "rmse", "mae") else 1,
    )


def with_cost(session: Session, view: CurveView, drawing: Drawing) -> tuple[Drawing, list[tuple[float, str]]]:
    """The drawing with a criterion's cost overlaid, and the ticks of that cost's own scale."""
    scored, pruning = session.study.state.scored, session.study.pruning
    found = cost_curve(scored, view.overlay, pruning) if view.overlay else None
    if found is None or view.overlay is None:
        return drawing, []
    (totals, lowest), ticks, x = found, drawing.y_ticks(), places(scored.sequence(pruning.risk), view.axis)
    own = round_ticks(totals.min() - 0.05 * np.ptp(totals), totals.max())
    heights = np.interp(totals, (own[0], own[-1]), (ticks[0], ticks[-1]))
    measure = scored.tree.target.measure if scored.criterion(view.overlay, pruning).unit == "error" else ""
    series = [
        Series(
            f"{CRITERIA[view.overlay].label} (right)", x, heights, theme.colours.worse, DASHED, values=totals
        ),
        Series(
            "its lowest",
            x[[lowest]],
            heights[[lowest]],
            theme.colours.worse,
            POINTS,
            width=1.1,
            symbol="t1",
            values=totals[[lowest]],
        ),
    ]
    scale = zip(
        np.linspace(ticks[0], ticks[-1], len(own)).tolist(),
        (tick_text(tick, measure) for tick in own),
        strict=True,
    )
    return replace(drawing, series=[*drawing.series, *series], top=ticks[-1]), list(scale)
