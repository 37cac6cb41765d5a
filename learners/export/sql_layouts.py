"""The three ways to join up a query's steps, which are to clean the columns, find the leaf and map it.

A query returns the table's own columns, whose names it does not know, but not the cleaned ones. Engines
share no way to say that.
"""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from learners.export.dialects import Dialect, Layout
from learners.export.inputs import added_names
from learners.export.sql_columns import indented

_CLEAN = "-- Clean each tested column."
_FIND = "-- Find the leaf. A row takes the first WHEN that it meets."
_MAP = "-- Give each leaf's answers."


class Steps(NamedTuple):
    """All of a query but its rules."""

    table: list[str]  # the parts of its name
    cleaned: dict[str, list[str]]  # the lines of each cleaned column's expression, by its quoted name
    answers: dict[str, dict[int, str] | None]  # each output's literals by leaf; None is the leaf's own number


def cleaned_name(syntax: Dialect, name: str) -> str:
    """In stages the cleaned columns lie beside the table's, so they need names that no table would have."""
    return f"{name}__clean" if syntax.layout is Layout.STAGES else name


def reference(syntax: Dialect, quoted_name: str) -> str:
    return quoted_name if syntax.layout is Layout.STAGES else f"clean.{quoted_name}"


def source(syntax: Dialect, table: list[str]) -> str:
    # Unqualified, a quoted name that the table lacks would be a string to SQLite, and no error.
    return f"FROM {'.'.join(map(syntax.name, table))} AS t"


def around_rules(syntax: Dialect, steps: Steps) -> tuple[list[str], list[str]]:
    """The lines before the rules' WHEN clauses, and those after."""
    layouts = {Layout.STAGES: _stages, Layout.LATERAL: _lateral, Layout.LOOKUP: _lookup}
    return layouts[syntax.layout](syntax, steps)


def with_commas(items: Iterable[list[str]]) -> list[str]:
    *others, last = items
    return [*chain.from_iterable([*lines[:-1], lines[-1] + ","] for lines in others), *last]


def _cleaning(steps: Steps) -> list[list[str]]:
    return [[*lines[:-1], f"{lines[-1]} AS {name}"] for name, lines in steps.cleaned.items()]


def _mapping(steps: Steps, leaf: str) -> list[list[str]]:
    def column(name: str, literals: dict[int, str] | None) -> list[str]:
        if literals is None:
            return [f"{leaf} AS {name}"]
        whens = (f"WHEN {number} THEN {literal}" for number, literal in literals.items())
        return [f"CASE {leaf}", *indented(whens), f"END AS {name}"]

    return [column(name, literals) for name, literals in steps.answers.items()]


def _stages(syntax: Dialect, steps: Steps) -> tuple[list[str], list[str]]:
    cleaned, segmented = added_names(["cleaned", "segmented"], steps.table)
    leaf = "leaf__found"
    own = f"* {syntax.without} ({', '.join([*steps.cleaned, leaf])})"
    before = [
        f"WITH {cleaned} AS (",
        *indented([_CLEAN, "SELECT", *indented(with_commas([["t.*"], *_cleaning(steps)]))]),
        f"  {source(syntax, steps.table)}",
        "),",
        f"{segmented} AS (",
        *indented([_FIND, "SELECT *, CASE"]),
    ]
    after = [
        *indented([f"END AS {leaf}", f"FROM {cleaned}"]),
        ")",
        _MAP,
        "SELECT",
        *indented(with_commas([[own], *_mapping(steps, leaf)])),
        f"FROM {segmented};",
    ]
    return before, after


def _lateral(syntax: Dialect, steps: Steps) -> tuple[list[str], list[str]]:
    join, select, closing = syntax.lateral
    before = [
        f"SELECT t.*, {', '.join(f'answer.{name}' for name in steps.answers)}",
        source(syntax, steps.table),
        f"{join} (",
        *indented([_CLEAN, select, *indented(with_commas(_cleaning(steps)))]),
        f"{closing} AS clean",
        f"{join} (",
        *indented([_FIND, f"{select} CASE"]),
    ]
    after = [
        "  END AS leaf",
        f"{closing} AS segment",
        f"{join} (",
        *indented([_MAP, "SELECT", *indented(with_commas(_mapping(steps, "segment.leaf")))]),
        ") AS answer;",
    ]
    return before, after


def _lookup(syntax: Dialect, steps: Steps) -> tuple[list[str], list[str]]:
    listed = {name: literals for name, literals in steps.answers.items() if literals is not None}
    rows = (
        [f"({leaf}, {', '.join(literals[leaf] for literals in listed.values())})"]
        for leaf in next(iter(listed.values()))
    )
    columns = (f"column{place} AS {name}" for place, name in enumerate(["number", *listed], start=1))
    outputs = (f"answer.{name}" if name in listed else f"answer.number AS {name}" for name in steps.answers)
    before = [
        f"SELECT t.*, {', '.join(outputs)}",
        source(syntax, steps.table),
        # In the ON clause below, the subquery might be run again for every leaf.
        "LEFT JOIN json_each((  -- which only makes a row of the leaf's number",
        "  WITH clean AS (",
        *indented([_CLEAN, "SELECT", *indented(with_commas(_cleaning(steps)))], 2),
        "  )",
        *indented([_FIND, "SELECT CASE"]),
    ]
    after = [
        *indented(["END AS leaf", "FROM clean"]),
        ")) AS segment",
        "LEFT JOIN (",
        *indented([_MAP, f"SELECT {', '.join(columns)}", "FROM (VALUES", *indented(with_commas(rows)), ")"]),
        ") AS answer ON answer.number = segment.value;",
    ]
    return before, after
