"""Encoding all of a table's columns into one block."""

import os
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyarrow as pa

from learners.arrays import Floats
from learners.data.cells import Cells, joined
from learners.data.columns.kinds import Context, Encoded, encode_column
from learners.data.dataset import Dataset
from learners.data.options import FORMATS
from learners.data.refusals import AmbiguousColumn
from learners.data.schema import Kind
from learners.progress import Progress

_ROWS_WORTH_THREADS = 50_000
_MOST_THREADS = 3  # each holds working copies of a column


def encode_columns(
    table: str,
    chunks: dict[str, list[Cells]],
    context: Context,
    separator: str,
    progress: Progress,
    questions: list[AmbiguousColumn] | None = None,
) -> Dataset:
    """Empties `chunks` as it goes, so that the text and the numbers are never both whole in memory.

    An ambiguous column is refused, unless there is a list of `questions` to add it to. It then stays text.
    """
    names = list(chunks)
    rows = sum(map(len, chunks[names[0]]))
    values = np.empty((len(names), rows))
    is_long = rows >= _ROWS_WORTH_THREADS

    def encode(index: int, context: Context = context) -> Encoded | AmbiguousColumn:
        name = names[index]
        cells = joined(chunks.pop(name))
        if is_long:
            pa.default_memory_pool().release_unused()
        try:
            encoded = encode_column(name, cells, context)
        except AmbiguousColumn as question:
            chunks[name] = [cells]
            return question.with_traceback(None)
        values[index] = encoded.values
        return replace(encoded, values=values[index])

    outcomes = []
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        for outcome in (pool.map if is_long else map)(encode, range(len(names))):
            outcomes.append(outcome)
            progress(len(outcomes) / len(names))
    finally:
        pool.shutdown(cancel_futures=True)

    options = context.options
    # A format that was given for one column says nothing about the others.
    shown = {
        done.column.format
        for done in outcomes
        if isinstance(done, Encoded) and done.column.name not in options.formats
    }
    columns = []
    for index, outcome in enumerate(outcomes):
        if isinstance(outcome, AmbiguousColumn):
            chosen, notes = settle(outcome, shown, separator)
            if chosen:
                answered = replace(options, formats={outcome.column: chosen})
            elif questions is None:
                raise outcome
            else:
                questions.append(outcome)
                answered = replace(options, kinds={outcome.column: Kind.CATEGORICAL})
            outcome = encode(index, replace(context, options=answered))
            assert isinstance(outcome, Encoded)
            outcome.notes.extend(notes)
        columns.append(outcome)
    return assemble(table, columns, values)


def settle(question: AmbiguousColumn, shown: Collection[str], separator: str) -> tuple[str, list[str]]:
    """The answer, if the formats that the other columns have `shown` give one, and notes."""
    answers = [choice for choice in question.choices if choice in shown]
    # 1.234 is what it seems, unless there is a sign that the file comes from a land of decimal commas.
    is_ordinary = "point" in question.choices and "," not in question.example and "comma" not in shown
    if is_ordinary and (separator != ";" or answers):
        return "point", []
    if len(answers) != 1:
        return "", []
    return answers[0], [
        f"“{question.column}” is read with {FORMATS[answers[0]]} like the other columns, so {question.example} "
        f"is {question.choices[answers[0]]}. Use --column-format to change that."
    ]


def assemble(table: str, columns: Iterable[Encoded], values: Floats) -> Dataset:
    done = list(columns)
    return Dataset(
        table,
        tuple(encoded.column for encoded in done),
        values,
        notes=tuple(note for encoded in done for note in encoded.notes),
        texts={encoded.column.name: encoded.text for encoded in done if encoded.text is not None},
    )
