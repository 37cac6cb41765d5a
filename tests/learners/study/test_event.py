"""The event: the class of interest."""

import pandas as pd
import pytest
from sklearn.metrics import recall_score

from learners import Refusal, Study, from_frame
from learners.analysis.scores import score_sheet
from tests.helpers.tables import sample


def study_of(labels):
    frame = pd.DataFrame({"x": range(len(labels)), "y": labels, "z": [0.5, 1.5, 4] * (len(labels) // 3)})
    return Study(from_frame(frame)).grow("y", validation=0)


def event_of(study):
    return None if study.state.event is None else study.state.target.classes[study.state.event]


@pytest.mark.parametrize(
    ("labels", "event"), [("aabbbb", "a"), ("aaaabb", "b"), ("aaabbb", "b"), ("aabbcc", None)]
)
def test_the_default_is_the_rarer_of_two_classes(labels, event):
    assert event_of(study_of(list(labels * 5))) == event


def test_a_chosen_event_is_undone_saved_and_kept_for_the_next_tree(tmp_path):
    study = study_of(list("aabbbb" * 5))
    tree = study.tree
    assert event_of(study.choose_event("b")) == "b"
    assert study.tree is tree
    study.save(tmp_path / "one.secateur")
    reopened = Study.open(tmp_path / "one.secateur")
    assert event_of(reopened) == "b"
    assert event_of(reopened.undo().grow()) == "a"
    assert event_of(study.grow(min_leaf=3)) == "b"
    assert event_of(study.grow("z", task="regression")) is None


def test_an_unknown_event_is_refused_by_name():
    study = study_of(list("aabbbb" * 5))
    with pytest.raises(Refusal, match=r"no class 'c'\. The classes are a and b"):
        study.choose_event("c")
    with pytest.raises(Refusal, match="is a number"):
        study.grow("z", task="regression", event="a")


def test_precision_and_recall_are_the_events():
    study = sample("credit-g").grow("class").prune_to(8)
    card = study.state.scored.validation
    predicted = card.predictions(study.state.pruned)
    for position, label in enumerate(study.state.target.classes):
        sheet = score_sheet(study.choose_event(label).state, card)
        shown = dict(zip(sheet.names, sheet.lines[0][1:], strict=True))
        assert shown[f"Recall of “{label}”"] == f"{recall_score(card.y, predicted, pos_label=position):.3f}"
