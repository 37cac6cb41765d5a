"""Permutation importance: how far the error on held-out rows rises when one column is shuffled."""

from dataclasses import dataclass

import numpy as np

from learners.evaluation.intervals import Z_95
from learners.evaluation.procedures import Fitted
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, unwatched
from learners.tree.problem import Problem

_SHUFFLES = 5
_MOST_ROWS = 2000
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Importance:
    """By column of the schema. `margin` is half a 95% interval, over the rows."""

    rise: Floats
    margin: Floats


def permutation_importance(
    fitted: Fitted, tested: list[int], problem: Problem, rows: Ints, seed: int, progress: Progress = unwatched
) -> Importance:
    generator = np.random.default_rng(seed)
    rows = np.sort(generator.permutation(rows)[:_MOST_ROWS])
    cells, actual, target = problem.values[:, rows], problem.y[rows], problem.target
    shares = problem.weights_times(target.weight_by_class, rows)
    shares /= shares.sum()
    before = target.row_loss(actual, fitted.answer(problem.values, rows)[1])
    orders = np.concatenate([generator.permutation(len(rows)) for _ in range(_SHUFFLES)])
    rise, margin = np.zeros(len(cells)), np.zeros(len(cells))
    batch = _CELLS_AT_ONCE // (_SHUFFLES * cells.size) + 1
    for start in range(0, len(tested), batch):
        progress(start / len(tested))
        columns = tested[start : start + batch]
        shuffled = np.tile(cells, len(columns) * _SHUFFLES)
        for at, column in enumerate(columns):
            shuffled[column, at * len(orders) : (at + 1) * len(orders)] = cells[column, orders]
        predicted = fitted.answer(shuffled, np.arange(shuffled.shape[1]))[1]
        losses = target.row_loss(np.tile(actual, len(columns) * _SHUFFLES), predicted)
        gaps = losses.reshape(len(columns), _SHUFFLES, -1).mean(axis=1) - before
        rise[columns] = gaps @ shares
        margin[columns] = Z_95 * np.linalg.norm((gaps - rise[columns, None]) * shares, axis=1)
    return Importance(rise, margin)
