"""Rows below the header that are not data: blank ones, and totals and footnotes at the end."""

import re
from collections.abc import Iterator

import numpy as np

from learners.data.cells import joined, lengths, take, tidy, tidy_text
from learners.data.columns.cell_types import MEASURES, CellType, cell_type
from learners.data.files.table import Batch
from learners.data.quoting import LineCounter, quoted
from learners.support.notes import Note, Option

TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?(?: général| general)?|sum|summe|gesamt\w*|totaal|totale|итого|всего"
    r"|[合总總小][计計])(?: ?[:：(].*)?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"```|\x1a|[#*©].*|\(?\d+ rows?(?: affected| selected)?\)?\.?|end of .*"
    r"|(?:sources?|notes?|generated|exported|printed|quelle|备注|注|数据来源)\s?[:： ].*",
    re.IGNORECASE | re.DOTALL,
)
_CLOSING_ROWS = 10


def without_blank_rows(batches: Iterator[Batch], notes: list[Note]) -> Iterator[Batch]:
    skipped = LineCounter()
    for batch in batches:
        blank = np.flatnonzero(lengths(tidy(batch.columns[0])) == 0)
        for column in batch.columns[1:]:
            if not blank.size:
                break
            blank = blank[lengths(tidy(take(column, blank))) == 0]
        # In a table of one column, an empty cell that was written out as "" is a row with a gap.
        if blank.size and len(batch.columns) > 1:
            skipped.add(batch.lines[blank])
            batch = batch.only(np.delete(np.arange(len(batch)), blank))
        if len(batch):
            yield batch
    if skipped.count:
        notes.append(Note("blank-rows", f"Skipped {skipped}, where every cell is empty."))


def without_closing_rows(batches: Iterator[Batch], notes: list[Note]) -> Iterator[Batch]:
    """Drop total rows and footnotes from the end. One batch is held back, as it may be the last."""
    held = next(batches, None)
    if held is None:
        return
    for batch in batches:
        if len(batch) > 2 * _CLOSING_ROWS:
            yield held
            held = batch
        else:
            columns = [joined(pair) for pair in zip(held.columns, batch.columns, strict=True)]
            held = Batch(columns, np.concatenate([held.lines, batch.lines]), batch.share)
    end = len(held)
    while end > max(1, len(held) - _CLOSING_ROWS) and (what := _closing_row(held, end - 1)):
        end -= 1
        text = f"Line {held.lines[end]} is left out as {what}. To keep it, use "
        notes.append(Note("closing-row", text, Option("keep_rows", True), "."))
    yield held if end == len(held) else held.only(np.arange(end))


def _closing_row(batch: Batch, row: int) -> str:
    filled = [(column, text) for column, cell in enumerate(batch.row(row)) if (text := tidy_text(cell))]
    if len(batch.columns) == 1 or not filled:
        return ""
    labels = [(column, text) for column, text in filled if cell_type(text) is CellType.TEXT]
    if len(labels) != 1:
        return ""
    column, label = labels[0]
    if len(filled) == 1 and column == 0 and _FOOTNOTE.fullmatch(label):
        what = "a footnote"
    elif TOTAL.fullmatch(label) and (
        len(filled) == 1 or any(cell_type(text) in MEASURES for _, text in filled)
    ):
        what = "a total row"
    else:
        return ""
    is_category = label in tidy(batch.columns[column][:row]).unique().to_pylist()
    return "" if is_category else f"{what} ({quoted(label)})"
