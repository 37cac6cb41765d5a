"""Each figure in the window is what its label says."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from learners.evaluation.metrics import Outcomes
from learners.study import splitting
from learners.tree.problem import Target
from tests.helpers.tables import SAMPLES


@pytest.fixture
def credit(app):
    app.open(SAMPLES / "credit-g.csv", "class")
    return app


def test_precision_and_rates_are_those_of_the_real_rows_under_class_weights(credit):
    credit.models.editor.grow(class_weights="balanced")
    credit.settle()
    credit.prune_to(4)
    credit.show_tab("Metrics")
    state, table = credit.study.state, credit.tab("Metrics").confusion.model()
    card = state.scored.validation
    predicted = card.predictions(state.pruned)
    precision = reference.precision_score(card.y, predicted, pos_label=0)
    assert table.index(0, 3).data().startswith(f"{precision:.0%} ±")
    assert card.outcomes(state.pruned).scores()["accuracy"] == pytest.approx(np.mean(card.y == predicted))
    leaf = state.pruned.leaf_nodes[0]
    rate = (card.y == state.event)[card.leaves_of_rows(state.pruned) == leaf].mean()
    assert credit.canvas.painter.cards.text(leaf).validation == f"{rate:.0%}"
    assert "Weighted" in credit.headline.tiles["validation"].title.text()
    assert "weighted" in credit.preview.table.header.name.text()


def test_lift_inside_a_segment_is_its_gains_over_the_depth():
    counts = np.array([[60.0, 40], [60, 240], [30, 570]])
    outcomes = Outcomes(
        Target("y", ("event", "none")), counts / counts.sum(axis=1)[:, None], np.zeros(3), counts
    )
    curve = outcomes.ranking(0).filled_in()
    assert np.interp([0.01, 0.1, 0.2, 1], curve.taken, curve.lift) == pytest.approx(
        [4, 4, 2.667, 1], abs=1e-3
    )
    assert outcomes.ranking(0).auc == pytest.approx(0.7824, abs=1e-4)


def test_the_lift_chart_follows_the_rows(credit):
    credit.prune_to(3)
    credit.show_tab("Metrics")
    tab = credit.tab("Metrics")
    credit.settle()
    credit.choose(tab.kind, "Lift")
    state, drawn = credit.study.state, tab.chart.drawing.series[0]
    card = state.scored.validation
    rows = pd.DataFrame({"leaf": card.leaves_of_rows(state.pruned), "bad": card.y == 0})
    rows["expected"] = rows.groupby("leaf")["bad"].transform("mean")
    best_first = rows.iloc[np.argsort(-state.tree.outputs[rows["leaf"], 0])]
    for share in (0.05, 0.2, 0.4, 0.8):
        lift = best_first["expected"][: round(share * len(rows))].mean() / rows["bad"].mean()
        assert np.interp(share, drawn.x, drawn.y) == pytest.approx(lift)


@pytest.mark.parametrize("rule", ["cv", "validation"])
def test_a_split_is_priced_at_the_same_alpha_before_and_after(credit, rule):
    models = credit.models
    models.editor.adjust(criterion="cost-complexity", alpha_rule=rule)
    credit.prune_to(5)
    now, alpha = models.editor.figures, models.editor.pricing.alpha
    models.selection.select(0)
    split = splitting.named_split(credit.study.state, credit.study.dataset.index("age"), 40, None, None)
    models.preview.propose(lambda state, _: splitting.with_split(state, 0, split))
    credit.settle()
    assert models.preview.after.costs["cost-complexity"] == pytest.approx(
        models.preview.after.training_error + 2 * alpha
    )
    assert now.costs["cost-complexity"] == pytest.approx(now.training_error + 5 * alpha)
    assert f"α {alpha:.3g} × 2 leaves" in credit.preview.formula.text()


@pytest.mark.parametrize("reopened", [False, True])
def test_the_folds_after_a_hand_edit_are_those_of_the_new_size(app, reopened, tmp_path):
    app.open(SAMPLES / "penguins.csv", "species")
    app.prune_to(2)
    of_two_leaves = app.folds.summary.text()
    app.models.editor.do(
        lambda study: study.restore().split(0, "bill_length_mm", threshold=45, below="leaves")
    )
    if reopened:
        app.press("Ctrl+S")
        app.save_as(tmp_path / "a.secateur")
        app.open(tmp_path / "a.secateur")
    app.settle()
    assert (app.models.editor.figures.leaves, app.folds.summary.text()) == (2, of_two_leaves)


def test_the_title_and_the_shading_follow_the_metric(credit):
    by_error = [region.getRegion() for region in credit.curve.chart.ranges]
    credit.curve.metrics["auc"].trigger()
    credit.settle()
    band = next(series for series in credit.curve.chart.drawing.series if series.margin is not None)
    best = band.y.argmax()
    good = band.x[band.y >= band.y[best] - band.margin[best]]
    under, over = (region.getRegion() for region in credit.curve.chart.ranges)
    assert credit.curve.heading.text() == "AUC by size"
    assert (10 ** max(under), 10 ** min(over)) == pytest.approx((good.min(), good.max()))
    assert [under, over] != by_error


def test_the_headline_has_no_interval_from_rows_that_chose_the_cuts(credit):
    assert "±" in credit.headline.tiles["validation"].value.text()
    credit.models.editor.adjust(criterion="reduced-error")
    credit.click(credit.advice.button)
    assert "±" not in credit.headline.tiles["validation"].value.text()
    assert "chose the cuts" in credit.headline.tiles["validation"].note.text()
