"""The options that derive columns, keep some rows and give labels."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from learners.support import Refusal
from workbench.controls.explanations import EXPLANATIONS

if TYPE_CHECKING:
    from learners.study import Draft


def add_chore_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("chores").add_argument
    for flag, metavar in (("derive", "NAME=FORMULA"), ("where", "CONDITION"), ("label", "COL=TEXT")):
        add(
            f"--{flag}",
            action="append",
            default=[],
            metavar=metavar,
            help=f"{EXPLANATIONS[flag]} Repeatable.",
        )
    add(
        "--class-label", action="append", default=[], metavar="CLASS=TEXT",
        help=f"{EXPLANATIONS['class_label']} Repeatable.",
    )  # fmt: skip


def _pair(flag: str, text: str, example: str) -> tuple[str, str]:
    """A name and what it is given. A name that has an = in it goes in double quotes."""
    name, equals, given = text.partition("=")
    if text.startswith('"') and '"=' in text:
        name, equals, given = text[1:].partition('"=')
    if not (equals and name.strip()) or name[-1] in "<>!" or given.startswith("="):
        raise Refusal(f"Write {flag} like {example}, not {text!r}.")
    return name.strip().strip('"'), given


def with_chores(draft: "Draft", arguments: argparse.Namespace) -> "Draft":
    """Columns are derived first, so that the filter, the labels and the target can name them."""
    from learners.study import derive, keep_rows, label

    for text in arguments.derive:
        name, formula = _pair("--derive", text, "ratio=debt/income")
        draft = derive(name, formula).apply(replace(draft, has_target=_has_target(draft)))
    draft = replace(draft, has_target=True)
    # Each is checked by itself first, so that a fault is shown in the text that was typed.
    conditions = [keep_rows(text).apply(draft).setup.where for text in arguments.where if text.strip()]
    if conditions:
        joined = " and ".join(f"({text})" for text in conditions) if len(conditions) > 1 else conditions[0]
        draft = keep_rows(joined).apply(draft)
    for text in arguments.label:
        draft = label(*_pair("--label", text, 'dti="Debt to income"')).apply(draft)
    if arguments.class_label:
        pairs = (text.rpartition("=") for text in arguments.class_label)
        levels = {level: readable for level, _, readable in pairs}
        if "" in levels:
            raise Refusal("Write --class-label like 1=defaulted.")
        draft = label(draft.setup.target, levels=levels).apply(draft)
    return draft


def _has_target(draft: "Draft") -> bool:
    """It has none yet if the target is still to be derived."""
    try:
        draft.dataset.index(draft.setup.target)
    except Refusal:
        return False
    return True
