"""secateur evaluate: the error of a way of growing and pruning, or of an ensemble, by resampling."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learners.ensembles import MODELS, Ensembling
from learners.evaluation import FULL, METHODS, PRUNED, Recipe, Resampling
from learners.pruning import CRITERIA
from learners.support import Refusal, duration, in_words, rate
from workbench.cli.output import tell
from workbench.cli.reading import add_reading_options
from workbench.cli.spelling import as_flag
from workbench.cli.tree_options import add_setting, add_tree_options, build, draft_from_arguments

if TYPE_CHECKING:
    from learners.evaluation import Estimate

_LONG_SECONDS = 600
_FOR_ONE_TREE = (
    "algorithm gaps selection thresholds max-leaves min-gain min-pessimistic-gain significance "
    "merge-level monotone"
)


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
    others = ["none", *CRITERIA, *MODELS]
    group.add_argument(
        "--against",
        action="append",
        default=[],
        choices=others,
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


def _methods(recipe: Recipe, arguments: argparse.Namespace) -> list[Recipe | Ensembling]:
    """The one that is asked for, and then those that it is set against."""

    def named(name: str) -> Recipe | Ensembling:
        if name in MODELS:
            return build(Ensembling, vars(arguments) | {"model": name, "validation": None})
        return (
            replace(recipe, size=FULL)
            if name == "none"
            else replace(recipe, size=PRUNED).with_pruning(criterion=name)
        )

    first = recipe if arguments.model in (None, "tree") else named(arguments.model)
    return [first, *map(named, arguments.against)]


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
    draft = draft_from_arguments(arguments)

    from learners import compare, seconds_needed
    from learners.reports import estimate_in_words

    validation = 0 if holdout else arguments.validation or 0
    draft = replace(draft, setup=replace(draft.setup, validation=validation, test=arguments.test or 0))
    plan, notes = draft.plan(resampling)
    notes = [*draft.dataset.notes, *notes]
    tell(*notes)
    methods = _methods(draft.recipe_for(plan.problem, plan.rows), arguments)
    if (seconds := seconds_needed(plan, methods)) > _LONG_SECONDS and not arguments.yes:
        _agree_to_wait(seconds)
    comparison = compare(plan, methods)
    found, others, verdicts = comparison.first, comparison.others, comparison.verdicts
    if arguments.json:
        against = [
            _summary(other) | {"p_value": one.p_value, "verdict": str(one)}
            for other, one in zip(others, verdicts, strict=True)
        ]
        print(
            json.dumps(
                _summary(found) | {"against": against, "notes": [in_words(note, as_flag) for note in notes]},
                indent=2,
                ensure_ascii=False,
            )
        )
        return 0
    print(estimate_in_words(found), _fold_table(found), sep="\n\n")
    for other, verdict in zip(others, verdicts, strict=True):
        print(f"\n{estimate_in_words(other)}\nBeside the first, by {verdict.test}: {verdict}.")
    return 0


def _summary(found: "Estimate") -> dict[str, Any]:
    from learners.evaluation import is_weighted
    from learners.reports import fold_records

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
