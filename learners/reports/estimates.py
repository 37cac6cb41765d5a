"""Resampling a study's tree, and saying in words what was found."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from learners.evaluation.estimates import Estimate
from learners.evaluation.methods import Resampling
from learners.evaluation.metrics import measure_name
from learners.evaluation.procedures import FittedTree, NestedProcedure, Procedure, TreeProcedure
from learners.evaluation.resampling import Plan
from learners.evaluation.scorecard import Scorecard
from learners.evaluation.significance import Verdict, compare_rows
from learners.evaluation.stability import Stability
from learners.pruning.settings import Pruning
from learners.study.state import TreeState
from learners.support import wording
from learners.support.progress import Progress, unwatched
from learners.support.wording import counted


def plan_for(state: TreeState, resampling: Resampling) -> Plan:
    """Over the training rows, so that with the study's own folds and seed these are the curve's folds."""
    return Plan(state.scored.problem, state.scored.partition.training, resampling)


def procedure_for(
    state: TreeState, pruning: Pruning, by_criterion: bool, resampling: Resampling, raising: bool = False
) -> Procedure:
    """Trees grown like this one, and pruned by the chosen criterion or to this one's size."""
    scored = state.scored
    if resampling.method == "nested":
        return NestedProcedure(scored.growth, pruning.risk)
    if by_criterion:
        return TreeProcedure(scored.growth, pruning, raising, folds=scored.folds)
    whole = state.pruned.leaves == scored.tree.leaves and not state.edited
    return TreeProcedure(scored.growth, leaves=None if whole else state.pruned.leaves, risk=pruning.risk)


def fold_state(state: TreeState, found: Estimate, number: int, progress: Progress = unwatched) -> TreeState:
    """One fold's tree, grown again, with the rows that it was tested on as its validation rows."""
    fold = found.plan.fold(number)
    fitted = found.procedure.fit(fold.problem, fold.training, fold.seed, None, progress)
    assert isinstance(fitted, FittedTree)
    partition = replace(fitted.scored.partition, validation=fold.tested)
    scored = replace(fitted.scored, tree=fitted.pruned.tree, partition=partition)
    return TreeState(f"Fold {number + 1}", state.dataset, state.setup, scored, fitted.pruned.cuts)


def with_margin(value: float, interval: tuple[float, float], measure: str, brief: bool = False) -> str:
    half = (interval[1] - interval[0]) / 2
    margin = (
        f"{100 * half:.{0 if brief and half >= 0.02 else 1}f}"
        if measure == wording.ERROR
        else wording.figure(half, 2)
    )
    return f"{wording.rate(value, measure)} ± {margin}"


def method_in_words(plan: Plan) -> str:
    settings = plan.resampling
    names = {
        "cv": f"{plan.per_round}-fold cross-validation",
        "nested": f"nested {plan.per_round}-fold cross-validation",
        "holdout": f"a {settings.share:.0%} holdout",
        "loo": "leave-one-out",
        "bootstrap": counted(settings.rounds, "bootstrap sample"),
    }
    repeats = (
        f", repeated {settings.rounds} times"
        if settings.rounds > 1 and settings.method != "bootstrap"
        else ""
    )
    kept = (
        ", in time order"
        if plan.problem.times is not None
        else ""
        if plan.problem.groups is None
        else ", by group"
    )
    return f"{names[settings.method]}{repeats}{kept}, on {counted(len(plan.rows), 'row')}"


def estimate_in_words(found: Estimate) -> str:
    measure = found.plan.problem.target.measure
    extras = [
        f"{name} {wording.rate(found.bootstrap[name], measure)}"
        for name in (".632", ".632+")
        if found.bootstrap
    ]
    figures = [
        f"{with_margin(found.error, found.interval, measure)} (95%)",
        *extras,
        f"baseline {wording.rate(found.mean('baseline'), measure)}",
    ]
    name = measure_name(found.plan.problem)
    return f"{found.procedure.label}: {name} {'; '.join(figures)}. By {method_in_words(found.plan)}."


def fold_records(found: Estimate) -> list[dict[str, Any]]:
    target, size = found.plan.problem.target, found.plan.per_round
    return [
        {
            "repeat": number // size + 1,
            "fold": number % size + 1,
            "rows": fold.rows,
            "classes": dict(
                zip(target.known_classes, fold.class_counts[target.learnable].tolist(), strict=True)
            ),
            "leaves": fold.leaves,
            "training_error": fold.training_error,
            "error": fold.error,
            "chosen": fold.choice or None,
            **{name: None if math.isnan(value) else value for name, value in fold.metrics.items()},
        }
        for number, fold in enumerate(found.folds)
    ]


def compare_trees(reference: TreeState, rivals: Sequence[TreeState]) -> list[Verdict | None]:
    """On the validation rows. None unless both trees have the same rows and stakes, and neither is tuned."""
    card = None if reference.tuned else reference.scored.validation

    def comparable(other: Scorecard | None) -> bool:
        if card is None or other is None or card.tree.target.name != other.tree.target.name:
            return False
        pairs = (
            (card.rows, other.rows),
            (card.y, other.y),
            (card.weights, other.weights),
            (card.problem.copies, other.problem.copies),
            (card.tree.target.costs, other.tree.target.costs),
        )
        return all(np.array_equal(one, two) for one, two in pairs)  # type: ignore[arg-type]

    cards = {
        at: rival.scored.validation
        for at, rival in enumerate(rivals)
        if comparable(rival.scored.validation) and not rival.tuned and not rival.same_tree(reference)
    }
    if card is None or not cards:
        return [None] * len(rivals)
    own, weights = card.independent_losses(reference.pruned)
    losses = [other.independent_losses(rivals[at].pruned)[0] for at, other in cards.items() if other]
    verdicts = dict(zip(cards, compare_rows(own, losses, weights, card.tree.target.measure), strict=True))
    return [verdicts.get(at) for at in range(len(rivals))]


def stability_in_words(state: TreeState, stability: Stability, node: int) -> str:
    words = f"Same column in {stability.agreeing[node]:.0f} of {stability.folds} folds"
    if thresholds := stability.thresholds.get(node):
        column = state.dataset.schema[state.scored.tree.feature[node]]
        ends = dict.fromkeys(
            column.show(float(f"{value:.10g}")) for value in (min(thresholds), max(thresholds))
        )
        words += f", threshold {' to '.join(ends)}"
    return words
