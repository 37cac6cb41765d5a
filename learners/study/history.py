"""The steps taken, with a place among them for undo and redo.

Working on from an earlier step starts a branch, and the steps that were undone stay in the list.
"""

import copy
from dataclasses import replace

from learners.study.state import TreeState

MOST_TREES = 20  # cuts are tiny, but each regrowth holds a whole tree


class History:
    def __init__(self) -> None:
        self.states: list[TreeState] = []
        self.parents: list[int] = []  # the position of the step that each was made from, or -1
        self.position = -1
        self.changes = 0
        self._furthest = -1  # where Redo leads

    @property
    def current(self) -> TreeState | None:
        return self.states[self.position] if self.states else None

    def copy(self) -> "History":
        other = copy.copy(self)
        other.states = list(self.states)
        other.parents = list(self.parents)
        return other

    def line_to(self, position: int) -> list[int]:
        """The positions of the steps that led to this one, which comes last."""
        line = []
        while position >= 0:
            line.append(position)
            position = self.parents[position]
        return line[::-1]

    @property
    def previous(self) -> int | None:
        """Where Undo goes, if anywhere."""
        return self.parents[self.position] if self.states and self.parents[self.position] >= 0 else None

    @property
    def next(self) -> int | None:
        """Where Redo goes, if anywhere."""
        return next((later for later in self.line_to(self._furthest) if later > self.position), None)

    def record(self, state: TreeState, amend: bool = False) -> None:
        """Add a step that follows from the current one or, to amend the latest, takes its place."""
        self.changes += 1
        self._release()
        if amend and self.position == len(self.states) - 1:
            self.states[-1] = state
        else:
            self.states.append(state)
            self.parents.append(self.position)
        self._forget_old_trees()
        self.position = self._furthest = len(self.states) - 1

    def go_to(self, position: int | None) -> None:
        if position is None or position == self.position or not 0 <= position < len(self.states):
            return
        self._release()
        self.position = position
        if position not in self.line_to(self._furthest):
            self._furthest = position
            for later in range(position + 1, len(self.states)):
                if self.parents[later] == self._furthest:
                    self._furthest = later

    def _forget_old_trees(self) -> None:
        """Only a tree that was never edited is forgotten, so no work is ever lost."""
        edited = {state.partition for state in self.states if state.edited}
        untouched = [at for at, state in enumerate(self.states) if state.partition not in edited]
        for gone in reversed(untouched[:-MOST_TREES]):
            del self.states[gone]
            above = self.parents.pop(gone)
            self.parents = [above if parent == gone else parent - (parent > gone) for parent in self.parents]

    def _release(self) -> None:
        """A copy of the step being left has none of the arrays that were worked out from its cuts."""
        if self.position >= 0:
            self.states[self.position] = replace(self.states[self.position])
