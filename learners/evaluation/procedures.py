"""Procedures: ways of getting from training rows to a model. Resampling scores a procedure, not a tree."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

import numpy as np

from learners.evaluation.cross_validation import grow_fold
from learners.evaluation.partition import hold_out
from learners.evaluation.resampling import Fold
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.criteria import BY_NAME
from learners.pruning.cuts import Pruned
from learners.pruning.node_statistics import NodeStatistics
from learners.pruning.sequence import PruningSequence
from learners.pruning.settings import CRITERIA, Pruning
from learners.pruning.sizes import NoSuchSize
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part, unwatched
from learners.support.wording import counted
from learners.tree.grow import grow
from learners.tree.growth import ALGORITHMS, Growth
from learners.tree.presort import SortedRows
from learners.tree.problem import Problem
from learners.tree.routing import outputs_for, predictions, route

_INNER_FOLDS = 5


class Fitted(Protocol):
    @property
    def leaves(self) -> int | None: ...

    @property
    def choice(self) -> str:
        """What was chosen from the data, if anything."""

    def answer(self, values: Floats, rows: Ints) -> tuple[Floats, Floats | Ints]:
        """These rows' outputs and predictions."""


class Procedure(Protocol):
    @property
    def label(self) -> str: ...

    @property
    def trees(self) -> float:
        """About how many full trees one fit costs."""

    def fit(
        self, problem: Problem, rows: SortedRows, seed: int, n_jobs: int | None, progress: Progress
    ) -> Fitted: ...


@dataclass(frozen=True, eq=False)
class FittedTree:
    scored: ScoredTree
    pruned: Pruned
    choice: str = ""

    @property
    def leaves(self) -> int:
        return self.pruned.leaves

    def answer(self, values: Floats, rows: Ints) -> tuple[Floats, Floats | Ints]:
        tree = self.pruned.compact()
        reached = route(tree, values, rows, n_jobs=1)
        own = values[:, rows] if tree.fractional else values
        return outputs_for(tree, own, reached), predictions(tree, own, reached)


def describe(pruning: Pruning | None) -> str:
    if pruning is None:
        return "unpruned"
    parameters = {"pessimistic": f", Ω {pruning.omega:g}", "c45": f", CF {pruning.confidence:g}"}
    if pruning.alpha_rule == "manual":
        parameters["cost-complexity"] = f", α {pruning.alpha:.3g}"
    return CRITERIA[pruning.criterion].label + parameters.get(pruning.criterion, "")


@dataclass(frozen=True)
class TreeProcedure:
    growth: Growth = field(default_factory=Growth)
    pruning: Pruning | None = None
    raising: bool = False
    leaves: int | None = None  # overrides the pruning; the nearest smaller size if there is no such tree
    risk: str = "error"
    folds: int = 10  # for choosing α
    validation: float = 0.25  # of its own rows, held back if the pruning needs validation rows

    @property
    def label(self) -> str:
        how = describe(self.pruning) if self.leaves is None else counted(self.leaves, "leaf")
        return f"{ALGORITHMS[self.growth.algorithm].label}, {how}" + (", raising" if self.raising else "")

    def _alpha_rule(self) -> str | None:
        by_alpha = self.leaves is None and self.pruning and self.pruning.criterion == "cost-complexity"
        return self.pruning.alpha_rule if self.pruning and by_alpha else None

    @property
    def holds_rows_out(self) -> bool:
        by_validation = self.leaves is None and self.pruning is not None and self.pruning.uses_validation
        return by_validation or self.trees > 1

    @property
    def trees(self) -> float:
        return 1 + self.folds * (self._alpha_rule() in ("cv", "one-se"))

    def grow(
        self,
        problem: Problem,
        rows: SortedRows,
        seed: int,
        n_jobs: int | None,
        progress: Progress = unwatched,
    ) -> ScoredTree:
        by_error = self.leaves is None and self.pruning and self.pruning.criterion == "reduced-error"
        guided = by_error or self._alpha_rule() == "validation"
        partition = hold_out(problem, rows.rows, self.validation if guided else 0, 0, seed)
        training = rows.subset(np.isin(rows.rows, partition.training)) if guided else rows
        tree = grow(problem, training, self.growth, n_jobs, progress, omega=self.growth.omega)
        return ScoredTree(tree, problem, partition, self.growth, self.folds, seed, n_jobs)

    def fit(
        self,
        problem: Problem,
        rows: SortedRows,
        seed: int,
        n_jobs: int | None,
        progress: Progress = unwatched,
    ) -> FittedTree:
        scored = self.grow(problem, rows, seed, n_jobs, part(progress, 0, 1 / self.trees))
        pruned, rest = Pruned.whole(scored.tree), part(progress, 1 / self.trees, 1)
        if self.leaves is not None:
            try:
                pruned = scored.with_leaves(pruned, min(self.leaves, scored.tree.leaves), self.risk, rest)
            except NoSuchSize as gap:
                pruned = scored.with_leaves(pruned, gap.smaller, self.risk, rest)
        elif self.pruning:
            pruned = scored.prune(pruned, self.pruning, self.raising, rest)
        chosen = self.pruning and self._alpha_rule() not in (None, "manual")
        alpha = scored.criterion("cost-complexity", self.pruning).alpha if self.pruning and chosen else None
        return FittedTree(scored, pruned, "" if alpha is None else f"α {alpha:.3g}")


def _inner_errors(
    growth: Growth, risk: str, rivals: list[Pruning], alphas: Floats, fold: Fold, progress: Progress
) -> Floats:
    sequence, _, held_out = grow_fold(fold, growth, risk, progress)
    statistics = NodeStatistics(sequence.tree, growth, len(fold.problem.features))
    whole = Pruned.whole(sequence.tree)
    errors = [
        held_out.error(whole.best(BY_NAME[rival.criterion](statistics, rival).costs)) for rival in rivals
    ]
    return np.append(
        errors, held_out.errors_along(sequence)[PruningSequence.steps_among(sequence.alphas, alphas)]
    )


@dataclass(frozen=True)
class NestedProcedure:
    """Inner folds choose the pruning method and its parameter."""

    growth: Growth = field(default_factory=Growth)
    risk: str = "error"
    trees: float = 1 + _INNER_FOLDS

    @property
    def label(self) -> str:
        return f"{ALGORITHMS[self.growth.algorithm].label}, pruning chosen by inner folds"

    def fit(
        self,
        problem: Problem,
        rows: SortedRows,
        seed: int,
        n_jobs: int | None,
        progress: Progress = unwatched,
    ) -> FittedTree:
        plain = TreeProcedure(self.growth, folds=_INNER_FOLDS)
        scored = plain.grow(problem, rows, seed, n_jobs, part(progress, 0, 1 / self.trees))
        whole, sequence = Pruned.whole(scored.tree), scored.sequence(self.risk)
        if not scored.plan.is_possible:
            return FittedTree(scored, whole, describe(None))
        rivals = [Pruning(name) for name in ("mdl", "aic", "bic")]
        if not problem.target.regression:
            rivals += [Pruning("pessimistic", omega=omega) for omega in (0.5, 1, 2)]
            rivals += [Pruning("c45", confidence=confidence) for confidence in (0.01, 0.05, 0.25)]
        work = partial(_inner_errors, self.growth, self.risk, rivals, sequence.typical_alphas)
        errors = np.mean(list(scored.plan.run(work, n_jobs, part(progress, 1 / self.trees, 1))), axis=0)
        prunings = [scored.prune(whole, rival) for rival in rivals]
        sizes = np.append([pruned.leaves for pruned in prunings], sequence.leaves)
        best = int(np.where(errors <= errors.min() * (1 + 1e-9), sizes, np.inf).argmin())
        if best < len(rivals):
            return FittedTree(scored, prunings[best], describe(rivals[best]))
        step = best - len(rivals)
        by_alpha = replace(
            Pruning("cost-complexity", alpha_rule="manual"), alpha=float(sequence.alphas[step])
        )
        return FittedTree(scored, sequence.pruned(step), describe(by_alpha if step else None))
