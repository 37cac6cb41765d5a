import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest

from learners.export.formats import export
from tests.helpers import models


def run(trial):
    content = export(trial.model, "onnx").content
    onnx.checker.check_model(content, full_check=True)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, settings, ["CPUExecutionProvider"])
    places, feed = {column.name: place for place, column in enumerate(trial.columns)}, {}
    for given in session.get_inputs():
        cells = trial.cells(places[given.name]) if places else [None] * len(trial.rows)
        is_text = given.type == "tensor(string)"
        feed[given.name] = np.array(
            [cell or "" for cell in cells] if is_text else cells, object if is_text else float
        )[:, None]
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == list(
        trial.model.tree.target.classes
    )
    return session.run(None, feed)


@pytest.mark.parametrize("name", models.NAMES)
def test_onnx_runtime_agrees_with_the_tree(name):
    trial = models.trial(name)
    predictions, leaves, *probabilities = run(trial)
    assert predictions.tolist() == trial.answers
    assert leaves.tolist() == trial.leaves
    expected = [] if trial.model.tree.target.regression else [trial.shares.tolist()]
    assert [shares.tolist() for shares in probabilities] == expected


def test_merged_cases_and_declared_gaps():
    trial = models.respelled()
    assert run(replace(trial, rows=[(cell.strip(),) for (cell,) in trial.rows]))[0].tolist() == trial.answers
    trial = replace(models.trial("declared gaps"), encoded=np.array([[-999.0, -2000.0]]))
    assert run(trial)[0].tolist() == ["class 0", "class 1"]


def test_widened_32_bit_values_keep_their_side_of_a_threshold():
    assert run(models.widened())[0].tolist() == ["class 0", "class 1", "class 2", "class 3"]
