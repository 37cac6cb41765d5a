"""Weka's ARFF, dense or sparse. (SciPy's reader knows neither strings, sparse rows nor non-ASCII text.)"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from learners.data.files.table import Batch, Record, Table, check_width
from learners.data.pointing import quoted
from learners.data.schema import Kind
from learners.errors import Refusal

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,%]*+)\s*+(,|%.*|$)""")
_SPARSE_VALUE = re.compile(rf"""(\d+)\s+({_QUOTED}|[^,\s]+)""")
_START = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*+@relation\s", re.IGNORECASE)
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
    values, position = [], 0
    while found := _VALUE.match(text, position):
        values.append(_unquote(found[1].strip()))
        if found[2] != ",":
            return values
        position = found.end()
    raise Refusal(f"Line {line} has a quote that is not closed at the end of its value.")


def _row(text: str, line: int, zeros: list[str]) -> Record:
    """`zeros` is what a sparse row leaves unsaid."""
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


def read_arff(blocks: Iterator[bytes], share: Callable[[], float]) -> Table:
    every_line = enumerate((text.strip() for block in blocks for text in block[:-1].decode().split("\n")), 1)
    lines = ((line, text) for line, text in every_line if text and not text.startswith("%"))
    table = Table([], iter(()), [], is_typed_by_people=False)
    zeros: list[str] = []
    for line, text in islice(lines, 1, None):
        if text.lower().startswith("@data"):
            break
        attribute = _ATTRIBUTE.fullmatch(text)
        if attribute is None or attribute[2].lower().startswith("relational"):
            raise Refusal(f"Line {line} is not an ARFF attribute that a table can hold: {quoted(text)}.")
        if attribute[2].startswith("{"):
            table.declared[len(zeros)] = Kind.CATEGORICAL
            zeros.append(_values(attribute[2][1:].rpartition("}")[0], line)[0])
        elif attribute[2].lower().startswith(_NUMERIC):
            table.declared[len(zeros)] = Kind.NUMERIC
            table.stored_as_numbers.add(len(zeros))
            zeros.append("0")
        else:
            zeros.append("")
        table.header.append(_unquote(attribute[1]))
        check_width(len(zeros))
    if not zeros:
        raise Refusal("The ARFF file declares no attributes.")

    def batches() -> Iterator[Batch]:
        while records := [
            _row(text, line, zeros) for line, text in islice(lines, _BATCH_CELLS // len(zeros))
        ]:
            yield Batch.of(records, len(zeros), share())

    table.batches = batches()
    return table
