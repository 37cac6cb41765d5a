"""How SQL cleans a tested column once, and the short tests that rules then make of the cleaned value."""

import math
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

from learners.data.columns.recoding import gap_values
from learners.data.float32 import as_decimals, floats_around, to_float32
from learners.data.schema import Kind, Storage, show_number
from learners.export.conditions import Categories, Interval
from learners.export.dialects import Dialect
from learners.export.inputs import Codes, Labels, last_moment
from learners.export.model import Model
from learners.export.sql_times import seconds_in
from learners.tree.splits import Split

ALWAYS = "1 = 1"
_NEVER = "1 = 0"
_MOST_CODES = 50  # that are turned into labels, one WHEN each. An engine searches a longer IN list faster.

# Adds an expression to the cleaning step under about this name, and gives the way to refer to it.
Declare = Callable[[str, list[str]], str]
_MOST_NESTED = 3


def indented(lines: Iterable[str], levels: int = 1) -> list[str]:
    """SQL is built as lists of lines, since a line break inside a literal must not be indented."""
    return ["  " * levels + line for line in lines]


def without_codes(lines: list[str], codes: list[str]) -> list[str]:
    """NULL where the value is one of these. Many are listed, since engines limit nesting."""
    if len(codes) > _MOST_NESTED:
        opened = [f"CASE WHEN {lines[0]}", *lines[1:]]
        joint = f"{opened[-1]} NOT IN ({', '.join(codes)}) THEN {lines[0]}"
        lines = [*opened[:-1], joint, *lines[1:]]
        return [*lines[:-1], f"{lines[-1]} END"]
    lines = list(lines)
    for code in codes:
        lines[0] = f"NULLIF({lines[0]}"
        lines[-1] += f", {code})"
    return lines


def _first_known(first: list[str], second: list[str]) -> list[str]:
    return ["COALESCE(", *indented([*first[:-1], first[-1] + ",", *second]), ")"]


class OrderedColumn:
    """A column of numbers or dates, which is NULL once cleaned wherever the tree sees a missing value."""

    def __init__(
        self, model: Model, index: int, syntax: Dialect, declare: Declare, *, is_widened: bool
    ) -> None:
        self._column = model.schema[index]
        self._syntax = syntax
        self._thresholds = model.tree.thresholds_on(index)
        gaps = gap_values(self._column, model.options)
        cell = f"t.{syntax.name(self._column.name)}"
        value = self._reading().format(cell)
        lines = [value]
        if self._column.is_time:
            lines = seconds_in(self._column, cell, Labels(self._column, model.options).gaps, syntax)
        elif decimals := self._decimals(gaps, is_widened):
            whens = [
                f"WHEN {syntax.real(held)} THEN {syntax.real(meant)}" for held, meant in decimals.items()
            ]
            opening, closing = syntax.by_width.format(cell, narrow="\0", wide="NULL").rsplit("\0", 1)
            note = "-- A 32-bit float is read as the decimal that it prints as."
            narrow = [note, opening.rstrip(), *indented([f"CASE {value}", *indented(whens), "END" + closing])]
            lines = _first_known(narrow, lines)
        lines = without_codes(lines, list(map(self._literal, gaps)))
        self._value = declare(self._column.name, lines)

    def _reading(self) -> str:
        syntax = self._syntax
        if self._column.kind is Kind.DATE:
            return syntax.date
        thresholds = set(to_float32(self._thresholds).tolist())
        may_be_boolean = thresholds <= {0, 0.5, math.inf}  # the ways to part 0, 1 and a gap
        return (may_be_boolean and syntax.number_or_boolean) or syntax.number

    def _decimals(self, gaps: Iterable[float], is_widened: bool) -> dict[float, float]:
        """The 32-bit floats that widening carries across a threshold or off a gap, each with its decimal."""
        is_settled = self._column.kind is Kind.DATE or self._column.storage is Storage.FLOAT32
        if is_settled or not self._syntax.by_width:
            return {}
        decimals = {}
        for threshold in [] if is_widened else np.unique(self._thresholds).tolist():
            for held in floats_around(threshold):
                meant = as_decimals(held).item()
                if (float(held) <= threshold) != (meant <= threshold):
                    decimals[float(held)] = meant
        for gap in gaps:
            if (narrow := float(to_float32(gap))) != gap and math.isfinite(narrow):
                decimals[narrow] = gap
        return decimals

    def _literal(self, value: float) -> str:
        is_date = self._column.kind is Kind.DATE
        return self._syntax.moment(last_moment(value)) if is_date else self._syntax.real(value)

    def test(self, interval: Interval) -> str:
        return _within(self._value, interval, self._literal)


def _within(value: str, interval: Interval, literal: Callable[[float], str]) -> str:
    if not interval.admits_values:
        return f"{value} IS NULL" if interval.missing else _NEVER
    limits = [] if interval.low is None else [f"{value} > {literal(interval.low)}"]
    if interval.high < math.inf:
        limits.append(f"{value} <= {literal(interval.high)}")
    if not limits:
        return ALWAYS if interval.missing else f"{value} IS NOT NULL"
    test = " AND ".join(limits)
    return f"({test} OR {value} IS NULL)" if interval.missing else test


def derived_test(value: str, syntax: Dialect, condition: Interval | Categories) -> str:
    """The test of a derived column, which holds numbers, seconds since 1970, or its categories' codes."""
    if isinstance(condition, Interval):
        return _within(value, condition, syntax.real)
    test = _among(value, list(map(str, sorted(condition.codes))), condition.excluding)
    return f"({test} OR {value} IS NULL)" if condition.missing else f"{test} AND {value} IS NOT NULL"


def tested_levels(model: Model, index: int) -> set[int]:
    nodes = np.flatnonzero(model.tree.feature == index).tolist()
    return {level for node in nodes for level in chain(*Split.at(model.tree, node).groups)}


class CategoryColumn:
    """A categorical column. Once cleaned a label is in lower case where that is safe, and a gap is empty.

    A cell matches by its text or, if it is stored as a number or a boolean, by its value.
    """

    def __init__(self, model: Model, index: int, syntax: Dialect, declare: Declare, named: set[int]) -> None:
        """`named` has the codes of the categories that its tests will name."""
        column = model.schema[index]
        levels = sorted(named)
        self._syntax = syntax
        self._labels = Labels(column, model.options)
        self._codes = Codes(column, model.options)
        # With this after them, trailing spaces are inner ones.
        self._ending = "|" if syntax.pads_spaces and not self._labels.trimmed else ""
        self._cleaned = {level: _lowered(self._labels.spellings[level]) for level in levels}
        cell = f"t.{syntax.name(column.name)}"
        lines = self._from_text(syntax.text.format(cell))
        code = syntax.code.format(cell)
        self._code = ""
        numbered = [level for level in levels if level in self._codes.of_level]
        if len(numbered) > _MOST_CODES:
            self._code = declare(f"code_{index + 1}", [code])
        elif numbered or self._codes.gaps:
            lines = _first_known(self._from_code(code, numbered), lines)
        self._value = declare(column.name, lines)

    def _literal(self, text: str) -> str:
        return self._syntax.string(text + self._ending)

    def _gap_numbers(self) -> list[str]:
        nan = [self._syntax.nan] if self._syntax.nan and self._codes.of_level else []
        return [*map(show_number, self._codes.gaps), *nan]

    def _from_text(self, text: str) -> list[str]:
        syntax = self._syntax
        empty = syntax.string("")
        value = trimmed = syntax.exact.format(f"COALESCE({syntax.trim.format(text)}, {empty})")
        if not self._labels.trimmed:
            whole = f"COALESCE({text}, {empty})"
            value = syntax.exact.format(f"({whole} + {self._literal('')})" if self._ending else whole)
        whens = []
        if value != trimmed or len(self._labels.gaps) > 1:
            gaps = ", ".join(map(syntax.string, self._labels.gaps))
            whens.append(f"WHEN {trimmed} IN ({gaps}) THEN {self._literal('')}")
        pairs = chain.from_iterable(spellings.items() for spellings in self._cleaned.values())
        if capitalised := [self._literal(spelling) for spelling, cleaned in pairs if spelling != cleaned]:
            whens += [f"WHEN {value} IN ({', '.join(capitalised)})", f"THEN {syntax.lower.format(value)}"]
        return ["CASE", *indented([*whens, f"ELSE {value}"]), "END"] if whens else [value]

    def _from_code(self, code: str, levels: list[int]) -> list[str]:
        texts = {show_number(self._codes.of_level[level]): self._texts([level])[0] for level in levels}
        texts |= dict.fromkeys(self._gap_numbers(), "")
        whens = (f"WHEN {number} THEN {self._literal(text)}" for number, text in texts.items())
        return [f"CASE {code}", *indented(whens), "END"]

    def _texts(self, levels: Iterable[int]) -> list[str]:
        return list(dict.fromkeys(text for level in sorted(levels) for text in self._cleaned[level].values()))

    def test(self, condition: Categories) -> str:
        excluding = condition.excluding
        lists_gaps = condition.missing != excluding
        texts = self._texts(condition.codes) + ([""] if lists_gaps else [])
        by_text = _among(self._value, list(map(self._literal, texts)), excluding)
        if not self._code:
            return by_text
        numbers = list(map(show_number, self._codes.of(condition.codes)))
        by_value = _among(self._code, numbers + (self._gap_numbers() if lists_gaps else []), excluding)
        if excluding:
            return f"{by_text} AND ({by_value} OR {self._code} IS NULL)"
        return f"({by_text} OR {by_value})"


def _lowered(spellings: list[str]) -> dict[str, str]:
    """What cleaning makes of each of one level's spellings. Engines agree on LOWER only for ASCII."""
    return {
        text: text.lower() if text.isascii() and text.lower() in spellings else text for text in spellings
    }


def _among(value: str, literals: list[str], negated: bool) -> str:
    if not literals:
        return ALWAYS if negated else _NEVER
    return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"
