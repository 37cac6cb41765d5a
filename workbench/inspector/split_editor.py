"""Editing one split: drag or type its threshold, or move its categories, with every cost following."""

import math
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QWidget

from learners.analysis import Histogram, event_rates, histogram_at
from learners.export import one_line
from learners.study import BELOW, round_threshold, split_for, threshold_from, with_split
from learners.support import Choice, Refusal, amount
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


def _figures_by_code(histogram: Histogram, event: int | None) -> dict[int, list[str]]:
    """Each category's training rows and, if there is an event, its rate."""
    columns = [list(map(amount, histogram.counts.sum(axis=1)))]
    if event is not None:
        columns.append([f"{share:.0%}" for share in event_rates(histogram.counts, event)])
    return {int(code): cells for code, *cells in zip(histogram.edges, *columns, strict=True)}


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
        self.chart.plot.setCursor(Qt.CursorShape.SizeHorCursor)
        self.threshold = QLineEdit()
        self.form = Form(label_width=0)
        self.below = Form(label_width=0)  # which the tab places beside its button
        self.form.text(
            "threshold",
            "≤",
            self.threshold,
            "Type a threshold, or drag on the histogram. Enter uses the split.",
        )
        self.threshold.setAccessibleName("Threshold")
        self.missing = Form(label_width=0)
        self.missing.choice(
            "branch", "Missing values", {}, "The branch that a row takes if this value is missing."
        )
        self.below.choice("below", "Below", BELOW, "What becomes of the branches under the new split.")
        self.categories.setToolTip("Click a category, or press Enter on it, to move it to the next branch.")
        fields = row(self.form, self.missing, spacing=10, stretch=(1, 2))
        self.setLayout(column(self.chart, self.categories, self.problem, fields, spacing=3, stretch=(1, 1)))

        self._histogram = Latest[Histogram](models.jobs, "split histogram", "", self._show)
        self.chart.plot.picked.connect(self._drag)
        self.threshold.textEdited.connect(self._type)
        self.threshold.returnPressed.connect(self.use)
        self.missing.edited.connect(lambda: self._change(gap_branch=self.missing.values()["branch"]))
        self.below.edited.connect(lambda: self._change())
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
        node, below = self.models.selection.node, self.below.values()["below"]
        if self.split is None or node is None:
            return
        split = self.split = replace(self.split, **changes)  # type: ignore[arg-type]
        self._say("")
        self._show(typing)
        self.models.preview.propose(
            lambda state, progress: with_split(state, node, split, below, progress), self._say
        )

    def use(self) -> None:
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
        self.chart.setVisible(numeric)
        self.categories.setVisible(split is not None and bool(split.groups))
        self.missing.setVisible(split is not None and not state.tree.fractional)
        self.below.setVisible(split is not None)
        if split is None:
            return
        described = state.dataset.schema[split.column]
        names = (
            ["Left", "Right"]
            if split.branches == 2
            else [f"Branch {branch + 1}" for branch in range(split.branches)]
        )
        largest = {
            None: Choice(
                "Larger side" if split.branches == 2 else "Largest", "The branch with the most training rows."
            )
        }
        self.missing.fields["branch"].offer(
            largest | {branch: Choice(name, "") for branch, name in enumerate(names)}
        )
        self.missing.show_values({"branch": split.gap_branch})
        histogram = self._histogram.get(
            (state.scored, node, split.column), lambda _: histogram_at(state, node, split.column)
        )
        if split.threshold is None:
            self._list_categories(split, names, histogram)
            return
        finite = math.isfinite(split.threshold)
        self.line.setVisible(finite)
        if finite:
            self.line.setPos(split.threshold)
        if not typing:
            self.threshold.setText(described.show(split.threshold) if finite else "")
        if histogram is None:
            self.chart.say("Counting…")
        elif (histogram, state.event) != self._drawn:
            self.chart.draw(histogram_drawing(state, split.column, histogram))
        self._drawn = histogram, state.event

    def _list_categories(self, split: Split, names: list[str], histogram: Histogram | None) -> None:
        state = self.models.study.state
        described, event = state.dataset.schema[split.column], state.event
        branches = {code: names[branch] for branch, group in enumerate(split.groups) for code in group}
        figures = {} if histogram is None else _figures_by_code(histogram, event)
        headers = [one_line(described.name), "Branch", "Rows"]
        if event is not None:
            headers.append(f"“{one_line(state.target.classes[event])}”")
        unknown = ["–"] * (len(headers) - 2)
        self._codes = sorted(branches)
        lines = [
            [described.levels[code], branches[code], *figures.get(code, unknown)] for code in self._codes
        ]
        self.categories.show_lines(headers, lines, numeric=(2, 3), widest=80)
        self.categories.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
