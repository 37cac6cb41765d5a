"""The event and the leaves' names reach every export, and names stay text."""

import io
import json
import shutil
import subprocess
from functools import cache
from xml.etree import ElementTree

import onnx
import pandas as pd
import pytest

from learners import Refusal, load_model
from learners.export.formats import export
from learners.scoring.files import score_file
from tests.helpers import models

NAME = "=Café, \"it's\" <b> */ ''' \\"
ROWS = [(1, "no")] * 9 + [(1, "yes")] + [(2, "no")] * 6 + [(2, "yes")] * 4
TABLE = models.quoted_table(["x", "y"], ROWS)


@cache
def named():
    study = models.study_of(TABLE, "y", max_depth=0).split(0, "x", threshold=1.5)
    return study.annotate(0, "Everyone").annotate(2, NAME).model()


def text(form):
    return export(named(), form).content.decode()


def test_names_follow_their_leaves_past_a_cut():
    study = models.labelled("x", ["1", "2", "3", "4"]).split(0, "x", threshold=2.5, below="regrow")
    study.annotate(1, "Low").annotate(2, "Cut away").annotate(6, "Highest").cut(1)
    assert study.model().names_by_number == {1: "Low", 3: "Highest"}


def test_rules_give_the_name_and_the_event_s_rate():
    headings = [line for line in text("rules").splitlines() if line.startswith("Rule")]
    assert headings == [
        "Rule 1 (10 training rows, 10.0% yes)",
        f"Rule 2 “{NAME}” (10 training rows, 40.0% yes)",
    ]


def test_the_leaf_table_s_lift_is_the_event_s():
    table = pd.read_csv(io.StringIO(text("leaves")), keep_default_na=False)
    assert table["prediction"].tolist() == ["no", "no"]
    assert table["event rate"].tolist() == [0.1, 0.4]
    assert table["lift"].tolist() == [0.4, 1.6]
    assert table["name"].tolist() == ["", "'" + NAME]


def test_json_loads_them_back_and_does_without_them(tmp_path):
    path = tmp_path / "tree.json"
    path.write_text(text("json"), "utf-8")
    model = load_model(path).model
    assert (model.event_label, model.names_by_number) == ("yes", {2: NAME})
    document = json.loads(text("json")) | {"version": 1}
    del document["target"]["event"], document["nodes"][2]["name"], document["sources"]
    path.write_text(json.dumps(document))
    model = load_model(path).model
    assert (model.event, model.names) == (None, {})


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [('"event": "yes"', '"event": 1', "event"), ('"leaf": 1', '"leaf": 1, "name": 1', "name")],
)
def test_damaged_json_is_refused(tmp_path, right, wrong, fault):
    (tmp_path / "tree.json").write_text(text("json").replace(right, wrong), "utf-8")
    with pytest.raises(Refusal, match=f"“{fault}” must be"):
        load_model(tmp_path / "tree.json")


def test_python():
    module = {}
    exec(text("python"), module)
    assert [module["leaf_name"]({"x": x}) for x in (1, 2)] == ["", NAME]
    assert module["predict_proba"]({"x": 2})[module["EVENT"]] == 0.4


def test_pmml():
    root = ElementTree.fromstring(text("pmml"))
    assert root.find(".//{*}Node[@id='2']/{*}Extension").attrib == {"name": "name", "value": NAME}
    assert root.find("{*}TreeModel/{*}Extension").attrib == {"name": "event", "value": "yes"}


def test_onnx():
    graph = onnx.load_from_string(export(named(), "onnx").content)
    metadata = {entry.key: entry.value for entry in graph.metadata_props}
    assert json.loads(metadata["leaf_names"]) == {"2": NAME}
    assert json.loads(metadata["event"]) == "yes"


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_dot():
    drawn = subprocess.run(["dot", "-Tsvg"], input=text("dot").encode(), capture_output=True, check=True)
    lines = [line.text for line in ElementTree.fromstring(drawn.stdout).iterfind(".//{*}text")]
    assert f"10 rows, 40.0% yes leaf 2 “{NAME}”" in " ".join(lines)


@pytest.mark.parametrize(("for_excel", "start"), [(False, b"x,"), (True, b"\xef\xbb\xbfx,")])
def test_the_scored_file_ends_with_the_name(tmp_path, for_excel, start):
    path = tmp_path / "scored.csv"
    score_file(named(), TABLE, path, for_excel=for_excel)
    assert path.read_bytes().startswith(start)
    scored = pd.read_csv(path, keep_default_na=False)
    assert list(scored)[2:] == ["prediction", "leaf", "probability(no)", "probability(yes)", "leaf_name"]
    assert scored["leaf_name"].tolist() == [""] * 10 + ["'" + NAME] * 10
