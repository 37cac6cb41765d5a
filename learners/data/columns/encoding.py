"""Encoding all of a table's columns into one block."""

import os
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyarrow as pa

from learners.data.cells import are_floats, joined
from learners.data.columns.kinds import Context, Encoded, encode_column, encode_floats, encode_numbers
from learners.data.columns.packing import Chunk
from learners.data.columns.parsed import Parsed
from learners.data.dataset import Dataset
from learners.data.options import FORMATS
from learners.data.refusals import AmbiguousColumn
from learners.data.schema import Kind
from learners.support.notes import Note, Option, joined_by
from learners.support.progress import Progress

_ROWS_WORTH_THREADS = 50_000
_COLUMNS_PER_RELEASE = 3  # Arrow keeps freed memory until it is asked for it
_MOST_THREADS = 3  # each holds working copies of a column


def encode_columns(
    table: str,
    chunks: dict[str, list[Chunk]],
    rows: int,
    context: Context,
    separator: str,
    progress: Progress,
    questions: list[AmbiguousColumn] | None = None,
) -> Dataset:
    """Encode the columns. This empties `chunks`, so that the text and the numbers are never both in memory.

    An ambiguous column is refused, unless there is a list of `questions` to add it to. It then stays text.
    """
    names = list(chunks)
    values = np.empty((len(names), rows))
    is_long = rows >= _ROWS_WORTH_THREADS

    def encode(index: int, context: Context = context) -> Encoded | AmbiguousColumn:
        name = names[index]
        pieces = chunks.pop(name)
        if is_long and len(chunks) % _COLUMNS_PER_RELEASE == 0:
            pa.default_memory_pool().release_unused()
        if isinstance(pieces[0], Parsed):
            np.concatenate([piece.values for piece in pieces], out=values[index])
            encoded = encode_numbers(
                name, Parsed(values[index], max(piece.format for piece in pieces)), context
            )
        else:
            pieces = [joined(pieces)]
            try:
                encoded = (encode_floats if are_floats(pieces[0]) else encode_column)(
                    name, pieces[0], context
                )
            except AmbiguousColumn as question:
                chunks[name] = pieces
                return question.with_traceback(None)
        if not np.shares_memory(encoded.values, values[index]):
            values[index] = encoded.values
        return replace(encoded, values=values[index])

    # Text first, so that its working copies come and go while most of the block is still untouched.
    order = sorted(range(len(names)), key=lambda index: isinstance(chunks[names[index]][0], Parsed))
    outcomes: dict[int, Encoded | AmbiguousColumn] = {}
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        for index, outcome in zip(order, (pool.map if is_long else map)(encode, order), strict=True):
            outcomes[index] = outcome
            progress(len(outcomes) / len(names))
    finally:
        pool.shutdown(cancel_futures=True)

    options = context.options
    # A format that was given for one column says nothing about the others.
    shown = {
        done.column.format
        for done in outcomes.values()
        if isinstance(done, Encoded) and done.column.name not in options.formats
    }
    columns: list[Encoded] = []
    for index, outcome in sorted(outcomes.items()):
        if isinstance(outcome, AmbiguousColumn):
            chosen, notes = infer_format(outcome, shown, separator)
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
    return Dataset(
        table,
        tuple(encoded.column for encoded in columns),
        values,
        notes=tuple(note for encoded in columns for note in encoded.notes),
        texts={encoded.column.name: encoded.text for encoded in columns if encoded.text is not None},
    )


def infer_format(question: AmbiguousColumn, shown: Collection[str], separator: str) -> tuple[str, list[Note]]:
    """The format that the other columns have `shown` for an ambiguous one, or an empty string, and notes."""
    answers = [choice for choice in question.choices if choice in shown]
    # 1.234 is what it seems, unless there is a sign that the file comes from a land of decimal commas.
    is_ordinary = "point" in question.choices and "," not in question.example and "comma" not in shown
    if is_ordinary and (separator != ";" or answers):
        return "point", []
    if len(answers) != 1:
        return "", []
    name = question.column
    (chosen,) = answers
    text = f"“{name}” is read with {FORMATS[chosen]} like the other columns, so "
    text += f"{question.example} is {question.choices[chosen]}. To change that, use "
    others = (Option("formats", other, name) for other in question.choices if other != chosen)
    return chosen, [Note("format-inferred", text, *joined_by(" or ", others), ".", column=name)]
