"""The Brier score, the recommended tree, and rounding its thresholds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss

from learners import Study, TreeClassifier, TreeRegressor, from_frame
from learners.evaluation.brier import by_brier
from learners.evaluation.cross_validation import grow_fold, smallest_within
from learners.reports.advice import advice_for
from learners.tree.routing import outputs_for, route
from tests.helpers.tables import grown_on, random_problem, sample


def rare_event(seed, rows=4000):
    """The rate is 31% above an income of 80 and 3% below it, so no leaf ever predicts the event."""
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.random((rows, 4)) * 100, columns=["income", "a", "b", "c"])
    return frame.assign(y=(generator.random(rows) < np.where(frame["income"] > 80, 0.31, 0.03)).astype(int))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_the_brier_score_is_scikit_learns(classes, missing):
    problem = random_problem(1, 300, classes, gaps=0.15, weighted=True)
    scored = grown_on(problem, validation=0.4, missing=missing, max_leaves=12)
    sequence, rows = scored.sequence("brier"), scored.partition.validation
    along = scored.validation_brier.errors_along(sequence)
    for step, score in enumerate(along):
        pruned = sequence.pruned(step)
        tree, values = pruned.compact(), problem.values[:, rows]
        outputs = outputs_for(tree, values, route(tree, values)).clip(0, 1)
        expected = brier_score_loss(problem.y[rows], outputs, sample_weight=problem.weights(rows))
        assert score == pytest.approx(expected)
        assert scored.validation_brier.error(pruned) == pytest.approx(expected)
        losses = scored.validation_brier.row_losses(pruned)
        assert np.average(losses, weights=problem.weights(rows)) == pytest.approx(expected)


def test_error_costs_weigh_the_brier_score_as_row_weights_would():
    frame = rare_event(0, 1500)
    by_cost = Study(from_frame(frame)).grow("y", validation=0, costs={"1": {"0": 5}}).prune_to(6)
    weighted = Study(from_frame(frame.assign(w=1 + 4 * frame["y"])))
    weighted.grow("y", validation=0, weight_column="w").prune_to(6)
    assert by_cost.figures().training_brier == pytest.approx(weighted.figures().training_brier)


@pytest.mark.parametrize(("classes", "weighted"), [(2, False), (2, True), (3, False), (0, False)])
def test_margins_are_close_to_the_row_by_row_standard_errors(classes, weighted):
    scored = grown_on(random_problem(2, 1500, classes, weighted=weighted), min_leaf=15)
    folds = scored.cross_validate("brier")
    alphas = folds.sequence.typical_alphas

    def losses(fold, progress):
        sequence, _, held_out = grow_fold(fold, scored.recipe, "brier", progress)
        card, steps = by_brier(held_out), sequence.steps_among(sequence.alphas, alphas)
        return np.array([card.weights, *(card.row_losses(sequence.pruned(step)) for step in steps)])

    weights, *by_step = np.concatenate(list(scored.plan.run(losses)), axis=1)
    shares = weights / weights.sum()
    np.testing.assert_allclose(by_step @ shares, folds.brier.error)
    gaps = np.array(by_step) - by_step[smallest_within(folds.brier.error)]
    expected = np.linalg.norm((gaps - (gaps @ shares)[:, None]) * shares, axis=1)
    close = gaps @ shares <= 4 * expected  # no margin could bring the others into question
    assert close.sum() > 10
    np.testing.assert_allclose(folds.margins[close], expected[close], rtol=0.15, atol=1e-12)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"costs": {"1": {"0": 8}}},
        {"class_weights": "balanced"},
        {"weight_column": "c"},
        {"time_column": "c"},
        {"group_column": "shop"},
        {"task": "regression"},
    ],
    ids=str,
)
def test_a_split_that_changes_no_label_is_kept_and_nothing_else(settings):
    frame = rare_event(1).assign(shop=np.arange(4000) % 50)
    tree = Study(from_frame(frame)).grow("y", validation=0, **settings).prune().model().tree
    assert tree.feature.tolist() == [0, -1, -1]
    assert tree.threshold[0] == pytest.approx(80, abs=1)


def test_the_short_early_folds_of_time_order_do_not_shrink_the_tree():
    frame = sample("credit-g").dataset.to_frame()

    def leaves(seed):
        timed = frame.assign(day=np.random.default_rng(seed).permutation(len(frame)))
        study = Study(from_frame(timed)).grow("class", validation=0, time_column="day", excluded=["day"])
        assert len(study.cross_validation().advising.folds) in (5, 6)
        return study.prune().figures().leaves

    assert min(map(leaves, range(8))) > 1


def test_cost_complexity_on_the_error_rate_misses_that_split():
    study = Study(from_frame(rare_event(1))).grow("y", validation=0)
    assert study.prune("cost-complexity", alpha_rule="one-se").figures().leaves == 1


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_noise_gives_one_leaf(task):
    def leaves(seed):
        frame = rare_event(seed, 600)
        frame["y"] = np.random.default_rng(seed + 100).integers(2, size=600)
        return Study(from_frame(frame)).grow("y", validation=0, task=task).prune().figures().leaves

    assert sum(leaves(seed) == 1 for seed in range(20)) >= 18


def test_the_estimators_offer_the_same_tree():
    frame = sample("credit-g").dataset
    frame = pd.DataFrame(frame.values.T, columns=[column.name for column in frame.schema])
    for estimator, target in ((TreeClassifier, "class"), (TreeRegressor, "credit_amount")):
        fitted = estimator(pruning="auto", random_state=0).fit(frame.drop(columns=target), frame[target])
        tree = Study(from_frame(frame)).grow(target, validation=0).prune().model().tree
        assert fitted.tree_.leaves > 1
        np.testing.assert_array_equal(fitted.tree_.threshold, tree.threshold)


def test_the_advice_follows_the_tree():
    study = sample("credit-g").grow("class")
    study.cross_validation()

    def advice():
        return advice_for(study.pricing, study.state.pruned, study.suggested_cuts())

    assert advice().sentence.startswith("In the folds, these probabilities are no better than no tree")
    assert advice().leaves == study.prune().figures().leaves < 10
    assert advice().leaves is None
    assert advice().sentence.startswith("This is the recommended size")
    study.prune_to(1)
    assert "would keep" in advice().sentence


def test_giving_a_criterions_setting_chooses_it_over_the_recommendation():
    study = sample("credit-g").grow("class")
    assert study.adjust(omega=1).pruning.criterion == "pessimistic"
    assert study.adjust(confidence=0.1).pruning.criterion == "pessimistic"


def test_rounding_further_is_one_step_whose_cost_is_known_first():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"income": generator.uniform(0, 100_000, 3000), "age": generator.uniform(18, 80, 3000)}
    )
    rate = 1 / (1 + np.exp((50_000 - frame["income"]) / 20_000 + (frame["age"] - 45) / 15))
    study = Study(from_frame(frame.assign(y=generator.random(3000) < rate))).grow("y", validation=0)
    before = study.prune_to(6).lock(0).model().tree
    rounding = study.preview_rounding()
    np.testing.assert_array_equal(study.model().tree.threshold, before.threshold)
    assert rounding.brier_after <= rounding.brier_before + rounding.standard_error

    after = study.round_thresholds(rounding).model().tree
    assert (after.leaves, after.threshold[0]) == (6, before.threshold[0])
    assert len(rounding.moves) == 4
    assert all(new % (5000 if column == 0 else 1) == 0 for column, _, new in rounding.moves)
    counted = np.bincount(route(after, study.dataset.values), minlength=len(after))
    np.testing.assert_array_equal(counted[after.is_leaf], after.tally.rows[after.is_leaf])
    np.testing.assert_array_equal(study.undo().model().tree.threshold, before.threshold)


def test_a_sharp_edge_is_not_rounded_away():
    values = np.random.default_rng(0).uniform(0, 100, 3000)
    study = Study(from_frame(pd.DataFrame({"x": values, "y": values > 47.3}))).grow("y", validation=0)
    assert study.round_thresholds().tree.threshold[0] == pytest.approx(47.3, abs=0.1)


@pytest.mark.parametrize("classes", [0, 2])
def test_folds_on_bins_advise_as_exact_ones_do(classes, monkeypatch):
    scored = grown_on(random_problem(0, 6000, classes, gaps=0.1), min_leaf=None, selection="fair")
    exact = scored.cross_validate("brier")
    monkeypatch.setattr("learners.evaluation.cross_validation.BINNED_FOLD_ROWS", 0)
    binned = scored.cross_validate("brier")
    assert not np.array_equal(binned.brier.error, exact.brier.error)
    assert binned.leaves[:, 0].mean() == pytest.approx(exact.leaves[:, 0].mean(), rel=0.1)
    chosen, usual = (exact.brier.error[folds.recommended_steps[1]] for folds in (binned, exact))
    assert chosen == pytest.approx(usual, rel=0.01)
