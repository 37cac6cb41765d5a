import csv
import io
import sqlite3
from contextlib import closing
from datetime import time

import pytest
import sqlglot

from learners import read_table
from learners.data.options import Pasted
from learners.export.branches import range_label
from learners.export.dialects import DIALECTS
from learners.export.formats import export
from learners.export.sql import sql_text
from learners.scoring.metrics import encoded_label
from learners.study.typed import threshold_from
from learners.support.errors import Refusal
from tests.helpers import models
from tests.learners.export.test_python_storage import predictions as in_python
from tests.learners.export.test_sql_storage import engine, predictions  # noqa: F401

CLOCK = {"08:00": "a", "14:00": "a", "18:00": "b", "21:00": "b"}
WRITTEN = {
    "7:30 PM": "b",
    "12:15 am": "a",
    "12:15 p.m.": "a",
    "4:01 PM": "b",
    "16:00": "a",
    "16:00:00.5": "b",
    "9pm": "b",
}


def study_of(answers, **options):
    text = io.StringIO()
    csv.writer(text).writerows([("x", "y"), *list(answers.items()) * 3])
    return models.study_of(Pasted(text.getvalue()), "y", options, thresholds="round")


def test_a_threshold_is_a_round_time_and_is_typed_as_one():
    study = study_of(CLOCK)
    assert "x ≤ 16:00" in export(study.model(), "rules").content.decode()
    assert range_label(study.dataset.schema[0], None, 57600, whole=True) == "≤ 16:00"
    assert threshold_from(study.dataset.schema[0], "7:30 PM") == 70200
    with pytest.raises(Refusal, match="19:30"):
        threshold_from(study.dataset.schema[0], "19")


def test_python_reads_times_and_limits():
    assert in_python(study_of(CLOCK), [*WRITTEN, time(19)]) == [*WRITTEN.values(), "b"]
    limited = study_of({"<0.5": "a", "0.5": "b", "1": "b", "2": "b"})
    assert in_python(limited, ["<0.5", "≤0.5", ">6"]) == ["a", "b", "b"]


def test_sql_reads_times_and_their_text(engine):  # noqa: F811
    assert predictions(*engine, study_of(CLOCK), "text", WRITTEN) == list(WRITTEN.values())
    assert predictions(*engine, study_of(CLOCK), "time", ["16:00", "16:00:01"]) == ["a", "b"]
    assert predictions(*engine, study_of(CLOCK), "double", [57600, 57601]) == ["a", "b"]


@pytest.mark.parametrize(
    ("grown", "answers"),
    [(CLOCK, WRITTEN), ({"58:12": "a", "1:02:45": "b"}, {"59:59": "a", "62:00.5": "b", "-2:00:00": "a"})],
)
def test_sqlite_reads_times_and_every_check_passes(grown, answers):
    study = study_of(grown)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data (x TEXT)")
        database.executemany("INSERT INTO data VALUES (?)", zip(answers))
        found = [row[-1] for row in database.execute(sql_text(study.model(), returns="prediction"))]
    assert found == in_python(study, answers) == list(answers.values())
    assert b"in seconds" in export(study.model(), "pmml").content


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialects_times_parse(dialect):
    language = {"sqlserver": "tsql", "postgresql": "postgres"}.get(dialect, dialect)
    assert len(sqlglot.parse(sql_text(study_of(CLOCK).model(), dialect), language)) == 1


@pytest.mark.parametrize("cells", [("1", "50", "99"), ("u", "v", "refused")])
def test_a_columns_own_missing_word_is_a_gap(engine, cells):  # noqa: F811
    low, high, word = cells
    rows = {low: "a", high: "b", high + " ": "b", high + "  ": "b", word: "a"}
    study = study_of(rows, column_missing={"x": word})
    assert in_python(study, cells) == predictions(*engine, study, "text", cells) == ["a", "b", "a"]


def test_a_frame_lists_categories_in_order():
    frame = read_table(Pasted("x\n10+\n0-4\n5-9\n")).to_frame()
    assert (frame["x"].cat.categories.tolist(), frame["x"].max()) == (["0-4", "5-9", "10+"], "10+")


def test_a_time_can_be_a_class():
    assert encoded_label(study_of(CLOCK).dataset.schema[0], "18:00") == 64800
