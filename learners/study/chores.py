"""The small jobs on a table. Each is a function from one Draft to the next, which any thread can run."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from learners.data.dataset import Dataset
from learners.data.formulas.deriving import (
    FormulaPreview,
    built_on,
    compiled,
    fill_in,
    formulas_behind,
    previewed,
    rows_where,
    with_derived,
    without_derived,
)
from learners.data.formulas.formula import Formula, FormulaError, quoted_name, quoted_text
from learners.data.names import name_key
from learners.data.options import Source
from learners.data.quoting import quoted_list
from learners.data.schema import Column, Kind, Schema, Storage, show_date, show_number
from learners.export.conditions import Condition, Interval, node_conditions
from learners.study.counting import require_one_role
from learners.study.draft import Draft
from learners.study.leaks import reads_target, tied_to_target
from learners.study.redoing import filter_columns
from learners.study.state import TreeState
from learners.study.typed import typed_row
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.settings import require_text


class Chore(NamedTuple):
    label: str  # in History
    apply: Callable[[Draft], Draft]
    changes_values: bool = False  # of the columns that are there already


def keep_rows(condition: str | None) -> Chore:
    """Use only the rows for which this is true, in place of any earlier filter. None keeps them all."""
    require_text("A condition", "" if condition is None else condition)
    text = (condition or "").strip()

    def apply(draft: Draft) -> Draft:
        if not text:
            return draft.changed(where="")
        formula = typed_formula(draft, condition or "", condition=True)
        if not rows_where(draft.dataset, formula.text).any():
            raise FormulaError("No row meets this condition.", text, 0, len(text))
        return draft.changed(where=formula.text)

    return Chore(f"Keep rows where {text}" if text else "Keep all rows", apply)


def keep_node(state: TreeState, node: int) -> Chore:
    """Use only the rows that reach this node."""
    return keep_rows(node_condition(state, node))._replace(label="Keep a node's rows")


def node_condition(state: TreeState, node: int) -> str:
    """The condition for reaching a node, with the filter that is in force."""
    state.require_node(node)
    schema = state.dataset.schema
    parts = [_in_formula(schema[one.column], one) for one in node_conditions(state.tree, node)]
    if where := state.setup.where:
        last = compiled(where, schema, condition=True).steps[-1]
        parts.insert(0, f"({where})" if last.operation == "or" else where)
    return " and ".join(parts)


def _in_formula(column: Column, condition: Condition) -> str:
    name = quoted_name(column.name)

    def literal(value: float) -> str:
        if column.kind is Kind.DATE:
            return quoted_text(show_date(math.floor(value)))
        return quoted_text(column.show(value)) if column.storage is Storage.TIME else show_number(value)

    if isinstance(condition, Interval):
        admits = condition.admits_values
        tests = [f"{name} > {literal(condition.low)}"] if admits and condition.low is not None else []
        tests += [f"{name} <= {literal(condition.high)}"] if condition.high < math.inf else []
    else:
        admits = condition.excluding or bool(condition.codes)
        levels = ", ".join(quoted_text(column.levels[code]) for code in sorted(condition.codes))
        tests = [f"{name} {'not in' if condition.excluding else 'in'} ({levels})"] if levels else []
    if not admits:
        return f"{name} is null" if condition.missing else "false"
    known = " and ".join(tests) or f"{name} is not null"
    return f"({known} or {name} is null)" if condition.missing else known


def derive(name: str, formula: str) -> Chore:
    """Add a column that is worked out from others."""
    require_text("A column's name", name)
    name = " ".join(name.split())

    def apply(draft: Draft) -> Draft:
        dataset = draft.dataset
        if not name:
            raise Refusal("A derived column needs a name.")
        for column in dataset.schema:
            if name_key(column.name) == name_key(name):
                raise Refusal(f"The table already has a column “{column.name}”. Choose another name.")
        column = Column(name, Kind.NUMERIC, formula=typed_formula(draft, formula, condition=False).text)
        return replace(draft, dataset=with_derived(dataset, [column]))

    return Chore(f"Derive {name}", apply)


def rederive(name: str, formula: str) -> Chore:
    """Give a derived column another formula. The columns that are built on it follow."""

    def apply(draft: Draft) -> Draft:
        schema, at = draft.dataset.schema, draft.dataset.index(name)
        if not schema[at].formula:
            raise Refusal(f"“{schema[at].name}” is the table's own, so it has no formula.")
        typed = typed_formula(draft, formula, condition=False, replacing=at)
        order = tuple(level for level in schema[at].order if level in typed.levels)
        column = replace(schema[at], formula=typed.text, order=order)
        return _reread(draft, at, without_derived(draft.dataset), (*schema[:at], column, *schema[at + 1 :]))

    return Chore(f"Change the formula of {name}", apply, changes_values=True)


def typed_formula(draft: Draft, text: str, condition: bool, replacing: int | None = None) -> Formula:
    """A formula as it has just been typed, for a filter, a new column or the column at `replacing`."""
    dataset = draft.dataset
    formula = compiled(text, dataset.schema[:replacing], strict=True, condition=condition)
    if condition or not draft.has_target:
        return formula
    target = dataset.index(draft.setup.target)
    if replacing is not None and target in built_on(dataset.schema, [replacing]):
        return formula  # it defines the target, so whatever it reads is left out of the tree
    if leaks := tied_to_target(dataset, draft.setup).intersection(formula.columns):
        at = min(leaks)
        tied = f"is tied by a formula to the target, “{dataset.schema[target].name}”"
        what = "is the target" if at == target else tied
        cause = f"“{dataset.schema[at].name}” {what}, so a column derived from it would be a leak."
        raise FormulaError(cause, text, *formula.places[at])
    return formula


def preview_formula(
    draft: Draft, text: str, sealed: Ints | None = None, *, condition: bool = False
) -> FormulaPreview:
    """What `derive`, or for a condition `keep_rows`, would give. No `sealed` row's value is shown."""
    shown = rows_where(draft.dataset, draft.setup.where)  # some of the rows outside it are sealed too
    shown[[] if sealed is None else sealed] = False
    formula = typed_formula(draft, text, condition)
    tells_outcomes = draft.has_target and reads_target(draft.dataset, draft.setup, formula)
    return previewed(draft.dataset, formula, shown, only_shown=tells_outcomes)


def derived_row(dataset: Dataset, cells: Mapping[str, object]) -> Floats:
    """Encode one raw row, and work out each derived column that it does not give."""
    row = typed_row(dataset, cells)
    formulas = formulas_behind(dataset.schema, range(len(row)))
    fill_in({at: formula for at, formula in formulas.items() if math.isnan(row[at])}, row[:, None])
    return row


def remove_column(name: str) -> Chore:
    """Remove a derived column."""

    def apply(draft: Draft) -> Draft:
        dataset, setup = draft.dataset, draft.setup
        column = dataset.schema[at := dataset.index(name)]
        if not column.formula:
            raise Refusal(f"“{column.name}” is the table's own, so it can only be left out of the tree.")
        if others := sorted(built_on(dataset.schema, [at]) - {at}):
            names = quoted_list([dataset.schema[other].name for other in others])
            raise Refusal(f"“{column.name}” is needed for {names}, which must be removed first.")
        if at in filter_columns(dataset, setup):
            raise Refusal(f"The filter uses “{column.name}”. Change the filter first.")
        for role in ("target", "weight_column", "group_column", "time_column"):
            if (used := getattr(setup, role)) and dataset.index(used) == at:
                raise Refusal(f"“{column.name}” is the {role.replace('_', ' ')}. Choose another first.")
        kept = (other for other in dataset.schema if other is not column)
        return draft.on_columns_of(with_derived(without_derived(dataset), kept))

    return Chore(f"Remove {name}", apply)


def mark_missing(name: str, *words: object) -> Chore:
    """Take these words or numbers, such as 999, as missing values in one column."""

    def apply(draft: Draft) -> Draft:
        from learners.data.rereading import with_missing  # which loads Arrow

        column = draft.dataset.schema[at := draft.dataset.index(name)]
        if column.formula:
            raise Refusal(f"“{column.name}” is derived. Use nullif in its formula to make a value missing.")
        raw = without_derived(draft.dataset)
        for word in words:
            raw = with_missing(raw, at, str(word))
        return _reread(draft, at, raw, draft.dataset.schema)

    return Chore(f"Missing in {name}: {', '.join(map(str, words))}", apply, changes_values=True)


def unmark_missing(name: str, word: str, source: Source) -> Chore:
    """Take back one of a column's missing-value codes. The table's file says which cells held it."""

    def apply(draft: Draft) -> Draft:
        from learners.data.rereading import without_missing

        at = draft.dataset.index(name)
        raw = without_missing(without_derived(draft.dataset), at, word, source)
        return _reread(draft, at, raw, draft.dataset.schema)

    return Chore(f"Not missing in {name}: {word}", apply, changes_values=True)


def count_by(name: str | None) -> Chore:
    """Take each line as so many cases, from the next tree on. None takes each as one."""

    def apply(draft: Draft) -> Draft:
        counted = draft.changed(count_column=name)
        require_one_role(counted.dataset, counted.setup)
        return counted

    return Chore(f"Count by {name}" if name else "Count each line once", apply)


def order(name: str, categories: Sequence[object]) -> Chore:
    """Put a column's categories in this order, the lowest first. An empty list takes the order away."""
    if isinstance(categories, str):
        raise Refusal(f"An order is a list of categories, not the text {categories!r}.")
    levels = tuple(map(str, categories))

    def apply(draft: Draft) -> Draft:
        from learners.data.rereading import with_order

        dataset = draft.dataset
        column = dataset.schema[at := dataset.index(name)]
        if column.kind is not Kind.CATEGORICAL and (column.formula or not levels):
            raise Refusal(f"“{column.name}” has no categories to order.")
        ordered = with_order(dataset, at, levels)
        options = dataset.options if column.formula else ordered.options  # which are about the file's columns
        return _reread(draft, at, replace(without_derived(ordered), options=options), ordered.schema)

    return Chore(f"Order {name}", apply, changes_values=True)


def _reread(draft: Draft, at: int, raw: Dataset, schema: Schema) -> Draft:
    """On a table in which one column has been read again. The formulas and the filter must still fit it."""
    if schema[at].name == draft.setup.count_column:
        raise Refusal(f"“{schema[at].name}” is the count column, so it cannot be changed.")
    try:
        dataset = with_derived(raw, schema)
        filter_columns(dataset, draft.setup)
    except FormulaError as fault:
        raise Refusal(f"That would break the formula {fault.text}. {fault.cause}") from None
    return draft.on_columns_of(dataset)


def label(name: str, readable: str | None = None, levels: Mapping[str, str] | None = None) -> Chore:
    """Give a column, or its classes or categories, readable labels. Empty text takes a label away."""
    for text in (readable or "", *(levels or {}).values()):
        require_text("A label", text)

    def apply(draft: Draft) -> Draft:
        dataset = draft.dataset
        column = dataset.schema[at := dataset.index(name)]
        given = {
            _as_written(dataset, at, str(level)): " ".join(text.split())
            for level, text in (levels or {}).items()
        }
        labels = {level: text for level, text in (dict(column.level_labels) | given).items() if text}
        shown = [*labels.values(), *(level for level in column.levels if level not in labels)]
        if len(set(shown)) < len(shown):
            raise Refusal(f"Two values of “{column.name}” would have the same label.")
        column = replace(
            column,
            label=column.label if readable is None else " ".join(readable.split()),
            level_labels=tuple(sorted(labels.items())),
        )
        return replace(
            draft, dataset=replace(dataset, schema=(*dataset.schema[:at], column, *dataset.schema[at + 1 :]))
        )

    return Chore(f"Label {name}", apply)


def _as_written(dataset: Dataset, at: int, typed: str) -> str:
    """The table's own spelling of one of a column's values."""
    from learners.data.values import encode_value

    column = dataset.schema[at]
    if typed in column.levels or typed in dict(column.level_labels):
        return typed
    value = math.nan if column.kind is Kind.IDENTIFIER else encode_value(column, typed, dataset.options)
    if not (dataset.values[at] == value).any():
        hint = f" It has {quoted_list(column.levels)}." if column.levels else ""
        raise Refusal(f"“{column.name}” has no value “{typed}”.{hint}")
    return column.as_written(value)
