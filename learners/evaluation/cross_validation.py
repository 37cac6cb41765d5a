"""Cross-validated error along the weakest-link sequence.

Each fold grows its own tree on the other folds' rows. That tree is then pruned at the typical α of
each step of the main sequence. α is a rate per leaf, so it needs no scaling to the fold's size.
"""

from dataclasses import dataclass

import numpy as np

from learners.arrays import Floats, Ints
from learners.evaluation.partition import deal_folds
from learners.evaluation.scorecard import Scorecard
from learners.lazy import cached_property
from learners.progress import Progress, unwatched
from learners.pruning.basis import Basis
from learners.pruning.sequence import Sequence, weakest_link_sequence
from learners.threads import thread_count
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.presort import SortedRows, presort
from learners.tree.problem import Problem


@dataclass(frozen=True, eq=False)
class FoldCurve:
    """One fold's tree, along its own sequence. The tree itself is not kept."""

    rows: int
    weight: float
    alphas: Floats
    leaves: Ints
    training: Floats
    held_out: Floats


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Arrays are [fold, step of the main sequence]."""

    folds: tuple[FoldCurve, ...]
    sequence: Sequence

    def _along(self, name: str) -> Floats:
        typical = self.sequence.typical_alphas
        return np.array(
            [getattr(fold, name)[Sequence.steps_among(fold.alphas, typical)] for fold in self.folds]
        )

    @cached_property
    def leaves(self) -> Floats:
        return self._along("leaves")

    @cached_property
    def training(self) -> Floats:
        return self._along("training")

    @cached_property
    def held_out(self) -> Floats:
        return self._along("held_out")

    @cached_property
    def error(self) -> Floats:
        return np.average(self.held_out, axis=0, weights=[fold.weight for fold in self.folds])

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation between folds."""
        return self.held_out.std(axis=0, ddof=1)

    @cached_property
    def standard_error(self) -> Floats:
        return self.spread / np.sqrt(len(self.folds))

    def best_step(self, one_standard_error: bool) -> int:
        allowance = self.standard_error[smallest_within(self.error)] if one_standard_error else 0.0
        return smallest_within(self.error, allowance)


def smallest_within(errors: Floats, allowance: float = 0.0) -> int:
    """The step with the smallest tree whose error is within the allowance of the lowest."""
    return int(np.flatnonzero(errors <= errors.min() + 1e-9 * abs(errors.min()) + allowance)[-1])


def _fold_curve(
    problem: Problem, everything: SortedRows, held: np.ndarray, growth: Growth, risk: str, progress: Progress
) -> FoldCurve:
    tree = grow(problem, everything.subset(~held), growth, 1, progress)
    sequence = weakest_link_sequence(tree, Basis(tree, growth, len(problem.features)).risk(risk))
    training = Scorecard(tree, problem, everything.rows[~held], trained_on=True)
    held_out = Scorecard(tree, problem, everything.rows[held])
    return FoldCurve(
        len(held_out.rows),
        float(held_out.node_weight[0]),
        sequence.alphas,
        sequence.leaves,
        training.errors_along(sequence),
        held_out.errors_along(sequence),
    )


def fold_curves(
    problem: Problem,
    rows: Ints,
    growth: Growth,
    risk: str,
    folds: int,
    seed: int,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
) -> tuple[FoldCurve, ...]:
    """With fewer rows than folds, each row is a fold. One row gives none."""
    from joblib import Parallel, delayed

    folds = min(folds, len(rows))
    if folds < 2:
        return ()
    everything, fold_of = (
        presort(problem, rows, n_jobs, lambda _: progress(0)),
        deal_folds(problem, rows, folds, seed),
    )
    done = np.zeros(folds)

    def progress_of(fold: int) -> Progress:
        def report(share: float) -> None:
            done[fold] = share
            progress(float(done.mean()))

        return report

    parallel = Parallel(n_jobs=thread_count(n_jobs, everything.entries.size), prefer="threads")
    work = delayed(_fold_curve)
    return tuple(
        parallel(work(problem, everything, fold_of == f, growth, risk, progress_of(f)) for f in range(folds))
    )
