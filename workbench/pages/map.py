"""A map of the rows, from the random trees embedding, with the selected node's rows picked out."""

from functools import partial

import numpy as np

from learners.analysis import RowMap, map_groups, row_map
from learners.export import one_line
from learners.support import Choice
from workbench.controls import theme
from workbench.controls.forms import Form
from workbench.controls.views import View
from workbench.controls.widgets import column, label, row
from workbench.plots.chart import Chart
from workbench.plots.drawing import POINTS, Drawing, Series
from workbench.state.jobs import Latest
from workbench.state.models import Models

_COLOURS = {
    "class": Choice("Target", "The true class or, for a number, its quarter."),
    "leaf": Choice("Leaf", "The leaf of the current tree."),
}


class MapTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.preview.changed)
        self.models = models
        self.chart, self.form = Chart("Map of the rows"), Form(label_width=0)
        self.form.choice("colour", "Colour by", _COLOURS, "What the points' colours stand for.")
        self.form.edited.connect(self.refresh)
        self._map = Latest[RowMap](models.jobs, "map", "Mapping the rows", self.follow)
        about = label(
            (
                "Rows that random trees often put in one leaf lie close together. "
                "The rows of the node that is selected on the Tree page are in colour."
            ),
            "small",
            True,
        )
        side = column(self.form, about, None)
        self.setLayout(row(self.chart, side, spacing=12, stretch=(4, 1)))

    def refresh(self) -> None:
        state, node = self.models.state, self.models.selection.node or 0
        if state is None:
            self.chart.say("Grow a tree first.")
            return
        found = self._map.get(state.partition, partial(row_map, state))
        if found is None:
            self.chart.say("Mapping the rows…")
            return
        by_leaf = self.form.values()["colour"] == "leaf"
        names, group, inside = map_groups(state, found, by_leaf, node)
        event = None if by_leaf else state.event
        x, y = found.points.T
        series = (
            [Series("other rows", x[~inside], y[~inside], "border", POINTS, width=0.4)]
            if not inside.all()
            else []
        )
        for at in np.unique(group[inside]).tolist():
            own = inside & (group == at)
            series.append(
                Series(
                    one_line(names[at])[:24],
                    x[own],
                    y[own],
                    theme.class_colour(at, event),
                    POINTS,
                    width=0.55,
                )
            )
        self.chart.draw(Drawing(series, "first component", "second component", from_zero=False))
