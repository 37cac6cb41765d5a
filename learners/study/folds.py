"""The folds that have been run. They do not depend on the cuts, so every edit of a tree shares them."""

from copy import copy
from weakref import WeakKeyDictionary

from learners.evaluation.cross_validation import CrossValidation
from learners.evaluation.partition import Partition
from learners.study.state import TreeState
from learners.support.progress import Progress


class FoldCache:
    def __init__(self) -> None:
        self._by_growing: WeakKeyDictionary[Partition, dict[str, CrossValidation | None]] = (
            WeakKeyDictionary()
        )

    def copy(self) -> "FoldCache":
        other = copy(self)
        other._by_growing = self._by_growing.copy()
        return other

    def has(self, state: TreeState, risk: str) -> bool:
        return risk in self._by_growing.get(state.partition, ())

    def remember(self, state: TreeState, risk: str, folds: CrossValidation | None) -> None:
        self._by_growing[state.partition] = self._by_growing.get(state.partition, {}) | {risk: folds}

    def run(self, state: TreeState, risk: str, progress: Progress) -> CrossValidation | None:
        """The state's folds, which are run only the first time."""
        if not self.has(state, risk):
            self.remember(state, risk, state.base.cross_validate(risk, progress))
        return self._by_growing[state.partition][risk]
