from dataclasses import replace

import numpy as np
import pytest

from learners.evaluation.pricing import Pricing
from learners.pruning.cuts import Pruned
from learners.pruning.raising import raise_subtree
from learners.pruning.settings import CRITERIA, Pruning
from learners.tree.problem import Target
from learners.tree.routing import predict
from tests.helpers.naive import growing, pruning
from tests.helpers.tables import grown_on, random_problem

SETTINGS = Pruning(omega=1.5, alpha_rule="manual", alpha=0.02)


def small(seed):
    classes, algorithm = [(2, "cart"), (3, "id3"), (0, "cart")][seed % 3]
    problem = random_problem(seed, 90, classes, gaps=0.05, weighted=seed % 2)
    return grown_on(problem, validation=0.3, algorithm=algorithm, max_leaves=13)


@pytest.mark.parametrize("seed", range(9))
def test_the_best_cuts_are_the_best_of_all_prunings(seed):
    grown = small(seed)
    prunings = pruning.all_prunings(grown.tree)
    applicable = [one for one in Pricing(grown, SETTINGS).criteria.values() if not one.obstacle]
    assert len(applicable) == len(CRITERIA) - 1 - 2 * grown.tree.target.regression  # and one needs folds
    for criterion in applicable:
        costs = criterion.costs
        totals = np.array(
            [costs.leaf[list(leaves)].sum() + costs.split[list(splits)].sum() for leaves, splits in prunings]
        )
        best = Pruned.whole(grown.tree).best(costs)
        assert best.total(costs) == pytest.approx(totals.min())
        tied = [
            len(leaves)
            for (leaves, _), total in zip(prunings, totals, strict=True)
            if total <= totals.min() + 1e-10
        ]
        assert best.leaves == min(tied)


def squared_errors(tree):
    if tree.target.regression:
        return tree.loss
    classes = np.eye(len(tree.target.classes))
    return np.array([((classes - own / own.sum()) ** 2).sum(axis=1) @ own for own in tree.tally.counts])


@pytest.mark.parametrize("risk", ["error", None])
@pytest.mark.parametrize("seed", range(9))
def test_exactly_k_leaves_is_the_best_of_all_prunings_of_that_size(seed, risk):
    grown, lowest = small(seed), {}
    loss = grown.tree.loss if risk else squared_errors(grown.tree)
    for leaves, _ in pruning.all_prunings(grown.tree):
        lowest[len(leaves)] = min(lowest.get(len(leaves), np.inf), loss[list(leaves)].sum())
    pricing, whole = Pricing(grown, Pruning(risk=risk)), Pruned.whole(grown.tree)
    for size in range(1, grown.tree.leaves + 3):
        found, nearest = pricing.with_leaves(whole, size), max(k for k in lowest if k <= size)
        assert (found.leaves, loss[found.leaf_nodes].sum()) == (
            nearest,
            pytest.approx(lowest[nearest]),
        )
        above = min((k for k in lowest if k >= size), default=nearest)
        assert pricing.with_leaves(whole, size, upwards=True).leaves == above


@pytest.mark.parametrize("risk", ["error", "impurity"])
@pytest.mark.parametrize(("classes", "algorithm"), [(2, "cart"), (3, "id3"), (0, "cart")])
def test_the_sequence_equals_collapsing_weakest_links_one_by_one(classes, algorithm, risk):
    grown = grown_on(random_problem(7, 150, classes), algorithm=algorithm)
    alphas, leaves = zip(*pruning.weakest_links(grown.tree, grown.statistics.risk(risk)), strict=True)
    sequence = grown.sequence(risk)
    assert (
        sequence.leaves.tolist()
        == list(leaves)
        == [sequence.pruned(step).leaves for step in range(len(leaves))]
    )
    assert sequence.alphas == pytest.approx(alphas, abs=1e-12)
    costs = Pricing(grown, SETTINGS).criteria["mdl"].costs
    assert sequence.totals(costs) == pytest.approx(
        [sequence.pruned(step).total(costs) for step in range(len(leaves))]
    )


@pytest.mark.parametrize(
    ("counts", "j48", "wilson"), [((6, 0), 1.238, 0.441), ((15, 1), 2.476, 1.891), ((9, 5), 6.761, 6.284)]
)
def test_c45_bounds_match_the_worked_figures(counts, j48, wilson):
    problem = replace(random_problem(0, sum(counts)), y=np.repeat([0.0, 1.0], counts))
    grown = grown_on(problem, max_depth=0)
    for bound, expected in (("j48", j48), ("wilson", wilson)):
        assert Pricing(grown, Pruning(c45_bound=bound)).criteria["c45"].costs.leaf[0] * sum(
            counts
        ) == pytest.approx(expected, abs=5e-4)


def test_aic_and_bic_count_the_free_parameters_and_the_likelihood():
    grown = grown_on(random_problem(2, 100, 3), max_leaves=4)
    tree, whole = grown.tree, Pruned.whole(grown.tree)
    shares = [
        growing.output_for(tree, row)[int(answer)]
        for row, answer in zip(grown.problem.values.T, grown.problem.y, strict=True)
    ]
    free, deviance = 4 * 2 + 3, -2 * np.log(shares).sum()
    assert whole.total(Pricing(grown, SETTINGS).criteria["aic"].costs) == pytest.approx(2 * free + deviance)
    assert whole.total(Pricing(grown, SETTINGS).criteria["bic"].costs) == pytest.approx(
        np.log(100) * free + deviance
    )


@pytest.mark.parametrize("criterion", ["bic", "mdl"])
def test_gaussian_criteria_recover_a_planted_step_function(criterion):
    problem, generator = random_problem(0, 2000, classes=0), np.random.default_rng(1)
    answers = 5.0 * (problem.values[0] > 0) + 3.0 * (problem.values[3] == 1) + generator.normal(size=2000)
    grown = grown_on(replace(problem, y=answers), min_leaf=10)
    assert grown.statistics.variance == pytest.approx(1, rel=0.1)
    assert Pricing(grown, Pruning(criterion)).prune(Pruned.whole(grown.tree)).leaves in (4, 5)


def test_merging_leaves_changes_no_prediction_and_leaves_nothing_to_merge():
    grown = grown_on(random_problem(3, 400), min_leaf=8)
    merged = Pruned.whole(grown.tree).merged().compact()
    new = random_problem(4, 500, gaps=0.1).values
    assert merged.leaves < grown.tree.leaves
    np.testing.assert_array_equal(predict(merged, new), predict(grown.tree, new))
    for node in np.flatnonzero(~merged.is_leaf):
        children = merged.children(node)
        assert not (merged.is_leaf[children].all() and len(set(merged.prediction[children])) == 1)


@pytest.mark.parametrize(("classes", "algorithm"), [(3, "cart"), (3, "id3"), (0, "cart")])
@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_a_raised_subtree_is_tallied_with_all_its_new_rows(classes, algorithm, missing):
    problem = random_problem(8, 200, classes, gaps=0.1, weighted=True, levels=7)
    if classes:
        problem = replace(problem, target=Target("answer", problem.target.classes, np.array([1, 2.0, 0.5])))
    grown = grown_on(problem, algorithm=algorithm, missing=missing, max_depth=4)
    for node in np.flatnonzero(~grown.tree.is_leaf)[1:5]:
        tree = raise_subtree(Pruned.whole(grown.tree), problem, grown.partition.training, node).tree
        assert tree.feature[grown.tree.parent[node]] == grown.tree.feature[node]
        for at, rows, shares, _ in growing.walk(tree, problem, grown.partition.training):
            assert tree.tally.weight[at] == pytest.approx(problem.weights(rows) @ shares)
            assert tree.tally.weight[at] > 0
