"""Derived columns and filters on a table. sqlglot is loaded only once there is a formula to read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from learners.data.dataset import Dataset
from learners.data.formulas.evaluating import evaluate
from learners.data.formulas.formula import Formula, FormulaError, raw_part
from learners.data.schema import DAY, Column, Kind, Schema
from learners.support.arrays import Floats, Ints, Mask
from learners.support.errors import Refusal
from learners.support.settings import require_text

_PREVIEWED = 10


def function_usages() -> dict[str, str]:
    """How each function is written, by its name. Asking loads the parser, ready for the first formula."""
    from learners.data.formulas.functions import FUNCTIONS

    import_module("learners.data.formulas.compiling")
    return {name: function.usage for name, function in FUNCTIONS.items()}


def compiled(
    text: str, schema: Schema, *, strict: bool = False, condition: bool = False, levels: tuple[str, ...] = ()
) -> Formula:
    """Understand a formula over these columns, or raise FormulaError.

    Parameters
    ----------
    strict : bool
        It has just been typed: it must use a column, and only categories that the table has.
    condition : bool
        It must be true or false.
    levels : tuple of str
        The categories to code a categorical result by. By default, all that it can give.
    """
    from learners.data.formulas.compiling import compile_text

    require_text("A formula", text)
    formula = compile_text(text, schema, strict, condition, levels)
    if strict and not formula.columns:
        cause = (
            "This uses no column, so it is the same in every row. A name goes in double quotes or in none."
        )
        raise FormulaError(cause, text, 0, len(text))
    return formula


def formulas_behind(schema: Schema, columns: Iterable[int]) -> dict[int, Formula]:
    """The formula of each derived column among these, and of those that they are built on, in order."""
    found: dict[int, Formula] = {}
    waiting = list(columns)
    while waiting:
        column = schema[at := waiting.pop()]
        if column.formula and at not in found:
            found[at] = compiled(column.formula, schema[:at], levels=column.levels)
            if found[at].kind is not column.kind:
                raise Refusal(f"The formula of “{column.name}” does not give a {column.kind} column.")
            waiting += found[at].columns
    return dict(sorted(found.items()))


def columns_behind(schema: Schema, columns: Iterable[int]) -> list[int]:
    """These columns and all that they are worked out from, in order."""
    columns = list(columns)
    formulas = formulas_behind(schema, columns).values()
    return sorted({*columns, *(at for formula in formulas for at in formula.columns)})


def built_on(schema: Schema, columns: Iterable[int]) -> set[int]:
    """These columns and all that are worked out from them, directly or through another."""
    found = set(columns)
    for at, formula in formulas_behind(schema, range(len(schema))).items():
        if found.intersection(formula.columns):
            found.add(at)
    return found


def fill_in(formulas: Mapping[int, Formula], values: Floats) -> None:
    """Work out these derived columns of a [column, row] block, in place."""
    for at, formula in formulas.items():
        values[at] = evaluate(formula, values)


def rows_where(dataset: Dataset, condition: str) -> Mask:
    """The rows for which a saved condition is true. An empty one keeps them all."""
    if not condition:
        return dataset.is_case
    values = evaluate(compiled(condition, dataset.schema, condition=True), dataset.values)
    return dataset.is_case & (values == 1)


def _described(column: Column, formula: Formula, values: Floats) -> Column:
    has_times = formula.kind is Kind.DATE and bool((values % DAY > 0).any())
    return replace(
        column, kind=formula.kind, levels=formula.levels, has_times=has_times, formula=formula.text
    )


def without_derived(dataset: Dataset) -> Dataset:
    raw = raw_part(dataset.schema)
    if len(raw) == len(dataset.schema):
        return dataset
    return replace(dataset, schema=raw, values=dataset.values[: len(raw)])


def with_derived(dataset: Dataset, columns: Iterable[Column]) -> Dataset:
    """The table with these derived columns after its own. Their formulas are as they were saved."""
    columns = [column for column in columns if column.formula]
    if not columns:
        return dataset
    schema = list(dataset.schema)
    values = np.empty((len(schema) + len(columns), dataset.rows))
    values[: len(schema)] = dataset.values
    for column in columns:
        formula = compiled(column.formula, tuple(schema))
        values[len(schema)] = own = evaluate(formula, values)
        schema.append(_described(column, formula, own))
    return replace(dataset, schema=tuple(schema), values=values)


def named_categories(schema: Schema, where: str = "") -> dict[str, set[str]]:
    """By column, the categories that the formulas or this filter name. They outlast their rows."""
    formulas = [*formulas_behind(schema, range(len(schema))).values()]
    formulas += [compiled(where, schema, condition=True)] if where else []
    named: dict[str, set[str]] = {}
    for formula in formulas:
        for column in (schema[at] for at in formula.columns):
            named.setdefault(column.name, set()).update(formula.categories.intersection(column.levels))
    return named


@dataclass(frozen=True)
class FormulaPreview:
    """What a formula or a condition would give.

    Attributes
    ----------
    text : str
        The formula as it would be saved.
    kind : Kind
    first : tuple of str
        Its first values. A missing one is empty.
    rows, missing : int
        The rows that it was tried on, and those for which it has no value.
    kept : int or None
        For a condition, the rows for which it is true.
    """

    text: str
    kind: Kind
    first: tuple[str, ...]
    rows: int
    missing: int
    kept: int | None


def previewed(dataset: Dataset, formula: Formula, shown: Mask | Ints, only_shown: bool) -> FormulaPreview:
    """The first values are those of the `shown` rows. The others count too, unless `only_shown`."""
    values = evaluate(formula, dataset.values)
    first = values[shown][:_PREVIEWED]
    values = values[shown if only_shown else dataset.is_case]
    column = _described(Column("", formula.kind), formula, first)
    return FormulaPreview(
        formula.text,
        formula.kind,
        tuple(map(column.show, first.tolist())),
        len(values),
        int(np.count_nonzero(np.isnan(values))),
        int(np.count_nonzero(values == 1)) if formula.is_condition else None,
    )
