from datetime import time, timedelta
from math import nan

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from learners.data.frames import encode_frame, from_frame
from learners.data.options import ReadOptions
from learners.data.reader import read_table
from learners.data.schema import Column, Kind, Storage
from learners.data.values import encode_value
from learners.support.errors import Refusal

TIME, DURATION = Storage.TIME, Storage.DURATION
CLOCK = Column("x", Kind.NUMERIC, storage=TIME)


@pytest.mark.parametrize(
    ("cells", "seconds", "storage"),
    [
        ("08:00|19:30|0:05|24:00|NA", [28800, 70200, 300, 86400, nan], TIME),
        ("7:30 PM|12:00 am|12:15 p.m.|7pm|7.30AM", [70200, 0, 44100, 68400, 27000], TIME),
        ("7 PM|8 AM|9 PM", [68400, 28800, 75600], TIME),
        ("19h30|19:30:15.25|8:00 Uhr", [70200, 70215.25, 28800], TIME),
        ("26:00:00|0:01:30|-1:30:00", [93600, 90, -5400], DURATION),
        ("0 days 02:03:04|1 day, 0:00:01|-1 days +23:00:00", [7384, 86401, -3600], DURATION),
        ("1h 30m|45 min|2.5 hours|1d 2h|30s", [5400, 2700, 9000, 93600, 30], DURATION),
        ("PT90M|P1DT2H|P2D", [5400, 93600, 172800], DURATION),
        ("58:12|1:02:45|9:59", [3492, 3765, 599], DURATION),
        ("3:45.2|3:50", [225.2, 230], DURATION),
        ("37:30|8:00", [135000, 28800], DURATION),
    ],
)
def test_times_are_seconds_and_score_as_they_were_read(read_cells, cells, seconds, storage):
    dataset = read_cells(cells.split("|"))
    column = dataset.schema[0]
    assert (column.kind, column.storage) == (Kind.NUMERIC, storage)
    assert_array_equal(dataset.values[0], seconds)
    assert_array_equal([encode_value(column, cell, dataset.options) for cell in cells.split("|")], seconds)


@pytest.mark.parametrize(
    "cells", ["16:9|4:3|16:10", "1:10|1:20|1:40|1:80|1:20", "1d|1m|3m|6m", "2D|3D", "5 m|7 m", "45 min|5 min"]
)
def test_what_only_resembles_a_time_is_not_one(read_cells, cells):
    assert not read_cells(cells.split("|")).schema[0].is_time


def test_minutes_can_be_chosen_to_come_first(read_cells):
    assert_array_equal(read_cells(["3:45", "25:30"], formats={"x": "minutes"}).values[0], [225, 1530])


@pytest.mark.parametrize("storage", [TIME, DURATION])
def test_what_is_shown_reads_back_exactly(storage):
    column = Column("x", Kind.NUMERIC, storage=storage)
    random = np.random.default_rng(0)
    for seconds in [0, 60, 8640000, *np.round(random.normal(0, 3e5, 40), 3), *random.integers(0, 86400, 20)]:
        assert encode_value(column, column.show(seconds), ReadOptions()) == seconds
    assert column.show(70200) == ("19:30" if storage is TIME else "19:30:00")


def test_a_bare_number_is_no_time_of_day():
    with pytest.raises(Refusal, match="a time such as 19:30"):
        encode_value(CLOCK, "19", ReadOptions())


def test_every_source_gives_the_same_times(tmp_path):
    frame = pd.DataFrame(
        {
            "at": [time(8), time(19, 30, 15), None, time(0, 5)],
            "took": [timedelta(hours=26), timedelta(seconds=90), timedelta(days=3), None],
        }
    )
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv", index=False)
    book = openpyxl.Workbook()
    for row in [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for dataset in [from_frame(frame), *map(read_table, tmp_path.iterdir())]:
        assert [column.storage for column in dataset.schema] == [TIME, DURATION]
        assert_array_equal(dataset.values, [[28800, 70215, nan, 300], [93600, 90, 259200, nan]])
        assert_array_equal(encode_frame(dataset.schema, frame), dataset.values)
