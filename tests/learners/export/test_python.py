import ast
import csv
import math
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from learners.export.python_code import python_text
from tests.learners.export import models


def module_of(model):
    module = {}
    exec(python_text(model), module)
    return module


def run(trial, function="predict"):
    call = module_of(trial.model)[function]
    names = [column.name for column in trial.columns]
    return [call(dict(zip(names, row, strict=True))) for row in trial.rows]


@pytest.mark.parametrize("name", models.NAMES)
def test_it_agrees_with_the_tree(name):
    trial = models.trial(name)
    assert run(trial) == trial.answers
    assert run(trial, "leaf") == trial.leaves
    if not trial.model.tree.target.regression:
        assert [list(shares.values()) for shares in run(trial, "predict_proba")] == trial.shares.tolist()


@pytest.mark.parametrize("kind", sorted(set(models.SCORED_CASES) - {"duplicate-column-names"}))
def test_rows_straight_from_a_dict_reader(kind):
    predict = module_of(models.case_study(kind).model())["predict"]
    with (models.CASE_FOLDER / kind / "score.csv").open(newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter=";" if kind == "decimal-comma" else ",")
        assert [predict(row) for row in rows] == models.CASES[kind]["expect"]["predictions"]


def test_labels_are_matched_as_the_reader_matches_them():
    assert run(models.respelled()) == models.respelled().answers


@pytest.mark.parametrize(
    "cells",
    [
        ["$1,234.50", "$1,234.75", "($12)", "-$11", "$1,000,000", "1e3", "NA", "\u22125", "13-"],
        ["1.234,5", "1.234,75", "1 235,5", "0,5", "-0,25", "", "inf"],
        ["5 kg", "5.5 kg", "6kg", "7", "#DIV/0!"],
        ["12%", "12.5 %", "-3%", "１４%"],
        [
            "19/04/2023",
            "4/1/2023",
            "01/04/2023",
            "02.04.23",
            "3 Apr 2023",
            "April 4th, 2023",
            "2023-04-05",
            "?",
        ],
        ["04/19/2023 1:05 PM", "04/19/2023 13:06", "04/19/2023 12:00 AM", "Wed, 19 Apr 2023 13:07:01 GMT"],
        [
            "2023-04-19T10:00:00+02:00",
            "2023-04-19T08:00:00.5Z",
            "2023-04-19 04:00:01-0400",
            "2023-05",
            "2023年6月2日",
        ],
    ],
)
def test_text_is_read_as_the_study_read_it(cells):
    trial = models.trial_as_written(models.labelled("x", cells), cells)
    assert trial.columns[0].kind != "categorical"
    assert run(trial) == trial.answers == [f"class {place}" for place in range(len(cells))]


@pytest.mark.parametrize("cells", [["1.5", "2.5"], ["p", "q"], ["2024-01-01", "2024-01-09"]])
def test_every_kind_of_gap(cells):
    predict = module_of(models.labelled("x", [*cells, ""]).model())["predict"]
    assert {predict({"x": gap}) for gap in (None, math.nan, "", " ", pd.NA, pd.NaT)} == {"class 2"}


def test_values_of_other_types():
    def answers(cells, values):
        predict = module_of(models.labelled("x", cells).model())["predict"]
        return [int(predict({"x": value})[-1]) for value in values]

    assert answers(["1,5", "2,5"], [1, 1.9, Decimal("2.1"), np.float32(2.5), np.int64(3)]) == [0, 0, 1, 1, 1]
    assert answers(["false", "true", ""], [False, True, np.True_]) == [0, 1, 1]
    assert answers(["007", "7", "8", "x"], [7, 8.0, "007"]) == [1, 2, 0]
    moments = [
        date(2024, 1, 13),
        datetime(2024, 1, 14, 1, tzinfo=UTC),
        pd.Timestamp("2024-01-14 01:00+02:00"),
    ]
    assert answers(["13/01/2024", "15/01/2024"], [*moments, np.datetime64("2024-02-01")]) == [0, 1, 0, 1]


def test_names_may_be_retyped_but_not_left_out():
    predict = module_of(models.labelled("Sold On", ["1.5", "2.5"]).model())["predict"]
    assert predict({"\ufeffsold_on": 2.5}) == "class 1"
    with pytest.raises(KeyError, match="Sold On"):
        predict({"sold": 2.5})


@pytest.mark.parametrize(
    ("cells", "text"), [(["1.5", "2.5"], "1,5"), (["2024-01-01", "2024-01-09"], "01/02/2024")]
)
def test_text_in_another_format_is_an_error_rather_than_a_guess(cells, text):
    with pytest.raises(ValueError, match=f"'x' cannot hold '{text}'"):
        module_of(models.labelled("x", cells).model())["predict"]({"x": text})


def test_it_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(python_text(models.trial("moments").model))))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
