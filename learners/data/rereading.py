"""Reading one column of a Dataset in another way, from its cells as they are shown.

Cells that were unreadable before stay gaps.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from learners.data.cells import Cells, from_texts, take
from learners.data.columns.kinds import Context, Encoded, encode_column
from learners.data.columns.orders import ordered
from learners.data.columns.recoding import gap_values, options_for
from learners.data.dataset import Dataset
from learners.data.options import ReadOptions, Source
from learners.data.quoting import quoted
from learners.data.reader import read_table
from learners.data.schema import Column, Kind
from learners.support.arrays import Ints
from learners.support.errors import Refusal


def with_kind(dataset: Dataset, column: int, kind: Kind) -> Dataset:
    """The dataset with one column read again as another kind."""
    old = dataset.schema[column]
    if old.kind is kind:
        return dataset
    orders = {name: order for name, order in dataset.options.orders.items() if name != old.name}
    options = replace(dataset.options, kinds={**dataset.options.kinds, old.name: kind}, orders=orders)
    encoded = encode_column(old.name, _shown(dataset, column, kind), Context(options))
    return _with_column(dataset, column, encoded, options)


def with_order(dataset: Dataset, column: int, order: Sequence[str]) -> Dataset:
    """The dataset with one column's categories in this order, lowest first. An empty one unorders them."""
    if order:
        dataset = with_kind(dataset, column, Kind.CATEGORICAL)
    old = dataset.schema[column]
    options = replace(dataset.options, orders={**dataset.options.orders, old.name: tuple(order)})
    new = ordered(old, options.of_column(old.name))
    options = replace(options, orders={**options.orders, old.name: new.order})
    return replace(dataset, schema=_replaced(dataset, column, new), options=options)


def with_missing(dataset: Dataset, column: int, word: str) -> Dataset:
    """The dataset with a further missing word in one column. A word that no cell holds is refused.

    Text becomes numbers or dates if only this word stood in the way, unless its kind was chosen.
    """
    old = dataset.schema[column]
    options = dataset.options
    if word in options.of_column(old.name).missing:
        return dataset
    words = (*options.column_missing.get(old.name, ()), word)
    options = replace(options, column_missing={**options.column_missing, old.name: words})
    values = dataset.values[column]
    if old.kind in (Kind.NUMERIC, Kind.DATE):
        gaps = gap_values(old, options_for(dataset.schema, options))
        notes = [note for note in dataset.notes if note.column == old.name and not note.role]
        encoded = Encoded(old, np.where(np.isin(values, gaps), np.nan, values), notes)
    else:
        encoded = _text_without(dataset, column, options)
    if np.isnan(encoded.values).sum() == np.isnan(values).sum():
        raise Refusal(f"No cell of “{old.name}” holds {quoted(word)}.")
    return _with_column(dataset, column, encoded, options)


def without_missing(dataset: Dataset, column: int, word: str, source: Source) -> Dataset:
    """The dataset with a missing word of one column taken back. Only its file knows the cells that had it."""
    name, options = dataset.schema[column].name, dataset.options
    words = options.column_missing.get(name, ())
    if word not in words:
        raise Refusal(f"{quoted(word)} is not a missing-value code of “{name}”.")
    missing = {**options.column_missing, name: tuple(other for other in words if other != word)}
    options = replace(options, column_missing={own: words for own, words in missing.items() if words})
    if word not in (options.orders.get(name) or [word]):  # it was ordered while this was a gap
        options = replace(options, orders={**options.orders, name: (*options.orders[name], word)})
    read = read_table(source, options)
    at = read.index(name)
    lines = dataset.lines
    if read.rows != lines[-1] + 1 or not _holds_the_same(
        dataset, column, with_missing(read, at, word), lines
    ):
        raise Refusal(
            f"{read.name} has other rows than this table, so it cannot say which held {quoted(word)}."
        )
    text = take(read.texts[name], lines) if name in read.texts else None
    notes = [note for note in read.notes if note.column == name]
    encoded = Encoded(read.schema[at], read.values[at][lines], notes, text=text)
    return _with_column(dataset, column, encoded, options)


def _holds_the_same(dataset: Dataset, column: int, read: Dataset, lines: Ints) -> bool:
    own, at = dataset.schema[column], read.index(dataset.schema[column].name)
    cells = _shown(dataset, column, own.kind), take(_shown(read, at, own.kind), lines)
    return bool(cells[0].equals(cells[1]))


def _text_without(dataset: Dataset, column: int, options: ReadOptions) -> Encoded:
    """Categories or identifiers, encoded again under options that have another missing word."""
    old = dataset.schema[column]
    cells = _shown(dataset, column, old.kind)
    # The levels are already told apart as they should be, which in a DataFrame's is exactly.
    reading = replace(options_for(dataset.schema, options), keep_case=True, keep_spaces=True)
    is_settled = old.level_labels or old.order or old.name in options.kinds
    if not is_settled and not _would_be_measures(old.name, cells, replace(reading, column_missing={})):
        encoded = encode_column(old.name, cells, Context(reading))
        if encoded.column.kind in (Kind.NUMERIC, Kind.DATE):
            return encoded
    encoded = encode_column(old.name, cells, Context(replace(reading, kinds={old.name: old.kind})))
    order = tuple(filter(set(encoded.column.levels).__contains__, old.order))
    return replace(encoded, column=replace(encoded.column, order=order))


def _would_be_measures(name: str, cells: Cells, options: ReadOptions) -> bool:
    """Whether these cells are categories only because their file or frame declared them so."""
    return encode_column(name, cells, Context(options)).column.kind in (Kind.NUMERIC, Kind.DATE)


def _shown(dataset: Dataset, column: int, kind: Kind) -> Cells:
    """The column's cells, to be read as this kind."""
    old = dataset.schema[column]
    if old.name in dataset.texts:
        return dataset.texts[old.name]
    values, codes = np.unique(dataset.values[column], return_inverse=True)
    show = old.show if kind is Kind.DATE else old.as_written
    return take(from_texts([show(value) for value in values.tolist()]), codes)


def _replaced(dataset: Dataset, column: int, new: Column) -> tuple[Column, ...]:
    return (*dataset.schema[:column], new, *dataset.schema[column + 1 :])


def _with_column(dataset: Dataset, column: int, encoded: Encoded, options: ReadOptions) -> Dataset:
    old = dataset.schema[column]
    new = replace(encoded.column, label=old.label, level_labels=old.level_labels, formula=old.formula)
    if new.kind is Kind.CATEGORICAL and not new.order:
        new = ordered(new, options)
    block = dataset.values.copy()
    block[column] = encoded.values
    texts = {
        name: text for name, text in {**dataset.texts, old.name: encoded.text}.items() if text is not None
    }
    notes = [note for note in dataset.notes if note.column != old.name or note.role]
    schema = _replaced(dataset, column, new)
    return replace(
        dataset, schema=schema, values=block, notes=(*notes, *encoded.notes), options=options, texts=texts
    )
