"""One SELECT with one flat WHEN a leaf, since engines allow only a few levels of nested CASE."""

import csv
import math
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

from learners.data.columns.recoding import gap_values
from learners.data.float32 import float32_boundary, floats_around, to_float32
from learners.data.options import ReadOptions
from learners.data.schema import Column, Kind, Storage, show_number
from learners.export.conditions import Categories, Condition, Interval, leaf_conditions
from learners.export.dialects import DIALECTS, SYNTAX, Dialect
from learners.export.inputs import Codes, Labels, added_names, for_doubles, last_moment, widened_columns
from learners.export.model import Model
from learners.export.phrases import REMEMBERED_CONDITIONS
from learners.export.sql_size import check_size
from learners.support.errors import Refusal

_ALWAYS, _NEVER = "1 = 1", "1 = 0"
_MOST_EXCLUDED = 20  # categories in a NOT IN that each leaf below it repeats


def table_parts(table: str) -> list[str]:
    """The parts of a name such as `sales.loans`. A part that itself has a dot goes in double quotes."""
    parts = next(csv.reader([table.strip()], delimiter="."), []) if table.isprintable() else []
    if not parts or not all(parts):
        raise Refusal(f"{table!r} is not a table's name. Write it like loans or sales.loans.")
    return parts


def sql_text(model: Model, dialect: str = "sqlite", table: str = "data") -> str:
    syntax = SYNTAX[dialect]
    if syntax.names_ignore_case:
        _refuse_alike_names(model, dialect)
    widened = widened_columns(model)
    model = for_doubles(model)
    tests = {index: _tester(model, index, syntax, is_widened=index in widened) for index in model.tested}

    def prediction(leaf: int) -> str:
        value = model.answer(leaf)
        return syntax.string(value) if isinstance(value, str) else syntax.real(value)

    def when(leaf: int, conditions: list[Condition]) -> list[str]:
        """A leaf's WHEN in pieces that leaves share, so that its size is known before it takes up memory."""
        pieces: list[str] = []
        for test in [tests[condition.column](condition) for condition in conditions] or [_ALWAYS]:
            pieces += ["\n     AND " if pieces else "    WHEN ", test]
        return [*pieces, f"\n    THEN {prediction(leaf)}  -- leaf {model.leaf_number[leaf]}\n"]

    columns = [model.schema[index] for index in model.tested]
    # Unqualified, a quoted name that the table lacks would be a string to SQLite, and no error.
    head = f"{_comments(columns, dialect)}SELECT\n  t.*,\n  "
    (alias,) = added_names(["prediction"], (column.name for column in model.schema))
    tail = f" AS {alias}\nFROM {'.'.join(map(syntax.name, table_parts(table)))} AS t;\n"
    if not model.tested:
        return head + prediction(0) + tail
    head, tail = f"{head}CASE\n", f"  END{tail}"
    whens = [when(*leaf) for leaf in leaf_conditions(model.tree, _MOST_EXCLUDED)]
    check_size(dialect, head + tail, whens)
    return "".join([head, *chain.from_iterable(whens), tail])


def _comments(columns: list[Column], dialect: str) -> str:
    lines = [
        f"A decision tree from Secateur, for {DIALECTS[dialect].label}.",
        "A row takes the first WHEN that it meets.",
        "Numbers must be plain, with no units or thousands marks.",
    ]
    if any(column.kind is Kind.DATE for column in columns):
        lines.append(f"Dates must be {SYNTAX[dialect].dates_are}. Those with no time zone are in UTC.")
    if any(column.storage is Storage.DURATION for column in columns):
        lines.append("Durations that are stored as numbers must be in seconds.")
    if any(column.storage is Storage.FLOAT32 for column in columns):
        lines.append("Thresholds on columns that were 32-bit floats lie halfway between two such floats.")
    return "".join(f"-- {line}\n" for line in lines)


def _refuse_alike_names(model: Model, dialect: str) -> None:
    seen: dict[str, str] = {}
    for name in (model.schema[index].name for index in model.tested):
        if (other := seen.setdefault(name.lower(), name)) != name:
            raise Refusal(
                f"{DIALECTS[dialect].label} cannot tell the columns “{other}” and “{name}” apart. "
                "Rename one of them in the data, or leave it out of the tree."
            )


def _tester(model: Model, index: int, syntax: Dialect, *, is_widened: bool) -> Callable[..., str]:
    column = model.schema[index]
    cell = f"t.{syntax.name(column.name)}"
    tests: Callable[..., str]
    if column.kind is Kind.CATEGORICAL:
        tests = _CategoryTests(cell, column, model.options, syntax)
    else:
        value = _reading(model, index, syntax).format(cell)
        tests = _IntervalTests(cell, value, column, model.options, syntax, is_widened=is_widened)
    return lru_cache(REMEMBERED_CONDITIONS)(tests)


def _reading(model: Model, index: int, syntax: Dialect) -> str:
    """The template that reads a column of numbers or dates."""
    column = model.schema[index]
    if column.kind is Kind.DATE:
        return syntax.date
    if column.storage is Storage.DURATION:
        return syntax.seconds or syntax.number
    thresholds = to_float32(model.tree.thresholds_on(index))
    may_be_boolean = set(thresholds.tolist()) <= {0, 0.5, math.inf}  # the ways to part 0, 1 and a gap
    return (may_be_boolean and syntax.number_or_boolean) or syntax.number


class _IntervalTests:
    """Writes the tests of an ordered column. A 32-bit float gets its own literal where widening matters."""

    def __init__(
        self,
        cell: str,
        value: str,
        column: Column,
        options: ReadOptions,
        syntax: Dialect,
        *,
        is_widened: bool,
    ) -> None:
        self._syntax = syntax
        self._is_date = column.kind is Kind.DATE
        self._is_widened = is_widened
        is_settled = self._is_date or column.storage is Storage.FLOAT32  # the same literals suit any width
        self._by_width = "" if is_settled else syntax.by_width
        self._cell = cell
        for gap in gap_values(column, options):
            value = f"NULLIF({value}, {self._literal(gap)})"
            narrow = float(to_float32(gap))
            if self._by_width and narrow != gap and math.isfinite(narrow):
                value = f"NULLIF({value}, {self._either(narrow, gap)})"
        self._value = value

    def _literal(self, value: float) -> str:
        return self._syntax.moment(last_moment(value)) if self._is_date else self._syntax.real(value)

    def _either(self, narrow: float, wide: float) -> str:
        return self._by_width.format(self._cell, narrow=self._literal(narrow), wide=self._literal(wide))

    def _limit(self, threshold: float) -> str:
        if self._by_width and not self._is_widened:
            below, above = floats_around(threshold)
            if not float(below) <= threshold < float(above):
                return self._either(float32_boundary(threshold), threshold)
        return self._literal(threshold)

    def __call__(self, interval: Interval) -> str:
        value = self._value
        if not interval.admits_values:
            return f"{value} IS NULL" if interval.missing else _NEVER
        limits = [] if interval.low is None else [f"{value} > {self._limit(interval.low)}"]
        if interval.high < math.inf:
            limits.append(f"{value} <= {self._limit(interval.high)}")
        if not limits:
            return _ALWAYS if interval.missing else f"{value} IS NOT NULL"
        test = " AND ".join(limits)
        return self._syntax.or_missing.format(test=test, value=value) if interval.missing else test


class _CategoryTests:
    """Writes the tests of a categorical column. NULL reads as empty text, so that it can be listed."""

    def __init__(self, cell: str, column: Column, options: ReadOptions, syntax: Dialect) -> None:
        self._syntax = syntax
        self._labels = Labels(column, options)
        self._codes = Codes(column, options)
        self._code = syntax.code.format(cell)
        text = syntax.text.format(cell)
        empty = syntax.string("")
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
        """A cell matches by its text or, if it is stored as a number or a boolean, by its value."""
        by_text = self._by_text(condition)
        numbers = list(map(show_number, self._codes.of(condition.codes)))
        if condition.missing != condition.excluding:
            numbers += map(show_number, self._codes.gaps)
            numbers += [self._syntax.nan] if self._syntax.nan and self._codes.of_level else []
        if not numbers:
            return by_text
        if not condition.excluding:
            return f"({by_text} OR {self._code} IN ({', '.join(numbers)}))"
        by_value = f"{self._code} NOT IN ({', '.join(numbers)})"
        return f"{by_text} AND {self._syntax.or_missing.format(test=by_value, value=self._code)}"

    def _by_text(self, condition: Categories) -> str:
        labels, excluding = self._labels, condition.excluding
        if labels.trimmed:
            return self._among(self._trimmed, labels.listed(condition), excluding)
        test = self._among(
            self._whole, [text + self._ending for text in labels.of(condition.codes)], excluding
        )
        if condition.missing == excluding:
            return test
        return f"({test} {'AND' if excluding else 'OR'} {self._among(self._trimmed, labels.gaps, excluding)})"
