"""Adding a separate file's rows to a table, to serve as validation or test data."""

from dataclasses import replace

import numpy as np

from learners.data.cases import checked_counts
from learners.data.cells import Cells, distinct, from_texts, joined, lengths, take
from learners.data.dataset import Dataset, sources_of
from learners.data.matching import MatchReport, match_columns, matched_batches
from learners.data.options import Source
from learners.data.quoting import quoted_list
from learners.data.schema import Column, Kind
from learners.study.setup import Setup
from learners.support.arrays import Floats
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.progress import Progress, unwatched
from learners.support.wording import counted


def _without_unused_levels(column: Column, codes: Floats) -> Column:
    """The codes are renumbered in place."""
    if column.kind != Kind.CATEGORICAL:
        return column
    known = ~np.isnan(codes)
    used, codes[known] = np.unique(codes[known], return_inverse=True)
    return replace(column, levels=tuple(column.levels[int(code)] for code in used))


def _identify(text: Cells, values: Floats, own_rows: int) -> None:
    """Give the added rows of an identifier the values of own rows with the same text, or else new ones."""
    texts, codes = distinct(text)
    value_of = np.nanmax(values[:own_rows], initial=0) + 1.0 + np.arange(len(texts))
    value_of[lengths(texts) == 0] = np.nan
    value_of[codes[:own_rows]] = values[:own_rows]
    values[own_rows:] = value_of[codes[own_rows:]]


def _without_file(dataset: Dataset, setup: Setup, role: str) -> tuple[Dataset, Setup]:
    others = [span for span in setup.separate_rows if span[0] != role]
    if len(others) == len(setup.separate_rows):
        return dataset, setup
    rows, spans = np.arange(setup.own_rows(dataset.rows)), []
    for other, start, end in others:
        spans.append((other, len(rows), len(rows) + end - start))
        rows = np.append(rows, np.arange(start, end))
    values = dataset.values.take(rows, axis=1)
    shorter = replace(
        dataset,
        schema=tuple(map(_without_unused_levels, dataset.schema, values)),
        values=values,
        texts={name: take(text, rows) for name, text in dataset.texts.items()},
        sources={other: source for other, source in dataset.sources.items() if other != role},
        notes=tuple(note for note in dataset.notes if note.role != role),
    )
    return shorter, replace(setup, separate_rows=tuple(spans))


def _refuse_a_copy(values: Floats, columns: list[int], setup: Setup) -> None:
    *earlier, (role, start, end) = setup.separate_rows
    for other, first, last in [("training", 0, setup.own_rows(end)), *earlier]:
        blocks = (values[columns, low:high] for low, high in ((first, last), (start, end)))
        in_order = (block[:, np.lexsort(block)] for block in blocks)
        if last - first == end - start and np.array_equal(next(in_order), next(in_order), equal_nan=True):
            raise Refusal(f"The {role} file has the same rows as the {other} file, so it holds nothing out.")


def with_file(
    dataset: Dataset, setup: Setup, role: str, source: Source, progress: Progress = unwatched
) -> tuple[Dataset, Setup]:
    """The file is read as the table was, and replaces any earlier one. `role` is "validation" or "test"."""
    dataset, setup = _without_file(dataset, setup, role)
    needed = [
        index
        for index, column in enumerate(dataset.schema)
        if column.kind != Kind.IDENTIFIER and column.name not in (*setup.excluded, setup.count_column)
    ]
    report, schema = MatchReport(), list(dataset.schema)
    try:
        batches = list(
            matched_batches(source, dataset.schema, dataset.options, needed, report, progress=progress)
        )
    except Refusal as refusal:
        raise Refusal(f"In the {role} file: ", *refusal.parts) from None
    for name, unreadable in report.unreadable.items():
        if unreadable.lines.count == report.rows:
            at = dataset.index(name)
            shown = dict.fromkeys(dataset.cell(at, row) for row in range(min(dataset.rows, 1000)))
            raise Refusal(
                f"In the {role} file, “{name}” holds {quoted_list(sorted(unreadable.texts))}, "
                f"but in the table it holds {quoted_list(sorted(filter(None, shown)))}."
            )
    values = np.concatenate([dataset.values, *(batch.values for batch in batches)], axis=1)
    if role == "test":  # whose answers are sealed
        report.notes = [note for note in report.notes if note.column != setup.target]
    places = match_columns(dataset.schema, batches[0].text.schema.names, needed)
    texts = dict(dataset.texts)
    if setup.count_column:
        counts = values[at := dataset.index(setup.count_column), dataset.rows :]
        if at not in places:
            counts[:] = 1
            report.notes.append(
                Note("no-counts", f"There is no “{setup.count_column}”, so each line is one case.")
            )
        try:
            checked_counts(setup.count_column, counts)
        except Refusal as refusal:
            raise Refusal(f"In the {role} file: ", *refusal.parts) from None

    def written(index: int) -> list[str]:
        cells = (cell for batch in batches for cell in batch.text.column(places[index]).to_pylist())
        return [(cell or "").strip() for cell in cells] if index in places else [""] * report.rows

    for index, column in enumerate(dataset.schema):
        added = values[index, dataset.rows :]
        if column.name in texts:
            texts[column.name] = joined(
                [texts[column.name], from_texts(written(index)).cast(texts[column.name].type)]
            )
            _identify(texts[column.name], values[index], dataset.rows)
        elif column.kind == Kind.CATEGORICAL and (unseen := np.flatnonzero(added < 0)).size:
            new = np.array(written(index), dtype=object)[unseen]
            levels = np.array(sorted({*column.levels, *new}), dtype=object)
            known = np.flatnonzero(values[index] >= 0)
            values[index, known] = np.searchsorted(levels, np.array(column.levels, dtype=object))[
                values[index, known].astype(np.int64)
            ]
            added[unseen] = np.searchsorted(levels, new)
            schema[index] = replace(column, levels=tuple(levels))
    setup = replace(setup, separate_rows=(*setup.separate_rows, (role, dataset.rows, values.shape[1])))
    _refuse_a_copy(
        values, needed + ([dataset.index(setup.count_column)] if setup.count_column else []), setup
    )
    count = Note("rows-added", f"{counted(report.rows, 'row')}, added below the table's own.")
    notes = (*dataset.notes, *(note.in_file(role) for note in (count, *report.notes)))
    sources = {**dataset.sources, **sources_of(role, source)}
    return replace(
        dataset, schema=tuple(schema), values=values, texts=texts, notes=notes, sources=sources
    ), setup
