"""A grown tree with all that is known about it: its errors, its sequence, its folds and its costs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from learners.evaluation.cross_validation import CrossValidation, FoldCurve, fold_curve, smallest_within
from learners.evaluation.methods import Resampling
from learners.evaluation.partition import Partition
from learners.evaluation.resampling import Plan
from learners.evaluation.scorecard import Scorecard
from learners.pruning.criteria import BY_NAME, C45, Criterion
from learners.pruning.cuts import Pruned
from learners.pruning.node_statistics import NodeStatistics
from learners.pruning.raising import prune_with_raising
from learners.pruning.sequence import PruningSequence, weakest_link_sequence
from learners.pruning.settings import CRITERIA, Pruning
from learners.pruning.sizes import with_leaves
from learners.support.errors import Refusal
from learners.support.lazy import cached_property
from learners.support.progress import Progress, part, unwatched
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.problem import Problem
from learners.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class ScoredTree:
    """Everything here is worked out on first use and never changes, so threads can share it."""

    tree: Tree
    problem: Problem
    partition: Partition
    growth: Growth
    folds: int
    seed: int
    n_jobs: int | None = None
    variance: float | None = None  # a numeric target's noise, kept through edits so that costs compare
    as_grown: bool = True  # False once the tree has been edited
    # These depend on how trees are grown and not on this tree, so an edited tree inherits them.
    _folds: dict[str, CrossValidation | None] = field(default_factory=dict)
    _sequences: dict[str, PruningSequence] = field(default_factory=dict, init=False)
    _criteria: dict[str, tuple[object, Criterion]] = field(default_factory=dict, init=False)

    @cached_property
    def statistics(self) -> NodeStatistics:
        return NodeStatistics(self.tree, self.growth, len(self.problem.features), self.variance)

    @cached_property
    def training(self) -> Scorecard:
        return Scorecard(self.tree, self.problem, self.partition.training, trained_on=True)

    @cached_property
    def validation(self) -> Scorecard | None:
        rows = self.partition.validation
        return Scorecard(self.tree, self.problem, rows) if len(rows) else None

    @cached_property
    def test(self) -> Scorecard | None:
        rows = self.partition.test
        return Scorecard(self.tree, self.problem, rows) if len(rows) else None

    def with_tree(self, tree: Tree) -> "ScoredTree":
        if tree is self.tree:
            return self
        variance = self.statistics.variance if tree.target.regression else None
        return replace(self, tree=tree, variance=variance, as_grown=False)

    def sequence(self, risk: str) -> PruningSequence:
        if risk not in self._sequences:
            self._sequences[risk] = weakest_link_sequence(self.tree, self.statistics.risk(risk))
        return self._sequences[risk]

    def sequence_as_grown(self, risk: str, progress: Progress = unwatched) -> PruningSequence:
        """The sequence that the folds follow. An edited tree's α values would prune them to other sizes."""
        if self.as_grown:
            return self.sequence(risk)
        if folds := self._folds.get(risk):
            return folds.sequence
        tree = grow(self.problem, self.partition.training, self.growth, self.n_jobs, progress)
        return self.with_tree(tree).sequence(risk)

    @cached_property
    def copied_test_rows(self) -> int:
        """How many test rows are copies of other rows. A split made with copies kept together has none."""
        copies = self.problem.copies
        if copies is None:
            return 0
        return int(np.isin(copies[self.partition.test], copies[self.partition.unsealed]).sum())

    def needs_folds(self, risk: str) -> bool:
        return risk not in self._folds

    @cached_property
    def plan(self) -> Plan:
        """The curve's folds. With fewer training rows than folds, each row is one."""
        return Plan(self.problem, self.partition.training, Resampling(folds=self.folds, seed=self.seed))

    def run_folds(
        self,
        risk: str,
        progress: Progress = unwatched,
        arrived: Callable[[CrossValidation], object] | None = None,
    ) -> None:
        """`arrived` is given the result so far, after each fold."""
        if not self.needs_folds(risk):
            return
        folds = None
        if self.plan.is_possible:
            sequence = self.sequence_as_grown(risk, part(progress, 0, 0.05))
            work = partial(fold_curve, self.growth, risk)
            curves: tuple[FoldCurve, ...] = ()
            for curve in self.plan.run(work, self.n_jobs, part(progress, 0.05, 1)):
                curves += (curve,)
                folds = CrossValidation(curves, sequence)
                if arrived:
                    arrived(folds)
        self._folds[risk] = folds

    def cross_validation(self, risk: str) -> CrossValidation | None:
        """None until `run_folds` has finished, or if there are too few rows for folds."""
        return self._folds.get(risk)

    def criterion(self, name: str, settings: Pruning) -> Criterion:
        kind = BY_NAME[name]
        waits_for_folds = "alpha_rule" in kind.parameters and self.needs_folds(settings.risk)
        key = (waits_for_folds, *(getattr(settings, parameter) for parameter in kind.parameters))
        known = self._criteria.get(name)
        if known is None or known[0] != key:
            validation_loss = self.validation.node_loss if self.validation else None
            alpha = self._alpha(settings) if "alpha" in kind.parameters else None
            known = self._criteria[name] = key, kind(self.statistics, settings, validation_loss, alpha)
        return known[1]

    def criteria(self, settings: Pruning) -> Mapping[str, Criterion]:
        return {name: self.criterion(name, settings) for name in CRITERIA}

    def prune(
        self, pruned: Pruned, settings: Pruning, raising: bool = False, progress: Progress = unwatched
    ) -> Pruned:
        """Make every further cut that the chosen criterion suggests."""
        if settings.criterion == "cost-complexity" and settings.alpha_rule in ("cv", "one-se"):
            self.run_folds(settings.risk, progress)
            if self.cross_validation(settings.risk) is None:  # one row, so one leaf
                return pruned
        criterion = self.criterion(settings.criterion, settings)
        if criterion.obstacle:
            raise Refusal(
                f"{CRITERIA[settings.criterion].label} pruning does not apply. {criterion.obstacle}"
            )
        if not raising:
            return pruned.best(criterion.costs)
        if not isinstance(criterion, C45):
            raise Refusal("Subtree raising is part of C4.5's pruning, so it needs the criterion c45.")
        return prune_with_raising(pruned, self.problem, self.partition.training, criterion, progress)

    def with_leaves(self, pruned: Pruned, leaves: int, risk: str, progress: Progress = unwatched) -> Pruned:
        """Many subtrees of one size make the same number of errors. The purest of them is taken."""
        return with_leaves(
            pruned, self.statistics.risk(risk) + 1e-9 * self.statistics.risk("impurity"), leaves, progress
        )

    def _alpha(self, settings: Pruning) -> float | None:
        if settings.alpha_rule == "manual":
            return settings.alpha
        sequence, folds = self.sequence(settings.risk), self.cross_validation(settings.risk)
        if settings.alpha_rule == "validation" and self.validation:
            step = smallest_within(self.validation.errors_along(sequence))
        elif settings.alpha_rule != "validation" and folds:
            sequence, step = folds.sequence, folds.best_step(settings.alpha_rule == "one-se")
        else:
            return None
        typical = sequence.typical_alphas[step]
        return float(typical if np.isfinite(typical) else sequence.alphas[step] * (1 + 1e-6))
