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
_TOLERANCE = 1e-4  # the relative fall in validation loss that counts as an improvement


def _grow_member(
    problem: Problem,
    rows: SortedRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Tree:
    """Grow one tree without using up `rows`. Only a tree deeper than a stump reorders them."""
    rows = rows if settings.growth.max_depth == 1 else rows.copy()
    max_features = settings.features_of(len(problem.features), problem.target.regression)
    return grow(
        problem, rows, settings.growth, n_jobs, progress, randomization=Randomization(seed, max_features)
    )


def adaboost_members(
    problem: Problem,
    rows: SortedRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Member]:
    """Yield the trees of AdaBoost (SAMME), stopping at one that is perfect or no better than chance."""
    if problem.target.regression:
        raise Refusal("AdaBoost predicts classes, and this target is a number. Use gradient boosting.")
    y = problem.y[rows.rows]
    n_classes = len(np.unique(y))
    row_weights = np.zeros(len(problem.y))
    plain = replace(problem.target, class_weights=None, costs=None)
    weights = problem.weights_times(problem.target.split_weights, rows.rows)
    for done, tree_seed in enumerate(member_seeds(seed, settings.members)):
        weights = np.maximum(weights / weights.sum(), _TINY / len(weights))
        row_weights[rows.rows] = weights
        reweighted = replace(problem, target=plain, row_weights=row_weights)
        stage = part(progress, done / settings.members, (done + 1) / settings.members)
        tree = _grow_member(reweighted, rows, settings, tree_seed, n_jobs, stage)
        wrong = tree.prediction[route(tree, problem.values, rows.rows, n_jobs)] != y
        error = float(weights @ wrong)
        if error == 0 or error >= 1 - 1 / n_classes - _TINY:
            if error == 0 or done == 0:
                yield Member(pack(tree))
            return
        alpha = settings.rate * float(np.log((1 - error) / error * (n_classes - 1)))
        yield Member(pack(tree), alpha)
        weights[~wrong] *= np.exp(-alpha)


def starting_scores(problem: Problem, rows: Ints) -> Floats:
    """The raw scores before any tree: the mean of y, or the log of each class's share."""
    y = problem.y[rows]
    weights = problem.weights(rows)
    if problem.target.regression:
        return np.array([np.average(y, weights=weights)])
    shares = np.bincount(y.astype(np.int64), weights, len(problem.target.classes)) / weights.sum()
    return np.log(np.maximum(shares, _TINY))


def _validation_loss(problem: Problem, rows: Ints, scores: Floats) -> float:
    if problem.target.regression:
        return float(np.average((problem.y[rows] - scores[:, 0]) ** 2, weights=problem.weights(rows)))
    likelihoods = softmax(scores)[np.arange(len(rows)), problem.y[rows].astype(np.int64)]
    return float(np.average(-np.log(np.maximum(likelihoods, _TINY)), weights=problem.weights(rows)))


def _inverse_link(scores: Floats, labels: list[int]) -> Floats:
    """Turn raw scores into predictions or probabilities; with two classes, only the second's probability."""
    if len(labels) == 2:
        return 1 / (1 + np.exp(np.clip(scores[:, labels[:1]] - scores[:, labels[1:]], -700, 700)))
    return softmax(scores) if labels else scores


def _with_newton_steps(tree: Tree, leaves: Ints, residuals: Floats, hessians: Floats, n_classes: int) -> Tree:
    """Replace each leaf's mean with one Newton step on the log loss of its rows."""
    residual_sums = np.bincount(leaves, residuals, len(tree))
    hessian_sums = np.bincount(leaves, hessians, len(tree))
    steps = residual_sums / np.maximum(hessian_sums, 1e-150) * (1 if n_classes == 2 else 1 - 1 / n_classes)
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
    """Yield trees fitted to squared error or log loss: one a round, or one a class if there are over two."""
    indices = rows.rows
    labels = problem.target.learnable.tolist()
    n_classes = len(labels)
    if len(indices) * n_classes > max(MOST_CLASS_COUNTS, CLASS_COUNTS_PER_ROW * len(indices)):
        raise Refusal(
            f"Gradient boosting keeps a score for each of {len(indices):,} rows and {n_classes:,} classes, "
            "which would take too much memory. Use a sample of the rows, or merge rare classes."
        )
    boosted = [(1, labels[1])] if n_classes == 2 else list(enumerate(labels or [0]))
    scores = np.tile(starting_scores(problem, indices), (len(indices), 1))
    y = problem.y[indices]
    share = settings.validation if settings.patience else 0
    held_out = np.isin(indices, hold_out(problem, indices, share, 0, seed).validation)
    row_weights = problem.weights(indices)
    best_loss = np.inf
    stale_rounds = 0
    regression = replace(problem, target=Target(problem.target.name), y=np.zeros(len(problem.y)))
    max_features = settings.features_of(len(problem.features), regression=False)
    settings = replace(settings, criterion=None, max_features=max_features)
    training = rows.subset(~held_out) if held_out.any() else rows
    for done, round_seed in enumerate(member_seeds(seed, settings.members)):
        in_bag = ~held_out
        if settings.subsample < 1:
            drawn = in_bag & (np.random.default_rng(round_seed).random(len(indices)) < settings.subsample)
            in_bag = drawn if drawn.any() else in_bag
            training = rows.subset(in_bag)
        predictions = _inverse_link(scores, labels)
        weights = np.where(in_bag, row_weights, 0)
        stage = part(progress, done / settings.members, done / settings.members)
        for offset, label in boosted:
            predicted = predictions[:, 0 if n_classes == 2 else label]
            residuals = (y == label if n_classes else y) - predicted
            regression.y[indices] = residuals
            tree = _grow_member(regression, training, settings, round_seed + offset, n_jobs, stage)
            leaves = route(tree, problem.values, indices, n_jobs)
            if n_classes:
                hessians = predicted * (1 - predicted) * weights
                tree = _with_newton_steps(tree, leaves, residuals * weights, hessians, n_classes)
            scores[:, label] += settings.rate * tree.tally.mean[leaves]
            yield Member(pack(tree), settings.rate, label)
        if settings.patience and held_out.any():
            loss = _validation_loss(problem, indices[held_out], scores[held_out])
            stale_rounds += 1
            if loss < best_loss * (1 - _TOLERANCE):
                best_loss = loss
                stale_rounds = 0
            if stale_rounds >= settings.patience:
                return
