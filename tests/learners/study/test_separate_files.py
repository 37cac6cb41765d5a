import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, read_table
from learners.data.options import Pasted
from learners.reports.seal import seal_in_words
from tests.helpers.population import grown, pasted, population, scored
from tests.helpers.tables import SAMPLES


@pytest.mark.parametrize(
    "settings", [{}, {"costs": {"bad": {"good": 5}, "good": {"bad": 2}}}, {"algorithm": "c45"}]
)
def test_a_class_that_only_a_test_row_has_changes_no_figure(settings, tmp_path):
    frame, found = pd.read_csv(SAMPLES / "credit-g.csv"), []
    frame[:700].to_csv(tmp_path / "train.csv", index=False)
    for label in ("good", "doubtful"):
        frame.loc[999, "class"] = label
        frame[700:].to_csv(tmp_path / "test.csv", index=False)
        study = Study(read_table(tmp_path / "train.csv")).use_file("test", tmp_path / "test.csv")
        figures = study.grow("class", **settings).prune("aic").figures()
        boosted = study.evaluate("holdout", model="gradient-boosting", members=10).error
        found.append([boosted, figures.leaves, figures.validation_error, *figures.costs.values()])
    assert found[1] == pytest.approx(found[0])


def part_of_table(start, end, answer=lambda row: row % 3):
    return Pasted("x,y\n" + "".join(f"{row}.5,{answer(row)}\n" for row in range(start, end)))


def test_a_separate_file_replaces_the_one_before():
    study = Study(read_table(part_of_table(0, 60))).use_file("validation", part_of_table(60, 70))
    study.use_file("test", part_of_table(70, 90)).use_file("validation", part_of_table(90, 95)).grow("y")
    held, x = study.state.partition, study.dataset.values[0]
    np.testing.assert_array_equal(x[held.validation], np.arange(90, 95) + 0.5)
    np.testing.assert_array_equal(x[held.test], np.arange(70, 90) + 0.5)
    assert sum("validation file" in note for note in study.dataset.notes) == 1


@pytest.mark.parametrize(("span", "other"), [((0, 60), "training"), ((60, 70), "validation")])
def test_a_copy_of_another_file_is_no_test_file(span, other):
    study = Study(read_table(part_of_table(0, 60))).use_file("validation", part_of_table(60, 70))
    with pytest.raises(Refusal, match=f"same rows as the {other} file"):
        study.use_file("test", part_of_table(*span))


def test_a_test_file_s_answers_do_not_decide_the_task():
    study = Study(read_table(part_of_table(0, 60))).use_file(
        "test", part_of_table(60, 99, lambda row: row % 3 + (row == 60) / 2)
    )
    assert study.grow("y").tree.target.task == "classification"


@pytest.mark.parametrize("kind", ["categorical", "identifier"])
def test_a_group_in_the_test_file_is_not_trained_on(kind):
    def table(groups):
        return Pasted(
            "g,x,y\n" + "".join(f"g{group},{row}.5,{'ab'[row % 2]}\n" for group in groups for row in range(6))
        )

    study = (
        Study(read_table(table(range(20)), kinds={"g": kind}))
        .use_file("test", table(range(17, 23)))
        .grow("y", group_column="g")
    )
    held, groups = study.state.partition, study.dataset.values[0]
    assert (len(held.test), np.intersect1d(groups[held.unsealed], groups[held.test]).size) == (36, 0)
    assert "Left out 18 rows whose group is also in a separate file." in study.state.notes


def test_a_replaced_file_leaves_no_classes_and_other_pairings_are_no_copy():
    study = Study(read_table(part_of_table(0, 60, lambda row: "ab"[row % 2])))
    study.use_file("test", part_of_table(60, 70, lambda _: "a cat"))
    study.use_file("test", part_of_table(0, 60, lambda row: "ba"[row % 2])).grow("y")
    assert study.tree.target.classes == ("a", "b")
    assert study.dataset.values[1, [0, 1, 60, 61]].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("target", ["event", "number"])
def test_an_added_file_scores_the_current_tree_at_once(target, tmp_path):
    study = grown(population(0, target=target)).split(0, "region", below="regrow").annotate(1, "Mine").cut(1)
    if target == "event":
        study.override(1, "bad")
    old, rules = study.state, study.rules()
    files = {"validation": population(1, 300, target), "test": population(2, 200, target)}
    files["validation"].loc[:20, "region"] = "east"
    if target == "event":
        files["test"].loc[:2, "y"] = "arrears"

    def error(role):
        rows = scored(study, files[role])
        return (rows.y != rows.prediction if target == "event" else (rows.y - rows.prediction) ** 2).mean()

    expected = [error("validation"), error("test")]
    study.use_file("validation", pasted(files["validation"]))
    np.testing.assert_array_equal(study.state.partition.test, old.partition.test)
    study.use_file("test", pasted(files["test"])).save(tmp_path / "a.secateur")
    study = Study.open(tmp_path / "a.secateur")
    assert study.rules() == rules
    assert "are sealed" in seal_in_words(study)
    assert [study.figures().validation_error, study.reveal_test()] == pytest.approx(expected)
    assert (study.undo().undo().dataset.rows, study.draft.setup.separate_rows) == (2000, ())


def test_replacing_a_file_keeps_the_rules_and_frees_the_cuts_from_the_old_rows():
    first = population(1, 300).replace("west", "east")
    study = grown(population(0)).use_file("validation", pasted(first)).split(0, "region", below="regrow")
    rules = study.prune("cost-complexity", alpha_rule="validation").rules()
    assert study.state.tuned
    study.use_file("validation", pasted(population(2, 400)))
    assert (study.rules(), study.state.tuned, len(study.state.partition.validation)) == (rules, False, 400)


def test_a_tree_is_not_scored_on_groups_that_it_was_trained_on():
    old, new = population(0), population(1, 400)
    study = grown(old.assign(customer=old.index // 10), group_column="customer")
    state = study.use_file("test", pasted(new.assign(customer=180 + new.index // 10))).state
    groups, held = state.problem.groups, state.partition
    assert 200 <= len(held.test) < 400
    assert not np.intersect1d(groups[held.unsealed], groups[held.test]).size


def test_a_chore_does_not_train_the_tree_on_the_rows_that_a_file_replaced(tmp_path):
    lines = (SAMPLES / "credit-g.csv").read_text().splitlines(keepends=True)
    (tmp_path / "own.csv").write_text("".join(lines[:801]))
    (tmp_path / "other.csv").write_text("".join(lines[:1] + lines[801:]))
    study = (
        Study(read_table(tmp_path / "own.csv")).grow("class").use_file("validation", tmp_path / "other.csv")
    )
    training = study.state.partition.training
    assert np.array_equal(study.mark_missing("age", "23").state.partition.training, training)
