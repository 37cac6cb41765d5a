"""Segments, the line, and changing the costs of a tree that is already there."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, ks_2samp
from sklearn.metrics import roc_auc_score

from learners import Refusal, Study, from_frame
from learners.analysis.line import decided_line, line_by_costs, sides
from learners.tree.routing import route
from tests.helpers.tables import sample


def worked_example():
    sizes, events = (600, 100, 300), (30, 60, 60)
    frame = pd.DataFrame(
        [(x, int(row < events[x])) for x, size in enumerate(sizes) for row in range(size)], columns=["x", "y"]
    )
    return Study(from_frame(frame)).grow("y", validation=0)


def test_the_worked_figures():
    study = worked_example()
    table, segments = study.segments(), study.ranked_segments()
    assert table[["leaf", "rows", "events"]].to_numpy().tolist() == [[2, 100, 60], [3, 300, 60], [1, 600, 30]]
    np.testing.assert_allclose(table["lift"], [4, 1.333, 0.333], atol=5e-4)
    assert (segments.auc, segments.ks) == pytest.approx((0.7824, 0.4706), abs=5e-5)
    assert np.interp(0.2, *segments.gains) == pytest.approx(0.533, abs=5e-4)
    assert table["low"].isna().all()  # these rows shaped the tree


def rows_with_leaves(study, role):
    rows, tree = getattr(study.state.partition, role), study.model().tree
    reached = route(tree, study.dataset.values, rows)
    return study.dataset.to_frame().iloc[rows].assign(
        leaf=np.cumsum(tree.is_leaf)[reached], node=reached
    ), tree


@pytest.mark.parametrize(
    "settings",
    [{}, {"weight_column": "age"}, {"costs": {"bad": {"good": 5}}, "class_weights": "balanced"}],
    ids=str,
)
@pytest.mark.parametrize("role", ["training", "validation"])
def test_every_figure_is_what_pandas_and_the_peers_give(settings, role):
    study = sample("credit-g").grow("class", **settings).prune_to(9)
    frame, tree = rows_with_leaves(study, role)
    weight = frame["age"] if "weight_column" in settings else pd.Series(1.0, frame.index)
    bad = frame["class"] == "bad"
    sums = pd.DataFrame(
        {"rows": 1, "weight": weight, "bad": weight * bad, "amount": weight * frame["credit_amount"]}
    )
    table = study.segments(role, means=["credit_amount"], totals=["credit_amount"])
    expected = sums.groupby(frame["leaf"]).sum().reindex(table["leaf"], fill_value=0)
    rates = expected["bad"] / expected["weight"]
    for name, values in {
        "rows": expected["rows"],
        "rate": rates,
        "lift": rates / (expected["bad"].sum() / weight.sum()),
        "cumulative_rows": expected["weight"].cumsum() / weight.sum(),
        "cumulative_events": expected["bad"].cumsum() / expected["bad"].sum(),
        "mean(credit_amount)": expected["amount"] / expected["weight"],
        "total(credit_amount)": expected["amount"],
    }.items():
        np.testing.assert_allclose(table[name], values, atol=1e-9, err_msg=name)
    assert table["training_rate"].is_monotonic_decreasing

    score, segments = tree.outputs[frame["node"], 0], study.ranked_segments(role)
    assert segments.auc == pytest.approx(roc_auc_score(bad, score, sample_weight=weight))
    if "weight_column" not in settings:
        assert segments.ks == pytest.approx(ks_2samp(score[bad], score[~bad]).statistic)
    if role == "validation" and not settings:
        largest = table.loc[table["rows"].idxmax()]
        limits = binomtest(int(largest["events"]), int(largest["rows"])).proportion_ci(method="wilson")
        assert (largest["low"], largest["high"]) == pytest.approx(tuple(limits))


def test_a_numeric_target_is_ranked_by_its_mean():
    study = sample("diabetes-progression").grow().prune_to(5)
    frame, table = rows_with_leaves(study, "validation")[0], study.segments()
    np.testing.assert_allclose(table["rate"], frame.groupby("leaf")["progression"].mean()[table["leaf"]])
    assert table["training_rate"].is_monotonic_decreasing
    assert study.ranked_segments().auc is None
    with pytest.raises(Refusal, match="only where one class is the event"):
        study.draw_line(share=0.2)


def test_the_test_rows_stay_sealed():
    study = sample("credit-g").grow("class").prune()
    with pytest.raises(Refusal, match="sealed"):
        study.segments("test")
    study.reveal_test()
    assert study.segments("test")["rows"].sum() == 200


@pytest.mark.parametrize(
    ("setting", "place"), [({"share": 0.35}, 2), ({"rate": 0.2}, 2), ({"share": 0}, 0), ({}, 1)]
)
def test_the_line_becomes_the_decision_in_one_step(setting, place, tmp_path):
    study = worked_example().draw_line(**setting)
    study.save(tmp_path / "line.secateur")
    reopened = Study.open(tmp_path / "line.secateur")
    assert reopened.segments()["prediction"].tolist() == ["1"] * place + ["0"] * (3 - place)
    assert decided_line(reopened.ranked_segments()) == place
    assert decided_line(reopened.undo().ranked_segments()) == 1


def test_each_side_of_the_line_is_read_out():
    above, below = sides(worked_example().ranked_segments(), 2)
    assert above == pytest.approx((2, 400, 0.4, 0.3, 0.8, 2))
    assert below == pytest.approx((1, 600, 0.6, 0.05, 0.2, 1 / 3))


def test_new_costs_reprice_and_relabel_the_same_splits(tmp_path):
    study = worked_example().annotate(1, "quiet")
    study.cross_validation()
    study.set_costs({"1": {"0": 5}})
    assert study.segments()[["name", "prediction"]].to_numpy().tolist() == [
        ["", "1"],
        ["", "1"],
        ["quiet", "0"],
    ]
    assert line_by_costs(study.ranked_segments()) == 2
    assert study.figures().training_error == pytest.approx((40 + 240 + 5 * 30) / 1000)
    assert study.cross_validation().error[-1] == pytest.approx(0.75, abs=0.01)
    study.save(tmp_path / "costs.secateur")
    assert Study.open(tmp_path / "costs.secateur").figures().training_error == study.figures().training_error
    assert study.draft.setup.costs == {"1": {"0": 5}}
    assert study.undo().figures().training_error == pytest.approx(0.13)


def test_a_refit_after_new_costs_counts_every_row():
    study = sample("credit-g").grow("class").prune_to(5).set_costs({"bad": {"good": 5}}).refit_on_all_rows()
    frame, table = rows_with_leaves(study, "training")[0], study.segments(totals=["age"])
    np.testing.assert_allclose(table["total(age)"], frame.groupby("leaf")["age"].sum()[table["leaf"]])
    assert study.state.scored.training.tally.rows[0] == 1000


@pytest.mark.parametrize("leaves", [3, 6, 20])
def test_the_line_outlasts_cutting_and_restoring(leaves):
    study = sample("credit-g").grow("class").prune_to(10).draw_line(rate=0.2)
    lowest = study.segments().query("prediction == 'bad'")["training_rate"].min()
    table = study.prune_to(leaves).segments()
    assert (table["prediction"] == "bad").tolist() == (table["training_rate"] >= lowest).tolist()


@pytest.mark.parametrize("rate", [20, -0.1, float("nan"), "high"])
def test_a_line_at_an_impossible_rate_is_refused(rate):
    with pytest.raises(Refusal, match="The rate must be a number"):
        worked_example().draw_line(rate=rate)


def test_one_other_column_needs_no_list():
    study = sample("credit-g").grow("class").prune_to(3)
    assert study.segments(means="age").equals(study.segments(means=["age"]))
