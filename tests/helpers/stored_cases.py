"""Columns as databases store them, with the answers that their rows must get in any time zone."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import pandas as pd

from learners import Study
from learners.data.frames import from_frame
from tests.helpers.models import FAULTS, labelled, study_of


class Case(NamedTuple):
    study: Callable[[], Study]
    type: str  # a key of an engine's own table of types
    answers: dict[str | None, str]  # by the text that is cast to that type


def _tree(cells, labels, reading=None, **settings):
    return cache(lambda: labelled("x", cells, reading, labels=labels, **settings))


def _fault(name, **settings):
    (path,) = (FAULTS / name).glob("train.*")
    return cache(lambda: study_of(path, "y", **settings))


def _training_answers(name):
    frame = pd.read_parquet(FAULTS / name / "train.parquet")
    return dict(zip(map(str, frame["x"].to_numpy()), frame["y"], strict=True))


def _grown_on_widened_floats():
    frame = pd.DataFrame(
        {"x": pd.Series([0.3, 0.7, 0.9] * 4, dtype="float32").astype(float), "y": [*"abc"] * 4}
    )
    return Study(from_frame(frame)).grow("y", validation=0, min_leaf=1, algorithm="c45")


def _waits():
    frame = pd.DataFrame({"x": pd.to_timedelta(["1min", "2h"] * 4), "y": [*"ab"] * 4})
    return Study(from_frame(frame)).grow("y", validation=0, min_leaf=1, thresholds="midpoint")


TENTHS = _tree(["0.1", "0.3", "0.7", "0.9"], "abcd", algorithm="c45")
MIDPOINT = _tree(["0.2", "0.4"], "ab")
SENSOR = _tree(["-200", "5", "6", "-99.9"], "abbg", {"missing": ("-99.9",)})
# In New York, half past two on this day does not exist.
HOURS = _tree(["2024-03-10 01:00", "2024-03-10 02:30", "2024-03-10 03:00", ""], "abcg")
DAYS = _tree(["2024-03-09", "2024-03-10", "2024-03-11"], "abc", algorithm="c45")
# The commonest label takes new categories.
ZIPS = _tree(["01234", "00501", "none", "none", "", "-9"], "abnngg", {"missing": ("-9",)}, algorithm="id3")
GRADES = _tree(["1", "2", "2.5", "x", "x"], "abcnn", {"kinds": {"x": "categorical"}}, algorithm="id3")
ALIKE = _tree(["01", "001", "x", "x"], "abnn", algorithm="id3")
YES_NO = _tree(["no", "yes", ""], "abg")
INITIALS = _tree(["N", "Y", ""], "abg")
FLAG = _tree(["0", "1", ""], "abg")

CASES = {
    "32-bit file": Case(_fault("float32", algorithm="c45"), "float32", _training_answers("float32")),
    "32-bit file widened": Case(
        _fault("float32", algorithm="c45"),
        "double",
        {repr(float(pd.Series([x], dtype="float32")[0])): y for x, y in _training_answers("float32").items()},
    ),
    "tenths in 32 bits": Case(TENTHS, "float32", {"0.1": "a", "0.3": "b", "0.30000004": "c", "0.7": "c"}),
    "tenths in 64 bits": Case(
        TENTHS, "double", {"0.3": "b", "0.30000000000000004": "c", "0.30000001192092896": "c"}
    ),
    "tenths as decimals": Case(TENTHS, "decimal", {"0.3": "b", "0.31": "c", "0.7": "c"}),
    "midpoint in 32 bits": Case(MIDPOINT, "float32", {"0.3": "a", "0.30000004": "b"}),
    "grown on widened floats": Case(
        _grown_on_widened_floats, "float32", {"0.3": "a", "0.7": "b", "0.9": "c"}
    ),
    "gap in 32 bits": Case(SENSOR, "float32", {"-99.9": "g", "-99.8": "a", None: "g"}),
    "gap in 64 bits": Case(SENSOR, "double", {"-99.9": "g", "-99.8": "a"}),
    "zoned file": Case(
        _fault("time-zone"),
        "zoned",
        {x[:19] + "+00:00": y for x, y in _training_answers("time-zone").items()},
    ),
    "zoned": Case(
        HOURS,
        "zoned",
        {
            "2024-03-10 10:45:00+09:00": "a",
            "2024-03-10 01:45:00.000001+00:00": "b",
            "2024-03-09 22:00:00-05:00": "c",
            None: "g",
        },
    ),
    "offsets as text": Case(HOURS, "text", {"2024-03-10 10:45:00+09:00": "a", "2024-03-10 02:30:00": "b"}),
    "no zone": Case(
        HOURS,
        "naive",
        {"2024-03-10 01:45:00": "a", "2024-03-10 02:30:00": "b", "2024-03-10 03:00:00": "c", None: "g"},
    ),
    "days": Case(DAYS, "date", {"2024-03-09": "a", "2024-03-10": "b", "2024-03-11": "c"}),
    "intervals": Case(_waits, "interval", {"59 minutes": "a", "61 minutes": "b", "1 day": "b"}),
    "seconds": Case(_waits, "integer", {"3600": "a", "3660": "b"}),
    "zip file": Case(
        _fault("codes-as-numbers"), "integer", {"1234": "a", "2134": "a", "501": "b", "10001": "b"}
    ),
    "zips as integers": Case(ZIPS, "integer", {"1234": "a", "501": "b", "7": "n", "-9": "g", None: "g"}),
    "zips as decimals": Case(ZIPS, "decimal", {"1234": "a", "501": "b", "501.5": "n", "-9": "g"}),
    "zips as doubles": Case(ZIPS, "double", {"1234": "a", "501": "b"}),
    "zips as text": Case(ZIPS, "text", {"01234": "a", "1234": "n", "none": "n", "-9": "g", None: "g"}),
    "grades as decimals": Case(GRADES, "decimal", {"1": "a", "2": "b", "2.5": "c", "3": "n"}),
    "codes of one value": Case(ALIKE, "integer", {"1": "n"}),
    "yes as a bit": Case(YES_NO, "bit", {"0": "a", "1": "b", None: "g"}),
    "yes as a decimal": Case(YES_NO, "decimal", {"0": "a", "1": "b"}),
    "initials as booleans": Case(INITIALS, "boolean", {"0": "a", "1": "b", None: "g"}),
    "flag as a boolean": Case(FLAG, "boolean", {"0": "a", "1": "b", None: "g"}),
    "flag as a bit": Case(FLAG, "bit", {"0": "a", "1": "b", None: "g"}),
    "flag as a double": Case(FLAG, "double", {"0": "a", "1": "b", None: "g"}),
}
