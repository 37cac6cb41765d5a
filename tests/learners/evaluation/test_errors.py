from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from learners.evaluation.partition import hold_out
from learners.evaluation.pricing import Pricing
from learners.evaluation.resampling import deal_folds
from learners.pruning.cuts import Pruned
from learners.pruning.settings import Pruning
from learners.tree.problem import Target
from learners.tree.routing import predict
from tests.helpers.tables import all_rows, grown_on, random_problem


def error_of_predict(tree, problem, rows):
    predicted, actual = predict(tree, problem.values[:, rows]), problem.y[rows]
    weights = problem.weights(rows)
    if tree.target.regression:
        return np.average((predicted - actual) ** 2, weights=weights)
    costs = 1 - np.eye(len(tree.target.classes)) if tree.target.costs is None else tree.target.costs
    return np.average(
        costs[actual.astype(int), predicted],
        weights=weights * tree.target.weight_by_class[actual.astype(int)],
    )


@pytest.mark.parametrize("missing", ["learned", "fractional"])
@pytest.mark.parametrize("stakes", ["none", "costs and weights", "regression"])
def test_every_displayed_error_is_that_of_predict(missing, stakes):
    problem = random_problem(0, 240, 0 if stakes == "regression" else 3, gaps=0.15, weighted=stakes != "none")
    if stakes == "costs and weights":
        costs = np.array([[0, 1, 4], [2, 0, 1], [3, 0.5, 0]])
        problem = replace(
            problem, target=Target("answer", problem.target.classes, np.array([1, 2.0, 0.7]), costs)
        )
    grown = grown_on(problem, validation=0.3, missing=missing, min_leaf=4)
    sequence = grown.sequence("error")
    for card in (grown.training, grown.validation):
        prunings = [sequence.pruned(step) for step in range(len(sequence.alphas))]
        expected = [error_of_predict(pruned.compact(), problem, card.rows) for pruned in prunings]
        assert [card.error(pruned) for pruned in prunings] == pytest.approx(expected)
        assert card.errors_along(sequence) == pytest.approx(expected)
        low, high = card.interval(prunings[2])
        assert low < expected[2] < high


def test_the_interval_of_an_error_rate_is_wilsons():
    grown = grown_on(random_problem(0, 200), validation=0.25)
    whole = Pruned.whole(grown.tree)
    expected = binomtest(round(grown.validation.error(whole) * 50), 50).proportion_ci(method="wilson")
    assert grown.validation.interval(whole) == pytest.approx(tuple(expected), abs=1e-6)


def test_the_cross_validated_curve_equals_growing_and_pruning_each_fold_by_hand():
    problem = random_problem(1, 150, gaps=0.05)
    grown = grown_on(problem)
    folds, alphas = grown.cross_validate("error"), grown.sequence("error").alphas
    fold_of = deal_folds(problem, all_rows(problem), 5, seed=0)
    for fold in range(5):
        kept = fold_of != fold
        own = grown_on(replace(problem, values=problem.values[:, kept], y=problem.y[kept]))
        for step in range(1, len(alphas) - 1):
            settings = Pruning(
                "cost-complexity", alpha_rule="manual", alpha=np.sqrt(alphas[step] * alphas[step + 1])
            )
            tree = Pricing(own, settings).prune(Pruned.whole(own.tree)).compact()
            assert folds.leaves[fold, step] == tree.leaves
            assert folds.held_out[fold, step] == pytest.approx(
                error_of_predict(tree, problem, np.flatnonzero(~kept))
            )
    assert folds.error == pytest.approx(folds.held_out.mean(axis=0))


def test_each_alpha_rule_prunes_to_the_tree_that_it_names():
    grown = grown_on(random_problem(2, 600), validation=0.25)
    sequence = grown.sequence("error")
    folds = grown.cross_validate("error")
    sizes = {
        rule: Pricing(grown, Pruning("cost-complexity", alpha_rule=rule), folds)
        .prune(Pruned.whole(grown.tree))
        .leaves
        for rule in ("cv", "one-se", "validation")
    }
    validation = grown.validation.errors_along(sequence)
    lowest = np.flatnonzero(np.isclose(folds.error, folds.error.min()))[-1]
    assert sizes["cv"] == sequence.leaves[lowest]
    assert (
        sizes["one-se"]
        == sequence.leaves[folds.error <= folds.error[lowest] + folds.standard_error[lowest]].min()
    )
    assert sizes["validation"] == sequence.leaves[np.isclose(validation, validation.min())].min()


def test_the_split_is_seeded_stratified_and_keeps_every_class_in_training():
    problem = replace(random_problem(0, 1002, 4), y=np.repeat([0.0, 1, 2, 3], [700, 300, 1, 1]))
    rows = all_rows(problem)
    first = hold_out(problem, rows, 0.2, 0.2, seed=1)
    assert sorted(np.concatenate(list(vars(first).values()))) == rows.tolist()
    assert np.bincount(problem.y[first.training].astype(int)).tolist() == [420, 180, 1, 1]
    assert np.bincount(problem.y[first.validation].astype(int)).tolist() == [140, 60]
    assert hold_out(problem, rows, 0.3, 0.2, seed=1).test.tolist() == first.test.tolist()
    assert hold_out(problem, rows, 0.2, 0.2, seed=2).test.tolist() != first.test.tolist()
