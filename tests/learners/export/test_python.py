import ast
import csv
import math
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import pytest

from learners.export.python_code import python_text
from tests.helpers import models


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
        ["01/Oct/2020:13:55:36 -0700", "01/Oct/2020:13:55:37 -0700", "02Oct2020:01:00:00", "2020-Oct-03"],
        ["２０２３／４／５", "Mar 2023", "3 mars 2023", "Mon, 6 Mar 2023", "2023년 3월 7일", "4. März 2023"],
        ["1，234．5", "－5", "（7）", "＋2", "12,34,567.5", "1’000.5", "3 ｋｇ", "1e−3"],
        ["Rs. 5", "Rs. 6.5", "(Rs. 7)", "Rs.8"],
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


def test_a_stray_cell_of_the_training_file_is_missing_here_too():
    cells = [*(f"{size} kg" for size in range(1, 40)), "4o kg"]
    predict = module_of(models.labelled("x", cells).model())["predict"]
    with pytest.warns(UserWarning, match="cannot hold '4o kg'. It counts as missing"):
        assert [predict({"x": cell}) for cell in cells] == [f"class {place}" for place in range(40)]


def test_labels_in_full_width_letters():
    cells = ["ＡＢ１", "ＣＤ２", "ef"]
    predict = module_of(models.labelled("x", cells).model())["predict"]
    assert [predict({"x": cell}) for cell in cells] == ["class 0", "class 1", "class 2"]


NUMBER_PIECES = (
    ["", "", "-", "+", "(", "−", "$", "-$", "$-", "($", "US$ ", "- "],
    [
        "0",
        "7",
        "012",
        "1,234",
        "1.234",
        "1 234,5",
        "1,234.50",
        ".5",
        "5.",
        ",5",
        "1,23,456",
        "1'000",
        "0,123",
        "∞",
    ],
    ["", "", "", "e3", "E-02"],
    ["", "", "", ")", "-", " $", "%", " kg", "x", " $)"],
)
DATE_PIECES = (
    ["", "", "Tue, "],
    [
        *("2024-02-29", "2023-02-29", "1/2/2024", "13/01/24", "01-02-03", "1.2.10", "2024. 3. 4", "2024-07"),
        *(
            "5th Sept 68",
            "5-Foo-69",
            "Dec 1, 1999",
            "août 2020",
            "2020年3月",
            "20240131",
            "45322.5",
            "0000-01-01",
        ),
    ],
    ["", "", " 0:00", "T23:59:60", ":13:55:36", " 24:00", " 12:30:01,25", ", 1:60"],
    ["", "", "", " PM", "a.m.", "Z", " -0700", " UTC+01", "+05:30"],
)


@pytest.mark.parametrize(
    ("training", "reading", "pieces"),
    [
        (["$1.5", "$2.5"], {"formats": {"x": "point"}}, NUMBER_PIECES),
        (["1,5 kg", "2,5 kg"], {"formats": {"x": "comma"}}, NUMBER_PIECES),
        (["13/01/2024", "14/01/2024"], {"formats": {"x": "dmy"}}, DATE_PIECES),
        (["01/13/2024", "01/14/2024"], {"formats": {"x": "mdy"}, "kinds": {"x": "date"}}, DATE_PIECES),
        (["24-01-13", "24-01-14"], {"formats": {"x": "ymd"}}, DATE_PIECES),
    ],
)
@pytest.mark.filterwarnings("ignore:.*counts as missing")
def test_it_reads_the_same_value_as_the_reader_from_any_text(training, reading, pieces):
    study = models.labelled("x", training, reading)
    cells = ["".join(parts) for parts in product(*map(dict.fromkeys, pieces))]
    value = module_of(study.model())["_value"]

    def read(cell):
        try:
            found = value({"x": cell}, "x")
        except ValueError:
            return math.nan
        return math.nan if found is None else found

    expected = models.trial_as_written(study, cells).encoded[0]
    assert np.isfinite(expected).sum() > 200
    np.testing.assert_array_equal([read(cell) for cell in cells], expected)


def test_it_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(python_text(models.trial("moments").model))))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
