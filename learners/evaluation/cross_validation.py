"""Cross-validated error along the weakest-link sequence.

Each fold grows its own tree on the other folds' rows. That tree is then pruned at the typical α of
each step of the main sequence. α is a rate per leaf, so it needs no scaling to the fold's size.
"""

from dataclasses import dataclass, replace

import numpy as np

from learners.evaluation.brier import by_brier, variance_along
from learners.evaluation.recipe import Recipe
from learners.evaluation.resampling import Fold
from learners.evaluation.scorecard import Scorecard
from learners.pruning.node_statistics import NodeStatistics
from learners.pruning.sequence import PruningSequence, weakest_link_sequence
from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.support.progress import Progress
from learners.tree.grow import grow
from learners.tree.newton import bins_suit, grow_on_bins
from learners.tree.tree import Tree

BINNED_FOLD_ROWS = 200_000  # from which a fold's tree is grown on bins
_TOP_NODES = 1000
NEAR_LOWEST = 0.01  # the most of the Brier score that is given up for a simpler tree
_GAIN_GIVEN_UP = 0.05


@dataclass(frozen=True, eq=False)
class FoldCurve:
    """One fold's tree, along its own sequence. Only the top of the tree itself is kept."""

    rows: int
    weight: float
    alphas: Floats
    leaves: Ints
    training: Floats
    held_out: Floats
    top: Tree
    variance: Floats  # see `variance_along`
    brier: "FoldCurve | None" = None  # the same by the Brier score, unless that is what this has


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Arrays are [fold, step of the main sequence]."""

    folds: tuple[FoldCurve, ...]
    sequence: PruningSequence
    grouped: bool = False  # whether rows come in groups, which makes them depend on each other

    @cached_property
    def brier(self) -> "CrossValidation":
        """With the Brier score in place of the error."""
        return replace(self, folds=tuple(fold.brier or fold for fold in self.folds))

    @cached_property
    def advising(self) -> "CrossValidation":
        """The Brier scores of the folds that train on over half as many rows as any.

        In time order the early folds have so few rows that they would favour far too small a tree.
        """
        folds = self.brier.folds
        most = max(fold.top.tally.rows[0] for fold in folds)
        return replace(self, folds=tuple(fold for fold in folds if fold.top.tally.rows[0] > most / 2))

    def _along(self, name: str) -> Floats:
        typical = self.sequence.typical_alphas
        return np.array(
            [getattr(fold, name)[PruningSequence.steps_among(fold.alphas, typical)] for fold in self.folds]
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
        return self.held_out.std(axis=0, ddof=int(len(self.folds) > 1))

    @cached_property
    def standard_error(self) -> Floats:
        return self.spread / np.sqrt(len(self.folds))

    @cached_property
    def good_steps(self) -> tuple[int, int]:
        """The largest and the smallest tree within one standard error of the lowest error."""
        return within_one_standard_error(self.error, self.standard_error)

    def best_step(self, one_standard_error: bool) -> int:
        return self.good_steps[1] if one_standard_error else smallest_within(self.error)

    @cached_property
    def margins(self) -> Floats:
        """At each step, the standard error of the Brier score's difference from the lowest.

        It is taken row by row, which is far narrower than the folds' spread, since hard rows are hard for
        every size. Rows in groups are not independent, so there the folds' own differences count too.
        """
        scores = self.advising
        folds = len(scores.folds)
        best = smallest_within(scores.error)
        variance = scores._along("variance").sum(axis=0) / sum(fold.weight for fold in scores.folds) ** 2
        of_the_mean = (scores.error - scores.error[best]) ** 2 / sum(fold.rows for fold in scores.folds)
        squares = np.maximum(np.abs(variance - variance[best]) - of_the_mean, 0)
        if self.grouped and folds > 1:
            between = (scores.held_out - scores.held_out[:, [best]]).var(axis=0, ddof=1) / folds
            squares = np.maximum(squares, between)
        return np.sqrt(squares)

    @cached_property
    def recommended_steps(self) -> tuple[int, int]:
        """The largest and the smallest tree whose Brier score is as good as the lowest.

        A standard error alone would allow too much on a small table, and nothing on a large one. So a score
        must be within 1% of the lowest, and then may differ by a standard error or by a twentieth of what the
        best tree gains. No tree at all is taken whenever the best is not a standard error better.
        """
        scores = self.advising.error
        lowest = scores.min()
        allowed = np.minimum(
            np.maximum(self.margins, _GAIN_GIVEN_UP * (scores[-1] - lowest)), NEAR_LOWEST * lowest
        )
        allowed[-1] = self.margins[-1]
        good = np.flatnonzero(scores <= lowest * (1 + 1e-9) + allowed)
        return int(good[0]), int(good[-1])


def smallest_within(errors: Floats) -> int:
    """The step with the smallest tree among those with the lowest error."""
    return int(np.flatnonzero(errors <= errors.min() + 1e-9 * abs(errors.min()))[-1])


def within_one_standard_error(errors: Floats, standard_errors: Floats) -> tuple[int, int]:
    """The first and the last step whose error is within one standard error of the lowest."""
    lowest = smallest_within(errors)
    good = np.flatnonzero(errors <= errors[lowest] + 1e-9 * abs(errors[lowest]) + standard_errors[lowest])
    return int(good[0]), int(good[-1])


def grow_fold(
    fold: Fold, recipe: Recipe, risk: str, progress: Progress
) -> tuple[PruningSequence, Scorecard, Scorecard]:
    """The fold's own tree: its sequence, and its scorecards on its training and held-out rows."""
    problem, rows = fold.problem, fold.training.rows
    growth = recipe.growth
    if len(rows) >= BINNED_FOLD_ROWS and bins_suit(problem, growth):
        tree = grow_on_bins(problem, fold.training, growth, progress)
    else:
        tree = grow(problem, fold.training, growth, 1, progress, omega=recipe.pruning.omega)
    sequence = weakest_link_sequence(tree, NodeStatistics.of(tree, growth, problem).risk(risk))
    return sequence, Scorecard(tree, problem, rows, trained_on=True), Scorecard(tree, problem, fold.tested)


def fold_curve(recipe: Recipe, risk: str, fold: Fold, progress: Progress) -> FoldCurve:
    sequence, training, held_out = grow_fold(fold, recipe, risk, progress)
    rows = sequence.tree.tally.rows
    least = np.partition(rows, -_TOP_NODES)[-_TOP_NODES] if len(rows) > _TOP_NODES else 0
    top = replace(sequence.tree.pruned(rows <= least))
    variance = variance_along(held_out, sequence)

    def curve(training: Scorecard, held_out: Scorecard) -> FoldCurve:
        return FoldCurve(
            len(held_out.rows),
            float(held_out.node_weight[0]),
            sequence.alphas,
            sequence.leaves,
            training.errors_along(sequence),
            held_out.errors_along(sequence),
            top,
            variance,
        )

    brier = None if top.target.regression else curve(by_brier(training), by_brier(held_out))
    return replace(curve(training, held_out), brier=brier)
