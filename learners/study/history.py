"""The steps taken, with a place among them for undo and redo."""

from dataclasses import replace

from learners.study.steps import Step

MOST_TREES = 20  # cuts are tiny, but each regrowth holds a whole tree


class History:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.position = -1
        self.changes = 0

    @property
    def current(self) -> Step | None:
        return self.steps[self.position] if self.steps else None

    @property
    def can_undo(self) -> bool:
        return self.position > 0

    @property
    def can_redo(self) -> bool:
        return self.position + 1 < len(self.steps)

    def record(self, step: Step, amend: bool = False) -> None:
        """Add a step after the current one or, to amend, in its place."""
        self.changes += 1
        self._release()
        del self.steps[self.position + (not amend) :]
        self.steps.append(step)
        # Only a tree that was never edited is forgotten, so no work is ever lost.
        edited = {id(kept.grown.partition) for kept in self.steps if kept.edited}
        untouched = [kept for kept in self.steps if id(kept.grown.partition) not in edited]
        self.steps = [kept for kept in self.steps if kept not in untouched[:-MOST_TREES]]
        self.position = len(self.steps) - 1

    def go_to(self, position: int) -> None:
        if position != self.position and 0 <= position < len(self.steps):
            self._release()
            self.position = position

    def _release(self) -> None:
        """A copy of the step being left has none of the arrays that were worked out from its cuts."""
        if self.steps:
            self.steps[self.position] = replace(self.steps[self.position])
