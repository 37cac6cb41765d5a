import copy
import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, read_table
from learners.data.options import Pasted
from learners.export.formats import export
from learners.scoring.predictor import Predictor, load_model
from learners.tree.routing import outputs_for, predict, route
from tests.helpers import models
from tests.helpers.tables import SAMPLES


def reloaded(model, folder):
    (folder / "tree.json").write_bytes(export(model, "json").content)
    return load_model(folder / "tree.json")


@pytest.mark.parametrize("name", models.NAMES)
def test_json_loads_back_as_the_same_predictor(name, tmp_path):
    trial = models.trial(name)
    predictor = reloaded(trial.model, tmp_path)
    frame = pd.DataFrame(trial.rows, columns=[column.name for column in trial.columns])
    assert predictor.predict(frame).tolist() == trial.answers
    assert predictor.leaves(frame).tolist() == trial.leaves
    if predictor.classes:
        assert predictor.predict_proba(frame).tolist() == trial.shares.tolist()
    for kind in ("json", "rules"):
        assert export(predictor.model, kind) == export(trial.model, kind)


@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_fractional_rows_survive_json(target, tmp_path):
    study = models.study_of(SAMPLES / "penguins.csv", target, missing="fractional")
    tree = study.model().tree
    values = study.dataset.values
    predictor = reloaded(study.model(), tmp_path)
    frame = pd.read_csv(SAMPLES / "penguins.csv", keep_default_na=False, dtype=str)
    assert (predictor.leaves(frame) == 0).any()
    if predictor.classes:
        assert predictor.predict(frame).tolist() == [predictor.classes[at] for at in predict(tree, values)]
        np.testing.assert_array_equal(
            predictor.predict_proba(frame), outputs_for(tree, values, route(tree, values))
        )
    else:
        np.testing.assert_array_equal(predictor.predict(frame), predict(tree, values))
        with pytest.raises(Refusal, match="no class probabilities"):
            predictor.predict_proba(frame)


def test_an_override_holds_in_a_fractional_tree():
    model = models.labelled("x", ["1", "2"], missing="fractional").model()
    predictor = Predictor(replace(model, tree=replace(model.tree, overrides={1: 1})))
    assert predictor.predict(pd.DataFrame({"x": [1.0]})).tolist() == ["class 1"]


def test_a_declared_number_is_a_gap_and_the_frame_is_left_alone():
    frame = pd.DataFrame({"X": [-999.0, -2000.0]})
    assert Predictor(models.trial("declared gaps").model).predict(frame).tolist() == ["class 0", "class 1"]
    assert frame["X"].tolist() == [-999, -2000]


def test_frames_of_numbers_in_any_order_and_of_any_length():
    rows = [(a, b, f"{a}{b}!") for a in range(2) for b in range(2)] * 3
    predictor = Predictor(models.study_of(models.quoted_table(["a", "b", "y"], rows), "y").model())
    frame = pd.DataFrame({"extra": 9.0, "b": [1.0, 0.0], "a": [0.0, 1.0]})
    for given in (frame, frame.iloc[:, ::-1], frame.astype(int), frame.assign(note="text")):
        assert predictor.predict(given).tolist() == ["01!", "10!"]
        assert predictor.predict(given.iloc[:0]).tolist() == []
    with pytest.raises(Refusal, match="no column “b”"):
        predictor.predict(frame.drop(columns="b"))


def test_a_very_deep_tree(tmp_path):
    predictor = reloaded(models.chain(1200).model(), tmp_path)
    assert predictor.model.tree.depth.max() == 1200
    assert "".join(predictor.predict(pd.DataFrame({"slot": range(1200)}))) == "ab" * 600


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not JSON"),
        (b'{"format": "secateur-tree", "vers', "cut short"),
        (b"\x89PNG\xff\xfe", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1]", "not a tree that Secateur exported"),
        (b'{"format": "secateur-tree", "version": 3}', "newer Secateur"),
        (b'{"format": "secateur-tree", "version": 1}', "“columns” must be a list"),
    ],
    ids=range(7),
)
def test_foreign_files_are_refused(content, words, tmp_path):
    (tmp_path / "x.json").write_bytes(content)
    with pytest.raises(Refusal, match=words):
        load_model(tmp_path / "x.json")


def small_document():
    rows = [(1, "p", "a"), (2, "p", "b"), (2, "q", "c"), (1, "q", "a"), (1, "p", "a"), ("", "p", "a")]
    study = models.study_of(models.quoted_table(["x", "c", "y"], rows * 2), "y", costs={"a": {"b": 2}})
    return json.loads(export(study.model(), "json").content)


@pytest.mark.parametrize(
    ("node", "key", "value", "words"),
    [
        (0, "children", [1, 0], "preorder"),
        (0, "threshold", float("nan"), "finite"),
        (0, "column", "z", "not among"),
        (1, "prediction", "z", "one of the classes"),
        (1, "counts", [1, 1, 1], "must sum"),
        (2, "categories", [["p"], ["p"]], "all differ"),
        (2, "other", 4, "heaviest child"),
    ],
)
def test_a_damaged_node_is_named(node, key, value, words, tmp_path):
    document = small_document()
    document["nodes"][node][key] = value
    (tmp_path / "x.json").write_text(json.dumps(document))
    with pytest.raises(Refusal, match=rf"is damaged: at node \d, .*{words}"):
        load_model(tmp_path / "x.json")


def paths(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield (*path, key)
        yield from paths(value[key], (*path, key))


def test_any_one_damaged_value_is_refused_or_harmless(tmp_path):
    whole, refused = small_document(), 0
    frame = pd.DataFrame({"x": [1, 2, 2, None], "c": ["p", "q", "new", None]})
    for *path, last in paths(whole):
        for wrong in (None, -1, 10**400, "x", [], [[]], {}, KeyError):
            holder = document = copy.deepcopy(whole)
            for key in path:
                holder = holder[key]
            holder[last] = wrong
            if wrong is KeyError:
                del holder[last]
            (tmp_path / "x.json").write_text(json.dumps(document))
            try:
                assert len(load_model(tmp_path / "x.json").predict(frame)) == 4
            except Refusal:
                refused += 1
    assert refused > 500


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (["02134", "10001"], [2134, 10001]),
        (["1", "2"], ["1.0", "2.0"]),
        (["False", "True"], [0, 1]),
        (["no", "yes"], [False, True]),
    ],
)
def test_codes_are_found_however_a_frame_stores_them(written, stored):
    text = "code,y\n" + f"{written[0]},a\n{written[1]},b\n" * 4
    study = Study(read_table(Pasted(text), kinds={"code": "categorical"})).grow("y")
    assert Predictor(study.model()).predict(pd.DataFrame({"code": stored})).tolist() == ["a", "b"]


def test_sql_finds_codes_in_a_column_of_floats():
    study = Study(read_table(Pasted("code,y\n" + "1,a\n2,b\n" * 4), kinds={"code": "categorical"})).grow("y")
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame({"code": [1.0, 2.0]}).to_sql("data", database, index=False)
        assert database.execute(study.export("sql")[0].decode()).fetchall() == [
            (1, "a", 1, 0),
            (2, "b", 2, 1),
        ]
