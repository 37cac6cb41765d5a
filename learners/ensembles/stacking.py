"""Stacking: a linear second level learns from the first level's answers on rows that it had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from learners.ensembles.committee import softmax
from learners.evaluation.methods import Resampling
from learners.evaluation.procedures import Procedure
from learners.evaluation.resampling import Fold, Plan
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part
from learners.tree.presort import SortedRows
from learners.tree.problem import Problem, Target

STACKING_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Stack:
    target: Target
    first_level: Sequence[Any]  # Committees and Neighbours
    slopes: Floats  # [first-level output, output]
    intercepts: Floats
    leaves = None
    choice = ""

    @property
    def tested(self) -> list[int]:
        return sorted({column for learner in self.first_level for column in learner.tested})

    def answer(self, values: Floats, rows: Ints) -> tuple[Floats, Floats | Ints]:
        scores = (
            np.hstack([learner.answer(values, rows)[0] for learner in self.first_level]) @ self.slopes
            + self.intercepts
        )
        if self.target.regression:
            return scores, scores[:, 0]
        shares = softmax(scores)
        return shares, self.target.decide(shares)


def _fit_all(
    first_level: Sequence[Procedure],
    problem: Problem,
    rows: SortedRows,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> list[Any]:
    count = len(first_level)
    return [
        procedure.fit(problem, rows.copy(), seed, n_jobs, part(progress, at / count, (at + 1) / count))
        for at, procedure in enumerate(first_level)
    ]


def _held_out_answers(
    first_level: Sequence[Procedure], fold: Fold, progress: Progress
) -> tuple[Ints, Floats]:
    fitted = _fit_all(first_level, fold.problem, fold.training, fold.seed, 1, progress)
    return fold.tested, np.hstack([learner.answer(fold.problem.values, fold.tested)[0] for learner in fitted])


def _second_level(problem: Problem, rows: Ints, y: Floats) -> tuple[Floats, Floats]:
    from sklearn.linear_model import LinearRegression, LogisticRegression

    actual = problem.y[rows]
    weights = problem.weights(rows)
    classes = len(problem.target.classes)
    if not classes:  # the answers are much alike, so slopes of either sign would cancel wildly
        line = LinearRegression(positive=True).fit(y, actual, weights)
        return line.coef_[:, None], np.array([line.intercept_])
    slopes = np.zeros((y.shape[1], classes))
    intercepts = np.full(classes, -50.0)
    present = np.unique(actual).astype(np.int64)
    intercepts[present] = 0
    if len(present) > 1:
        odds = LogisticRegression(max_iter=1000).fit(y, actual, weights / weights.mean())
        scored = present[-len(odds.coef_) :]
        slopes[:, scored], intercepts[scored] = odds.coef_.T, odds.intercept_
    return slopes, intercepts


def fit_stack(
    first_level: Sequence[Procedure],
    problem: Problem,
    rows: SortedRows,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Stack:
    plan = Plan(problem, rows.rows, Resampling(folds=STACKING_FOLDS, seed=seed))
    share = 1 - 1 / STACKING_FOLDS
    found = (
        list(plan.run(partial(_held_out_answers, first_level), n_jobs, part(progress, 0, share)))
        if plan.is_possible
        else []
    )
    fitted = _fit_all(first_level, problem, rows, seed, n_jobs, part(progress, share, 1))
    found = found or [
        (rows.rows, np.hstack([learner.answer(problem.values, rows.rows)[0] for learner in fitted]))
    ]  # one row
    tested, y = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return Stack(problem.target, fitted, *_second_level(problem, tested, y))
