"""The segments on show: which rows they count, the columns added to them, and where the line lies."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from learners.analysis import Extra, Segments, decided_line, line_by_rate, segments_of
from learners.study import TreeState, with_line
from workbench.state.editor import Editor
from workbench.state.trying import Trying

NEW_ROWS = "new"  # those of the file that the tree was tried on


class Segmenting(QObject):
    """Nothing is worked out until it is asked for."""

    changed = Signal()
    line_moved = Signal()

    def __init__(self, editor: Editor, trying: Trying) -> None:
        super().__init__(editor)
        self._editor = editor
        self._trying = trying
        self.extras: tuple[Extra, ...] = ()
        self._rows = ""
        self._counted: dict[object, Segments] = {}
        self._drawn: tuple[Segments, int] | None = None  # the user's line, with the segments it was drawn on
        editor.moved.connect(self._follow)
        trying.changed.connect(self._follow_trial)

    @property
    def _state(self) -> TreeState:
        return self._editor.study.state

    @property
    def is_ranked(self) -> bool:
        """With many classes there is no rate to rank by until one of them is the event."""
        return self._state.target.regression or self._state.event is not None

    # The rows

    @property
    def offered_rows(self) -> list[str]:
        offered = {
            "training": True,
            "validation": self._state.scored.validation,
            "test": self._state.scored.test and self._editor.study.test_revealed,
            NEW_ROWS: self._trying.trial,
        }
        return [rows for rows, exist in offered.items() if exist]

    @property
    def rows(self) -> str:
        offered = self.offered_rows
        return next(rows for rows in (self._rows, "validation", "training") if rows in offered)

    def choose_rows(self, rows: str) -> None:
        self._rows = rows
        self.changed.emit()

    def on(self, rows: str) -> Segments:
        if rows not in self._counted:
            source = self._trying.trial if rows == NEW_ROWS else rows
            self._counted[rows] = segments_of(self._state, source, self.extras if rows == self.rows else ())
        return self._counted[rows]

    @property
    def segments(self) -> Segments:
        rows = self.rows
        if tuple(self.on(rows).extras) != self.extras:
            del self._counted[rows]
        return self.on(rows)

    def show_extras(self, *extras: Extra) -> None:
        self.extras = tuple(dict.fromkeys(extras))
        self.changed.emit()

    # The line

    @property
    def line(self) -> int:
        """Until it is moved, it lies at the tree's decision or, if that takes nothing, at the average."""
        segments = self.on("training")
        if self._drawn is None:
            average = line_by_rate(segments, segments.overall_rate)
            return decided_line(segments) or (average if average < len(segments) else 0)
        earlier, place = self._drawn
        if earlier.state.same_tree(segments.state) or not place:
            return place
        return line_by_rate(segments, earlier.training_rates[place - 1])

    def move_line(self, place: int) -> None:
        segments = self.on("training")
        self._drawn = segments, min(max(place, 0), len(segments))
        self.line_moved.emit()

    @property
    def line_decides(self) -> bool:
        return decided_line(self.on("training")) == self.line

    def use_line(self) -> None:
        above = self.on("training").nodes[: self.line]
        self._editor.edit(
            "Updating the tree", lambda state, _: with_line(state, above), keep=partial(self._keep, self.line)
        )

    def _keep(self, place: int, state: TreeState) -> None:
        self._editor.record(state)
        self.move_line(place)

    def _follow_trial(self) -> None:
        self._counted.pop(NEW_ROWS, None)
        self.changed.emit()

    def _follow(self, earlier: TreeState | None) -> None:
        """The line outlasts cuts and names. After any other change it shows the tree's decision again."""
        state = self._editor.study.history.current
        if state is earlier:
            return
        self._counted = {}
        if state is None or earlier is None or state.dataset is not earlier.dataset:
            self.extras = ()
            self._drawn = None
        elif state.base is not earlier.base or (state.overrides, state.event) != (
            earlier.overrides,
            earlier.event,
        ):
            self._drawn = None
