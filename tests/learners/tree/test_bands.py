from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from learners.data.schema import Column, Kind
from learners.tree.bands import best_bands
from learners.tree.growth import Growth
from learners.tree.problem import Problem, Target
from tests.helpers.tables import all_rows, plain_growth, random_problem


def bands(problem, column, count, growth):
    rows = all_rows(problem)
    return best_bands(problem, rows, np.ones(len(rows)), growth, rows, column, count)


def misfit(problem, branch, count, rising=False):
    """The entropy or squared error that is left, or infinity if a band is too small or out of order."""
    total, rates = 0.0, []
    for band in range(count):
        rows = np.flatnonzero(branch == band)
        if len(rows) < 4:
            return np.inf
        y, weights = problem.y[rows], problem.weights(rows)
        rates.append(np.average(y, weights=weights))
        if problem.target.regression:
            total += weights @ (y - rates[-1]) ** 2
        else:
            counts = np.bincount(y.astype(int), weights)
            total -= counts[counts > 0] @ np.log(counts[counts > 0] / counts.sum())
    return np.inf if rising and (np.diff(rates) < 0).any() else total


@pytest.mark.parametrize(("classes", "rising"), [(0, False), (0, True), (2, False), (2, True), (3, False)])
@pytest.mark.parametrize("count", [3, 4])
def test_bands_are_the_best_by_brute_force(classes, rising, count):
    for seed in range(3):
        problem = random_problem(seed, rows=80, classes=classes, weighted=seed == 0)
        x = problem.values[0] = (problem.values[0] * 3).round()
        direction = {"monotone": {"size": "up"}, "monotone_class": "class1" if classes else None}
        split = bands(problem, 0, count, plain_growth(min_leaf=4, **(direction if rising else {})))
        best = min(
            misfit(problem, np.searchsorted(cuts, x), count, rising)
            for cuts in combinations(np.unique(x), count - 1)
        )
        assert misfit(problem, split.branch_of(x), count, rising) == pytest.approx(best)


@pytest.mark.parametrize("classes", [0, 2])
def test_groups_are_the_best_by_brute_force(classes):
    problem = random_problem(0, rows=200, classes=classes, levels=6)
    codes = problem.values[1].astype(int)
    best = min(misfit(problem, np.array(groups)[codes], 3) for groups in product(range(3), repeat=6))
    assert misfit(problem, bands(problem, 1, 3, plain_growth()).branch_of(codes), 3) == pytest.approx(best)


def stepped(gaps):
    generator = np.random.default_rng(0)
    x = generator.uniform(0, 100, 20_000)
    y = generator.random(len(x)) < 0.1 + 0.3 * (x > 35) + 0.4 * (x > 62)
    x[np.flatnonzero(x > 62)[:gaps]] = np.nan
    return Problem((Column("x", Kind.NUMERIC),), x[None], (0,), Target("y", ("no", "yes")), y.astype(float))


def test_cuts_are_round_and_missing_values_get_a_branch_if_they_fill_one():
    growth = Growth(min_leaf=100)
    many, few = (bands(stepped(gaps), 0, 3, growth) for gaps in (500, 40))
    assert (many.thresholds, many.gap_branch) == ((35, 62, np.inf), 3)
    assert (few.thresholds, few.gap_branch) == ((35, 62), 2)
    assert bands(stepped(500), 0, 3, replace(growth, missing="fractional")).branches == 3


def test_there_are_as_many_bands_as_the_smallest_leaf_allows():
    assert bands(stepped(0), 0, 6, Growth(min_leaf=0.3)).branches == 3
    assert bands(random_problem(0), 3, 3, Growth(min_leaf=40)) is None


def test_many_classes_and_no_count_use_chaids_merging():
    problem = random_problem(0, rows=2000, classes=3, levels=8)
    assert bands(problem, 1, 3, Growth()).branches == 3
    assert bands(problem, 1, None, Growth()).groups == ((0, 2, 4, 6), (1, 3, 5, 7))


def test_a_category_outside_the_order_is_placed_like_missing_values():
    problem = random_problem(0, rows=2000, levels=5, gaps=0.002)
    levels = problem.schema[1].levels
    problem = replace(problem, schema=(problem.schema[0], replace(problem.schema[1], order=levels[3::-1])))
    split = bands(problem, 1, 4, Growth(min_leaf=50))
    assert split.groups == ((3,), (2,), (1,), (0,), (4,))
    assert split.gap_branch < 4
