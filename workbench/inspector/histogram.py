"""The drawing of one column's values in one node, by class."""

from collections.abc import Mapping

import numpy as np

from learners.analysis import Histogram
from learners.data import Kind
from learners.export import one_line
from learners.study import TreeState
from learners.support import counted
from workbench.controls import theme
from workbench.plots.drawing import BARS, Drawing, Series

_MOST_CATEGORIES = 24
_MOST_CLASSES = 14


def histogram_drawing(
    state: TreeState, column: int, histogram: Histogram, branches: Mapping[int, int] | None = None
) -> Drawing:
    """`branches` orders and labels the categories by the branch that each takes."""
    described = state.dataset.schema[column]
    classes = state.target.classes
    counts = histogram.counts
    edges = histogram.edges
    names: dict[float, str] = {}
    if described.kind == Kind.CATEGORICAL:
        shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:_MOST_CATEGORIES]).tolist()
        shown.sort(key=lambda bar: (branches or {}).get(int(edges[bar]), 0))
        x, width, counts = np.arange(len(shown), dtype=np.float64), 0.8, counts[shown]
        names = {float(at): one_line(described.levels[int(edges[bar])])[:18] for at, bar in enumerate(shown)}
    else:
        x, width = (edges[:-1] + edges[1:]) / 2, 0.92 * float(edges[1] - edges[0])
        if described.kind == Kind.DATE:
            names = {float(at): described.show(at)[:10] for at in x[2::9]}
    below = np.cumsum(counts, axis=1) - counts
    series = [
        Series(
            one_line(classes[label])[:24] if classes else "rows",
            x,
            counts[:, label],
            theme.class_colour(label) if classes else "edge",
            BARS,
            base=below[:, label],
            width=width,
        )
        for label in np.flatnonzero(counts.any(axis=0))[:_MOST_CLASSES].tolist()
    ]
    gaps = f" · {counted(histogram.gaps, 'gap')} not shown" if histogram.gaps else ""
    return Drawing(
        series,
        one_line(described.name) + gaps,
        "training rows",
        names=names,
        sideways=described.kind == Kind.CATEGORICAL,
    )
