"""The drawing of one column's values in one node, by class."""

import numpy as np

from learners.analysis import Histogram
from learners.data import Kind
from learners.export import one_line, readable_levels, readable_name
from learners.study import TreeState
from learners.support import amount
from workbench.controls import theme
from workbench.plots.drawing import BARS, Drawing, Series

_MOST_CATEGORIES = 24
_MOST_CLASSES = 14


def histogram_drawing(state: TreeState, column: int, histogram: Histogram) -> Drawing:
    described = state.dataset.schema[column]
    classes = state.phrases.classes
    counts = histogram.counts
    edges = histogram.edges
    names: dict[float, str] = {}
    if described.kind == Kind.CATEGORICAL:
        shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:_MOST_CATEGORIES]).tolist()
        if described.order:
            places = np.argsort(described.codes_in_order)
            shown.sort(key=lambda bar: places[int(edges[bar])])
        x, width, counts = np.arange(len(shown), dtype=np.float64), 0.8, counts[shown]
        levels = readable_levels(described, (described.levels[int(edges[bar])] for bar in shown))
        names = {float(at): one_line(level)[:18] for at, level in enumerate(levels)}
    else:
        x, width = (edges[:-1] + edges[1:]) / 2, 0.92 * float(edges[1] - edges[0])
        if described.kind == Kind.DATE:
            names = {float(at): described.show(at)[:10] for at in x[2::9]}
        elif described.is_time:
            names = {float(at): described.show(round(at)) for at in x[2::9]}
    below = np.cumsum(counts, axis=1) - counts
    series = [
        Series(
            classes[label][:24] if classes else "rows",
            x,
            counts[:, label],
            theme.class_colour(label, state.event) if classes else "edge",
            BARS,
            base=below[:, label],
            width=width,
        )
        for label in np.flatnonzero(counts.any(axis=0))[:_MOST_CLASSES].tolist()
    ]
    missing = f" · {amount(histogram.gaps)} missing, not shown" if histogram.gaps else ""
    return Drawing(
        series,
        readable_name(described) + missing,
        "rows",
        names=names,
        sideways=described.kind == Kind.CATEGORICAL,
    )
