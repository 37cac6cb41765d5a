"""Why the error is what it is: more rows, bias and variance, and chance."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learners.evaluation.cross_validation import grow_fold
from learners.evaluation.estimates import estimate, losses_of, mean_loss, require_possible, training_error
from learners.evaluation.methods import Resampling
from learners.evaluation.partition import shuffled
from learners.evaluation.procedures import Procedure
from learners.evaluation.recipe import Recipe
from learners.evaluation.resampling import Fold, Plan
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched
from learners.support.wording import rate
from learners.tree.problem import Problem

TRAINING_SHARES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
BOOTSTRAPS, SHUFFLES, QUICK_FOLDS = 30, 19, 5
_SIZES = 14
_JUDGED_CELLS = 200_000  # rows × classes whose predictions are remembered


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Floats
    training: Floats
    held_out: Floats
    standard_error: Floats


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """They add up to the plain error rate or squared error. Bias includes the noise that no model removes."""

    sizes: Ints
    bias: Floats
    variance: Floats


@dataclass(frozen=True, eq=False)
class ShuffleCheck:
    real: float
    shuffled: Floats
    shuffled_training: Floats

    @property
    def p_value(self) -> float:
        return (1 + int((self.shuffled <= self.real).sum())) / (1 + len(self.shuffled))

    def in_words(self, measure: str) -> str:
        training, held_out = (
            rate(float(errors.mean()), measure) for errors in (self.shuffled_training, self.shuffled)
        )
        finding = "is better than chance" if self.p_value <= 0.05 else "could be chance"
        return (
            f"With nothing to learn, such a tree scores {training} in training and {held_out} in "
            f"cross-validation. Its {rate(self.real, measure)} on the real target {finding} "
            f"(p = {self.p_value:.2f})."
        )


def _at_each_size(procedure: Procedure, fold: Fold, progress: Progress) -> list[tuple[int, float, float]]:
    rows, results = fold.training.rows, []
    place = np.argsort(shuffled(fold.problem, rows, fold.seed, stratified=False))  # so the samples are nested
    for share, done in zip(TRAINING_SHARES, np.cumsum(TRAINING_SHARES) / sum(TRAINING_SHARES), strict=True):
        some = fold.training.subset(place < max(share * len(rows), min(len(rows), 6)))
        problem, trained = fold.problem.balanced_on(some.rows), some.rows
        fitted = procedure.fit(
            problem, some, fold.seed, 1, part(progress, done - share / sum(TRAINING_SHARES), done)
        )
        held_out = mean_loss(fold.problem, fold.tested, losses_of(fitted, fold.problem, fold.tested))
        results.append((len(trained), training_error(fitted, problem, trained), held_out))
    return results


def learning_curve(plan: Plan, procedure: Procedure, progress: Progress = unwatched) -> LearningCurve:
    require_possible(plan)
    results = np.array(list(plan.run(partial(_at_each_size, procedure), None, progress)))
    rows, training, held_out = results.mean(axis=0).T
    return LearningCurve(
        rows, training, held_out, results[:, :, 2].std(axis=0, ddof=1) / np.sqrt(len(results))
    )


def _pruned_to_sizes(recipe: Recipe, sizes: Ints, fold: Fold, progress: Progress) -> list[Floats | Ints]:
    sequence, _, held_out = grow_fold(fold, recipe, recipe.pruning.sequence_risk, progress)
    return [held_out.predictions(sequence.pruned(sequence.step_near(size))) for size in sizes]


def _whole(procedure: Procedure, fold: Fold, progress: Progress) -> list[Floats | Ints]:
    return [
        procedure.fit(fold.problem, fold.training, fold.seed, 1, progress).answer(
            fold.problem.values, fold.tested
        )[1]
    ]


def _on_judged(
    predict: Callable[[Fold, Progress], list], judged: Ints, fold: Fold, progress: Progress
) -> tuple[Ints, list]:
    _, places, _ = np.intersect1d(judged, fold.tested, return_indices=True)
    return places, predict(replace(fold, tested=judged[places]), progress) if len(places) else []


def _decompose(
    problem: Problem,
    rows: Ints,
    seed: int,
    sizes: Ints,
    predict: Callable[[Fold, Progress], list],
    samples: int,
    progress: Progress,
) -> BiasVariance:
    """Kohavi and Wolpert's decomposition, from each row's predictions by the samples that lack it."""
    classes = len(problem.target.classes)
    plan = Plan(replace(problem, times=None), rows, Resampling("bootstrap", repeats=samples, seed=seed))
    require_possible(plan)
    judged = np.sort(np.random.default_rng(seed).permutation(rows)[: _JUDGED_CELLS // max(classes, 10)])
    actual, times = problem.y[judged], np.zeros(len(judged))
    sums = np.zeros((len(sizes), len(judged), classes or 1))
    losses = np.zeros((len(sizes), len(judged)))
    for places, predictions in plan.run(partial(_on_judged, predict, judged), None, progress):
        times[places] += 1
        for size, predicted in enumerate(predictions):
            gaps = predicted - actual[places]
            sums[size, places, predicted if classes else 0] += 1 if classes else gaps
            losses[size, places] += gaps != 0 if classes else gaps**2
    enough = times > 1
    if not enough.any():
        raise Refusal("There are too few rows to tell bias from variance.")
    means = sums[:, enough] / times[enough, None]
    error = losses[:, enough] / times[enough]
    times = times[enough]
    spread = (1 - (means**2).sum(axis=2)) / 2 if classes else error - means[:, :, 0] ** 2
    weights = problem.weights_times(problem.target.weight_by_class, judged[enough])
    variance = np.average(spread * times / (times - 1), axis=1, weights=weights)
    return BiasVariance(sizes, np.average(error, axis=1, weights=weights) - variance, variance)


def bias_and_variance_by_size(
    problem: Problem,
    rows: Ints,
    recipe: Recipe,
    most_leaves: int,
    seed: int,
    progress: Progress = unwatched,
) -> BiasVariance:
    sizes = np.unique(np.geomspace(1, max(most_leaves, 2), _SIZES).round().astype(np.int64))
    return _decompose(
        problem, rows, seed, sizes, partial(_pruned_to_sizes, recipe, sizes), BOOTSTRAPS, progress
    )


def bias_and_variance(
    problem: Problem,
    rows: Ints,
    procedure: Procedure,
    seed: int,
    samples: int = BOOTSTRAPS,
    progress: Progress = unwatched,
) -> BiasVariance:
    return _decompose(
        problem, rows, seed, np.zeros(1, np.int64), partial(_whole, procedure), samples, progress
    )


def shuffled_target_check(plan: Plan, procedure: Procedure, progress: Progress = unwatched) -> ShuffleCheck:
    """The procedure's error on the real target, and on targets that no column can explain."""
    problem = plan.problem
    rows = plan.rows
    generator = np.random.default_rng(plan.resampling.seed)
    y, results = problem.y, []
    for turn in range(SHUFFLES + 1):
        stage = part(progress, turn / (SHUFFLES + 1), (turn + 1) / (SHUFFLES + 1))
        found = estimate(replace(plan, problem=replace(problem, y=y)), procedure, None, stage)
        results.append((found.error, found.mean("training_error")))
        y = problem.y.copy()
        y[rows] = generator.permutation(y[rows])
    errors, training = np.array(results).T
    return ShuffleCheck(float(errors[0]), errors[1:], training[1:])
