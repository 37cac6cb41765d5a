"""The rows that an isolation forest finds unusual. It needs no target."""

from functools import partial

import numpy as np

from learners.analysis import UnusualRows, sealed_rows, unusual_rows
from learners.export import readable_cell, readable_name
from learners.support import counted
from workbench.controls import theme
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import button, column, label, row
from workbench.plots.chart import Chart
from workbench.plots.drawing import BARS, Drawing, Series
from workbench.state.jobs import Latest
from workbench.state.models import Models


class UnusualTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.editor.drafted)
        self.models = models
        self.chart = Chart("How unusual each row is", True)
        self.table = Table("Rows, most unusual first")
        self.about = label(style="muted", wrap=True)
        self.drop = button(
            "Leave out of training and regrow",
            self._drop,
            tip="Applies to the selected rows. Undo brings them back.",
        )
        self.table.selectionModel().selectionChanged.connect(
            lambda: self.drop.setEnabled(self.table.selectionModel().hasSelection())
        )
        self._latest = Latest[UnusualRows](models.jobs, "unusual", "Isolating the rows", self.follow)
        self.found: UnusualRows | None = None
        self.setLayout(
            column(
                self.chart,
                self.table,
                row(self.about, self.drop, stretch=(1,)),
                stretch=(2, 3),
            )
        )

    def _drop(self) -> None:
        assert self.found is not None
        lines = self.table.selected_lines()
        self.models.editor.grow(
            dropped_rows=(*self.models.study.draft.setup.dropped_rows, *self.found.rows[lines].tolist())
        )

    def refresh(self) -> None:
        study, has_tree = self.models.study, self.models.state is not None
        dataset, setup = study.dataset, study.draft.setup
        work = partial(unusual_rows, dataset, setup, sealed_rows(study.draft, self.models.state), has_tree)
        found = self._latest.get((dataset, setup, has_tree and study.state.partition), work)
        if found is self.found and found is not None:
            return
        self.found = found
        self.drop.setEnabled(False)
        if found is None:
            self.chart.say("Isolating the rows…")
            self.table.show_lines([], [])
            return
        counts, edges = np.histogram(found.scores, 50)
        bars = Series(
            "rows",
            (edges[1:] + edges[:-1]) / 2,
            counts,
            theme.class_colour(1),
            BARS,
            width=0.9 * (edges[1] - edges[0]),
            in_legend=False,
        )
        self.chart.draw(Drawing([bars], "score · above 0.6 is unusual", "rows"))

        def text(line: int, field: int) -> str:
            at = int(found.rows[line])
            return (
                (f"{at + 1:,}", f"{found.scores[line]:.3f}")[field]
                if field < 2
                else readable_cell(dataset, field - 2, at)
            )

        self.table.cells.show(
            ["Row", "Score", *map(readable_name, dataset.schema)],
            len(found.rows),
            text,
            numeric=(0, 1),
        )
        self.table.fit_columns()
        left_out = (
            f" {counted(len(setup.dropped_rows), 'row')} left out so far." if setup.dropped_rows else ""
        )
        self.about.setText(f"{counted(len(found.rows), 'training row')}, most unusual first.{left_out}")
