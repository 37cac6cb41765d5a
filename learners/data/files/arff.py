"""Weka's ARFF, dense or sparse. (SciPy's reader knows neither strings, sparse rows nor non-ASCII text.)"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from learners.data.cells import count_lines, emptied, matches_whole
from learners.data.files.records import Dialect, Rows
from learners.data.files.table import Batch, Record, Table, check_width
from learners.data.limits import MAX_COLUMNS
from learners.data.quoting import quoted
from learners.data.schema import Kind
from learners.support.errors import Refusal
from learners.support.threads import stream_threads

_QUOTED = r"""'(?>(?:[^'\\]++|\\.)*)'|"(?>(?:[^"\\]++|\\.)*)\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,%]*+)\s*+(,|%.*|$)""")
_SPARSE_VALUE = re.compile(rf"""(\d+)\s+({_QUOTED}|[^,\s]+)""")
_START = re.compile(rb"(?>(?:\s*+%[^\n]*+)*)\s*+@relation\s", re.IGNORECASE)
_PLAIN_ROWS = r"""(?:(?:'[^'"\\\n]*'|[^'"%{,\pZ\pC]+(?: +[^'"%,\pZ\pC]+)*)?[,\n])*"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")
_BATCH_CELLS = 200_000


def is_arff(text: bytes) -> bool:
    return _START.match(text) is not None


def _unquote(token: str) -> str:
    if token[:1] in ("'", '"'):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return "" if token == "?" else token


def _values(text: str, line: int) -> list[str]:
    values = []
    position = 0
    while found := _VALUE.match(text, position):
        values.append(_unquote(found[1].strip()))
        if found[2] != ",":
            return values
        position = found.end()
    raise Refusal(f"Line {line} has a quote that is not closed at the end of its value.")


def _row(text: str, line: int, zeros: list[str]) -> Record:
    """Parse a dense or sparse row. `zeros` holds the values that a sparse row omits."""
    if text.startswith("{"):
        cells = zeros.copy()
        for index, token in _SPARSE_VALUE.findall(text[1:].rpartition("}")[0]):
            if int(index) >= len(cells):
                raise Refusal(f"Line {line} gives a value for attribute {index}, which is not declared.")
            cells[int(index)] = _unquote(token)
    else:
        cells = _values(text, line)
    if len(cells) != len(zeros):
        raise Refusal(f"Line {line} has {len(cells)} values, but {len(zeros)} attributes are declared.")
    return Record(line, cells)


def _lines(block: bytes, first: int) -> Iterator[tuple[int, str]]:
    """Each line that is neither empty nor a comment, with its number."""
    numbered = enumerate((text.strip() for text in block[:-1].decode().split("\n")), first)
    return ((line, text) for line, text in numbered if text and not text.startswith("%"))


def _head(blocks: Iterator[bytes]) -> tuple[list[tuple[int, str]], bytes, int]:
    """The lines above @data, the rest of the block that has it, and the number of the line after it."""
    head: list[tuple[int, str]] = []
    first = 1
    for block in blocks:
        for line, text in _lines(block, first):
            if text.lower().startswith("@data"):
                return head, block.split(b"\n", line + 1 - first)[-1], line + 1
            head.append((line, text))
        if len(head) > MAX_COLUMNS + 1:  # and so will be refused
            break
        first += count_lines(block)
    return head, b"", first


def _declare(table: Table, line: int, text: str) -> str:
    """Add an attribute to the table, and return its value in a sparse row that leaves it unsaid."""
    attribute = _ATTRIBUTE.fullmatch(text)
    if attribute is None or attribute[2].lower().startswith("relational"):
        raise Refusal(f"Line {line} is not an ARFF attribute that a table can hold: {quoted(text)}.")
    index = len(table.header)
    table.header.append(_unquote(attribute[1]))
    if attribute[2].startswith("{"):
        table.declared[index] = Kind.CATEGORICAL
        return _values(attribute[2][1:].rpartition("}")[0], line)[0]
    if attribute[2].lower().startswith(_NUMERIC):
        table.declared[index] = Kind.NUMERIC
        table.stored_as_numbers.add(index)
        return "0"
    return ""


def _as_csv(block: bytes, width: int) -> Rows | None:
    """Parse dense rows with Arrow, or return None if they have comments or escapes."""
    block = block if b"'" in block else block.replace(b", ", b",")
    if b"'?'" in block or not matches_whole(block, _PLAIN_ROWS):
        return None
    rows = Dialect(",").regular_rows(block.replace(b"'", b'"'), width)
    return rows and replace(rows, columns=[emptied(cells, ["?"]) for cells in rows.columns])


def _batches(
    blocks: Iterator[bytes], first: int, zeros: list[str], share: Callable[[], float]
) -> Iterator[Batch]:
    width = len(zeros)
    for block, done, rows in stream_threads(
        lambda item: (*item, _as_csv(item[0], width)), ((block, share()) for block in blocks if block), 2, 1
    ):
        if rows:
            yield Batch(rows.columns, first + rows.starts, done)
        else:
            lines = _lines(block, first)
            while records := [_row(text, line, zeros) for line, text in islice(lines, _BATCH_CELLS // width)]:
                yield Batch.of(records, width, done)
        first += count_lines(block)


def read_arff(blocks: Iterator[bytes], share: Callable[[], float]) -> Table:
    head, rest, first = _head(blocks)
    table = Table([], iter(()), [], may_have_non_data_rows=False)
    zeros = [_declare(table, line, text) for line, text in head[1:]]
    check_width(len(zeros))
    if not zeros:
        raise Refusal("The ARFF file declares no attributes.")
    table.batches = _batches(chain([rest], blocks), first, zeros, share)
    return table
