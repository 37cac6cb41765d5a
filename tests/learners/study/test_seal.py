"""Rows that had a hand in a tree are never passed off as fresh, and the test rows give nothing away."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, read_table
from learners.analysis.nodes import answers_at
from learners.analysis.scores import score_sheet
from learners.analysis.verdicts import compare_trees
from learners.data.frames import from_frame
from learners.data.options import Pasted
from learners.export.formats import FORMATS
from learners.reports.html import report_html
from learners.reports.seal import seal_in_words
from learners.scoring.files import score_file
from learners.study.history import MOST_TREES
from tests.helpers.tables import SAMPLES

CREDIT = pd.read_csv(SAMPLES / "credit-g.csv")


def pasted(frame):
    return Pasted(frame.to_csv(index=False))


def credit():
    return Study(read_table(SAMPLES / "credit-g.csv")).grow("class")


def scored(study, source, model="tree"):
    out = io.StringIO()
    tree, ensemble, own = study.scorer(model)
    return score_file(tree, source, out, ensemble=ensemble, own=own), out.getvalue()


@pytest.mark.parametrize(
    "choose",
    [
        lambda study: study.prune("reduced-error"),
        lambda study: study.prune("cost-complexity", alpha_rule="validation"),
        lambda study: study.adjust(criterion="reduced-error").cut(study.cuts_by_benefit()[0]),
        lambda study: study.prune("reduced-error").adjust(criterion="mdl").annotate(0, "All"),
    ],
)
def test_rows_that_chose_the_cuts_give_no_interval_or_verdict(choose, tmp_path):
    def has_intervals(study):
        state = study.state
        report = re.search("<tr><td>Validation.*</tr>", report_html(study, None, {}))[0]
        return {
            "% to " in report,
            len(score_sheet(state, state.scored.validation).lines) == 3,
            "(" in answers_at(state, 0)[1][1][2],
            compare_trees(state, [study.candidates["whole"]])[0] is not None,
            compare_trees(study.candidates["whole"], [state])[0] is not None,
        }

    choose(credit().keep("whole")).save(tmp_path / "a.secateur")
    study = Study.open(tmp_path / "a.secateur")
    assert has_intervals(study) == {False}
    assert has_intervals(study.prune_to(5)) == {True}


def test_test_rows_that_another_tree_used_are_not_called_sealed(tmp_path):
    study = credit()
    used = study.state.partition.unsealed
    assert "are sealed" in seal_in_words(study.grow(validation=0.3))
    overlap = np.intersect1d(used, study.grow(seed=1, max_depth=0).state.partition.test)
    for _ in range(MOST_TREES):  # so that History forgets the first
        study.grow()
    study.save(tmp_path / "a.secateur")
    study = Study.open(tmp_path / "a.secateur")
    assert f"{len(overlap)} of the test rows were training or validation rows" in seal_in_words(study)
    study.reveal_test()
    assert "honest" not in seal_in_words(study)


def test_a_validation_file_does_not_come_back_as_sealed():
    study = Study(read_table(pasted(CREDIT[:600]))).use_file("validation", pasted(CREDIT[600:800]))
    study.grow("class", test=0).use_file("validation", pasted(CREDIT[800:]))
    study.use_file("test", pasted(CREDIT[600:800])).grow()
    assert seal_in_words(study).startswith("200 of the test rows were")


@pytest.mark.parametrize("settings", [{}, {"costs": {"bad": {"good": 5}}, "class_weights": "balanced"}])
def test_a_class_that_only_the_test_file_has_is_named_nowhere(settings):
    test = CREDIT[700:].copy()
    test.loc[999, "class"] = "doubtful"
    study = Study(read_table(pasted(CREDIT[:700]))).use_file("test", pasted(test))
    study.grow("class", **settings).prune_to(6).keep_ensemble("forest", members=3)
    study.override(study.state.pruned.leaf_nodes[0], "good")
    texts = [report_html(study, None, {}), str(answers_at(study.state, 0))]
    texts += [study.export(name)[0].decode(errors="replace") for name in FORMATS]
    texts += [scored(study, pasted(CREDIT[:9]), model)[1] for model in ("tree", "forest")]
    assert [text for text in texts if "doubtful" in text] == []
    predicted = pd.read_csv(io.StringIO(scored(study, pasted(test))[1]))["prediction"]
    state = study.state
    assert list(predicted) == [
        study.tree.target.classes[at] for at in state.scored.test.predictions(state.pruned)
    ]


def yes_and_no(rows, seed):
    generator = np.random.default_rng(seed)
    return pd.DataFrame(generator.choice(["yes", "no"], (rows, 4)), columns=["a", "b", "c", "class"])


@pytest.mark.parametrize("frame", [CREDIT, yes_and_no(1000, 0)])
def test_scoring_the_study_s_own_table_uses_its_validation_rows_alone(frame):
    study = Study(from_frame(frame)).grow("class")
    report, _ = scored(study, pasted(frame))
    assert (report.metrics.rows, report.metrics.error) == (200, study.figures().validation_error)
    assert "600 training rows, 200 validation rows and 200 test rows" in report.notes[-1]


def test_the_sealed_rows_are_not_scored_in_any_company():
    study = Study(read_table(pasted(CREDIT[:700]))).grow("class")
    sealed = CREDIT.iloc[study.state.partition.test]
    assert scored(study, pasted(sealed[sealed.columns[::-1]]))[0].metrics is None
    alone, _ = scored(study, pasted(CREDIT[700:]))
    mixed, _ = scored(study, pasted(CREDIT.sample(frac=1, random_state=0)))
    assert (mixed.metrics.rows, mixed.metrics.error) == (300, alone.metrics.error)


def test_new_rows_that_resemble_the_study_s_by_chance_are_all_scored():
    study = Study(from_frame(yes_and_no(1000, 0))).grow("class")
    report, _ = scored(study, pasted(yes_and_no(1000, 1)))
    assert (report.metrics.rows, report.notes) == (1000, ())


def test_an_exported_tree_gives_no_metrics_on_the_table_that_it_came_from():
    report = score_file(credit().model(), SAMPLES / "credit-g.csv", io.StringIO())
    assert (report.rows, report.metrics) == (1000, None)


def labelled(*labels, start=0):
    return Pasted("x,y\n" + "".join(f"{start + row}.5,{label}\n" for row, label in enumerate(labels)))


OTHER_LABELS = [
    (["low", "high"], ["low.", "high."]),
    (["low", "high"], ["low"] * 19 + ["high."]),
    (["no", "yes"], ["0", "1"]),
    (["0", "1"], ["1", "2"]),
]


@pytest.mark.parametrize("role", ["validation", "test"])
@pytest.mark.parametrize(("ours", "theirs"), [*OTHER_LABELS, (["0", "1"], ["no", "yes"])])
def test_a_separate_file_with_other_labels_is_refused_with_both_sets(role, ours, theirs):
    study = Study(read_table(labelled(*ours * 3)))
    with pytest.raises(Refusal) as refusal:
        study.use_file(role, labelled(*theirs, start=50)).grow("y")
    assert all(f"“{label}”" in str(refusal.value) for label in (*ours, *theirs))


@pytest.mark.parametrize(("ours", "theirs"), OTHER_LABELS)
def test_a_scored_file_with_other_labels_gets_predictions_and_no_metrics(ours, theirs):
    report, _ = scored(Study(read_table(labelled(*ours * 3))).grow("y"), labelled(*theirs, start=50))
    assert (report.rows, report.metrics) == (len(theirs), None)
    assert f"“{theirs[-1]}”" in report.notes[-1]


@pytest.mark.parametrize("placeholder", ["?", "NA", "n/a", "-", "unknown"])
def test_a_placeholder_is_no_answer(placeholder):
    study = Study(read_table(labelled("low", "low", "high", "high"))).grow("y")
    assert scored(study, labelled(placeholder, placeholder, start=50))[0].metrics is None
    some = labelled(placeholder, placeholder, "high", start=50)
    metrics = scored(study, some)[0].metrics
    assert (metrics.rows, metrics.error) == (1, 0)
    assert study.use_file("test", some).grow().reveal_test() == 0
