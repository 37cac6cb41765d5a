"""Trees go to and from scikit-learn with the same predictions."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_text

import learners
from learners import Refusal, Study, TreeClassifier, TreeRegressor, from_frame, load_model

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(300, 3)).round(1), columns=["a", "b", "c"])
NUMBER = X.a + X.b * X.c + RANDOM.normal(size=300)
CLASS = pd.Series(np.array([2, 10, 33])[np.digitize(NUMBER, [-0.5, 0.7])], name="class")
X = X.assign(a=X.a.mask(RANDOM.random(300) < 0.2))
WEIGHTS = RANDOM.integers(0, 4, 300) / 2


@pytest.mark.parametrize(
    ("theirs", "y", "weights"),
    [
        (DecisionTreeClassifier(min_samples_leaf=2), CLASS, None),
        (DecisionTreeClassifier(max_leaf_nodes=20, class_weight="balanced"), CLASS.astype(str), WEIGHTS),
        (DecisionTreeClassifier(max_depth=4, class_weight={2: 0, 10: 3, 33: 1}), CLASS, None),
        (DecisionTreeRegressor(min_samples_leaf=0.02), NUMBER, WEIGHTS),
    ],
)
def test_an_adopted_tree_predicts_alike_even_at_its_thresholds(theirs, y, weights, tmp_path):
    theirs.set_params(random_state=0).fit(X, y, weights)
    Study.from_estimator(theirs, X, y, weights).save(tmp_path / "tree.secateur")
    study = Study.open(tmp_path / "tree.secateur")
    (tmp_path / "tree.json").write_bytes(study.export("json")[0])
    limits = theirs.tree_.threshold[np.isfinite(theirs.tree_.threshold)]
    edges = np.concatenate([limits * (1 + step * 3e-8) for step in range(-4, 5)] + [np.full(40, np.nan)])
    rows = pd.concat([X, pd.DataFrame(np.random.default_rng(1).choice(edges, (3000, 3)), columns=X.columns)])
    ours, expected = np.asarray(load_model(tmp_path / "tree.json").predict(rows)), theirs.predict(rows)
    if y is NUMBER:
        assert ours == pytest.approx(expected)
    else:
        assert ours.astype(str).tolist() == expected.astype(str).tolist()
    assert study.prune().state.pruned.leaves <= theirs.get_n_leaves()
    names = {"tree": theirs, "X": X, "y": y, "sample_weight": weights}
    exec(study.script(), names)
    assert names["study"].rules() == study.rules()


def test_what_cannot_be_adopted_is_refused():
    weighted = DecisionTreeClassifier(max_depth=3).fit(X, CLASS, WEIGHTS)
    with pytest.raises(Refusal, match="same sample_weight"):
        Study.from_estimator(weighted, X, CLASS)
    with pytest.raises(Refusal, match="not been fitted"):
        Study.from_estimator(DecisionTreeClassifier(), X, CLASS)
    plain = X.fillna(0).to_numpy()
    medians = DecisionTreeRegressor(criterion="absolute_error", max_depth=2).fit(plain, NUMBER)
    with pytest.raises(Refusal, match="absolute_error"):
        Study.from_estimator(medians, plain, NUMBER)


@pytest.mark.parametrize("algorithm", ["cart", "chaid"])
def test_our_trees_become_scikit_learns(algorithm):
    ours = TreeClassifier(algorithm=algorithm, class_weight="balanced").fit(X, CLASS)
    theirs = ours.to_sklearn(X)
    assert theirs.predict_proba(X) == pytest.approx(ours.predict_proba(X))
    assert (theirs.predict(X) == ours.predict(X)).all()
    assert "class: 33" in export_text(theirs, max_depth=50)
    numbers = TreeRegressor(algorithm=algorithm).fit(X.to_numpy(), NUMBER)
    assert numbers.to_sklearn().predict(X.to_numpy()) == pytest.approx(numbers.predict(X.to_numpy()))


@pytest.mark.parametrize("gaps", ["own", 0, 1, 3])
def test_bands_become_a_chain_with_true_counts(gaps):
    study = Study(from_frame(X.assign(y=NUMBER, word="w"))).grow("y", validation=0)
    theirs = study.split(0, "a", threshold=[-0.3, 0.1, 0.7], gaps=gaps, below="leaves").to_sklearn()
    band = np.where(X.a.isna(), 4 if gaps == "own" else gaps, np.digitize(X.a, [-0.3, 0.1, 0.7], right=True))
    assert theirs.predict(X) == pytest.approx(NUMBER.groupby(band).transform("mean"))
    passed = theirs.decision_path(X).toarray().T > 0
    assert theirs.tree_.n_node_samples.tolist() == passed.sum(axis=1).tolist()
    assert theirs.tree_.impurity == pytest.approx([NUMBER[rows].var(ddof=0) for rows in passed])


def test_what_scikit_learn_cannot_express_is_refused_by_name():
    with pytest.raises(Refusal, match="colour"):
        TreeClassifier().fit(X.assign(colour=CLASS.astype(str)), CLASS).to_sklearn()
    with pytest.raises(Refusal, match="fractional"):
        TreeClassifier(missing="fractional").fit(X, CLASS).to_sklearn()
    with pytest.raises(Refusal, match="error costs"):
        TreeClassifier(costs={10: {2: 50, 33: 50}}, min_samples_split=999).fit(X, CLASS).to_sklearn()
    close = pd.DataFrame({"stamp": 2**30 + np.arange(20), "y": ["p"] * 10 + ["q"] * 10})
    with pytest.raises(Refusal, match=r"32 bits.*stamp"):
        Study(from_frame(close)).grow("y").to_sklearn()


def test_sparse_input_is_taken_up_to_a_limit():
    plain = X.fillna(0).to_numpy()
    ours = TreeClassifier(max_depth=4).fit(sparse.csr_array(plain), CLASS)
    assert (
        ours.predict(sparse.coo_matrix(plain)) == TreeClassifier(max_depth=4).fit(plain, CLASS).predict(plain)
    ).all()
    with pytest.raises(Refusal, match="made dense"):
        ours.predict(sparse.coo_array((10**6, 10**6)))


def test_paths_and_members():
    tree = TreeClassifier(max_depth=4).fit(X, CLASS)
    assert (tree.decision_path(X) != tree.to_sklearn().decision_path(X)).nnz == 0
    assert np.exp(tree.predict_log_proba(X)) == pytest.approx(tree.predict_proba(X))
    forest = learners.ForestClassifier(n_estimators=3, random_state=0).fit(X, CLASS)
    mean = np.mean([one.predict_proba(X) for one in forest.estimators_], axis=0)
    assert mean == pytest.approx(forest.predict_proba(X))
    assert forest.n_classes_ == 3
    assert np.diff(forest.decision_path(X)[1]).tolist() == [len(one.tree_) for one in forest.estimators_]
    assert learners.GradientBoostingClassifier(n_estimators=2).fit(X, CLASS).estimators_.shape == (2, 3)
    boosted = learners.GradientBoostingRegressor(n_estimators=3).fit(X, NUMBER)
    added = sum(one.predict(X) for one in boosted.estimators_[:, 0])
    assert NUMBER.mean() + 0.1 * added == pytest.approx(boosted.predict(X), abs=1e-5)
