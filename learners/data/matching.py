"""Reading a new file against a saved schema, batch by batch, in order to score it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa

from learners.data.cells import Cells, distinct, take
from learners.data.columns.recoding import Recoder, options_for
from learners.data.files.opening import no_rows, open_table
from learners.data.names import match_names, no_such_column
from learners.data.options import ReadOptions, Source
from learners.data.quoting import LineCounter, quoted_list
from learners.data.refusals import NeedsOption
from learners.data.schema import Column, Kind, Schema, Storage
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.notes import Note, Option, Part, joined_by
from learners.support.progress import Progress, unwatched
from learners.support.wording import counted

_REMEMBERED_TEXTS = 100


@dataclass(frozen=True)
class MatchedBatch:
    text: Any  # a pyarrow.RecordBatch of all the input's columns, as written
    values: Floats  # [schema column, row]; -1 for an unseen category, NaN throughout for an absent column


@dataclass
class UnmatchedCells:
    """The cells of one column that were unseen categories or unreadable."""

    lines: LineCounter = field(default_factory=LineCounter)
    texts: Counter[str] = field(default_factory=Counter)  # only the first hundred that differ

    def add(self, cells: Cells, lines: Ints) -> None:
        self.lines.add(lines)
        texts, codes = distinct(cells)
        for text, count in zip(texts.to_pylist(), np.bincount(codes).tolist(), strict=True):
            if text in self.texts or len(self.texts) < _REMEMBERED_TEXTS:
                self.texts[text] += count


@dataclass
class MatchReport:
    """What reading a new file found. `present` is set with the first batch, and the rest after the last."""

    present: set[int] = field(default_factory=set)  # the schema's columns that the file has
    percent_differs: set[int] = field(default_factory=set)  # columns with a % on one side only
    rows: int = 0
    unseen: dict[str, UnmatchedCells] = field(default_factory=lambda: defaultdict(UnmatchedCells))
    unreadable: dict[str, UnmatchedCells] = field(default_factory=lambda: defaultdict(UnmatchedCells))
    notes: list[Note] = field(default_factory=list)


def matched_batches(
    source: Source,
    schema: Schema,
    options: ReadOptions,
    needed: Collection[int],
    report: MatchReport,
    *,
    progress: Progress = unwatched,
) -> Iterator[MatchedBatch]:
    """Encode every row of a file, ignoring `options.sample`. Only `needed` columns are reported on."""
    needed = set(needed)
    with open_table(source, options, [schema[index].name for index in needed]) as table:
        try:
            places = match_columns(schema, table.names, needed)
        except Refusal as refusal:
            raise Refusal(*refusal.parts, *_inherited_layout(options)) from None
        report.present = set(places)
        options = options_for(schema, options)
        recoders = {
            index: Recoder(schema[index], options, table.separator, table.storage.get(place))
            for index, place in places.items()
        }
        table.wanted_as_counts.update(
            place
            for index, place in places.items()
            if schema[index].storage is Storage.UNRECORDED and schema[index].kind is not Kind.DATE
        )
        for batch in table.batches:
            values = np.full((len(schema), len(batch)), np.nan)
            for index, place in places.items():
                column = schema[index]
                cells = batch.columns[place]
                try:
                    values[index], unmatched = recoders[index].encode(
                        cells, stored_as_numbers=place in table.stored_as_numbers
                    )
                except NeedsOption:
                    if index in needed:
                        raise
                    continue
                if unmatched.size and index in needed:
                    found = report.unseen if column.kind is Kind.CATEGORICAL else report.unreadable
                    found[column.name].add(take(cells, unmatched), batch.lines[unmatched])
            formats = {recoder.followed for recoder in recoders.values()} - {""}
            for followed, index in product(formats, needed):
                recoders[index].check_against(batch.columns[places[index]], followed)
            report.percent_differs = {index for index in needed if recoders[index].percent_differs}
            report.rows += len(batch)
            written = [cells.cast(pa.large_string()) for cells in batch.columns]
            yield MatchedBatch(pa.record_batch(written, names=table.names), values)
            progress(batch.share)
        if not report.rows:
            raise no_rows(table)
    report.notes += table.notes
    for index in sorted(needed):
        report.notes += recoders[index].notes + _notes(schema[index], report)


def _inherited_layout(options: ReadOptions) -> list[Part]:
    """Name the study's layout options, which would hide the header of a file that is laid out otherwise."""
    chosen = [
        Option(name, getattr(options, name)) for name in ("skip_rows", "header_rows", "separator", "sheet")
    ]
    given = joined_by(" and ", (option for option in chosen if option.value))
    return [" It was read with ", *given, "; change that if this file differs."] if given else []


def match_columns(schema: Schema, names: Sequence[str], needed: Collection[int]) -> dict[int, int]:
    """The position among `names` of each of the schema's columns that is there."""
    places = match_names([column.name for column in schema], names)
    if lacking := [schema[index].name for index in sorted(needed) if index not in places]:
        raise no_such_column(lacking, names)
    return places


def _notes(column: Column, report: MatchReport) -> list[Note]:
    if cells := report.unseen.get(column.name):
        code = "unseen-categories"
        what = "with a category that was not seen in training"
    elif cells := report.unreadable.get(column.name):
        code = "unreadable-cells"
        what = "taken as missing, being unreadable in the study's format"
    else:
        return []
    examples = quoted_list([text for text, _ in cells.texts.most_common()])
    text = f"“{column.name}” has {counted(cells.lines.count, 'cell')} {what}: {examples} on {cells.lines}."
    return [Note(code, text, column=column.name)]
