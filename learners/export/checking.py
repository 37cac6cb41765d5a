"""Running an export on the study's rows and on edge rows, and refusing it if it disagrees with the tree."""

import math
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np

from learners.arrays import Floats
from learners.data.schema import EPOCH, Column, Kind
from learners.errors import Refusal
from learners.export.dialects import SYNTAX
from learners.export.edges import edge_rows, spread
from learners.export.formats import DIALECTS
from learners.export.inputs import gap_values, seconds_of
from learners.export.model import Model
from learners.export.sql import sql_text, table_parts
from learners.progress import Progress
from learners.tree.routing import route
from learners.wording import counted

# Each bounds one cost to a few seconds, for the study's rows and again for the edge rows.
_MOST_ROWS = 100_000
_MOST_CELLS = 1_000_000
_MOST_WHENS = 8_000_000
_MOST_PYTHON_STEPS = 1_500_000
_LEAST_ROWS = 200
_BATCHES = 20

Rows = list[tuple[Any, ...]]


def check_python(model: Model, text: str, values: Floats | None, progress: Progress) -> str:
    module: dict[str, Any] = {"__name__": "exported_tree"}
    exec(compile(text, "the Python export", "exec"), module)
    names = [column.name for column in model.narrowed.schema]

    def run(rows: Rows) -> Iterable[Any]:
        return (module["predict"](dict(zip(names, row, strict=True))) for row in rows)

    most = _MOST_PYTHON_STEPS // (int(model.tree.depth.max()) + 1)
    return _compare(model, values, most, run, "the exported Python", progress)


def check_sql(
    model: Model, text: str, dialect: str, table: str, values: Floats | None, progress: Progress
) -> str:
    """Only SQLite is at hand, so for another dialect this runs the same conditions in SQLite's."""
    what, caveat, schema = f"the exported SQL in SQLite {sqlite3.sqlite_version}", "", model.narrowed.schema
    if dialect != "sqlite":
        what = f"the same conditions, written for SQLite, in SQLite {sqlite3.sqlite_version}"
        caveat = f" The {DIALECTS[dialect].label} text itself was not run."
        schema, table = _with_distinct_names(schema), "data"
        text = sql_text(replace(model.narrowed, schema=schema))
    quoted = SYNTAX["sqlite"].name
    *owners, _ = parts = table_parts(table)
    source = ".".join(map(quoted, parts))
    columns = [quoted(column.name) for column in schema] or ["unused"]

    def run(rows: Rows) -> Iterable[Any]:
        database.execute(f"DELETE FROM {source}")
        insert = f"INSERT INTO {source} VALUES ({', '.join('?' * len(columns))})"
        database.executemany(insert, (row or (None,) for row in rows))
        return [row[-1] for row in database.execute(text)]

    try:
        with closing(sqlite3.connect(":memory:")) as database:
            if owners and owners[0].lower() not in ("main", "temp"):
                database.execute(f"ATTACH ':memory:' AS {quoted(owners[0])}")
            database.execute(f"CREATE TABLE {source} ({', '.join(columns)})")
            return _compare(model, values, _MOST_WHENS // model.tree.leaves, run, what, progress) + caveat
    except sqlite3.Error as error:
        raise Refusal(f"The SQL was not exported, because SQLite could not run it: {error}.") from None


def _with_distinct_names(schema: tuple[Column, ...]) -> tuple[Column, ...]:
    """SQLite ignores the case of names, which some engines do not."""
    if len({column.name.lower() for column in schema}) == len(schema):
        return schema
    return tuple(replace(column, name=f"{index} {column.name}") for index, column in enumerate(schema))


def _compare(
    model: Model,
    values: Floats | None,
    most: int,
    run: Callable[[Rows], Iterable[Any]],
    what: str,
    progress: Progress,
) -> str:
    narrow = model.narrowed
    most = max(min(most, _MOST_ROWS, _MOST_CELLS // (len(narrow.schema) + 1)), _LEAST_ROWS)
    block, edges = edge_rows(narrow, most)
    sources = _some(block.shape[1], edges, "edge row")
    if values is not None:
        rows = spread(values.shape[1], most)
        block = np.hstack([values[np.ix_(np.array(model.tested, np.int64), rows)], block])
        sources = f"{_some(len(rows), values.shape[1], 'study row')} and {sources}"
    total, wrong, example = block.shape[1], 0, ""
    step = max(total // _BATCHES, _LEAST_ROWS)
    for start in range(0, total, step):
        progress(start / total)
        cells, encoded = as_cells(narrow, block[:, start : start + step])
        for row, leaf, given in zip(cells, route(narrow.tree, encoded).tolist(), run(cells), strict=True):
            if given != narrow.answer(leaf):
                wrong += 1
                example = example or f"{_shown(narrow, row)} it gives {given!r}, not {narrow.answer(leaf)!r}"
    outcome = f"{total - wrong:,} of {total:,} rows agree"
    if wrong:
        raise Refusal(f"Nothing was exported, because only {outcome} on running {what}. For {example}.")
    progress(1)
    return f"{outcome}. Ran {what} on {sources}."


def _some(used: int, total: int, noun: str) -> str:
    return counted(total, noun) if used == total else f"{used:,} drawn from {counted(total, noun)}"


def _shown(model: Model, row: tuple[Any, ...]) -> str:
    known = [f"{column.name} = {cell!r}" for column, cell in zip(model.schema, row) if cell is not None]  # noqa: B905
    return ", ".join(known) or "a row of gaps"


def as_cells(model: Model, block: Floats) -> tuple[Rows, Floats]:
    """Encoded rows as a user's program would hold them, and those rows encoded again."""
    encoded, columns = block.copy(), []
    for column, values in zip(model.schema, encoded, strict=True):
        cells: list[Any] = [None if math.isnan(value) else value for value in values.tolist()]
        if column.kind is Kind.CATEGORICAL:
            labels = [*column.levels, _new_label(column)]  # an unseen category's code is -1
            columns.append([None if code is None else labels[int(code)] for code in cells])
            continue
        if column.kind is Kind.DATE:
            moments = [None if cell is None else EPOCH + timedelta(seconds=cell) for cell in cells]
            values[:] = [math.nan if moment is None else seconds_of(moment) for moment in moments]
            cells = [moment and moment.isoformat(" ") for moment in moments]
        values[np.isin(values, gap_values(column, model.options))] = np.nan
        columns.append(cells)
    return list(zip(*columns, strict=True)) or [()] * block.shape[1], encoded


def _new_label(column: Column) -> str:
    label, known = "(a new category)", {level.lower() for level in column.levels}
    while label in known:
        label += "?"
    return label
