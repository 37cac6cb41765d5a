"""Growing a tree.

Each column is sorted once (presort). The kernel then takes a node, scans every column for its best split,
and deals the node's rows to the children in sorted order, so that nothing is sorted again. It returns every
few milliseconds, and the scheduler hands the waiting nodes to threads. Then the nodes are put in preorder,
each threshold is placed between the two values that it parts, and the remaining stopping rules are applied.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched
from learners.support.threads import thread_count
from learners.tree.assembling import Assembler
from learners.tree.chaid import grow_chaid
from learners.tree.directed import grow_directed
from learners.tree.directions import UNBOUNDED, Bounds, Directions
from learners.tree.growth import Growth, Randomization
from learners.tree.kernel_inputs import most_branches, set_up_kernel
from learners.tree.kernels import buffers
from learners.tree.limits import TreeTooLarge
from learners.tree.presort import SortedRows, presort
from learners.tree.problem import Problem
from learners.tree.routing import cells_of
from learners.tree.scheduler import grow_pieces, root_of
from learners.tree.stopping import apply_stopping_rules
from learners.tree.training_rows import TrainingRows
from learners.tree.tree import Tree


def grow(
    problem: Problem,
    rows: Ints | SortedRows | TrainingRows,
    growth: Growth,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
    shares: Floats | None = None,
    randomization: Randomization | None = None,
    omega: float = 0.5,
    training: Ints | None = None,
    bounds: Bounds = UNBOUNDED,
) -> Tree:
    """Grow a tree on these rows, which all weigh more than 0. SortedRows are used up.

    `shares` says how much of each row there is: a part of a fractional row, or a bootstrap's copies.
    `omega` is the pessimistic cost of a leaf, for the rule `min_pessimistic_gain`.
    To grow one branch of a tree, give that tree's rows as `training`, since some settings scale with them,
    and the `bounds` that the directions put on the branch.
    """
    own_rows = rows if isinstance(rows, np.ndarray) else rows.rows
    training = own_rows if training is None else training
    if not len(own_rows):
        raise Refusal("There are no training rows to grow a tree on.")
    growth.criterion_for(problem.target.regression)
    if growth.algorithm == "chaid":
        return grow_chaid(problem, own_rows, growth, training, n_jobs, progress, omega, bounds)
    grow_with = partial(
        _grow, problem, n_jobs=n_jobs, progress=progress, shares=shares, randomization=randomization,
        omega=omega, training=training, bounds=bounds,
    )  # fmt: skip
    try:
        return grow_with(rows, growth)
    except TreeTooLarge:
        if growth.max_leaves is None:
            raise
    # The best-first tree is usually cut from the whole one. It can also be cut from the top part in which
    # every split reaches some gain, if that has enough leaves: best-first takes those splits before others.
    ordered = presort(problem, own_rows, n_jobs)
    for least_gain in _falling_gains(problem, own_rows, growth.min_gain):
        top = grow_with(ordered.copy(), replace(growth, min_gain=least_gain))
        if top.leaves == growth.max_leaves:
            return replace(
                top, stop=np.where(top.stop == buffers.TOO_LITTLE_GAIN, buffers.ENOUGH_LEAVES, top.stop)
            )
    return top


def _falling_gains(problem: Problem, rows: Ints, least: float) -> list[float]:
    """Minimum gains from about the root's impurity down to the least, which is the last."""
    impurity = float(problem.y[rows].var()) if problem.target.regression else 1.0
    gains = impurity / 2.0 ** np.arange(1, len(rows).bit_length() + 4)
    return [*gains[gains > least].tolist(), least]


def _grow(
    problem: Problem,
    rows: Ints | SortedRows | TrainingRows,
    growth: Growth,
    n_jobs: int | None,
    progress: Progress,
    shares: Floats | None,
    randomization: Randomization | None,
    omega: float,
    training: Ints,
    bounds: Bounds,
) -> Tree:
    cells = cells_of(problem.values) if randomization and randomization.random_splits else None
    if isinstance(rows, TrainingRows):
        rows = rows.sorted(part(progress, 0, 0.2))
    elif not isinstance(rows, SortedRows) and cells:
        rows = SortedRows(rows, np.empty((len(problem.features), 0), np.int64))
    elif not isinstance(rows, SortedRows):
        rows = presort(problem, rows, n_jobs, part(progress, 0, 0.2))
    space, params, mean_weight = set_up_kernel(problem, rows, growth, shares, training, randomization)
    assemble = Assembler(
        problem, growth, params, mean_weight, rows.rows if params.c45 else training, bool(cells)
    )
    threads, progress = thread_count(n_jobs, rows.entries.size), part(progress, 0.2, 1)
    if params.directed:
        directions = Directions.of(problem, growth, training)
        grown = grow_directed(space, assemble, directions, bounds, threads, progress)
    else:
        grown = grow_pieces(
            space, params, root_of(space, params), most_branches(problem), threads, progress, cells
        )
    del space, rows  # they are as large as the table
    tree, _, gain, p_values = assemble(grown)
    return apply_stopping_rules(tree, growth, omega, gain, p_values)
