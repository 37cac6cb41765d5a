"""Opening a source as a Table, for reading, previewing and scoring alike."""

import gzip
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from learners.data.cells import Cells, are_floats, lengths
from learners.data.files.arff import is_arff, read_arff
from learners.data.files.delimited import read_delimited
from learners.data.files.non_data_rows import without_blank_rows, without_closing_rows
from learners.data.files.records import long_cell
from learners.data.files.streams import ChooseMember, Stream, open_stream, table_name, text_blocks
from learners.data.files.table import Batch, Table
from learners.data.limits import MAX_CELL_CHARACTERS
from learners.data.names import distinct_names
from learners.data.options import Pasted, ReadOptions, Source
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.paths import resolved


@contextmanager
def open_table(
    source: Source, options: ReadOptions, expected: Collection[str] = (), *, rows: int = 0
) -> Iterator[Table]:
    """Open a table whose batches, none of them empty, can be read until the context ends.

    If only some first `rows` are wanted, a format that is otherwise loaded whole stops there.
    """
    with ExitStack() as stack:
        with _file_errors(source):
            table = _read(
                source, open_stream(source, options.sheet, stack, options.encoding), options, expected, rows
            )
        table.names, notes = distinct_names(table.header)
        table.notes += notes
        batches: Any = _checked(source, table.batches)
        if table.may_have_non_data_rows:
            batches = without_blank_rows(batches, table.notes)
            if not options.keep_rows:
                batches = without_closing_rows(batches, table.notes)
        table.batches = stack.enter_context(closing(batches))  # which ends any reading ahead
        yield table


def no_rows(table: Table) -> Refusal:
    notes = (part for note in table.notes for part in (" ", *note.parts))
    return Refusal("The table has column names but no rows.", *notes)


def sheet_names(source: Source) -> list[str]:
    """The choices for `ReadOptions.sheet`: a workbook's sheets, or the tables in a zip."""
    with ExitStack() as stack, _file_errors(source):
        try:
            stream = open_stream(source, None, stack)
        except ChooseMember as choice:
            return choice.members
        if stream.form != "workbook":
            return []
        from learners.data.files.workbook import worksheet_names

        return worksheet_names(stream.file)


def _read(
    source: Source, stream: Stream, options: ReadOptions, expected: Collection[str], rows: int
) -> Table:
    # These libraries are imported on need, to keep start-up short for a CSV.
    if stream.form == "workbook":
        from learners.data.files.workbook import read_workbook

        return read_workbook(
            stream.file, replace(options, sheet=None) if len(stream.members) > 1 else options, expected
        )
    if stream.form == "parquet":
        from learners.data.files.parquet import read_parquet

        return read_parquet(stream.file)
    if stream.form != "text" and not isinstance(source, Pasted):
        from learners.data.files.statistics import read_statistics

        return read_statistics(stream.file, stream.form, resolved(source), options.encoding, rows)
    blocks = text_blocks(stream.file, options.encoding)
    first = next(blocks, b"")
    if is_arff(first):
        return read_arff(chain([first], blocks), stream.share)
    return read_delimited(chain([first], blocks), stream.share, options, expected)


def _checked(source: Source, batches: Iterator[Batch]) -> Iterator[Batch]:
    with _file_errors(source):
        for batch in filter(len, batches):
            for column in batch.columns:
                if column.get_total_buffer_size() > MAX_CELL_CHARACTERS and not are_floats(column):
                    _check_lengths(column, batch.lines)
            yield batch


def _check_lengths(cells: Cells, lines: Ints) -> None:
    sizes = lengths(cells)  # in bytes, of which a character takes at least one
    if sizes.max() > MAX_CELL_CHARACTERS:
        for row in np.flatnonzero(sizes > MAX_CELL_CHARACTERS).tolist():
            if len(cells[row].as_py()) > MAX_CELL_CHARACTERS:
                raise long_cell(int(lines[row]))


@contextmanager
def _file_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, NotImplementedError) as error:
        raise Refusal(
            f"“{table_name(source)}” is damaged or cut short, and cannot be unpacked ({error})."
        ) from None
    except OSError as error:
        raise Refusal(f"Cannot read {source}: {error.strerror or error}.") from None
