import argparse
from math import nan

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from learners.data.columns.orders import order_of_bands
from learners.data.conforming import conformed, read_like
from learners.data.description import describe
from learners.data.frames import encode_frame, from_frame
from learners.data.matching import MatchReport, matched_batches
from learners.data.reader import read_table
from learners.data.rereading import with_kind, with_missing, with_order
from learners.data.schema import Kind
from learners.data.summary import sorted_rows, summarise
from learners.support.errors import Refusal
from learners.support.progress import unwatched
from workbench.cli.reading import add_reading_options, options_from_arguments

SIZES = ["low", "high", "mid", "low"]


@pytest.mark.parametrize(
    "bands",
    [
        "0-4|5-9|10-14|15+",
        "<18|18 – 24|25 to 64|65 and over",
        "Under 25|25-34 years|35 or older",
        "less than $10k|$10k-$20k|$20,000 - $99,999|100k-1m|more than $1m",
        "(-inf, -5.0]|(-5.0, 0.0]|(0.0, 5.5]|(5.5, inf]",
        "[0-10)|[10-20)|[100-110)",
        "<0|0<=X<200|>=200",
        "0|1|2|3+",
        "< 1 year|1 year|2 years|10+ years",
        "5-10k|10-20k|over 20k",
        "-10 to -5|-4 to 0|1 to 5",
        "10% or less|11%-20%|21% or more",
    ],
)
def test_bands_are_put_in_order(bands):
    bands = tuple(bands.split("|"))
    assert order_of_bands(sorted(bands), {}) == bands
    if len(bands) > 2:
        assert order_of_bands(sorted([*bands, "unknown", "n/a"]), {}) == bands


@pytest.mark.parametrize(
    "labels",
    [
        "1-0|2-1|0-3",
        "1-5|2-7",
        "01|02|10",
        "A1|A2|A3",
        "1-6 months|7-9 years",
        "a|b|c|1-2|3-4",
        "2019-20|2020-21",
    ],
)
def test_other_labels_are_not(labels):
    assert order_of_bands(sorted(labels.split("|")), {}) == ()


def test_an_order_is_matched_as_labels_are_and_shown_everywhere(read_cells):
    dataset = read_cells(SIZES, orders={"X": ["LOW", " mid", "High"]})
    assert (dataset.schema[0].levels, dataset.schema[0].order) == (
        ("high", "low", "mid"),
        ("low", "mid", "high"),
    )
    assert describe(dataset)["columns"][0]["values"] == "low, mid, high"
    histogram = summarise(dataset, 0).histogram
    assert (histogram.labels, histogram.counts[:, 0].tolist()) == (("low", "mid", "high"), [2, 1, 1])
    assert sorted_rows(dataset, 0).tolist() == [0, 3, 2, 1]


def test_an_order_makes_numbers_categories_and_an_empty_one_unorders_bands(read_cells):
    assert read_cells([1, 2, 3], orders={"x": [3, 1, 2]}).schema[0].order == ("3", "1", "2")
    assert read_cells(["0-4", "5-9"], orders={"x": []}).schema[0].order == ()


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ("low mid high top", "names “top”, which"),
        ("low mid Low high", "“Low” twice"),
        ("low high", "out “mid”"),
    ],
)
def test_a_wrong_order_is_refused_by_name(read_cells, order, cause):
    with pytest.raises(Refusal, match=cause):
        read_cells(SIZES, orders={"x": order.split()})
    with pytest.raises(Refusal, match=cause):
        with_order(read_cells(SIZES), 0, order.split())


def test_the_command_line_takes_quoted_levels():
    parser = argparse.ArgumentParser()
    add_reading_options(parser)
    args = parser.parse_args(["--order", 'pay=<50, "1,000 or so",>=50', "--order", "age="])
    assert options_from_arguments(args).orders == {"pay": ("<50", "1,000 or so", ">=50"), "age": ()}


def test_an_ordered_categorical_keeps_its_order(tmp_path):
    frame = pd.DataFrame({"x": pd.Categorical(SIZES, ["none", "low", "mid", "high"], ordered=True)})
    frame.to_parquet(tmp_path / "a.parquet")
    for dataset in (from_frame(frame), read_table(tmp_path / "a.parquet")):
        assert dataset.schema[0].order == ("low", "mid", "high")


def test_an_order_survives_a_new_table_with_other_categories(read_cells, write):
    earlier = with_order(read_cells(SIZES), 0, ["low", "mid", "high"])
    new = read_like(earlier, write("X,y\nlow,a\ntop,b\n", "b.csv"), earlier.options, unwatched)
    assert conformed(new, earlier, [0]).schema[0].order == ("low", "mid", "high")
    assert with_kind(earlier, 0, Kind.IDENTIFIER).options.orders == {}


@pytest.mark.parametrize(
    ("cells", "word"),
    [
        ("20|99|30", "99"),
        ("1|refused|2|refused", "refused"),
        ("0-4|?|5-9", "?"),
        ("a|b|NA", "NA"),
        ("1:00|0:00", "0:00"),
    ],
)
def test_a_further_missing_word_gives_what_reading_again_would(read_cells, cells, word):
    changed = with_missing(read_cells(cells.split("|")), 0, word)
    again = read_cells(cells.split("|"), column_missing={"x": word})
    assert (changed.schema, changed.options) == (again.schema, again.options)
    assert_array_equal(changed.values, again.values)
    with pytest.raises(Refusal, match="No cell of “x” holds “7”"):
        with_missing(changed, 0, "7")


def test_a_missing_word_holds_in_its_column_alone(write, small_blocks):
    path = write("age,spend,y\n" + "20,99,a\n99.0,5,99\n" * 2000)
    dataset = read_table(path, column_missing={"Age": 99})
    (batch, *_) = matched_batches(path, dataset.schema, dataset.options, [0, 1], MatchReport())
    framed = encode_frame(dataset.schema, pd.read_csv(path), options=dataset.options)
    for values in (dataset.values, batch.values, framed):
        assert_array_equal(values[:, :2], [[20, nan], [99, 5], [1, 0]])
    assert "missing-word-unmatched" not in [note.code for note in dataset.notes]


def test_a_missing_word_that_matches_nothing_gets_a_note(read):
    notes = read("age,y\n99.0,a\n5,b\n", missing=["age=99", "99", "b"], column_missing={"y": "z"}).notes
    assert len(notes) == 2
    assert "column_missing={'age': '99'}" in notes[0]
    assert notes[1] == "No cell of “y” holds the missing word “z”."
