"""Derived columns in SQL. Every value is a double, so no engine divides whole numbers or rounds its own way.

A value that is used twice, or that is deeply nested, gets a name in an earlier stage of the query. So the
text grows only as fast as the formulas do.
"""

import math
from collections import Counter
from typing import NamedTuple

from learners.data.columns.recoding import gap_values
from learners.data.formulas.formula import Formula, Lookup, Step
from learners.data.schema import DAY, Kind, Storage
from learners.export.conditions import Categories
from learners.export.dialects import Dialect, Layout
from learners.export.inputs import Labels, last_moment
from learners.export.model import Model
from learners.export.sql_columns import CategoryColumn, without_codes
from learners.export.sql_layouts import stage_name
from learners.export.sql_times import seconds_in

_DEEPEST = 5  # operations inside each other. SQL Server takes CASE only ten deep
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "less": "<", "at_most": "<=", "equal": "="}
_COMPARISONS = ("less", "at_most", "equal")
_LETTERS = {"year": "Y", "month": "m", "day": "d"}


class Value(NamedTuple):
    text: str
    stage: int = 0  # the first that can use it
    depth: int = 0
    is_predicate: bool = False


class DerivedColumns:
    """`stages` has the lines of each named value by its quoted name, for each stage before the cleaning."""

    def __init__(self, model: Model, syntax: Dialect) -> None:
        self._model = model
        self._syntax = syntax
        self.stages: list[dict[str, list[str]]] = []
        self._count = 0
        self._columns: dict[int, Value] = {}
        self._categories: dict[int, CategoryColumn] = {}
        for at, formula in model.formulas.items():
            number = self._number(self._formula(formula))
            text = f"NULLIF({number.text}, {syntax.nan})" if syntax.nan else number.text
            self._columns[at] = self._named([text], number.stage)

    def value(self, column: int) -> str:
        return self._columns[column].text

    def _named(self, lines: list[str], stage: int) -> Value:
        self._count += 1
        name = self._syntax.name(f"value__{self._count}")
        self.stages += [{} for _ in range(stage + 1 - len(self.stages))]
        self.stages[stage][name] = lines
        is_joined = self._syntax.layout is Layout.LATERAL
        return Value(f"{stage_name(stage)}.{name}" if is_joined else name, stage + 1)

    def _short(self, value: Value) -> Value:
        """The value in a form that can be repeated."""
        return self._named([self._number(value).text], value.stage) if value.depth else value

    def _real(self, number: float) -> str:
        real = self._syntax.real
        if math.isnan(number):
            return f"NULLIF({real(0.0)}, {real(0.0)})"  # a NULL whose type is known
        return f"({real(number)})" if number < 0 else real(number)

    def _number(self, value: Value) -> Value:
        if not value.is_predicate:
            return value
        text = (
            f"CASE WHEN {value.text} THEN {self._real(1.0)} WHEN NOT {value.text} THEN {self._real(0.0)} END"
        )
        return self._named([text], value.stage)

    def _predicate(self, value: Value) -> Value:
        return value if value.is_predicate else value._replace(text=f"({value.text} = 1)", is_predicate=True)

    def _formula(self, formula: Formula) -> Value:
        uses = Counter(place for step in formula.steps for place in step.operands)
        done: list[Value] = []
        for place, step in enumerate(formula.steps):
            source = formula.steps[step.operands[0]] if step.operands else step
            if source.operation == "column" and self._is_raw(source.value, Kind.CATEGORICAL):
                value = self._category(source.value, step.value) if step.operands else Value("")
            else:
                value = self._step(step, [done[operand] for operand in step.operands])
            done.append(self._short(value) if uses[place] > 1 or value.depth >= _DEEPEST else value)
        return done[-1]

    def _is_raw(self, column: int, kind: Kind) -> bool:
        return self._model.schema[column].kind is kind and not self._model.schema[column].formula

    def _step(self, step: Step, given: list[Value]) -> Value:
        operation, syntax = step.operation, self._syntax
        if operation == "constant":
            return Value(self._real(step.value))
        if operation == "column":
            if step.value not in self._columns:
                self._columns[step.value] = self._named(self._reading(step.value), 0)
            return self._columns[step.value]

        is_logic = operation in ("and", "or", "not")
        given = [
            self._predicate(one) if is_logic or (operation, place) == ("if", 0) else self._number(one)
            for place, one in enumerate(given)
        ]
        if operation in ("sqrt", "ln", "lookup"):
            given = [self._short(given[0])]
        x, *others = (one.text for one in given)
        match operation:
            case "and" | "or":
                text = f"({x} {operation.upper()} {others[0]})"
            case "not":
                text = f"(NOT {x})"
            case "is_missing":
                text = f"({x} IS NULL)"
            case "if":
                text = f"CASE WHEN {x} THEN {others[0]} ELSE {others[1]} END"
            case "divide":
                text = f"({x} / NULLIF({others[0]}, 0))"
            case "abs":
                text = f"ABS({x})"
            case "floor":
                text = syntax.floor.format(x)
            case "sqrt":
                text = f"SQRT(CASE WHEN {x} >= 0 THEN {x} END)"
            case "ln":
                text = f"{syntax.ln}(CASE WHEN {x} > 0 THEN {x} END)"
            case "year" | "month" | "day":
                days = f"FLOOR({x} / {DAY})"
                text = syntax.calendar.format(days, part=operation.upper(), letter=_LETTERS[operation])
            case "lookup":
                tests = {
                    number: f"{x} IN ({', '.join(map(self._real, keys))})"
                    for number, keys in _by_number(step.value).items()
                }
                text = self._chosen(f"{x} IS NULL", tests, step.value)
            case _:
                text = f"({x} {_SIGNS[operation]} {others[0]})"
        is_predicate = is_logic or operation in (*_COMPARISONS, "is_missing")
        return Value(text, max(one.stage for one in given), 1 + max(one.depth for one in given), is_predicate)

    def _chosen(self, is_missing: str, tests: dict[float, str], lookup: Lookup) -> str:
        whens = "".join(f"WHEN {test} THEN {self._real(number)} " for number, test in tests.items())
        return f"CASE WHEN {is_missing} THEN NULL {whens}ELSE {self._real(lookup.otherwise)} END"

    def _reading(self, index: int) -> list[str]:
        """A raw number or date, which is NULL where it is missing."""
        syntax, column = self._syntax, self._model.schema[index]
        cell = f"t.{syntax.name(column.name)}"
        if column.kind is Kind.DATE:
            lines = [syntax.date.format(cell)]
        elif column.is_time:
            lines = seconds_in(column, cell, Labels(column, self._model.options).gaps, syntax)
        elif column.storage is Storage.FLOAT32 and syntax.as_printed:
            lines = [syntax.number.format(syntax.text.format(cell))]
        else:
            lines = [syntax.double.format(syntax.number.format(cell))]
        gaps = gap_values(column, self._model.options)
        codes = [
            syntax.moment(last_moment(gap)) if column.kind is Kind.DATE else syntax.real(gap) for gap in gaps
        ]
        lines = without_codes(lines, codes)
        return [syntax.epoch.format(*lines)] if column.kind is Kind.DATE else lines

    def _category(self, index: int, lookup: Lookup) -> Value:
        """A raw category is only ever looked up."""
        if index not in self._categories:
            self._categories[index] = CategoryColumn(
                self._model,
                index,
                self._syntax,
                lambda _, lines: self._named(lines, 0).text,
                self._levels(index),
            )

        def among(codes: list[float], missing: bool = False) -> str:
            return self._categories[index].test(Categories(index, frozenset(map(int, codes)), False, missing))

        tests = {number: among(codes) for number, codes in _by_number(lookup).items()}
        return Value(self._chosen(among([], missing=True), tests, lookup), stage=1, depth=1)

    def _levels(self, index: int) -> set[int]:
        """The column's categories that any formula tells from the rest."""
        return {
            int(code)
            for formula in self._model.formulas.values()
            for step in formula.steps
            if step.operation == "lookup" and formula.steps[step.operands[0]] == Step("column", (), index)
            for code, _ in step.value.pairs
        }


def _by_number(lookup: Lookup) -> dict[float, list[float]]:
    keys: dict[float, list[float]] = {}
    for key, number in lookup.pairs:
        keys.setdefault(number, []).append(key)
    return keys
