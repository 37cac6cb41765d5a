"""One SELECT with one flat WHEN a leaf, since engines allow only a few levels of nested CASE."""

import csv
import math
from collections.abc import Callable
from functools import lru_cache

from learners.data.options import ReadOptions
from learners.data.schema import Column, Kind
from learners.errors import Refusal
from learners.export.conditions import Categories, Interval, leaf_conditions
from learners.export.dialects import SYNTAX, Dialect
from learners.export.formats import DIALECTS
from learners.export.inputs import Labels, added_names, gap_values, last_moment
from learners.export.model import Model
from learners.export.phrases import REMEMBERED_CONDITIONS

_ALWAYS, _NEVER = "1 = 1", "1 = 0"
_BOOLEANS = (("false", "true"), ("no", "yes"), ("f", "t"), ("n", "y"))
_STORED_BOOLEANS = (("false", "0"), ("true", "1"))


def table_parts(table: str) -> list[str]:
    """`sales.loans` is a table in a schema. A part that itself has a dot goes in double quotes."""
    parts = next(csv.reader([table.strip()], delimiter="."), []) if table.isprintable() else []
    if not parts or not all(parts):
        raise Refusal(f"{table!r} is not a table's name. Write it like loans or sales.loans.")
    return parts


def sql_text(model: Model, dialect: str = "sqlite", table: str = "data") -> str:
    syntax = SYNTAX[dialect]
    if syntax.names_ignore_case:
        _refuse_alike_names(model, dialect)
    tests = {index: _tester(model.schema[index], model.options, syntax) for index in model.tested}

    def answer(leaf: int) -> str:
        value = model.answer(leaf)
        return syntax.string(value) if isinstance(value, str) else syntax.real(value)

    whens = [
        "    WHEN "
        + "\n     AND ".join(tests[condition.column](condition) for condition in conditions)
        + f"\n    THEN {answer(leaf)}  -- leaf {model.leaf_number[leaf]}\n"
        for leaf, conditions in leaf_conditions(model.tree)
    ]
    prediction = f"CASE\n{''.join(whens)}  END" if model.tested else answer(0)
    (alias,) = added_names(["prediction"], (column.name for column in model.schema))
    source = ".".join(map(syntax.name, table_parts(table)))
    has_dates = any(model.schema[index].kind is Kind.DATE for index in model.tested)
    return (
        f"-- A decision tree from Secateur, for {DIALECTS[dialect].label}. Each row meets exactly one WHEN.\n"
        "-- Numbers must be plain, with no units or thousands marks.\n"
        + (f"-- Dates must be {syntax.dates_are}.\n" if has_dates else "")
        # Unqualified, a quoted name that the table lacks would be a string to SQLite, and no error.
        + f"SELECT\n  t.*,\n  {prediction} AS {alias}\nFROM {source} AS t;\n"
    )


def _refuse_alike_names(model: Model, dialect: str) -> None:
    seen: dict[str, str] = {}
    for name in (model.schema[index].name for index in model.tested):
        if (other := seen.setdefault(name.lower(), name)) != name:
            raise Refusal(
                f"{DIALECTS[dialect].label} cannot tell the columns “{other}” and “{name}” apart. "
                "Rename one of them in the data, or leave it out of the tree."
            )


def _tester(column: Column, options: ReadOptions, syntax: Dialect) -> Callable[..., str]:
    kind = _CategoryTests if column.kind is Kind.CATEGORICAL else _IntervalTests
    return lru_cache(REMEMBERED_CONDITIONS)(kind(f"t.{syntax.name(column.name)}", column, options, syntax))


class _IntervalTests:
    def __init__(self, cell: str, column: Column, options: ReadOptions, syntax: Dialect) -> None:
        self._syntax, self._is_date = syntax, column.kind is Kind.DATE
        self._value = (syntax.date if self._is_date else syntax.number).format(cell)
        for gap in gap_values(column, options):
            self._value = f"NULLIF({self._value}, {self._literal(gap)})"

    def _literal(self, value: float) -> str:
        return self._syntax.moment(last_moment(value)) if self._is_date else self._syntax.real(value)

    def __call__(self, interval: Interval) -> str:
        value = self._value
        if not interval.admits_values:
            return f"{value} IS NULL" if interval.missing else _NEVER
        limits = [] if interval.low is None else [f"{value} > {self._literal(interval.low)}"]
        if interval.high < math.inf:
            limits.append(f"{value} <= {self._literal(interval.high)}")
        if not limits:
            return _ALWAYS if interval.missing else f"{value} IS NOT NULL"
        test = " AND ".join(limits)
        return self._syntax.or_missing.format(test=test, value=value) if interval.missing else test


class _CategoryTests:
    """NULL reads as the empty text, so that a gap is one more member of a list."""

    def __init__(self, cell: str, column: Column, options: ReadOptions, syntax: Dialect) -> None:
        self._syntax, self._labels = syntax, Labels(column, options)
        _add_stored_booleans(self._labels, column)
        text, empty = syntax.text.format(cell), syntax.string("")
        self._trimmed = syntax.exact.format(f"COALESCE({syntax.trim.format(text)}, {empty})")
        self._whole = f"COALESCE({text}, {empty})"
        self._ending = "|" if syntax.pads_spaces else ""  # so that trailing spaces are inner ones
        if self._ending:
            self._whole = f"({self._whole} + {syntax.string(self._ending)})"
        self._whole = syntax.exact.format(self._whole)

    def _among(self, value: str, texts: list[str], negated: bool) -> str:
        if not texts:
            return _ALWAYS if negated else _NEVER
        return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(map(self._syntax.string, texts))})"

    def __call__(self, condition: Categories) -> str:
        labels, excluding = self._labels, condition.excluding
        if labels.trimmed:
            return self._among(self._trimmed, labels.listed(condition), excluding)
        test = self._among(
            self._whole, [text + self._ending for text in labels.of(condition.codes)], excluding
        )
        if condition.missing == excluding:
            return test
        return f"({test} {'AND' if excluding else 'OR'} {self._among(self._trimmed, labels.gaps, excluding)})"


def _add_stored_booleans(labels: Labels, column: Column) -> None:
    """Loaders turn a column of yes and no into booleans, whose text is true and false, or 1 and 0."""
    words = [level.lower() for level in column.levels]
    for pair in _BOOLEANS:
        if len(set(words)) == len(words) and set(words) <= set(pair):
            for word, spellings in zip(words, labels.spellings, strict=True):
                stored = _STORED_BOOLEANS[pair.index(word)]
                spellings += [text for text in stored if text not in (*spellings, *labels.gaps)]
