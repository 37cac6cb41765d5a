import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from learners import Refusal, Study, TreeClassifier, TreeRegressor, read_table
from tests.helpers.tables import SAMPLES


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
    ours = TreeRegressor(**settings).fit(X, y)
    theirs = DecisionTreeRegressor(**settings).fit(X, y)
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    paths = (model.cost_complexity_pruning_path(X, y).ccp_alphas for model in (ours, theirs))
    assert next(paths) == pytest.approx(next(paths))


@pytest.mark.parametrize(("algorithm", "by_criterion"), [("cart", False), ("c45", True)])
def test_with_german_credits_costs_the_pruned_tree_costs_under_620(algorithm, by_criterion):
    """CART is pruned to 7 leaves. One cross-validation moves by about 15 with its seed, so it is repeated."""
    study = Study(read_table(SAMPLES / "credit-g.csv")).adjust(criterion="cost-complexity")
    study.grow("class", algorithm=algorithm, validation=0, costs={"bad": {"good": 5}})
    found = (study if by_criterion else study.prune_to(7)).evaluate(by_criterion=by_criterion, repeats=5)
    assert 1000 * found.mean("baseline") == pytest.approx(700)
    assert 1000 * found.error < 620


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"pruning": "c45", "confidence": 0}, "CF"),
        ({"min_samples_leaf": 0}, "min_samples_leaf"),
        ({"pruning": "hard"}, "pruning"),
        ({"leaves": 0}, "number of leaves"),
    ],
)
def test_bad_parameters_are_refused_by_name(settings, words):
    with pytest.raises(Refusal, match=words):
        TreeClassifier(**settings).fit(*sample("weather", "play"))
