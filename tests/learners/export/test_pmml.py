import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from learners import Refusal
from learners.export.formats import export
from tests.helpers import models


@pytest.fixture(scope="module")
def run():
    if not shutil.which("java"):
        pytest.skip("pypmml needs Java")
    import pypmml

    def score(trial):
        reader = pypmml.Model.fromString(export(trial.model, "pmml").content.decode())
        columns = {column.name: trial.cells(place) for place, column in enumerate(trial.columns)}
        rows = [{name: cells[row] for name, cells in columns.items()} for row in range(len(trial.rows))]
        scored = json.loads(reader.predict(json.dumps(rows).replace("Infinity", "1e999")))
        return [[row[name] for row in scored] for name in reader.outputNames]

    yield score
    pypmml.Model.close()


@pytest.mark.parametrize("name", models.NAMES)
def test_pypmml_agrees_with_the_tree(run, name):
    trial = models.trial(name)
    predictions, leaves, *probabilities = run(trial)
    assert predictions == trial.answers
    assert list(map(int, leaves)) == trial.leaves
    assert probabilities == ([] if trial.model.tree.target.regression else trial.shares.T.tolist())


def test_respelled_labels_and_declared_gaps(run):
    assert run(models.respelled())[0] == models.respelled().answers
    trial = models.trial("declared gaps")
    trial = replace(trial, rows=[(), ()], encoded=trial.encoded[:, :2].copy())
    trial.encoded[0] = -999, -2000
    assert run(trial)[0] == ["class 0", "class 1"]


def test_text_parses_back_as_itself():
    root = ElementTree.fromstring(export(models.trial("awkward text").model, "pmml").content)
    assert root.get("version") == "4.4"
    assert {node.get("score") for node in root.iterfind(".//{*}Node")} == set(models.AWKWARD)


@pytest.mark.parametrize(("cells", "labels"), [(["a\x07", "b", "b"], "pqq"), (["a", "b"], ["p\x07", "q"])])
def test_a_character_that_xml_forbids_is_refused(cells, labels):
    with pytest.raises(Refusal, match="control character"):
        export(models.labelled("x", cells, labels=labels).model(), "pmml")


def test_widened_32_bit_values_keep_their_side_of_a_threshold(run):
    assert run(models.widened())[0] == ["class 0", "class 1", "class 2", "class 3"]
