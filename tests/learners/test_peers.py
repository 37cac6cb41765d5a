"""Node for node against the stored trees of Weka's J48, rpart and scikit-learn.

German credit and the weather tables are in the project. SECATEUR_REFERENCE names a folder with
`data/` and `expected/` for the rest.
"""

import csv
import json
import os
from pathlib import Path

import numpy as np
import pytest

from learners.data.schema import Column, Kind
from learners.pruning.cuts import Pruned
from learners.pruning.settings import Pruning
from learners.tree.problem import Problem, Target
from learners.tree.routing import outputs_for, predict, route
from tests.helpers.tables import SAMPLES, grown_on

OWN = Path(__file__).parents[1] / "expected"
OWN_DATA = {
    "credit-g": SAMPLES / "credit-g.csv",
    "weather.nominal": SAMPLES / "weather.csv",
    "weather.numeric": OWN / "weather.numeric.csv",
}
SMALL = ["weather.nominal", "weather.numeric", "contact-lenses"]
NUMERIC = ["iris", "diabetes", "glass", "kyphosis"]
WITH_GAPS = ["labor", "vote", "soybean"]


def load(name, run):
    if name in OWN_DATA:
        data, folder = OWN_DATA[name], OWN
    elif reference := os.environ.get("SECATEUR_REFERENCE"):
        data, folder = Path(reference, "data", f"{name}.csv"), Path(reference, "expected")
    else:
        pytest.skip("SECATEUR_REFERENCE does not name the folder of reference results")
    expected = json.loads((folder / f"{name}.{run}.json").read_text())
    with data.open(newline="") as file:
        rows = list(csv.DictReader(file))

    def encode(column, levels):
        return [
            np.nan if not row[column] else levels.index(row[column]) if levels else float(row[column])
            for row in rows
        ]

    features, classes = expected["features"], expected["classes"] or ()
    schema = tuple(
        Column(one["name"], Kind.CATEGORICAL if one["levels"] else Kind.NUMERIC, tuple(one["levels"] or ()))
        for one in features
    )
    values = np.array([encode(one["name"], one["levels"]) for one in features], float)
    if run.startswith("sklearn"):
        values = values.astype(np.float32).astype(float)
    answers = np.array(encode(expected["target"], classes), float)
    return Problem(schema, values, tuple(range(len(schema))), Target("y", tuple(classes)), answers), expected


def assert_same_nodes(tree, schema, root):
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
        column = schema[tree.feature[node]]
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


def j48(problem, run):
    grown = grown_on(problem, algorithm="c45", missing="fractional")
    if run == "unpruned":
        return grown.tree
    return grown.prune(Pruned.whole(grown.tree), Pruning("c45"), raising=run == "default").compact()


@pytest.mark.parametrize("run", ["unpruned", "no-raising", "default"])
@pytest.mark.parametrize("name", [*SMALL, "credit-g", "iris", "diabetes", "kyphosis", *WITH_GAPS])
def test_c45_is_j48(name, run):
    problem, expected = load(name, f"j48-{run}")
    tree = j48(problem, run)
    assert_same_nodes(tree, problem.schema, expected["tree"])
    assert [tree.target.classes[label] for label in predict(tree, problem.values)] == expected["predictions"]
    if "probabilities" in expected:
        ours = outputs_for(tree, problem.values, route(tree, problem.values))
        np.testing.assert_allclose(ours, expected["probabilities"], atol=1e-6)


def test_glass_differs_from_j48_only_because_close_values_stay_distinct():
    problem, expected = load("glass", "j48-default")
    assert (j48(problem, "default").leaves, expected["leaves"]) == (26, 30)


@pytest.mark.parametrize(
    ("name", "run"),
    [(name, "rpart") for name in [*SMALL, *NUMERIC, "credit-g", "cpu"]]
    + [(name, "rpart-small") for name in SMALL],
)
def test_cart_is_rpart_with_the_exact_cp_table(name, run):
    problem, expected = load(name, run)
    options = expected["options"]
    grown = grown_on(problem, min_split=options["minsplit"], min_leaf=options["minbucket"], max_depth=30)
    at_cp_zero = grown.prune(
        Pruned.whole(grown.tree), Pruning("cost-complexity", alpha_rule="manual", alpha=0)
    )
    assert_same_nodes(at_cp_zero.compact(), problem.schema, expected["tree"])

    grown = grown.with_tree(at_cp_zero.compact())
    sequence, risk = grown.sequence("error"), grown.statistics.risk("error")
    table = expected["exact_cp_table"][::-1]
    assert (sequence.leaves - 1).tolist() == [row["splits"] for row in table]
    assert sequence.alphas / risk[0] == pytest.approx([row["cp"] for row in table])
    assert sequence.over_leaves(risk) / risk[0] == pytest.approx([row["relative_risk"] for row in table])


@pytest.mark.parametrize(
    ("name", "criterion"),
    [(name, criterion) for name in NUMERIC for criterion in ("gini", "entropy")] + [("cpu", "squared-error")],
)
def test_cart_is_scikit_learn_with_its_alpha_path(name, criterion):
    problem, expected = load(name, f"sklearn-{criterion}")
    options = expected["options"]
    grown = grown_on(
        problem,
        criterion=options["criterion"],
        min_split=options.get("min_samples_split", 2),
        min_leaf=options.get("min_samples_leaf", 1),
        max_depth=options.get("max_depth"),
    )
    assert_same_nodes(grown.tree, problem.schema, expected["tree"])
    sequence, path = grown.sequence("impurity"), expected["ccp_path"]
    assert sequence.leaves.tolist() == [row["leaves"] for row in path]
    assert sequence.alphas == pytest.approx([row["alpha"] for row in path])
    assert sequence.over_leaves(grown.statistics.risk("impurity")) == pytest.approx(
        [row["impurity"] for row in path]
    )


@pytest.mark.parametrize(
    ("name", "leaves", "bits"),
    [
        ("weather.nominal", 1, 16.420684),
        ("contact-lenses", 3, 29.548561),
        ("iris", 4, 67.240903),
        ("diabetes", 5, 597.184920),
        ("credit-g", 6, 808.919625),
    ],
)
def test_mdl_prunes_c45_trees_to_the_worked_totals(name, leaves, bits):
    grown = grown_on(load(name, "j48-unpruned")[0], algorithm="c45")
    pruned = grown.prune(Pruned.whole(grown.tree), Pruning("mdl"))
    assert pruned.leaves == leaves
    assert pruned.total(grown.criterion("mdl", Pruning()).costs) == pytest.approx(bits, abs=1e-6)
