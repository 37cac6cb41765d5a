"""The Split tab: every column's best split at the selected node, the editor, and what the edit changes."""

import math
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTabBar

from learners.export import readable_name
from learners.study import TreeState, ranked_at
from learners.support import figure
from learners.tree import Ranked
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import button, column, row
from workbench.inspector.changes import ChangesTable
from workbench.inspector.split_editor import SplitEditor
from workbench.state.jobs import Latest
from workbench.state.models import Models

_COLUMNS, _EDITOR = range(2)
_OF_CLASSES = ["Gain", "Ratio", "Gini"]
_SCORES = {"entropy": "Gain", "gain_ratio": "Ratio"}  # by the criterion of growing
_WIDE = 440


def _line(state: TreeState, ranked: Ranked) -> list[str]:
    described, threshold = state.dataset.schema[ranked.column], ranked.threshold
    test = (
        f"{ranked.branches:,} ways"
        if threshold is None
        else "missing or not"
        if math.isinf(threshold)
        else f"≤ {described.show(float(f'{threshold:.10g}'))}"
    )
    scores = (
        [figure(ranked.impurity_fall, 3)]
        if ranked.gain_ratio is None
        else [f"{one:.3f}" for one in (ranked.information_gain, ranked.gain_ratio, ranked.impurity_fall)]
    )
    return [
        readable_name(described),
        test,
        *scores,
        _p_value(ranked.p_value, state.base.growth.algorithm == "chaid"),
    ]


def _p_value(value: float, ranks: bool) -> str:
    """If it `ranks` the columns, small ones must be told apart too."""
    if value >= 0.001:
        return f"{value:.3f}"
    return "<0.001" if not ranks else f"{value:.0e}" if value > 1e-300 else "<1e-300"


class SplitTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.preview.changed)
        self.models = models
        self.table = Table("Every column's best split")
        self.table.setToolTip(
            "Each column's best split here, best first. The p-value is the corrected χ² test's. "
            "Click one to edit it. The arrow keys preview each in turn."
        )
        self.editor = SplitEditor(models)
        self.views = QTabBar(expanding=True, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideRight)
        self.views.setObjectName("switch")
        self.views.setAccessibleName("The columns or the editor")
        self.views.addTab("Choose a column")
        self.views.addTab("Edit the split")
        self._node: int | None = None
        self._opening = False  # whether the editor is to show as soon as it has the chosen column
        self.changes = ChangesTable(models, lambda key: key in ("leaves", self._judged_by), with_cuts=False)
        self.changes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.use = button("Use this split", self.editor.use, "primary")
        self._ranking = Latest[list[Ranked]](models.jobs, "ranking", "Ranking the columns", self.follow)
        self._ranked: list[Ranked] | None = None
        self._columns: list[int] = []  # as they are listed
        self.table.chosen.connect(self._try)
        self.table.clicked.connect(self._open)
        self.table.activated.connect(self._open)
        self.editor.found.connect(self._show_found)
        self.views.currentChanged.connect(self._switch)
        foot = row(self.editor.below, self.use, spacing=8, stretch=(1,))
        self.setLayout(
            column(
                self.views,
                self.table,
                self.editor,
                self.editor.problem,
                self.changes,
                foot,
                spacing=3,
                stretch=(0, 1, 1),
            )
        )

    @property
    def _judged_by(self) -> str:
        return "validation" if self.models.study.state.scored.validation else "training"

    def _switch(self) -> None:
        editing = self.views.currentIndex() == _EDITOR
        self.editor.setVisible(editing)
        self.table.setVisible(not editing)

    def _open(self) -> None:
        self._try(self.table.currentIndex().row())
        self._opening = True

    def _show_found(self) -> None:
        self.views.setTabEnabled(_EDITOR, True)
        if self._opening:
            self._opening = False
            self.views.setCurrentIndex(_EDITOR)
            self.editor.chart.setFocus()

    def _fit_scores(self) -> None:
        """Until the inspector is widened, the only score shown is the one that the tree is grown by."""
        state = self.models.study.state
        growth = state.base.growth
        own = _SCORES.get(growth.criterion_for(state.target.regression), "Gini")
        own = "" if growth.algorithm == "chaid" else own  # which goes by the p-value
        for field, heading in enumerate(self.table.cells.headers):
            spare = heading in _OF_CLASSES and heading != own
            self.table.setColumnHidden(field, spare and self.width() < _WIDE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._ranked is not None:
            self._fit_scores()

    def _try(self, line: int) -> None:
        self._opening = False
        self.editor.try_column(self._columns[line])

    def refresh(self) -> None:
        state, node = self.models.state, self.models.selection.node
        if state is None:
            return
        ranked = self._ranking.get(
            None if node is None else (state.scored, node), partial(ranked_at, state, node or 0)
        )
        if ranked is None:
            self.table.say(
                "Click a node to rank every column's best split there."
                if node is None
                else "Ranking the columns…"
            )
        elif ranked is not self._ranked:
            scores = ["Variance"] if state.target.regression else _OF_CLASSES
            best = {one.column: _line(state, one) for one in ranked}
            self._columns = [*best, *(column for column in state.problem.features if column not in best)]
            unranked = ["none found", *[""] * (len(scores) + 1)]
            self.table.show_lines(
                ["Column", "Split", *scores, "χ² p"],
                [
                    best.get(at) or [readable_name(state.dataset.schema[at]), *unranked]
                    for at in self._columns
                ],
                numeric=range(2, 6),
                widest=112,
            )
            # The names give way, so that no score is pushed out of sight.
            self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            self._fit_scores()
        self._ranked = ranked
        self.editor.follow()
        self.changes.refresh()
        preview = self.models.preview
        self.use.setEnabled(preview.proposal is not None)
        self.use.setText("✓ Split made" if preview.before else "Use this split")
        self.views.setTabEnabled(_EDITOR, self.editor.split is not None)
        if node != self._node:  # a node with a split opens on it, and a leaf on the columns
            self._node, self._opening = node, False
            self.views.setCurrentIndex(_COLUMNS if node is None or state.pruned.ends_here[node] else _EDITOR)
        elif self.editor.split is None:
            self.views.setCurrentIndex(_COLUMNS)
        self._switch()
