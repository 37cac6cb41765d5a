"""Procedures: ways of getting from training rows to a model. Resampling scores a procedure, not a tree."""

from typing import Protocol

from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress
from learners.tree.problem import Problem
from learners.tree.training_rows import TrainingRows


class Fitted(Protocol):
    @property
    def leaves(self) -> int | None: ...

    @property
    def choice(self) -> str:
        """What was chosen from the data, if anything."""

    def answer(self, values: Floats, rows: Ints) -> tuple[Floats, Floats | Ints]:
        """These rows' outputs and predictions."""


class Procedure(Protocol):
    @property
    def label(self) -> str: ...

    @property
    def trees(self) -> float:
        """About how many full trees one fit costs."""

    def fit(
        self, problem: Problem, rows: TrainingRows, seed: int, n_jobs: int | None, progress: Progress
    ) -> Fitted: ...
