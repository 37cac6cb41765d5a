"""Node for node against Weka's J48 and rpart, whose results are stored, and scikit-learn, which is run.

Nothing here skips. SECATEUR_REFERENCE may name a folder with `data/` and `expected/`, which adds cases.
"""

import gzip
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from learners import TreeClassifier, TreeRegressor
from learners.data.frames import from_frame
from learners.evaluation.pricing import Pricing
from learners.pruning.cuts import Pruned
from learners.pruning.settings import Pruning
from learners.tree.problem import Problem, Target
from tests.expected.tables import FOLDER, TABLES, read
from tests.helpers.tables import grown_on

REFERENCE = os.environ.get("SECATEUR_REFERENCE")
NUMERIC = ["iris", "diabetes", "glass", "kyphosis"]
J48_RUNS = ["j48-unpruned", "j48-no-raising", "j48-default"]


def stored(prefix):
    """The (table, run) of each committed result whose run has this prefix."""
    paths = sorted(FOLDER.glob(f"*.{prefix}*.json.gz"))
    assert paths
    return [tuple(path.name.removesuffix(".json.gz").rsplit(".", 1)) for path in paths]


def from_reference(names, runs):
    return [(name, run) for name in names for run in runs] if REFERENCE else []


def load(name, run):
    """Return X, y and the peer's result."""
    if name in TABLES:
        X, y = TABLES[name]()
        expected = json.loads(gzip.decompress((FOLDER / f"{name}.{run}.json.gz").read_bytes()))
    else:
        expected = json.loads(Path(REFERENCE, "expected", f"{name}.{run}.json").read_text())
        table = read(Path(REFERENCE, "data", f"{name}.csv"))
        X = table[[feature["name"] for feature in expected["features"]]]
        y = table[expected["target"]]
    return X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category")), y, expected


def is_regression(y):
    return pd.api.types.is_numeric_dtype(y)


def cart(y, **settings):
    return (TreeRegressor if is_regression(y) else TreeClassifier)(**settings)


def j48(run):
    return TreeClassifier(
        algorithm="c45",
        criterion="gain_ratio",
        missing="fractional",
        min_samples_leaf=2,
        pruning="none" if run == "j48-unpruned" else "c45",
        confidence=0.25,
        c45_bound="j48",
        subtree_raising=run == "j48-default",
    )


def assert_same_nodes(fitted, root):
    tree = fitted.tree_
    waiting = [(0, root)]
    while waiting:
        node, theirs = waiting.pop()
        assert tree.tally.weight[node] == pytest.approx(theirs["weight"], abs=1e-6)
        if tree.target.regression:
            assert tree.tally.mean[node] == pytest.approx(theirs["mean"])
            assert tree.tally.squares[node] == pytest.approx(theirs["sse"], abs=1e-6, rel=1e-6)
        else:
            assert tree.tally.counts[node] == pytest.approx(theirs["counts"], abs=1e-6)
            assert tree.target.classes[tree.prediction[node]] == theirs["prediction"]
        assert tree.is_leaf[node] == ("children" not in theirs)
        if tree.is_leaf[node]:
            continue
        column = fitted.schema_[tree.feature[node]]
        assert column.name == theirs["feature"]
        filled = [branch for branch, child in enumerate(theirs["children"]) if child["weight"] > 0]
        if "threshold" in theirs:
            assert tree.threshold[node] == pytest.approx(theirs["threshold"], abs=1e-6)
        else:
            ours = [
                [column.levels[code] for code in tree.levels_into(child)] for child in tree.children(node)
            ]
            assert ours == [theirs["categories"][branch] for branch in filled]
        waiting += zip(tree.children(node), (theirs["children"][branch] for branch in filled), strict=True)


@pytest.mark.parametrize(
    ("name", "run"),
    stored("j48")
    + from_reference(
        ["contact-lenses", "iris", "diabetes", "kyphosis", "labor", "vote", "soybean"], J48_RUNS
    ),
)
def test_c45_is_j48(name, run):
    X, y, expected = load(name, run)
    fitted = j48(run).fit(X, y)
    assert_same_nodes(fitted, expected["tree"])
    assert fitted.predict(X).tolist() == expected["predictions"]
    if "probabilities" in expected:
        np.testing.assert_allclose(fitted.predict_proba(X), expected["probabilities"], atol=1e-6)


if REFERENCE:

    def test_glass_differs_from_j48_only_because_close_values_stay_distinct():
        X, y, expected = load("glass", "j48-default")
        assert (j48("j48-default").fit(X, y).get_n_leaves(), expected["leaves"]) == (26, 30)


@pytest.mark.parametrize(
    ("name", "run"),
    stored("rpart")
    + from_reference([*NUMERIC, "contact-lenses", "cpu"], ["rpart"])
    + from_reference(["contact-lenses"], ["rpart-small"]),
)
def test_cart_is_rpart_with_the_exact_cp_table(name, run):
    X, y, expected = load(name, run)
    at_cp_zero = cart(
        y,
        criterion="squared_error" if is_regression(y) else "gini",
        min_samples_split=expected["options"]["minsplit"],
        min_samples_leaf=expected["options"]["minbucket"],
        max_depth=30,
        pruning="cost-complexity",
        alpha_rule="manual",
        ccp_alpha=0,
        risk="error",
    )
    assert_same_nodes(at_cp_zero.fit(X, y), expected["tree"])

    path = at_cp_zero.cost_complexity_pruning_path(X, y)
    shown = path.leaves <= at_cp_zero.get_n_leaves()  # rpart's table omits the tree before pruning at cp 0
    root_risk = path.impurities[-1]
    table = expected["exact_cp_table"][::-1]
    assert (path.leaves[shown] - 1).tolist() == [row["splits"] for row in table]
    assert path.ccp_alphas[shown] / root_risk == pytest.approx([row["cp"] for row in table])
    assert path.impurities[shown] / root_risk == pytest.approx([row["relative_risk"] for row in table])


def as_scikit_learn_sees(X):
    """The numeric columns, rounded to 32 bits."""
    return X.select_dtypes("number").astype(np.float32).astype(float)


def nodes_of(peer, node=0):
    """A fitted scikit-learn tree in the form of the stored results."""
    tree = peer.tree_
    weight = tree.weighted_n_node_samples[node]
    value = tree.value[node, 0]
    if hasattr(peer, "classes_"):
        result = {"weight": weight, "counts": value * weight, "prediction": peer.classes_[value.argmax()]}
    else:
        result = {"weight": weight, "mean": value[0], "sse": tree.impurity[node] * weight}
    if tree.children_left[node] >= 0:
        result["feature"] = peer.feature_names_in_[tree.feature[node]]
        result["threshold"] = tree.threshold[node]
        result["children"] = [
            nodes_of(peer, side[node]) for side in (tree.children_left, tree.children_right)
        ]
    return result


@pytest.mark.parametrize(
    ("name", "criterion", "min_split", "min_leaf"),
    [
        ("fisher-iris", "gini", 10, 1),
        ("fisher-iris", "entropy", 20, 1),
        ("credit-g", "gini", 40, 5),
        ("credit-g", "entropy", 80, 1),
        ("penguins-complete", "gini", 20, 1),
        ("penguins-complete", "entropy", 20, 1),
        ("wine", "gini", 80, 1),
        ("wine", "entropy", 80, 1),
        ("progression", "squared_error", 10, 5),
        ("penguins-mass", "squared_error", 10, 5),
    ],
)
def test_cart_is_scikit_learn_with_its_alpha_path(name, criterion, min_split, min_leaf):
    """scikit-learn breaks ties between columns at random, so these sizes stop growth before the first tie."""
    X, y = TABLES[name]()
    X = as_scikit_learn_sees(X).drop(columns="petal width (cm)", errors="ignore")  # ties at iris's root
    settings = {"criterion": criterion, "min_samples_split": min_split, "min_samples_leaf": min_leaf}
    peer_type = DecisionTreeRegressor if is_regression(y) else DecisionTreeClassifier
    fitted = cart(y, pruning="none", **settings).fit(X, y)
    for seed in range(5):
        peer = peer_type(random_state=seed, **settings).fit(X, y)
        assert_same_nodes(fitted, nodes_of(peer))

    path = fitted.cost_complexity_pruning_path(X, y)
    theirs = peer.cost_complexity_pruning_path(X, y)
    assert path.ccp_alphas == pytest.approx(theirs.ccp_alphas)
    assert path.impurities == pytest.approx(theirs.impurities)

    middle = len(path.ccp_alphas) // 2
    alpha = path.ccp_alphas[middle : middle + 2].mean()
    pruned = cart(y, ccp_alpha=alpha, **settings).fit(X, y)
    assert pruned.get_n_leaves() == path.leaves[middle]
    assert_same_nodes(pruned, nodes_of(peer.set_params(ccp_alpha=alpha).fit(X, y)))


if REFERENCE:

    @pytest.mark.parametrize(
        ("name", "run"),
        [*from_reference(NUMERIC, ["sklearn-gini", "sklearn-entropy"]), ("cpu", "sklearn-squared-error")],
    )
    def test_cart_is_scikit_learn_on_the_reference_tables(name, run):
        X, y, expected = load(name, run)
        X = as_scikit_learn_sees(X)
        fitted = cart(y, pruning="none", **expected["options"]).fit(X, y)
        assert_same_nodes(fitted, expected["tree"])
        path = fitted.cost_complexity_pruning_path(X, y)
        assert path.leaves.tolist() == [row["leaves"] for row in expected["ccp_path"]]
        assert path.ccp_alphas == pytest.approx([row["alpha"] for row in expected["ccp_path"]])
        assert path.impurities == pytest.approx([row["impurity"] for row in expected["ccp_path"]])


MDL_TOTALS = [("weather.nominal", 1, 16.420684), ("credit-g", 6, 808.919625)]
if REFERENCE:
    MDL_TOTALS += [("contact-lenses", 3, 29.548561), ("iris", 4, 67.240903), ("diabetes", 5, 597.184920)]


@pytest.mark.parametrize(("name", "leaves", "bits"), MDL_TOTALS)
def test_mdl_prunes_c45_trees_to_the_worked_totals(name, leaves, bits):
    X, y, _ = load(name, "j48-unpruned")
    table = from_frame(X)
    codes, classes = pd.factorize(y, sort=True)
    features = tuple(range(X.shape[1]))
    problem = Problem(table.schema, table.values, features, Target("y", tuple(classes)), codes.astype(float))
    grown = grown_on(
        problem,
        algorithm="c45",
        criterion="gain_ratio",
        min_leaf=2,
        min_split=2,
        max_depth=None,
        max_leaves=None,
    )
    mdl = Pruning("mdl", mdl_code="full")
    pruned = Pricing(grown, mdl).prune(Pruned.whole(grown.tree))
    assert pruned.leaves == leaves
    assert pruned.total(Pricing(grown, mdl).chosen.costs) == pytest.approx(bits, abs=1e-6)
