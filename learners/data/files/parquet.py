"""Parquet. Its values pass through text, exactly, so that they meet the same rules as any other file's.

A column that its first rows have shown to be plain numbers is spared that.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from typing import IO, Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from learners.data.cells import Cells, as_text, duration_seconds, from_texts, to_numpy
from learners.data.columns.numbers import EXACT_DIGITS
from learners.data.files.table import Batch, Described, Table, check_width
from learners.data.quoting import quoted_list
from learners.data.schema import Kind, Storage
from learners.support.errors import Refusal
from learners.support.notes import Note

_BATCH_CELLS = 1_000_000
_FIRST_ROWS = 1000
_LONGEST_KEY = 32  # in bytes


def _period_frequency(field: Any) -> str:
    """The frequency of a field of pandas periods, or an empty string. Works before pandas is imported."""
    if getattr(field.type, "extension_name", "") == "pandas.period":
        return str(field.type.freq)
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(metadata[b"ARROW:extension:metadata"])["freq"])
    return ""


def _without_units(array: Any, field: Any) -> Any:
    """Durations as seconds, and periods as the moments at which they start."""
    if pa.types.is_duration(field.type):
        durations = to_numpy(array, np.int64).view(f"timedelta64[{field.type.unit}]")
        seconds = pa.py_buffer(duration_seconds(durations))
        everywhere = pa.Array.from_buffers(pa.float64(), len(array), [None, seconds])
        return pc.if_else(array.is_valid(), everywhere, pa.nulls(len(array), pa.float64()))
    if frequency := _period_frequency(field):
        import pandas as pd

        ordinals = array.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
        return pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=frequency).to_timestamp())
    return array


def _storage(kind: Any) -> Storage | None:
    """How a type of numbers or booleans is stored, or None for any other type."""
    if pa.types.is_float32(kind):
        return Storage.FLOAT32
    if pa.types.is_duration(kind):
        return Storage.DURATION
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return Storage.PLAIN if any(test(kind) for test in tests) else None


def _text(array: Any) -> Cells:
    if pa.types.is_timestamp(array.type) and array.type.tz:
        array = array.cast(pa.timestamp(array.type.unit))  # as UTC, with no need of a time zone database
    return as_text(array)


def _bytes_as_text(array: Any) -> Cells:
    """Cells that tell rows apart, for UUIDs and other bytes that are not text."""

    def shown(value: bytes | UUID | None) -> str:
        if isinstance(value, bytes):
            return (value if len(value) <= _LONGEST_KEY else sha256(value).digest()).hex()
        return "" if value is None else str(value)

    return as_text(from_texts(list(map(shown, array.to_pylist()))))


def _numbers(array: Any) -> Cells:
    """Floats, or else text: for a narrow float, which means what it prints as, and for a possible code."""
    if pa.types.is_integer(array.type) or pa.types.is_float64(array.type):
        numbers = array.cast(pa.float64(), safe=False)
        if (pc.max(pc.abs(numbers)).as_py() or 0) < 10**EXACT_DIGITS:
            return numbers
    return _text(array)


def _small_first(batches: Iterator[Any]) -> Iterator[Any]:
    for first in batches:
        yield first[:_FIRST_ROWS]
        yield from filter(len, [first[_FIRST_ROWS:]])
        yield from batches


@cache
def _has_text_form(kind: Any) -> bool:
    try:
        _text(pa.nulls(1, kind))
    except pa.ArrowException:
        return False
    return True


def _damaged(error: Exception) -> Refusal:
    return Refusal(f"The Parquet file cannot be read ({error}).")


def read_parquet(file: IO[bytes]) -> Table:
    try:
        parquet = pyarrow.parquet.ParquetFile(file)
    except pa.ArrowException as error:
        raise _damaged(error) from None
    schema = parquet.schema_arrow
    check_width(len(schema))
    usable = {index: field for index, field in enumerate(schema) if _has_text_form(field.type)}
    nested = [field.name for index, field in enumerate(schema) if index not in usable]
    if not usable:
        raise Refusal("The Parquet file has no column of numbers, text or dates.")

    opaque = {place for place, field in enumerate(usable.values()) if isinstance(field.type, pa.UuidType)}

    def cells(array: Any, field: Any, place: int) -> Cells:
        if place not in table.wanted_as_counts:
            array = _without_units(array, field)
        if pa.types.is_dictionary(field.type) and field.type.ordered:
            known = table.described.get(place, Described()).order
            order = dict.fromkeys([*known, *_text(array.dictionary).to_pylist()])
            table.described[place] = Described(order=tuple(order))
        if place not in opaque:
            with suppress(pa.ArrowInvalid):  # bytes that are not text
                return _numbers(array) if place in table.wanted_as_numbers else _text(array)
            opaque.add(place)
        if table.declared.get(place) is not Kind.IDENTIFIER:
            table.declared[place] = Kind.IDENTIFIER
            text = f"“{field.name}” is left out as an identifier, because it holds UUIDs or other bytes."
            table.notes.append(Note("identifier", text, column=field.name))
        return _bytes_as_text(array)

    def batches() -> Iterator[Batch]:
        done = 0
        try:
            batch_rows = max(_BATCH_CELLS // len(schema), _FIRST_ROWS)
            for batch in _small_first(parquet.iter_batches(batch_size=batch_rows)):
                rows = np.arange(done, done + len(batch)) + 1
                done += len(batch)
                columns = [
                    cells(batch.column(index), field, place)
                    for place, (index, field) in enumerate(usable.items())
                ]
                yield Batch(columns, rows, done / max(parquet.metadata.num_rows, 1))
        except pa.ArrowException as error:
            raise _damaged(error) from None

    kinds = [field.type for field in usable.values()]
    note = Note("nested-columns", f"Left out {quoted_list(nested)}, whose cells are lists or records.")
    table = Table(
        [field.name for field in usable.values()],
        batches(),
        [note] if nested else [],
        may_have_non_data_rows=False,
        declared={
            index: Kind.CATEGORICAL for index, kind in enumerate(kinds) if pa.types.is_dictionary(kind)
        },
        stored_as_numbers={
            index
            for index, kind in enumerate(kinds)
            if pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_duration(kind)
        },
        storage={index: storage for index, kind in enumerate(kinds) if (storage := _storage(kind))},
    )
    return table
