"""One query that cleans each tested column, finds each row's leaf, and maps that to its answers.

There is one flat WHEN for each leaf, since engines allow only a few levels of nested CASE.
"""

import csv
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain

import numpy as np

from learners.data.schema import Kind, Storage
from learners.export.conditions import Condition, leaf_conditions
from learners.export.dialects import DIALECTS, SYNTAX, Dialect, Layout
from learners.export.inputs import added_names, for_doubles, widened_columns
from learners.export.leaves import leaf_title
from learners.export.model import Model
from learners.export.phrases import REMEMBERED_CONDITIONS, one_line
from learners.export.sql_columns import (
    ALWAYS,
    CategoryColumn,
    OrderedColumn,
    derived_test,
    indented,
    tested_levels,
)
from learners.export.sql_formulas import DerivedColumns
from learners.export.sql_layouts import Steps, around_rules, cleaned_name, reference, source, with_commas
from learners.export.sql_size import check_size
from learners.support.errors import Refusal
from learners.support.wording import listed

_MOST_EXCLUDED = 20  # categories in a NOT IN that each leaf below it repeats


def table_parts(table: str) -> list[str]:
    """The parts of a name such as `sales.loans`. A part that itself has a dot goes in double quotes."""
    parts = next(csv.reader([table.strip()], delimiter="."), []) if table.isprintable() else []
    if not parts or not all(parts):
        raise Refusal(f"{table!r} is not a table's name. Write it like loans or sales.loans.")
    return parts


def leaf_answers(model: Model, leaf: int, returns: str) -> dict[str, str | float]:
    """What the query adds to a row that reaches this leaf, by the usual name of each column."""
    answers = {"prediction": model.answer(leaf)}
    if returns == "all":
        answers["leaf"] = int(model.leaf_number[leaf])
        if not model.tree.target.regression:
            answers["probability"] = model.probability(leaf)
    return answers


def sql_text(model: Model, dialect: str = "sqlite", table: str = "data", returns: str = "all") -> str:
    syntax = SYNTAX[dialect]
    if syntax.names_ignore_case:
        _refuse_alike_names(model, dialect)
    parts = table_parts(table)
    head = _comments(model, dialect, returns)
    wanted = list(leaf_answers(model, 0, returns))
    aliases = dict(zip(wanted, added_names(wanted, (column.name for column in model.schema)), strict=True))
    if not model.tested:
        answers = leaf_answers(model, 0, returns).items()
        columns = [["t.*"], *([f"{_literal(syntax, value)} AS {aliases[name]}"] for name, value in answers)]
        select = ["SELECT", *indented(with_commas(columns)), f"{source(syntax, parts)};"]
        return _text([*head, _comment(leaf_title(model, 0)), *select])

    derived = DerivedColumns(model, syntax)
    cleaned, tests = _cleaned_columns(model, syntax, derived)
    steps = Steps(
        parts, cleaned, {aliases[name]: _by_leaf(model, syntax, name) for name in wanted}, derived.stages
    )
    before, after = around_rules(syntax, steps)

    def when(leaf: int, conditions: list[Condition]) -> list[str]:
        """A leaf's WHEN in pieces that leaves share, so that its size is known before it takes up memory."""
        pieces = [f"    {_comment(leaf_title(model, leaf))}\n"]
        for place, test in enumerate([tests[one.column](one) for one in conditions] or [ALWAYS]):
            pieces += ["\n     AND " if place else "    WHEN ", test]
        return [*pieces, f"\n    THEN {model.leaf_number[leaf]}\n"]

    whens = [when(*leaf) for leaf in leaf_conditions(for_doubles(model).tree, _MOST_EXCLUDED)]
    check_size(dialect, _text([*head, *before, *after]), whens)
    return "".join([_text([*head, *before]), *chain.from_iterable(whens), _text(after)])


def _text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _literal(syntax: Dialect, value: str | float) -> str:
    if isinstance(value, int):
        return str(value)
    return syntax.string(value) if isinstance(value, str) else syntax.real(value)


def _by_leaf(model: Model, syntax: Dialect, output: str) -> dict[int, str] | None:
    """One output's literal for each leaf's number, as `Steps` holds it."""
    if output == "leaf":
        return None
    leaves = enumerate(np.flatnonzero(model.tree.is_leaf).tolist(), start=1)
    return {number: _literal(syntax, leaf_answers(model, leaf, "all")[output]) for number, leaf in leaves}


def _cleaned_columns(
    model: Model, syntax: Dialect, derived: DerivedColumns
) -> tuple[dict[str, list[str]], dict[int, Callable[..., str]]]:
    """The cleaning step as `Steps` holds it, and for each tested column what writes its conditions."""
    cleaned: dict[str, list[str]] = {}
    taken = [column.name for column in model.schema] if syntax.layout is Layout.STAGES else []

    def declare(wanted: str, lines: list[str]) -> str:
        (name,) = added_names([cleaned_name(syntax, wanted)], taken)
        taken.append(name)
        cleaned[syntax.name(name)] = lines
        return reference(syntax, syntax.name(name))

    widened = widened_columns(model)
    model = for_doubles(model)
    tests: dict[int, Callable[..., str]] = {}
    for index in model.tested:
        column = model.schema[index]
        test: Callable[..., str]
        if column.formula:
            test = partial(derived_test, declare(column.name, [derived.value(index)]), syntax)
        elif column.kind is Kind.CATEGORICAL:
            test = CategoryColumn(model, index, syntax, declare, tested_levels(model, index)).test
        else:
            test = OrderedColumn(model, index, syntax, declare, is_widened=index in widened).test
        tests[index] = lru_cache(REMEMBERED_CONDITIONS)(test)
    return cleaned, tests


def _comment(text: str) -> str:
    """One line that holds users' text in quotes. Spark substitutes ${variables} even in a comment."""
    return "-- " + text.replace("${", "$ {")


def _comments(model: Model, dialect: str, returns: str) -> list[str]:
    columns = [model.schema[index] for index in model.inputs]
    lines = [
        f"A decision tree from Secateur, for {DIALECTS[dialect].label}.",
        f"It predicts “{one_line(model.tree.target.name)}”.",
        *model.provisos,
    ]
    for column in (model.schema[index] for index in model.formulas):
        if column.levels:
            codes = (f"{code} is “{one_line(level)}”" for code, level in enumerate(column.levels))
            lines.append(f"In “{one_line(column.name)}”, {listed(list(codes), most=_MOST_EXCLUDED)}.")
    if "probability" in leaf_answers(model, 0, returns):
        event = "the predicted class" if model.event_label is None else f"“{one_line(model.event_label)}”"
        lines.append(f"The probability is the share of {event} among the leaf's training rows.")
    lines.append("Numbers must be plain, with no units, thousands marks or limits like <0.5.")
    if any(column.kind is Kind.CATEGORICAL for column in columns):
        lines.append(
            "Cleaning puts known categories in lower case where it can, and makes a missing one empty."
        )
    if any(column.kind is Kind.DATE for column in columns):
        lines.append(f"Dates must be {SYNTAX[dialect].dates_are}. Those with no time zone are in UTC.")
    if any(column.is_time for column in columns):
        lines.append("Times and durations must be of a time type, text like 19:30 or 7:30 PM, or seconds.")
    if any(column.storage is Storage.FLOAT32 for column in columns):
        lines.append("Thresholds on columns that were 32-bit floats lie halfway between two such floats.")
    return list(map(_comment, lines))


def _refuse_alike_names(model: Model, dialect: str) -> None:
    seen: dict[str, str] = {}
    for name in (model.schema[index].name for index in model.inputs):
        if (other := seen.setdefault(name.lower(), name)) != name:
            raise Refusal(
                f"{DIALECTS[dialect].label} cannot tell the columns “{other}” and “{name}” apart. "
                "Rename one of them in the data, or leave it out of the tree."
            )
