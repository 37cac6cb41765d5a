"""Where a threshold goes between two values."""

import numpy as np
import pandas as pd
import pytest

from learners import Study, from_frame
from learners.data.schema import Column, Kind
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.problem import Problem, Target
from learners.tree.routing import route
from learners.tree.thresholds import place_thresholds
from tests.helpers.tables import all_rows, random_problem


def placed(values, below, above, thresholds="round"):
    values = np.array([values], float)
    problem = Problem((Column("x", Kind.NUMERIC),), values, (0,), Target("y"), values[0])
    below, above = np.array(below), np.array(above)
    return place_thresholds(
        problem,
        0 * below,
        values[0, below],
        values[0, above],
        Growth(thresholds=thresholds),
        all_rows(problem),
    )


@pytest.mark.parametrize("thresholds", ["round", "midpoint"])
def test_any_two_values_get_a_finite_threshold_between_them(thresholds):
    ladder = np.array(
        [-np.inf, -1.7e308, -1, 0, 5e-324, 0.1, 0.2, 1, np.nextafter(1, 2), 1e17, 1.7e308, np.inf]
    )
    below, above = np.triu_indices(len(ladder), 1)
    found = placed(ladder, below, above, thresholds)
    assert np.isfinite(found).all()
    assert (ladder[below] <= found).all()
    assert (found < ladder[above]).all()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([44.78, 44.831936183], 44.8),
        ([1, 2], 1),
        ([1, 2, 7.5], 1.5),
        ([4, 7], 5),
        ([10, 20], 15),
        ([0, 100], 50),
        ([0.1, 0.2], 0.15),
        ([1.9, 3.0], 2.5),
        ([-0.3, 0.4], 0),
        ([-2, -1], -2),
        ([0.00028, 0.00033], 0.0003),
        ([483_211, 519_870], 500_000),
    ],
)
def test_the_roundest_number_near_the_midpoint_is_taken(values, expected):
    assert placed(values, [0], [1])[0] == expected


def test_a_midpoint_has_no_stray_digits():
    assert placed([0.1, 0.2], [0], [1], "midpoint")[0] == 0.15


@pytest.mark.parametrize("seed", range(6))
def test_round_thresholds_part_the_training_rows_as_midpoints_do(seed):
    problem = random_problem(seed, 400, classes=seed % 3 * 2, gaps=0.1)
    problem.values[0] *= 10.0 ** (seed - 3)
    trees = [grow(problem, all_rows(problem), Growth(thresholds=one)) for one in ("round", "midpoint")]
    np.testing.assert_array_equal(*(route(tree, problem.values) for tree in trees))
    rounder, longer = (sum(len(repr(one)) for one in tree.thresholds_on(0).tolist()) for tree in trees)
    assert rounder < 0.7 * longer


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["2024-03-01", "2024-03-02"], "≤ 2024-03-01\n"),
        (["2024-03-01 09:13:07", "2024-03-01 12:41:55"], "11:00"),
    ],
)
def test_dates_are_parted_at_a_whole_day_or_hour(dates, expected):
    frame = pd.DataFrame({"when": pd.to_datetime(dates * 3), "y": ["a", "b"] * 3})
    assert expected in Study(from_frame(frame)).grow("y").rules()
