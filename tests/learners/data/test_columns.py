from datetime import UTC, datetime
from math import inf, nan

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from learners.data.refusals import AmbiguousColumn
from learners.data.rereading import with_kind
from learners.data.schema import Kind
from learners.support.errors import Refusal


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1,234.5|12,345,678|7", [1234.5, 12345678, 7]),
        ("1.234,5|-0,25|3", [1234.5, -0.25, 3]),
        ("1\u00a0234,5|12\u202f000|2", [1234.5, 12000, 2]),
        ("1'234.5|1’000|12,34,567.5", [1234.5, 1000, 1234567.5]),
        ("0,125|2,125|3,500", [0.125, 2.125, 3.5]),
        ("1.234|2.500|3", [1.234, 2.5, 3]),
        ("1,5|2,25|-3", [1.5, 2.25, -3]),
        ("1,5E-3|2,0e2|1", [0.0015, 200, 1]),
        ("$1,200.50|-$3|($4.25)|$-1", [1200.5, -3, -4.25, -1]),
        ("12,5 €|3 €|-7,25 €", [12.5, 3, -7.25]),
        ("5%|12.5 %|-3%", [5, 12.5, -3]),
        ("1 month|24 months|6 months", [1, 24, 6]),
        ("5kg|7.5 kg|3", [5, 7.5, 3]),
        ("5元|７元|１２．５元", [5, 7, 12.5]),
        ("(5)|3-|−2|+4|.5|6.", [-5, -3, -2, 4, 0.5, 6]),
        (
            "0.1|0.30000000000000004|1e-320|1.7976931348623157e308",
            [0.1, 0.1 + 0.2, 1e-320, 1.7976931348623157e308],
        ),
        ("1|?|NA|n/a|#N/A|#DIV/0!|null|-|NaN|2", [1, *[nan] * 8, 2]),
        ("1|inf|-Infinity|∞", [1, inf, -inf, inf]),
    ],
)
def test_numbers(read_cells, cells, numbers):
    dataset = read_cells(cells.split("|"))
    assert dataset.schema[0].kind is Kind.NUMERIC
    assert_array_equal(dataset.values[0], numbers)
    assert not any("cannot be read" in note for note in dataset.notes)


@pytest.mark.parametrize(
    "cells",
    [
        "007|07|7",
        "5 kg|300 g|2 kg|10 g",
        "$5|€5|$7|€9",
        "3G|4G|5G",
        "A1|A2|B1",
        "1st|2nd|3rd",
        "0|1|2|3+",
        "1-5|6-10|11-15",
        "1.2.10|1.3.11|2.1.12",
        "9007199254740993|9007199254740992",
        "<0|>=7|0<=X<200",
        "10²|10³",
    ],
)
def test_text_that_resembles_numbers_keeps_every_value(read_cells, cells):
    assert read_cells(cells.split("|") * 5).schema[0].levels == tuple(sorted(cells.split("|")))


def test_dirty_cells_are_gaps_named_by_row_and_line(read_cells):
    cells = [str(row * 1.5) for row in range(40)]
    cells[0], cells[16] = "about 5", "12..5"
    dataset = read_cells(cells)
    assert np.flatnonzero(np.isnan(dataset.values[0])).tolist() == [0, 16]
    assert "“about 5”, “12..5” in rows 1, 17 (lines 2, 18 of the file)" in dataset.notes[0]


def test_a_stray_unit_is_not_taken_for_the_usual_one(read_cells):
    dataset = read_cells([f"{row * 3} kg" for row in range(30)] + ["500 g"])
    assert np.isnan(dataset.values[0, -1])
    assert "“500 g”" in dataset.notes[0]


def test_a_rare_but_regular_word_among_few_numbers_is_a_category(read_cells):
    assert read_cells(["2", "3", "4"] * 30 + ["more"] * 6).schema[0].levels == ("2", "3", "4", "more")


def test_a_sparse_column_is_judged_by_what_it_holds(read_cells):
    assert read_cells([""] * 700 + ["2.5"] + [""] * 300).schema[0].kind is Kind.NUMERIC
    assert read_cells([""] * 700 + ["new"] + [""] * 300).schema[0].levels == ("new",)


def test_missing_words_apply_to_numbers_however_written(read_cells):
    assert_array_equal(
        read_cells(["1", "-999", "-999.0", "x", "4"], missing=["-999", "x"]).values[0], [1, nan, nan, nan, 4]
    )


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *[
            (cell, (2024, 1, 31))
            for cell in (
                *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024"),
                *("31.01.24", "1/31/24", "31 Jan 2024", "31-JAN-24", "January 31st, 2024"),
                *("Wed, 31 Jan 2024", "31. Januar 2024", "31JAN2024", "2024年1月31日"),
            )
        ],
        ("2024-03", (2024, 3, 1)),
        ("31/12/99", (1999, 12, 31)),
        ("1066-10-14", (1066, 10, 14)),
        ("2024-02-29 13:05", (2024, 2, 29, 13, 5)),
        ("2024-02-29T13:05:09.25Z", (2024, 2, 29, 13, 5, 9, 250000)),
        ("2024-03-01T02:00:00+05:30", (2024, 2, 29, 20, 30)),
        ("2024-03-01 22:00:00 -0400", (2024, 3, 2, 2)),
        ("1/31/2024 12:15 AM", (2024, 1, 31, 0, 15)),
        ("1/31/2024 1:15:02 pm", (2024, 1, 31, 13, 15, 2)),
    ],
)
def test_dates(read_cells, cell, moment):
    dataset = read_cells([cell, "n/a", cell])
    assert dataset.schema[0].kind is Kind.DATE
    assert_array_equal(dataset.values[0], [seconds(*moment), nan, seconds(*moment)])


def test_an_impossible_date_is_reported_and_does_not_roll_over(read_cells):
    dataset = read_cells([f"2023-02-{day}" for day in range(10, 30)])
    assert np.isnan(dataset.values[0]).tolist() == [False] * 19 + [True]
    assert "“2023-02-29”" in dataset.notes[0]


def test_a_threshold_between_dates_is_shown_as_a_date(read_cells):
    days = read_cells(["2024-01-03", "2024-01-04"])
    assert days.schema[0].show(days.values[0].mean()) == "2024-01-03"
    times = read_cells(["2024-01-03 10:00", "2024-01-03 11:00"])
    assert times.schema[0].show(times.values[0].mean()) == "2024-01-03 10:30:00"


def test_bare_numbers_are_dates_only_on_request(read):
    text = "order_date,y\n45322,a\n45323.5,b\n"
    assert "kinds={'order_date': 'date'}" in read(text).notes[0]
    chosen = read(text + "20240202,a\n", kinds={"Order Date": "date"})
    assert_array_equal(chosen.values[0], [seconds(2024, 1, 31), seconds(2024, 2, 1, 12), seconds(2024, 2, 2)])


@pytest.mark.parametrize(
    ("cells", "option", "readings"),
    [
        (["1,234", "5,678"], "decimal=", {"point": 1234, "comma": 1.234}),
        (
            ["03/04/2025", "05/05/2025"],
            "date_order=",
            {"dmy": seconds(2025, 4, 3), "mdy": seconds(2025, 3, 4)},
        ),
    ],
)
def test_two_readings_are_a_question(read_cells, cells, option, readings):
    with pytest.raises(AmbiguousColumn, match=f"“x”.*{option}") as question:
        read_cells(cells)
    assert option not in question.value.cause
    assert question.value.choices.keys() == readings.keys()
    for choice, value in readings.items():
        assert read_cells(cells, formats={"x": choice}).values[0, 0] == value


def test_other_columns_can_answer_the_question(read):
    dataset = read("a;b;c;d\n1.234;2,5;03/04/2025;25/04/2025\n5.678;3;03/04/2025;26/04/2025\n")
    assert dataset.values[:3, 0].tolist() == [1234, 2.5, seconds(2025, 4, 3)]
    assert sum("like the other columns" in note for note in dataset.notes) == 2
    with pytest.raises(AmbiguousColumn):
        read("a;b\n1.234;x\n5.678;y\n")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("yes|Yes|YES|yes|no|NO|no", "no|yes"),
        ("New York|new york|NEW YORK|New York", "New York"),
        ("TRUE|tRue|TRUE|FALSE", "FALSE|TRUE"),
        ("y|Y|y|n", "n|y"),
        ("AA|Aa|aa", "AA|Aa|aa"),
        ("mW|MW|kW", "MW|kW|mW"),
        ("AAA|Aaa|AABB|aabb", "AAA|AABB|Aaa|aabb"),
        ("a|A|b|B", "A|B|a|b"),
        ("Zu\u0308rich|Zürich| Zürich\u00a0|北京|北京\u3000", "Zürich|北京"),
        ("ｇｏｏｄ|good|Ａ１", "A1|good"),
        ("NA|None|EU", "EU|NA|None"),
    ],
)
def test_labels(read_cells, cells, levels):
    assert read_cells(cells.split("|") * 3).schema[0].levels == tuple(levels.split("|"))


def test_na_among_labels_can_be_named_as_missing(read_cells):
    cells = ["male", "NA", "female"] * 2
    assert "missing='NA'" in read_cells(cells).notes[0]
    assert_array_equal(read_cells(cells, missing=["NA"]).values[0], [1, nan, 0] * 2)


def test_a_stray_full_stop_is_noted(read_cells):
    assert "“good”/“good.”" in read_cells(["good", "bad", "good."]).notes[0]


def test_merged_labels_are_noted_and_can_be_kept_apart(read_cells):
    cells = ["red", "red", "Red", "red "]
    assert [option in " ".join(read_cells(cells).notes) for option in ("keep_case", "keep_spaces")] == [
        True
    ] * 2
    assert read_cells(cells, keep_case=True).schema[0].levels == ("Red", "red")
    assert read_cells(cells, keep_spaces=True).schema[0].levels == ("red", "red ")


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", range(1, 41), Kind.IDENTIFIER),
        ("", range(40), Kind.IDENTIFIER),
        ("customer_id", [row * 37 % 101 for row in range(40)], Kind.IDENTIFIER),
        ("store_id", [row % 4 for row in range(40)], Kind.NUMERIC),
        ("paid", [row * 37 % 101 for row in range(40)], Kind.NUMERIC),
        ("year", range(1980, 2020), Kind.NUMERIC),
        ("n", range(1, 15), Kind.NUMERIC),
        ("day", [f"D{row}" for row in range(14)], Kind.IDENTIFIER),
        ("animal", ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"], Kind.CATEGORICAL),
    ],
)
def test_identifiers(read, name, cells, kind):
    dataset = read(f"{name},a,y\n" + "".join(f"{cell},2.5,u\n" for cell in cells))
    assert dataset.schema[0].kind is kind
    assert [dataset.cell(0, row) for row in range(dataset.rows)] == list(map(str, cells))


def test_a_kind_can_be_changed_without_the_file(read_cells):
    codes = [f"{row:03}" for row in range(30)]
    dataset = read_cells(codes)
    assert with_kind(dataset, 0, Kind.CATEGORICAL).schema[0].levels == tuple(codes)
    numeric = with_kind(dataset, 0, Kind.NUMERIC)
    assert_array_equal(numeric.values[0], range(30))
    assert (numeric.options.kinds, numeric.texts, numeric.notes) == ({"x": Kind.NUMERIC}, {}, ())
    assert dataset.schema[0].kind is Kind.IDENTIFIER
    assert with_kind(read_cells(["+1", "-1", ""]), 0, Kind.CATEGORICAL).schema[0].levels == ("+1", "-1")


def test_a_kind_that_cannot_be_is_refused(read_cells):
    with pytest.raises(Refusal, match="“x” cannot be numeric"):
        read_cells(["red", "green"], kinds={"x": "numeric"})
    with pytest.raises(Refusal, match="no column “z”"):
        read_cells(["red", "green"], kinds={"z": "numeric"})
