"""Adding a separate file's rows to a table, to serve as validation or test data."""

from dataclasses import replace

import numpy as np

from learners.data.cells import from_texts, joined
from learners.data.dataset import Dataset
from learners.data.matching import MatchReport, match_columns, matched_batches
from learners.data.options import Source
from learners.data.schema import Kind
from learners.progress import Progress, unwatched
from learners.study.setup import Setup


def with_file(
    dataset: Dataset, setup: Setup, role: str, source: Source, progress: Progress = unwatched
) -> tuple[Dataset, Setup]:
    """The file is read as the table was. `role` is "validation" or "test"."""
    needed = [
        index
        for index, column in enumerate(dataset.schema)
        if column.kind != Kind.IDENTIFIER and column.name not in setup.excluded
    ]
    report, schema = MatchReport(), list(dataset.schema)
    batches = list(
        matched_batches(source, dataset.schema, dataset.options, needed, report, progress=progress)
    )
    values = np.concatenate([dataset.values, *(batch.values for batch in batches)], axis=1)
    places = match_columns(dataset.schema, batches[0].text.schema.names, needed)
    texts = dict(dataset.texts)

    def written(index: int) -> list[str]:
        cells = (cell for batch in batches for cell in batch.text.column(places[index]).to_pylist())
        return [(cell or "").strip() for cell in cells] if index in places else [""] * report.rows

    for index, column in enumerate(dataset.schema):
        added = values[index, dataset.rows :]
        if column.name in texts:
            texts[column.name] = joined(
                [texts[column.name], from_texts(written(index)).cast(texts[column.name].type)]
            )
        elif column.kind == Kind.CATEGORICAL and (unseen := np.flatnonzero(added < 0)).size:
            new = np.array(written(index), dtype=object)[unseen]
            levels = np.array(sorted({*column.levels, *new}), dtype=object)
            known = np.flatnonzero(values[index] >= 0)
            values[index, known] = np.searchsorted(levels, np.array(column.levels, dtype=object))[
                values[index, known].astype(np.int64)
            ]
            added[unseen] = np.searchsorted(levels, new)
            schema[index] = replace(column, levels=tuple(levels))
    notes = (
        *dataset.notes,
        f"Rows {dataset.rows + 1:,} to {values.shape[1]:,} are {role} rows from a separate file.",
    )
    extended = replace(
        dataset, schema=tuple(schema), values=values, texts=texts, notes=(*notes, *report.notes)
    )
    return extended, replace(setup, separate_rows=(*setup.separate_rows, (role, dataset.rows, extended.rows)))
