import csv
import math
import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import duckdb
import pyarrow as pa
import pytest
import sqlglot
from sqlglot import exp

from learners import Refusal
from learners.data.schema import Kind
from learners.export.dialects import DIALECTS
from learners.export.formats import export
from learners.export.sql import sql_text
from tests.helpers import models
from tests.helpers.tables import SAMPLES

TYPES = {Kind.NUMERIC: "DOUBLE PRECISION", Kind.CATEGORICAL: "TEXT", Kind.DATE: "TIMESTAMP"}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def definition(trial, types):
    types = TYPES | types
    return ", ".join(["row_id INTEGER", *(f"{quoted(c.name)} {types[c.kind]}" for c in trial.columns)])


def numbered(trial):
    return [(place, *row) for place, row in enumerate(trial.rows)]


def every_column(cursor):
    return [column[0] for column in cursor.description], sorted(cursor.fetchall(), key=lambda row: row[0])


def answers(cursor):
    return [row[-1] for row in every_column(cursor)[1]]


def run_sqlite(trial, types=None, returns="prediction", read=answers):
    types = {Kind.CATEGORICAL: "TEXT COLLATE NOCASE"} | (types or {})
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({definition(trial, types)})")
        database.executemany(f"INSERT INTO data VALUES (?{', ?' * len(trial.columns)})", numbered(trial))
        return read(database.execute(sql_text(trial.model, "sqlite", returns=returns)))


@pytest.fixture(scope="module")
def run_duckdb():
    def run(trial, types=None, returns="prediction", read=answers):
        types = {Kind.CATEGORICAL: "TEXT COLLATE NOCASE.NOACCENT"} | (types or {})
        database.execute(f"CREATE OR REPLACE TABLE data ({definition(trial, types)})")
        columns = zip(*numbered(trial), strict=True)
        database.from_arrow(pa.table({str(at): list(cells) for at, cells in enumerate(columns)})).insert_into(
            "data"
        )
        return read(database.execute(sql_text(trial.model, "duckdb", returns=returns)))

    with duckdb.connect(config={"threads": 1}) as database:
        yield run


@pytest.fixture(scope="module")
def run_postgresql():
    if not os.environ.get("SECATEUR_POSTGRES"):
        pytest.skip("SECATEUR_POSTGRES names no PostgreSQL server; .ci/postgres starts one")
    import psycopg

    def run(trial, types=None, returns="prediction", read=answers):
        types = {Kind.CATEGORICAL: "TEXT COLLATE pg_temp.caseless"} | (types or {})
        with database.transaction(force_rollback=True):
            database.execute(f"CREATE TEMPORARY TABLE data ({definition(trial, types)})")
            with database.cursor().copy("COPY data FROM STDIN") as copy:
                for row in numbered(trial):
                    copy.write_row(row)
            return read(database.execute(sql_text(trial.model, "postgresql", returns=returns)))

    with psycopg.connect(os.environ["SECATEUR_POSTGRES"], autocommit=True) as database:
        database.execute(
            "CREATE COLLATION pg_temp.caseless "
            "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )
        yield run


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def run(request):
    return run_sqlite if request.param == "sqlite" else request.getfixturevalue(f"run_{request.param}")


@pytest.mark.parametrize("name", models.NAMES)
def test_engines_agree_with_the_tree_under_a_collation_that_ignores_case(run, name):
    trial = models.trial(name)
    expected = [trial.answers, trial.leaves]
    if classes := trial.model.tree.target.classes:
        labels = [trial.model.event_label or answer for answer in trial.answers]
        expected.append([row[classes.index(label)] for row, label in zip(trial.shares, labels, strict=True)])
    _, rows = run(trial, returns="all", read=every_column)
    assert [row[1 + len(trial.columns) :] for row in rows] == list(zip(*expected, strict=True))


@pytest.mark.parametrize(
    ("returns", "added"), [("all", ["prediction", "leaf_2", "probability"]), ("prediction", ["prediction"])]
)
def test_the_table_s_own_columns_come_back_untouched_with_no_others(run, returns, added):
    names = ["leaf", "clean", "leaf__clean"]
    rows = [(a, f" {b}", c, f"class {a}{b}{c}") for a in (1, 2) for b in "PQ" for c in (3, 4)] * 2
    model = models.study_of(models.quoted_table([*names, "y"], rows), "y").model()
    trial = models.Trial(model, None, model.narrowed.schema, [row[:3] for row in rows], None, None)
    header, found = run(trial, returns=returns, read=every_column)
    assert header == ["row_id", *names, *added]
    assert [row[1:5] for row in found] == rows


@pytest.mark.parametrize("count", [5, 70])
def test_codes_stored_as_numbers(run, count):
    codes = [f"{code:04}" for code in range(count)]
    labels = ["abc"[code % 3] for code in range(count)]
    trial = models.trial_as_written(models.labelled("x", [*codes, ""], labels=[*labels, "b"]), codes)
    stored = replace(trial, rows=[*zip(range(count)), (None,)])
    assert run(stored, {Kind.CATEGORICAL: "INTEGER"}) == [*labels, "b"]
    assert run(trial) == labels


def test_the_probability_is_the_event_s_and_a_name_stays_in_its_comment(run):
    rows = [(1, "no")] * 3 + [(1, "yes")] + [(2, "no")] * 4
    study = models.study_of(models.quoted_table(["x", "y"], rows), "y", max_depth=0).split(
        0, "x", threshold=1.5
    )
    model = replace(study.model(), names={1: "it's\nWHEN 1 = 1 THEN 2 ${x} \\"})
    assert "-- leaf 1 “it's\\nWHEN 1 = 1 THEN 2 $ {x} \\”\n    WHEN" in sql_text(model)
    assert export(model, "sql").check
    trial = models.Trial(model, None, model.narrowed.schema, [(1,), (2,)], None, None)
    assert run(trial, returns="all", read=every_column)[1] == [(0, 1, "no", 1, 0.25), (1, 2, "no", 2, 0)]


def test_labels_are_matched_as_the_reader_matches_them(run):
    trial = models.respelled()
    assert len(set(trial.answers)) == 5
    assert run(trial) == trial.answers


def test_nan_and_a_declared_number_are_gaps(run):
    trial = replace(models.trial("declared gaps"), rows=[(math.nan,), (-999.0,), (-2000.0,), (math.inf,)])
    assert run(trial) == ["class 0", "class 0", "class 1", "class 3"]


@pytest.mark.parametrize("labels", [("no", "yes"), ("FALSE", "TRUE"), ("f", "t")])
def test_a_column_stored_as_booleans(run, labels):
    trial = models.trial_as_written(models.labelled("x", [*labels, ""]), labels)
    trial = replace(trial, rows=[(False,), (True,), (None,)])
    assert run(trial, {Kind.CATEGORICAL: "BOOLEAN"}) == ["class 0", "class 1", "class 2"]


def test_a_column_stored_as_days(run):
    trial = models.trial_as_written(
        models.labelled("x", ["2024-01-01", "2024-01-03", "2024-01-04"]), ["2024-01-01"]
    )
    trial = replace(trial, rows=[("2024-01-02",), ("2024-01-03",), ("2024-01-04",)])
    assert run(trial, {Kind.DATE: "DATE"}) == ["class 0", "class 1", "class 2"]


def test_sqlite_on_a_csv_imported_as_text():
    study = models.study_of(SAMPLES / "penguins.csv", "species")
    model = study.model()
    trial = models.trial_on(model, None, study.dataset.values[model.tested])
    with (SAMPLES / "penguins.csv").open(newline="") as file:
        rows = [
            tuple(row[column.name] or "NA" * (column.kind is Kind.NUMERIC) for column in trial.columns)
            for row in csv.DictReader(file)
        ]
    assert any("NA" in row for row in rows)
    assert run_sqlite(replace(trial, rows=rows), {Kind.NUMERIC: "TEXT"}) == trial.answers


def test_a_column_that_the_table_lacks_is_an_error_in_sqlite():
    trial = models.trial("gaps")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        run_sqlite(replace(trial, columns=(), rows=[()]))


def parsed(model, dialect, table="data"):
    (statement,) = sqlglot.parse(
        sql_text(model, dialect, table), {"sqlserver": "tsql", "postgresql": "postgres"}.get(dialect, dialect)
    )
    return statement


@pytest.mark.parametrize("dialect", ["mysql", "sqlserver", "bigquery", "snowflake", "spark"])
def test_other_dialects_parse_with_a_flat_when_for_each_leaf_that_reads_only_cleaned_columns(dialect):
    for name in models.NAMES:
        model = models.trial(name).model
        query = parsed(model, dialect)
        aliases = {alias.alias: alias.this for alias in query.find_all(exp.Alias)}
        assert ("prediction_2" if name == "named prediction" else "prediction") in aliases
        read = {column.name for column in query.find_all(exp.Column) if column.table == "t"} - {"*"}
        assert read == {column.name for column in model.narrowed.schema}
        if model.tested:
            rules = query.find(exp.Lateral) and list(query.find_all(exp.Lateral))[1].find(exp.Case)
            rules = rules or aliases["leaf__found"]
            assert len(rules.args["ifs"]) == model.tree.leaves
            assert list(rules.find_all(exp.Case)) == [rules]
            assert all(column.table != "t" for column in rules.find_all(exp.Column))


def text_of(literal):
    if isinstance(literal, exp.Add):
        return text_of(literal.left) + text_of(literal.right)
    if isinstance(literal, exp.Introducer):
        inner = literal.expression
        return bytes.fromhex(inner.name).decode() if isinstance(inner, exp.HexString) else inner.name
    return literal.name


@pytest.mark.parametrize("dialect", DIALECTS)
def test_text_parses_back_as_itself(dialect):
    model = models.trial("awkward text").model
    query = parsed(model, dialect)
    if dialect == "sqlite":
        literals = [row.expressions[1] for row in query.find(exp.Values).expressions]
    else:
        (mapping,) = (alias.this for alias in query.find_all(exp.Alias) if alias.alias == "prediction")
        literals = [when.args["true"] for when in mapping.args["ifs"]]
    assert sorted(map(text_of, literals)) == sorted(models.AWKWARD)


@pytest.mark.parametrize(
    ("dialect", "guard"),
    [
        ("mysql", "ELSE CAST(COALESCE(CONVERT(t.`x` USING utf8mb4), '') AS BINARY)"),
        ("sqlserver", "+ N'|') COLLATE Latin1_General_100_BIN2\n"),
        ("sqlserver", "clean.[x] IN (N' a|'"),
        ("bigquery", "ELSE COLLATE(COALESCE"),
        ("snowflake", "'utf8')\n"),
    ],
)
def test_engines_that_are_not_run_compare_bytes(dialect, guard):
    assert guard in sql_text(models.trial("kept spaces").model, dialect)


@pytest.mark.parametrize(
    ("table", "parts"),
    [
        ("sales.loans", ["sales", "loans"]),
        ('"a.b"', ["a.b"]),
        ("x; DROP y", ["x; DROP y"]),
        ("order", ["order"]),
        ("clean", ["clean"]),
    ],
)
def test_table_names(table, parts):
    model = models.trial("gaps").model
    assert "rows agree" in export(model, "sql", table=table).check
    for dialect in DIALECTS.keys() - {"bigquery"}:  # whose quotes may enclose a whole path
        (read,) = (one for one in parsed(model, dialect, table).find_all(exp.Table) if one.alias == "t")
        assert [part.name for part in read.parts] == parts


@pytest.mark.parametrize("table", ["", "a..b", "a\nb"])
def test_a_malformed_table_name_is_refused(table):
    with pytest.raises(Refusal, match="not a table's name"):
        export(models.trial("gaps").model, "sql", table=table)


def test_names_that_differ_in_case_are_refused_only_where_they_clash():
    rows = [(a, b, f"class {a}{b}") for a in range(2) for b in range(2)] * 3
    model = models.study_of(models.quoted_table(["x", "X", "y"], rows), "y").model()
    assert "rows agree" in export(model, "sql", dialect="postgresql").check
    with pytest.raises(Refusal, match="cannot tell the columns “x” and “X” apart"):
        export(model, "sql", dialect="mysql")
