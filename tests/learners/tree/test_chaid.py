from dataclasses import replace

import numba
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from learners import Refusal, TreeClassifier, TreeRegressor
from learners.data.schema import Column, Kind
from learners.tree.chaid import unstopped_chaid
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.kernels.tails import log_chi_squared_tail, log_f_tail
from learners.tree.packing import is_sound
from learners.tree.problem import Problem, Target
from learners.tree.ranking import rank_columns
from learners.tree.routing import route
from learners.tree.splits import Split
from tests.benchmarks.chaid import peer_table
from tests.helpers.naive import chaid as naive
from tests.helpers.tables import all_rows, random_problem, sample

LEVELS = tuple("abcde")
COLUMNS = {
    "number": Column("x", Kind.NUMERIC),
    "unordered": Column("x", Kind.CATEGORICAL, LEVELS),
    "ordered": Column("x", Kind.CATEGORICAL, LEVELS, order=LEVELS),
}


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("kind", COLUMNS)
def test_groups_and_p_values_are_those_of_a_plain_version(kind, classes):
    for seed in range(3):
        generator = np.random.default_rng(seed)
        x = generator.choice([0, 1, 2, 3, 4, 99], 400, p=[0.3, 0.03, 0.2, 0.2, 0.17, 0.1])
        y = generator.normal(size=100)[x] * 0.6 + generator.normal(size=len(x))
        y = np.searchsorted([-0.3, 0.5][: classes - 1], y).astype(float) if classes else y
        values = np.where(x == 99, np.nan, x)
        problem = Problem((COLUMNS[kind],), values[None], (0,), Target("y", LEVELS[:classes]), y)
        growth = Growth("chaid", min_leaf=20, significance=1.0, max_depth=1)
        stump, log_p = unstopped_chaid(problem, all_rows(problem), growth, all_rows(problem))
        reached = route(stump, problem.values)
        groups, p_value = naive.merged(x, y, kind != "unordered", not classes, 20)
        assert sorted(np.unique(x[reached == leaf]).tolist() for leaf in range(1, len(stump))) == groups
        assert log_p[0] == pytest.approx(np.log(p_value), abs=1e-7)


def test_the_tails_are_scipys_and_go_on_where_those_underflow():
    chi_squared, f = log_chi_squared_tail.py_func, numba.njit(log_f_tail.py_func)
    for freedom in (1, 2, 9, 250):
        for statistic in (0.01, 1, 8, 240, 1200):
            assert chi_squared(statistic, freedom) == pytest.approx(
                stats.chi2.logsf(statistic, freedom), abs=1e-8
            )
    assert chi_squared(50_000, 2) == pytest.approx(-25_000)
    for groups, rows in ((2, 5), (2, 100_000), (7, 300)):
        for ratio in (0.01, 1, 3, 90):
            expected = stats.f.logsf(ratio, groups - 1, rows - groups)
            assert f(ratio * (groups - 1), rows - groups, groups, rows) == pytest.approx(expected, abs=1e-7)


def test_it_finds_the_same_tree_as_the_chaid_package():
    """The leaves' sizes were recorded from chaid 5.5.1 by `peer_tree(frame, 2)`."""
    frame = peer_table(3000, 4)
    tree = TreeClassifier(algorithm="chaid", min_samples_leaf=30, max_depth=2, correction="none")
    leaves = tree.fit(frame.drop(columns="y"), frame["y"]).apply(frame.drop(columns="y"))
    sizes = [
        54,
        56,
        65,
        69,
        71,
        85,
        86,
        87,
        94,
        118,
        119,
        120,
        132,
        144,
        149,
        173,
        174,
        175,
        239,
        243,
        266,
        281,
    ]
    assert sorted(np.unique(leaves, return_counts=True)[1].tolist()) == sizes


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_trees_are_sound_and_count_the_rows_that_they_route(classes):
    problem = random_problem(3, rows=3000, classes=classes, gaps=0.1, weighted=True, levels=300)
    growth = Growth("chaid", min_leaf=15, significance=0.9, correction="none")
    tree = grow(problem, all_rows(problem), growth, n_jobs=2)
    assert is_sound(tree, problem.schema)
    assert tree.branches.max() > 2
    assert tree.tally.rows.min() >= 15
    routed = np.bincount(route(tree, problem.values), minlength=len(tree))
    assert np.array_equal(routed, tree.tally.rows * tree.is_leaf)


def test_numbers_start_as_ten_bins_of_equal_size():
    x = np.random.default_rng(0).permutation(1000).astype(float)
    tree = TreeRegressor(algorithm="chaid", max_depth=1).fit(x[:, None], x).tree_
    assert Split.at(tree, 0).thresholds == tuple(np.arange(1, 10) * 100 - 0.5)


def test_the_strongest_column_wins_where_every_p_value_underflows():
    generator = np.random.default_rng(0)
    y = generator.integers(2, size=40_000)
    frame = pd.DataFrame(
        {name: y ^ (generator.random(len(y)) < noise) for name, noise in (("a", 0.2), ("b", 0.1))}
    )
    assert TreeClassifier(algorithm="chaid").fit(frame, y).tree_.feature[0] == 1


def test_noise_is_not_split():
    problem = random_problem(0, rows=2000)
    problem = replace(problem, y=np.random.default_rng(1).permutation(problem.y))
    assert len(grow(problem, all_rows(problem), Growth("chaid"))) == 1


def test_limits_on_leaves_and_gain_apply():
    problem = random_problem(1, rows=3000)
    rows = all_rows(problem)
    whole = grow(problem, rows, Growth("chaid"))
    assert 1 < grow(problem, rows, Growth("chaid", max_leaves=12)).leaves <= 12 < whole.leaves
    assert 1 < grow(problem, rows, Growth("chaid", min_gain=0.01)).leaves < whole.leaves


def test_other_splits_are_ranked_as_the_tree_chose():
    problem = random_problem(2, rows=800, gaps=0.1)
    rows = all_rows(problem)
    tree = grow(problem, rows, Growth("chaid"))
    ranked = rank_columns(problem, rows, np.ones(len(rows)), Growth("chaid"), rows)
    assert (ranked[0].column, ranked[0].branches) == (tree.feature[0], tree.branches[0])
    assert [one.p_value for one in ranked] == sorted(one.p_value for one in ranked)


def test_a_study_has_the_curve_and_folds():
    study = sample("penguins").grow("species", algorithm="chaid").prune()
    assert len(study.cross_validation().folds) == 10
    assert study.figures().validation_error < 0.1


@pytest.mark.parametrize("setting", [{"criterion": "entropy"}, {"missing": "fractional"}])
def test_settings_that_it_cannot_follow_are_refused(setting):
    with pytest.raises(Refusal, match="CHAID"):
        Growth("chaid", **setting)
