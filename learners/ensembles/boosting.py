"""AdaBoost and gradient boosting: each tree is grown on what the earlier ones got wrong."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learners.ensembles.committee import Member, softmax
from learners.ensembles.forests import member_seeds
from learners.ensembles.settings import Ensembling
from learners.evaluation.partition import hold_out
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, part
from learners.tree.grow import grow
from learners.tree.growth import Randomization
from learners.tree.limits import CLASS_COUNTS_PER_ROW, MOST_CLASS_COUNTS
from learners.tree.packing import pack
from learners.tree.presort import SortedRows
from learners.tree.problem import Problem, Target
from learners.tree.routing import route
from learners.tree.tree import Tree

_TINY = 1e-12
_LEAST_PROGRESS = 1e-4  # relative, in the held-back loss


def _round(
    problem: Problem,
    rows: SortedRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Tree:
    """A stump leaves the sorted entries as they are, so only a deeper tree needs a copy."""
    own = rows if settings.growth.max_depth == 1 else rows.copy()
    chance = Randomization(seed, settings.features_of(len(problem.features), problem.target.regression))
    return grow(problem, own, settings.growth, n_jobs, progress, chance=chance)


def adaboost_members(
    problem: Problem,
    rows: SortedRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Member]:
    """SAMME. It stops at a tree that is perfect, or no better than guessing."""
    if problem.target.regression:
        raise Refusal("AdaBoost predicts classes, and this target is a number. Use gradient boosting.")
    actual, weights = problem.y[rows.rows], np.zeros(len(problem.y))
    classes = len(np.unique(actual))
    plain = replace(problem.target, class_weights=None, costs=None)
    own = problem.weights_times(problem.target.split_weights, rows.rows)
    for done, own_seed in enumerate(member_seeds(seed, settings.members)):
        weights[rows.rows] = own = np.maximum(own / own.sum(), _TINY / len(own))
        stage = part(progress, done / settings.members, (done + 1) / settings.members)
        tree = _round(
            replace(problem, target=plain, row_weights=weights), rows, settings, own_seed, n_jobs, stage
        )
        wrong = tree.prediction[route(tree, problem.values, rows.rows, n_jobs)] != actual
        error = float(own @ wrong)
        if error == 0 or error >= 1 - 1 / classes - _TINY:
            if error == 0 or done == 0:
                yield Member(pack(tree))
            return
        say = settings.rate * float(np.log((1 - error) / error * (classes - 1)))
        yield Member(pack(tree), say)
        own = own * np.exp(say * (wrong - 1.0))


def starting_scores(problem: Problem, rows: Ints) -> Floats:
    """The mean, or the logarithms of the class shares."""
    weights, y = problem.weights(rows), problem.y[rows]
    if problem.target.regression:
        return np.array([np.average(y, weights=weights)])
    shares = np.bincount(y.astype(np.int64), weights, len(problem.target.classes)) / weights.sum()
    return np.log(np.maximum(shares, _TINY))


def _held_back_loss(problem: Problem, rows: Ints, scores: Floats) -> float:
    if problem.target.regression:
        return float(np.average((problem.y[rows] - scores[:, 0]) ** 2, weights=problem.weights(rows)))
    right = softmax(scores)[np.arange(len(rows)), problem.y[rows].astype(np.int64)]
    return float(np.average(-np.log(np.maximum(right, _TINY)), weights=problem.weights(rows)))


def _expected(scores: Floats, labels: list[int]) -> Floats:
    """The number or the class shares that the scores stand for. Of two classes, only the second's share."""
    if len(labels) == 2:
        return 1 / (1 + np.exp(np.clip(scores[:, labels[:1]] - scores[:, labels[1:]], -700, 700)))
    return softmax(scores) if labels else scores


def _with_newton_steps(tree: Tree, leaves: Ints, slopes: Floats, curves: Floats, classes: int) -> Tree:
    """Each leaf's mean gives way to one Newton step on the log loss of its rows."""
    slope, curve = (np.bincount(leaves, amounts, len(tree)) for amounts in (slopes, curves))
    steps = slope / np.maximum(curve, 1e-150) * (1 if classes == 2 else 1 - 1 / classes)
    means = np.where(tree.is_leaf, np.clip(steps, -1e3, 1e3), tree.tally.mean)
    return replace(tree, tally=replace(tree.tally, mean=means))


def gradient_members(
    problem: Problem,
    rows: SortedRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Member]:
    """Squared error, or log loss with one Newton step in each leaf. Two classes need only one score."""
    everyone, labels = rows.rows, problem.target.learnable.tolist()
    classes = len(labels)
    if len(everyone) * classes > max(MOST_CLASS_COUNTS, CLASS_COUNTS_PER_ROW * len(everyone)):
        raise Refusal(
            f"Gradient boosting keeps a score for each of {len(everyone):,} rows and {classes:,} classes, "
            "which would take too much memory. Use a sample of the rows, or merge rare classes."
        )
    scored = [(1, labels[1])] if classes == 2 else list(enumerate(labels or [0]))
    scores = np.tile(starting_scores(problem, everyone), (len(everyone), 1))
    actual = problem.y[everyone]
    share = settings.validation if settings.patience else 0
    held = np.isin(everyone, hold_out(problem, everyone, share, 0, seed).validation)
    weights = problem.weights(everyone)
    residuals = np.zeros(len(problem.y))
    lowest = np.inf
    waited = 0
    numeric = replace(problem, target=Target(problem.target.name), y=residuals)
    settings = replace(
        settings, criterion=None, max_features=settings.features_of(len(problem.features), False)
    )
    training = rows.subset(~held) if held.any() else rows
    for done, own_seed in enumerate(member_seeds(seed, settings.members)):
        used = ~held
        if settings.subsample < 1:
            used = used & (np.random.default_rng(own_seed).random(len(everyone)) < settings.subsample)
            used = used if used.any() else ~held
            training = rows.subset(used)
        expected, counted = _expected(scores, labels), weights * used
        standing = part(progress, done / settings.members, done / settings.members)
        for place, label in scored:
            own = expected[:, 0 if classes == 2 else label]
            residuals[everyone] = gaps = (actual == label if classes else actual) - own
            tree = _round(numeric, training, settings, own_seed + place, n_jobs, standing)
            leaves = route(tree, problem.values, everyone, n_jobs)
            if classes:
                tree = _with_newton_steps(tree, leaves, gaps * counted, own * (1 - own) * counted, classes)
            scores[:, label] += settings.rate * tree.tally.mean[leaves]
            yield Member(pack(tree), settings.rate, label)
        if settings.patience and held.any():
            loss = _held_back_loss(problem, everyone[held], scores[held])
            lowest, waited = (loss, 0) if loss < lowest * (1 - _LEAST_PROGRESS) else (lowest, waited + 1)
            if waited >= settings.patience:
                return
