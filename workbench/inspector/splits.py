"""Every column's best split at the selected node, beside the editor."""

import math
from functools import partial

from PySide6.QtWidgets import QHeaderView

from learners.study import TreeState, ranked_at
from learners.support import figure
from learners.tree import Ranked
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import row
from workbench.inspector.split_editor import SplitEditor
from workbench.state.jobs import Latest
from workbench.state.models import Models


def _line(state: TreeState, ranked: Ranked) -> list[str]:
    column, threshold = state.dataset.schema[ranked.column], ranked.threshold
    test = (
        f"{ranked.branches:,} ways"
        if threshold is None
        else "gap or not"
        if math.isinf(threshold)
        else f"≤ {column.show(float(f'{threshold:.10g}'))}"
    )
    scores = (
        [figure(ranked.impurity_fall, 3)]
        if ranked.gain_ratio is None
        else [f"{one:.3f}" for one in (ranked.information_gain, ranked.gain_ratio, ranked.impurity_fall)]
    )
    return [column.name, test, *scores, "<0.001" if ranked.p_value < 0.001 else f"{ranked.p_value:.3f}"]


class SplitsTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.preview.changed)
        self.models = models
        self.table, self.editor = Table("Every column's best split"), SplitEditor(models)
        self.table.setToolTip(
            "Each column's best split here, best first. The p-value is the corrected χ² test's. "
            "Choose one to preview it."
        )
        self.table.setMaximumWidth(560)
        self._ranking = Latest[list[Ranked]](models.jobs, "ranking", "Ranking the columns", self.follow)
        self._ranked: list[Ranked] | None = None
        self.table.chosen.connect(self._try)
        self.setLayout(row(self.table, self.editor, spacing=12, stretch=(1, 1)))

    def _try(self, line: int) -> None:
        if self._ranked:
            self.editor.try_column(self._ranked[line].column)

    def refresh(self) -> None:
        state, node = self.models.state, self.models.selection.node
        if state is None:
            return
        ranked = self._ranking.get(
            None if node is None else (state.scored, node), partial(ranked_at, state, node or 0)
        )
        if not ranked:
            self.table.say(
                "Click a node to rank every column's best split there."
                if node is None
                else "Ranking the columns…"
                if ranked is None
                else "No column can split this node."
            )
        elif ranked is not self._ranked:
            scores = ["Variance"] if state.target.regression else ["Gain", "Ratio", "Gini"]
            self.table.show_lines(
                ["Column", "Split", *scores, "χ² p"],
                [_line(state, one) for one in ranked],
                numeric=range(2, 6),
                widest=190,
            )
            # The names give way, so that no score is pushed out of sight.
            self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._ranked = ranked
        self.editor.follow()
