"""A value means the same whatever type, width or unit it is stored in."""

import json
import subprocess
import sys
from decimal import Decimal
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_array_equal

from learners import Study, TreeClassifier, load_model, read_table
from learners.data.float32 import as_decimals, float32_boundary
from learners.data.frames import encode_frame, from_frame
from learners.data.matching import MatchReport, matched_batches
from learners.data.schema import Column, Kind
from learners.scoring.predictor import Predictor

FAULTS = Path(__file__).parents[2] / "faults"


@pytest.fixture
def parquet(tmp_path):
    def write(cells):
        pyarrow.parquet.write_table(pa.table({"x": cells}), tmp_path / "x.parquet")
        return tmp_path / "x.parquet"

    return write


def scored(path, schema, options):
    return np.hstack([batch.values for batch in matched_batches(path, schema, options, [0], MatchReport())])[
        0
    ]


def grown(dataset, **settings):
    return Study(dataset).grow("y", validation=0, min_leaf=1, **settings)


@pytest.mark.parametrize("count", [100, 30_000])
def test_a_32_bit_float_means_what_numpy_prints(count):
    generator = np.random.default_rng(0)
    anything = generator.integers(0, 2**32, count // 3, dtype=np.uint32).view(np.float32)
    usual = generator.normal(size=count // 3)
    narrow = np.concatenate([anything[~np.isnan(anything)], usual, usual.round(2), [0, np.inf, nan]]).astype(
        "f4"
    )
    assert_array_equal(as_decimals(narrow), [float(str(value)) for value in narrow])


@pytest.mark.parametrize("threshold", [0.3, 0.7, -0.3, 0.0, 2.5, 123456791.0, 1e-50, 1e300, -1e300])
def test_the_boundary_is_the_last_double_that_rounds_to_the_threshold_or_below(threshold):
    boundary = float32_boundary(threshold)
    with np.errstate(over="ignore"):
        last, first = (float(str(np.float32(x))) for x in (boundary, np.nextafter(boundary, np.inf)))
    assert last <= threshold < first


@pytest.mark.parametrize(
    "series",
    [
        *(pd.Series([0.3, None, 0.7], dtype=kind) for kind in ("float32", "Float32", "float32[pyarrow]")),
        pd.Series([0.3, nan, 0.7], dtype="Sparse[float32]"),
        pd.Series([np.float32(0.3), None, np.float32(0.7)], dtype=object),
        pd.Series([0.3, nan, 0.7], dtype="float32").astype("category"),
    ],
)
def test_32_bit_frames(series):
    frame = series.to_frame("x")
    assert_array_equal(encode_frame((Column("x", Kind.NUMERIC),), frame), [[0.3, nan, 0.7]])
    assert_array_equal(encode_frame((Column("x", Kind.CATEGORICAL, ("0.3", "0.7")),), frame), [[0, nan, 1]])
    assert [from_frame(frame).cell(0, row) for row in range(3)] == ["0.3", "", "0.7"]


@pytest.mark.parametrize("source", ["parquet", "frame", "csv"])
def test_a_tree_scores_32_bit_values_as_it_learned_them(source, tmp_path):
    path = FAULTS / "float32" / "train.parquet"
    frame = pd.read_parquet(path)
    frame.to_csv(tmp_path / "a.csv", index=False)
    dataset = (
        from_frame(frame)
        if source == "frame"
        else read_table(tmp_path / "a.csv" if source == "csv" else path)
    )
    study = grown(dataset, algorithm="c45")
    (tmp_path / "tree.json").write_bytes(study.export("json")[0])
    for scorer in (Predictor(study.model()), load_model(tmp_path / "tree.json")):
        assert list(scorer.predict(frame)) == list(frame["y"])
        if source != "csv":
            assert list(scorer.predict(frame[["x"]].astype(float))) == list(frame["y"])


def test_a_tree_grown_on_widened_floats_scores_the_originals():
    frame = pd.DataFrame({"x": np.float32([0.3, 0.7, 0.9] * 4), "y": [*"abc"] * 4})
    study = grown(from_frame(frame.astype({"x": float})), algorithm="c45")
    assert list(Predictor(study.model()).predict(frame)) == list(frame["y"])


def test_estimators_give_32_bit_arrays_the_same_meaning():
    wide, labels = np.array([[0.2, 5], [0.4, 5]] * 3), [0, 1] * 3
    new = np.float32([[0.3, 5], [0.30000004, 5]])
    for table in (new, list(new), pd.DataFrame(new)):
        assert TreeClassifier().fit(wide, labels).predict(table).tolist() == [0, 1]
    assert TreeClassifier().fit(wide.astype("f4"), labels).predict(new.astype(float)).tolist() == [0, 1]


@pytest.mark.parametrize("gap", ["-99.9", "99999999", "-3.4028234663852886e38"])
def test_a_declared_gap_is_found_in_32_bits(gap, parquet, read):
    narrow = np.float32([float(gap), 1.5])
    stored = read_table(parquet(narrow), missing=[gap])
    assert_array_equal(stored.values, [[nan, 1.5]])
    for trained in (stored, read("x\n1.5\n2.5\n", missing=[gap])):
        assert_array_equal(scored(parquet(narrow), trained.schema, trained.options), [nan, 1.5])
        assert_array_equal(
            encode_frame(trained.schema, pd.DataFrame({"x": narrow}), [0], trained.options), [[nan, 1.5]]
        )


@pytest.mark.parametrize(
    ("training", "cells", "values"),
    [
        (["00501", "01234"], [1234, 501, 7, None], [1, 0, -1, nan]),
        (["00501", "01234"], [Decimal("1234.00"), Decimal("-9.00")], [1, nan]),
        (["00501", "01234"], [1234.0, nan], [1, nan]),
        (["00501", "01234"], ["1234", "01234"], [-1, 1]),
        (["001", "01"], [1], [-1]),
        (["no", "yes"], [True, False], [1, 0]),
        (["N", "Y"], [1, 0], [1, 0]),
        (["0", "1"], [None, True, False], [nan, 1, 0]),
    ],
)
def test_codes_stored_as_numbers_match_from_a_file_and_a_frame(training, cells, values, parquet, read_cells):
    trained = read_cells(training * 2, missing=["-9"])
    assert_array_equal(scored(parquet(cells), trained.schema, trained.options), values)
    frame = pd.DataFrame({"x": cells}).convert_dtypes()
    assert_array_equal(encode_frame(trained.schema, frame, [0], trained.options)[0], values)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_durations_are_seconds(unit, parquet):
    seconds = [90, nan, -5, 4_000_000_001]
    durations = pd.to_timedelta(pd.Series([90, None, -5, 4_000_000_001], dtype="Int64"), unit="s").dt.as_unit(
        unit
    )
    path = parquet(pa.array(durations))
    assert_array_equal(read_table(path).values, [seconds])
    for frame in (pd.read_parquet(path), pd.read_parquet(path, dtype_backend="pyarrow")):
        assert_array_equal(from_frame(frame).values, [seconds])


def test_durations_score_alike_in_another_unit():
    trained = read_table(FAULTS / "duration-units" / "train.parquet")
    assert trained.values[0, 0] == 4524
    path = FAULTS / "duration-units" / "score.parquet"
    assert_array_equal(scored(path, trained.schema, trained.options), trained.values[0])
    minutes = np.array([[1], [9]] * 3, "timedelta64[m]")
    assert TreeClassifier().fit(minutes, [0, 1] * 3).predict(minutes.astype("m8[ms]")).tolist() == [0, 1] * 3


def test_a_column_saved_before_durations_were_seconds_keeps_its_counts():
    path = FAULTS / "duration-units" / "train.parquet"
    column = Column.from_json({"name": "x", "kind": "numeric"})
    saved_again = Column.from_json(column.to_json())
    assert scored(path, (saved_again,), read_table(path).options)[0] == 4524e9


def test_periods_are_the_dates_on_which_they_start(tmp_path):
    frame = pd.DataFrame(
        {
            "x": pd.PeriodIndex(["2020-01", None], freq="M"),
            "q": pd.period_range("2020Q2", periods=2, freq="Q"),
        }
    )
    frame.to_parquet(tmp_path / "a.parquet")
    dataset = read_table(tmp_path / "a.parquet")
    assert [dataset.cell(*at) for at in np.ndindex(2, 2)] == ["2020-01-01", "", "2020-04-01", "2020-07-01"]
    # In a new process, pandas has not told Arrow about periods.
    command = [sys.executable, "main.py", "inspect", tmp_path / "a.parquet", "--json"]
    report = subprocess.run(command, capture_output=True, check=True, cwd=Path(__file__).parents[3]).stdout
    assert [column["kind"] for column in json.loads(report)["columns"]] == ["date", "date"]


def test_a_stored_index_is_an_identifier_unless_it_is_given_a_kind():
    path = FAULTS / "stored-index" / "train.parquet"
    dataset = read_table(path)
    assert (dataset.schema[2].kind, dataset.cell(2, 0)) == (Kind.IDENTIFIER, "48")
    assert "index that was stored" in dataset.notes[0]
    assert read_table(path, kinds={"__index_level_0__": "numeric"}).schema[2].kind is Kind.NUMERIC


@pytest.mark.parametrize(
    ("save", "identifiers"),
    [
        (lambda frame, path: frame.to_csv(path), [""]),
        (lambda frame, path: pd.concat([frame] * 3).to_csv(path), [""]),
        (lambda frame, path: frame.to_csv(path, index_label="Unnamed: 0"), ["Unnamed: 0"]),
        (lambda frame, path: frame.reset_index().to_csv(path, index=False), ["index"]),
        (lambda frame, path: frame.rename_axis("age").to_parquet(path), []),
        (lambda frame, path: frame.to_csv(path, header=False), []),
        (
            lambda frame, path: frame.set_index(np.array([*"ab"] * 15), append=True).to_parquet(path),
            ["__index_level_0__", "__index_level_1__"],
        ),
    ],
)
def test_other_ways_to_store_a_shuffled_index(save, identifiers, tmp_path):
    frame = pd.DataFrame({"x": np.arange(30) / 4, "y": [*"ab"] * 15}).sample(frac=1, random_state=0)
    save(frame, tmp_path / "table")
    found = [
        column.name for column in read_table(tmp_path / "table").schema if column.kind is Kind.IDENTIFIER
    ]
    assert found == [name or "column 1" for name in identifiers]
