from dataclasses import fields, replace

import numpy as np
import pytest

from learners.data.schema import Column, Kind
from learners.support.errors import Cancelled
from learners.support.progress import unwatched
from learners.tree import scheduler
from learners.tree.chaid import squared_impurity
from learners.tree.grow import grow
from learners.tree.kernels.buffers import GAP, SLOT_BITS, SLOT_MASK
from learners.tree.newton import grow_on_bins
from learners.tree.presort import presort, sorted_entries
from learners.tree.problem import Problem, Target
from learners.tree.routing import outputs_for, predict, route
from learners.tree.training_rows import TrainingRows
from tests.helpers.naive import growing as naive
from tests.helpers.tables import all_rows, plain_growth, random_problem

WAYS = [
    (2, "cart", "gini"),
    (2, "cart", "entropy"),
    (4, "cart", "gini"),
    (4, "cart", "entropy"),
    (3, "cart", "misclassification"),
    (2, "id3", "entropy"),
    (3, "id3", "gini"),
    (0, "cart", "squared_error"),
]


def one_column(values, answers):
    values = np.array([values], float)
    return Problem(
        (Column("x", Kind.NUMERIC),), values, (0,), Target("y", ("a", "b")), np.array(answers, float)
    )


def assert_same_tree(first, second):
    for one, other in ((first, second), (first.tally, second.tally)):
        for field in fields(one):
            if isinstance(getattr(one, field.name), np.ndarray):
                np.testing.assert_array_equal(
                    getattr(one, field.name), getattr(other, field.name), field.name
                )


@pytest.mark.parametrize(("classes", "algorithm", "criterion"), WAYS)
@pytest.mark.parametrize(("gaps", "missing"), [(0, "learned"), (0.2, "learned"), (0.15, "fractional")])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_node_takes_the_best_split_that_brute_force_finds(
    classes, algorithm, criterion, gaps, missing, weighted
):
    problem = random_problem(classes + 10 * weighted, 45, classes, gaps, weighted)
    # Ordering the levels is exact only while the minimum leaf size rules out no grouping.
    min_leaf = 3 if weighted and (classes > 2 or algorithm == "id3") else 1
    growth = plain_growth(
        algorithm, criterion, missing, min_leaf=min_leaf, max_depth=3 if missing == "fractional" else None
    )
    if missing == "fractional" and algorithm == "cart" and classes <= 2:
        problem = replace(problem, features=(0, 2))
    tree = grow(problem, all_rows(problem), growth)

    assert tree.leaves > 3
    for node, rows, shares, split in naive.walk(tree, problem, all_rows(problem)):
        weights, answers = problem.weights(rows) * shares, problem.y[rows]
        assert tree.tally.rows[node] == pytest.approx(shares.sum())
        if classes:
            assert tree.tally.counts[node] == pytest.approx(
                np.bincount(answers.astype(int), weights, classes)
            )
        else:
            assert tree.tally.mean[node] == pytest.approx(np.average(answers, weights=weights))
            assert tree.tally.squares[node] == pytest.approx(
                naive.impurity(criterion, answers, weights), abs=1e-9
            )
        best = naive.best_gain(problem, rows, shares, growth)
        if split is None:
            assert len(set(answers)) == 1 or best is None or tree.depth[node] == growth.max_depth
        else:
            assert naive.gain_of(split, criterion, answers, weights) == pytest.approx(best, abs=1e-9)
            values = problem.values[tree.feature[node], rows]
            assert tree.distinct[node] == len(set(values[~np.isnan(values)]))


@pytest.mark.parametrize("algorithm", ["cart", "c45"])
@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_new_rows_are_predicted_as_a_plain_walk_predicts_them(algorithm, missing):
    training = random_problem(1, 150, 3, gaps=0.1)
    tree = grow(training, all_rows(training), plain_growth(algorithm, missing=missing))
    new = random_problem(2, 100, 3, gaps=0.2, levels=6).values
    expected = [naive.output_for(tree, row) for row in new.T]
    for layout in (new, np.asfortranarray(new)):
        np.testing.assert_allclose(outputs_for(tree, layout, route(tree, layout)), expected, atol=1e-12)


@pytest.mark.parametrize(
    "growth",
    [
        plain_growth(),
        plain_growth("c45", missing="fractional"),
        plain_growth("id3", missing="fractional", max_depth=6),
        plain_growth(significance=0.05),
    ],
)
def test_the_tree_does_not_depend_on_threads_or_on_where_work_is_handed_over(growth, monkeypatch):
    problem = random_problem(3, 15_000, 3, gaps=0.05, weighted=True, levels=20)
    alone = grow(problem, all_rows(problem), growth, n_jobs=1)
    monkeypatch.setattr(scheduler, "_LEAST_BUDGET", 1)
    monkeypatch.setattr(scheduler, "_COUNTS_A_CALL", 150)
    assert_same_tree(alone, grow(problem, all_rows(problem), growth, n_jobs=4))


def test_filtering_the_sorted_order_equals_sorting_afresh():
    problem = random_problem(4, 300, gaps=0.1)
    keep = np.random.default_rng(0).random(300) < 0.7
    filtered = presort(problem, all_rows(problem)).subset(keep)
    assert_same_tree(
        grow(problem, filtered, plain_growth()), grow(problem, np.flatnonzero(keep), plain_growth())
    )


@pytest.mark.parametrize("rows", [5, 16, 17, 5000, 100_000])
def test_ranks_equal_numpys_on_awkward_floats(rows):
    generator = np.random.default_rng(rows)
    awkward = [0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, -1.7e308, 1.7e308, 1.0, np.nextafter(1, 2)]
    for values in (
        generator.choice(awkward, rows),
        generator.normal(size=rows),
        generator.normal(size=rows).round(1),
        np.full(rows, np.nan),
        np.exp(generator.normal(size=rows) * 100),
        np.append(1 + generator.integers(900, size=rows - 1) * 2.0**-52, -1e300),
        1.7e9 + generator.integers(50, size=rows),
    ):
        entries = sorted_entries(values.copy(), False, np.empty(rows, np.int64))
        ranks = np.empty(rows, np.int64)
        ranks[entries & SLOT_MASK] = entries >> SLOT_BITS
        assert (np.diff(entries) > 0).all()
        np.testing.assert_array_equal(
            ranks, np.where(np.isnan(values), GAP, np.unique(values, return_inverse=True)[1])
        )


def test_a_tree_thousands_of_levels_deep_is_ordinary():
    problem = one_column(range(5001), np.arange(5001) % 2)
    tree = grow(problem, all_rows(problem), plain_growth(min_leaf=1))
    assert tree.depth.max() == 5000
    np.testing.assert_array_equal(predict(tree, problem.values), problem.y)


def test_being_missing_can_itself_be_the_split():
    problem = one_column([1, 1, 1, np.nan, np.nan], [0, 0, 0, 1, 1])
    tree = grow(problem, all_rows(problem), plain_growth())
    assert predict(tree, np.array([[np.inf, -4, np.nan]])).tolist() == [0, 0, 1]


def test_many_levels_and_many_classes_are_grouped_well():
    generator = np.random.default_rng(0)
    codes = generator.integers(5000, size=20_000)
    answers = generator.integers(4, size=5000)[codes].astype(float)
    column = Column("code", Kind.CATEGORICAL, tuple(map(str, range(5000))))
    problem = Problem((column,), codes[None].astype(float), (0,), Target("y", tuple("abcd")), answers)
    tree = grow(problem, all_rows(problem), plain_growth())
    assert tree.leaves == 4
    assert tree.loss[tree.is_leaf].sum() == 0


def test_progress_can_cancel():
    def cancel_midway(share):
        if share > 0.3:
            raise Cancelled

    problem = random_problem(0, 50_000)
    with pytest.raises(Cancelled):
        grow(problem, all_rows(problem), plain_growth(), progress=cancel_midway)


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_folds_tree_on_bins_is_the_exact_one_where_each_value_has_a_bin(classes, weighted):
    problem = random_problem(2, 1000, classes, gaps=0.1, weighted=weighted)
    problem.values[0] = (problem.values[0] * 8).round()
    rows, growth = all_rows(problem), plain_growth(min_leaf=30, max_depth=4)
    binned = grow_on_bins(problem, TrainingRows(problem, rows), growth, unwatched)
    exact = grow(problem, rows, growth)
    assert np.array_equal(
        binned.tally.rows[binned.is_leaf], np.bincount(route(binned, problem.values))[binned.is_leaf]
    )
    ours, theirs = (squared_impurity(tree.tally)[tree.is_leaf].sum() for tree in (binned, exact))
    assert ours == pytest.approx(theirs)
