import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, ensemble
from sklearn.model_selection import RepeatedKFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import learners
from learners.ensembles.boosting import SHRINKAGE
from learners.ensembles.importance import permutation_importance
from learners.ensembles.procedures import EnsembleProcedure
from learners.ensembles.settings import Ensembling
from learners.support.progress import unwatched
from learners.tree.forest_trees import BinnedGrower
from learners.tree.grow import grow
from learners.tree.packing import is_sound, unpack
from learners.tree.routing import outputs_for, route
from learners.tree.training_rows import TrainingRows
from tests.helpers.naive import growing as naive
from tests.helpers.tables import SAMPLES, all_rows, plain_growth, random_problem

NAMES = [name for name in learners.__all__ if hasattr(getattr(learners, name), "n_estimators")]
SUPERVISED = [name for name in NAMES if name.endswith(("Classifier", "Regressor"))]


def small(name, **settings):
    fast = {"estimators": ("tree", "forest", "neighbours")} if name.startswith("Stacking") else {}
    return getattr(learners, name)(**{"n_estimators": 8, **fast, **settings})


@parametrize_with_checks(
    [small(name, **({"n_estimators": 3} if name.startswith("Stacking") else {})) for name in NAMES]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", [name for name in SUPERVISED if not name.startswith("Stacking")])
def test_the_error_is_within_noise_of_scikit_learns(name):
    X, y = (datasets.load_wine if name.endswith("Classifier") else datasets.load_diabetes)(return_X_y=True)
    peer = getattr(ensemble, name.replace("Forest", "RandomForest"))
    folds = RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)
    ours, theirs = (
        cross_val_score(kind(n_estimators=25, random_state=0), X, y, cv=folds)
        for kind in (getattr(learners, name), peer)
    )
    assert ours.mean() > theirs.mean() - 0.03


def few_values(classes):
    """Each value gets a bin of its own. The weights keep any two splits from tying."""
    X, y = datasets.make_classification(
        400, 6, n_informative=4, n_redundant=0, n_classes=classes, random_state=0
    )
    return (X * 16).round(), y, np.random.default_rng(0).uniform(0.5, 1.5, len(y))


@pytest.mark.parametrize("name", ["AdaBoostClassifier", "GradientBoostingRegressor"])
@pytest.mark.parametrize("classes", [2, 3])
def test_boosting_gives_scikit_learns_very_answers(name, classes):
    X, y, weights = few_values(classes)
    settings = {"n_estimators": 6} | ({} if name.startswith("Ada") else {"min_samples_leaf": 25})
    ours, theirs = (getattr(module, name)(**settings).fit(X, y, weights) for module in (learners, ensemble))
    method = "predict" if name.endswith("Regressor") else "predict_proba"
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-5)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-4)


@pytest.mark.parametrize(("classes", "depth"), [(2, 3), (2, 5), (3, 3)])
def test_newton_boosting_gives_the_answers_of_scikit_learns_histograms(classes, depth):
    X, y, weights = few_values(classes)
    X[::7, 1] = np.nan
    weights /= weights.mean()
    settings = {"max_depth": depth, "min_samples_leaf": 10}
    ours = learners.GradientBoostingClassifier(n_estimators=6, **settings).fit(X, y, weights)
    theirs = ensemble.HistGradientBoostingClassifier(
        max_iter=6,
        learning_rate=0.1 if classes == 2 else 0.1 * 2 / 3,
        l2_regularization=SHRINKAGE,
        **settings,
    ).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("settings", [{}, {"criterion": "entropy"}, {"min_leaf_weight": 0.05}])
def test_a_tree_on_bins_is_the_exact_one_where_each_value_has_a_bin(classes, settings):
    for seed in range(4):
        problem = random_problem(seed, 200, classes, gaps=0.1 * (seed % 2))
        problem.values[0] = (problem.values[0] * 8).round()
        weights = np.random.default_rng(seed).uniform(1, 2, 200)
        # The exact search tries more groupings where there are many classes.
        features = (0, 2) if classes > 2 else problem.features
        problem = replace(problem, features=features, row_weights=weights)
        growth = plain_growth(min_leaf=8, max_depth=3, **settings).suited_to(not classes)
        rows = all_rows(problem)
        (packed,) = BinnedGrower(problem, TrainingRows(problem, rows), growth, unwatched).grow(
            rows[:1], unwatched
        )
        binned, exact = (
            outputs_for(tree, problem.values, route(tree, problem.values))
            for tree in (unpack(packed, problem.target), grow(problem, rows, growth))
        )
        np.testing.assert_allclose(binned, exact, atol=1e-5)


@pytest.mark.parametrize("model", ["forest", "extra-trees", "gradient-boosting", "adaboost"])
@pytest.mark.parametrize("levels", [9, 100, 400])
def test_the_answers_are_the_sums_over_the_members(model, levels):
    problem = random_problem(0, 1500, 3, gaps=0.1, weighted=True, levels=levels)
    committee = EnsembleProcedure(Ensembling(model, 4, max_depth=6, subsample=0.7)).fit(
        problem, TrainingRows(problem, np.arange(1000)), 0, 1
    )
    problem.values[1, ::9] = -1
    total = np.zeros((1500, 3))
    for member in committee.members:
        tree = committee.tree(member)
        assert is_sound(tree, problem.schema)
        for leaf, rows, _, _ in naive.walk(tree, problem, all_rows(problem)):
            if tree.is_leaf[leaf] and model == "gradient-boosting":
                total[rows, member.score] += member.weight * tree.tally.mean[leaf]
            elif tree.is_leaf[leaf]:
                total[rows] += member.weight * (
                    np.eye(3)[tree.prediction[leaf]] if model == "adaboost" else tree.outputs[leaf]
                )
    expected = committee.conclude(total, committee.members)[0]
    np.testing.assert_allclose(committee.answer(problem.values, all_rows(problem))[0], expected, atol=1e-6)


@pytest.mark.parametrize("model", ["extra-trees", "gradient-boosting"])
def test_many_categories_are_routed_as_they_were_counted(model):
    problem = random_problem(0, 2000, 2, gaps=0.1, levels=700)
    committee = EnsembleProcedure(Ensembling(model, 3, max_depth=5, subsample=0.5)).fit(
        problem, TrainingRows(problem, all_rows(problem)), 0, 1
    )
    assert 1 in committee.tested
    for tree in map(committee.tree, committee.members):
        routed = np.bincount(route(tree, problem.values), minlength=len(tree))
        assert np.array_equal(routed, tree.tally.rows * tree.is_leaf)


@pytest.mark.parametrize("name", NAMES)
def test_text_and_gaps_work_and_threads_change_nothing(name):
    frame = pd.concat([pd.read_csv(SAMPLES / "penguins.csv")] * 22, ignore_index=True)
    y = frame.pop("species") if name.endswith("Classifier") else frame.pop("year")
    models = [small(name, n_estimators=3, n_jobs=threads, random_state=1).fit(frame, y) for threads in (1, 3)]
    method = next(
        method
        for method in ("predict_proba", "score_samples", "transform", "predict")
        if hasattr(models[0], method)
    )
    one, many = (getattr(pickle.loads(pickle.dumps(model)), method)(frame[:2000]) for model in models)
    assert abs(one - many).max() == 0
    assert one.max() > one.min()


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_an_extra_trees_member_counts_the_rows_that_its_tests_send(classes):
    problem = random_problem(0, 150, classes, gaps=0.15, weighted=True, levels=9)
    forest = EnsembleProcedure(Ensembling("extra-trees", 3, 2, min_leaf=2)).fit(
        problem, TrainingRows(problem, all_rows(problem)), 0, 1
    )
    for tree in map(forest.tree, forest.members):
        assert is_sound(tree, problem.schema)
        assert tree.leaves > 20
        for node, rows, _, _ in naive.walk(tree, problem, all_rows(problem)):
            assert (tree.tally.rows[node], tree.tally.weight[node]) == pytest.approx(
                (len(rows), problem.weights(rows).sum())
            )
            assert len(rows) >= 2


def test_the_out_of_bag_error_is_near_the_error_on_new_rows_and_boosting_stops_early():
    X, y = datasets.make_classification(4000, 8, flip_y=0.2, random_state=0)
    forest = learners.ForestClassifier(n_estimators=40, oob_score=True, random_state=0).fit(
        X[:2000], y[:2000]
    )
    assert forest.oob_score_ == pytest.approx(forest.score(X[2000:], y[2000:]), abs=0.03)
    assert (forest.oob_decision_function_.argmax(axis=1) == y[:2000]).mean() == pytest.approx(
        1 - forest.oob_error_
    )
    assert (
        learners.GradientBoostingClassifier(n_estimators=500, n_iter_no_change=5, random_state=0)
        .fit(X, y)
        .n_estimators_
        < 150
    )


def test_planted_outliers_rank_first_with_scikit_learns_scores():
    X = np.random.default_rng(0).normal(size=(1000, 5))
    X[:8] += np.random.default_rng(1).choice([-5, 5], (8, 5))
    ours, theirs = (
        kind(n_estimators=200, random_state=0).fit(X).score_samples(X)
        for kind in (learners.IsolationForest, ensemble.IsolationForest)
    )
    assert sorted(np.argsort(ours)[:8]) == list(range(8))
    assert np.abs(ours - theirs).mean() < 0.015


def test_a_random_column_with_many_values_fools_impurity_but_not_permutation():
    problem = random_problem(0, 3000, levels=400)
    problem.values[1] = np.random.default_rng(5).permutation(problem.values[1])
    forest = EnsembleProcedure(Ensembling(members=30)).fit(
        problem, TrainingRows(problem, np.arange(2000)), 0, None
    )
    found = permutation_importance(forest, forest.tested, problem, np.arange(2000, 3000), seed=0)
    assert forest.importances(4)[1] > 0.25
    assert found.rise[1] < found.margin[1]
    assert found.rise[0] > 3 * found.margin[0]


def test_whole_weights_leak_no_row_into_those_held_out():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(300, 4))
    y = generator.integers(2, size=300)
    weights = np.full(300, 3)
    forest = learners.ForestClassifier(n_estimators=30, oob_score=True, random_state=0).fit(X, y, weights)
    assert forest.oob_score_ < 0.6
    boosted = learners.GradientBoostingClassifier(n_iter_no_change=3, random_state=0).fit(X, y, weights)
    assert boosted.n_estimators_ < 30
    stack = small("StackingClassifier", random_state=0).fit(X, y, weights)
    assert stack.predict_proba(generator.normal(size=(300, 4))).max(axis=1).mean() < 0.65


@pytest.mark.parametrize("kind", [float, bool])
def test_class_weights_name_their_classes_by_value(kind):
    X, y = np.zeros((4, 1)), np.array([0, 0, 0, 1]).astype(kind)
    model = learners.TreeClassifier(class_weight={0: 1, 1: 9}).fit(X, y)
    assert model.predict_proba(X)[0] == pytest.approx([0.25, 0.75])


def test_boosting_refuses_more_scores_than_memory_would_hold():
    rows = np.arange(30_000)
    with pytest.raises(ValueError, match="30,000 rows and 1,000 classes"):
        learners.GradientBoostingClassifier().fit(rows[:, None], rows % 1000)


@pytest.mark.parametrize("name", ["ForestRegressor", "GradientBoostingRegressor"])
def test_bins_lose_neither_a_long_tail_nor_many_categories(name):
    generator = np.random.default_rng(0)
    amount, store = generator.lognormal(0, 1.5, 8000), generator.integers(600, size=8000)
    frame = pd.DataFrame({"amount": amount, "store": store.astype(str)})
    for column, y in (("amount", amount), ("store", generator.normal(size=600)[store])):
        X = frame[[column]]
        model = getattr(learners, name)(n_estimators=30, random_state=0).fit(X[:6000], y[:6000])
        assert model.score(X[6000:], y[6000:]) > 0.9
