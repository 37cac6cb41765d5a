"""Encoding new cells as a saved column was encoded."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from learners.data.cells import Cells, distinct, from_texts, take, tidy, to_bytes
from learners.data.columns.codes import find_by_value
from learners.data.columns.encoding import infer_format
from learners.data.columns.kinds import parse_measures
from learners.data.columns.labels import UNSEEN, LevelFinder
from learners.data.columns.missing_words import missing_numbers, without_missing_numbers
from learners.data.columns.numbers import parse_numbers
from learners.data.columns.parsed import Parsed, unreadable_rows
from learners.data.columns.times import parse_times
from learners.data.float32 import as_decimals
from learners.data.names import by_names, words_by_names
from learners.data.options import DATE_ORDERS, DECIMALS, FORMATS, ReadOptions
from learners.data.quoting import quoted
from learners.data.refusals import AmbiguousColumn, NeedsOption
from learners.data.schema import Column, Kind, Schema, Storage
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.notes import Note, Option

_BITS = {"false": "0", "true": "1"}


def options_for(schema: Schema, options: ReadOptions) -> ReadOptions:
    """The options with the schema's own column names, and with the format that its columns agree on.

    That format settles a column that never showed one in training, being all whole numbers, say.
    """
    names = [column.name for column in schema]
    shown = {column.format for column in schema}

    def only(choices: set[str]) -> str | None:
        return next(iter(choices)) if len(choices) == 1 else None

    return replace(
        options,
        formats=by_names(options.formats, names),
        column_missing=words_by_names(options.column_missing, names),
        decimal=options.decimal or only(shown & DECIMALS.keys()),
        date_order=options.date_order or only(shown & DATE_ORDERS.keys()),
    )


def _with_bits_for_booleans(cells: Cells) -> Cells:
    if to_bytes(cells)[1][:1].tobytes() not in (b"f", b"t"):  # stored cells are all booleans, or none is
        return cells
    texts, codes = distinct(cells)
    return take(from_texts([_BITS.get(text, text) for text in texts.to_pylist()]), codes)


def as_trained(column: Column, values: Floats, options: ReadOptions, storage: Storage | None) -> Floats:
    """New numbers from this `storage`, at the column's own precision and with its declared gaps."""
    if column.storage is Storage.FLOAT32 and storage is not Storage.FLOAT32:
        values = as_decimals(values)
    in_float32 = Storage.FLOAT32 in (storage, column.storage)
    return without_missing_numbers(values, options.of_column(column.name), in_float32=in_float32)


class Recoder:
    """Encodes one column, batch after batch, all in the same way."""

    def __init__(
        self, column: Column, options: ReadOptions, separator: str = "", storage: Storage | None = None
    ) -> None:
        """`storage` is given where the cells are the text of stored numbers or booleans."""
        self.notes: list[Note] = []
        self.followed = ""  # the file's own format, if it has replaced the study's
        self.percent_differs = False  # whether just one of the file and the study has a % here
        self._column = column
        self._options = options = options.of_column(column.name)
        self._separator = separator
        self._storage = storage
        self._levels = LevelFinder(column.levels, options, column.level_labels)
        self._unit = column.unit
        general = options.date_order if column.kind is Kind.DATE else options.decimal
        self.format = options.formats.get(column.name) or general or column.format
        self._is_given = self._is_settled = column.name in options.formats

    def encode(self, written: Cells, *, stored_as_numbers: bool = False) -> tuple[Floats, Ints]:
        """The values, and the rows that hold an unseen category or an unreadable number or date."""
        column = self._column
        if column.kind is Kind.IDENTIFIER:
            return np.full(len(written), np.nan), np.empty(0, np.int64)
        if column.kind is Kind.CATEGORICAL:
            values = self._levels.encode(written)
            if self._storage and (unseen := np.flatnonzero(values == UNSEEN)).size:
                texts, codes = distinct(take(written, unseen))
                values[unseen] = find_by_value(column.levels, texts.to_pylist(), self._options.missing)[codes]
            return values, np.flatnonzero(values == UNSEEN)
        if column.is_time:
            return self._times(tidy(written, self._options.missing))
        if stored_as_numbers and column.kind is Kind.NUMERIC:
            self.format = "point"
            self._is_given = self._is_settled = True
        if self._storage and column.kind is Kind.NUMERIC:
            written = _with_bits_for_booleans(written)
        cells = tidy(written, self._options.missing)
        try:
            parsed = self._parse(cells, self.format)
        except AmbiguousColumn as question:
            if not (chosen := infer_format(question, (), self._separator)[0]):
                raise
            parsed = self._parse(cells, chosen)
        unreadable = unreadable_rows(cells, parsed.values)
        if unreadable.size and not self._is_settled:
            parsed = self._in_own_format(cells, parsed, unreadable)
            unreadable = unreadable_rows(cells, parsed.values)
        self.format = parsed.format
        self._is_settled = self._is_settled or bool(parsed.format)
        self._note_unit(parsed)
        if column.kind is Kind.DATE:
            return parsed.values, unreadable
        return as_trained(column, parsed.values, self._options, self._storage), unreadable

    def _times(self, cells: Cells) -> tuple[Floats, Ints]:
        column = self._column
        values = parse_times(cells, self._options.formats.get(column.name) or column.format or "hours").values
        # A bare number is seconds, but nobody who writes 19 for a time of day means that.
        if (column.storage is Storage.DURATION or self._storage) and np.isnan(values).any():
            decimal = self.format if self.format in DECIMALS and not self._storage else "point"
            numbers = parse_numbers(column.name, cells, decimal, "s").values
            values = np.where(np.isnan(values), numbers, values)
        return as_trained(column, values, self._options, self._storage), unreadable_rows(cells, values)

    def check_against(self, written: Cells, followed: str) -> None:
        """Refuse if the format `followed`, which another column has shown, would change a value here."""
        column = self._column
        family = {Kind.NUMERIC: DECIMALS, Kind.DATE: DATE_ORDERS}.get(column.kind, {})
        if followed not in family or self.format in ("", followed) or self._is_given or column.is_time:
            return
        cells = tidy(written, self._options.missing)
        ours, theirs = (self._parse(cells, chosen).values for chosen in (self.format, followed))
        read = np.flatnonzero(~np.isnan(ours))
        differing = read[ours[read] != theirs[read]]
        if differing.size and not np.isnan(theirs[read]).any():
            cause = (
                f"The file has {FORMATS[followed]} and the study {FORMATS[self.format]}, so "
                f"{quoted(cells[int(differing[0])].as_py())} in “{column.name}” can be read in two ways."
            )
            raise self._refusal(cause, followed)

    def _refusal(self, cause: str, chosen: str) -> NeedsOption:
        return NeedsOption(
            cause, "To follow the file, use ", Option("formats", chosen, self._column.name), "."
        )

    def _parse(self, cells: Cells, chosen: str) -> Parsed:
        column = self._column
        options = ReadOptions(
            formats={column.name: chosen} if chosen else {},
            kinds={column.name: column.kind} if column.name in self._options.kinds else {},
        )
        return parse_measures(column.name, cells, column.kind, options, self._unit or None)

    def _in_own_format(self, cells: Cells, saved: Parsed, unreadable: Ints) -> Parsed:
        """If the file plainly has another format than the study, follow it, unless that changes a value."""
        with suppress(AmbiguousColumn):
            own = self._parse(cells, "")
            rescued = unreadable[~np.isnan(own.values[unreadable])]
            if own.format and own.format != saved.format and rescued.size:
                name = self._column.name
                cause = (
                    f"“{name}” has {FORMATS[own.format]}, as in {quoted(cells[int(rescued[0])].as_py())}, "
                    f"but the study was read with {FORMATS[saved.format]}."
                )
                if (own.values != saved.values)[~np.isnan(saved.values)].any():
                    raise self._refusal(cause, own.format)
                self.notes.append(
                    Note("format-followed", f"{cause} The file's format is followed.", column=name)
                )
                self.followed = own.format
                return own
        return saved

    def _note_unit(self, parsed: Parsed) -> None:
        name = self._column.name
        if parsed.unit and not self._unit:
            self._unit = parsed.unit
            text = f"“{name}” has the mark {quoted(parsed.unit)}, which it did not have in training."
            if parsed.unit == "%":
                text += " So 12% is taken to mean 12, and not 0.12."
        elif self._column.unit == "%" and parsed.units == ("",):
            text = f"“{name}” was in percent in training and has no % here, so 12 is taken to mean 12%."
        else:
            return
        self.percent_differs |= "%" in (parsed.unit, self._column.unit)
        if not any(note.code == "unit-differs" for note in self.notes):
            self.notes.append(Note("unit-differs", text, column=name))


def encode_texts(column: Column, texts: Sequence[str], options: ReadOptions) -> Floats:
    """Encode texts as the cells of a scored file, but refuse an unreadable number or date."""
    recoder = Recoder(column, options)
    values, unreadable = recoder.encode(from_texts(texts))
    if unreadable.size and column.kind is not Kind.CATEGORICAL:
        number = "1250,5" if recoder.format == "comma" else "1250.5"
        example = "a date such as 2025-03-31" if column.kind is Kind.DATE else f"a number such as {number}"
        if column.is_time:
            example = (
                "a time such as 19:30" if column.storage is Storage.TIME else "a duration such as 1:30:00"
            )
        raise Refusal(f"“{column.name}” needs {example}, not {quoted(texts[unreadable[0]])}.")
    return values


def gap_values(column: Column, options: ReadOptions) -> list[float]:
    """The numbers or dates, such as -999, that the user declared to mean missing."""
    options = options.of_column(column.name)
    values = set()
    for word in options.missing:
        with suppress(Refusal):
            values.add(float(encode_texts(column, [word], replace(options, missing=()))[0]))
    if column.kind is Kind.NUMERIC:
        values |= missing_numbers(options.missing, in_float32=column.storage is Storage.FLOAT32)
    return sorted(filter(math.isfinite, values))
