import json
import os
import shutil
import sqlite3
from contextlib import closing
from functools import cache

import duckdb
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import sqlglot

from learners import Refusal, load_model
from learners.export import python_code, sql_formulas
from learners.export.dialects import DIALECTS
from learners.export.sql import sql_text
from learners.scoring.predictor import Predictor
from tests.helpers.population import scored
from tests.helpers.raw_tables import FORMULAS, raw_frame, tree_on

NEW = raw_frame(1, 150)
NEW.loc[:5, "region"] = "east"
ROWS = [
    {name: None if pd.isna(cell) else str(cell) if name == "opened" else cell for name, cell in row.items()}
    for row in NEW.drop(columns="y").to_dict("records")
]
TYPES = {"debt": "INTEGER", "net income": "INTEGER", "n": "INTEGER", "x": "FLOAT8", "opened": "TIMESTAMP"}


@cache
def case(formula):
    study = tree_on(raw_frame(0, 150), formula)
    leaves = scored(study, NEW).leaf.tolist()
    assert len(set(leaves)) > 1
    return study, leaves


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def engine(request):
    """Whole numbers are stored as integers, which the engines would divide as such."""
    mark = "?"
    if request.param == "postgresql":
        if not os.environ.get("SECATEUR_POSTGRES"):
            pytest.skip("SECATEUR_POSTGRES names no PostgreSQL server")
        import psycopg

        database, mark = psycopg.connect(os.environ["SECATEUR_POSTGRES"], autocommit=True), "%s"
    else:
        database = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")
    with closing(database):
        columns = ", ".join(f'"{name}" {TYPES.get(name, "TEXT")}' for name in ROWS[0])
        database.execute(f"CREATE TEMPORARY TABLE data (place INTEGER, {columns})")
        line = f"({', '.join([mark] * (len(ROWS[0]) + 1))})"
        cells = [cell for place, row in enumerate(ROWS) for cell in (place, *row.values())]
        database.execute(f"INSERT INTO data VALUES {', '.join([line] * len(ROWS))}", cells)
        yield request.param, database


@pytest.mark.parametrize("formula", FORMULAS)
def test_sql_works_from_the_raw_table(engine, formula):
    (dialect, database), (study, leaves) = engine, case(formula)
    rows = sorted(database.execute(sql_text(study.model(), dialect)).fetchall())
    assert [row[-1] for row in rows] == leaves
    assert len(rows[0]) == len(ROWS[0]) + 3


@pytest.mark.parametrize("formula", FORMULAS)
def test_python_json_and_onnx_work_from_the_raw_table(formula, tmp_path):
    study, leaves = case(formula)
    module = {}
    exec(python_code.python_text(study.model()), module)
    assert [module["leaf"](row) for row in ROWS] == leaves

    (tmp_path / "tree.json").write_bytes(study.export("json")[0])
    assert load_model(tmp_path / "tree.json").leaves(NEW).tolist() == leaves

    if "year(" in formula:
        with pytest.raises(Refusal, match="ONNX export cannot work out the derived column “made”"):
            study.export("onnx")
        return
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(study.export("onnx")[0], settings, ["CPUExecutionProvider"])
    cells = NEW.assign(opened=(NEW.opened - pd.Timestamp(0)).dt.total_seconds())
    feed = {
        one.name: cells[[one.name]].fillna("").to_numpy(object)
        if "string" in one.type
        else cells[[one.name]].to_numpy(float)
        for one in session.get_inputs()
    }
    assert session.run(["leaf"], feed)[0].tolist() == leaves


def test_pmml_has_arithmetic_and_refuses_the_rest():
    with pytest.raises(Refusal, match="“made”"):
        case(FORMULAS[7])[0].export("pmml")
    if not shutil.which("java"):
        pytest.skip("pypmml needs Java")
    import pypmml

    study, leaves = case(FORMULAS[-1])
    reader = pypmml.Model.fromString(study.export("pmml")[0].decode())
    assert [int(row["leaf"]) for row in json.loads(reader.predict(json.dumps(ROWS)))] == leaves
    pypmml.Model.close()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_well_formed(dialect):
    read = {"postgresql": "postgres", "sqlserver": "tsql"}.get(dialect, dialect)
    text = sql_text(case(FORMULAS[9])[0].model(), dialect)
    assert isinstance(sqlglot.parse_one(text, read=read), sqlglot.exp.Select)


@pytest.mark.parametrize("formula", [FORMULAS[7], FORMULAS[9], FORMULAS[13]])
@pytest.mark.parametrize("name", ["sql", "python"])
def test_the_self_check_passes(name, formula):
    assert "rows agree" in case(formula)[0].export(name)[1]


def test_the_self_check_catches_a_wrong_formula(monkeypatch):
    monkeypatch.setitem(sql_formulas._SIGNS, "subtract", "+")
    with pytest.raises(Refusal, match="Nothing was exported"):
        case(FORMULAS[1])[0].export("sql")


def test_only_the_tested_columns_are_needed():
    study, leaves = case(FORMULAS[11])
    assert np.array_equal(Predictor(study.model()).leaves(NEW[["opened", "n"]]), leaves)
    assert "ratio" not in study.rules()
    assert "“made” is derived: opened + n * 100." in study.rules()
    with pytest.raises(Refusal, match="no column “n”"):
        scored(study, NEW[["opened", "x"]])


def test_nested_formulas_stay_small_in_sql():
    study = tree_on(raw_frame(0, 60), "round(" * 8 + "x" + " * 1.5)" * 8)
    content, check = study.export("sql")
    assert len(content) < 15_000
    assert "rows agree" in check
