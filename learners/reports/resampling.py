"""What resampling found, in words."""

import math
from typing import Any

from learners.evaluation.estimates import Estimate
from learners.evaluation.metrics import measure_name
from learners.evaluation.resampling import Plan
from learners.evaluation.stability import Stability
from learners.study.state import TreeState
from learners.support import wording
from learners.support.wording import counted


def with_margin(value: float, interval: tuple[float, float], measure: str) -> str:
    half = (wording.shown(interval[1], measure) - wording.shown(interval[0], measure)) / 2
    margin = f"{100 * half:.1f}" if measure == wording.ERROR else wording.figure(half, 2)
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
    if measure == wording.MSE and found.mean("baseline") > 0:
        figures.append(f"R² {1 - found.error / found.mean('baseline'):z.3f}")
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


def stability_in_words(state: TreeState, stability: Stability, node: int) -> str:
    words = f"Same column in {stability.agreeing[node]:.0f} of {stability.folds} folds"
    if thresholds := stability.thresholds.get(node):
        column = state.dataset.schema[state.tree.feature[node]]
        ends = dict.fromkeys(
            column.show(float(f"{value:.10g}")) for value in (min(thresholds), max(thresholds))
        )
        words += f", threshold {' to '.join(ends)}"
    return words
