"""The rows behind a node or behind a cell of the confusion matrix, and those rows as CSV."""

import numpy as np

from learners.arrays import Ints
from learners.data.cells import from_texts, take
from learners.data.dataset import Dataset
from learners.evaluation.scorecard import Scorecard
from learners.export.spreadsheet import csv_bytes, csv_fields, csv_lines
from learners.progress import Progress, unwatched
from learners.pruning.cuts import Pruned
from learners.study.steps import Step


def rows_at(step: Step, node: int) -> Ints:
    """Training and validation rows. The test rows stay sealed."""
    cards = [card for card in (step.grown.training, step.grown.validation) if card]
    return np.sort(np.concatenate([card.rows_at(node)[0] for card in cards]))


def rows_confused(card: Scorecard, pruned: Pruned, actual: int, predicted: int) -> Ints:
    return card.rows[(card.answers == actual) & (card.predictions(pruned) == predicted)]


def rows_csv(dataset: Dataset, rows: Ints, progress: Progress = unwatched) -> bytes:
    fields = []
    for at, column in enumerate(dataset.schema):
        progress(at / len(dataset.schema))
        if column.name in dataset.texts:
            cells = take(dataset.texts[column.name], rows)
        else:
            different, codes = np.unique(dataset.values[at, rows], return_inverse=True)
            cells = take(from_texts([column.as_written(value) for value in different.tolist()]), codes)
        fields.append(csv_fields(cells.cast("large_string")))
    return csv_bytes([column.name for column in dataset.schema]) + (csv_lines(fields) if len(rows) else b"")
