"""What a study holds, how it is saved, and moving through its history."""

from copy import copy
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Self

import numpy as np

from learners.data.dataset import Dataset
from learners.pruning.settings import Pruning
from learners.study.draft import Draft
from learners.study.folds import FoldCache
from learners.study.following import DraftSteps, followed
from learners.study.state import TreeState
from learners.study.storage.archive import Contents, read_study, write_study
from learners.support.errors import Refusal
from learners.support.paths import AnyPath, resolved
from learners.support.progress import Progress, unwatched
from learners.support.settings import require_text
from learners.tree.tree import Tree


class Document:
    """The first layer of `Study`."""

    def __init__(self, dataset: Dataset, n_jobs: int | None = None) -> None:
        if not isinstance(dataset, Dataset):
            raise Refusal("A study needs a Dataset: use read_table for a file, from_frame for a DataFrame.")
        self.n_jobs = n_jobs
        self._take(Contents(Draft.of(dataset)))
        self._revisions: dict[Path, int] = {}  # of each file, as this study last opened or saved it
        self._folds = FoldCache()
        self._draft_steps = DraftSteps()

    def _take(self, contents: Contents) -> None:
        self.draft, self.history, self.seal = contents.draft, contents.history, contents.seal
        self.candidates, self.ensembles = contents.candidates, contents.ensembles

    def _contents(self) -> Contents:
        return Contents(
            self.draft, self.history.copy(), self.seal, dict(self.candidates), dict(self.ensembles)
        )

    @classmethod
    def open(cls, path: AnyPath, progress: Progress = unwatched) -> Self:
        """Open a saved study."""
        contents, revision = read_study(path, progress)
        study = cls(contents.draft.dataset)
        study._take(contents)
        study._revisions[resolved(path)] = revision
        return study

    def take_over(self, other: "Document") -> Self:
        """Take all the work of a copy of this study, such as one that was edited in a window."""
        self._take(other._contents())
        self._folds, self._draft_steps = other._folds.copy(), other._draft_steps
        return self

    def save(self, path: AnyPath, progress: Progress = unwatched, *, overwrite: bool = False) -> None:
        """Save the table, the trees and their history in one file.

        Parameters
        ----------
        path : str or path
        overwrite : bool
            Replace the file even if something else has saved it since this study opened or saved it.
        """
        expected = None if overwrite else self._revisions.get(resolved(path))
        self._revisions[resolved(path)] = write_study(self._contents(), path, expected, progress)

    def snapshot(self) -> Self:
        """A copy for another thread. It shares the states, which never change."""
        other = copy(self)
        other._take(self._contents())
        other._folds = self._folds.copy()
        return other

    @property
    def version(self) -> tuple[object, ...]:
        """Equal for two studies that would be saved alike."""
        place = self.history.changes, self.history.position
        return self.draft, self.seal, place, dict(self.candidates), dict(self.ensembles)

    @property
    def dataset(self) -> Dataset:
        """The table for the next tree."""
        return self.draft.dataset

    @property
    def state(self) -> TreeState:
        """The current tree, with its rows and its cuts."""
        if self.history.current is None:
            raise Refusal("No tree has been grown yet.")
        return self.history.current

    @property
    def tree(self) -> Tree:
        """The grown tree's arrays, including the branches that are cut."""
        return self.state.tree

    @property
    def pruning(self) -> Pruning:
        """The pruning settings in force for the current tree."""
        state = self.history.current
        return self.draft.recipe.pruning.suited_to(
            state.target.regression if state else self.draft.regression
        )

    def plan_next(self, draft: Draft) -> Self:
        """Set the table and the settings for the next tree."""
        self.draft = draft
        return self

    # History

    def record(self, state: TreeState, amend: bool = False) -> Self:
        """Make this the current state, unless it changes nothing. To amend is to replace the latest."""
        last = self.history.current
        if (
            last
            and state.same_tree(last)
            and (state.remarks, state.event) == (last.remarks, last.event)
            and np.array_equal(state.locked, last.locked)
        ):
            return self
        self.history.record(state, amend)
        if last is None or state.partition is not last.partition:
            self.seal = self.seal.including(state)
        self._draft_steps = DraftSteps()
        return self.plan_next(followed(self.draft, last, state))

    def go_to(self, position: int | None) -> Self:
        """Go to a step of the history."""
        last, left = self.history.current, self.history.position
        self.history.go_to(position)
        if self.history.position == left:
            return self
        self._draft_steps = self._draft_steps.moved(left, self.history.position)
        return self.plan_next(followed(self.draft, last, self.state))

    @property
    def can_undo(self) -> bool:
        return bool(self._draft_steps.earlier) or self.history.previous is not None

    @property
    def can_redo(self) -> bool:
        return bool(self._draft_steps.later) or self.history.next is not None

    def undo(self) -> Self:
        """Go back one step."""
        if not self._draft_steps.earlier:
            return self.go_to(self.history.previous)
        self.draft, self._draft_steps = self._draft_steps.back(self.draft)
        return self

    def redo(self) -> Self:
        """Go forward one step."""
        if not self._draft_steps.later:
            return self.go_to(self.history.next)
        self.draft, self._draft_steps = self._draft_steps.forward(self.draft)
        return self

    def keep(self, name: str, state: TreeState | None = None) -> Self:
        """Keep the current tree as a candidate with this name."""
        require_text("A candidate's name", name)
        if not name.strip() or name.strip() in self.candidates:
            raise Refusal(f"A candidate needs a name of its own, and {name!r} is empty or taken.")
        self.candidates[name.strip()] = replace(state or self.state)
        return self

    def discard(self, name: str) -> Self:
        """Remove a candidate. This cannot be undone."""
        self.candidates.pop(name, None)
        return self

    def free_name(self, name: str) -> str:
        """This name for a candidate, numbered if it is taken."""
        names = chain([name], (f"{name} ({number})" for number in count(2)))
        return next(one for one in names if one not in self.candidates)

    def go_back_to(self, name: str) -> Self:
        """Make a candidate the current tree."""
        if name not in self.candidates:
            raise Refusal(f"There is no candidate {name!r}.")
        return self.record(replace(self.candidates[name], label=f"Back to {name}", edited=True))
