"""Fair selection, and the size of the smallest leaf."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from learners import Refusal, Study, from_frame
from learners.tree.grow import grow
from learners.tree.growth import Growth
from tests.helpers.tables import all_rows, random_problem


def customers(seed, levels, rows=2000, effect=0.0):
    """Age matters a little, and the postcode as much as `effect` says."""
    generator = np.random.default_rng(seed)
    postcode, age = generator.integers(levels, size=rows), generator.integers(18, 80, rows)
    chance = 0.42 + 0.16 * (age > 50) + effect * generator.choice([-1, 1], levels)[postcode]
    return pd.DataFrame(
        {
            "postcode": [f"P{code}" for code in postcode],
            "age": age,
            "spend": generator.normal(size=rows),
            "weight": generator.exponential(size=rows),
            "y": (generator.random(rows) < chance).astype(int),
        }
    )


def study_of(frame, **settings):
    return Study(from_frame(frame)).grow("y", validation=0, **{"excluded": ["weight"]} | settings)


def rows_tested_on_postcode(tree):
    return tree.tally.rows[tree.feature == 0].sum() / tree.tally.rows[~tree.is_leaf].sum()


@pytest.mark.parametrize("levels", [30, 100, 400, 1500])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"criterion": "gini"},
        {"criterion": "misclassification"},
        {"criterion": "gain_ratio"},
        {"task": "regression"},
        {"weight_column": "weight", "excluded": []},
    ],
    ids=str,
)
def test_a_many_level_column_does_not_win_by_chance(levels, settings):
    frame = customers(levels, levels)
    study = study_of(frame, **settings)
    assert rows_tested_on_postcode(study.tree) < 0.01
    assert 0 not in [one.column for one in study.other_splits(0)]


def test_levels_that_have_no_event_by_chance_are_not_gathered():
    # At a rate of 4%, about half of these levels have no event. They tie with the rare ones at either end.
    events = [(2, 0), *[(20, 0), (20, 1), (20, 0), (20, 2)] * 12, (2, 0)]
    rows = [
        (f"P{at:02}", "bad" if row < hits else "good")
        for at, (size, hits) in enumerate(events)
        for row in range(size)
    ]
    frame = pd.DataFrame(rows, columns=["postcode", "y"])
    assert Study(from_frame(frame)).grow("y", validation=0).tree.leaves == 1


def test_plain_selection_is_fooled_by_the_same_column():
    study = study_of(customers(0, 400), selection="plain")
    assert study.tree.feature[0] == study.other_splits(0)[0].column == 0


def test_folds_and_regrown_branches_are_fair_too():
    study = study_of(customers(1, 400))
    assert all(rows_tested_on_postcode(fold.top) < 0.02 for fold in study.cross_validation().folds)
    grown = study.tree
    node = int(np.flatnonzero((grown.depth == 4) & ~grown.is_leaf)[0])
    regrown = study.cut(node).regrow(node).tree
    np.testing.assert_array_equal(regrown.feature, grown.feature)
    np.testing.assert_array_equal(regrown.threshold, grown.threshold)


@pytest.mark.parametrize(("levels", "effect"), [(30, 0.15), (100, 0.2), (400, 0.41)])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_many_level_column_with_real_signal_is_used(levels, effect, task):
    study = study_of(customers(2, levels, effect=effect), task=task).prune()
    assert study.model().tree.feature[0] == 0


def test_one_telling_level_is_found_among_many_rare_ones():
    frame = customers(3, 1500)
    frame.loc[:119, ["postcode", "y"]] = "Pbad", 1
    study = study_of(frame)
    assert study.tree.feature[0] == 0
    assert sorted(study.tree.tally.rows[study.tree.children(0)]) == [120, 1880]


def test_a_chance_split_can_still_be_made_by_hand():
    assert study_of(customers(4, 400)).split(0, "postcode", below="leaves").tree.feature[0] == 0


def bits_gained(y, left):
    parts = [y, y[left], y[~left]]
    whole, first, second = (len(part) * entropy(np.bincount(part), base=2) for part in parts)
    return whole - first - second


@pytest.mark.parametrize("seed", range(12))
def test_the_root_has_the_most_gain_less_its_charge(seed):
    problem = random_problem(seed, 150, classes=3, levels=6)
    y, merits = problem.y.astype(int), {}
    for column, values in enumerate(problem.values):
        present = np.unique(values)
        if problem.schema[column].levels:
            sizes = range(1, len(present))
            tests = [
                (np.isin(values, group), math.log2(math.comb(len(present), size)) - 1)
                for size in sizes
                for group in combinations(present, size)
            ]
        else:
            tests = [(values <= value, math.log2(len(present) - 1)) for value in present[:-1]]
        merits[column] = max((bits_gained(y, left) - bits, bits_gained(y, left)) for left, bits in tests)
    tree = grow(problem, all_rows(problem), Growth(min_leaf=1, max_depth=1))
    assert tree.feature[0] == max(merits, key=merits.get)
    found = tree.tally.rows * entropy(tree.tally.counts, base=2, axis=1) @ [1, -1, -1]
    assert found == pytest.approx(merits[tree.feature[0]][1])


def test_a_split_that_cannot_pay_is_still_made_where_no_other_can():
    frame = pd.DataFrame({"a": [0, 0, 1, 1] * 4, "b": [0, 1] * 8, "y": [0, 1, 1, 0] * 4})
    assert Study(from_frame(frame)).grow("y").figures().training_error == 0
    assert study_of(customers(5, 30), min_leaf=1).figures().training_error == 0


@pytest.mark.parametrize(
    ("rows", "settings", "least"),
    [
        (90, {}, 2),
        (2500, {}, 10),
        (40_000, {"max_depth": 12}, 40),
        (2500, {"min_leaf": "3%"}, 75),
        (2500, {"min_leaf": 0.03}, 75),
        (2500, {"min_leaf": 3}, 3),
    ],
)
def test_the_smallest_leaf_scales_with_the_table_or_is_a_share(rows, settings, least):
    study = study_of(customers(6, 30, rows), **settings)
    assert study.state.scored.smallest_leaf == least
    assert least <= study.tree.tally.rows.min() <= 1.1 * least + 1


def test_the_textbook_algorithms_keep_two_rows_a_leaf():
    assert study_of(customers(6, 30), algorithm="c45").state.scored.smallest_leaf == 2


@pytest.mark.parametrize("size", ["60%", "many", 0, 2.5, "0%", -0.1])
def test_an_impossible_smallest_leaf_is_refused(size):
    with pytest.raises(Refusal, match="minimum rows in a leaf"):
        Growth(min_leaf=size)
