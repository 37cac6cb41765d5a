"""AdaBoost: each tree is grown with more weight on the rows that the earlier ones got wrong."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learners.ensembles.committee import Member
from learners.ensembles.forests import member_seeds
from learners.ensembles.settings import Ensembling
from learners.support.errors import Refusal
from learners.support.progress import Progress, part
from learners.tree.grow import grow
from learners.tree.growth import Randomization
from learners.tree.packing import pack
from learners.tree.problem import Problem
from learners.tree.routing import route
from learners.tree.training_rows import TrainingRows

_TINY = 1e-12


def adaboost_members(
    problem: Problem,
    rows: TrainingRows,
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
    ordered, growth = rows.sorted(part(progress, 0, 0)), settings.growth
    max_features = settings.features_of(len(problem.features), regression=False)
    for done, tree_seed in enumerate(member_seeds(seed, settings.members)):
        weights = np.maximum(weights / weights.sum(), _TINY / len(weights))
        row_weights[rows.rows] = weights
        reweighted = replace(problem, target=plain, row_weights=row_weights)
        stage = part(progress, done / settings.members, (done + 1) / settings.members)
        own = ordered if growth.max_depth == 1 else ordered.copy()  # only a deeper tree uses them up
        tree = grow(
            reweighted, own, growth, n_jobs, stage, randomization=Randomization(tree_seed, max_features)
        )
        wrong = tree.prediction[route(tree, problem.values, rows.rows, n_jobs)] != y
        error = float(weights @ wrong)
        if error == 0 or error >= 1 - 1 / n_classes - _TINY:
            if error == 0 or done == 0:
                yield Member(pack(tree))
            return
        alpha = settings.rate * float(np.log((1 - error) / error * (n_classes - 1)))
        yield Member(pack(tree), alpha)
        weights[~wrong] *= np.exp(-alpha)
