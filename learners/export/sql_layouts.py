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
_DERIVE = "-- Work out the derived columns."
_FIND = "-- Find the leaf. A row takes the first WHEN that it meets."
_MAP = "-- Give each leaf's answers."


class Steps(NamedTuple):
    """All of a query but its rules."""

    table: list[str]  # the parts of its name
    cleaned: dict[str, list[str]]  # the lines of each cleaned column's expression, by its quoted name
    answers: dict[str, dict[int, str] | None]  # each output's literals by leaf; None is the leaf's own number
    derived: list[dict[str, list[str]]]  # like `cleaned`, for each stage of working out the derived columns


def cleaned_name(syntax: Dialect, name: str) -> str:
    """In stages the cleaned columns lie beside the table's, so they need names that no table would have."""
    return f"{name}__clean" if syntax.layout is Layout.STAGES else name


def stage_name(stage: int) -> str:
    return f"derived__{stage + 1}"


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


def _named(columns: dict[str, list[str]]) -> list[list[str]]:
    return [[*lines[:-1], f"{lines[-1]} AS {name}"] for name, lines in columns.items()]


def _chain(steps: Steps, last: str, table: str | None) -> list[str]:
    """The common table expressions up to the cleaned columns, each selecting from the one before."""
    names = [*map(stage_name, range(len(steps.derived))), last]
    lines = []
    for place, columns in enumerate([*steps.derived, steps.cleaned]):
        is_last = place == len(steps.derived)
        origin = f"FROM {names[place - 1]}" + (" AS t" if table else "") if place else table
        carried = [["t.*"]] if table else [["*"]] if place and not is_last else []
        select = [
            _CLEAN if is_last else _DERIVE,
            "SELECT",
            *indented(with_commas([*carried, *_named(columns)])),
        ]
        lines += [
            f"{'' if place else 'WITH '}{names[place]} AS (",
            *indented([*select, *filter(None, [origin])]),
        ]
        if not table and not is_last:  # or SQLite copies a value's expression into each of its uses
            lines.append("  LIMIT 1 OFFSET 0")
        lines.append(")" if is_last and not table else "),")
    return lines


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
    own = f"* {syntax.without} ({', '.join([*chain(*steps.derived), *steps.cleaned, leaf])})"
    before = [
        *_chain(steps, cleaned, source(syntax, steps.table)),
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

    def joined(name: str, comment: str, columns: dict[str, list[str]]) -> list[str]:
        return [
            f"{join} (",
            *indented([comment, select, *indented(with_commas(_named(columns)))]),
            f"{closing} AS {name}",
        ]

    before = [
        f"SELECT t.*, {', '.join(f'answer.{name}' for name in steps.answers)}",
        source(syntax, steps.table),
        *chain(*(joined(stage_name(at), _DERIVE, columns) for at, columns in enumerate(steps.derived))),
        *joined("clean", _CLEAN, steps.cleaned),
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
        *indented(_chain(steps, "clean", None)),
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
