"""Resampling a study's tree, and saying in words what was found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from learners import wording
from learners.arrays import Floats, Ints
from learners.evaluation.cross_validation import grow_fold
from learners.evaluation.estimates import Estimate
from learners.evaluation.grown import Grown
from learners.evaluation.methods import Resampling
from learners.evaluation.procedures import FittedTree, NestedProcedure, Procedure, TreeProcedure
from learners.evaluation.resampling import Fold, Plan
from learners.evaluation.scorecard import Scorecard
from learners.evaluation.significance import Verdict, compare_rows
from learners.evaluation.stability import Stability
from learners.progress import Progress, part, unwatched
from learners.pruning.sequence import Sequence as WeakestLinks
from learners.pruning.settings import Pruning
from learners.study.steps import Step
from learners.tree.growth import Growth
from learners.wording import counted

_METRIC_POINTS = 40


def plan_for(step: Step, resampling: Resampling) -> Plan:
    """Over the training rows, so that with the study's own folds and seed these are the curve's folds."""
    return Plan(step.grown.problem, step.grown.partition.training, resampling)


def procedure_for(
    step: Step, pruning: Pruning, by_criterion: bool, resampling: Resampling, raising: bool = False
) -> Procedure:
    """Trees grown like this one, and pruned by the chosen criterion or to this one's size."""
    grown = step.grown
    if resampling.method == "nested":
        return NestedProcedure(grown.growth, pruning.risk)
    if by_criterion:
        return TreeProcedure(grown.growth, pruning, raising, folds=grown.folds)
    whole = step.pruned.leaves == grown.tree.leaves and not step.edited
    return TreeProcedure(grown.growth, leaves=None if whole else step.pruned.leaves, risk=pruning.risk)


def fold_step(step: Step, found: Estimate, number: int, progress: Progress = unwatched) -> Step:
    """One fold's tree, grown again, with the rows that it was tested on as its validation rows."""
    fold = found.plan.fold(number)
    fitted = found.procedure.fit(fold.problem, fold.training, fold.seed, None, progress)
    assert isinstance(fitted, FittedTree)
    partition = replace(fitted.grown.partition, validation=fold.tested)
    grown = replace(fitted.grown, tree=fitted.pruned.tree, partition=partition)
    return Step(f"Fold {number + 1}", step.dataset, step.setup, grown, fitted.pruned.cuts)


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
    return f"{found.procedure.label}: {measure} {'; '.join(figures)}. By {method_in_words(found.plan)}."


def fold_records(found: Estimate) -> list[dict[str, Any]]:
    classes, size = found.plan.problem.target.classes, found.plan.per_round
    return [
        {
            "repeat": number // size + 1,
            "fold": number % size + 1,
            "rows": fold.rows,
            "classes": dict(zip(classes, fold.class_counts.tolist(), strict=True)),
            "leaves": fold.leaves,
            "training_error": fold.training_error,
            "error": fold.error,
            "chosen": fold.choice or None,
            **{name: None if math.isnan(value) else value for name, value in fold.metrics.items()},
        }
        for number, fold in enumerate(found.folds)
    ]


def compare_trees(reference: Step, rivals: Sequence[Step]) -> list[Verdict | None]:
    """On the validation rows. None for a tree that was not validated on the same rows, at the same stakes."""
    card = reference.grown.validation

    def comparable(other: Scorecard | None) -> bool:
        if card is None or other is None or card.tree.target.name != other.tree.target.name:
            return False
        pairs = (
            (card.rows, other.rows),
            (card.answers, other.answers),
            (card.weights, other.weights),
            (card.tree.target.costs, other.tree.target.costs),
        )
        return all(np.array_equal(one, two) for one, two in pairs)  # type: ignore[arg-type]

    cards = {
        at: rival.grown.validation
        for at, rival in enumerate(rivals)
        if comparable(rival.grown.validation) and not rival.same_tree(reference)
    }
    if card is None or not cards:
        return [None] * len(rivals)
    losses = [other.row_losses(rivals[at].pruned) for at, other in cards.items() if other]
    verdicts = dict(
        zip(
            cards,
            compare_rows(card.row_losses(reference.pruned), losses, card.weights, card.tree.target.measure),
            strict=True,
        )
    )
    return [verdicts.get(at) for at in range(len(rivals))]


def stability_in_words(step: Step, stability: Stability, node: int) -> str:
    words = f"Same column in {stability.agreeing[node]:.0f} of {stability.folds} folds"
    if thresholds := stability.thresholds.get(node):
        column = step.dataset.schema[step.grown.tree.feature[node]]
        ends = dict.fromkeys(
            column.show(float(f"{value:.10g}")) for value in (min(thresholds), max(thresholds))
        )
        words += f", threshold {' to '.join(ends)}"
    return words


@dataclass(frozen=True, eq=False)
class MetricCurves:
    """Each metric at some steps of the sequence. `folds` is [fold, point]."""

    steps: Ints
    training: dict[str, Floats]
    validation: dict[str, Floats] | None
    folds: dict[str, Floats] | None

    def over_folds(self, name: str) -> tuple[Floats, Floats] | tuple[None, None]:
        """The mean and its standard error, over the folds in which the metric exists."""
        scores = np.ma.masked_invalid(self.folds[name] if self.folds else np.full((1, 1), np.nan))
        if scores.count(axis=0).min() < 2:
            return None, None
        return scores.mean(axis=0).data, (scores.std(axis=0, ddof=1) / np.sqrt(scores.count(axis=0))).data


def _scores_at(card: Scorecard, sequence: WeakestLinks, steps: Ints, progress: Progress) -> dict[str, Floats]:
    scores = []
    for done, step in enumerate(steps.tolist()):
        progress(done / len(steps))
        scores.append(card.outcomes(sequence.pruned(step)).scores())
    return {name: np.array([one[name] for one in scores]) for name in scores[0]}


def _fold_scores(
    growth: Growth, risk: str, alphas: Floats, fold: Fold, progress: Progress
) -> dict[str, Floats]:
    sequence, _, held_out = grow_fold(fold, growth, risk, part(progress, 0, 0.7))
    return _scores_at(
        held_out, sequence, WeakestLinks.steps_among(sequence.alphas, alphas), part(progress, 0.7, 1)
    )


def metric_curves(grown: Grown, risk: str, progress: Progress = unwatched) -> MetricCurves:
    sequence = grown.sequence(risk)
    steps = np.unique(
        [sequence.step_near(size) for size in np.geomspace(1, grown.tree.leaves, _METRIC_POINTS)]
    )
    training = _scores_at(grown.training, sequence, steps, part(progress, 0, 0.1))
    validation = (
        _scores_at(grown.validation, sequence, steps, part(progress, 0.1, 0.15)) if grown.validation else None
    )
    if not grown.plan.is_possible:
        return MetricCurves(steps, training, validation, None)
    work = partial(_fold_scores, grown.growth, risk, sequence.typical_alphas[steps])
    folds = list(grown.plan.run(work, grown.n_jobs, part(progress, 0.15, 1)))
    return MetricCurves(
        steps, training, validation, {name: np.array([fold[name] for fold in folds]) for name in training}
    )
