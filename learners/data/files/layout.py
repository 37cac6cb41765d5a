"""Finding the table among the first rows of a file: titles above it, its header, a row of units."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from statistics import mode

from learners.data.cells import tidy_text
from learners.data.files.headers import (
    HEADER_WORD,
    MOST_TITLE_ROWS,
    ROLE,
    TYPES,
    Row,
    extra_header_rows,
    first_table_row,
    is_data,
    is_header,
    is_units_row,
    marked_header_rows,
)
from learners.data.files.table import Described, Record, check_width
from learners.data.names import name_key
from learners.data.options import ReadOptions
from learners.data.quoting import numbered, quoted, quoted_list
from learners.data.schema import Kind
from learners.support.errors import Refusal
from learners.support.notes import Note, Option

HEAD_ROWS = 200
_JUDGED_COLUMNS = 100


@dataclass(frozen=True)
class Layout:
    header: list[str]
    first_line: int  # nothing above this line is data
    notes: list[Note]
    declared: dict[int, Kind] = field(default_factory=dict)
    described: dict[int, Described] = field(default_factory=dict)


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    count = len(cells)
    while count and not tidy_text(cells[count - 1]):
        count -= 1
    return count


def find_layout(head: Sequence[Record], options: ReadOptions, expected: Collection[str] = ()) -> Layout:
    """Find the header and the first line of data. When scoring, the `expected` names mark the header."""
    records = [record for record in head if record.line > (options.skip_rows or 0) and extent(record.cells)]
    if not records:
        raise Refusal(
            "The file is empty." if not options.skip_rows else "Nothing is left below the skipped rows."
        )
    check_width(extent(records[0].cells))
    rows = [_judged_cells(record.cells) for record in records]
    top = _row_naming(expected, records)
    has_header = True
    if top is None:
        top = 0 if options.skip_rows is not None else first_table_row(rows, _lines_between(records))
        # The first row of a taller header can pass for names of groups above the table.
        if top and sum(map(bool, rows[top - 1])) > 1 and records[top].line == records[top - 1].line + 1:
            top -= bool((options.header_rows or 1) > 1 or marked_header_rows(rows[top - 1], rows[top:]))
        is_tall = options.header_rows or marked_header_rows(rows[top], rows[top + 1 :])
        has_header = bool(is_tall or is_header(rows[top], rows[top + 1 :]))
        has_header = has_header if options.header is None else options.header

    notes = []
    if top:
        above = numbered("line", (record.line for record in records[:top]), top)
        start = quoted(" ".join(filter(None, rows[0])))
        text = f"Skipped {above}, above the table, beginning {start}. To change that, use "
        notes.append(Note("titles-skipped", text, Option("skip_rows"), "."))
    first = records[top]
    width = _width(records[top:])
    check_width(width)
    if not has_header:
        if options.header is None:
            text = f"Line {first.line} looks like data, so the table is read as having no header. "
            advice = "If that line names the columns, use "
            notes.append(Note("no-header", text, advice, Option("header", True), "."))
        return Layout([""] * width, first.line, notes)
    if options.header_rows is None:
        extra = 0 if options.keep_rows else extra_header_rows(rows[top], rows[top + 1 :])
    else:
        # A row of bare separators counts as one of them.
        tall = [record for record in head if record.line > first.line and record.cells][
            : options.header_rows - 1
        ]
        extra = sum(extent(record.cells) > 0 for record in tall)
        if expected and extra and is_data(rows[top + 1], rows[top + 1 + extra :] or rows[top + 2 :]):
            extra = 0  # a file to be scored need not have the study's tall header
    if extra:
        return _tall_header(records[top:], extra, notes)
    if not options.keep_rows and len(rows) > top + 2 and is_units_row(rows[top + 1], rows[top + 2 :]):
        units = list(filter(None, rows[top + 1]))
        text = f"Line {records[top + 1].line} is left out as a row of units: {quoted_list(units)}. "
        notes.append(Note("units-row", text, "To keep it, use ", Option("keep_rows", True), "."))
        return Layout(first.cells[:width], records[top + 2].line, notes)
    first_line = records[top + 1].line if len(records) > top + 1 else first.line + 1
    return Layout(first.cells[:width], first_line, notes)


def _tall_header(records: Sequence[Record], extra: int, notes: list[Note]) -> Layout:
    """The layout of a table whose first record names the columns, and whose `extra` next describe them."""
    first, *more = records[: extra + 1]
    width = max(_width(records), min(len(first.cells), extent(more[0].cells)))
    header = first.cells[:width]
    declared: dict[int, Kind] = {}
    described = {}
    words = [set(map(tidy_text, row.cells)) for row in more]
    is_typed = bool(words[0] & {"continuous", "discrete", "c"}) or any(
        map(ROLE.fullmatch, set().union(*words[1:]))
    )
    question = ""
    for place, name in enumerate(header):
        cells = (" ".join(tidy_text(cell).split()) for row in more for cell in row.cells[place : place + 1])
        second, *others = [*cells, ""]
        question = tidy_text(name) or question
        if is_typed:
            kind = Kind.CATEGORICAL if " " in second else TYPES.get(second)
            kind = Kind.IDENTIFIER if {"meta", "ignore", "m", "i"} & set(others) else kind
            declared |= {place: kind} if kind else {}
        elif second and not tidy_text(name):  # a further option of the question to its left
            header[place] = f"{question}: {second}" if question else second
        elif second not in ("", question) and not HEADER_WORD.fullmatch(second):
            is_option = place + 1 < width and not tidy_text(header[place + 1])
            described[place] = Described(f"{question}: {second}" if is_option else second)
    lines = numbered("line", (record.line for record in more), len(more))
    start = quoted(next(filter(None, map(tidy_text, more[0].cells))))
    text = f"The header also takes in {lines}, beginning {start}. To change that, use "
    notes.append(Note("header-rows", text, Option("header_rows", 1), "."))
    last = more[-1]
    after = last.line + "".join(last.cells).count("\n") + 1
    return Layout(
        header, records[extra + 1].line if len(records) > extra + 1 else after, notes, declared, described
    )


def _lines_between(records: Sequence[Record]) -> list[int]:
    """Line numbers as if no cell ran over several lines, so that only a blank line leaves a gap in them."""
    within = accumulate(("".join(record.cells).count("\n") for record in records), initial=0)
    return [record.line - extra for record, extra in zip(records, within, strict=False)]


def _width(records: Sequence[Record]) -> int:
    """The table's width. Unnamed last columns count if rows fill them, but not for one shifted row."""
    fields = mode(len(record.cells) for record in records[1:] or records)
    filled = [extent(record.cells) for record in records[1:] if len(record.cells) <= fields]
    return min(len(records[0].cells), max(extent(records[0].cells), *filled, 0))


def _judged_cells(cells: Sequence[str]) -> Row:
    """The tidy cells by which a row is judged: all of them, or both ends of a very wide row."""
    half = _JUDGED_COLUMNS // 2
    judged = cells if len(cells) <= 2 * half else [*cells[:half], *cells[-half:]]
    return list(map(tidy_text, judged))


def _row_naming(expected: Collection[str], records: Sequence[Record]) -> int | None:
    keys = set(map(name_key, expected))
    naming = (
        row
        for row, record in enumerate(records[:MOST_TITLE_ROWS])
        if keys <= set(map(name_key, record.cells))
    )
    return next(naming, None) if keys else None
