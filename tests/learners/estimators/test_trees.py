import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from learners import Refusal, TreeClassifier, TreeRegressor
from tests.tables import SAMPLES


def sample(name, target):
    frame = pd.read_csv(SAMPLES / f"{name}.csv")
    return frame.drop(columns=target), frame[target]


@parametrize_with_checks([TreeClassifier(), TreeRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_text_columns_and_gaps_work_in_a_pipeline_a_grid_search_and_a_pickle():
    X, y = sample("penguins", "species")
    grid = {
        "treeclassifier__algorithm": ["cart", "c45"],
        "treeclassifier__pruning": ["mdl", "reduced-error", "cost-complexity"],
    }
    search = GridSearchCV(
        make_pipeline(FunctionTransformer(), TreeClassifier(random_state=0)), grid, cv=3
    ).fit(X, y)
    assert search.best_score_ > 0.9
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


def test_columns_are_matched_by_name():
    X, y = sample("penguins", "species")
    tree = TreeClassifier().fit(X, y)
    np.testing.assert_array_equal(tree.predict(X[X.columns[::-1]].assign(extra=1)), tree.predict(X))
    with pytest.raises(Refusal, match="flipper_length_mm"):
        tree.predict(X.drop(columns="flipper_length_mm"))


def test_arrays_of_text_and_numbers_work_like_frames():
    X, y = sample("credit-g", "class")
    from_cells = TreeClassifier(max_depth=4).fit(X.to_numpy(), y).predict_proba(X.to_numpy())
    np.testing.assert_array_equal(from_cells, TreeClassifier(max_depth=4).fit(X, y).predict_proba(X))


def test_the_default_c45_of_weka_has_its_leaves():
    tree = TreeClassifier(
        algorithm="c45", min_samples_leaf=2, pruning="c45", subtree_raising=True, missing="fractional"
    )
    assert tree.fit(*sample("credit-g", "class")).get_n_leaves() == 98 - 17  # less J48's empty leaves


def test_ccp_alpha_and_importances_are_scikit_learns():
    X = load_wine().data.astype(np.float32)
    X, y = X[:, 1:], X[:, 0]
    settings = {"min_samples_leaf": 8, "ccp_alpha": 0.01}
    ours, theirs = TreeRegressor(**settings).fit(X, y), DecisionTreeRegressor(**settings).fit(X, y)
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    paths = (model.cost_complexity_pruning_path(X, y).ccp_alphas for model in (ours, theirs))
    assert next(paths) == pytest.approx(next(paths))


@pytest.mark.parametrize("seed", [0, 1])
def test_with_german_credits_costs_the_pruned_tree_costs_under_620(seed):
    X, y = sample("credit-g", "class")
    tree = TreeClassifier(costs={"bad": {"good": 5}}, pruning="cost-complexity", random_state=seed)
    predicted = cross_val_predict(tree, X, y, cv=StratifiedKFold(10, shuffle=True, random_state=seed))
    assert (
        5 * ((y == "bad") & (predicted == "good")).sum() + ((y == "good") & (predicted == "bad")).sum() < 620
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"pruning": "c45", "confidence": 0}, "CF"),
        ({"min_samples_leaf": 0}, "min_samples_leaf"),
        ({"pruning": "hard"}, "pruning"),
        ({"leaves": 900}, "number of leaves"),
    ],
)
def test_bad_parameters_are_refused_by_name(settings, words):
    with pytest.raises(Refusal, match=words):
        TreeClassifier(**settings).fit(*sample("weather", "play"))
