"""The trial of the current tree on a new file."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from learners.analysis import Trial, try_on
from learners.data import ReadOptions
from learners.study import TreeState
from workbench.state.editor import Editor

_LANE = "trial"


class Tried(NamedTuple):
    state: TreeState
    source: Path
    options: ReadOptions | None
    trial: Trial


def _same_segments(one: TreeState, other: TreeState) -> bool:
    """Names make no difference, and nor do the leaves' classes once there is an event."""
    if one.event is None:
        return other.event is None and one.same_tree(other)
    same_leaves = one.base is other.base and np.array_equal(one.pruned.leaf_nodes, other.pruned.leaf_nodes)
    return same_leaves and one.event == other.event


class Trying(QObject):
    changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor
        self.last: Tried | None = None  # which may be of an earlier tree
        self.problem = ""  # why it could not be repeated
        self._asked_of: TreeState | None = None
        self._was_running = False
        editor.opened.connect(self._forget)
        editor.jobs.changed.connect(self._follow_job)

    @property
    def trial(self) -> Trial | None:
        """Only while it holds for the current tree."""
        last = self.last
        return last.trial if last and _same_segments(last.state, self._editor.study.state) else None

    @property
    def is_running(self) -> bool:
        return _LANE in self._editor.jobs.running

    def start(self, source: Path, options: ReadOptions | None, failed: Callable[[Exception], object]) -> None:
        state = self._asked_of = self._editor.study.state
        self.problem = ""

        def done(trial: Trial) -> None:
            self.last = Tried(state, source, options, trial)

        self._editor.jobs.start(
            _LANE,
            f"Trying the tree on {source.name}",
            lambda progress: try_on(state, source, progress, options),
            done,
            failed,
        )

    def repeat(self) -> None:
        assert self.last is not None
        refused = self._editor.jobs.refusals_to(lambda why: setattr(self, "problem", why))
        self.start(self.last.source, self.last.options, refused)

    def catch_up(self) -> None:
        """Repeat the trial if the tree has changed, but only once, so that Cancel is obeyed."""
        state = self._editor.study.state
        was_asked = self._asked_of is not None and _same_segments(self._asked_of, state)
        if self.last and self.trial is None and not was_asked and not self.is_running:
            self.repeat()

    def _follow_job(self) -> None:
        if self.is_running != self._was_running:
            self._was_running = self.is_running
            self.changed.emit()

    def _forget(self) -> None:
        self._editor.jobs.cancel(_LANE)
        self.last = self._asked_of = None
