"""Making a new table speak as an earlier one did: the same names, kinds and spellings of categories."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from learners.data.cells import from_texts
from learners.data.columns.recoding import Recoder, as_trained, options_for
from learners.data.dataset import Dataset
from learners.data.files.opening import open_table
from learners.data.matching import match_columns
from learners.data.names import by_names, words_by_names
from learners.data.options import CLOCKS, ReadOptions, Source
from learners.data.reader import read_table
from learners.data.rereading import with_kind
from learners.data.schema import Column, Kind, Storage
from learners.support.arrays import Floats
from learners.support.progress import Progress


def read_like(earlier: Dataset, source: Source, options: ReadOptions, progress: Progress) -> Dataset:
    """Read a table, giving the columns that it shares with the earlier one their kinds and formats."""
    options = options_for(earlier.schema, options)
    with open_table(source, options, rows=1) as table:
        names = list(table.names)
    shared = {
        names[place]: earlier.schema[at] for at, place in match_columns(earlier.schema, names, ()).items()
    }
    clocks = {column.name: column.format for column in earlier.schema if column.format in CLOCKS}
    reading = replace(
        options,
        kinds={name: column.kind for name, column in shared.items()},
        formats=by_names(clocks | dict(options.formats), names),
        column_missing=words_by_names(options.column_missing, names),
        orders={},  # a new table may have other categories, so `conformed` carries the orders over
    )
    dataset = read_table(source, reading, progress=progress)
    given = [column.name for column in shared.values()]
    options = replace(
        dataset.options,
        kinds=by_names(earlier.options.kinds, given),
        column_missing=words_by_names(dataset.options.column_missing, [*given, *(set(names) - set(shared))]),
        orders=by_names(options.orders, given),
    )
    return replace(dataset, options=options)


def conformed(dataset: Dataset, earlier: Dataset, needed: Collection[int]) -> Dataset:
    """The table in the earlier one's terms. It is refused if it lacks one of the `needed` columns."""
    places = match_columns(earlier.schema, [column.name for column in dataset.schema], needed)
    for at, place in places.items():
        dataset = with_kind(dataset, place, earlier.schema[at].kind)
    schema, values, texts = list(dataset.schema), dataset.values.copy(), dict(dataset.texts)
    for at, place in places.items():
        old, new = earlier.schema[at], schema[place]
        if new.name in texts:
            texts[old.name] = texts.pop(new.name)
        if old.kind is Kind.CATEGORICAL:
            codes = Recoder(old, earlier.options).encode(from_texts(new.levels))[0].tolist()
            labels = [
                old.show(code) if code >= 0 else own for code, own in zip(codes, new.levels, strict=True)
            ]
            extends = [level for level in new.order if level in old.order] == list(old.order)
            order = new.order if old.order and extends else old.order
            new = _relevelled(replace(new, levels=tuple(labels), order=order), values[place], old.order)
        elif old.kind is Kind.NUMERIC:
            fresh = [pair for pair in new.spellings if pair[0] not in earlier.values[at]]
            new = replace(new, spellings=(*old.spellings, *fresh))
            if old.storage is Storage.FLOAT32:
                values[place] = as_trained(old, values[place], earlier.options, new.storage)
                new = replace(new, storage=old.storage)
            elif old.is_time:
                new = replace(new, storage=old.storage)
        new = replace(new, label=old.label or new.label, level_labels=old.level_labels or new.level_labels)
        schema[place] = replace(new, name=old.name, format=new.format or old.format)
    return replace(dataset, schema=tuple(schema), values=values, texts=texts)


def with_levels(dataset: Dataset, wanted: dict[str, set[str]]) -> Dataset:
    """The table with these categories among each column's, whether or not any row has them."""
    lacking = [at for at, one in enumerate(dataset.schema) if wanted.get(one.name, set()) - {*one.levels}]
    if not lacking:
        return dataset
    schema, values = list(dataset.schema), dataset.values.copy()
    for at in lacking:
        schema[at] = _relevelled(schema[at], values[at], wanted[schema[at].name])
    return replace(dataset, schema=tuple(schema), values=values)


def codes_among(levels: Iterable[str], others: Iterable[str]) -> Floats:
    """Each label's position among the others, or -1."""
    positions = {label: code for code, label in enumerate(others)}
    return np.array([positions.get(label, -1) for label in levels], np.float64)


def _relevelled(column: Column, codes: Floats, extra: Iterable[str]) -> Column:
    """The column with sorted, distinct categories. The codes are renumbered in place."""
    levels = tuple(sorted({*column.levels, *extra}))
    known = ~np.isnan(codes)
    codes[known] = codes_among(column.levels, levels)[codes[known].astype(np.int64)]
    return replace(column, levels=levels)
