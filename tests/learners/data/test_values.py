import csv
import io
import random
from datetime import date, datetime
from decimal import Decimal
from math import nan

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from learners import Refusal, Study
from learners.data.frames import encode_frame, from_frame
from learners.data.options import Pasted
from learners.data.reader import read_table
from learners.scoring.files import score_file
from learners.scoring.predictor import Predictor
from learners.study.typed import threshold_from, typed_row
from learners.tree.routing import route

MARCH_4 = 1741046400
GAPS = [None, nan, pd.NA, pd.NaT, "", "-999"]
# Cells, each with what it must be encoded as.
MEANINGS = {
    "price": [("2,5", 2.5), ("1.250", 1250), (1.125, 1.125), (7, 7), (True, 1), (np.float32(0.3), 0.3),
              (Decimal("4.5"), 4.5), (-999, nan), ("-999,0", nan), ("n/a", nan)],
    "rate": [("12%", 12), (" 70 % ", 70), ("45", 45), (80.0, 80), (-999.0, nan)],
    "day": [("04/03/2025", MARCH_4), ("2025-03-04", MARCH_4), (date(2025, 3, 4), MARCH_4),
            (datetime(2025, 3, 4, 1), MARCH_4 + 3600), (pd.Timestamp("2025-03-04T01:00+01:00"), MARCH_4),
            (np.datetime64("1970-01-02"), 86400), ("01/01/1900", nan), (date(1900, 1, 1), nan)],
    "colour": [("blue", 0), (" RED ", 2), ("Green", 1), ("rEd", -1), ("nan", -1), (3, -1), (-999, nan)],
    "zip": [("01234", 0), (1234, 0), (2000.0, 1), ("1234", -1), (np.int8(7), -1), (-999.0, nan)],
    "paid": [("Yes", 1), (True, 1), (np.False_, 0), (0, 0), ("maybe", -1)],
}  # fmt: skip
CELLS = {name: [*pairs, *((gap, nan) for gap in GAPS)] for name, pairs in MEANINGS.items()}


@pytest.fixture(scope="module")
def dataset():
    draw = random.Random(0)
    lines = ["price;rate;day;colour;zip;paid;y"]
    for _ in range(300):
        cells = [
            f"{draw.randrange(9)},5",
            f"{draw.randrange(100)}%",
            f"{draw.randrange(1, 29):02}/{draw.randrange(1, 7):02}/2025",
            draw.choice(["red", "green", "blue"]),
            draw.choice(["01234", "02000"]),
            draw.choice(["yes", "no"]),
        ]
        lines.append(
            ";".join([*(cell if draw.random() > 0.15 else "-999" for cell in cells), draw.choice("ab")])
        )
    return read_table(Pasted("\n".join(lines)), missing=["-999", "01/01/1900"])


def model_of(dataset):
    study = Study(dataset, "y")
    study.grow()
    return study.model()


def leaves_of(model, dataset, rows):
    values = np.array([typed_row(dataset, row) for row in rows]).T.copy()
    return model.leaf_number[route(model.tree, values)].tolist()


@pytest.mark.parametrize("name", CELLS)
def test_a_cell_means_the_same_alone_and_among_others(dataset, name):
    cells, meant = zip(*CELLS[name], strict=True)
    index = dataset.index(name)
    assert_array_equal([typed_row(dataset, {name: cell})[index] for cell in cells], meant)
    frame = pd.DataFrame({name: pd.Series(cells, dtype=object)})
    assert_array_equal(encode_frame(dataset.schema, frame, [index], dataset.options)[index], meant)


def test_typed_rows_reach_the_leaves_that_a_frame_s_do(dataset):
    model, draw = model_of(dataset), random.Random(1)
    rows = [{name: draw.choice(cells)[0] for name, cells in CELLS.items()} for _ in range(60)]
    leaves = leaves_of(model, dataset, rows)
    assert len(set(leaves)) > 10
    assert Predictor(model).leaves(pd.DataFrame(rows, dtype=object)).tolist() == leaves
    assert [Predictor(model).leaves(pd.DataFrame([row]))[0] for row in rows] == leaves


def scored_leaves(model, rows):
    text, scored = io.StringIO(), io.StringIO()
    csv.writer(text, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    score_file(model, Pasted(text.getvalue()), scored)
    return [int(row["leaf"]) for row in csv.DictReader(io.StringIO(scored.getvalue()))]


def test_typed_text_reaches_the_leaves_that_a_file_s_does(dataset):
    model, draw = model_of(dataset), random.Random(2)
    texts = {name: [cell for cell, _ in cells if isinstance(cell, str)] for name, cells in CELLS.items()}
    rows = [{name: draw.choice(cells) for name, cells in texts.items()} for _ in range(60)]
    assert leaves_of(model, dataset, rows) == scored_leaves(model, rows)


def test_a_frame_s_untidy_labels_are_found_as_written():
    dataset = from_frame(pd.DataFrame({"x": ["a", " a"] * 20, "y": ["p", "q"] * 20}))
    model, rows = model_of(dataset), [{"x": " a", "z": 1}, {"x": "a", "z": 1}]
    assert [typed_row(dataset, {"x": row["x"]})[0] for row in rows] == [0, 1]
    assert sorted(scored_leaves(model, rows)) == [1, 2]


@pytest.mark.parametrize("trained_as", [np.float32, np.float64])
def test_32_bit_floats_meet_their_own_thresholds(trained_as):
    narrow = np.float32([0.1, 0.3, 0.7, 0.9] * 20)
    dataset = from_frame(pd.DataFrame({"x": narrow.astype(trained_as), "y": list("abcd") * 20}))
    for cells in (narrow[:4], narrow[:4].tolist()):
        assert_array_equal([typed_row(dataset, {"x": cell})[0] for cell in cells], dataset.values[0, :4])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"price": "lots"}, "“price” needs a number such as 1250,5, not “lots”"),
        ({"day": "soon"}, "“day” needs a date such as 2025-03-31, not “soon”"),
        ({"day": 3}, "“day” needs a date"),
        ({"colour": ["red"]}, "“colour” holds lists"),
    ],
)
def test_an_unreadable_cell_is_refused_by_name(dataset, cells, message):
    with pytest.raises(Refusal, match=message):
        typed_row(dataset, cells)


def test_a_cell_with_two_readings_is_refused_with_a_plain_form():
    with pytest.raises(Refusal, match=r"“x”, 1,250 could be.*like 1250\.5"):
        typed_row(read_table(Pasted("x,y\n5,a\n9,b\n")), {"x": "1,250"})


@pytest.mark.parametrize(
    ("name", "typed", "threshold"),
    [
        ("price", "1250.5", 1250.5),
        ("price", "1.125", 1.125),
        ("price", "2,5", 2.5),
        ("price", -999, -999),
        ("rate", "12%", 12),
        ("day", "2025-03-04", MARCH_4),
        ("day", "2025-03-04 00:00:01.500000", MARCH_4 + 1.5),
        ("day", "04/03/2025", MARCH_4),
        ("day", date(1900, 1, 1), -2208988800),
    ],
)
def test_thresholds(dataset, name, typed, threshold):
    assert threshold_from(dataset.schema[dataset.index(name)], typed) == threshold


@pytest.mark.parametrize("typed", ["", None, "inf", nan, "NA"])
def test_a_threshold_must_be_finite(dataset, typed):
    with pytest.raises(Refusal, match="finite"):
        threshold_from(dataset.schema[0], typed)
