from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from learners import Refusal, Study, TreeClassifier, TreeRegressor, from_frame
from learners.evaluation.rounding import round_further
from learners.pruning.breaks import breaks_in
from learners.pruning.cuts import Pruned
from learners.pruning.grafting import graft
from learners.tree.directions import Directions
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.routing import outputs_for, route
from learners.tree.splits import Split
from tests.helpers.tables import all_rows, grown_on, plain_growth, random_problem

ORDER = ("c0002", "c0000", "c0003", "c0001")
SIGNS = {0: 1, 1: 1, 2: -1}
MONOTONE = {"size": "up", "colour": "up", "grade": "down"}


def ordered_problem(seed, **shape):
    problem = random_problem(seed, **shape)
    size, colour, *others = problem.schema
    return replace(problem, schema=(size, replace(colour, order=ORDER), *others))


def every_cell(tree):
    """The values that the tree can tell apart in each column, with all but the last two in order."""
    numbers = [np.unique([*tree.thresholds_on(column), 99]) for column in (0, 2)]
    return [
        [*numbers[0], np.nan, np.nan],
        [2, 0, 3, 1, -1, np.nan],
        [*numbers[1], np.nan, np.nan],
        [0, 1, 2, -1, np.nan],
    ]


def swept(tree, event):
    """The leaves and rates at every combination of values, with an axis for each column."""
    cells = every_cell(tree)
    values = np.array(list(product(*cells))).T.copy()
    reached = route(tree, values)
    shape = [len(one) for one in cells]
    return reached.reshape(shape), outputs_for(tree, values, reached)[:, event].reshape(shape)


def worst_fall(tree, event):
    rates = swept(tree, event)[1]
    return max(
        (-sign * np.diff(np.moveaxis(rates, at, 0)[:-2], axis=0)).max(initial=0) for at, sign in SIGNS.items()
    )


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"selection": "fair"},
        {"missing": "fractional"},
        {"algorithm": "id3"},
        {"algorithm": "chaid", "significance": 1.0, "merge_level": 0.7},
    ],
)
def test_every_pruning_keeps_the_directions(classes, settings):
    if not classes and settings.get("algorithm") == "id3":
        settings = {"max_leaves": 12}
    event = max(classes - 1, 0)
    for seed in range(3):
        problem = ordered_problem(seed, rows=300, classes=classes, gaps=0.1, weighted=seed == 1)
        if classes and seed == 2:
            problem = replace(
                problem, target=replace(problem.target, class_weights=np.array([5.0, 1, 2][:classes]))
            )
        free = plain_growth(**settings)
        directed = replace(free, monotone=MONOTONE, monotone_class=f"class{event}" if classes else None)
        tree = grow(problem, all_rows(problem), directed)
        assert tree.leaves > 5
        assert worst_fall(grow(problem, all_rows(problem), free), event) > 0.01
        for share in (0, 0.1, 0.3):
            cut = np.random.default_rng(seed).random(len(tree)) < share
            assert worst_fall(tree.pruned(cut), event) < 1e-12


@pytest.mark.parametrize("algorithm", ["cart", "chaid"])
def test_the_breaks_are_those_that_a_sweep_finds(algorithm):
    for seed in range(6):
        problem = ordered_problem(seed, rows=150, gaps=0.1)
        grown_as = problem if seed % 2 else random_problem(seed, rows=150, gaps=0.1)
        tree = grow(
            grown_as, all_rows(problem), Growth(algorithm, min_leaf=8, significance=1.0, merge_level=0.6)
        )
        leaves, rates = swept(tree, 1)
        expected = set()
        for column, sign in SIGNS.items():
            own, rate = (np.moveaxis(one, column, 0)[:-2] for one in (leaves, sign * rates))
            for low, high in zip(*np.triu_indices(len(own), 1), strict=True):
                wrong = rate[low] > rate[high] + 1e-9
                expected |= {(column, *pair) for pair in zip(own[low][wrong], own[high][wrong], strict=True)}
        assert expected
        assert set(breaks_in(Pruned.whole(tree), problem.schema, Directions(SIGNS, 1))) == expected


def test_it_is_as_accurate_as_scikit_learns():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(6000, 4)).astype(np.float32)
    y = X[:, 0] + np.sin(3 * X[:, 0]) - X[:, 1] * (X[:, 2] > 0) + generator.normal(size=len(X))
    ours, theirs = (
        kind(monotonic_cst=[1, -1, 0, 0], min_samples_leaf=20)
        .fit(X[:3000], y[:3000])
        .score(X[3000:], y[3000:])
        for kind in (TreeRegressor, DecisionTreeRegressor)
    )
    assert ours >= theirs - 0.005 > 0.4


@pytest.fixture
def loans():
    generator = np.random.default_rng(0)
    debt, age = generator.uniform(0, 60, (2, 3000)).round()
    risk = 0.05 + 0.4 * (debt > 40) + 0.3 * (debt < 10) + 0.2 * (age < 20)
    region = generator.choice(["north", "south", "east"], len(debt))
    bad = np.where(generator.random(len(debt)) < risk, "yes", "no")
    return Study(from_frame(pd.DataFrame({"debt": debt, "age": age, "region": region, "bad": bad})))


def breaks(study):
    return study.state.scored.breaks(study.state.pruned)


def test_regrowing_keeps_a_direction_and_a_hand_edit_can_break_it(loans):
    loans.grow("bad", monotone={"debt": "up"})
    assert not breaks(loans)
    assert not breaks(loans.split(0, "debt", threshold=40, below="regrow"))
    assert loans.tree.leaves > 4
    assert breaks(loans.split(0, "debt", threshold=[10, 40], below="leaves")) == [(0, 1, 2)]


def test_a_regrown_branch_keeps_the_direction(loans):
    scored = loans.grow("bad", monotone={"debt": "up"}).state.scored
    for node in np.flatnonzero(scored.tree.depth == 2).tolist():
        again = graft(loans.state.pruned, {node: Pruned.whole(scored.regrown_at(node))})
        assert not scored.breaks(again)


def test_a_node_is_bound_only_by_those_that_one_column_leads_to(loans):
    loans.grow("bad", validation=0).split(0, "debt", threshold=40, below="leaves")
    loans.split(2, "age", threshold=19).split(1, "age", threshold=19)
    tree, schema, directions = loans.tree, loans.dataset.schema, Directions({0: 1}, 1)
    _, low, young_low, _, high, young_high, _ = rates = directions.rates(tree)
    assert directions.bounds(tree, schema, np.array([2])).tolist() == [[-np.inf, high]]
    assert directions.bounds(tree, schema, np.array([6])).tolist() == [[low, np.inf]]
    assert directions.bounds(tree, schema, np.array([2, 5]))[1, 0] == (young_low + young_high) / 2
    assert young_low == rates[1:4].max()


def test_directions_that_mean_nothing_are_refused_by_name(loans):
    with pytest.raises(Refusal, match="'region' has no order"):
        loans.grow("bad", monotone={"region": "up"})
    with pytest.raises(Refusal, match="'region' has no event"):
        loans.grow("region", monotone={"debt": "up"})
    with pytest.raises(Refusal, match="direction of 'debt' must be one of up, down"):
        loans.grow("bad", monotone={"debt": "rising"})
    with pytest.raises(Refusal, match="wealth"):
        loans.grow("bad", monotone={"wealth": "up"})
    with pytest.raises(Refusal, match="each of the 2 columns"):
        TreeClassifier(monotonic_cst=[1]).fit([[1, 2], [3, 4]], [0, 1])


def test_a_branch_for_each_category_follows_their_order():
    problem = replace(ordered_problem(0, rows=300, gaps=0.1), features=(1,))
    split = Split.at(grow(problem, all_rows(problem), plain_growth("id3")), 0)
    assert (split.groups, split.gap_branch) == (((2,), (0,), (3,), (1,), ()), 4)


@pytest.mark.parametrize("algorithm", ["cart", "chaid"])
def test_ordered_categories_split_into_runs_that_name_every_level(algorithm):
    problem = ordered_problem(0, rows=1500, classes=3, gaps=0.1)
    tree = grow(problem, all_rows(problem), plain_growth(algorithm))
    nodes = np.flatnonzero(tree.feature == 1)
    assert len(nodes) > 3
    for node in nodes:
        branches = Split.at(tree, node).branch_of(np.array([2.0, 0, 3, 1]))
        assert branches[0] == 0
        assert (np.diff(branches) >= 0).all()


def test_ordered_categories_split_as_their_ranks_would():
    problem = ordered_problem(1, rows=400, gaps=0.1)
    ranks = np.array([1, 3, 0, 2, np.nan])[np.nan_to_num(problem.values[1], nan=4).astype(int)]
    numbers = replace(
        problem,
        schema=(problem.schema[0], problem.schema[2], *problem.schema[2:]),
        values=np.stack((problem.values[0], ranks, *problem.values[2:])),
    )
    ours, as_numbers = (grow(one, all_rows(problem), plain_growth(min_leaf=10)) for one in (problem, numbers))
    assert (ours.feature == 1).any()
    assert np.array_equal(route(ours, problem.values), route(as_numbers, numbers.values))


def test_a_direction_keeps_its_meaning_when_the_event_changes(loans):
    before = loans.grow("bad", monotone={"debt": "up"}).tree
    after = loans.choose_event("no").grow().tree
    assert loans.state.scored.growth.monotone == {"debt": "down"}
    assert np.array_equal(before.threshold, after.threshold, equal_nan=True)


def test_rounding_keeps_the_smallest_leaf():
    problem = random_problem(1, 3000)
    scored = grown_on(problem, min_leaf=90)
    rounding = round_further(scored, Pruned.whole(scored.tree))
    assert rounding.moves
    assert rounding.pruned.tree.tally.rows.min() >= 90
