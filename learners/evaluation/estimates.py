"""Estimating a procedure's error by resampling."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from learners.evaluation.copies import merge_copies
from learners.evaluation.intervals import from_losses, resampled_error
from learners.evaluation.metrics import Outcomes, Residuals
from learners.evaluation.procedures import Fitted, Procedure
from learners.evaluation.resampling import Fold, Plan
from learners.support import wording
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched
from learners.support.threads import thread_count
from learners.tree.problem import Problem, Target
from learners.tree.training_rows import TrainingRows

_SECONDS_A_CELL, _SECONDS_A_TREE = 4e-9, 3e-3  # for each level of a tree; only for warning of long waits
_TRAINING_SAMPLE = 50_000


@dataclass(frozen=True, eq=False)
class FoldScore:
    rows: int
    trained_on: int
    weight: float
    class_counts: Ints
    leaves: int | None
    choice: str
    training_error: float
    error: float
    baseline: float  # of always giving the training rows' best single answer
    metrics: dict[str, float]
    confusion: Floats | None


@dataclass(frozen=True, eq=False)
class Estimate:
    """A procedure's error, estimated by resampling.

    Attributes
    ----------
    error : float
        The mean over the folds, weighted by their rows.
    interval : (float, float)
        Its 95% limits.
    folds : tuple of FoldScore
    bootstrap : dict
        For the bootstrap, its apparent, out-of-bag, .632 and .632+ estimates.
    """

    plan: Plan
    procedure: Procedure
    folds: tuple[FoldScore, ...]
    row_limits: tuple[float, float]  # the interval that the rows would give, were they independent tests
    bootstrap: dict[str, float] = field(default_factory=dict)

    @property
    def errors(self) -> Floats:
        return np.array([fold.error for fold in self.folds])

    def has_folds_of(self, other: "Estimate") -> bool:
        """Nested folds are those of plain cross-validation."""
        mine, theirs = (
            replace(one.plan.resampling, method=one.plan.resampling.method.replace("nested", "cv"))
            for one in (self, other)
        )
        rows = self.plan.rows
        return (
            mine == theirs
            and np.array_equal(rows, other.plan.rows)
            and np.array_equal(self.plan.problem.y[rows], other.plan.problem.y[rows])
        )

    def mean(self, name: str) -> float:
        return float(
            np.average(
                [getattr(fold, name) for fold in self.folds], weights=[fold.weight for fold in self.folds]
            )
        )

    @property
    def error(self) -> float:
        return self.mean("error")

    @property
    def tested_to_trained(self) -> float:
        return sum(fold.rows for fold in self.folds) / sum(fold.trained_on for fold in self.folds)

    @property
    def interval(self) -> tuple[float, float]:
        """95% limits: the wider of the rows' own, and the corrected t interval over the folds."""
        from scipy.special import stdtrit

        low, high = self.row_limits
        if len(self.folds) > 2:
            spread = float(stdtrit(len(self.folds) - 1, 0.975)) * resampled_error(
                self.errors, self.tested_to_trained
            )
            low, high = min(low, self.error - spread), max(high, self.error + spread)
        return max(low, 0), min(high, 1) if self.plan.problem.target.measure == wording.ERROR else high


def losses_of(fitted: Fitted, problem: Problem, rows: Ints) -> Floats:
    return problem.target.row_loss(problem.y[rows], fitted.answer(problem.values, rows)[1])


def mean_loss(problem: Problem, rows: Ints, losses: Floats) -> float:
    return float(np.average(losses, weights=problem.weights_times(problem.target.weight_by_class, rows)))


def training_error(fitted: Fitted, problem: Problem, rows: Ints) -> float:
    """On evenly spaced rows, where there are very many."""
    rows = rows[:: len(rows) // _TRAINING_SAMPLE + 1]
    return mean_loss(problem, rows, losses_of(fitted, problem, rows))


def _single_answer(problem: Problem, rows: Ints) -> float:
    if problem.target.regression:
        return float(np.average(problem.y[rows], weights=problem.weights(rows)))
    counts = np.bincount(problem.y[rows].astype(np.int64), problem.weights(rows), len(problem.target.classes))
    return float(problem.target.decide(counts[None].astype(np.float64))[0])


def _score(
    procedure: Procedure, target: Target, fold: Fold, progress: Progress
) -> tuple[FoldScore, Ints, Floats]:
    """A fold learns with its own balanced weights, but all are judged by those of `target`.

    Its own would weigh a rare class most just where most of that class is tested.
    """
    problem, trained, rows = replace(fold.problem, target=target), fold.training.rows, fold.tested
    fitted = procedure.fit(fold.problem, fold.training, fold.seed, 1, progress)
    outputs, predicted = fitted.answer(problem.values, rows)
    actual, weights = problem.y[rows], problem.weights_times(target.weight_by_class, rows)
    losses, outcomes = target.row_loss(actual, predicted), None
    if not target.regression:
        outcomes = Outcomes.of_rows(problem, rows, outputs, predicted.astype(np.int64))
    score = FoldScore(
        len(rows),
        len(trained),
        float(weights.sum()),
        np.bincount(actual.astype(np.int64), minlength=len(target.classes)) if outcomes else rows[:0],
        fitted.leaves,
        fitted.choice,
        training_error(fitted, problem, trained),
        mean_loss(problem, rows, losses),
        mean_loss(
            problem, rows, target.row_loss(actual, np.full(len(rows), _single_answer(fold.problem, trained)))
        ),
        (outcomes or Residuals(actual, outputs[:, 0], weights)).scores(),
        outcomes.confusion if outcomes else None,
    )
    return score, rows, losses


def seconds_for(plan: Plan, procedure: Procedure) -> float:
    cells = len(plan.rows) * len(plan.problem.features)
    one_tree = _SECONDS_A_TREE + _SECONDS_A_CELL * cells * math.log2(len(plan.rows) + 1)
    return len(plan) * procedure.trees * one_tree / thread_count(None, cells)


def require_possible(plan: Plan) -> None:
    settings, rows = plan.resampling, len(plan.rows)
    if settings.method in ("cv", "nested") and plan.per_round < settings.folds:
        by_row = plan.problem.groups is None and plan.problem.times is None
        units = "different rows" if by_row else "groups or times"
        raise Refusal(
            f"The number of folds cannot be {settings.folds}: the {units} allow only {plan.per_round}."
        )
    if not plan.is_possible:
        raise Refusal(f"The method {settings.method} cannot both train and test on these {rows:,} rows.")


def estimate(
    plan: Plan,
    procedure: Procedure,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
    arrived: Callable[[Estimate], object] | None = None,
) -> Estimate:
    """`arrived` is given the estimate so far, as folds finish."""
    require_possible(plan)
    problem = plan.problem
    folds: list[FoldScore] = []
    total, times = np.zeros(len(problem.y)), np.zeros(len(problem.y))

    def so_far() -> Estimate:
        rows = np.flatnonzero(times)
        weights = problem.weights_times(problem.target.weight_by_class, rows)
        losses, weights = merge_copies(problem, rows, total[rows] / times[rows], weights)
        return Estimate(plan, procedure, tuple(folds), from_losses(losses, weights, problem.target.measure))

    for score, rows, losses in plan.run(
        partial(_score, procedure, problem.target), n_jobs, part(progress, 0, 0.98)
    ):
        folds.append(score)
        total[rows] += losses
        times[rows] += 1
        if arrived and len(folds) % (len(plan) // 50 + 1) == 0:
            arrived(so_far())
    if plan.resampling.method != "bootstrap":
        return so_far()
    tested = np.flatnonzero(times)
    whole = procedure.fit(
        problem,
        TrainingRows(problem, plan.rows, n_jobs),
        plan.resampling.seed,
        n_jobs,
        part(progress, 0.98, 1),
    )
    return replace(
        so_far(),
        bootstrap=_bootstrap_estimates(
            plan, whole, mean_loss(problem, tested, total[tested] / times[tested])
        ),
    )


def _bootstrap_estimates(plan: Plan, whole: Fitted, out_of_bag: float) -> dict[str, float]:
    """Efron's .632, and Efron and Tibshirani's .632+, which leans out of bag as overfitting grows."""
    problem, target, rows = plan.problem, plan.problem.target, plan.rows
    actual, predicted = problem.y[rows], whole.answer(problem.values, rows)[1]
    shares = problem.weights_times(target.weight_by_class, rows)
    shares /= shares.sum()
    apparent = float(shares @ target.row_loss(actual, predicted))
    # The error if predictions were paired with answers at random.
    if target.regression:
        centre = shares @ actual
        unrelated = float(shares @ (actual - centre) ** 2 + shares @ (predicted - centre) ** 2)
    else:
        classes = len(target.classes)
        costs = 1 - np.eye(classes) if target.costs is None else target.costs
        unrelated = float(
            np.bincount(actual.astype(np.int64), shares, classes)
            @ costs
            @ np.bincount(predicted.astype(np.int64), shares, classes)
        )
    capped, plain = min(out_of_bag, unrelated), 0.368 * apparent + 0.632 * out_of_bag
    overfit = (capped - apparent) / (unrelated - apparent) if capped > apparent else 0.0
    plus = plain + (capped - apparent) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit)
    return {"apparent": apparent, "out_of_bag": out_of_bag, ".632": plain, ".632+": plus}
