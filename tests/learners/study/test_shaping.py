import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from learners import Refusal, Study, read_table
from learners.analysis.comparing import differences
from learners.analysis.nodes import answers_at, histogram_at
from learners.analysis.rows import rows_at
from learners.analysis.tracing import matching_nodes
from learners.data.frames import from_frame
from learners.evaluation.pricing import Pricing
from learners.evaluation.recipe import PRUNED
from learners.study import edits
from tests.helpers.tables import SAMPLES


@pytest.fixture
def credit():
    return Study(read_table(SAMPLES / "credit-g.csv")).grow("class", validation=0).prune_to(8)


def test_other_splits_give_the_worked_figures_for_the_weather():
    study = Study(read_table(SAMPLES / "weather.csv")).grow("play", algorithm="c45", correction="bonferroni")
    outlook, *others = study.other_splits(0)
    assert (outlook.column, outlook.branches, len(others)) == (0, 3, 3)
    assert (outlook.information_gain, outlook.gain_ratio, outlook.impurity_fall) == pytest.approx(
        (0.247, 0.156, 0.116), abs=5e-4
    )
    assert outlook.p_value == pytest.approx(4 * chi2_contingency([[4, 0], [3, 2], [2, 3]]).pvalue)


def test_the_first_ranked_split_is_the_one_that_was_grown(credit):
    for node in credit.state.pruned.split_nodes.tolist():
        best = credit.other_splits(node)[0]
        assert best.column == credit.tree.feature[node]
        assert best.threshold is None or best.threshold == credit.tree.threshold[node]


@pytest.mark.parametrize("below", ["keep", "regrow", "leaves"])
def test_an_edited_threshold_divides_the_rows_as_typed(credit, below):
    frame, before = credit.dataset.to_frame().iloc[rows_at(credit.state, 1)], credit.tree
    tree = credit.split(1, "duration", threshold=24, below=below).tree
    left, right = tree.children(1)
    assert tree.tally.rows[[left, right]].tolist() == [
        (frame["duration"] <= 24).sum(),
        (frame["duration"] > 24).sum(),
    ]
    assert tree.is_leaf[left] == (below == "leaves")
    assert below != "keep" or (tree.feature[left], credit.figures().leaves) == (before.feature[2], 8)
    assert credit.undo().tree is before


def test_categories_and_gaps_go_where_they_are_put(credit):
    credit.split(0, "housing", groups=[["own"], ["rent"], ["for free"]], gaps=2)
    assert credit.tree.tally.rows[1:].tolist() == [713, 179, 108]
    assert [credit.path(row)[-1] for row in ({"housing": "rent"}, {}, {"housing": "boat"})] == [2, 3, 1]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"column": "duration", "threshold": 500}, "branch empty: no training row here has duration > 500"),
        ({"column": "housing", "groups": [["own", "rent", "for free"], []]}, "branch empty"),
        ({"column": "housing", "groups": [["own"], ["tent"]]}, "no category 'tent'"),
        ({"column": "housing", "threshold": 1}, "needs groups"),
        ({"column": "class"}, "not among"),
        ({"column": "duration", "threshold": "long"}, "needs a number"),
    ],
)
def test_an_impossible_edit_is_refused_with_the_reason(credit, edit, words):
    before = credit.state
    with pytest.raises(Refusal, match=words):
        credit.split(0, **edit)
    assert credit.state is before


def test_growing_by_hand_from_the_root_rebuilds_the_grown_tree(credit):
    grown = credit.tree
    credit.start_from_root().split(0)
    assert credit.figures().leaves == 2
    credit.regrow(2).regrow(1)
    np.testing.assert_array_equal(credit.tree.feature, grown.feature)
    np.testing.assert_array_equal(credit.tree.tally.counts, grown.tally.counts)


def test_automatic_pruning_leaves_a_locked_node(credit):
    deepest = max(credit.state.pruned.split_nodes, key=lambda node: credit.tree.depth[node])
    credit.lock(deepest)
    kept = set(credit.tree.path(deepest))
    for state in (
        edits.sized(credit.state, PRUNED, credit.adjust(omega=1000).pricing),
        edits.at_step(credit.state, 10**6, "error"),
        edits.sized(credit.state, len(kept) + 1, credit.pricing),
    ):
        assert set(state.pruned.split_nodes) == kept
    with pytest.raises(Refusal, match="locked"):
        credit.prune_to(2)
    assert credit.lock(deepest, False).prune().figures().leaves == 1


def test_an_overridden_leaf_changes_the_errors_and_every_export(credit):
    leaf, before = credit.state.pruned.leaf_nodes[-1], credit.figures().training_error
    bad, good = credit.tree.tally.counts[leaf]
    credit.override(leaf, "bad").annotate(leaf, "Safe accounts", "Refused by policy")
    assert credit.figures().training_error == pytest.approx(before + (good - bad) / 1000)
    assert credit.rules().split("THEN")[-1].startswith(" class = bad")
    assert "agree" in credit.export("sql")[1]
    assert matching_nodes(credit.state, "policy").tolist() == [leaf]


def test_cuts_are_ranked_by_what_each_would_save(credit):
    credit.adjust(criterion="pessimistic")
    changes = [credit.preview(node).after.costs["pessimistic"] for node in credit.cuts_by_benefit().tolist()]
    assert len(changes) == 7
    assert np.diff(changes).min() >= -1e-12


def test_candidates_can_be_told_apart_and_gone_back_to(credit):
    credit.keep("eight").cut(1)
    (difference,) = differences(credit.state, credit.candidates["eight"])
    assert (difference.node, difference.first.split()[0], difference.second.split()[0]) == (
        1,
        "predicts",
        "splits",
    )
    assert credit.exclude("checking_status").state.phrases.column(0) != "checking_status"
    assert credit.go_back_to("eight").figures().leaves == 8
    assert credit.draft.setup.excluded == ()


def test_the_inspector_counts_what_pandas_counts(credit):
    frame = credit.dataset.to_frame().query("checking_status in ['<0', '0<=X<200']")
    assert answers_at(credit.state, 1)[1][1][1] == f"{(frame['class'] == 'bad').sum()} · 44%"
    np.testing.assert_array_equal(
        histogram_at(credit.state, 1, 3).counts, pd.crosstab(frame["purpose"], frame["class"])
    )
    assert histogram_at(credit.state, 1, 1).counts.sum() == len(frame)


def test_a_separate_file_can_be_the_test_rows_and_refitting_uses_them_all(tmp_path):
    frame = pd.DataFrame({"colour": ["red", "blue"] * 30, "y": ["a", "b"] * 30})
    (tmp_path / "later.csv").write_text("y,colour\na,red\nb,blue\nb,amber\nc,blue\n")
    study = Study(from_frame(frame)).use_file("test", tmp_path / "later.csv").grow("y")
    assert study.state.partition.test.tolist() == [60, 61, 62, 63]
    assert [study.dataset.cell(0, row) for row in (0, 1, 62)] == ["red", "blue", "amber"]
    assert study.reveal_test() in (0.25, 0.5)
    features = study.tree.feature.tolist()
    assert (study.refit_on_all_rows().tree.feature.tolist(), study.tree.tally.rows[0]) == (features, 64)


@pytest.mark.parametrize(
    "edit", [lambda s: s.regrow(1), lambda s: s.split(1, "age", threshold=33, below="regrow")]
)
def test_an_edit_loses_no_part_of_a_shared_row_under_error_costs(edit):
    frame = pd.read_csv(SAMPLES / "credit-g.csv")[["checking_status", "duration", "age", "class"]]
    gaps = np.random.default_rng(0).random(frame.shape) < [0.2, 0.2, 0.2, 0]
    study = Study(from_frame(frame.mask(gaps))).grow(
        "class", missing="fractional", costs={"bad": {"good": 5}}
    )
    tree = edit(study).tree
    assert tree.tally.counts[tree.is_leaf].sum(axis=0) == pytest.approx([180, 420])


def test_a_regression_tree_costs_the_same_however_it_was_reached(tmp_path):
    study = Study(read_table(SAMPLES / "diabetes-progression.csv")).grow("progression").prune_to(7)
    node = int(study.tree.children(0)[1])
    direct = study.cut(node).figures().costs
    study.undo().split(node, "age", threshold=50, below="leaves").cut(node).save(tmp_path / "a.secateur")
    for other in (study, Study.open(tmp_path / "a.secateur")):
        assert [other.figures().costs[name] for name in ("mdl", "bic")] == pytest.approx(
            [direct["mdl"], direct["bic"]]
        )
    shallow, full = (study.grow(max_depth=depth).prune_to(2).state for depth in (1, None))
    assert Pricing(full.scored, study.pruning).applied_to(shallow.scored).figures(shallow.pruned).costs[
        "mdl"
    ] == pytest.approx(study.figures().costs["mdl"])
