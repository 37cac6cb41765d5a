"""The options that say what to predict, and how to grow and prune. Each is a field of a settings class."""

import argparse
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from learners.ensembles import Ensembling
from learners.evaluation import FULL, PRUNED, Recipe, Resampling
from learners.pruning import CRITERIA, Pruning
from learners.study import BALANCED, TASKS, Setup
from learners.support import Choice, Refusal, count_or_share, settings_of
from learners.tree import Growth
from workbench.cli.chore_options import add_chore_options, with_chores
from workbench.cli.reading import read_from_arguments
from workbench.controls.explanations import EXPLANATIONS

if TYPE_CHECKING:
    from learners.study import Draft

_Settings = TypeVar("_Settings", Setup, Growth, Pruning, Resampling, Ensembling)


def add_setting(
    group: Any, flag: str, kind: Any, metavar: str, owner: type, field: str | None = None
) -> None:
    """A flag for a field that `EXPLANATIONS` describes."""
    field = field or flag.removeprefix("--").replace("-", "_")
    _add_flag(group, flag, field, kind, metavar, EXPLANATIONS[field], getattr(owner, field, None))


def _add_flag(
    group: Any, flag: str, field: str, kind: Any, metavar: str, explanation: str, default: object
) -> None:
    words = [explanation, *([] if default is None else [f"(default: {default})"])]
    how: dict[str, Any] = {"type": kind}
    if isinstance(kind, Mapping):
        words += [f"{name}: {choice.summary}" for name, choice in kind.items() if isinstance(choice, Choice)]
        how = {"choices": list(kind)}
    group.add_argument(flag, dest=field, metavar=metavar, help=" ".join(words).replace("%", "%%"), **how)


def add_settings(group: Any, owner: type, flags: Mapping[str, str | None]) -> None:
    """A flag for each described field of a settings class. `flags` renames some, or leaves them out."""
    for name, one in settings_of(owner).items():
        default, flag = getattr(owner, name), flags.get(name, name)
        if flag is None:
            continue
        spelled = f"--{flag.replace('_', '-')}"
        if isinstance(default, bool):
            group.add_argument(spelled, dest=flag, action="store_const", const=True, help=one.explanation)
        else:
            metavar = "NAME" if one.choices else "N" if isinstance(one.step, int) else "X"
            kind = one.choices or (count_or_share if one.share else type(one.step))
            _add_flag(
                group,
                spelled,
                flag,
                kind,
                metavar,
                one.explanation,
                one.off or None if default is None else default,
            )


def share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def add_tree_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to predict")
    group.add_argument("--target", required=True, metavar="COL", help=EXPLANATIONS["target"])
    group.add_argument("--task", choices=TASKS, help=EXPLANATIONS["task"])
    group.add_argument(
        "--exclude", action="append", dest="excluded", metavar="COL", help="Leave a column out. Repeatable."
    )
    add_setting(group, "--event", str, "CLASS", Setup)
    add_setting(group, "--validation", share, "SHARE", Setup)
    add_setting(group, "--test", share, "SHARE", Setup)
    add_setting(group, "--folds", int, "K", Recipe)
    add_setting(group, "--seed", int, "N", Setup)
    for role in ("validation", "test"):
        group.add_argument(
            f"--{role}-file", type=Path, metavar="DATA", help=f"A separate table of {role} rows."
        )
    for flag in ("--group-column", "--time-column", "--weight-column", "--count-column"):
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

    add_chore_options(parser)
    group = parser.add_argument_group("growing")
    add_settings(group, Growth, {"missing": "gaps"})
    group.add_argument(
        "--monotone", action="append", metavar="COL=up|down", help=f"{EXPLANATIONS['monotone']} Repeatable."
    )
    group = parser.add_argument_group("pruning")
    add_setting(group, "--prune", {"none": None, **CRITERIA}, "NAME", Pruning)
    add_setting(group, "--leaves", int, "K", Pruning)
    add_settings(group, Pruning, {"criterion": None})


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


def _directions(words: list[str]) -> dict[str, str]:
    pairs = [word.rpartition("=") for word in words]
    if not all(column for column, _, _ in pairs):
        raise Refusal("--monotone needs COL=up or COL=down.")
    return {column.strip(): direction.strip().lower() for column, _, direction in pairs}


def _given(kind: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {one.name: arguments[one.name] for one in fields(kind) if arguments.get(one.name) is not None}


def build(kind: type[_Settings], arguments: Mapping[str, Any]) -> _Settings:
    return kind(**_given(kind, arguments))


def recipe_from_arguments(arguments: argparse.Namespace) -> Recipe:
    if arguments.correction and arguments.significance is None and arguments.algorithm != "chaid":
        raise Refusal("--correction adjusts the χ² test, so it needs --significance.")
    given = vars(arguments)
    prune = arguments.prune or ("none" if arguments.algorithm in ("c45", "id3") else "auto")
    criterion, size = (None, FULL) if prune == "none" else (prune, PRUNED)
    return Recipe(
        build(Growth, given | {"missing": arguments.gaps, "monotone": _directions(arguments.monotone or [])}),
        Pruning().changed(**_given(Pruning, given | {"criterion": criterion})),
        size if arguments.leaves is None else arguments.leaves,
        Recipe.folds if arguments.folds is None else arguments.folds,
    )


def draft_from_arguments(arguments: argparse.Namespace) -> "Draft":
    """Reads the table and any separate files, once the settings have been checked."""
    costs: dict[str, dict[str, float]] = {}
    for actual, predicted, cost in arguments.cost:
        costs.setdefault(actual, {})[predicted] = _number("--cost", cost)
    weights = _class_weights(arguments.class_weight)
    setup = build(Setup, vars(arguments) | {"where": None, "costs": costs or None, "class_weights": weights})
    recipe = recipe_from_arguments(arguments)
    dataset = read_from_arguments(arguments.data, arguments)

    from learners.study import Draft

    draft = with_chores(Draft(dataset, setup, recipe), arguments)
    for role in ("validation", "test"):
        if source := getattr(arguments, f"{role}_file"):
            draft = draft.with_file(role, source)
    return draft
