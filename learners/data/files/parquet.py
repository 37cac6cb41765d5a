"""Parquet. Its values pass through text, exactly, so that they meet the same rules as any other file's.

A column that its first rows have shown to be plain numbers is spared that.
"""

from collections.abc import Iterator
from functools import cache
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from learners.data.cells import Cells, from_texts
from learners.data.columns.numbers import EXACT_DIGITS
from learners.data.files.table import Batch, Table, check_width
from learners.data.pointing import quoted_list
from learners.data.schema import Kind
from learners.errors import Refusal

_BATCH_CELLS = 1_000_000
_FIRST_ROWS = 1000
(_EMPTY,) = from_texts([""]).cast(pa.large_string())


def _text(array: Any) -> Cells:
    if pa.types.is_timestamp(array.type) and array.type.tz:
        array = array.cast(pa.timestamp(array.type.unit))  # as UTC, with no need of a time zone database
    text = array.cast(pa.large_string())
    return text.fill_null(_EMPTY) if text.null_count else text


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

    def batches() -> Iterator[Batch]:
        done = 0
        try:
            for batch in _small_first(
                parquet.iter_batches(batch_size=max(_BATCH_CELLS // len(schema), _FIRST_ROWS))
            ):
                rows = np.arange(done, done + len(batch)) + 1
                done += len(batch)
                columns = [
                    (_numbers if place in table.wanted_as_numbers else _text)(batch.column(index))
                    for place, index in enumerate(usable)
                ]
                yield Batch(columns, rows, done / max(parquet.metadata.num_rows, 1))
        except pa.ArrowException as error:
            raise _damaged(error) from None

    kinds = [field.type for field in usable.values()]
    table = Table(
        [field.name for field in usable.values()],
        batches(),
        [f"Left out {quoted_list(nested)}, whose cells are lists or records."] if nested else [],
        is_typed_by_people=False,
        declared={
            index: Kind.CATEGORICAL for index, kind in enumerate(kinds) if pa.types.is_dictionary(kind)
        },
        stored_as_numbers={
            index
            for index, kind in enumerate(kinds)
            if pa.types.is_floating(kind) or pa.types.is_decimal(kind)
        },
    )
    return table
