"""Following a recipe: from training rows to a tree of the size that it asks for."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learners.evaluation.cross_validation import grow_fold
from learners.evaluation.methods import Resampling
from learners.evaluation.partition import Partition, hold_out
from learners.evaluation.pricing import Pricing
from learners.evaluation.recipe import FULL, NESTED, Recipe
from learners.evaluation.resampling import Fold
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.criteria import BY_NAME
from learners.pruning.cuts import Pruned
from learners.pruning.node_statistics import NodeStatistics
from learners.pruning.settings import Pruning
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part, unwatched
from learners.tree.problem import Problem
from learners.tree.routing import outputs_for, predictions, route
from learners.tree.training_rows import TrainingRows

_NESTED_FOLDS = 5


@dataclass(frozen=True, eq=False)
class FittedTree:
    scored: ScoredTree
    pruned: Pruned
    choice: str = ""  # what was chosen from the data, if anything

    @property
    def leaves(self) -> int:
        return self.pruned.leaves

    def answer(self, values: Floats, rows: Ints) -> tuple[Floats, Floats | Ints]:
        tree = self.pruned.compact()
        reached = route(tree, values, rows, n_jobs=1)
        own = values[:, rows] if tree.fractional else values
        return outputs_for(tree, own, reached), predictions(tree, own, reached)


def bring_to_size(size: str | int, pricing: Pricing, pruned: Pruned, progress: Progress) -> FittedTree:
    """The second half of a recipe. `pricing` has the folds, if the criterion needs them."""
    if size == FULL:
        return FittedTree(pricing.scored, pruned)
    if size == NESTED:
        return _chosen_by_inner_folds(pricing.scored, pricing.settings.sequence_risk, progress)
    if not isinstance(size, str):
        return FittedTree(pricing.scored, pricing.with_leaves(pruned, size, progress))
    settings = pricing.settings
    chose_alpha = settings.criterion == "cost-complexity" and settings.alpha_rule != "manual"
    choice = f"α {pricing.alpha:.3g}" if chose_alpha and pricing.alpha is not None else ""
    return FittedTree(pricing.scored, pricing.prune(pruned, progress), choice)


@dataclass(frozen=True)
class TreeProcedure:
    """A recipe as a procedure that resampling can score."""

    recipe: Recipe

    @property
    def label(self) -> str:
        return self.recipe.label

    @property
    def trees(self) -> float:
        if self.recipe.size == NESTED:
            return 1 + _NESTED_FOLDS
        return 1 + self.recipe.folds if self.recipe.uses_folds else 1

    def fit(
        self,
        problem: Problem,
        rows: TrainingRows,
        seed: int,
        n_jobs: int | None,
        progress: Progress = unwatched,
    ) -> FittedTree:
        recipe = self.recipe
        growing, sizing = part(progress, 0, 1 / self.trees), part(progress, 1 / self.trees, 1)
        partition = Partition(rows.rows, rows.rows[:0], rows.rows[:0])
        if recipe.uses_validation:
            partition = hold_out(problem, rows.rows, recipe.validation_share, 0, seed)
            rows = rows.subset(np.isin(rows.rows, partition.training))
        scored = ScoredTree.grow(recipe, problem, partition, seed, n_jobs, growing, rows)
        folds = scored.cross_validate(recipe.pruning.sequence_risk, sizing) if recipe.uses_folds else None
        return bring_to_size(
            recipe.size, Pricing(scored, recipe.pruning, folds), Pruned.whole(scored.tree), sizing
        )


def _inner_errors(
    recipe: Recipe, risk: str, prunings: list[Pruning], alphas: Floats, fold: Fold, progress: Progress
) -> Floats:
    """The held-out error of each pruning, and then of each α."""
    sequence, _, held_out = grow_fold(fold, recipe, risk, progress)
    statistics = NodeStatistics.of(sequence.tree, recipe.growth, fold.problem)
    whole = Pruned.whole(sequence.tree)
    errors = [held_out.error(whole.best(BY_NAME[one.criterion](statistics, one).costs)) for one in prunings]
    return np.append(errors, held_out.errors_along(sequence)[sequence.steps_among(sequence.alphas, alphas)])


def _chosen_by_inner_folds(scored: ScoredTree, risk: str, progress: Progress) -> FittedTree:
    """The smallest of the best trees, over several criteria and every α."""
    whole, sequence = Pruned.whole(scored.tree), scored.sequence(risk)
    plan = replace(scored.plan, resampling=Resampling(folds=_NESTED_FOLDS, seed=scored.seed))
    if not plan.is_possible:
        return FittedTree(scored, whole, "unpruned")
    prunings = [Pruning(name) for name in ("mdl", "aic", "bic")]
    if not scored.tree.target.regression:
        prunings += [Pruning("pessimistic", omega=omega) for omega in (0.5, 1, 2)]
        prunings += [Pruning("c45", confidence=confidence) for confidence in (0.01, 0.05, 0.25)]
    work = partial(_inner_errors, scored.recipe, risk, prunings, sequence.typical_alphas)
    errors = np.mean(list(plan.run(work, scored.n_jobs, progress)), axis=0)
    trees = [Pricing(scored, pruning).prune(whole) for pruning in prunings]
    sizes = np.append([pruned.leaves for pruned in trees], sequence.leaves)
    best = int(np.where(errors <= errors.min() * (1 + 1e-9), sizes, np.inf).argmin())
    if best < len(prunings):
        return FittedTree(scored, trees[best], prunings[best].label)
    step = best - len(prunings)
    by_alpha = Pruning("cost-complexity").changed(alpha=float(sequence.alphas[step]))
    return FittedTree(scored, sequence.pruned(step), by_alpha.label if step else "unpruned")
