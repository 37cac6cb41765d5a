"""Ensembles as rivals to the analyst's tree: what the tree gives up, and what it overlooks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from learners.ensembles.committee import Committee
from learners.ensembles.importance import Importance, permutation_importance
from learners.ensembles.neighbours import NeighboursProcedure
from learners.ensembles.procedures import Ensemble, EnsembleProcedure
from learners.ensembles.settings import Ensembling
from learners.evaluation.diagnosis import bias_and_variance
from learners.evaluation.estimates import Estimate, mean_loss
from learners.evaluation.metrics import is_weighted
from learners.evaluation.procedures import FittedTree, Procedure
from learners.evaluation.significance import LEVEL, compare_folds
from learners.pruning.cuts import Pruned
from learners.pruning.refitting import refit
from learners.reports.estimates import with_margin
from learners.study.state import TreeState
from learners.support import wording
from learners.support.arrays import Floats
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched
from learners.support.wording import counted, listed
from learners.tree.presort import presort

QUICK_SAMPLES, QUICK_MEMBERS = 12, 30  # for bias and variance, which refit each learner many times


@dataclass(frozen=True, eq=False)
class FittedEnsemble:
    """An ensemble fitted on a step's training rows."""

    state: TreeState
    settings: Ensembling
    ensemble: Ensemble
    errors: tuple[float, ...] = ()  # on the validation rows, after each tree


def fit_ensemble(
    state: TreeState,
    settings: Ensembling,
    progress: Progress = unwatched,
    arrived: Callable[[tuple[float, ...]], object] | None = None,
) -> FittedEnsemble:
    """`arrived` is given the validation errors so far."""
    scored, errors = state.scored, list[float]()
    problem, rows = scored.problem, scored.partition.validation
    total = np.zeros((len(rows), len(problem.target.classes) or 1))

    def score_newest(committee: Committee) -> None:
        total[:] += committee.contribution(committee.members[-1], problem.values, rows)
        losses = problem.target.row_loss(problem.y[rows], committee.conclude(total, committee.members)[1])
        errors.append(mean_loss(problem, rows, losses))
        if arrived:
            arrived(tuple(errors))

    training = presort(problem, scored.partition.training, scored.n_jobs, lambda _: progress(0))
    ensemble = EnsembleProcedure(settings).fit(
        problem, training, scored.seed, scored.n_jobs, progress, score_newest if len(rows) else None
    )
    return FittedEnsemble(state, settings, ensemble, tuple(errors))


def member_state(rival: FittedEnsemble, number: int) -> TreeState:
    """One member as a tree in its own right, with its tests counted on the plain training rows.

    A boosted tree predicts what was left of the error. Its tests are shown, with the target's own answers.
    """
    committee, scored = rival.ensemble, rival.state.scored
    if not isinstance(committee, Committee) or not 0 <= number < len(committee.members):
        raise Refusal(f"This ensemble has no tree {number + 1}.")
    tree = replace(committee.tree(committee.members[number]), target=scored.tree.target)
    pruned = refit(Pruned.whole(tree), scored.problem, scored.partition.training)
    return rival.state.then(f"{EnsembleProcedure(rival.settings).label}, tree {number + 1}", pruned)


def what_the_tree_gives_up(leaves: int, tree: Estimate, rivals: Sequence[Estimate]) -> str:
    measure = tree.plan.problem.target.measure
    named = [
        (f"Your {counted(leaves, 'leaf')}", tree),
        *((rival.procedure.label.lower(), rival) for rival in rivals),
    ]
    figures = "; ".join(
        f"{name}: {with_margin(found.error, found.interval, measure)}" for name, found in named
    )
    if is_weighted(tree.plan.problem):
        figures += " (all weighted)"
    if not rivals:
        return f"{figures}."
    best = int(np.argmin([rival.error for rival in rivals]))
    gap, verdict = tree.error - rivals[best].error, compare_folds(tree, rivals)[best]
    if gap <= 0:
        return f"{figures}. The readable tree gives up nothing here."
    size = f"{100 * gap:.1f} points" if measure == wording.ERROR else f"{wording.figure(gap, 2)} in {measure}"
    certainty = "more than chance would explain" if verdict.p_value <= LEVEL else "which could be chance"
    return f"{figures}. The tree gives up {size} to {named[best + 1][0]}, {certainty}."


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


def overlooked_in_words(state: TreeState, found: Importances) -> str:
    names = listed([state.dataset.schema[column].name for column in found.overlooked], most=8)
    return (
        f"The forest relies on {names}, which your tree ignores."
        if names
        else "Your tree uses every column that the forest clearly relies on."
    )
