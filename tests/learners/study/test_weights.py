import numpy as np
import pandas as pd
import pytest

from learners import Study, read_table
from learners.data.frames import from_frame
from learners.reports.figures import rare_class_warning
from tests.helpers.tables import SAMPLES


def test_a_rare_class_is_explained_and_balanced_weights_find_it():
    generator = np.random.default_rng(0)
    risk = generator.random(5000)
    frame = pd.DataFrame(
        {"risk": risk, "fraud": np.where((risk > 0.9) & (generator.random(5000) < 0.2), "yes", "no")}
    )
    study = Study(from_frame(frame)).grow("fraud").prune("mdl")
    assert "never predicts 'yes'" in rare_class_warning(study.state.scored, study.state.pruned)
    study.grow(class_weights="balanced").prune("cost-complexity", alpha_rule="one-se")
    assert study.figures().validation_error < 0.12
    assert rare_class_warning(study.state.scored, study.state.pruned) is None


def test_a_weight_column_acts_like_repeating_rows():
    frame = read_table(SAMPLES / "penguins.csv").to_frame()
    frame["times"] = np.random.default_rng(0).integers(0, 4, len(frame))
    settings = {"validation": 0, "min_leaf": 1, "max_depth": 3, "selection": "plain"}
    weighted = Study(from_frame(frame)).grow("sex", weight_column="times", **settings)
    repeated = Study(from_frame(frame.loc[frame.index.repeat(frame["times"])])).grow(
        "sex", excluded="times", **settings
    )
    np.testing.assert_array_equal(weighted.tree.tally.counts, repeated.tree.tally.counts)
    assert weighted.figures().training_error == repeated.figures().training_error


def test_a_study_keeps_its_own_copy_of_the_costs(tmp_path):
    costs = {"bad": {"good": 5}}
    study = Study(read_table(SAMPLES / "credit-g.csv")).grow("class", costs=costs)
    costs["bad"]["good"] = 50
    study.save(tmp_path / "a.secateur")
    assert Study.open(tmp_path / "a.secateur").figures() == study.figures()


def test_a_constant_answer_is_half_wrong_on_balanced_classes_under_the_bootstrap():
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=600), "y": ["r"] * 6 + ["a"] * 594})
    study = Study(from_frame(frame)).grow("y", validation=0, class_weights="balanced", max_depth=0)
    assert study.evaluate("bootstrap", repeats=200).error == pytest.approx(0.5, abs=0.04)
