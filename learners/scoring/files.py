"""Scoring a file of any length, one batch at a time."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa

from learners.data.cells import Cells, from_texts, take
from learners.data.dataset import sources_of
from learners.data.options import ReadOptions, Source
from learners.data.quoting import quoted_list
from learners.ensembles.procedures import Ensemble
from learners.export.inputs import added_names
from learners.export.model import Model
from learners.export.spreadsheet import csv_bytes, csv_fields, csv_lines, joined_fields, marked_for_excel
from learners.scoring.guarding import refuse_to_replace_work
from learners.scoring.judging import Judge
from learners.scoring.metrics import Metrics
from learners.scoring.own_rows import OwnRows
from learners.scoring.raw_rows import RawRows
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, unwatched
from learners.support.saving import atomic_file, refuse_to_overwrite
from learners.tree.routing import outputs_for, predictions, route

_MOST_ADDED_CELLS = 1_000_000  # at a time, which matters with hundreds of classes
_OTHER_FORMATS = {".xlsx", ".xls", ".xlsb", ".ods", ".parquet", ".arff", ".gz", ".zip"}

Destination = str | os.PathLike[str] | TextIO


@dataclass(frozen=True)
class ScoreReport:
    rows: int
    notes: tuple[str, ...]
    metrics: Metrics | None  # if the file has values in the target column


def score_file(
    model: Model,
    source: Source,
    destination: Destination,
    options: ReadOptions | None = None,
    progress: Progress = unwatched,
    ensemble: Ensemble | None = None,
    own: OwnRows | None = None,
    *,
    for_excel: bool = False,
) -> ScoreReport:
    """Write the input's columns, then prediction, leaf, probabilities and, if any leaf has one, its name.

    `options` replace the model's. An ensemble predicts in place of the model's tree, and its rows have no
    one leaf. `own` keeps a study's own rows out of the metrics. `for_excel` adds a byte-order mark.
    """
    raw = RawRows(model, ensemble.tested if ensemble else model.tested, own.columns if own else ())
    added = _AddedColumns(replace(model, names={}) if ensemble else model)
    target = model.target_column
    judge: Judge | None = None
    notes: list[str] | None = None
    with (
        _writer(destination, source, model) as write,
        closing(raw.batches(source, options or model.options, progress)) as batches,
    ):
        for batch in batches:
            if notes is None:
                header, notes = added.header(batch.text.schema.names)
                write(marked_for_excel(csv_bytes(header)) if for_excel else csv_bytes(header))
                if target in raw.report.present:
                    is_source = any(one in model.sources for one in sources_of("", source).values())
                    judge = Judge(model, own, raw.report.present, is_source)
            parts: list[np.ndarray] = []
            for start in range(0, batch.text.num_rows, added.rows_at_a_time):
                values = batch.values[:, start : start + added.rows_at_a_time]
                predicted, endings = (
                    added.by_ensemble(ensemble, values) if ensemble else added.by_tree(values)
                )
                written = batch.text.slice(start, len(predicted)).columns
                write(csv_lines([*map(csv_fields, written), endings]))
                parts.append(predicted)
            inside = raw.inside(batch)
            if judge and target is not None and parts:
                answers, predicted = raw.written(batch, target), np.concatenate(parts)
                for rows in raw.cases(batch):
                    values = batch.values[:, rows] if raw.has_counts else batch.values
                    judge.add(values, take(answers, rows), predicted[rows], inside[rows])
    metrics, judged = judge.verdict() if judge else (None, [])
    fate = "They are scored too" + (", but left out of the metrics." if judge else ".")
    return ScoreReport(raw.report.rows, (*raw.notes(fate), *(notes or ()), *judged), metrics)


@contextmanager
def _writer(destination: Destination, source: Source, model: Model) -> Iterator[Callable[[bytes], object]]:
    if isinstance(destination, str | os.PathLike):
        refuse_to_overwrite(destination, source)
        refuse_to_replace_work(destination, model.sources)
        if Path(destination).suffix.lower() in _OTHER_FORMATS:
            raise Refusal(f"Predictions are written as CSV, so {destination} should end in .csv.")
        with atomic_file(destination) as file:
            yield file.write
    else:
        yield lambda lines: destination.write(lines.decode())


class _AddedColumns:
    """All rows of a leaf end alike, so each leaf's ending is written once and copied."""

    def __init__(self, model: Model) -> None:
        self._model, classes = model, model.tree.target.classes
        self._names = ["prediction", "leaf", *(f"probability({label})" for label in classes)]
        if model.names:
            self._names.append("leaf_name")
        self._labels = csv_fields(from_texts(classes))
        self.rows_at_a_time = _MOST_ADDED_CELLS // len(self._names)

    def header(self, given: list[str]) -> tuple[list[str], list[str]]:
        """All the output's names, and notes."""
        names = added_names(self._names, given)
        taken = {name.casefold() for name in given}
        renamed = [new for old, new in zip(self._names, names, strict=True) if old.casefold() in taken]
        note = (
            f"The file already has columns with the usual names, so the new ones are {quoted_list(renamed)}."
        )
        return [*given, *names], [note] if renamed else []

    def by_tree(self, values: Floats) -> tuple[Floats | Ints, Cells]:
        tree = self._model.tree
        reached = route(tree, values)
        predicted = predictions(tree, values, reached)
        # One row stands for each leaf that was reached, and each shared row stands for itself.
        keys = np.where(tree.is_leaf[reached], reached, len(tree) + np.arange(len(reached)))
        example = np.full(len(tree) + len(reached), -1)
        example[keys] = np.arange(len(reached))
        rows = example[example >= 0]
        places = np.cumsum(example >= 0) - 1
        leaves = [str(number or "") for number in self._model.leaf_number[reached[rows]].tolist()]
        fields = self._fields(outputs_for(tree, values[:, rows], reached[rows]), predicted[rows], leaves)
        if self._model.names:
            names = [self._model.names.get(node, "") for node in reached[rows].tolist()]
            fields = joined_fields([fields, csv_fields(from_texts(names))])
        return predicted, take(fields, places[keys])

    def by_ensemble(self, ensemble: Ensemble, values: Floats) -> tuple[Floats | Ints, Cells]:
        outputs, predicted = ensemble.answer(np.ascontiguousarray(values), np.arange(values.shape[1]))
        if ensemble.target.sealed:  # the model does not list those classes
            known = ensemble.target.learnable
            outputs = outputs[:, known]
            predicted = known.searchsorted(predicted)
        return predicted, self._fields(outputs, predicted, [""] * len(predicted))

    def _fields(self, outputs: Floats, predicted: Floats | Ints, leaves: list[str]) -> Cells:
        if self._model.tree.target.regression:
            return joined_fields([_numerals(predicted), from_texts(leaves)])
        return joined_fields([take(self._labels, predicted), from_texts(leaves), *map(_numerals, outputs.T)])


def _numerals(numbers: Floats | Ints) -> Cells:
    """The shortest texts that read back exactly."""
    buffer = pa.py_buffer(np.ascontiguousarray(numbers, np.float64))
    return pa.Array.from_buffers(pa.float64(), len(numbers), [None, buffer]).cast(pa.large_string())
