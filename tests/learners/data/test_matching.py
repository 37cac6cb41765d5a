import json
from dataclasses import replace
from math import nan

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from learners.data.matching import MatchReport, matched_batches
from learners.data.options import ReadOptions
from learners.data.schema import Column
from learners.support.errors import Refusal

TRAINING = "Sold On;litres;route;count;tank\n25/04/2023;5,14;road;1;small\n04/01/2023;29,5;sea;2;big\n"
APRIL_3 = 1680480000


@pytest.fixture
def score(read, write):
    def score(text, needed=(0, 1, 2), training=TRAINING, overrides=(), **options):
        dataset = read(training, **options)
        saved = json.loads(json.dumps([dataset.options.to_json(), *map(Column.to_json, dataset.schema)]))
        options = ReadOptions.from_json(saved[0])
        schema = tuple(map(Column.from_json, saved[1:]))
        assert (options, schema) == (dataset.options, dataset.schema)
        report, options = MatchReport(), replace(options, **dict(overrides))
        batches = list(matched_batches(write(text, "new.csv"), schema, options, needed, report))
        return np.hstack([batch.values for batch in batches]), batches, report

    return score


def test_names_are_matched_and_saved_formats_used(score):
    values, batches, report = score("memo;ROUTE ;litres;sold_on\n 007;Sea;2,125;03/04/2023\n")
    assert_array_equal(values[:, 0], [APRIL_3, 2.125, 1, nan, nan])
    assert batches[0].text.to_pylist() == [
        {"memo": " 007", "ROUTE": "Sea", "litres": "2,125", "sold_on": "03/04/2023"}
    ]
    assert (report.present, report.rows, report.notes) == ({0, 1, 2}, 1, [])


def test_a_column_of_whole_numbers_takes_the_study_s_decimal_mark(score):
    assert score("count;x\n1,250;a\n", [3])[0][3, 0] == 1.25


def test_a_study_with_no_decimal_mark_asks_only_about_needed_columns(score):
    training = "a,b\n1,5\n2,7\n"
    assert_array_equal(score('a,b\n1.250,"1,250"\n', [0], training)[0][:, 0], [1.25, nan])
    with pytest.raises(Refusal, match="decimal="):
        score('a,b\n1.250,"1,250"\n', [1], training)


def test_unseen_categories_and_dirty_cells_are_reported(score):
    values, _, report = score("Sold On;litres;route\n2023-04-03;lots;drone\n31/04/2023;NA;\n;1,5;drone\n")
    assert_array_equal(values[:3], [[APRIL_3, nan, nan], [nan, nan, 1.5], [-1, nan, -1]])
    assert report.unseen["route"].texts == {"drone": 2}
    assert list(report.unreadable) == ["Sold On", "litres"]
    assert "“drone” on lines 2, 4" in report.notes[-1]


def test_a_file_in_another_format_is_followed_only_if_no_value_is_in_doubt(score):
    values, _, report = score("litres,x\n2.5 l,a\n3 l,b\n", [1])
    assert values[1].tolist() == [2.5, 3]
    assert ["decimal point" in report.notes[0], "mark “l”" in report.notes[1]] == [True, True]
    american = "Sold On\n04/25/2023\n04/03/2023\n"
    with pytest.raises(Refusal, match=r"formats={'Sold On': 'mdy'}"):
        score(american, [0])
    assert score(american, [0], overrides={"formats": {"sold_on": "mdy"}})[0][0, 1] == APRIL_3


def test_one_column_s_other_format_puts_the_rest_in_doubt(score):
    with pytest.raises(Refusal, match=r"formats={'count': 'comma'}"):
        score("price;count\n7,5;2.029\n", [0, 1], "price,count\n1.5,2000\n2.5,3000\n")


def test_a_lost_percent_sign_is_noted(score):
    assert "12 is taken to mean 12%" in score("rate\n0.12\n", [0], "rate,y\n5%,a\n9%,b\n")[2].notes[0]


def test_a_needed_column_that_is_absent_is_refused(score):
    with pytest.raises(Refusal, match=r"no column “litres”.*nearest: “liters”"):
        score("Sold On;liters;route\n03/04/2023;1;sea\n")


def test_names_that_differ_only_in_case_are_not_confused(score):
    training = "x,X,y\n1,2,a\n3,4,b\n"
    assert score("X,x\n5,6\n", [0, 1], training)[0][:2, 0].tolist() == [6, 5]
    with pytest.raises(Refusal, match="no column “x”"):
        score("X,y\n5,a\n", [0, 1], training)


def test_saved_choices_apply_but_not_the_sample(score):
    training = "code,y\n1,a\n2,b\n-,a\n" + "1,a\n2,b\n" * 9
    values, _, _ = score(
        "code\n2\n-\n1\n" + "1\n" * 30, [0], training, kinds={"code": "categorical"}, missing=["-"], sample=15
    )
    assert_array_equal(values[0], [1, nan, *[0] * 31])


def test_a_file_with_no_header_is_matched_by_position(score):
    assert score("7.5,b\n", [0, 1], "1.5,a\n2.5,b\n3.5,a\n", header=False)[0][:, 0].tolist() == [7.5, 1]


@pytest.mark.usefixtures("small_blocks")
def test_a_long_file_comes_in_small_batches(score):
    values, batches, report = score(
        "litres;route\n" + "".join(f"{row},5;air{row}\n" for row in range(5000)), [1, 2]
    )
    assert_array_equal(values[1], np.arange(5000) + 0.5)
    assert max(batch.text.num_rows for batch in batches) < 500
    assert (report.unseen["route"].lines.count, len(report.unseen["route"].texts)) == (5000, 100)
