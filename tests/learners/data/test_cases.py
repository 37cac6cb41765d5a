"""The reading side of tests/cases, and the samples against Python's own csv module."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from learners.data.description import describe
from learners.data.reader import read_table
from learners.data.target import suggest_target
from learners.support.errors import Refusal

CASES = Path(__file__).parents[2] / "cases"
SAMPLES = Path(__file__).parents[3] / "resources" / "samples"
READABLE = [
    case for case in json.loads((CASES / "cases.json").read_text()) if case["kind"] != "rows-widen-midway"
]
WARNED_ON_READING = {"id-column", "infinite-values", "duplicate-column-names", "missing-target"}


@pytest.mark.parametrize("case", READABLE, ids=lambda case: case["kind"])
def test_case(case):
    report = describe(read_table(CASES / case["kind"] / "train.csv"))
    expect = case["expect"]
    columns = {column["name"]: column for column in report["columns"]}
    assert report["target"] == case["target"]
    assert len(columns) == expect.get("distinct_column_count", len(report["columns"]))
    for name, kind in expect.get("column_kinds", {}).items():
        assert columns[name]["kind"] == kind
    for name, count in expect.get("missing_counts", {}).items():
        assert columns[name]["missing"] == count
    if case["kind"] in WARNED_ON_READING:
        assert all(word in " ".join(report["notes"]) for word in expect["warning_words"])


def test_rows_that_widen_are_refused_by_line():
    with pytest.raises(Refusal, match="Line 42 has 3 fields"):
        read_table(CASES / "rows-widen-midway" / "train.csv")


@pytest.mark.parametrize(
    ("name", "target"),
    [("credit-g", "class"), ("penguins", "species"), ("textbook-24", "label"), ("weather", "play")],
)
def test_sample(name, target):
    dataset = read_table(SAMPLES / f"{name}.csv")
    header, *rows = csv.reader((SAMPLES / f"{name}.csv").read_text().splitlines())
    assert [column.name for column in dataset.schema] == header
    assert header[suggest_target(dataset)] == target
    assert dataset.values.flags.c_contiguous
    assert dataset.values.flags.writeable
    for column, values, cells in zip(dataset.schema, dataset.values, zip(*rows, strict=True), strict=True):
        try:
            expected, levels = [float(cell or "nan") for cell in cells], []
        except ValueError:
            levels = sorted(set(cells) - {""})
            expected = [levels.index(cell) if cell else np.nan for cell in cells]
        assert column.levels == tuple(levels)
        np.testing.assert_array_equal(values, expected)
