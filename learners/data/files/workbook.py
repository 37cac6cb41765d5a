"""Spreadsheets: .xlsx, and through the same library .xls, .xlsb and .ods."""

import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from learners.data.files.layout import HEAD_ROWS, find_layout
from learners.data.files.number_formats import as_shown, formats_by_row
from learners.data.files.streams import check_unpacked
from learners.data.files.table import Batch, Described, Record, Table, check_width
from learners.data.limits import MAX_WORKBOOK_BYTES
from learners.data.options import ReadOptions
from learners.data.quoting import quoted, quoted_list
from learners.data.refusals import NeedsOption
from learners.data.schema import show_number
from learners.support.errors import Refusal
from learners.support.notes import Note, Option

_BATCH_CELLS = 200_000
_FEWEST_CODE_DIGITS = 3  # the format 00 is as often an hour's or a month's


def _open(file: IO[bytes]) -> CalamineWorkbook:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            check_unpacked(sum(entry.file_size for entry in archive.infolist()), MAX_WORKBOOK_BYTES)
    file.seek(0)
    return CalamineWorkbook.from_filelike(file)


def _worksheets(book: CalamineWorkbook) -> list[str]:
    """Visible sheets first."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return [sheet.name for sheet in sheets]


def _damaged(error: CalamineError) -> Refusal:
    return Refusal(f"The workbook is damaged or protected by a password ({error}).")


def worksheet_names(file: IO[bytes]) -> list[str]:
    try:
        return _worksheets(_open(file))
    except CalamineError as error:
        raise _damaged(error) from None


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # by .ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _choose_sheet(file: IO[bytes], wanted: str | None) -> tuple[CalamineSheet, list[Note]]:
    book = _open(file)
    names = _worksheets(book)
    candidates = [name for name in names if wanted is None or name.casefold() == wanted.casefold()]
    if wanted is not None and not candidates:
        cause = f"The workbook has no sheet {quoted(wanted)}. Its sheets: {quoted_list(names)}."
        raise NeedsOption(cause, "Choose one with ", Option("sheet"), ".")
    sheet = None
    for name in candidates:  # the first that looks like a table, since a cover or a "Read me" may precede it
        candidate = _sheet(book, name)
        is_table = candidate.width > 1 and candidate.height > 3
        if is_table or (sheet is None and candidate.height):
            sheet = candidate
        if is_table:
            break
    if sheet is None:
        raise Refusal("The workbook is empty." if wanted is None else f"The sheet {quoted(wanted)} is empty.")
    others = [name for name in names if name != sheet.name and wanted is None]
    text = f"Read the sheet {quoted(sheet.name)}, and not {quoted_list(others)}. To choose another, use "
    return sheet, [Note("sheet-chosen", text, Option("sheet"), ".")] if others else []


def _text(value: Any) -> str:
    if isinstance(value, float):
        return show_number(value)
    return str(value).upper() if isinstance(value, bool) else str(value)


def _merged_down(sheet: CalamineSheet) -> dict[int, list[int]]:
    """By row number, the columns that continue the cell above. A merged cell stores its value only once."""
    merged = defaultdict(list)
    first_row, left = sheet.start or (0, 0)
    last_row, right = sheet.end or (0, 0)
    with suppress(MergedCellsNotSupported):  # by .ods
        for (top, column), (bottom, end) in sheet.merged_cell_ranges:
            if column == end and left <= column <= right and top >= first_row:
                for row in range(top + 1, min(bottom, last_row) + 1):
                    merged[row + 1].append(column - left)
    return merged


def read_workbook(file: IO[bytes], options: ReadOptions, expected: Collection[str]) -> Table:
    try:
        sheet, notes = _choose_sheet(file, options.sheet)
    except CalamineError as error:
        raise _damaged(error) from None
    check_width(sheet.width)
    fractional: set[int] = set()
    merged = _merged_down(sheet)
    _, left = sheet.start or (0, 0)
    formats = formats_by_row(file, sheet.name, notes)
    padded: set[int] = set()

    def all_records() -> Iterator[Record]:
        above: list[str] = []
        for line, row in enumerate(sheet.iter_rows(), 1):
            fractional.update(
                column for column, value in enumerate(row) if type(value) is float and value % 1
            )
            cells = list(map(_text, row))
            for column, telling in next(formats).items():
                place = column - left
                number: Any = row[place] if 0 <= place < len(row) else None
                if type(number) in (float, int) and (shown := as_shown(number, telling)):
                    cells[place] = shown
                    if telling.count("0") >= _FEWEST_CODE_DIGITS:
                        padded.add(place)
            for column in merged.get(line, ()):
                cells[column] = above[column]
            if any(cells) or above:
                yield Record(line, above := cells)

    records = all_records()
    head = list(islice(records, (options.skip_rows or 0) + HEAD_ROWS))
    layout = find_layout(head, options, expected)
    # A sheet's cells cannot shift, so those beyond the header are simply columns without names.
    width = len(head[-1].cells)
    layout = replace(layout, header=layout.header + [""] * (width - len(layout.header)))
    if any(line > layout.first_line for line in merged):
        notes.append(Note("merged-cells", "A cell that is merged over several rows counts in each of them."))
    last_line = sheet.end[0] + 1 if sheet.end else 1

    def batches() -> Iterator[Batch]:
        data = (record for record in chain(head, records) if record.line >= layout.first_line)
        while some := list(islice(data, _BATCH_CELLS // width)):
            for place in padded:
                layout.described[place] = replace(layout.described.get(place, Described()), holds_codes=True)
            yield Batch.of(some, width, some[-1].line / last_line)

    notes += layout.notes
    return Table(
        layout.header,
        batches(),
        notes,
        declared=layout.declared,
        stored_as_numbers=fractional,
        described=layout.described,
    )
