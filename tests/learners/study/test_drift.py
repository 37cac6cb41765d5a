import numpy as np
import pandas as pd
import pytest

from learners import Refusal
from learners.evaluation.shifts import psi
from learners.reports.drift import trial_in_words
from tests.helpers.population import grown, pasted, population, scored


def test_the_worked_psi_and_an_empty_segment():
    assert psi(np.array([50, 30, 20]), np.array([300, 300, 400])) == pytest.approx(0.2408, abs=5e-5)
    by_hand = 0.5 * np.log(2) + (0.05 - 0.5) * np.log(0.1)
    assert psi(np.array([5, 5]), np.array([10, 0])) == pytest.approx(by_hand)


@pytest.mark.parametrize("target", ["event", "classes", "number"])
@pytest.mark.parametrize("weight_column", [None, "w"])
def test_the_figures_are_those_of_the_scored_file(target, weight_column):
    old, new = population(0, target=target), population(1, target=target)
    new.loc[:99, "y"] = None
    study = grown(old, weight_column=weight_column).cut(2)
    trial, partition = study.try_on(pasted(new)), study.state.partition

    def figures(frame):
        rows = scored(study, frame)
        rows["w"] = rows.w if weight_column else 1
        known = rows.dropna(subset="y")
        hit = {"event": known.y == "bad", "classes": known.y == known.prediction, "number": known.y}[target]
        rates = (hit * known.w).groupby(known.leaf).sum() / known.groupby("leaf").w.sum()
        return rows.groupby("leaf").size(), rows.groupby("leaf").w.sum() / rows.w.sum(), rates, known

    rows, now, rates, known = figures(new)
    then = figures(old.iloc[partition.training])[1]
    np.testing.assert_allclose([trial.rows, trial.shares_now, trial.rates_now], [rows, now, rates])
    np.testing.assert_allclose(trial.shares_then, then)
    np.testing.assert_allclose(study.segments(trial).sort_values("leaf")["share"], now)
    np.testing.assert_allclose(trial.rates_then, figures(old.iloc[partition.validation])[2])
    np.testing.assert_allclose(trial.tally.weight, known.groupby("leaf").w.sum())
    assert trial.psi == pytest.approx(((now - then) * np.log(now / then)).sum())
    assert any("leave out 100 rows" in note for note in trial.notes)
    if target == "number":
        squares = known.w * (known.y - known.leaf.map(rates)) ** 2
        np.testing.assert_allclose(trial.tally.squares, squares.groupby(known.leaf).sum())


@pytest.mark.parametrize("validation", [0, 0.25])
def test_a_planted_rate_is_found(validation):
    study, new = grown(population(0, 6000), validation=validation), population(1, 3000)
    leaves = scored(study, new).leaf
    safest = (new.y == "bad").groupby(leaves).mean().idxmin()
    new.loc[(leaves == safest) & (new.index % 3 == 0), "y"] = "bad"
    trial = study.try_on(pasted(new))
    assert (np.flatnonzero(trial.moved) + 1).tolist() == [safest]
    assert trial_in_words(study.state, trial).endswith(f"Segment {safest}'s rate has risen beyond chance.")


def test_a_planted_mix_is_found_without_answers():
    study, new = grown(population(0)), population(1).drop(columns="y")
    trial = study.try_on(pasted(new.assign(a=new.a + 0.8)))
    assert (trial.mix_shifted, trial.has_answers, trial.moved.any()) == (True, False, False)
    (first, most), (_, next_most), *_ = trial.shifted_columns
    assert (first, most > 0.4, next_most < 0.05) == ("a", True, True)
    assert trial_in_words(study.state, trial).startswith("The mix has shifted")


@pytest.mark.parametrize("target", ["event", "number"])
@pytest.mark.parametrize("validation", [0, 0.25])
def test_the_same_population_is_seldom_flagged(target, validation):
    flags = 0
    for seed in range(40):
        study = grown(population(seed, target=target), validation=validation, max_depth=4)
        trial = study.try_on(pasted(population(1000 + seed, target=target)))
        flags += trial.moved.any() or trial.mix_shifted
    assert flags <= 3


def test_the_study_s_own_rows_give_no_rates():
    old, new = population(0), population(1, 500)
    study = grown(old)
    for own in (old, old.iloc[study.state.partition.test]):
        trial = study.try_on(pasted(own))
        assert trial.tally is None
        assert np.isnan(trial.rates_now).all()
    mixed, alone = study.try_on(pasted(pd.concat([old, new]))), study.try_on(pasted(new))
    np.testing.assert_array_equal(mixed.tally.counts, alone.tally.counts)
    assert mixed.rows.sum() == 2500
    assert "The rates leave out 2,000 rows that the study has already." in mixed.notes


def test_shared_rows_are_counted_in_parts():
    study, new = grown(population(0), missing="fractional"), population(1)
    trial = study.try_on(pasted(new))
    assert (trial.rows % 1).any()
    expected = scored(study, new)["probability(bad)"].sum()
    assert trial.rows @ study.tree.outputs[study.state.pruned.leaf_nodes, 0] == pytest.approx(expected)


def test_files_that_cannot_be_judged_say_why():
    study, new = grown(population(0)), population(1)
    with pytest.raises(Refusal, match="“a”"):
        study.try_on(pasted(new.drop(columns="a")))
    assert "has no events" in trial_in_words(study.state, study.try_on(pasted(new.assign(y="good"))))
    reworded = study.try_on(pasted(new.assign(y=(new.y == "bad") * 1)))
    assert not reworded.has_answers
    assert "words “y” differently" in reworded.notes[-1]
