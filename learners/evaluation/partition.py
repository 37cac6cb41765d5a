"""Seeded, stratified division of rows: into training, validation and test rows, and into folds."""

from dataclasses import dataclass

import numpy as np

from learners.arrays import Ints
from learners.tree.problem import Problem


@dataclass(frozen=True, eq=False)
class Partition:
    training: Ints
    validation: Ints
    test: Ints


def _shuffled_by_answer(problem: Problem, rows: Ints, seed: int) -> Ints:
    """Positions in `rows`, grouped by class or in order of the numeric target, and otherwise at random."""
    generator = np.random.default_rng(seed)
    shuffled = generator.permutation(len(rows))
    answers = problem.answers[rows[shuffled]]
    if problem.target.regression:  # ten bands, so that the seed still matters
        answers = np.searchsorted(np.quantile(answers, np.linspace(0.1, 0.9, 9)), answers)
    return shuffled[np.argsort(answers.astype(np.uint16), kind="stable")]


def _take_share(problem: Problem, rows: Ints, share: float, seed: int) -> tuple[Ints, Ints]:
    """The rows kept and the rows taken. Every class keeps a row."""
    if share == 0:
        return rows, rows[:0]
    order = _shuffled_by_answer(problem, rows, seed)
    taken = np.diff(np.floor(np.arange(len(rows) + 1) * share + 0.5)) > 0
    groups = np.zeros(len(rows)) if problem.target.regression else problem.answers[rows[order]]
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    taken[starts[np.logical_and.reduceat(taken, starts)]] = False
    is_taken = np.empty(len(rows), np.bool_)
    is_taken[order] = taken
    return rows[~is_taken], rows[is_taken]


def hold_out(problem: Problem, rows: Ints, validation: float, test: float, seed: int) -> Partition:
    """The test rows are drawn first, so a change of the validation share leaves them sealed."""
    rest, test_rows = _take_share(problem, rows, test, seed)
    training, validation_rows = _take_share(problem, rest, validation / (1 - test), seed)
    return Partition(training, validation_rows, test_rows)


def deal_folds(problem: Problem, rows: Ints, folds: int, seed: int) -> Ints:
    """Each row's fold. Rows are dealt like cards, so a class of any size is spread as evenly as it can be."""
    fold = np.empty(len(rows), np.int64)
    fold[_shuffled_by_answer(problem, rows, seed)] = np.arange(len(rows)) % folds
    return fold
