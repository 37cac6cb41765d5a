"""Running an export on the study's rows and on edge rows, and refusing it if it disagrees with the tree."""

import math
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from learners.data.columns.recoding import gap_values
from learners.data.formulas.deriving import fill_in
from learners.data.formulas.formula import raw_part
from learners.data.schema import EPOCH, Column, Kind
from learners.export.dialects import DIALECTS, SYNTAX
from learners.export.edges import edge_rows, formula_rows, spread
from learners.export.inputs import Labels, seconds_of
from learners.export.model import Model
from learners.export.sql import leaf_answers, sql_text, table_parts
from learners.export.written import as_written
from learners.support.arrays import Floats
from learners.support.errors import Refusal
from learners.support.progress import Progress
from learners.support.wording import counted
from learners.tree.routing import route

# Each bounds one cost to a few seconds, for the study's rows and again for the edge rows.
_MOST_ROWS = 100_000
_MOST_CELLS = 1_000_000
_MOST_WHENS = 5_000_000
_MOST_PYTHON_STEPS = 500_000
_LEAST_ROWS = 200
_WHENS_AT_ONCE = 1000  # SQLite's time to prepare a statement grows with the square of its literals
_ROWS_BETWEEN_REPORTS = 100
_SQL_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|(?P<clause>-- leaf .*|END AS leaf)|--.*""")

Rows = list[tuple[Any, ...]]
Form = Callable[[Model, Floats], tuple[Rows, Floats]]  # gives encoded rows as cells, and those encoded again


def check_python(model: Model, text: str, values: Floats | None, progress: Progress) -> str:
    """Run the Python export. Every row is given twice: as values, and as text that the reader reads too."""
    module: dict[str, Any] = {"__name__": "exported_tree"}
    exec(compile(text, "the Python export", "exec"), module)
    module["warnings"] = SimpleNamespace(warn=lambda *_, **__: None)  # they would be about made-up cells
    names = [column.name for column in raw_part(model.narrowed.schema)]

    def predict(row: tuple[Any, ...]) -> Any:
        try:
            return module["predict"](dict(zip(names, row, strict=True)))
        except ValueError as error:
            return error

    def run(rows: Rows) -> list[Any]:
        return [predict(row) for row in _watched(rows, len(rows), progress)]

    steps = sum(len(formula.steps) for formula in model.formulas.values())
    most = _MOST_PYTHON_STEPS // (int(model.tree.depth.max()) + 1 + steps)
    what = "the exported Python, with values and with text,"
    return _compare(model, values, most, run, model.answer, what, progress, (as_cells, as_written))


def check_sql(
    model: Model, text: str, values: Floats | None, progress: Progress, dialect: str, table: str, returns: str
) -> str:
    """Run the SQL export in SQLite. For another dialect, run the same conditions written for SQLite."""
    what = "the exported SQL"
    caveat = ""
    schema = model.narrowed.schema
    if dialect != "sqlite":
        what = "the same conditions, written for SQLite,"
        caveat = f" The {DIALECTS[dialect].label} text itself was not run."
        schema = _with_distinct_names(schema)
        table = "data"
        text = sql_text(replace(model.narrowed, schema=schema), returns=returns)
    schema = raw_part(schema)
    progress(0)
    queries = _in_parts(text)
    what += f" in SQLite {sqlite3.sqlite_version}"
    if len(queries) > 1:
        what += f", {_WHENS_AT_ONCE:,} WHENs at a time,"

    @cache
    def expect(leaf: int) -> tuple[Any, ...]:
        return tuple(leaf_answers(model, leaf, returns).values())

    def run(rows: Rows) -> list[Any]:
        answers: list[Any] = [(None,)] * len(rows)
        with closing(sqlite3.connect(":memory:", cached_statements=0)) as database:
            _fill(database, table, [column.name for column in schema], rows)
            found = (row[max(len(schema), 1) :] for query in queries for row in database.execute(query))
            for place, added in enumerate(_watched(found, len(rows) * len(queries), progress)):
                if answers[place % len(rows)][0] is None:  # the first WHEN to be met wins
                    answers[place % len(rows)] = added
        return answers

    most = _MOST_WHENS // model.tree.leaves
    try:
        return _compare(model, values, most, run, expect, what, progress, (as_cells,)) + caveat
    except sqlite3.Error as error:
        raise Refusal(f"The SQL was not exported, because SQLite could not run it: {error}.") from None


def _in_parts(text: str) -> list[str]:
    """The query, or for a large tree several queries that share out its leaves' WHEN clauses."""
    clauses = [token.start() for token in _SQL_TOKEN.finditer(text) if token["clause"]]
    if len(clauses) < 2:
        return [text]
    cuts = [*clauses[:-1:_WHENS_AT_ONCE], clauses[-1]]
    return [text[: cuts[0]] + text[start:end] + text[cuts[-1] :] for start, end in pairwise(cuts)]


def _fill(database: sqlite3.Connection, table: str, names: list[str], rows: Rows) -> None:
    quoted = SYNTAX["sqlite"].name
    *owners, _ = parts = table_parts(table)
    if owners and owners[0].lower() not in ("main", "temp"):
        database.execute(f"ATTACH ':memory:' AS {quoted(owners[0])}")
    source = ".".join(map(quoted, parts))
    columns = names or ["unused"]
    database.execute(f"CREATE TABLE {source} ({', '.join(map(quoted, columns))})")
    insert = f"INSERT INTO {source} VALUES ({', '.join('?' * len(columns))})"
    database.executemany(insert, (row or (None,) for row in rows))


def _watched(items: Iterable[Any], total: int, progress: Progress) -> Iterator[Any]:
    for done, item in enumerate(items):
        if done % _ROWS_BETWEEN_REPORTS == 0:
            progress(done / total)
        yield item


def _with_distinct_names(schema: tuple[Column, ...]) -> tuple[Column, ...]:
    """The columns, numbered if two names differ only in case, which SQLite ignores."""
    if len({column.name.lower() for column in schema}) == len(schema) or schema != raw_part(schema):
        return schema
    return tuple(replace(column, name=f"{index} {column.name}") for index, column in enumerate(schema))


def _compare(
    model: Model,
    values: Floats | None,
    most: int,
    run: Callable[[Rows], list[Any]],
    expect: Callable[[int], Any],
    what: str,
    progress: Progress,
    forms: tuple[Form, ...],
) -> str:
    """Say how many rows get what is expected of their leaf in each of the forms. Refuse unless all do."""
    narrow = model.narrowed
    most = max(min(most, _MOST_ROWS, _MOST_CELLS // (len(narrow.schema) + 1)), _LEAST_ROWS)
    progress(0)
    block, edges = edge_rows(narrow, most)
    progress(0)
    own = block[:, :0]
    if values is not None:
        own = values[np.ix_(np.array(model.needed, np.int64), spread(values.shape[1], most))]
    probes = formula_rows(narrow, own if own.size else block, most)
    sources = _some(block.shape[1] + probes.shape[1], edges + probes.shape[1], "edge row")
    if values is not None:
        sources = f"{_some(own.shape[1], values.shape[1], 'study row')} and {sources}"
    block = np.hstack([own, block, probes])

    raw = replace(narrow, schema=raw_part(narrow.schema))  # an export is given no derived column
    cells: Rows = []
    expected: list[Any] = []
    for form in forms:
        encoded = block.copy()
        formed, encoded[: len(raw.schema)] = form(raw, block[: len(raw.schema)])
        fill_in(narrow.formulas, encoded)
        cells += formed
        expected += map(expect, route(narrow.tree, encoded).tolist())
    count = block.shape[1]
    trials = zip(cells, run(cells), expected, strict=True)
    wrong = {place % count: trial for place, trial in enumerate(trials) if trial[1] != trial[2]}
    outcome = f"{count - len(wrong):,} of {count:,} rows agree"
    if wrong:
        row, given, right = next(iter(wrong.values()))
        raise Refusal(
            f"Nothing was exported, because only {outcome}. Ran {what} on {sources}. "
            f"For {_shown(raw, row)} it gives {given!r}, and the tree {right!r}."
        )
    return f"{outcome}. Ran {what} on {sources}."


def _some(used: int, total: int, noun: str) -> str:
    return counted(total, noun) if used == total else f"{used:,} drawn from {counted(total, noun)}"


def _shown(model: Model, row: tuple[Any, ...]) -> str:
    cells = zip(model.schema, row, strict=True)
    known = [f"{column.name} = {cell!r}" for column, cell in cells if cell is not None]
    return ", ".join(known) or "a row of gaps"


def as_cells(model: Model, block: Floats) -> tuple[Rows, Floats]:
    """Encoded rows as a user's program would hold them, and those rows encoded again."""
    encoded = block.copy()
    columns = []
    for column, values in zip(model.schema, encoded, strict=True):
        cells: list[Any] = [None if math.isnan(value) else value for value in values.tolist()]
        if column.kind is Kind.CATEGORICAL:
            labels = [*column.levels, _new_label(column)]  # an unseen category's code is -1
            columns.append([None if code is None else labels[int(code)] for code in cells])
            gaps = Labels(column, model.options).gaps  # which a category that the tree tests may have joined
            values[np.isin(values, [code for code, label in enumerate(labels) if label in gaps])] = np.nan
            continue
        if column.kind is Kind.DATE:
            moments = [None if cell is None else EPOCH + timedelta(seconds=cell) for cell in cells]
            values[:] = [math.nan if moment is None else seconds_of(moment) for moment in moments]
            cells = [moment and moment.isoformat(" ") for moment in moments]
        values[np.isin(values, gap_values(column, model.options))] = np.nan
        columns.append(cells)
    return list(zip(*columns, strict=True)) or [()] * block.shape[1], encoded


def _new_label(column: Column) -> str:
    label = "(a new category)"
    known = {level.lower() for level in column.levels}
    while label in known:
        label += "?"
    return label
