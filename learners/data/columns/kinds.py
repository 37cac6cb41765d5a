"""Deciding a column's kind, and encoding it as that kind."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from learners.data.cells import (
    Cells,
    distinct,
    lengths,
    numbers_as_text,
    spread,
    take,
    tidy,
    tidy_text,
    to_bytes,
    to_floats,
)
from learners.data.columns.cell_types import CellType, cell_type
from learners.data.columns.dates import parse_dates
from learners.data.columns.detection_limits import LIMIT, parse_with_limits
from learners.data.columns.identifiers import (
    INDEX_REASON,
    is_stored_index,
    may_be_codes,
    why_numbers_identify,
    why_text_identifies,
)
from learners.data.columns.labels import find_levels
from learners.data.columns.missing_words import UnmatchedWords, without_missing_numbers
from learners.data.columns.parsed import Parsed, unreadable_rows
from learners.data.columns.plain_numbers import parse_plain_numbers
from learners.data.columns.shapes import NINE, ZERO, shape_of, shapes_of
from learners.data.columns.times import parse_times, time_shape
from learners.data.options import CLOCKS, DATE_ORDERS, DECIMALS, ReadOptions
from learners.data.quoting import RowLocator, quoted, quoted_list
from learners.data.schema import DAY, Column, Kind, Storage, show_number
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.notes import Note, Option
from learners.support.wording import counted

# The golden ratio spreads the probes without falling into step with a pattern in the rows.
_PROBES = np.arange(40) * 0.6180339887 % 1
_UNREADABLE_SHARE = 0.1
_FEW_VALUES = 100  # up to here, numbers may be class labels, so their spellings are kept
_RATIO = re.compile(r"\d+:(?:\d|[6-9]\d|\d{3,})")  # such as 16:9 or 1:160, beside which 1:20 is no time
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
    codes: frozenset[str] = frozenset()  # the columns whose numbers the file marks as codes
    unmatched: UnmatchedWords | None = None

    def of_column(self, name: str) -> "Context":
        return replace(self, options=self.options.of_column(name))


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
        return parse_plain_numbers(cells, decimal) or parse_with_limits(name, cells, decimal, unit)
    order = chosen if chosen in DATE_ORDERS else options.date_order
    return parse_dates(name, cells, order, bare_numbers=options.kinds.get(name) is Kind.DATE)


def encode_column(name: str, written: Cells, context: Context) -> Encoded:
    context = context.of_column(name)
    chosen = context.options.kinds.get(name)
    if not chosen and is_stored_index(name):
        cells = tidy(written)
        codes = np.where(lengths(cells) > 0, distinct(cells)[1], np.nan)
        return _identifier(name, cells, codes, INDEX_REASON, [])
    if not chosen and name in context.codes:
        return _text(name, written, context.options, [])
    shapes = _probed_shapes(written, context.options.missing)
    if chosen in (None, Kind.NUMERIC) and (times := _times(name, written, shapes, context)):
        return times
    kind = chosen or _likely_measure(shapes)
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
        if not chosen and _are_bands(parsed):
            return _text(name, written, context.options, [])
        if chosen or (read and not parsed.code and _are_typos(cells, parsed.values, unreadable, read)):
            return _measure(name, cells, kind, parsed, unreadable, context)
        notes = _why_text(name, cells, kind, parsed, unreadable, read, context.locator)
    return _text(name, written, context.options, notes)


def encode_floats(name: str, floats: Any, context: Context) -> Encoded:
    """Encode an Arrow array of doubles as `encode_column` would its text, which a quantity is spared."""
    values = to_floats(floats)
    is_quantity = context.options.kinds.get(name, Kind.NUMERIC) is Kind.NUMERIC
    if is_quantity and floats.null_count < len(floats) and not _why_identifier(name, values, context):
        return encode_numbers(name, Parsed(values, "point"), context)
    cells = numbers_as_text(floats)
    if context.unmatched:
        context.unmatched.look_in_text(name, cells)
    return encode_column(name, cells, context)


def _probed_shapes(written: Cells, missing: tuple[str, ...]) -> Counter[str]:
    """The shapes of a few cells that hold something, to spare plain text a full parse."""

    def shapes(cells: Cells) -> Counter[str]:
        found: Counter[str] = Counter()
        texts = cells.to_pylist()
        kept = [text for text in texts if text.strip() not in missing] if missing else texts
        for shape, count in Counter(shapes_of(kept)).items():
            found[shape_of(tidy_text(shape))] += count
        return Counter({shape: n for shape, n in found.items() if cell_type(shape) is not CellType.MISSING})

    rows = (
        (_PROBES * len(written)).astype(np.int64) if len(written) > len(_PROBES) else np.arange(len(written))
    )
    probed = shapes(take(written, rows))
    # In a sparse column, look at what it does hold.
    return probed if probed.total() >= len(rows) / 2 else shapes(written.unique()[: len(_PROBES)])


def _likely_measure(shapes: Counter[str]) -> Kind | None:
    """Guess numeric, date or neither."""
    types: Counter[CellType] = Counter()
    for shape, count in shapes.items():
        types[cell_type(LIMIT.sub("", shape))] += count
    if types[CellType.TEXT] > 2 * (types[CellType.NUMBER] + types[CellType.DATE]):
        return None
    return Kind.DATE if types[CellType.DATE] > types[CellType.NUMBER] else Kind.NUMERIC


def _times(name: str, written: Cells, shapes: Counter[str], context: Context) -> Encoded | None:
    """The column as times of day or durations, if that is what it holds."""
    if sum(count for shape, count in shapes.items() if time_shape(shape)) <= shapes.total() / 2:
        return None
    cells = tidy(written, context.options.missing)
    first = context.options.formats.get(name)
    parsed = parse_times(cells, first if first in CLOCKS else None)
    unreadable = unreadable_rows(cells, parsed.values)
    read = int(np.count_nonzero(~np.isnan(parsed.values)))
    if parsed.storage is Storage.PLAIN or not read:
        return None
    if name not in context.options.kinds:
        others = take(cells, unreadable).unique()[:_FEW_VALUES].to_pylist()
        if any(map(_RATIO.fullmatch, others)) or not _are_typos(cells, parsed.values, unreadable, read):
            return None
    notes = _unreadable_notes(name, cells, "time", unreadable, context.locator)
    if parsed.format and not first:
        (other,) = CLOCKS.keys() - {parsed.format}
        text = f"In “{name}”, a time like 25:30 is read as {CLOCKS[parsed.format]}. To change that, use "
        notes.append(Note("format-inferred", text, Option("formats", other, name), ".", column=name))
    column = Column(name, Kind.NUMERIC, format=parsed.format, storage=parsed.storage)
    return Encoded(column, parsed.values, notes)


def _are_bands(parsed: Parsed) -> bool:
    """Whether cells like <30 and >=30 are categories, with hardly a measurement among them."""
    if parsed.limits is None:
        return False
    measured = np.delete(parsed.values, parsed.limits)
    return len(np.unique(measured[~np.isnan(measured)])) < 3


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


def _unreadable_notes(
    name: str, cells: Cells, noun: str, unreadable: Ints, locator: RowLocator
) -> list[Note]:
    if not unreadable.size:
        return []
    verb = "counts" if len(unreadable) == 1 else "count"
    text = f"“{name}” has {counted(len(unreadable), 'cell')} that cannot be read as a {noun} "
    text += f"and so {verb} as missing: {_locate_cells(cells, unreadable, locator)}."
    return [Note("unreadable-cells", text, column=name)]


def _why_identifier(name: str, values: Floats, context: Context) -> str:
    if name in context.options.kinds:
        return ""
    is_unnamed = name in context.unnamed
    return why_numbers_identify(name, values, is_only_feature=context.is_only_feature, is_unnamed=is_unnamed)


def _measure(
    name: str, cells: Cells, kind: Kind, parsed: Parsed, unreadable: Ints, context: Context
) -> Encoded:
    values = parsed.values
    notes = _unreadable_notes(name, cells, _NOUNS[kind], unreadable, context.locator)
    if kind is Kind.DATE:
        return Encoded(date_column(name, values, parsed.format), values, notes)
    if reason := _why_identifier(name, values, context):
        return _identifier(name, cells, values, reason, [])
    if parsed.limits is not None:
        text = f"“{name}” gives a limit in {counted(len(parsed.limits), 'cell')}. One with < counts as just "
        text += (
            f"below it, and one with > as just above: {_locate_cells(cells, parsed.limits, context.locator)}."
        )
        notes.append(Note("detection-limits", text, column=name))
    data = to_bytes(cells)[1]
    is_bare = not parsed.code and data.min() >= ZERO and data.max() <= NINE
    encoded = encode_numbers(name, parsed, context)
    column = replace(encoded.column, spellings=() if is_bare else _spellings(cells, encoded.values))
    return Encoded(column, encoded.values, notes + encoded.notes)


def encode_numbers(name: str, parsed: Parsed, context: Context) -> Encoded:
    """Encode a column that is known to be numeric."""
    in_float32 = name in context.float32
    if context.unmatched:
        context.unmatched.look_in_numbers(name, parsed.values, in_float32=in_float32)
    values = without_missing_numbers(parsed.values, context.options.of_column(name), in_float32=in_float32)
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
