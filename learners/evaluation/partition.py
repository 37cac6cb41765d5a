"""Seeded division of rows into training, validation and test rows.

It is stratified, unless the problem has groups, which stay whole, or times, which stay in order.
Copies of a row always stay together.
"""

from dataclasses import dataclass

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.tree.problem import Problem


@dataclass(frozen=True, eq=False)
class Partition:
    training: Ints
    validation: Ints
    test: Ints

    @property
    def unsealed(self) -> Ints:
        return np.sort(np.concatenate((self.training, self.validation)))


def originals(problem: Problem, rows: Ints) -> tuple[Ints, Ints | slice]:
    """One row for each set of copies, and an index that takes each of the rows to its own among those."""
    if problem.copies is None:
        return rows, slice(None)
    _, first, member = np.unique(problem.copies[rows], return_index=True, return_inverse=True)
    return rows[first], member


def shuffled(problem: Problem, rows: Ints, seed: int, stratified: bool = True) -> Ints:
    """Positions in `rows`, grouped by class or in order of the numeric target, and otherwise at random."""
    order = np.random.default_rng(seed).permutation(len(rows))
    if not stratified:
        return order
    y = problem.y[rows[order]]
    if problem.target.regression:  # ten bands, so that the seed still matters
        y = np.searchsorted(np.quantile(y, np.linspace(0.1, 0.9, 9)), y).astype(np.float64)
    return order[np.argsort(y.astype(np.uint16), kind="stable")]


def block_positions(problem: Problem, rows: Ints, seed: int) -> Floats | None:
    """Where each row's group or time lies, from 0 to 1, with groups in random order. None with neither."""
    keys = problem.groups if problem.times is None else problem.times
    if keys is None:
        return None
    single, member = originals(problem, rows)
    block = np.unique(keys[single], return_inverse=True, equal_nan=False)[1][member]
    sizes = np.bincount(block)
    order = (
        np.random.default_rng(seed).permutation(len(sizes))
        if problem.times is None
        else np.arange(len(sizes))
    )
    middles = np.empty(len(sizes))
    middles[order] = (np.cumsum(sizes[order]) - sizes[order] / 2) / len(rows)
    return middles[block]


def _take_share(problem: Problem, rows: Ints, share: float, seed: int) -> tuple[Ints, Ints]:
    """The rows kept and the rows taken. When stratified, every class keeps a row."""
    if share == 0:
        return rows, rows[:0]
    if (positions := block_positions(problem, rows, seed)) is not None:
        if positions.min() == positions.max():
            raise Refusal("Too few groups or times are left to hold any rows out. Hold out less, or nothing.")
        is_taken = (positions >= min(1 - share, positions.max())) & (positions > positions.min())
        return rows[~is_taken], rows[is_taken]
    single, member = originals(problem, rows)
    order = shuffled(problem, single, seed)
    taken = np.diff(np.floor(np.arange(len(single) + 1) * share + 0.5)) > 0
    classes = np.zeros(len(single)) if problem.target.regression else problem.y[single[order]]
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    taken[starts[np.logical_and.reduceat(taken, starts)]] = False
    is_taken = np.empty(len(single), np.bool_)
    is_taken[order] = taken
    is_taken = is_taken[member]
    return rows[~is_taken], rows[is_taken]


def hold_out(problem: Problem, rows: Ints, validation: float, test: float, seed: int) -> Partition:
    """The test rows are drawn first, so a change of the validation share leaves them sealed."""
    rest, test_rows = _take_share(problem, rows, test, seed)
    training, validation_rows = _take_share(problem, rest, validation / (1 - test), seed)
    return Partition(training, validation_rows, test_rows)
