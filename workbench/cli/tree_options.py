"""The options that say what to predict, and how to grow and prune. Each is a field of a settings class."""

import argparse
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from learners.ensembles.settings import Ensembling
from learners.evaluation.methods import Resampling
from learners.pruning import settings as pruning
from learners.pruning.settings import Pruning
from learners.study.setup import BALANCED, TASKS, Setup
from learners.support.errors import Refusal
from learners.support.settings import Choice
from learners.tree import growth
from learners.tree.growth import Growth
from workbench.cli.reading import read_from_arguments
from workbench.controls.explanations import EXPLANATIONS

if TYPE_CHECKING:
    from learners.study.study import Study

_Settings = TypeVar("_Settings", Setup, Growth, Pruning, Resampling, Ensembling)


def add_setting(
    group: Any, flag: str, kind: Any, metavar: str, owner: type, field: str | None = None
) -> None:
    field = field or flag.removeprefix("--").replace("-", "_")
    default = getattr(owner, field, None)
    explanation = EXPLANATIONS["missing" if field == "gaps" else field] + (
        "" if default is None else f" (default: {default})"
    )
    if isinstance(kind, Mapping):
        described = (
            f"{name}: {choice.summary}" for name, choice in kind.items() if isinstance(choice, Choice)
        )
        text = " ".join((explanation, *described))
        group.add_argument(
            flag, dest=field, choices=list(kind), metavar=metavar, help=text.replace("%", "%%")
        )
    else:
        group.add_argument(flag, dest=field, type=kind, metavar=metavar, help=explanation.replace("%", "%%"))


def share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def add_tree_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to predict")
    group.add_argument("--target", required=True, metavar="COL", help=EXPLANATIONS["target"])
    group.add_argument("--task", choices=TASKS, help=EXPLANATIONS["task"])
    group.add_argument(
        "--exclude", action="append", dest="excluded", metavar="COL", help="Leave a column out. Repeatable."
    )
    add_setting(group, "--validation", share, "SHARE", Setup)
    add_setting(group, "--test", share, "SHARE", Setup)
    add_setting(group, "--folds", int, "K", Setup)
    add_setting(group, "--seed", int, "N", Setup)
    for role in ("validation", "test"):
        group.add_argument(
            f"--{role}-file", type=Path, metavar="DATA", help=f"A separate table of {role} rows."
        )
    for flag in ("--group-column", "--time-column", "--weight-column"):
        add_setting(group, flag, str, "COL", Setup)
    group.add_argument(
        "--keep-copies-together", action=argparse.BooleanOptionalAction,
        help=f"{EXPLANATIONS['keep_copies_together']} (default: yes)",
    )  # fmt: skip
    group.add_argument(
        "--class-weight", action="append", default=[], metavar="CLASS=W",
        help=f"{EXPLANATIONS['class_weights']} Repeatable, or the one word {BALANCED}.",
    )  # fmt: skip
    group.add_argument(
        "--cost", action="append", default=[], nargs=3, metavar=("ACTUAL", "PREDICTED", "COST"),
        help=f"{EXPLANATIONS['costs']} Repeatable; other errors cost 1.",
    )  # fmt: skip

    group = parser.add_argument_group("growing")
    add_setting(group, "--algorithm", growth.ALGORITHMS, "NAME", Growth)
    add_setting(group, "--criterion", growth.CRITERIA, "NAME", Growth)
    add_setting(group, "--gaps", growth.MISSING, "WAY", Growth)
    for flag in ("--min-leaf", "--min-split", "--max-depth", "--max-leaves"):
        add_setting(group, flag, int, "N", Growth)
    for flag in ("--min-gain", "--min-pessimistic-gain", "--significance"):
        add_setting(group, flag, float, "X", Growth)
    add_setting(group, "--correction", growth.CORRECTIONS, "NAME", Growth)

    group = parser.add_argument_group("pruning")
    add_setting(group, "--prune", {"none": None, **pruning.CRITERIA}, "NAME", Pruning)
    add_setting(group, "--leaves", int, "K", Pruning)
    group.add_argument("--raising", action="store_true", help=EXPLANATIONS["raising"])
    for flag in ("--omega", "--confidence", "--leaf-bits", "--error-bits", "--alpha"):
        add_setting(group, flag, float, "X", Pruning)
    add_setting(group, "--c45-bound", pruning.C45_BOUNDS, "NAME", Pruning)
    add_setting(group, "--mdl-code", pruning.MDL_CODES, "NAME", Pruning)
    add_setting(group, "--alpha-rule", pruning.ALPHA_RULES, "NAME", Pruning)
    add_setting(group, "--risk", pruning.RISKS, "NAME", Pruning)


def _number(option: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise Refusal(f"{option} needs a number, not {text!r}.") from None


def _class_weights(words: list[str]) -> dict[str, float] | str | None:
    if words == [BALANCED]:
        return BALANCED
    pairs = [word.rpartition("=") for word in words]
    if not all(equals for _, equals, _ in pairs):
        raise Refusal(f"--class-weight needs CLASS=WEIGHT, or the one word {BALANCED}.")
    return {label: _number("--class-weight", weight) for label, _, weight in pairs} or None


def build(kind: type[_Settings], given: dict[str, Any]) -> _Settings:
    return kind(
        **{field.name: given[field.name] for field in fields(kind) if given.get(field.name) is not None}
    )


def settings_from_arguments(arguments: argparse.Namespace) -> tuple[Setup, Growth, Pruning]:
    given = vars(arguments)
    costs: dict[str, dict[str, float]] = {}
    for actual, predicted, cost in arguments.cost:
        costs.setdefault(actual, {})[predicted] = _number("--cost", cost)
    stakes = {"costs": costs or None, "class_weights": _class_weights(arguments.class_weight)}
    if arguments.raising and arguments.prune != "c45":
        raise Refusal("--raising is part of C4.5's pruning, so it needs --prune c45.")
    if arguments.correction and arguments.significance is None:
        raise Refusal("--correction adjusts the χ² test, so it needs --significance.")
    by = {
        "criterion": None if arguments.prune == "none" else arguments.prune,
        "alpha_rule": arguments.alpha_rule or (None if arguments.alpha is None else "manual"),
    }
    return (
        build(Setup, given | stakes),
        build(Growth, given | {"missing": arguments.gaps}),
        build(Pruning, given | by),
    )


def study_from_arguments(arguments: argparse.Namespace) -> "Study":
    """With its table read and its settings made, but no tree yet."""
    setup, growth, pruning = settings_from_arguments(arguments)
    dataset = read_from_arguments(arguments.data, arguments)

    from learners.study.study import Study

    study = Study(dataset)
    study.setup, study.growth, study.pruning = setup, growth, pruning
    for role in ("validation", "test"):
        if source := getattr(arguments, f"{role}_file"):
            study.use_file(role, source)
    return study
