"""Why a tree's error is what it is, and what one fold's tree looks like."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from learners.evaluation.diagnosis import (
    QUICK_FOLDS,
    SHUFFLES,
    BiasVariance,
    LearningCurve,
    ShuffleCheck,
    bias_and_variance_by_size,
    learning_curve,
    shuffled_target_check,
)
from learners.evaluation.estimates import Estimate, seconds_for
from learners.evaluation.fitting import FittedTree, TreeProcedure
from learners.evaluation.recipe import Recipe
from learners.study.state import TreeState
from learners.support.progress import Progress, part, unwatched


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Its three parts arrive in this order."""

    state: TreeState
    recipe: Recipe
    learning: LearningCurve | None = None
    parts: BiasVariance | None = None
    chance: ShuffleCheck | None = None

    @property
    def seconds_needed(self) -> float:
        return seconds_for(self.state.plan(folds=QUICK_FOLDS), TreeProcedure(self.recipe)) * (SHUFFLES + 10)


def diagnose(found: Diagnosis, progress: Progress, arrived: Callable[[Diagnosis], object]) -> Diagnosis:
    """Fill in an empty diagnosis. `arrived` is given it as it stands, after each part."""
    state, procedure = found.state, TreeProcedure(found.recipe)
    plan = state.plan(folds=QUICK_FOLDS)
    found = replace(found, learning=learning_curve(plan, procedure, part(progress, 0, 0.1)))
    arrived(found)
    parts = bias_and_variance_by_size(
        state.problem, plan.rows, found.recipe, state.tree.leaves, state.base.seed, part(progress, 0.1, 0.3)
    )
    found = replace(found, parts=parts)
    arrived(found)
    return replace(found, chance=shuffled_target_check(plan, procedure, part(progress, 0.3, 1)))


def fold_state(state: TreeState, found: Estimate, number: int, progress: Progress = unwatched) -> TreeState:
    """One fold's tree, grown again, with the rows that it was tested on as its validation rows."""
    fold = found.plan.fold(number)
    fitted = found.procedure.fit(fold.problem, fold.training, fold.seed, None, progress)
    assert isinstance(fitted, FittedTree)
    partition = replace(fitted.scored.partition, validation=fold.tested)
    scored = replace(fitted.scored, tree=fitted.pruned.tree, partition=partition)
    return TreeState(f"Fold {number + 1}", state.dataset, state.setup, scored, fitted.pruned.cuts)
