import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, read_table
from learners.analysis.scores import score_sheet
from learners.data.frames import from_frame
from learners.data.options import Pasted
from learners.evaluation.intervals import wilson
from learners.evaluation.scorecard import Scorecard
from learners.reports.figures import rare_class_warning
from tests.helpers.tables import SAMPLES


def sample(name):
    return Study(read_table(SAMPLES / f"{name}.csv"))


def test_the_textbook_example():
    study = sample("textbook-24").grow("label", algorithm="id3").adjust(omega=1)
    assert (study.figures().leaves, study.figures().costs["pessimistic"]) == (7, pytest.approx(11 / 24))
    a, b, _, d = study.tree.children(0)
    assert study.suggested_cuts().tolist() == [a, b]
    study.cut(a).cut(b).cut(d)
    assert (study.figures().leaves, study.figures().training_error) == (4, 6 / 24)
    assert study.figures().costs["pessimistic"] == pytest.approx(10 / 24)
    for (leaf_bits, error_bits), expected in {(5, 1): 26, (1, 5): 34, (2, 2): 20}.items():
        assert (
            study.adjust(mdl_code="simple", leaf_bits=leaf_bits, error_bits=error_bits).figures().costs["mdl"]
            == expected
        )
    study.restore().prune()
    assert (study.figures().leaves, study.figures().costs["pessimistic"]) == (5, pytest.approx(9 / 24))


def test_the_weather_example():
    study = sample("weather").grow("play", algorithm="id3")
    statistics, children = study.state.scored.statistics, study.tree.children(0)
    assert (study.tree.leaves, study.state.phrases.column(0)) == (5, "outlook")
    assert statistics.entropy[0] / 14 == pytest.approx(0.940, abs=5e-4)
    assert (statistics.entropy[0] - statistics.entropy[children].sum()) / 14 == pytest.approx(0.247, abs=5e-4)


@pytest.mark.parametrize(
    ("counts", "bits"), [({"a": "pppqqrs" + "p"}, 1.75), ({"a": "ppqq", "b": "pp", "c": "qq"}, 0.5)]
)
def test_the_worked_entropies(counts, bits):
    frame = pd.DataFrame(
        [(group, label) for group, labels in counts.items() for label in labels], columns=["group", "label"]
    )
    state = Study(from_frame(frame)).grow("label", algorithm="id3").state
    assert state.scored.statistics.entropy[state.pruned.leaf_nodes].sum() / 8 == pytest.approx(bits)


def test_the_textbook_bound_prunes_german_credit_less_than_j48s():
    study = sample("credit-g").grow("class", algorithm="c45", validation=0)
    as_j48 = study.prune("c45").figures().leaves
    assert as_j48 == 98 - 17
    assert study.restore().prune("c45", c45_bound="wilson").figures().leaves > 2 * as_j48


@pytest.mark.parametrize(
    ("name", "target", "settings"),
    [
        ("credit-g", "class", {"costs": {"bad": {"good": 5}}}),
        ("penguins", "sex", {"algorithm": "c45", "missing": "fractional"}),
        ("diabetes-progression", "progression", {"min_leaf": 15}),
    ],
)
def test_every_preview_equals_the_figures_of_the_tree_that_the_cut_leaves(name, target, settings):
    study = sample(name).grow(target, **settings).adjust(alpha_rule="manual")
    grown = study.state.scored
    for node in study.state.pruned.split_nodes.tolist():
        preview = study.preview(node)
        assert study.cut(node).figures() == preview.after
        assert study.preview(node).after == preview.now
        rebuilt = Study(study.dataset).adjust(alpha_rule="manual").record(study.state.alone()).figures()
        assert rebuilt.validation_error == pytest.approx(preview.after.validation_error)
        if not grown.tree.target.regression:  # whose noise is estimated from the grown tree
            assert rebuilt.costs == pytest.approx(preview.after.costs)
        assert study.undo().figures() == preview.now


def test_sizes_that_the_sequence_skips_can_be_had():
    study = sample("credit-g").grow("class", validation=0, min_split=20, min_leaf=7)
    assert 8 not in study.state.scored.sequence("error").leaves
    errors = [study.prune_to(leaves).figures().training_error for leaves in (7, 9, 8)]
    assert study.figures().leaves == 8
    assert errors[0] >= errors[2] >= errors[1]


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
    settings = {"validation": 0, "min_leaf": 1, "max_depth": 3}
    weighted = Study(from_frame(frame)).grow("sex", weight_column="times", **settings)
    repeated = Study(from_frame(frame.loc[frame.index.repeat(frame["times"])])).grow(
        "sex", excluded="times", **settings
    )
    np.testing.assert_array_equal(weighted.tree.tally.counts, repeated.tree.tally.counts)
    assert weighted.figures().training_error == repeated.figures().training_error


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda study: study.adjust(confidence=0), "CF"),
        (lambda study: study.prune("mdl", omega=-1), "omega"),
        (lambda study: study.prune("reduced-error"), "needs validation rows"),
        (lambda study: study.prune_to(99), "only 7"),
        (lambda study: study.cut(2), "is a leaf"),
        (lambda study: study.cut(500), "not in the current tree"),
        (lambda study: study.grow("lable"), "lable"),
        (lambda study: study.grow(depth=3), "no setting 'depth'"),
        (lambda study: study.grow(class_weights={"plus": -2}), "class weight of 'plus'"),
        (lambda study: study.grow(costs=[[0, 1]]), "cost matrix"),
        (lambda study: study.grow(costs={"plus": {"plus": 1}}), "correctly must be 0"),
        (lambda study: study.grow(costs={"maybe": {"plus": 1}}), "'maybe'"),
        (lambda study: study.grow(weight_column="group"), "weight column 'group'"),
        (lambda study: study.grow(task="regression"), "numeric target"),
        (lambda study: study.grow(validation=0.6, test=0.6), "together"),
    ],
)
def test_a_bad_setting_is_refused_by_name_and_changes_nothing(edit, words):
    study = sample("textbook-24").grow("label", algorithm="id3")
    before = study.state, study.pruning
    with pytest.raises(Refusal, match=words):
        edit(study)
    assert (study.state, study.pruning) == before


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


def test_a_study_keeps_its_own_copy_of_the_costs(tmp_path):
    costs = {"bad": {"good": 5}}
    study = Study(read_table(SAMPLES / "credit-g.csv")).grow("class", costs=costs)
    costs["bad"]["good"] = 50
    study.save(tmp_path / "a.secateur")
    assert Study.open(tmp_path / "a.secateur").figures() == study.figures()


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda study: Study(study.dataset.to_frame()), "from_frame"),
        (lambda study: read_table(study.dataset.to_frame()), "from_frame"),
        (lambda study: study.cut(1.5), "not in the current tree"),
        (lambda study: study.split(0, threshold=24), "Name the column"),
        (lambda study: study.evaluate(max_depth=1), "pass it to grow"),
    ],
)
def test_a_mistaken_call_is_refused(mistake, words):
    study = Study(read_table(SAMPLES / "weather.csv")).grow("play")
    with pytest.raises(Refusal, match=words):
        mistake(study)


def test_a_numeric_target_is_limited_to_what_can_be_squared():
    def grown(largest):
        return Study(from_frame(pd.DataFrame({"x": range(60), "y": np.linspace(0.5, largest, 60)}))).grow("y")

    study = grown(1e70)
    assert np.isfinite(study.evaluate().interval).all()
    with pytest.raises(Refusal, match="too large to square"):
        grown(1e71)


def part_of_table(start, end, answer=lambda row: row % 3):
    return Pasted("x,y\n" + "".join(f"{row}.5,{answer(row)}\n" for row in range(start, end)))


def test_a_separate_file_replaces_the_one_before():
    study = Study(read_table(part_of_table(0, 60))).use_file("validation", part_of_table(60, 70))
    study.use_file("test", part_of_table(70, 90)).use_file("validation", part_of_table(90, 95)).grow("y")
    held, x = study.state.scored.partition, study.dataset.values[0]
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


def test_a_constant_answer_is_half_wrong_on_balanced_classes_under_the_bootstrap():
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=600), "y": ["r"] * 6 + ["a"] * 594})
    study = Study(from_frame(frame)).grow("y", validation=0, class_weights="balanced", max_depth=0)
    assert study.evaluate("bootstrap", repeats=200).error == pytest.approx(0.5, abs=0.04)


def test_a_faultless_score_on_few_rows_has_about_wilsons_margin():
    frame = pd.DataFrame({"x": np.arange(20.0), "y": ["a"] * 10 + ["b"] * 10})
    state = Study(from_frame(frame)).grow("y").state
    scores, margins, _ = score_sheet(
        state, Scorecard(state.scored.tree, state.scored.problem, np.arange(20))
    ).lines
    assert float(scores[1]) == 1
    assert float(margins[1].removeprefix("± ")) == pytest.approx(np.ptp(wilson(1, 20)) / 2, abs=0.05)


def test_naming_a_node_costs_no_further_look():
    study = sample("credit-g").grow("class").prune_to(6)
    study.reveal_test()
    assert study.annotate(0, "All").test_revealed
    assert not study.override(study.state.pruned.leaf_nodes[-1], "bad").test_revealed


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
    held, groups = study.state.scored.partition, study.dataset.values[0]
    assert (len(held.test), np.intersect1d(groups[held.unsealed], groups[held.test]).size) == (36, 0)
    assert "Left out 18 rows whose group is also in a separate file." in study.state.notes


def test_a_replaced_file_leaves_no_classes_and_other_pairings_are_no_copy():
    study = Study(read_table(part_of_table(0, 60, lambda row: "ab"[row % 2])))
    study.use_file("test", part_of_table(60, 70, lambda _: "a cat"))
    study.use_file("test", part_of_table(0, 60, lambda row: "ba"[row % 2])).grow("y")
    assert study.tree.target.classes == ("a", "b")
    assert study.dataset.values[1, [0, 1, 60, 61]].tolist() == [0, 1, 1, 0]
