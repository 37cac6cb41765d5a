"""Targets, and what the data panel shows."""

import numpy as np
import pandas as pd
import pytest

from learners.data.frames import from_frame
from learners.data.summary import likely_leaks, sorted_rows, summarise
from learners.data.target import as_classes, is_classes
from learners.support.errors import Refusal


def test_classes_come_back_as_written_in_numeric_order(read_cells):
    dataset = read_cells(["+1", "10", "-1", "2.0", ""] * 4)
    codes, labels = as_classes(dataset, 0)
    assert is_classes(dataset, 0)
    assert labels == ("-1", "+1", "2.0", "10")
    assert codes[:5].tolist() == [1, 3, 0, 2, -1]


@pytest.mark.parametrize("cells", [[0.5, 1] * 9, [3, 8, 21, 40, 41], list(range(5, 55)) * 9, [1, "inf"] * 9])
def test_quantities_are_not_classes(read_cells, cells):
    assert not is_classes(read_cells(cells), 0)


def test_too_many_classes_are_refused(read_cells):
    with pytest.raises(Refusal, match="limit is 1,000 classes"):
        as_classes(read_cells(np.arange(1001) / 2), 0)


def test_a_histogram_counts_only_the_given_rows():
    random = np.random.default_rng(0)
    x, classes, rows = random.normal(size=500), random.integers(0, 2, 500), np.arange(300)
    x[:7], x[400] = np.nan, 1e9
    summary = summarise(from_frame(pd.DataFrame({"x": x})), 0, rows, classes)
    seen = x[7:300]
    expected = [
        np.histogram(seen[classes[7:300] == code], 12, (seen.min(), seen.max()))[0] for code in (0, 1)
    ]
    assert (summary.gaps, summary.distinct) == (7, 293)
    assert summary.histogram.counts.T.tolist() == np.array(expected).tolist()


def test_rare_categories_share_a_bar():
    histogram = summarise(from_frame(pd.DataFrame({"x": list("aabbbcd")})), 0, bars=3).histogram
    assert (histogram.labels, histogram.counts.tolist()) == (("b", "a", "2 others"), [[3], [2], [2]])


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("10||9|10", "numeric"),
        ("b||a|b", "categorical"),
        ("b||a|b", "identifier"),
        ("10||9|10", "identifier"),
    ],
)
def test_sorting_is_stable_with_gaps_last(read_cells, cells, kind):
    dataset = read_cells(cells.split("|"), kinds={"x": kind})
    assert sorted_rows(dataset, 0).tolist() == [2, 0, 3, 1]
    assert sorted_rows(dataset, 0, descending=True).tolist() == [0, 3, 2, 1]
    assert sorted_rows(dataset, 0, np.array([1, 3])).tolist() == [3, 1]


@pytest.mark.parametrize("classes", [True, False])
@pytest.mark.parametrize("rows", [120, 5000])
def test_leaks_are_found_and_many_valued_columns_are_not(classes, rows):
    random = np.random.default_rng(1)
    amount = random.normal(size=rows)
    target = (amount > 1).astype(float) if classes else np.exp(amount)
    frame = pd.DataFrame(
        {
            "target": target,
            "cause": amount,
            "recoded": pd.Categorical(target if classes else pd.qcut(amount, 15, labels=False)),
            "helpful": amount + random.normal(size=rows),
            "noise": random.normal(size=rows),
            "unique": [f"u{row}" for row in range(rows)],
            "many": random.integers(0, rows // 5, rows).astype(str),
            "constant": 1.0,
        }
    ).sort_values("target")
    assert [leak.column for leak in likely_leaks(from_frame(frame), 0, classes=classes)] == [1, 2]


def test_a_gap_can_be_the_leak_but_a_rare_class_alone_is_none():
    churned = np.arange(400) % 4 == 0
    frame = pd.DataFrame({"churned": churned, "left_on": np.where(churned, np.arange(400), np.nan)})
    assert len(likely_leaks(from_frame(frame), 0, classes=True)) == 1
    assert not likely_leaks(
        from_frame(frame), 0, np.flatnonzero(~churned | (np.arange(400) == 0)), classes=True
    )
