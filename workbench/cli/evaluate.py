"""secateur evaluate: the error of a way of growing and pruning, or of an ensemble, by resampling."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learners.ensembles.settings import MODELS, Ensembling
from learners.evaluation.methods import METHODS, Resampling
from learners.pruning.settings import CRITERIA
from learners.support.errors import Refusal
from learners.support.wording import duration, rate
from workbench.cli.output import tell
from workbench.cli.reading import add_reading_options
from workbench.cli.tree_options import add_setting, add_tree_options, build, study_from_arguments

if TYPE_CHECKING:
    from learners.evaluation.estimates import Estimate
    from learners.evaluation.procedures import Procedure
    from learners.study.study import Study

_LONG_SECONDS = 600
_FOR_ONE_TREE = "algorithm gaps max-leaves min-gain min-pessimistic-gain significance"


def features(text: str) -> float | str:
    return text if text.isalnum() and not text.isdigit() else int(text) if text.isdigit() else float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA",
        help="The table. All its rows are resampled unless some are held out.",
    )
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")
    parser.add_argument("--yes", action="store_true", help="Go ahead however long it will take.")
    group = parser.add_argument_group("resampling")
    add_setting(group, "--method", METHODS, "NAME", Resampling)
    add_setting(group, "--repeats", int, "R", Resampling)
    group.add_argument(
        "--no-stratify", dest="stratified", action="store_false", help="Deal folds without regard to class."
    )
    rivals = ["none", *CRITERIA, *MODELS]
    group.add_argument(
        "--against",
        action="append",
        default=[],
        choices=rivals,
        metavar="NAME",
        help="Compare, on the same folds, with this pruning or ensemble. Repeatable.",
    )
    group = parser.add_argument_group("ensembles")
    add_setting(group, "--model", {"tree": None, **MODELS}, "NAME", Resampling)
    add_setting(group, "--trees", int, "N", Ensembling, "members")
    add_setting(group, "--max-features", features, "X", Resampling)
    add_setting(group, "--learning-rate", float, "X", Ensembling)
    add_setting(group, "--patience", int, "N", Ensembling)
    add_tree_options(parser)
    add_reading_options(parser)


def _procedure(study: "Study", arguments: argparse.Namespace, name: str | None, is_main: bool) -> "Procedure":
    from learners.ensembles.procedures import EnsembleProcedure
    from learners.evaluation.procedures import NestedProcedure, TreeProcedure

    if name in MODELS:
        if is_main and arguments.method == "nested":
            raise Refusal(
                "The method nested chooses how to prune one tree. Score an ensemble with --method cv."
            )
        return EnsembleProcedure(build(Ensembling, vars(arguments) | {"model": name, "validation": None}))
    if is_main and arguments.method == "nested":
        return NestedProcedure(study.growth, study.pruning.risk)
    pruning = None if name in (None, "none") else replace(study.pruning, criterion=name)
    leaves, raising = arguments.leaves if is_main else None, arguments.raising and name == "c45"
    return TreeProcedure(study.growth, pruning, raising, leaves, study.pruning.risk)


def _refuse_idle_options(arguments: argparse.Namespace) -> None:
    """An option that would change nothing must not seem to have been tried."""
    one_tree = arguments.model in (None, "tree")
    models = {arguments.model, *arguments.against} & MODELS.keys()
    any_tree = one_tree or not MODELS.keys() >= set(arguments.against)
    boosted = {"gradient-boosting", "stacking"} & models
    prunings, stops_early = {arguments.prune, *arguments.against}, arguments.min_pessimistic_gain is not None
    for applies, flags, reason in (
        (False, "validation-file test-file", "evaluate resamples one table. Use fit to score a second"),
        (any_tree, _FOR_ONE_TREE, "it is for a single tree, not an ensemble"),
        (one_tree, "prune leaves", "an ensemble is not pruned. Compare with --against"),
        (arguments.method != "nested", "prune leaves", "the method nested chooses the pruning itself"),
        (arguments.leaves is None, "prune", "--leaves decides the size"),
        (models, "trees max-features", "it is for an ensemble. Name one with --model"),
        (boosted or "adaboost" in models, "learning-rate", "it is for boosting"),
        (boosted, "patience", "it is for gradient boosting"),
        ("pessimistic" in prunings or stops_early, "omega", "it is for pessimistic pruning"),
        ("c45" in prunings, "confidence c45-bound", "it is for c45 pruning"),
        ("mdl" in prunings, "mdl-code leaf-bits error-bits", "it is for mdl pruning"),
        ("cost-complexity" in prunings, "alpha alpha-rule", "it is for cost-complexity pruning"),
    ):
        for flag in () if applies else flags.split():
            if getattr(arguments, "members" if flag == "trees" else flag.replace("-", "_")) is not None:
                raise Refusal(f"--{flag} does not apply: {reason}.")


def _agree_to_wait(seconds: float) -> None:
    question = f"This would take about {duration(seconds)}."
    if not sys.stdin.isatty():
        raise Refusal(f"{question} Use fewer folds or repeats, or go ahead with --yes.")
    print(f"{question} Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if not sys.stdin.readline().lower().startswith("y"):
        raise Refusal("Nothing was run.")


def run(arguments: argparse.Namespace) -> int:
    _refuse_idle_options(arguments)
    holdout = arguments.method == "holdout"
    resampling = build(Resampling, vars(arguments) | {"share": arguments.validation if holdout else None})
    study = study_from_arguments(arguments)

    from learners.evaluation.estimates import estimate, require_possible, seconds_needed
    from learners.evaluation.resampling import Plan
    from learners.evaluation.significance import compare_folds
    from learners.reports.estimates import estimate_in_words
    from learners.study.problems import build_problem, fold_notes

    validation = 0 if holdout else arguments.validation or 0
    setup = replace(study.setup, validation=validation, test=arguments.test or 0)
    problem, partition, notes = build_problem(study.dataset, setup)
    if resampling.method in ("cv", "nested"):
        notes += fold_notes(problem, partition, setup.folds)
    tell(*study.dataset.notes, *notes)
    plan = Plan(problem, partition.training, resampling)
    main = arguments.prune if arguments.model in (None, "tree") else arguments.model
    procedures = [
        _procedure(study, arguments, name, at == 0) for at, name in enumerate([main, *arguments.against])
    ]
    require_possible(plan)
    if (
        seconds := sum(seconds_needed(plan, procedure) for procedure in procedures)
    ) > _LONG_SECONDS and not arguments.yes:
        _agree_to_wait(seconds)
    found, *rivals = (estimate(plan, procedure) for procedure in procedures)
    verdicts = compare_folds(found, rivals)
    if arguments.json:
        against = [
            _summary(rival) | {"p_value": one.p_value, "verdict": str(one)}
            for rival, one in zip(rivals, verdicts, strict=True)
        ]
        print(
            json.dumps(
                _summary(found) | {"against": against, "notes": [*study.dataset.notes, *notes]},
                indent=2,
                ensure_ascii=False,
            )
        )
        return 0
    print(estimate_in_words(found), _fold_table(found), sep="\n\n")
    for rival, verdict in zip(rivals, verdicts, strict=True):
        print(f"\n{estimate_in_words(rival)}\nBeside the first, by {verdict.test}: {verdict}.")
    return 0


def _summary(found: "Estimate") -> dict[str, Any]:
    from learners.evaluation.metrics import is_weighted
    from learners.reports.estimates import fold_records

    target = found.plan.problem.target
    return {
        "procedure": found.procedure.label,
        "method": found.plan.resampling.method,
        "measure": target.measure,
        "weighted": is_weighted(found.plan.problem),
        "classes": target.known_classes,
        "rows": len(found.plan.rows),
        "error": found.error,
        "interval": found.interval,
        "training_error": found.mean("training_error"),
        "baseline_error": found.mean("baseline"),
        "bootstrap": found.bootstrap or None,
        "folds": fold_records(found),
    }


def _fold_table(found: "Estimate", most: int = 60) -> str:
    measure = found.plan.problem.target.measure
    lines = [f"{'fold':>5}{'rows':>9}{'leaves':>8}{'training':>12}{'held out':>12}"]
    for number, fold in enumerate(found.folds[:most], start=1):
        errors = f"{rate(fold.training_error, measure):>12}{rate(fold.error, measure):>12}"
        lines.append(f"{number:>5}{fold.rows:>9,}{fold.leaves or '–':>8}{errors}  {fold.choice}".rstrip())
    return "\n".join(
        [
            *lines,
            *(
                [f"… and {len(found.folds) - most:,} more; --json lists them all"]
                if len(found.folds) > most
                else []
            ),
        ]
    )
