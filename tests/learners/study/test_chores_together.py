"""Chores that meet each other, or meet times, labels and exports."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from learners import Refusal, Study, from_frame, read_table
from learners.analysis.columns import sealed_rows
from learners.analysis.segments import segments_of
from learners.data import Pasted
from learners.reports.headline import growing_in_words, rows_left
from learners.study.chores import node_condition
from learners.study.choring import chore_reach
from learners.study.decisions import with_line

LEVELS = ["low", "mid", "high", "top"]


@pytest.fixture
def table(tmp_path):
    rows = np.arange(400)
    frame = pd.DataFrame(
        {"edu": np.array(LEVELS)[rows % 4], "n": rows % 40, "at": [f"{row % 24}:15" for row in rows]}
    )
    frame["y"] = np.where((rows % 4 == 1) | (rows % 40 > 30), "yes", "no")
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    return path


def test_an_order_and_a_missing_code_share_a_column(table):
    study = Study(read_table(table)).grow("y").mark_missing("edu", "mid").order("edu", ["low", "high", "top"])
    assert study.dataset.schema[0].order == ("low", "high", "top")
    study = Study(read_table(table)).order("edu", LEVELS).mark_missing("edu", "mid")
    assert study.unmark_missing("edu", "mid", table).dataset.schema[0].order == tuple(LEVELS)
    study, names = Study(read_table(table)).grow("y").order("edu", LEVELS).mark_missing("edu", "mid"), {}
    exec(study.script(table), names)
    assert names["study"].rules() == study.rules()


def test_sql_takes_many_missing_codes(table):
    study = Study(read_table(table, column_missing={"n": list(range(30))})).derive("twice", "2 * n")
    for left_out in ("n", "twice"):
        query = study.grow("y", excluded=["edu", "at", left_out]).export("sql", dialect="sqlite", table="t")[
            0
        ]
        with sqlite3.connect(":memory:") as database:
            pd.DataFrame({"n": [7, None, 39]}).to_sql("t", database)
            coded, missing, known = pd.read_sql(query.decode(), database)["leaf"]
        database.close()
        assert coded == missing != known


def test_a_filter_takes_a_label_but_no_bare_number_for_a_time(table):
    study = Study(read_table(table)).label("edu", levels={"top": "Doctorate"})
    assert study.preview_formula("edu = 'Doctorate'", condition=True).kept == 100
    with pytest.raises(Refusal, match="time of day"):
        study.keep_rows('"at" > 18')


def test_booleans_go_to_scikit_learn_as_booleans():
    frame = pd.DataFrame({"x": np.arange(40.0), "y": np.arange(40) > 20})
    converted = Study(from_frame(frame)).grow("y", validation=0).to_sklearn()
    assert converted.predict(frame[["x"]]).tolist() == frame["y"].tolist()


def test_redo_brings_back_a_chore_that_waited_for_the_next_tree(table):
    study = Study(read_table(table)).grow("y").prune_to(2)
    study.plan_next(study.draft.on(read_table(table))).derive("twice", "n * 2").keep_rows("twice > 4")
    assert "from the next one" in chore_reach(study.draft, study.state)

    study.undo().undo().undo()
    assert "twice" not in [column.name for column in study.dataset.schema]
    study.redo().redo().redo()
    assert (study.draft.setup.where, study.can_redo) == ("twice > 4", False)
    assert study.dataset.values[study.dataset.index("twice")].max() == 78


def test_row_counts_keep_the_test_rows_sealed(table):
    study = Study(read_table(table)).grow("y", excluded=["n"], test=0.25)
    counted = study.draft.changed(count_column="n")
    sealed = sealed_rows(counted, study.state)
    assert set(counted.dataset.cases.lines[sealed]) == set(study.state.partition.test)


def test_a_preview_counts_no_outcome_of_a_test_row(table):
    study = Study(read_table(table)).grow("y", test=0.25)
    is_yes = (pd.read_csv(table)["y"] == "yes").to_numpy()
    unsealed = np.delete(is_yes, study.state.partition.test)
    found = study.preview_formula("y = 'yes'", condition=True)
    assert (found.kept, found.rows) == (unsealed.sum(), len(unsealed))
    assert study.preview_formula("n >= 20", condition=True).kept == 200


def test_a_node_s_rows_by_the_time_of_day():
    rows = np.arange(480)
    text = "at,y\n" + "".join(f"{row % 24}:15,{row % 24 > 17}\n" for row in rows)
    study = Study(read_table(Pasted(text))).grow("y", validation=0, test=0)
    assert "at <= '17:45'" in node_condition(study.state, 1)
    assert study.preview_formula(node_condition(study.state, 1), condition=True).kept == 360


def test_a_line_whose_count_is_0_is_no_case(table):
    frame = pd.read_csv(table)
    study = Study(read_table(table)).grow("y", count_column="n").keep_rows("edu = 'low' or n > 30")
    kept, cases = frame.query("edu == 'low' or n > 30")["n"].sum(), frame["n"].sum()
    assert rows_left(study.state) == f"{kept:,} of {cases:,} rows kept"
    assert any(f"Kept {kept:,} of {cases:,}" in str(note) for note in study.state.notes)
    found = study.preview_formula("n < 2", condition=True)
    assert (found.kept, found.rows) == (frame.query("n < 2")["n"].sum(), cases)


def test_the_headline_claims_no_larger_leaves_than_a_filter_has_left(table):
    study = Study(read_table(table)).grow("y", min_leaf=10).keep_rows("edu <> 'mid'")
    assert growing_in_words(study.state)[1].endswith("empty leaves")


def test_copies_widen_only_their_own_segment_s_interval():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"side": np.repeat(["a", "b"], 100), "x": random.normal(size=200)})
    frame["y"] = random.normal(size=200) + 10 * (frame["side"] == "b")
    frame = pd.concat([frame, frame[100:], frame[100:]], ignore_index=True)
    study = Study(from_frame(frame)).grow("y", excluded=["x"], max_depth=1)
    held_out = frame.iloc[study.state.partition.validation].drop_duplicates()
    expected = [
        stats.t.interval(0.95, len(own) - 1, own.mean(), own.sem())
        for _, own in held_out.groupby("side")["y"]
    ]
    assert np.sort(segments_of(study.state).limits, axis=0) == pytest.approx(np.array(expected))


def test_the_line_outlasts_a_filter_at_nodes_that_a_cut_makes_leaves():
    frame = pd.DataFrame({"x": np.repeat([0, 1, 2], [300, 100, 50])})
    frame["y"] = ["no"] * 300 + ["yes"] * 60 + ["no"] * 40 + ["yes"] * 50
    study = Study(from_frame(frame)).grow("y", validation=0, test=0, keep_copies_together=False)
    study.record(with_line(study.state, study.state.pruned.leaf_nodes[-1:])).keep_rows("x = 1")
    assert "0 training rows, so it predicts as it did before" in study.rules()
    assert study.segments()["training_rate"].isna().tolist() == [True, False, True]
    assert study.cut(0).rules().split()[-1] == "no"
