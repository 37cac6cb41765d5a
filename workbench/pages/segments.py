"""The Segments page: the leaves in order of their rate, linked both ways with the canvas."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter

from learners.analysis import Segments, sides
from learners.export import class_choices, one_line
from learners.reports import Field, cell_text, rate_text, segment_fields, side_in_words
from learners.support import Choice, titled
from workbench.controls.forms import Chooser
from workbench.controls.views import View
from workbench.controls.widgets import (
    GUTTER,
    ActionButton,
    ElidedLabel,
    column,
    framed,
    label,
    menu_button,
    row,
    rule,
)
from workbench.pages.segment_figures import SegmentFigures
from workbench.pages.segment_table import Bars, Column, SegmentTable
from workbench.pages.trial import TrialCard
from workbench.plots.gains import GainsCard
from workbench.state.models import Models
from workbench.state.segmenting import NEW_ROWS

_STANDINGS = {True: "This is the tree's decision.", False: "Not yet in the tree or its exports."}
_NOT_SHOWN = ("prediction", "events", "high")


def _columns(segments: Segments) -> list[Column]:
    def interval(rank: int) -> str:
        low, high = (rate_text(segments.state, limit) for limit in segments.limits[rank])
        return "–" if low == "–" else f"{low} to {high}"

    def column_of(field: Field) -> Column:
        if field.key == "low":
            return Column(
                "with 95% interval" if np.isfinite(segments.limits).any() else "(no interval)", interval
            )
        return Column(one_line(field.title), lambda rank: cell_text(field.value(rank), field.kind))

    return [column_of(field) for field in segment_fields(segments) if field.key not in _NOT_SHOWN]


class SegmentsPage(View):
    def __init__(self, models: Models, commands: Mapping[str, QAction]) -> None:
        super().__init__(models.preview.changed, models.segmenting.changed)
        self.models = models
        self._shown: Segments | None = None
        self.table = self.first_focus = SegmentTable()
        self.figures = SegmentFigures()
        self.rows = Chooser()
        self.rows.setAccessibleName("Rows")
        self.rows.setMinimumWidth(120)
        self.set_line, self.ways = menu_button("Set the line by", "Put the line where a figure says.", "")
        for name in ("line_share", "line_rate", "line_costs"):
            self._offer_way(commands[name])
        self.workbook = ActionButton(commands["workbook"])
        self.read_out = ElidedLabel("fine")
        self.buttons = {
            name: ActionButton(commands[name], "action") for name in ("add_column", "drop_columns")
        }
        self.buttons["use_line"] = ActionButton(commands["use_line"], "primary")
        self.gains = GainsCard(models.segmenting)
        self.trial = TrialCard(models, commands)
        self.event_class = Chooser()
        self.event_class.setAccessibleName("Event class")
        self.event_class.setMinimumWidth(220)
        self._lay_out()

        self.rows.currentIndexChanged.connect(lambda: models.segmenting.choose_rows(self.rows.value()))
        self.event_class.activated.connect(self._choose_event)
        self.table.chosen.connect(lambda rank: models.selection.select(self._node(rank)))
        self.table.entered_on.connect(lambda rank: models.selection.go_to(self._node(rank)))
        self.table.doubleClicked.connect(commands["annotate"].trigger)
        self.table.line_dragged.connect(models.segmenting.move_line)
        models.segmenting.line_moved.connect(self._follow_line)

    def _offer_way(self, command: QAction) -> None:
        way = self.ways.addAction(command.iconText(), command.trigger)
        way.setToolTip(command.toolTip())
        command.enabledChanged.connect(way.setEnabled)

    def _lay_out(self) -> None:
        controls = row(label("Rows", "muted"), self.rows, self.set_line, self.workbook)
        head = row(self.figures, controls, margins=(14, 4, 10, 5), stretch=(1, 0))
        foot = row(self.read_out, *self.buttons.values(), spacing=16, margins=(14, 5, 10, 4), stretch=(1,))
        ranking = column(head, rule(), self.table, rule(), foot, spacing=0, margins=(1, 1, 1, 1))
        ranking.setStretch(2, 1)
        self.ranking = framed(ranking, "card")
        question = column(
            None,
            row(None, label("Which class are you looking for?", "heading"), None),
            row(None, label("Segments are ranked by the rate of one class, the event.", "muted"), None),
            row(None, self.event_class, None),
            None,
            spacing=10,
        )
        self.prompt = framed(question, "card")
        self.prompt.hide()
        parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=GUTTER)
        parts.addWidget(framed(column(self.ranking, self.prompt)))
        parts.addWidget(framed(row(self.gains, self.trial, spacing=GUTTER, stretch=(1, 2))))
        parts.setSizes([6600, 3400])
        self.setLayout(column(parts))

    def _node(self, rank: int) -> int:
        assert self._shown is not None
        return int(self._shown.nodes[rank])

    def _choose_event(self) -> None:
        if (name := self.event_class.value()) is not None:
            self.models.editor.do(lambda study: study.choose_event(name))

    def refresh(self) -> None:
        state, segmenting = self.models.state, self.models.segmenting
        if state is None:
            return
        self.models.trying.catch_up()
        self.trial.refresh()
        self.ranking.setVisible(segmenting.is_ranked)
        self.gains.setVisible(segmenting.is_ranked)
        self.prompt.setVisible(not segmenting.is_ranked)
        if not segmenting.is_ranked:
            classes = class_choices(state.dataset.schema, state.target)
            self.event_class.offer({None: Choice("Choose the event class", "")} | classes)
            self.event_class.set_value(None)
            return
        with QSignalBlocker(self.rows):
            self.rows.offer({rows: Choice(self._title_of(rows), "") for rows in segmenting.offered_rows})
            self.rows.set_value(segmenting.rows)
        self.buttons["drop_columns"].setVisible(bool(segmenting.extras))
        self.buttons["use_line"].setVisible(state.event is not None)
        if (segments := segmenting.segments) is not self._shown:
            self._shown = segments
            self.table.show_segments(_columns(segments), Bars(segments.rates, *segments.limits.T))
            self.gains.show_gains()
        self._show_line()
        self._show_selection(segments)

    def _title_of(self, rows: str) -> str:
        trial = self.models.trying.trial
        return one_line(trial.name) if trial and rows == NEW_ROWS else titled(rows)

    def _show_selection(self, segments: Segments) -> None:
        ranks = np.flatnonzero(segments.nodes == self.models.selection.node)
        with QSignalBlocker(self.table):
            if not len(ranks):
                self.table.selectionModel().clear()
            elif ranks[0] != self.table.currentIndex().row():  # which leaves a selection of several alone
                self.table.selectRow(int(ranks[0]))

    def _show_line(self) -> None:
        segments, line = self.models.segmenting.segments, self.models.segmenting.line
        above, below = (side_in_words(segments.state, side) for side in sides(segments, line))
        standing = _STANDINGS[self.models.segmenting.line_decides] if segments.state.event is not None else ""
        self.read_out.setText(f"Above: {above}.   Below: {below}.   {standing}".rstrip())
        self.figures.show_figures(segments, line)
        self.table.show_line(line)
        self.gains.show_line()

    def _follow_line(self) -> None:
        self.follow()
        self.table.scroll_to_line()
