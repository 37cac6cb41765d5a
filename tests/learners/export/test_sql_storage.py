import os
import sqlite3
from contextlib import closing

import duckdb
import pytest
import sqlglot

from learners.export.dialects import DIALECTS
from learners.export.sql import sql_text
from tests.helpers.stored_cases import CASES, ZIPS

TYPES = {
    "float32": "REAL",
    "double": "DOUBLE PRECISION",
    "decimal": "DECIMAL(9, 2)",
    "integer": "INTEGER",
    "boolean": "BOOLEAN",
    "bit": "BIT",
    "text": "TEXT",
    "zoned": "TIMESTAMPTZ",
    "naive": "TIMESTAMP",
    "date": "DATE",
    "time": "TIME",
    "interval": "INTERVAL",
}


@pytest.fixture(scope="module", params=["duckdb", "postgresql"])
def engine(request):
    if request.param == "duckdb":
        database = duckdb.connect(config={"threads": 1})
    elif address := os.environ.get("SECATEUR_POSTGRES"):
        import psycopg

        database = psycopg.connect(address, autocommit=True)
    else:
        pytest.skip("SECATEUR_POSTGRES names no PostgreSQL server; .ci/postgres starts one")
    with database:
        yield request.param, database


def predictions(dialect, database, study, kind, cells):
    literals = ("NULL" if cell is None else f"'{cell}'" for cell in cells)
    rows = ", ".join(f"({place}, CAST({cell} AS {TYPES[kind]}))" for place, cell in enumerate(literals))
    database.execute("DROP TABLE IF EXISTS stored")
    database.execute(f"CREATE TEMPORARY TABLE stored AS SELECT * FROM (VALUES {rows}) AS v(place, x)")
    query = sql_text(study.model(), dialect, "stored", "prediction")
    return [row[-1] for row in sorted(database.execute(query).fetchall())]


@pytest.mark.parametrize("name", CASES)
def test_a_column_means_the_same_however_it_is_stored(engine, name):
    dialect, database = engine
    study, kind, answers = CASES[name]
    for zone in ("America/New_York", "Asia/Tokyo"):
        database.execute(f"SET TimeZone = '{zone}'")
        assert predictions(dialect, database, study(), kind, answers) == list(answers.values())


def test_nan_among_codes_is_a_gap(engine):
    assert predictions(*engine, ZIPS(), "double", ["NaN", "501"]) == ["g", "b"]


@pytest.mark.parametrize("name", ["32-bit file widened", "zoned", "zips as integers", "zips as text"])
def test_sqlite(name):
    study, kind, answers = CASES[name]
    cells = [float(cell) if kind == "double" else cell for cell in answers]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data (x {TYPES[kind]})")
        database.executemany("INSERT INTO data VALUES (?)", zip(cells))
        assert [row[-1] for row in database.execute(sql_text(study().model(), returns="prediction"))] == list(
            answers.values()
        )


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_reading_parses(dialect):
    language = {"sqlserver": "tsql", "postgresql": "postgres"}.get(dialect, dialect)
    for study in {case.study for case in CASES.values()}:
        assert len(sqlglot.parse(sql_text(study().model(), dialect), language)) == 1
