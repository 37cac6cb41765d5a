"""Editing one split: drag or type its threshold, or move its categories, with every cost following."""

import math
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from learners.analysis import Histogram, histogram_at
from learners.study import BELOW, round_threshold, split_for, threshold_from, with_split
from learners.support import Choice, Refusal
from learners.tree import Split
from workbench.controls import theme
from workbench.controls.forms import Form
from workbench.controls.spelling import for_the_window
from workbench.controls.tables import Table
from workbench.controls.widgets import ElidedLabel, column, row
from workbench.inspector.histogram import histogram_drawing
from workbench.plots.chart import Chart
from workbench.plots.legend import pen
from workbench.state.jobs import PROPOSAL, Latest
from workbench.state.models import Models


class SplitEditor(QWidget):
    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models = models
        self.split: Split | None = None
        self._place: object = None
        self._codes: list[int] = []
        self._drawn: object = None
        self.chart = Chart("Histogram")
        self.categories = Table("Categories and their branches")
        self.problem = ElidedLabel("problem")
        self.line = self.chart.add(pg.InfiniteLine(pen=pen(theme.colours.accent)))
        self.chart.recoloured.connect(lambda: self.line.setPen(pen(theme.colours.accent)))
        self.threshold = QLineEdit()
        self.form, self.rest = Form(label_width=0), Form(label_width=0)
        self.form.text(
            "threshold",
            "≤",
            self.threshold,
            "Type a threshold, or drag on the histogram. Enter uses the split.",
        )
        self.threshold.setAccessibleName("Threshold")
        self.gaps = Form(label_width=0)
        self.gaps.choice("gaps", "Missing", {}, "The branch that a row takes if this value is missing.")
        self.rest.choice("below", "Below", BELOW, "What becomes of the branches under the new split.")
        self.categories.setToolTip("Click a category, or press Enter on it, to move it to the next branch.")
        fields = row(self.form, self.gaps, self.rest, spacing=8, stretch=(3, 5, 6))
        self.setLayout(
            column(row(self.chart, self.categories, stretch=(3, 2)), self.problem, fields, spacing=3)
        )

        self._histogram = Latest[Histogram](models.jobs, "split histogram", "", self._show)
        self.chart.plot.picked.connect(self._drag)
        self.threshold.textEdited.connect(self._type)
        self.threshold.returnPressed.connect(self._use)
        self.gaps.edited.connect(lambda: self._change(gap_branch=self.gaps.values()["gaps"]))
        self.rest.edited.connect(lambda: self._change())
        self.categories.clicked.connect(lambda index: self._move(index.row()))
        self.categories.entered_on.connect(self._move)

    def follow(self) -> None:
        """Start again from the node's own split, unless an edit of it is under way."""
        models, state, node = self.models, self.models.study.state, self.models.selection.node
        if (state.scored, node, models.preview.restarts) != self._place:
            self._place, tree = (state.scored, node, models.preview.restarts), state.tree
            self.split = None if node is None or tree.is_leaf[node] else Split.at(tree, node)
            self._say("")
            self._show()

    def try_column(self, column: int) -> None:
        state, node, place = self.models.study.state, self.models.selection.node or 0, self._place

        def take(split: Split) -> None:
            if place == self._place:
                self.split = split
                self._change()

        jobs = self.models.jobs
        jobs.start(
            PROPOSAL,
            "Finding the split",
            lambda _: split_for(state, node, column),
            take,
            jobs.refusals_to(self._say),
        )

    def _change(self, typing: bool = False, **changes: object) -> None:
        node, below = self.models.selection.node, self.rest.values()["below"]
        if self.split is None or node is None:
            return
        split = self.split = replace(self.split, **changes)  # type: ignore[arg-type]
        self._say("")
        self._show(typing)
        self.models.preview.propose(
            lambda state, progress: with_split(state, node, split, below, progress), self._say
        )

    def _use(self) -> None:
        if self.models.preview.proposal or self.models.preview.is_proposing:
            self.models.preview.apply()

    def _say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    def _drag(self, x: float, _y: float, _dragging: bool) -> None:
        if self.split and self.split.threshold is not None and (drawing := self.chart.drawing):
            low, high = drawing.x_range()
            threshold = round_threshold(
                self.models.study.state.dataset.schema[self.split.column], x, high - low
            )
            if threshold != self.split.threshold:
                self._change(thresholds=(threshold,))

    def _type(self, text: str) -> None:
        assert self.split is not None
        try:
            threshold = threshold_from(self.models.study.state.dataset.schema[self.split.column], text)
            self._change(typing=True, thresholds=(threshold,))
        except Refusal as refusal:
            self.models.preview.propose(None)
            self._say(for_the_window(refusal))

    def _move(self, line: int) -> None:
        if self.split and self.split.groups:
            self._change(groups=self.split.moved_on(self._codes[line]))
            self.categories.selectRow(line)

    def _show(self, typing: bool = False) -> None:
        split, state, node = self.split, self.models.study.state, self.models.selection.node or 0
        numeric = split is not None and split.threshold is not None
        self.form.setVisible(numeric)
        self.line.setVisible(numeric)
        self.categories.setVisible(split is not None and bool(split.groups))
        self.gaps.setVisible(split is not None and not state.tree.fractional)
        self.rest.setVisible(split is not None)
        if split is None:
            self.chart.say(
                "The node's split is edited here."
                if self.models.selection.node is None
                else "Choose a column to preview splitting this leaf."
            )
            self._drawn = None
            return
        described = state.dataset.schema[split.column]
        names = (
            ["Left", "Right"]
            if split.branches == 2
            else [f"Branch {branch + 1}" for branch in range(split.branches)]
        )
        heaviest = {None: Choice("Heaviest", "The branch with the most training rows.")}
        self.gaps.fields["gaps"].offer(
            heaviest | {branch: Choice(name, "") for branch, name in enumerate(names)}
        )
        self.gaps.show_values({"gaps": split.gap_branch})
        branches = {code: branch for branch, group in enumerate(split.groups) for code in group}
        self.chart.plot.setCursor(Qt.CursorShape.SizeHorCursor if numeric else Qt.CursorShape.ArrowCursor)
        if split.threshold is not None:
            finite = math.isfinite(split.threshold)
            if finite:
                self.line.setPos(split.threshold)
            else:
                self.line.hide()
            if not typing:
                self.threshold.setText(described.show(split.threshold) if finite else "")
        else:
            self._codes = sorted(branches)
            self.categories.show_lines(
                ["Category", "Goes"],
                [[described.levels[code], names[branches[code]].lower()] for code in self._codes],
                widest=110,
            )
        histogram = self._histogram.get(
            (state.scored, node, split.column), lambda _: histogram_at(state, node, split.column)
        )
        if histogram is None:
            self.chart.say("Counting…")
        elif (histogram, branches) != self._drawn:
            self.chart.draw(histogram_drawing(state, split.column, histogram, branches))
        self._drawn = histogram, branches
