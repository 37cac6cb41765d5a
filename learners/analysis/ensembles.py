"""Ensembles beside the analyst's tree: what the tree gives up, and what it overlooks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from learners.ensembles.committee import Committee
from learners.ensembles.importance import Importance, permutation_importance
from learners.ensembles.neighbours import NeighboursProcedure
from learners.ensembles.procedures import EnsembleProcedure
from learners.ensembles.settings import Ensembling
from learners.evaluation.diagnosis import bias_and_variance
from learners.evaluation.estimates import Estimate
from learners.evaluation.fitting import FittedTree, TreeProcedure
from learners.evaluation.procedures import Procedure
from learners.evaluation.recipe import Recipe
from learners.evaluation.resampling import Plan
from learners.pruning.cuts import Pruned
from learners.pruning.refitting import refit
from learners.study.ensembles import FittedEnsemble, fit_ensemble
from learners.study.state import TreeState
from learners.support.arrays import Floats
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched
from learners.workflow import Comparison, compare

QUICK_SAMPLES, QUICK_MEMBERS = 12, 30  # for bias and variance, which refit each learner many times
_TREES_A_REPORT = 10


def member_state(fitted: FittedEnsemble, number: int) -> TreeState:
    """One member as a tree in its own right, with its tests counted on the plain training rows.

    A boosted tree predicts what was left of the error. Its tests are shown, with the target's own answers.
    """
    committee, scored = fitted.ensemble, fitted.state.scored
    if not isinstance(committee, Committee) or not 0 <= number < len(committee.members):
        raise Refusal(f"This ensemble has no tree {number + 1}.")
    tree = replace(committee.tree(committee.members[number]), target=scored.tree.target)
    pruned = refit(Pruned.whole(tree), scored.problem, scored.partition.training)
    return fitted.state.then(f"{EnsembleProcedure(fitted.settings).label}, tree {number + 1}", pruned)


@dataclass(frozen=True, eq=False)
class EnsembleComparison:
    """A tree beside some ensembles. Its parts arrive in this order, and the mappings are by model."""

    state: TreeState
    ensembles: Sequence[Ensembling]
    errors: Comparison | None = None
    growth: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # validation error after each tree
    fitted: Mapping[str, FittedEnsemble] = field(default_factory=dict)
    parts: Sequence[tuple[str, float, float]] = ()  # each learner's bias and variance

    @property
    def estimates(self) -> dict[str, Estimate]:
        """The tree's comes first, under "tree"."""
        found = [self.errors.first, *self.errors.others] if self.errors else []
        return dict(zip(["tree", *(one.model for one in self.ensembles)], found, strict=False))

    @property
    def plan(self) -> Plan:
        """The curve's folds."""
        return self.state.plan(folds=max(self.state.base.plan.per_round, 2))


def compare_with_ensembles(
    found: EnsembleComparison,
    recipe: Recipe,
    progress: Progress,
    arrived: Callable[[EnsembleComparison], object],
) -> EnsembleComparison:
    """Fill in an empty comparison. `arrived` is given it as it stands, whenever it has gained a part."""

    def add(**parts: Any) -> None:
        nonlocal found
        found = replace(found, **parts)
        arrived(found)

    def add_growth(model: str, errors: tuple[float, ...]) -> None:
        if len(errors) % _TREES_A_REPORT == 0:
            add(growth={**found.growth, model: errors})

    ensembles = found.ensembles
    compare(
        found.plan, [recipe, *ensembles], None, part(progress, 0, 0.65), lambda so_far: add(errors=so_far)
    )
    for done, one in enumerate(ensembles):
        stage = part(part(progress, 0.65, 0.72), done / len(ensembles), (done + 1) / len(ensembles))
        fitted = fit_ensemble(found.state, one, stage, partial(add_growth, one.model))
        add(fitted={**found.fitted, one.model: fitted}, growth={**found.growth, one.model: fitted.errors})
    settings = ensembles[0] if ensembles else Ensembling()
    parts = bias_and_variance_of_each(found.state, TreeProcedure(recipe), settings, part(progress, 0.72, 1))
    return replace(found, parts=parts)


def bias_and_variance_of_each(
    state: TreeState, tree: Procedure, settings: Ensembling, progress: Progress = unwatched
) -> list[tuple[str, float, float]]:
    quick = replace(settings, members=min(settings.members, QUICK_MEMBERS))
    procedures: dict[str, Procedure] = {
        "your tree": tree,
        "forest": EnsembleProcedure(replace(quick, model="forest")),
        "boosting": EnsembleProcedure(replace(settings, model="gradient-boosting")),
        "neighbours": NeighboursProcedure(),
    }
    scored, found = state.scored, []
    for at, (name, procedure) in enumerate(procedures.items()):
        stage = part(progress, at / len(procedures), (at + 1) / len(procedures))
        parts = bias_and_variance(
            scored.problem, scored.partition.training, procedure, scored.seed, QUICK_SAMPLES, stage
        )
        found.append((name, float(parts.bias[0]), float(parts.variance[0])))
    return found


@dataclass(frozen=True, eq=False)
class Importances:
    """Arrays are by column of the schema."""

    columns: list[int]  # the features, those that matter most to the forest first
    permuted: dict[str, Importance]  # for "tree" and "forest"
    impurity: dict[str, Floats]
    overlooked: list[int]  # that the forest relies on and the tree does not test


def importances(state: TreeState, forest: FittedEnsemble, progress: Progress = unwatched) -> Importances:
    scored, model, width = state.scored, state.model(), len(state.dataset.schema)
    rows = scored.partition.validation
    if not len(rows):
        raise Refusal("Permutation importance needs validation rows. Hold some out, and grow the tree again.")
    assert isinstance(forest.ensemble, Committee)
    permuted = {
        "tree": permutation_importance(
            FittedTree(scored, state.pruned),
            model.tested,
            scored.problem,
            rows,
            scored.seed,
            part(progress, 0, 0.1),
        ),
        "forest": permutation_importance(
            forest.ensemble, forest.ensemble.tested, scored.problem, rows, scored.seed, part(progress, 0.1, 1)
        ),
    }
    impurity = {
        "tree": state.alone().scored.statistics.importances(width),
        "forest": forest.ensemble.importances(width),
    }
    rise, margin = permuted["forest"].rise, permuted["forest"].margin
    columns = sorted(scored.problem.features, key=lambda column: -rise[column])
    overlooked = [
        column for column in columns if rise[column] > margin[column] and column not in model.tested
    ]
    return Importances(columns, permuted, impurity, overlooked)
