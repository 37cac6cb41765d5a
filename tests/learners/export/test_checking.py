import math
import re

import numpy as np
import pytest

from learners import Refusal
from learners.export import checking, python_code, sql
from learners.export.edges import edge_rows
from learners.export.formats import export
from learners.support.errors import Cancelled
from learners.tree.routing import route
from tests.helpers import models


@pytest.mark.parametrize("name", models.NAMES)
def test_every_tree_passes_its_checks(name):
    trial = models.trial(name)
    for kind, what in (("sql", "the exported SQL in SQLite"), ("python", "the exported Python")):
        check = export(trial.model, kind, values=trial.values).check
        assert re.match(
            rf"([\d,]+) of \1 rows agree\. Ran {what}.* on {trial.values.shape[1]} study rows and", check
        )


def test_another_dialect_says_what_was_not_run():
    check = export(models.trial("gaps").model, "sql", dialect="bigquery").check
    assert "written for SQLite" in check
    assert check.endswith("edge rows. The BigQuery text itself was not run.")


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("sql", " <= ", " < "),
        ("sql", " > ", " >= "),
        ("sql", " IS NULL", " IS NOT NULL"),
        ("sql", "answer.number AS", "answer.number + 1 AS"),
        ("sql", "answer.probability", "1 - answer.probability"),
        ("sql", "NOT IN (", "NOT IN ('(a new category)', "),
        ("sql", "SELECT", "SELEKT"),
        ("python", "import bisect_left", "import bisect_right as bisect_left"),
        ("python", 'node["missing"]', 'node["node"] + 1'),
    ],
)
def test_a_faulty_export_is_refused_on_the_edge_rows_alone(monkeypatch, kind, right, wrong):
    module, name = (sql, "sql_text") if kind == "sql" else (python_code, "python_text")
    write = getattr(module, name)

    def faulty(model, **options):
        text = write(model, **options)
        # With >=, two WHENs overlap, which shows only if the later one is tried first.
        return (reversed_whens(text) if wrong == " >= " else text).replace(right, wrong)

    monkeypatch.setattr(module, name, faulty)
    with pytest.raises(Refusal, match=r"only [\d,]+ of [\d,]+ rows agree|could not run it"):
        export(models.trial("gaps").model, kind)


@pytest.mark.parametrize(
    ("cells", "right", "wrong"),
    [
        ([f"{day:02}/Oct/2020:13:55:36 -0700" for day in range(1, 20)], "|:)", ")"),
        ([f"({size},5)" for size in range(1, 20)], "'()': True", "'()': False"),
        ([f"{size},5" for size in range(1, 20)], "'format': 'comma'", "'format': 'point'"),
    ],
)
def test_python_that_misreads_text_is_refused(monkeypatch, cells, right, wrong):
    study, write = models.labelled("x", cells), python_code.python_text
    assert export(study.model(), "python").check
    monkeypatch.setattr(python_code, "python_text", lambda model: write(model).replace(right, wrong))
    with pytest.raises(Refusal, match=r"only [\d,]+ of [\d,]+ rows agree"):
        export(study.model(), "python")


@pytest.mark.filterwarnings("error")
def test_the_first_and_last_dates_pass_in_every_spelling():
    cells = ["0001-01-01 00:00:00", "2024-01-01 12:00:00", "9999-12-31 23:59:59"]
    study = models.labelled("x", [*cells, ""])
    assert export(study.model(), "python", values=np.tile(study.dataset.values, 9)[:, 1:].repeat(7, 1)).check


def reversed_whens(text):
    whens = re.findall(r"(?s)    -- leaf .*?THEN \d+\n", text)
    return text.replace("".join(whens), "".join(reversed(whens)))


@pytest.mark.parametrize("name", ["gaps", "bands", "many-way", "regression", "deep-tree", "moments"])
def test_edge_rows_reach_every_leaf(name):
    model = models.trial(name).model.narrowed
    assert len(set(route(model.tree, edge_rows(model, 10**6)[0]))) == model.tree.leaves


def test_edge_rows_of_one_threshold():
    block, count = edge_rows(models.labelled("x", ["1", "2"]).model().narrowed, 100)
    expected = [math.nextafter(1.5, 0), 1.5, math.nextafter(1.5, 2), -math.inf, math.inf, math.nan]
    np.testing.assert_array_equal(block, [expected])
    assert count == 6


def test_edge_rows_lie_on_both_sides_of_every_threshold_of_a_split():
    study = models.labelled("x", ["1", "2", "3", ""]).split(0, "x", threshold=[1.5, 2.5], gaps="own")
    probed = set(edge_rows(study.model().narrowed, 100)[0][0].tolist())
    assert probed >= {math.nextafter(edge, towards) for edge in (1.5, 2.5) for towards in (0, edge, 9)}


def test_a_large_check_is_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr(checking, "_MOST_WHENS", 1)
    trial = models.trial("deep-tree")
    check = export(trial.model, "sql", values=np.tile(trial.values, 50)).check
    assert re.match(
        r"400 of 400 rows agree.* 200 drawn from [\d,]+ study rows and 200 drawn from \d+ edge", check
    )


def test_a_long_query_is_run_in_parts_that_text_cannot_confuse(monkeypatch):
    monkeypatch.setattr(checking, "_WHENS_AT_ONCE", 2)
    words = ["WHEN a", "b END c", "it's WHEN x", "-- WHEN y", '"WHEN z', "-- leaf 1", "END AS leaf"]
    check = export(models.labelled("WHEN END x", words, labels=words).model(), "sql", table="END x").check
    assert re.match(r"(\d+) of \1 rows agree.*, 2 WHENs at a time, on", check)


@pytest.mark.parametrize("kind", ["sql", "python"])
def test_a_check_can_be_cancelled_midway(kind):
    def progress(share):
        if 0 < share < 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(models.trial("deep-tree").model, kind, progress=progress)
