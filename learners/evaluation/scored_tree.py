"""A tree with the rows that it is scored on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from learners.evaluation.brier import by_brier
from learners.evaluation.cross_validation import CrossValidation, fold_curve
from learners.evaluation.methods import Resampling
from learners.evaluation.partition import Partition
from learners.evaluation.recipe import Recipe
from learners.evaluation.resampling import Plan
from learners.evaluation.scorecard import Scorecard
from learners.pruning.breaks import Break, breaks_in
from learners.pruning.criteria import BY_NAME, Criterion
from learners.pruning.cuts import Pruned
from learners.pruning.node_statistics import NodeStatistics
from learners.pruning.sequence import PruningSequence, weakest_link_sequence
from learners.pruning.settings import Pruning
from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.support.progress import Progress, part, unwatched
from learners.tree.directions import UNBOUNDED, Bounds, Directions
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.kernel_inputs import smallest_leaf
from learners.tree.problem import Problem
from learners.tree.training_rows import TrainingRows
from learners.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class ScoredTree:
    """A tree, its rows, and all that follows from those alone. That is worked out on first use."""

    tree: Tree
    problem: Problem
    partition: Partition  # one object for all the trees that come from one growing
    recipe: Recipe  # as it was at that growing
    seed: int
    n_jobs: int | None = None
    variance: float | None = None  # a numeric target's noise, kept through edits so that costs compare
    as_grown: bool = True  # False once its splits have been edited
    routed_like: "ScoredTree | None" = None  # a tree with the same splits, whose routing is shared

    @classmethod
    def grow(
        cls,
        recipe: Recipe,
        problem: Problem,
        partition: Partition,
        seed: int,
        n_jobs: int | None = None,
        progress: Progress = unwatched,
        rows: TrainingRows | None = None,
    ) -> "ScoredTree":
        """Grow a tree on the partition's training rows. `rows` are those, if they are a fold's."""
        training = partition.training if rows is None else rows
        tree = grow(problem, training, recipe.growth, n_jobs, progress, omega=recipe.pruning.omega)
        return cls(tree, problem, partition, recipe, seed, n_jobs)

    def grow_branch(
        self, rows: Ints, shares: Floats, progress: Progress = unwatched, bounds: Bounds = UNBOUNDED
    ) -> Tree:
        """A tree grown in the same way on some of the training rows."""
        omega, training = self.recipe.pruning.omega, self.partition.training
        return grow(
            self.problem, rows, self.growth, self.n_jobs, progress, shares,
            omega=omega, training=training, bounds=bounds,
        )  # fmt: skip

    def regrown_at(self, node: int, progress: Progress = unwatched) -> Tree:
        """The branch that grows afresh from this node's rows, within the columns' directions."""
        bounds = tuple(self.directions.bounds(self.tree, self.problem.schema, np.array([node]))[0])
        return self.grow_branch(*self.training.rows_at(node), progress, bounds)

    @cached_property
    def directions(self) -> Directions:
        return Directions.of(self.problem, self.growth, self.partition.training)

    def breaks(self, pruned: Pruned) -> list[Break]:
        """Where this tree, or one made from it by an edit, goes against a column's direction."""
        return breaks_in(pruned, self.problem.schema, self.directions)

    @property
    def growth(self) -> Growth:
        return self.recipe.growth

    @cached_property
    def smallest_leaf(self) -> int:
        """The fewest rows that growing allowed in a leaf."""
        return smallest_leaf(self.problem, self.partition.training, self.growth)

    @cached_property
    def statistics(self) -> NodeStatistics:
        return NodeStatistics.of(self.tree, self.growth, self.problem, self.variance)

    def _scorecard(self, role: str) -> Scorecard:
        shared = getattr(self.routed_like, role, None)
        return Scorecard(self.tree, self.problem, getattr(self.partition, role), role == "training", shared)

    @cached_property
    def training(self) -> Scorecard:
        return self._scorecard("training")

    @cached_property
    def validation(self) -> Scorecard | None:
        return self._scorecard("validation") if len(self.partition.validation) else None

    @cached_property
    def test(self) -> Scorecard | None:
        return self._scorecard("test") if len(self.partition.test) else None

    @cached_property
    def training_brier(self) -> Scorecard:
        return by_brier(self.training)

    @cached_property
    def validation_brier(self) -> Scorecard | None:
        return by_brier(self.validation) if self.validation else None

    @cached_property
    def copied_test_rows(self) -> int:
        """How many test rows are copies of other rows. A split made with copies kept together has none."""
        copies = self.problem.copies
        if copies is None:
            return 0
        return int(np.isin(copies[self.partition.test], copies[self.partition.unsealed]).sum())

    def with_tree(self, tree: Tree) -> "ScoredTree":
        if tree is self.tree:
            return self
        variance = self.statistics.variance if tree.target.regression else None
        return replace(self, tree=tree, variance=variance, as_grown=False, routed_like=None)

    def with_overrides(self, overrides: Mapping[int, float]) -> "ScoredTree":
        """The same splits, with these nodes predicting other classes."""
        return self._overridden(tuple(overrides.items())) if overrides else self

    @cached_property
    def _overridden(self) -> Callable[[tuple[tuple[int, float], ...]], "ScoredTree"]:
        def overridden(overrides: tuple[tuple[int, float], ...]) -> ScoredTree:
            tree = replace(self.tree, overrides=dict(overrides))
            return replace(self, tree=tree, as_grown=False, routed_like=self)

        return lru_cache(maxsize=1)(overridden)

    @cached_property
    def sequence(self) -> Callable[[str], PruningSequence]:
        """Gives the weakest-link sequence for a risk."""
        tree, statistics = self.tree, self.statistics
        return lru_cache(lambda risk: weakest_link_sequence(tree, statistics.risk(risk)))

    @cached_property
    def criterion(self) -> Callable[[str, Pruning, float | None], Criterion]:
        """Gives a criterion from its name, its settings and α. `Pricing` chooses those."""
        statistics, validation = self.statistics, self.validation

        def criterion(name: str, settings: Pruning, alpha: float | None) -> Criterion:
            return BY_NAME[name](statistics, settings, validation.node_loss if validation else None, alpha)

        return lru_cache(maxsize=len(BY_NAME) + 2)(criterion)

    @cached_property
    def plan(self) -> Plan:
        """The curve's folds. With fewer training rows than folds, each row is one."""
        return Plan(
            self.problem, self.partition.training, Resampling(folds=self.recipe.folds, seed=self.seed)
        )

    def sequence_as_grown(self, risk: str, progress: Progress = unwatched) -> PruningSequence:
        """The sequence that the folds follow. An edited tree's α values would prune them to other sizes."""
        if self.as_grown:
            return self.sequence(risk)
        again = ScoredTree.grow(self.recipe, self.problem, self.partition, self.seed, self.n_jobs, progress)
        return again.sequence(risk)

    def cross_validate(
        self,
        risk: str,
        progress: Progress = unwatched,
        arrived: Callable[[CrossValidation], object] | None = None,
    ) -> CrossValidation | None:
        """None if there are too few rows for folds. `arrived` is given the result so far, after each."""
        if not self.plan.is_possible:
            return None
        sequence = self.sequence_as_grown(risk, part(progress, 0, 0.05))
        work = partial(fold_curve, self.recipe, risk)
        folds = CrossValidation((), sequence, grouped=self.problem.groups is not None)
        for curve in self.plan.run(work, self.n_jobs, part(progress, 0.05, 1)):
            folds = replace(folds, folds=(*folds.folds, curve))
            if arrived:
                arrived(folds)
        return folds
