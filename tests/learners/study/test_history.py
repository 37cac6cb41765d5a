import pandas as pd
import pytest

from learners import Refusal, Study, read_table
from learners.data.options import Pasted
from learners.reports.html import report_html
from learners.study.history import MOST_TREES
from tests.helpers.tables import SAMPLES


def labels(study):
    return [state.label.split(" · ")[0] for state in study.history.states]


@pytest.mark.parametrize("carry_on", [lambda study: study.grow(max_depth=2), lambda study: study.cut(1)])
def test_working_on_from_an_earlier_step_keeps_the_later_edits(carry_on, tmp_path):
    study = Study(read_table(SAMPLES / "credit-g.csv")).grow("class").prune_to(6).annotate(0, "Everyone")
    rules = study.rules()
    carry_on(study.go_to(0)).save(tmp_path / "a.secateur")
    study = Study.open(tmp_path / "a.secateur")
    assert "Name Everyone" not in report_html(study, None, {})
    assert study.redo().history.position == 3
    assert study.undo().history.position == 0
    assert study.go_to(2).rules() == rules
    assert study.undo().undo().redo().redo().history.position == 2


def test_history_forgets_only_the_oldest_trees_that_were_never_edited():
    study = Study(read_table(SAMPLES / "weather.csv")).grow("play", seed=100).cut(0)
    for seed in range(MOST_TREES + 5):
        study.grow(seed=seed)
    assert [state.setup.seed for state in study.history.states] == [100, 100, *range(5, MOST_TREES + 5)]
    for _ in range(MOST_TREES):
        study.undo()
    assert study.figures().leaves == 1


@pytest.mark.parametrize(
    "move", [Study.refit_on_all_rows, Study.undo, lambda study: study.go_back_to("first")]
)
def test_a_file_added_for_the_next_tree_outlasts_a_move_to_another_tree(move):
    frame = pd.read_csv(SAMPLES / "credit-g.csv")
    own, test = (Pasted(part.to_csv(index=False)) for part in (frame[:700], frame[700:]))
    study = Study(read_table(own)).grow("class").keep("first").grow(max_depth=3)
    study.plan_next(study.draft.with_file("test", test))
    move(study)
    assert ("kept for the next tree" in " ".join(study.state.notes)) == (move is Study.refit_on_all_rows)
    assert study.grow().state.partition.test.tolist() == list(range(700, 1000))


def test_a_study_is_not_saved_over_work_that_was_saved_since_it_was_opened(tmp_path):
    path = tmp_path / "shared.secateur"
    Study(read_table(SAMPLES / "weather.csv")).grow("play").save(path)
    first, second = Study.open(path), Study.open(path)
    first.annotate(0, "Mine").save(path)
    first.save(path)
    with pytest.raises(Refusal, match="saved by another window or program"):
        second.cut(0).save(path)
    assert labels(Study.open(path))[-1] == "Name Mine"
    assert [file.name for file in tmp_path.iterdir()] == [path.name]
    second.save(path, overwrite=True)
    assert Study.open(path).figures().leaves == 1
