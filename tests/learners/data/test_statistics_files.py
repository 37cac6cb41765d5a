import gzip
from datetime import date, datetime, time
from math import nan
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from learners.data.description import describe
from learners.data.files import statistics
from learners.data.frames import encode_frame, from_frame
from learners.data.matching import MatchReport, matched_batches
from learners.data.reader import preview, read_table
from learners.data.schema import Kind, Storage
from learners.support.errors import Refusal

FRAME = pd.DataFrame(
    {
        "X": [1.5, nan, 3.25, -4.0],
        "DAY": [date(2024, 1, 31), date(1950, 6, 1), None, date(2000, 1, 1)],
        "MOMENT": [
            datetime(2024, 1, 31, 8, 30),
            None,
            datetime(1999, 12, 31, 23, 59, 59),
            datetime(2000, 1, 1),
        ],
        "CLOCK": [time(8), time(19, 30), None, time(0, 5)],
        "TOWN": ["Bern", "Oslo", "", "Bern"],
    }
)
WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda *given, **more: pyreadstat.write_sav(*given, compress=True, **more),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "old.dta": lambda *given, **more: pyreadstat.write_dta(*given, version=10, **more),
    "xpt": pyreadstat.write_xport,
}


@pytest.fixture(autouse=True)
def without_trials(request, monkeypatch):
    """Each starts a Python, which only the test of a crash has need of."""
    if "crashes" not in request.node.name:
        monkeypatch.setattr(statistics, "is_safe_to_read", lambda *_: True)


def scored(path, dataset):
    needed = range(len(dataset.schema))
    batches = matched_batches(path, dataset.schema, dataset.options, needed, MatchReport())
    return np.hstack([batch.values for batch in batches])


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_reads_and_scores_as_the_frame_does(tmp_path, write, suffix):
    path = tmp_path / f"a.{suffix}"
    WRITERS[suffix](FRAME, path, column_labels={"X": "Net gain"})
    expected = from_frame(FRAME)
    for source in (path, write(gzip.compress(path.read_bytes()), "a.gz")):
        dataset = read_table(source)
        assert [column.kind for column in dataset.schema] == [column.kind for column in expected.schema]
        assert (dataset.schema[0].label, dataset.schema[3].storage) == ("Net gain", Storage.TIME)
        assert_array_equal(dataset.values, expected.values)
        assert_array_equal(scored(source, dataset), expected.values)
    assert (preview(path, rows=2).dataset.rows, read_table(path, sample=3).rows) == (2, 3)
    content = path.read_bytes()
    with pytest.raises(Refusal, match="damaged"):
        read_table(write(content[: len(content) // 2 + 1], "cut"))


def test_labelled_codes_and_declared_gaps_carry_over_to_a_csv(tmp_path):
    frame = pd.DataFrame(
        {"id": [1, 2, 3, 4, 5], "sex": [1, 2, 9, 1, 2], "mood": [10, 2, 1, 2, -8], "age": [0, 31, 99, 45, 52]}
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels={
            "sex": {1: "Male", 2: "Female", 9: "Refused"},
            "mood": {1: "Poor", 2: "Fair", 10: "Good"},
            "age": {0: "Under one"},
        },
        missing_ranges={"sex": [9], "mood": [{"lo": -9, "hi": -7}], "age": [99]},
        variable_measure={"mood": "ordinal"},
    )
    dataset = read_table(tmp_path / "a.sav")
    key, sex, mood, age = dataset.schema
    assert (key.kind, age.kind, sex.levels, sex.order) == (Kind.IDENTIFIER, Kind.NUMERIC, ("1", "2"), ())
    assert mood.order == ("1", "2", "10")
    assert describe(dataset)["columns"][1]["values"] == "1 = Male, 2 = Female"
    assert dataset.options.column_missing == {"sex": ("9",), "mood": ("-9", "-8", "-7"), "age": ("99",)}
    expected = [[0, 1, nan, 0, 1], [1, 2, 0, 2, nan], [0, 31, nan, 45, 52]]
    frame.to_csv(tmp_path / "a.csv", index=False)
    labelled = frame.assign(sex=["Male", "Female", None, "Male", "Female"])
    for values in (
        dataset.values,
        scored(tmp_path / "a.sav", dataset),
        scored(tmp_path / "a.csv", dataset),
        encode_frame(dataset.schema, labelled, options=dataset.options),
    ):
        assert_array_equal(values[1:], expected)
    assert read_table(tmp_path / "a.sav", dataset.options).notes == dataset.notes


def test_statas_floats_periods_and_lettered_gaps(tmp_path):
    months = pd.to_datetime(["2024-03-01", "1959-12-01"])
    frame = pd.DataFrame({"x": np.float32([0.3, nan]), "month": months, "quarter": months})
    frame.to_stata(tmp_path / "a.dta", write_index=False, convert_dates={"month": "tm", "quarter": "tq"})
    dataset = read_table(tmp_path / "a.dta")
    cells = [[dataset.cell(column, row) for row in range(2)] for column in range(3)]
    assert cells == [["0.3", ""], ["2024-03-01", "1959-12-01"], ["2024-01-01", "1959-10-01"]]
    pyreadstat.write_dta(
        pd.DataFrame({"x": [1.0, "a"]}), tmp_path / "b.dta", missing_user_values={"x": ["a"]}
    )
    assert_array_equal(read_table(tmp_path / "b.dta").values, [[1, nan]])


def test_a_sas_catalog_beside_the_table_gives_its_labels(tmp_path, write, monkeypatch):
    meta, notes = SimpleNamespace(variable_to_label={"sex": "sexf"}), []
    write(b"damaged", "formats.sas7bcat")
    assert statistics._catalog_labels(tmp_path / "a.sas7bdat", meta, notes) == {}
    assert notes[0].code == "catalog-unreadable"
    catalog = SimpleNamespace(value_labels={"SEXF": {1.0: "Male"}})  # no free library writes one
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda file: (None, catalog))
    assert statistics._catalog_labels(tmp_path / "a.sas7bdat", meta, notes) == {"sex": {1.0: "Male"}}


def test_a_file_that_crashes_the_library_is_refused_and_a_sound_one_is_read(write):
    folder = Path(__file__).parents[2] / "faults/statistics-package-file"
    for path in (folder / "crashing.sav", write(gzip.compress((folder / "crashing.sav").read_bytes()))):
        with pytest.raises(Refusal, match="SPSS file is damaged"):
            read_table(path)
    assert read_table(folder / "train.dta").rows == 4
