"""Evaluating and comparing ways of making a model. The window, the command line and Study all call these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from learners.ensembles.procedures import EnsembleProcedure
from learners.ensembles.settings import Ensembling
from learners.evaluation.estimates import Estimate, estimate, require_possible, seconds_for
from learners.evaluation.fitting import TreeProcedure
from learners.evaluation.procedures import Procedure
from learners.evaluation.recipe import NESTED, Recipe
from learners.evaluation.resampling import Plan
from learners.evaluation.significance import Verdict, compare_folds
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched

Method = Recipe | Ensembling


def procedure_for(method: Method, plan: Plan) -> Procedure:
    """A tree that chooses α does so with as many inner folds as there are outer ones."""
    nested = plan.resampling.method == "nested"
    if isinstance(method, Recipe):
        return TreeProcedure(
            replace(method, folds=plan.resampling.folds, size=NESTED if nested else method.size)
        )
    if nested:
        raise Refusal(
            "The method nested chooses how to prune one tree. Score an ensemble with the method cv."
        )
    return EnsembleProcedure(method)


def evaluate(
    plan: Plan,
    method: Method,
    n_jobs: int | None = None,
    progress: Progress = unwatched,
    arrived: Callable[[Estimate], object] | None = None,
) -> Estimate:
    """`arrived` is given the estimate so far, as folds finish."""
    return estimate(plan, procedure_for(method, plan), n_jobs, progress, arrived)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The `first` method's Estimate, those of the `others` on the same folds, and a Verdict on each."""

    first: Estimate
    others: list[Estimate]

    @property
    def verdicts(self) -> list[Verdict]:
        return compare_folds(self.first, self.others)


def _plans(plan: Plan, methods: Sequence[Method]) -> list[Plan]:
    """Inner folds choose for the first method alone. The others are scored as they are, on its folds."""
    plain = plan
    if plan.resampling.method == "nested":
        plain = replace(plan, resampling=replace(plan.resampling, method="cv"))
    return [plan, *[plain] * (len(methods) - 1)]


def seconds_needed(plan: Plan, methods: Sequence[Method]) -> float:
    """Roughly how long `compare` would take. It refuses whatever that would refuse."""
    require_possible(plan)
    plans = _plans(plan, methods)
    return sum(map(seconds_for, plans, map(procedure_for, methods, plans)))


def compare(
    plan: Plan,
    methods: Sequence[Method],
    n_jobs: int | None = None,
    progress: Progress = unwatched,
    arrived: Callable[[Comparison], object] | None = None,
) -> Comparison:
    """`arrived` is given the comparison so far, after each method."""
    found: list[Estimate] = []
    for done, (own, method) in enumerate(zip(_plans(plan, methods), methods, strict=True)):
        found.append(
            evaluate(own, method, n_jobs, part(progress, done / len(methods), (done + 1) / len(methods)))
        )
        if arrived:
            arrived(Comparison(found[0], found[1:]))
    return Comparison(found[0], found[1:])
