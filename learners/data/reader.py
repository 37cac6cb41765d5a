"""Reading a table into a Dataset."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from learners.data.cells import Cells, lengths, tidy, tidy_text
from learners.data.columns.encoding import encode_columns
from learners.data.columns.identifiers import unnamed_first_columns
from learners.data.columns.kinds import Context
from learners.data.columns.missing_words import UnmatchedWords
from learners.data.columns.orders import ordered
from learners.data.columns.packing import Packer, needs_text_again
from learners.data.columns.parsed import Parsed
from learners.data.dataset import Dataset, sources_of
from learners.data.files.gathering import gather_sample, within_memory
from learners.data.files.opening import no_rows, open_table, sheet_names
from learners.data.files.streams import table_name
from learners.data.files.table import Batch, Described, Table
from learners.data.names import find_name, words_by_names
from learners.data.options import Pasted, ReadOptions, Source
from learners.data.quoting import RowLocator
from learners.data.refusals import AmbiguousColumn
from learners.data.repeated_notes import without_repeats
from learners.data.schema import Kind, Storage
from learners.data.suspect_rows import suspect_rows
from learners.support.errors import Refusal
from learners.support.notes import Note, Option
from learners.support.paths import resolved
from learners.support.progress import Progress, part, unwatched
from learners.support.settings import sorted_by_kind
from learners.support.threads import stream_threads

__all__ = ["Pasted", "Preview", "preview", "read_table", "sheet_names"]

_LONG_TABLE_SHARE = 0.05  # if the first batch is less of the file than this, the batches are worth packing
_FEWEST_HEAD_ROWS = 100


def read_table(
    source: Source, options: ReadOptions | None = None, *, progress: Progress = unwatched, **overrides: Any
) -> Dataset:
    """Read a file or pasted text into a Dataset.

    Parameters
    ----------
    source : str, path-like or Pasted
        Delimited text, a workbook, Parquet, ARFF or an SPSS, Stata or SAS file, perhaps in a .gz or .zip.
    options : ReadOptions, optional
        How to read it.
    progress : callable, optional
        Called with the share of the work that is done.
    **overrides
        Fields of ReadOptions, such as `encoding="gb18030"`, which replace those in `options`.

    Returns
    -------
    Dataset

    Raises
    ------
    Refusal
        If the table cannot be read, or can be read in two ways. The message names the option that decides.
    """
    if not isinstance(source, str | os.PathLike | Pasted):
        raise Refusal("read_table needs a path or Pasted text. For a DataFrame, use from_frame.")
    options = replace(options or ReadOptions(), **sorted_by_kind(overrides, ReadOptions)[0])
    with open_table(source, options) as table:
        options = _by_exact_names(options, table.names)
        unmatched = UnmatchedWords(options)
        if options.missing or options.column_missing:
            table.batches = _searched(table.batches, table.names, unmatched)
        table.wanted_as_numbers.update(table.held_as_floats)
        if options.sample is None:
            batches = _gather(source, table, options, part(progress, 0, 0.7))
        else:
            batches, total = gather_sample(
                table.batches, options.sample, options.sample_seed, part(progress, 0, 0.7)
            )
            if total > options.sample:
                text = f"This is a random sample of {options.sample:,} of the {total:,} rows."
                table.notes.append(Note("sampled", text))
    dataset = _encode(source, table, batches, options, part(progress, 0.7, 1), unmatched=unmatched)
    return replace(dataset, sources=sources_of("table", source))


def _searched(batches: Iterator[Batch], names: list[str], unmatched: UnmatchedWords) -> Iterator[Batch]:
    for batch in batches:
        for name, cells in zip(names, batch.columns, strict=True):
            unmatched.look_in_text(name, cells)
        yield batch


def _gather(source: Source, table: Table, options: ReadOptions, progress: Progress) -> list[Batch]:
    arriving = within_memory(table.batches, progress)
    first = next(arriving, None)
    if first is None:
        return []
    can_be_read_again = isinstance(source, Pasted) or resolved(source).is_file()  # unlike a pipe
    is_short = first.share > _LONG_TABLE_SHARE or len(first) < _FEWEST_HEAD_ROWS
    if is_short or table.held_as_floats or not can_be_read_again:
        return [first, *arriving]
    head = _encode(source, replace(table, notes=[]), [first], options, unwatched, [])
    packer = Packer(head, table.names, first)
    table.wanted_as_numbers.update(packer.decimals)
    batches = list(stream_threads(packer.pack, chain([first], arriving), 2, ahead=1))
    unsettled = [
        column
        for column in range(len(table.names))
        if needs_text_again([batch.columns[column] for batch in batches])
    ]
    if unsettled:
        with open_table(source, options) as again:
            for batch, fresh in zip_longest(batches, again.batches):
                progress(1)
                if batch is None or fresh is None or len(batch) != len(fresh):
                    raise Refusal("The file changed while it was being read. Try again.")
                for column in unsettled:
                    batch.columns[column] = fresh.columns[column]
    return batches


@dataclass(frozen=True)
class Preview:
    """The first rows of a table. Kinds and questions may change when the rest is read."""

    dataset: Dataset  # in which a column that is in question is shown as written
    questions: tuple[AmbiguousColumn, ...]
    separator: str  # empty unless the file is delimited text


def preview(source: Source, options: ReadOptions | None = None, *, rows: int = 200) -> Preview:
    options = options or ReadOptions()
    with open_table(source, options, rows=rows) as table:
        options = _by_exact_names(options, table.names)
        batches: list[Batch] = []
        for batch in table.batches:
            batches.append(batch.only(np.arange(min(len(batch), rows))))
            rows -= len(batch)
            if rows <= 0:
                break
    questions: list[AmbiguousColumn] = []
    dataset = _encode(source, table, batches, options, unwatched, questions)
    return Preview(dataset, tuple(questions), table.separator)


def _by_exact_names(options: ReadOptions, names: list[str]) -> ReadOptions:
    for name in options.column_missing.keys() - set(names):
        find_name(name, names)
    return replace(
        options,
        column_missing=words_by_names(options.column_missing, names),
        orders={names[find_name(name, names)]: order for name, order in options.orders.items()},
        kinds={names[find_name(name, names)]: kind for name, kind in options.kinds.items()},
        formats={names[find_name(name, names)]: chosen for name, chosen in options.formats.items()},
    )


def _encode(
    source: Source,
    table: Table,
    batches: list[Batch],
    options: ReadOptions,
    progress: Progress,
    questions: list[AmbiguousColumn] | None = None,
    unmatched: UnmatchedWords | None = None,
) -> Dataset:
    """Encode the batches as a Dataset. This empties `batches`, to free the text column by column.

    `questions` are given when these are only the first rows.
    """
    if not batches:
        raise no_rows(table)
    lines = np.concatenate([batch.lines for batch in batches])
    locator = RowLocator(lines)
    chunks = {name: [batch.columns[index] for batch in batches] for index, name in enumerate(table.names)}
    batches.clear()
    for name, written in zip(table.names, table.header, strict=True):
        if not tidy_text(written) and len(chunks) > 1 and _are_empty(chunks[name]):
            del chunks[name]
    if len(chunks) == 1 and table.separator and not options.separator:
        text = "The table has only one column. If it should have more, use "
        table.notes.append(Note("one-column", text, Option("separator"), "."))
    kinds = {table.names[index]: kind for index, kind in table.declared.items()} | dict(options.kinds)
    points = {table.names[index]: "point" for index in table.stored_as_numbers}
    stated = replace(options, kinds=kinds | _ordered_kinds(options), formats=dict(options.formats) | points)
    described = {table.names[index]: said for index, said in table.described.items()}
    storage = {table.names[index]: stored for index, stored in table.storage.items()}
    context = Context(
        stated,
        locator,
        is_only_feature=len(chunks) <= 2,
        unnamed=frozenset(table.names[: unnamed_first_columns(table.header)]),
        float32=frozenset(name for name, stored in storage.items() if stored is Storage.FLOAT32),
        codes=frozenset(name for name, said in described.items() if said.holds_codes),
        unmatched=unmatched,
    )
    dataset = encode_columns(
        table_name(source), chunks, len(lines), context, table.separator, progress, questions
    )
    is_partial = questions is not None or options.sample is not None
    schema = []
    for column in dataset.schema:
        said = described.get(column.name, Described())
        column = replace(column, label=said.label, level_labels=said.level_labels)
        if column.kind is Kind.NUMERIC:
            column = replace(column, storage=storage.get(column.name, column.storage))
        elif column.kind is Kind.CATEGORICAL:
            column = ordered(column, options.of_column(column.name), said.order, is_partial=is_partial)
        schema.append(column)
    # The file's own codes for gaps join the options, so that exports and other copies of the data have them.
    gaps = dict(options.column_missing)
    for name, said in described.items():
        if said.gaps:
            gaps[name] = tuple(dict.fromkeys(gaps.get(name, ()) + said.gaps))
            if unmatched:
                unmatched.strike(name, said.gaps)
    notes = [*table.notes, *suspect_rows(dataset, locator), *dataset.notes]
    notes += unmatched.notes(table.names) if unmatched else []
    options = replace(options, column_missing=gaps)
    return replace(dataset, schema=tuple(schema), notes=without_repeats(notes), options=options)


def _ordered_kinds(options: ReadOptions) -> dict[str, Kind]:
    """A column that is given an order is categorical."""
    kinds = {name: Kind.CATEGORICAL for name, order in options.orders.items() if order}
    for name in kinds.keys() & options.kinds.keys():
        if options.kinds[name] in (Kind.NUMERIC, Kind.DATE):
            raise Refusal(f"“{name}” cannot both be {options.kinds[name]} and have an order of categories.")
        kinds[name] = options.kinds[name]
    return kinds


def _are_empty(chunks: list[Cells]) -> bool:
    return not any(isinstance(chunk, Parsed) or lengths(tidy(chunk)).any() for chunk in chunks)
