"""Comma-separated text and its relatives.

The file is read in blocks of lines. Arrow splits a block in which every record is whole and tidy. Any other
block goes through `csv`, record by record, which is slower but knows the line of everything it meets.
"""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import chain, pairwise
from statistics import mode

from learners.data.columns.cell_types import MEASURES, cell_type
from learners.data.files.headers import is_header
from learners.data.files.layout import HEAD_ROWS, Layout, extent, find_layout
from learners.data.files.records import Dialect, Rows, UnclosedQuote, cut_outside_quotes, find_separator
from learners.data.files.table import Batch, Record, Table
from learners.data.options import ReadOptions
from learners.data.quoting import LineCounter
from learners.data.schema import Kind
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.threads import stream_threads
from learners.support.wording import counted

_SEPARATOR_LINE = re.compile(r'"?sep=([\t -~])"?[,;\t]*\n', re.IGNORECASE)
_HEAD_CHARACTERS = 1 << 20
_THREADS = 2

Block = tuple[bytes, float]  # whole lines, and the share of the file that ends with them


def read_delimited(
    blocks: Iterator[bytes], share: Callable[[], float], options: ReadOptions, expected: Collection[str]
) -> Table:
    text, line = _head_text(blocks, options.skip_rows or 0)
    if re.match(r'\s*(?:<[?!]|<html|<table|\[\s*\{|\{\s*")', text, re.IGNORECASE):
        raise Refusal("The file looks like JSON, HTML or XML. Save the table as CSV, a workbook or Parquet.")
    separator = options.separator
    if stated := _SEPARATOR_LINE.match(text):
        separator = separator or stated[1]
        text = text[stated.end() :]
        line += 1
    dialect = Dialect(separator or find_separator(text, options.quotes), options.quotes).quoted_as(text)
    head, unclosed = dialect.records(text, line, HEAD_ROWS)
    if unclosed and len(head) < 2:
        raise UnclosedQuote(line + text.count("\n") - unclosed.count("\n"))
    has_row_names = options.header is not False and _has_row_names(
        head, dialect.separator == "," and '\n"' not in text
    )
    if has_row_names:
        head[0].cells.insert(0, "")
    layout = find_layout(head, options, expected)
    if has_row_names:
        layout.declared[0] = Kind.IDENTIFIER
        said = (
            "Each row has one field more than the header, so the first is taken as its name, as R writes it."
        )
        layout.notes.append(Note("row-names", said))
    data = [record for record in head if record.line >= layout.first_line]
    start = data[0].line if data else line + text.count("\n") - unclosed.count("\n")
    body = _Body(dialect, layout, mode([len(record.cells) for record in data if record.cells] or [0]))
    rest = text.split("\n", start - line)[-1]
    below = ((block, share()) for block in cut_outside_quotes(chain([rest.encode()], blocks)) if block)
    return Table(
        layout.header,
        body.batches(below, start),
        layout.notes,
        dialect.separator,
        declared=layout.declared,
        described=layout.described,
    )


def _has_row_names(head: list[Record], has_bare_commas: bool) -> bool:
    """Whether every row starts with a name of its own, for which the header has no field."""
    header, *rows = [record.cells for record in head if record.cells] or [[]]
    if len(header) < 2 or len(rows) < 2 or any(len(row) != len(header) + 1 for row in rows):
        return False
    names = [row[0] for row in rows]
    if not all(names + header) or len(set(names)) < len(names) or not any(row[-1].strip() for row in rows):
        return False
    if any(cell_type(cell) in MEASURES for cell in header) or not is_header(["", *header], rows):
        return False
    has_measures = [any(cell_type(cell) in MEASURES for cell in row) for row in (rows[0], rows[-1])]
    if has_measures == [False, True]:  # that is the header, under a title
        return False
    if not has_bare_commas or names == [str(number + 1) for number in range(len(names))]:
        return True
    return not all(map(_may_be_cut, rows))


def _may_be_cut(row: list[str]) -> bool:
    """Whether a comma may have cut one of the row's cells in two, as in 1,5 or Smith, John."""
    return any(
        right.startswith(" ")
        or (re.fullmatch(r"\D{0,2}[\d.]*\d", left) and re.fullmatch(r"\d+(?:\D*|(?<=\d{3})\.\d+)", right))
        for left, right in pairwise(row)
    )


def _head_text(blocks: Iterator[bytes], skip: int) -> tuple[str, int]:
    """Enough text to judge the layout by, and the number of its first line."""
    text = ""
    line = 1
    for block in blocks:
        *skipped, kept = block.decode().split("\n", max(0, skip + 1 - line))
        empty = 0 if text else len(kept) - len(kept.lstrip("\n"))
        text += kept[empty:]
        line += len(skipped) + empty
        if text.count("\n") >= HEAD_ROWS or len(text) > _HEAD_CHARACTERS:
            break
    return text, line


class _Body:
    """The rows below the header."""

    def __init__(self, dialect: Dialect, layout: Layout, usual_fields: int) -> None:
        self._dialect = dialect
        self._notes = layout.notes
        self._width = len(layout.header)
        self._fields = max(usual_fields, self._width)  # more than the width where lines end in a separator
        self._short = LineCounter()
        self._overlong = LineCounter()
        self._multiline = LineCounter()
        self._empty = LineCounter()

    def batches(self, blocks: Iterator[Block], line: int) -> Iterator[Batch]:
        unclosed = ""
        for block, share, rows in stream_threads(self._split, blocks, _THREADS, ahead=1):
            spare = rows.columns[self._width :] if rows else []
            if rows and not unclosed and not any(extent(column.unique().to_pylist()) for column in spare):
                lines = rows.lines
                self._multiline.add(line + rows.starts[rows.breaks > 0])
                yield Batch(rows.columns[: self._width], line + rows.starts, share)
            else:
                text = unclosed + block.decode()
                records, unclosed = self._dialect.records(text, line)
                lines = text.count("\n") - unclosed.count("\n")
                yield Batch.of([record for record in records if self._fit(record)], self._width, share)
            line += lines
        if unclosed:
            raise UnclosedQuote(line)
        self._report()

    def _split(self, block: Block) -> tuple[bytes, float, Rows | None]:
        return *block, self._dialect.regular_rows(block[0], self._fields)

    def _fit(self, record: Record) -> bool:
        """Pad a short record and refuse a long one. False for an empty line."""
        cells = record.cells
        if len(cells) != self._width:
            filled = extent(cells)
            if filled > self._width:
                raise Refusal(
                    f"Line {record.line} has {filled} fields, but the table has "
                    f"{counted(self._width, 'column')}. "
                    f"A cell that holds the separator {self._dialect.separator!r} must be in quotes."
                )
            if not filled:
                if self._width == 1:
                    self._empty.add([record.line])
                return False
            if len(cells) < self._width:
                self._short.add([record.line])
                cells += [""] * (self._width - len(cells))
            elif len(cells) > self._fields:
                self._overlong.add([record.line])
        if "\n" in "".join(cells):
            self._multiline.add([record.line])
        return True

    def _report(self) -> None:
        for code, lines, text in (
            ("short-rows", self._short, "Too few fields on {}. The last columns count as missing there."),
            (
                "extra-fields",
                self._overlong,
                "Ignored extra empty fields on {}. Check that no cell there holds a separator.",
            ),
            ("multiline-cells", self._multiline, "A quoted cell runs over several lines, starting on {}."),
            ("blank-rows", self._empty, "Skipped the empty {}."),
        ):
            if lines.count:
                self._notes.append(Note(code, text.format(lines)))
