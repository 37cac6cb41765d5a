from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency, false_discovery_control
from sklearn.tree import DecisionTreeRegressor

from learners.tree.kernels import buffers
from learners.tree.stopping import corrected_p_values
from tests.helpers.naive import growing as naive
from tests.helpers.tables import all_rows, grown_on, random_problem


@pytest.mark.parametrize(
    ("ours", "theirs", "reason"),
    [
        ({"max_depth": 3}, {"max_depth": 3}, buffers.TOO_DEEP),
        ({"max_leaves": 11}, {"max_leaf_nodes": 11}, buffers.ENOUGH_LEAVES),
        ({"min_split": 40}, {"min_samples_split": 40}, buffers.TOO_SMALL),
        ({"min_leaf": 15}, {"min_samples_leaf": 15}, buffers.TOO_SMALL),
        ({"min_gain": 0.02}, {"min_impurity_decrease": 0.02}, buffers.TOO_LITTLE_GAIN),
    ],
)
def test_rules_stop_where_scikit_learns_do_and_say_why(ours, theirs, reason):
    problem = replace(random_problem(0, 400, classes=0), features=(0, 2))
    tree = grown_on(problem, **{"min_leaf": 1} | ours).tree
    peer = DecisionTreeRegressor(**theirs).fit(problem.values[[0, 2]].T, problem.y).tree_
    assert sorted(tree.tally.mean[tree.is_leaf]) == pytest.approx(
        sorted(peer.value[peer.feature < 0].ravel())
    )
    assert reason in tree.stop[tree.is_leaf]


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_the_chi_squared_rule_keeps_just_the_splits_that_scipy_finds_significant(algorithm):
    problem = random_problem(5, 300, classes=3)
    full = grown_on(problem, algorithm=algorithm).tree
    failed = np.zeros(len(full), bool)
    for node, rows, _, split in naive.walk(full, problem, all_rows(problem)):
        if split is not None:
            answers = problem.y[rows]
            table = [
                [np.sum((split == branch) & (answers == label)) for label in set(answers)]
                for branch in set(split)
            ]
            failed[node] = chi2_contingency(table, correction=False).pvalue > 0.02
    stopped = grown_on(problem, algorithm=algorithm, significance=0.02, correction="none").tree
    assert 3 < stopped.leaves < full.leaves
    np.testing.assert_array_equal(stopped.parent, full.pruned(failed).parent)


def test_corrections_follow_their_definitions():
    evidence = np.array([[[9.0, 1, 4], [7.5, 2, 1], [0.2, 1, 10], [0, 0, 0]]])
    raw = corrected_p_values(evidence, "none")[0]
    assert raw == pytest.approx([0.0026998, 0.0235177, 0.6547208, 1], abs=1e-6)
    assert corrected_p_values(evidence, "bonferroni")[0] == pytest.approx(np.minimum(raw * 15, 1))
    expected = false_discovery_control(np.minimum(raw[:3] * [4, 1, 10], 1))
    assert corrected_p_values(evidence, "benjamini-hochberg")[0, :3] == pytest.approx(expected)


@pytest.mark.parametrize("classes", [2, 0])
def test_a_correction_stops_the_false_patterns_that_the_raw_test_finds_in_noise(classes):
    split = dict.fromkeys(["none", "bonferroni", "benjamini-hochberg"], 0)
    for seed in range(40):
        problem = random_problem(seed, 200, classes)
        noise = replace(problem, y=np.random.default_rng(seed + 99).permutation(problem.y))
        for correction in split:
            split[correction] += grown_on(noise, significance=0.05, correction=correction).tree.leaves > 1
    assert split["none"] > 15
    assert max(split["bonferroni"], split["benjamini-hochberg"]) <= 4


def test_the_pessimistic_rule_keeps_splits_that_pay_for_their_leaves():
    tree = grown_on(random_problem(1, 300), min_pessimistic_gain=0.01, omega=1).tree
    saved = (tree.loss - tree.sum_children(tree.loss))[~tree.is_leaf]
    assert len(saved) > 0
    assert (saved >= 1 + 0.01 * 300).all()
    assert buffers.NOT_PESSIMISTIC in tree.stop
