"""Stacking: a linear model fitted to the out-of-fold outputs of the first-level learners."""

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
from learners.tree.problem import Problem, Target
from learners.tree.training_rows import TrainingRows

STACKING_FOLDS = 5


def _meta_features(learners: Sequence[Any], values: Floats, rows: Ints) -> Floats:
    return np.hstack([learner.answer(values, rows)[0] for learner in learners])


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
        scores = _meta_features(self.first_level, values, rows) @ self.slopes + self.intercepts
        if self.target.regression:
            return scores, scores[:, 0]
        probabilities = softmax(scores)
        return probabilities, self.target.decide(probabilities)


def _fit_all(
    first_level: Sequence[Procedure],
    problem: Problem,
    rows: TrainingRows,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> list[Any]:
    count = len(first_level)
    return [
        procedure.fit(problem, rows, seed, n_jobs, part(progress, at / count, (at + 1) / count))
        for at, procedure in enumerate(first_level)
    ]


def _out_of_fold(first_level: Sequence[Procedure], fold: Fold, progress: Progress) -> tuple[Ints, Floats]:
    fitted = _fit_all(first_level, fold.problem, fold.training, fold.seed, 1, progress)
    return fold.tested, _meta_features(fitted, fold.problem.values, fold.tested)


def _fit_second_level(problem: Problem, rows: Ints, X: Floats) -> tuple[Floats, Floats]:
    """Return the slopes and intercepts of a linear or logistic regression on the meta-features X."""
    from sklearn.linear_model import LinearRegression, LogisticRegression

    y = problem.y[rows]
    weights = problem.weights(rows)
    classes = len(problem.target.classes)
    if not classes:  # the meta-features are nearly collinear, so unconstrained slopes would be unstable
        linear = LinearRegression(positive=True).fit(X, y, weights)
        return linear.coef_[:, None], np.array([linear.intercept_])
    slopes = np.zeros((X.shape[1], classes))
    intercepts = np.full(classes, -50.0)
    present = np.unique(y).astype(np.int64)
    intercepts[present] = 0
    if len(present) > 1:
        logistic = LogisticRegression(max_iter=1000).fit(X, y, weights / weights.mean())
        scored = present[-len(logistic.coef_) :]
        slopes[:, scored] = logistic.coef_.T
        intercepts[scored] = logistic.intercept_
    return slopes, intercepts


def fit_stack(
    first_level: Sequence[Procedure],
    problem: Problem,
    rows: TrainingRows,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Stack:
    plan = Plan(problem, rows.rows, Resampling(folds=STACKING_FOLDS, seed=seed))
    share = 1 - 1 / STACKING_FOLDS
    folds = []
    if plan.is_possible:
        folds = list(plan.run(partial(_out_of_fold, first_level), n_jobs, part(progress, 0, share)))
    fitted = _fit_all(first_level, problem, rows, seed, n_jobs, part(progress, share, 1))
    if not folds:  # too few rows to cross-validate
        folds = [(rows.rows, _meta_features(fitted, problem.values, rows.rows))]
    tested, X = (np.concatenate(parts) for parts in zip(*folds, strict=True))
    return Stack(problem.target, fitted, *_fit_second_level(problem, tested, X))
