import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, read_table
from learners.data.frames import from_frame
from tests.helpers.tables import SAMPLES, sample


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda study: study.adjust(confidence=0), "CF"),
        (lambda study: study.prune("mdl", omega=-1), "omega"),
        (lambda study: study.prune("reduced-error"), "needs validation rows"),
        (lambda study: study.prune_to(0), "number of leaves"),
        (lambda study: study.cut(2), "is a leaf"),
        (lambda study: study.cut(500), "not in the current tree"),
        (lambda study: study.grow("lable"), "lable"),
        (lambda study: study.grow(depth=3), "no setting 'depth'"),
        (lambda study: study.grow(class_weights={"plus": -2}), "class weight of 'plus'"),
        (lambda study: study.grow(costs=[[0, 1]]), "cost matrix"),
        (lambda study: study.grow(costs={"plus": {"plus": 1}}), "correctly must be 0"),
        (lambda study: study.grow(costs={"maybe": {"plus": 1}}), "'maybe'"),
        (lambda study: study.grow(weight_column="group"), "weight column 'group'"),
        (lambda study: study.grow(task="regression"), "numeric target"),
        (lambda study: study.grow(validation=0.6, test=0.6), "together"),
    ],
)
def test_a_bad_setting_is_refused_by_name_and_changes_nothing(edit, words):
    study = sample("textbook-24").grow("label", algorithm="id3")
    before = study.state, study.pruning
    with pytest.raises(Refusal, match=words):
        edit(study)
    assert (study.state, study.pruning) == before


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda study: Study(study.dataset.to_frame()), "from_frame"),
        (lambda study: read_table(study.dataset.to_frame()), "from_frame"),
        (lambda study: study.cut(1.5), "not in the current tree"),
        (lambda study: study.split(0, threshold=24), "Name the column"),
        (lambda study: study.evaluate(max_depth=1), "pass it to grow"),
    ],
)
def test_a_mistaken_call_is_refused(mistake, words):
    study = Study(read_table(SAMPLES / "weather.csv")).grow("play")
    with pytest.raises(Refusal, match=words):
        mistake(study)


def test_a_numeric_target_is_limited_to_what_can_be_squared():
    def grown(largest):
        return Study(from_frame(pd.DataFrame({"x": range(60), "y": np.linspace(0.5, largest, 60)}))).grow("y")

    study = grown(1e70)
    assert np.isfinite(study.evaluate().interval).all()
    with pytest.raises(Refusal, match="too large to square"):
        grown(1e71)
