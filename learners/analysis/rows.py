"""The rows behind a node or behind a cell of the confusion matrix, and those rows as CSV."""

import numpy as np

from learners.data.cells import from_texts, take
from learners.data.dataset import Dataset
from learners.evaluation.scorecard import Scorecard
from learners.export.spreadsheet import csv_bytes, csv_fields, csv_lines
from learners.pruning.cuts import Pruned
from learners.study.state import TreeState
from learners.support.arrays import Ints
from learners.support.progress import Progress, unwatched


def rows_at(state: TreeState, node: int) -> Ints:
    """Training and validation rows. The test rows stay sealed."""
    cards = [card for card in (state.scored.training, state.scored.validation) if card]
    return np.sort(np.concatenate([card.rows_at(node)[0] for card in cards]))


def rows_confused(card: Scorecard, pruned: Pruned, actual: int, predicted: int) -> Ints:
    return card.rows[(card.y == actual) & (card.predictions(pruned) == predicted)]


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
