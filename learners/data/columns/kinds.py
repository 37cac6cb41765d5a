"""Deciding a column's kind, and encoding it as that kind."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from learners.data.cells import Cells, distinct, lengths, spread, take, tidy, to_bytes
from learners.data.columns.cell_types import CellType, cell_type
from learners.data.columns.dates import parse_dates
from learners.data.columns.identifiers import (
    INDEX_REASON,
    is_stored_index,
    may_be_codes,
    why_numbers_identify,
    why_text_identifies,
)
from learners.data.columns.labels import find_levels
from learners.data.columns.numbers import parse_numbers
from learners.data.columns.parsed import Parsed, unreadable_rows
from learners.data.columns.plain_numbers import parse_plain_numbers
from learners.data.columns.shapes import NINE, ZERO, shape_of
from learners.data.float32 import float32_forms
from learners.data.options import DATE_ORDERS, DECIMALS, ReadOptions
from learners.data.quoting import RowLocator, quoted, quoted_list
from learners.data.schema import DAY, Column, Kind, show_number
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.notes import Note, Option
from learners.support.wording import counted

# The golden ratio spreads the probes without falling into step with a pattern in the rows.
_PROBES = np.arange(40) * 0.6180339887 % 1
_UNREADABLE_SHARE = 0.1
_FEW_VALUES = 100  # up to here, numbers may be class labels, so their spellings are kept
_NOUNS = {Kind.NUMERIC: "number", Kind.DATE: "date"}
_DATE_NAME = re.compile(r"(?:^|[\W_])(?:date|datum|fecha)(?:$|[\W_])|_(?:on|at)$|日期", re.IGNORECASE)


@dataclass(frozen=True)
class Context:
    """The options and the facts about the whole table that bear on encoding one column."""

    options: ReadOptions
    locator: RowLocator = field(default_factory=RowLocator)
    is_only_feature: bool = False
    unnamed: frozenset[str] = frozenset()  # the columns before the first that the header names
    float32: frozenset[str] = frozenset()  # the columns that are stored in 32 bits


@dataclass(frozen=True)
class Encoded:
    column: Column
    values: Floats
    notes: list[Note]
    text: Cells | None = None  # of an identifier


def parse_measures(
    name: str, cells: Cells, kind: Kind, options: ReadOptions, unit: str | None = None
) -> Parsed:
    """Tidy cells as numbers or dates, in the format that the options give, if they give one."""
    chosen = options.formats.get(name)
    if kind is Kind.NUMERIC:
        decimal = chosen if chosen in DECIMALS else options.decimal
        return parse_plain_numbers(cells, decimal) or parse_numbers(name, cells, decimal, unit)
    order = chosen if chosen in DATE_ORDERS else options.date_order
    return parse_dates(name, cells, order, bare_numbers=options.kinds.get(name) is Kind.DATE)


def missing_numbers(options: ReadOptions, *, in_float32: bool = False) -> set[float]:
    """The declared missing words that are numbers, with their 32-bit forms if asked for."""
    numbers = set()
    for word in options.missing:
        with suppress(ValueError):
            numbers.add(float(word))
    return numbers | float32_forms(numbers) if in_float32 else numbers


def without_missing_numbers(values: Floats, options: ReadOptions, *, in_float32: bool = False) -> Floats:
    for number in missing_numbers(options, in_float32=in_float32):
        values = np.where(values == number, np.nan, values)
    return values


def encode_column(name: str, written: Cells, context: Context) -> Encoded:
    chosen = context.options.kinds.get(name)
    if not chosen and is_stored_index(name):
        cells = tidy(written)
        codes = np.where(lengths(cells) > 0, distinct(cells)[1], np.nan)
        return _identifier(name, cells, codes, INDEX_REASON, [])
    kind = chosen or _likely_measure(written, context.options)
    notes: list[Note] = []
    if kind in _NOUNS:
        cells = tidy(written, context.options.missing)
        if not to_bytes(cells)[1].size:
            note = Note("empty-column", f"“{name}” is empty.", column=name)
            return Encoded(Column(name, kind), np.full(len(cells), np.nan), [note])
        parsed = parse_measures(name, cells, kind, context.options)
        unreadable = unreadable_rows(cells, parsed.values)
        read = len(cells) - int(np.count_nonzero(np.isnan(parsed.values)))
        if chosen and unreadable.size and not read:
            example = quoted(cells[int(unreadable[0])].as_py())
            raise Refusal(f"“{name}” cannot be {kind}: no cell is a {_NOUNS[kind]}. The first is {example}.")
        if chosen or (read and not parsed.code and _are_typos(cells, parsed.values, unreadable, read)):
            return _measure(name, cells, kind, parsed, unreadable, context)
        notes = _why_text(name, cells, kind, parsed, unreadable, read, context.locator)
    return _text(name, written, context.options, notes)


def _count_types(cells: list[str], missing: tuple[str, ...]) -> Counter[CellType]:
    types: Counter[CellType] = Counter()
    present = [cell for cell in cells if cell.strip() not in missing] if missing else cells
    for shape, count in Counter(map(shape_of, present)).items():
        types[cell_type(shape)] += count
    return types


def _likely_measure(written: Cells, options: ReadOptions) -> Kind | None:
    """Guess numeric, date or neither from a few cells, to spare plain text a full parse."""
    rows = (
        (_PROBES * len(written)).astype(np.int64) if len(written) > len(_PROBES) else np.arange(len(written))
    )
    probed = take(written, rows).to_pylist()
    types = _count_types(probed, options.missing)
    if types[CellType.MISSING] > len(probed) / 2:  # a sparse column: look at what it does hold
        types = _count_types(written.unique()[: len(_PROBES)].to_pylist(), options.missing)
    if types[CellType.TEXT] > 2 * (types[CellType.NUMBER] + types[CellType.DATE]):
        return None
    return Kind.DATE if types[CellType.DATE] > types[CellType.NUMBER] else Kind.NUMERIC


def _are_typos(cells: Cells, values: Floats, unreadable: Ints, read: int) -> bool:
    """Whether the unreadable cells are accidents, and not categories such as `3+` among 0, 1 and 2."""
    if not unreadable.size:
        return True
    if len(unreadable) > max(_UNREADABLE_SHARE * (read + len(unreadable)), min(3, read / 3)):
        return False
    commonest = np.bincount(distinct(take(cells, unreadable))[1]).max()
    return commonest < max(4, 0.02 * read) or len(np.unique(values[~np.isnan(values)])) > 10


def _why_text(
    name: str, cells: Cells, kind: Kind, parsed: Parsed, unreadable: Ints, read: int, locator: RowLocator
) -> list[Note]:
    units = [unit for unit in parsed.units if unit]
    if len(units) > 1:
        text = f"“{name}” is read as text, because it mixes the units {quoted_list(units)}."
        return [Note("mixed-units", text, column=name)]
    if parsed.code:
        reason = f"{quoted(parsed.code)} looks like a code"
    elif read >= len(unreadable) > 0:
        reason = f"too many cells are not {_NOUNS[kind]}s: {_locate_cells(cells, unreadable, locator)}"
    else:
        return []
    text = f"“{name}” is read as text, because {reason}. To read {_NOUNS[kind]}s, use "
    return [Note("read-as-text", text, Option("kinds", kind.value, name), ".", column=name)]


def _locate_cells(cells: Cells, unreadable: Ints, locator: RowLocator) -> str:
    return f"{quoted_list(distinct(take(cells, unreadable))[0].to_pylist())} in {locator.of(unreadable)}"


def _measure(
    name: str, cells: Cells, kind: Kind, parsed: Parsed, unreadable: Ints, context: Context
) -> Encoded:
    values = parsed.values
    notes = []
    if unreadable.size:
        verb = "counts" if len(unreadable) == 1 else "count"
        text = f"“{name}” has {counted(len(unreadable), 'cell')} that cannot be read as a {_NOUNS[kind]} "
        text += f"and so {verb} as missing: {_locate_cells(cells, unreadable, context.locator)}."
        notes.append(Note("unreadable-cells", text, column=name))
    if kind is Kind.DATE:
        return Encoded(date_column(name, values, parsed.format), values, notes)

    if name not in context.options.kinds and (
        reason := why_numbers_identify(
            name, values, is_only_feature=context.is_only_feature, is_unnamed=name in context.unnamed
        )
    ):
        return _identifier(name, cells, values, reason, [])
    data = to_bytes(cells)[1]
    is_bare = not parsed.code and data.min() >= ZERO and data.max() <= NINE
    encoded = encode_numbers(name, parsed, context)
    column = replace(encoded.column, spellings=() if is_bare else _spellings(cells, encoded.values))
    return Encoded(column, encoded.values, notes + encoded.notes)


def encode_numbers(name: str, parsed: Parsed, context: Context) -> Encoded:
    """Encode a column that is known to be numeric."""
    values = without_missing_numbers(parsed.values, context.options, in_float32=name in context.float32)
    notes = infinity_notes(name, values, context.locator)
    if name not in context.options.kinds and _DATE_NAME.search(name) and _may_be_dates(values):
        text = f"“{name}” may hold dates stored as numbers. If so, use "
        notes.append(Note("possible-dates", text, Option("kinds", "date", name), ".", column=name))
    elif name not in context.options.kinds and not parsed.unit and may_be_codes(name, values):
        text = f"“{name}” is read as a quantity, but may hold codes, which have no order. If so, use "
        notes.append(Note("possible-codes", text, Option("kinds", "categorical", name), ".", column=name))
    if parsed.unit:
        text = f"“{name}” is read as numbers without the mark {quoted(parsed.unit)}."
        if "" in parsed.units:
            text += " Some cells have no mark, and are taken to be on the same scale."
        notes.append(Note("unit-removed", text, column=name))
    return Encoded(Column(name, Kind.NUMERIC, format=parsed.format, unit=parsed.unit), values, notes)


def date_column(name: str, seconds: Floats, order: str = "") -> Column:
    days = seconds / DAY
    return Column(name, Kind.DATE, format=order, has_times=bool((days > np.floor(days)).any()))


def infinity_notes(name: str, values: Floats, locator: RowLocator) -> list[Note]:
    rows = np.flatnonzero(np.isinf(values))
    if not rows.size:
        return []
    text = f"“{name}” has {counted(len(rows), 'infinite value')}, in {locator.of(rows)}."
    return [Note("infinite-values", text, column=name)]


def _may_be_dates(values: Floats) -> bool:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return bool(10_000 <= low <= high <= 80_000 or 1900_01_01 <= low <= high <= 2100_12_31)


def _spellings(cells: Cells, values: Floats) -> tuple[tuple[float, str], ...]:
    if len(cells[: 4 * _FEW_VALUES].unique()) > 2 * _FEW_VALUES:
        return ()
    texts, codes = distinct(cells)
    if len(texts) > 2 * _FEW_VALUES:
        return ()
    meant = np.empty(len(texts))
    meant[codes] = values
    rarest_first = np.argsort(np.bincount(codes), kind="stable")  # so the commonest has the last word
    spelled = dict(zip(meant[rarest_first].tolist(), take(texts, rarest_first).to_pylist(), strict=True))
    unusual = (value for value, text in spelled.items() if np.isfinite(value) and text != show_number(value))
    return tuple((value, spelled[value]) for value in sorted(unusual))


def _text(name: str, written: Cells, options: ReadOptions, notes: list[Note]) -> Encoded:
    chosen = options.kinds.get(name)
    encoded = written.dictionary_encode()
    if chosen is not Kind.CATEGORICAL:
        texts = tidy(encoded.dictionary, options.missing)
        reason = "" if chosen else why_text_identifies(name, texts, encoded.indices)
        if chosen or reason:
            codes = spread(np.where(lengths(texts) > 0, np.arange(len(texts)), np.nan), encoded)
            return _identifier(name, texts.take(encoded.indices), codes, reason, notes)
    levels, values, label_notes = find_levels(name, encoded, options)
    return Encoded(Column(name, Kind.CATEGORICAL, levels), values, notes + label_notes)


def _identifier(name: str, cells: Cells, values: Floats, reason: str, notes: list[Note]) -> Encoded:
    if reason:
        text = f"“{name}” is left out as an identifier, because {reason}. To change that, use "
        notes.append(Note("identifier", text, Option("kinds", column=name), ".", column=name))
    return Encoded(Column(name, Kind.IDENTIFIER), values, notes, cells)
