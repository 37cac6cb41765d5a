"""Doing a table's chores again on another reading of it, or on a new table."""

from dataclasses import replace

from learners.data.dataset import Dataset
from learners.data.formulas.deriving import columns_behind, compiled, with_derived, without_derived
from learners.data.formulas.formula import FormulaError
from learners.data.names import name_key
from learners.data.schema import Column, Kind
from learners.study.setup import Setup
from learners.support.errors import Refusal
from learners.support.notes import Note


def filter_columns(dataset: Dataset, setup: Setup) -> list[int]:
    return compiled(setup.where, dataset.schema, condition=True).columns if setup.where else []


def columns_read(dataset: Dataset, setup: Setup) -> list[int]:
    """The derived columns that are in use and the filter's, with all that they are worked out from."""
    excluded = {dataset.index(name) for name in setup.excluded}
    derived = (at for at, column in enumerate(dataset.schema) if column.formula and at not in excluded)
    return columns_behind(dataset.schema, [*derived, *filter_columns(dataset, setup)])


def with_chores_of(earlier: Dataset, raw: Dataset) -> Dataset:
    """The raw table with the earlier one's labels and derived columns. A note names any that is lost."""
    old = {column.name: column for column in earlier.schema}

    def labelled(column: Column) -> Column:
        was = old.get(column.name, column)
        return replace(
            column, label=was.label or column.label, level_labels=was.level_labels or column.level_labels
        )

    derived = [column for column in earlier.schema if column.formula]
    if not derived and not any(column.label or column.level_labels for column in earlier.schema):
        return raw
    dataset = _without_namesakes(replace(raw, schema=tuple(map(labelled, raw.schema))), derived)
    kept: list[Column] = []
    for column in derived:
        try:
            formula = compiled(column.formula, (*dataset.schema, *kept))
        except FormulaError as fault:
            words = f"“{column.name}” = {column.formula} no longer fits, and is dropped. {fault.cause}"
            dataset = replace(dataset, notes=(*dataset.notes, Note("chore-dropped", words)))
        else:
            kept.append(replace(column, kind=formula.kind, levels=formula.levels))
    return with_derived(dataset, kept)


def raw_with_kind(dataset: Dataset, column: int, kind: Kind) -> Dataset:
    """The raw table with one column read as another kind. `Draft.on` derives the others again."""
    from learners.data.rereading import with_kind

    described = dataset.schema[column]
    if described.formula or described.name == dataset.count_column:
        what = "derived, so its formula decides its kind" if described.formula else "the count column"
        raise Refusal(f"“{described.name}” is {what}.")
    return with_kind(without_derived(dataset), column, kind)


def _without_namesakes(dataset: Dataset, derived: list[Column]) -> Dataset:
    """A derived column is always worked out afresh, even if the table has one of its name."""
    taken = {name_key(column.name) for column in derived}
    own = [at for at, column in enumerate(dataset.schema) if name_key(column.name) not in taken]
    if len(own) == len(dataset.schema):
        return dataset
    texts = {name: text for name, text in dataset.texts.items() if name_key(name) not in taken}
    return replace(
        dataset, schema=tuple(dataset.schema[at] for at in own), values=dataset.values[own], texts=texts
    )
