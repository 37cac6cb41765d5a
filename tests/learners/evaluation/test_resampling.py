from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from learners.evaluation import diagnosis
from learners.evaluation.estimates import estimate
from learners.evaluation.fitting import TreeProcedure
from learners.evaluation.methods import Resampling
from learners.evaluation.partition import hold_out
from learners.evaluation.recipe import NESTED, PRUNED, Recipe
from learners.evaluation.resampling import Plan
from learners.evaluation.significance import compare_folds, compare_rows, holm
from learners.evaluation.stability import split_stability
from learners.pruning.cuts import Pruned
from learners.pruning.settings import Pruning
from learners.support.errors import Refusal
from learners.tree.routing import outputs_for, predict, route
from learners.tree.training_rows import TrainingRows
from tests.helpers.tables import all_rows, grown_on, plain_growth, random_problem


def plan(problem, *settings, **named):
    return Plan(problem, all_rows(problem), Resampling(*settings, **named))


def noise(rows):
    return replace(random_problem(0, rows), y=np.random.default_rng(9).permutation(rows) % 2.0)


@pytest.mark.parametrize("missing", ["learned", "fractional"])
@pytest.mark.parametrize("classes", [2, 4])
def test_class_metrics_are_scikit_learns(classes, missing):
    problem = random_problem(0, 500, classes, gaps=0.1, weighted=True)
    grown = grown_on(problem, validation=0.4, min_leaf=8, missing=missing)
    pruned, rows = grown.sequence("error").pruned(2), grown.partition.validation
    tree = pruned.compact()
    values = problem.values[:, rows]
    actual = problem.y[rows]
    weighted = {"sample_weight": problem.weights(rows)}
    predicted = predict(tree, values)
    shares = outputs_for(tree, values, route(tree, values)).round(12)
    outcomes = grown.validation.outcomes(pruned)
    assert outcomes.confusion == pytest.approx(metrics.confusion_matrix(actual, predicted, **weighted))
    by_class = metrics.precision_recall_fscore_support(
        actual, predicted, average=None, zero_division=0, **weighted
    )[:3]
    assert np.nan_to_num([outcomes.precision, outcomes.recall, outcomes.f1]) == pytest.approx(
        np.array(by_class)
    )
    aucs = [metrics.roc_auc_score(actual == label, shares[:, label], **weighted) for label in range(classes)]
    expected = [
        metrics.accuracy_score(actual, predicted, **weighted),
        *np.mean(by_class, axis=1),
        np.mean(aucs),
    ]
    assert list(outcomes.scores().values()) == pytest.approx(expected)
    ranking = outcomes.ranking(1)
    assert np.nansum(np.diff(ranking.recall) * ranking.precision[1:]) == pytest.approx(
        metrics.average_precision_score(actual == 1, shares[:, 1], **weighted)
    )


def test_regression_metrics_are_scikit_learns():
    problem = random_problem(0, 300, 0, weighted=True)
    grown = grown_on(problem, validation=0.4, min_leaf=8)
    rows = grown.partition.validation
    pair = (problem.y[rows], predict(grown.tree, problem.values[:, rows]))
    weights = problem.weights(rows)
    expected = [
        score(*pair, sample_weight=weights)
        for score in (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    ]
    assert list(grown.validation.outcomes(Pruned.whole(grown.tree)).scores().values()) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("settings", [{"repeats": 3}, {"repeats": 2, "stratified": False}, {"method": "loo"}])
def test_every_row_is_tested_once_in_each_repeat_and_groups_stay_whole(settings, grouped):
    groups = np.random.default_rng(0).zipf(1.5, 97).clip(0, 25).astype(float)
    folds = plan(replace(random_problem(0, 97, 3), groups=groups if grouped else None), **settings)
    copies, tested = (np.array(parts) for parts in zip(*folds.divisions(), strict=True))
    assert len(tested) == len(folds) >= 10
    assert tested.any(axis=1).all()
    assert (tested.reshape(-1, folds.per_round, 97).sum(axis=1) == 1).all()
    assert (copies == ~tested).all()
    assert all(set(groups[fold]).isdisjoint(groups[~fold]) for fold in tested) == grouped


def test_time_ordered_rows_are_never_trained_on_after_they_are_tested():
    times = np.random.default_rng(0).integers(40, size=300).astype(float)
    problem = replace(random_problem(0, 300), times=times)
    parts = hold_out(problem, all_rows(problem), 0.2, 0.2, 0)
    assert times[parts.training].max() < times[parts.validation].min()
    assert times[parts.validation].max() < times[parts.test].min()
    divisions = list(plan(problem, folds=5).divisions())
    assert [times[copies > 0].max() < times[tested].min() for copies, tested in divisions] == [True] * 5
    with pytest.raises(Refusal, match="future"):
        plan(problem, "bootstrap")


@pytest.mark.parametrize(
    "procedure",
    [TreeProcedure(Recipe(pruning=Pruning("pessimistic"), size=PRUNED)), TreeProcedure(Recipe(size=NESTED))],
)
def test_on_noise_the_estimate_is_chance_while_the_training_error_is_far_lower(procedure):
    found = estimate(plan(noise(600)), procedure)
    assert found.interval[0] < 0.5 < found.interval[1]
    assert found.error > 0.45
    assert estimate(plan(noise(600)), TreeProcedure(Recipe(plain_growth()))).mean("training_error") < 0.2
    assert all(fold.choice for fold in found.folds) == (procedure.recipe.size == NESTED)


@pytest.mark.parametrize(
    "procedure",
    [
        TreeProcedure(Recipe(pruning=Pruning("cost-complexity"), size=PRUNED)),
        TreeProcedure(Recipe(pruning=Pruning("reduced-error"), size=PRUNED)),
        TreeProcedure(Recipe(size=NESTED)),
    ],
)
def test_a_folds_choices_ignore_the_answers_of_its_tested_rows(procedure):
    problem = random_problem(1, 200)
    problem = replace(problem, target=replace(problem.target, balanced=True), groups=np.arange(200.0))
    fold = plan(problem).fold(0)
    answers = problem.y.copy()
    answers[fold.tested] = 1
    other = plan(replace(problem, y=answers)).fold(0)
    one, two = (procedure.fit(each.problem, each.training, 0, 1) for each in (fold, other))
    assert (one.choice, one.pruned.leaf_nodes.tolist()) == (two.choice, two.pruned.leaf_nodes.tolist())
    np.testing.assert_array_equal(one.scored.tree.target.class_weights, two.scored.tree.target.class_weights)


def test_the_bootstrap_leaves_out_a_third_and_632_plus_sees_through_a_memorised_noise():
    found = estimate(
        plan(noise(400), "bootstrap", repeats=30), TreeProcedure(Recipe(plain_growth(min_leaf=1)))
    )
    assert np.mean([fold.rows for fold in found.folds]) / 400 == pytest.approx(0.368, abs=0.01)
    assert found.bootstrap["apparent"] == 0
    assert found.bootstrap[".632"] == pytest.approx(0.316, abs=0.03)
    assert found.bootstrap[".632+"] == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("classes", [2, 0])
def test_intervals_cover_the_error_on_new_rows_as_often_as_they_claim(classes):
    population = random_problem(0, 60_000, classes)
    procedure = TreeProcedure(Recipe(plain_growth(max_depth=2)))
    runs = 120
    new_rows, covered = np.arange(40_000, 60_000), {"validation": 0, "folds": 0}
    for run in range(runs):
        rows, held = np.arange(200) + 300 * run, np.arange(200, 300) + 300 * run
        fitted = procedure.fit(population, TrainingRows(population, rows), 0, 1)
        truth = population.target.row_loss(
            population.y[new_rows], fitted.answer(population.values, new_rows)[1]
        ).mean()
        card = replace(fitted.scored, partition=replace(fitted.scored.partition, validation=held)).validation
        limits = {
            "validation": card.interval(fitted.pruned),
            "folds": estimate(Plan(population, rows, Resampling(folds=5)), procedure).interval,
        }
        for name, (low, high) in limits.items():
            covered[name] += low <= truth <= high
    assert all(
        stats.binomtest(int(count), runs, 0.95, alternative="less").pvalue > 0.01
        for count in covered.values()
    )


def test_significance_tests_match_their_definitions():
    first, second = np.repeat([[0.0, 1, 0, 1], [1.0, 0, 0, 1]], [14, 4, 70, 12], axis=1)
    (verdict,) = compare_rows(first, [second], np.ones(100), "error")
    assert verdict.p_value == pytest.approx(stats.binomtest(4, 18).pvalue)
    assert str(verdict).startswith("clearly worse")
    assert compare_rows(first, [second], np.ones(100), "MSE")[0].p_value == pytest.approx(
        stats.ttest_rel(first, second).pvalue
    )
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])
    stump, deep = (
        estimate(plan(random_problem(0, 300)), TreeProcedure(Recipe(plain_growth(max_depth=depth))))
        for depth in (1, 4)
    )
    plain = stats.ttest_rel(deep.errors, stump.errors).statistic
    assert compare_folds(stump, [deep])[0].p_value == pytest.approx(
        2 * stats.t.sf(abs(plain) / np.sqrt(1 + 10 / 9), 9)
    )


@pytest.mark.parametrize("classes", [2, 0])
def test_diagnosis_shows_the_textbook_patterns(classes):
    problem = random_problem(0, 1000, classes)
    quick = plan(problem, folds=5)
    procedure = TreeProcedure(Recipe(plain_growth(max_leaves=6)))
    curve = diagnosis.learning_curve(quick, procedure)
    assert curve.held_out[0] > curve.held_out[-1] > curve.training[-1] > curve.training[0]
    parts = diagnosis.bias_and_variance_by_size(problem, all_rows(problem), Recipe(plain_growth()), 150, 0)
    assert parts.bias[0] > parts.bias[1:].min()
    assert parts.variance[-1] > parts.variance[1]
    out_of_bag = estimate(plan(problem, "bootstrap", repeats=30), procedure).bootstrap["out_of_bag"]
    whole = diagnosis.bias_and_variance(problem, all_rows(problem), procedure, 0)
    assert whole.bias + whole.variance == pytest.approx([out_of_bag], rel=0.01)
    assert diagnosis.shuffled_target_check(quick, procedure).p_value == 0.05


def test_a_strong_split_is_stable_and_a_split_of_noise_is_not():
    problem = random_problem(0, 400)
    grown = grown_on(replace(problem, y=np.where(np.arange(400) % 10 == 0, 1.0, problem.values[0] > 0.3)))
    found = split_stability(grown.tree, [fold.top for fold in grown.cross_validate("error").folds])
    assert found.agreeing[0] == 5
    assert found.thresholds[0] == pytest.approx([0.3] * 5, abs=0.05)
    assert found.agreeing[~grown.tree.is_leaf & (grown.tree.depth > 3)].mean() < 2.5


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"folds": 61}, "number of folds"),
        ({"method": "loo", "repeats": 2}, "repeats"),
        ({"method": "holdout", "share": 0}, "share"),
    ],
)
def test_impossible_settings_are_refused_by_name(settings, words):
    with pytest.raises(Refusal, match=words):
        estimate(plan(random_problem(0, 60), **settings), TreeProcedure(Recipe()))


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_gives_the_same_folds():
    distributed = pytest.importorskip("distributed", reason="Dask is not installed")
    from joblib import parallel_config

    folds = plan(random_problem(0, 300, gaps=0.1), folds=4)
    procedure = TreeProcedure(Recipe(pruning=Pruning("mdl"), size=PRUNED))
    here = estimate(folds, procedure)
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        with parallel_config(backend="dask"):
            there = estimate(folds, procedure)
        assert any(client.run(lambda: "learners.tree.grow" in __import__("sys").modules).values())
    assert there.errors.tolist() == here.errors.tolist()
