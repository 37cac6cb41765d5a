"""Splitting delimited text into cells, without ever losing a row to a stray quote."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from learners.data.cells import Cells, count_lines, matches_whole, to_bytes, to_numpy
from learners.data.columns.cell_types import CellType, cell_type
from learners.data.files.layout import HEAD_ROWS
from learners.data.files.table import Record
from learners.data.limits import MAX_CELL_CHARACTERS
from learners.data.options import SEPARATORS
from learners.data.refusals import NeedsOption
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.notes import Option


class UnclosedQuote(NeedsOption):
    def __init__(self, line: int) -> None:
        cause = f"Line {line} has a quote that is not closed at the end of its cell."
        advice = "Correct the line or, if quotes are ordinary characters in this file, use "
        super().__init__(cause, advice, Option("quotes", False), ".")


def long_cell(line: int) -> Refusal:
    return Refusal(f"Line {line} has a cell longer than the limit of {MAX_CELL_CHARACTERS:,} characters.")


@dataclass(frozen=True)
class Rows:
    columns: list[Cells]
    starts: Ints  # each row's first line, counted from the block's
    breaks: Ints  # the line breaks inside each row's cells
    lines: int


@dataclass(frozen=True)
class Dialect:
    separator: str
    quotes: bool = True
    quote: str = '"'

    def quoted_as(self, text: str) -> "Dialect":
        """The dialect with single quotes, if those and no others enclose cells in these whole lines."""
        if not self.quotes or "'" not in text or re.search(f'(?:^|{self._mark}) *"', text, re.MULTILINE):
            return self
        single = replace(self, quote="'")
        enclosed = re.findall(rf"(?:^|{self._mark}) *('.*?')(?= *(?:{self._mark}|$))", text, re.MULTILINE)
        # One title in quotes among many cells is that cell's own text.
        if len(enclosed) < text.count("\n") / 10 and not any(self.separator in cell for cell in enclosed):
            return self
        with suppress(Refusal):
            records, unclosed = single.records(text, 1)
            if enclosed and not unclosed and len(records) == text.count("\n"):
                return single
        return self

    @property
    def _mark(self) -> str:
        return f"\\x{ord(self.separator):02x}"

    def reader(self, lines: list[str], text: str) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            skipinitialspace=self.separator == " " or self._is_padded(text),
        )

    def _is_padded(self, text: str) -> bool:
        return (
            f" {self.quote}" in text
            and re.search(f"(?:^|{self._mark}) +{self.quote}", text, re.MULTILINE) is not None
        )

    def records(self, text: str, first_line: int, limit: int | None = None) -> tuple[list[Record], str]:
        """The records in whole lines of text, and the rest of the text from where a quote is still open."""
        padding = "" if self.separator == " " else " *+"
        quote = self.quote
        # Atomic groups, because Python before 3.11.5 mismatches a group with a possessive quantifier.
        opened = f" *+{quote}(?>(?:[^{quote}]++|{quote}{quote})*)"
        cell = rf"(?:{opened}{quote}{padding}|(?! *{quote})[^{self._mark}\n]*+)"
        complete = re.compile(rf"(?>(?:{cell}{self._mark})*){cell}\n")
        still_open = re.compile(rf"(?>(?:{cell}{self._mark})*){opened}")
        lines = io.StringIO(text, newline="\n").readlines()
        reader = self.reader(lines, text)
        records: list[Record] = []
        done = 0
        try:
            for cells in islice(reader, limit):
                if self.quotes and quote in lines[done]:
                    # csv reads on to the next quote, wherever that is, so check what it has swallowed.
                    written = "".join(lines[done : reader.line_num])
                    if not complete.fullmatch(written):
                        if still_open.fullmatch(written):
                            return records, written
                        raise UnclosedQuote(first_line + done)
                records.append(Record(first_line + done, cells))
                done = reader.line_num
        except csv.Error:  # a cell has outgrown csv's own limit, which is a little above ours
            line = first_line + done
            raise (UnclosedQuote(line) if reader.line_num > done + 1 else long_cell(line)) from None
        return records, ""

    def regular_rows(self, data: bytes, fields: int) -> Rows | None:
        """Split a block with Arrow, or return None unless every record has `fields` cells and tidy quotes."""
        is_quoted = self.quotes and self.quote.encode() in data
        if self.separator == " " or (is_quoted and not self._has_tidy_quotes(data)):
            return None
        names = [str(field) for field in range(fields)]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.quote if is_quoted else False,
                    newlines_in_values=is_quoted,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        if fields == 1 and table.num_rows != count_lines(data):  # the empty lines need a note
            return None
        columns = [one.chunk(0) if one.num_chunks == 1 else one.combine_chunks() for one in table.columns]
        return _locate(columns, data)

    def _has_tidy_quotes(self, data: bytes) -> bool:
        quote = self.quote
        enclosed = f"{quote}(?:[^{quote}]|{quote}{quote})*{quote}"
        cell = rf"(?:{enclosed}| *(?:[^{quote} {self._mark}\n][^{self._mark}\n]*)?)"
        return matches_whole(data, rf"(?:{cell}[{self._mark}\n])*")


def _locate(columns: list[Cells], data: bytes) -> Rows | None:
    """Find each row's line, which Arrow does not tell."""
    rows = len(columns[0])
    lines = count_lines(data)
    breaks = np.zeros(rows, np.int64)
    if rows == lines:
        return Rows(columns, np.arange(rows), breaks, lines)
    for column in columns:
        if (to_bytes(column)[1] == ord("\n")).any():
            breaks += to_numpy(pc.count_substring(column, "\n"), np.int32)
    if rows + breaks.sum() == lines:
        return Rows(columns, np.arange(rows) + np.cumsum(breaks) - breaks, breaks, lines)
    if breaks.any():  # and empty lines as well
        return None
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return Rows(columns, np.flatnonzero(np.diff(ends, prepend=-1) > 1), breaks, lines)


def cut_outside_quotes(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Move the lines of a cell that seems to be cut in two into the next block. This only helps the speed."""
    carried = b""
    for block in blocks:
        block = carried + block
        carried = b""
        if b'"' in block and np.count_nonzero(np.frombuffer(block, np.uint8) == ord('"')) % 2:
            cut = len(block)
            quotes = 0
            while quotes % 2 == 0 and cut > max(0, len(block) - MAX_CELL_CHARACTERS):
                end, cut = cut, block.rfind(b"\n", 0, cut - 1) + 1
                quotes += block.count(b'"', cut, end)
            if quotes % 2 and cut:
                block, carried = block[:cut], block[cut:]
        yield block
    yield carried


def find_separator(text: str, quotes: bool) -> str:
    """The separator that gives the most rows one width. Commas lose a tie, as they also occur in numbers.

    CleverCSV picks the same on ordinary files, but is slow to import and slow on a wide table.
    """
    lines = [line for line in text.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
    if len(lines) > 1 and "," not in lines[0] and all(_is_one_number(line) for line in lines[1:]):
        return ";"  # one column of numbers with commas in them

    def regularity(separator: str) -> float:
        if not any(separator in line for line in lines):
            return 0.0
        dialect = Dialect(separator, quotes)
        try:
            widths = Counter(map(len, dialect.reader([line + "\n" for line in lines], "\n".join(lines))))
        except csv.Error:
            widths = Counter(line.count(separator) + 1 for line in lines)
        commonest = max((count for width, count in widths.items() if width > 1), default=0)
        return commonest / max(1, widths.total())

    scores = {separator: regularity(separator) for separator in SEPARATORS.values()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0.25 or (lines and best in lines[0]) else ","


def _is_one_number(line: str) -> bool:
    return cell_type(line) in (CellType.NUMBER, CellType.MISSING)
