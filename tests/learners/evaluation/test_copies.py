from itertools import product

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, TreeClassifier, read_table
from learners.data.frames import from_frame
from learners.data.options import Pasted
from learners.evaluation.intervals import wilson
from learners.reports.seal import seal_in_words
from tests.helpers.tables import SAMPLES


def noise(rows=300, columns=4, levels=None, seed=0):
    generator = np.random.default_rng(seed)
    cells = generator.integers(levels, size=(rows, columns)) if levels else generator.random((rows, columns))
    return pd.DataFrame(cells).add_prefix("x").assign(y=generator.choice(["a", "b"], rows))


def repeated(frame, times=3):
    return pd.concat([frame] * times).sample(frac=1, random_state=0)


def pasted(frame):
    return Pasted(frame.to_csv(index=False))


COPIED = {
    "measurements": repeated(noise()),
    "with new row numbers": repeated(noise()).assign(n=np.arange(900) * 7),
    "twelve yes/no columns": repeated(noise(columns=12, levels=2)),
    "eight yes/no columns": repeated(noise(columns=8, levels=2)),
    "drawn with replacement": noise().sample(900, replace=True, random_state=0),
    "one column, five copies": repeated(noise(60, 1).round(3), 5),
}


@pytest.mark.parametrize("method", ["cv", "holdout", "bootstrap", "nested"])
def test_noise_with_copies_is_half_wrong_by_every_method(method):
    study = Study(from_frame(COPIED["measurements"])).grow("y", validation=0)
    assert study.evaluate(method, repeats=10 if method == "holdout" else None).error == pytest.approx(
        0.5, abs=0.07
    )


@pytest.mark.parametrize("name", COPIED)
def test_copies_do_not_flatter_the_tree(name):
    study = Study(from_frame(COPIED[name])).grow("y", min_leaf=1)
    assert study.evaluate(repeats=3).error > 0.38
    assert any("kept together" in note for note in study.state.notes)
    assert study.grow(keep_copies_together=False).evaluate().error < 0.35


def test_no_row_is_on_two_sides_and_the_classes_keep_their_shares():
    frame = repeated(noise().assign(y=["a"] * 30 + ["b"] * 270))
    partition = Study(from_frame(frame)).grow("y").state.partition
    sides = [set(frame.index[rows]) for rows in (partition.training, partition.validation, partition.test)]
    assert sum(map(len, sides)) == 300
    assert [sum(original < 30 for original in side) for side in sides] == [18, 6, 6]


def test_copies_do_not_narrow_an_interval():
    step = Study(from_frame(COPIED["measurements"])).grow("y").state
    card = step.scored.validation
    assert card.interval(step.pruned) == pytest.approx(wilson(card.error(step.pruned), 60))


def test_the_estimator_does_not_choose_alpha_on_copies():
    frame = COPIED["measurements"]
    tree = TreeClassifier(pruning="cost-complexity", alpha_rule="one-se", random_state=0)
    assert tree.fit(frame.drop(columns="y"), frame["y"]).get_n_leaves() < 40  # of about 90


def related_columns():
    generator = np.random.default_rng(0)
    town = generator.integers(200, size=2000)
    frame = pd.DataFrame({"town": town, "mayor": town * 3, "county": town // 5}).astype(str)
    return frame.assign(y=generator.random(2000) < 0.1)


PARITY = pd.DataFrame(list(product([0, 1], repeat=3)) * 40, columns=list("abc"))


@pytest.mark.parametrize(
    "frame",
    [
        noise(600, 3, 2),
        noise(300, 10, 2),
        noise(2000, 2, 30),
        PARITY.assign(y=PARITY.sum(axis=1) % 2),
        pd.DataFrame({"colour": list("rgbky") * 30, "y": list("aabba") * 30}),
        pd.get_dummies(noise(900, 3, 3).astype(str), columns=["x0", "x1", "x2"]),
        related_columns(),
        pd.concat([noise(), noise(200).assign(x0=0, x1=0, x2=0, x3=0)]),
    ],
)
def test_rows_that_are_alike_by_chance_are_not_copies(frame):
    assert Study(from_frame(frame)).grow("y").state.problem.copies is None


def test_leaving_a_column_out_moves_no_row():
    study = Study(from_frame(COPIED["measurements"])).grow("y")
    before = study.state.partition.test
    np.testing.assert_array_equal(study.grow(excluded=["x0", "x1", "x2"]).state.partition.test, before)


@pytest.mark.parametrize("role", ["validation", "test"])
def test_training_rows_in_a_separate_file_are_left_out_and_counted(role):
    frame = pd.read_csv(SAMPLES / "credit-g.csv")
    study = Study(read_table(pasted(frame[:700]))).use_file(role, pasted(frame[650:])).grow("class")
    np.testing.assert_array_equal(getattr(study.state.partition, role), np.arange(750, 1050))
    assert any(note.startswith(f"Left out 50 rows of the {role} file") for note in study.state.notes)
    with pytest.raises(Refusal, match="holds nothing out"):
        study.use_file(role, pasted(frame[:100])).grow()


def test_a_separate_file_of_few_kinds_of_row_is_used_whole_unless_its_ids_recur():
    frame = noise(600, 3, 2).assign(customer_id=[f"c{row}" for row in range(600)])
    study = Study(read_table(pasted(frame[:400])))
    assert len(study.use_file("test", pasted(frame[400:])).grow("y").state.partition.test) == 200
    assert len(study.use_file("test", pasted(frame[300:])).grow("y").state.partition.test) == 200


def test_a_saved_split_that_parts_copies_is_not_called_honest(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("learners.study.problems.find_copies", lambda *_: None)
        Study(from_frame(COPIED["measurements"])).grow("y").save(tmp_path / "parted.secateur")
    study = Study.open(tmp_path / "parted.secateur")
    study.reveal_test()
    assert "are copies of training or validation rows" in seal_in_words(study)
