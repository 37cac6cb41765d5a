import json

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, from_frame, load_model, read_table
from learners.export.formats import FORMATS
from learners.reports.html import report_html
from learners.reports.seal import seal_in_words, seal_warning
from tests.helpers.population import grown, pasted, population, scored
from workbench.cli import main


def hand_built(target="event", **settings):
    study = grown(population(0, target=target), **settings)
    study.split(0, "region", groups=[["north"], ["south"], ["west"]], below="regrow")
    north, south, west = study.tree.children(0).tolist()
    study.cut(north).cut(west).lock(south).annotate(west, "West", "A note")
    return study.override(north, "bad") if target == "event" else study


def notes(study, code):
    return [note for note in study.state.notes if note.code == code]


@pytest.mark.parametrize("target", ["event", "classes", "number"])
@pytest.mark.parametrize("weight_column", [None, "w"])
def test_each_row_goes_where_the_old_tree_sent_it(target, weight_column):
    study, new = hand_built(target, weight_column=weight_column), population(1, 3000, target)
    new.loc[:1200, "region"] = "NORTH"
    new.loc[1201:1400, "region"] = "east"
    new.loc[1401:1500, ["region", "a"]] = None
    before, old = scored(study, new), study.state
    study.refresh(pasted(new.iloc[:, ::-1].rename(columns={"region": "Region"}).assign(extra=1)))
    state = study.state
    pd.testing.assert_series_equal(scored(study, new).leaf, before.leaf)
    assert [len(rows) for rows in vars(state.partition).values()] == [1800, 600, 600]
    training = before.iloc[state.partition.training]
    weights = training.w if weight_column else training.w * 0 + 1
    tally = state.tree.tally.take(state.pruned.leaf_nodes)
    np.testing.assert_array_equal(tally.rows, training.groupby("leaf").size())
    if target == "number":
        means = (training.y * weights).groupby(training.leaf).sum() / weights.groupby(training.leaf).sum()
        np.testing.assert_allclose(tally.mean, means)
    else:
        counts = pd.crosstab(training.leaf, training.y, weights, aggfunc="sum").fillna(0)
        np.testing.assert_allclose(tally.counts, counts)
    assert (state.remarks, state.overrides) == (old.remarks, old.overrides)
    assert (state.cuts.tolist(), state.locked.tolist()) == (old.cuts.tolist(), old.locked.tolist())
    assert study.undo().state.same_tree(old)
    assert study.dataset is old.dataset


@pytest.mark.parametrize("settings", [{}, {"missing": "fractional", "costs": {"bad": {"good": 3}}}])
def test_the_same_table_changes_no_count(settings):
    study = grown(population(0), **settings)
    old = study.state
    study.refresh(pasted(population(0)))
    np.testing.assert_allclose(study.tree.tally.counts, old.tree.tally.counts)
    np.testing.assert_array_equal(
        study.tree.distinct[~old.tree.is_leaf], old.tree.distinct[~old.tree.is_leaf]
    )
    assert (seal_warning(study), study.state.tuned) == ("", False)


@pytest.mark.parametrize("target", ["event", "number"])
def test_an_empty_branch_keeps_its_place_and_work_goes_on(target, tmp_path):
    hand_built(target).save(tmp_path / "old.secateur")
    study, new = Study.open(tmp_path / "old.secateur"), population(1, target=target)
    old, west = study.state, int(study.tree.children(0)[2])
    kept = (new.region == "south") | ((new.region == "north") & (new.index < 60))
    study.refresh(from_frame(new[kept])).save(tmp_path / "new.secateur")
    study = Study.open(tmp_path / "new.secateur")
    assert notes(study, "empty-branch") == [
        f"Segment {old.pruned.leaves} (West) is now empty, and predicts what it did: region is west."
    ]
    assert any(note.startswith("Segment 1 is now thin") for note in notes(study, "thin-branch"))
    assert study.tree.tally.rows[west] == 0
    np.testing.assert_allclose(study.tree.outputs[west], old.tree.outputs[west])
    segments = study.ranked_segments("training")
    assert segments.shares[segments.nodes == west].tolist() == [0]
    assert "West" in report_html(study, None, {})
    exported = {name: study.export(name)[0] for name in FORMATS}
    assert "NaN" not in json.dumps(json.loads(exported["json"]))
    (tmp_path / "tree.json").write_bytes(exported["json"])
    assert set(load_model(tmp_path / "tree.json").leaves(new[new.region == "west"])) == {old.pruned.leaves}
    assert np.isfinite([cost for cost in study.figures().costs.values() if cost is not None]).all()
    assert study.other_splits(west) == []
    for edit in (study.regrow, lambda node: study.split(node, "a", threshold=0)):
        with pytest.raises(Refusal, match="no training row"):
            edit(west)
    assert study.restore().prune().figures().leaves < old.tree.leaves


def test_the_event_stays_when_it_becomes_the_commoner_class():
    study, new = hand_built(), population(1)
    new.loc[:1400, "y"] = "bad"
    new.loc[:20, "y"] = "arrears"
    state = study.refresh(pasted(new)).state
    assert state.target.classes[state.event] == "bad"
    assert [state.target.classes[label] for label in state.overrides.values()] == ["bad"]


def test_a_column_that_is_tested_only_under_a_cut_may_be_absent():
    study = hand_built()
    study.cut(int(study.tree.children(0)[1])).refresh(pasted(population(1).drop(columns="a")))
    assert study.figures().leaves == 3
    assert study.state.remarks[study.state.pruned.leaf_nodes[2]].name == "West"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda new: new.drop(columns="region"), "“region”"),
        (lambda new: new.drop(columns="y"), "“y”"),
        (lambda new: new.assign(a="x"), "“a” cannot be numeric"),
        (lambda new: new.assign(y="good"), "no events"),
        (lambda new: new.assign(y=(new.y == "bad") * 1), "words “y” differently"),
    ],
)
def test_an_unfit_table_changes_nothing(change, words):
    study = hand_built()
    version = study.version
    with pytest.raises(Refusal, match=words):
        study.refresh(pasted(change(population(1))))
    assert study.version == version


def test_a_placeholder_is_no_class_and_a_frame_is_no_path():
    study, new = hand_built(), population(1)
    new.loc[:49, "y"] = "?"
    state = study.refresh(pasted(new)).state
    assert state.target.classes == ("bad", "good")
    assert "Left out 50 rows with no value for the target 'y'." in state.notes
    with pytest.raises(Refusal, match="not a DataFrame"):
        study.try_on(new)


def test_the_seal_follows_the_rows():
    study = hand_built()
    study.reveal_test()
    assert "are sealed" in seal_in_words(study.refresh(pasted(population(1))))
    study = hand_built()
    used = study.state.partition.unsealed
    state = study.refresh(pasted(pd.concat([population(0), population(1)]))).state
    assert seal_warning(study).startswith(f"{np.isin(state.partition.test, used).sum()} of the test rows")
    assert not state.is_independent(state.scored.validation)
    assert "not untouched" in seal_warning(study.undo())


def test_numbered_classes_and_codes_keep_their_spellings():
    def table(seed, form):
        frame = population(seed)
        codes = frame.region.map({"north": 1, "south": 2, "west": 3})
        return pasted(frame.assign(y=(frame.y == "bad").map(form.format), region=codes.map(form.format)))

    study = Study(read_table(table(0, "{:d}"), kinds={"region": "categorical"})).grow("y", event="1")
    state = study.split(0, "region").refresh(table(1, "{:.1f}")).state
    assert state.target.classes == ("0", "1")
    assert state.dataset.schema[state.dataset.index("region")].levels == ("1", "2", "3")


def test_the_command_saves_a_new_study_and_never_an_input(tmp_path, capsys):
    old, data, new = (tmp_path / name for name in ("old.secateur", "june.csv", "new.secateur"))
    hand_built().save(old)
    population(1).query("region != 'west'").to_csv(data, index=False)
    before = old.read_bytes(), data.read_bytes()
    statuses = [main(["refresh", str(old), str(data), "--save", str(path)]) for path in (old, data, new)]
    assert (statuses, (old.read_bytes(), data.read_bytes())) == ([2, 2, 0], before)
    assert "(West) is now empty" in capsys.readouterr().err
    assert Study.open(new).state.label.startswith("Refresh on june")
