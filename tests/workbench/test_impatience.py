"""Commands given in awkward orders, or before the last one has finished."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from learners import Study
from learners.data.schema import Kind
from tests.helpers.tables import SAMPLES
from tests.workbench.test_documents import answer
from workbench.dialogs.asking import FormDialog
from workbench.dialogs.importing import ImportDialog


@pytest.fixture
def table(app, tmp_path):
    path = Path(shutil.copy(SAMPLES / "credit-g.csv", tmp_path))
    app.open(path, "class")
    return path


def test_reopening_the_open_study_shows_what_was_just_saved(app, table):
    path = table.with_suffix(".secateur")
    app.window.document.save(path=path)
    app.settle()
    app.prune_to(6)
    app.open(path)
    answer(app, "Save")
    assert app.study.state.pruned.leaves == Study.open(path).state.pruned.leaves == 6


def test_a_save_is_not_overtaken_by_the_next_or_by_closing(app, table):
    first, second = table.with_name("a.secateur"), table.with_name("b.secateur")
    app.window.document.save(path=first)
    app.window.document.save(path=second)
    app.window.close()
    app.settle()
    assert Study.open(first).rules() == Study.open(second).rules()
    assert not app.window.isVisible()


def test_growing_waits_for_changes_of_kind(app, table):
    for name in ("duration", "age"):
        app.window.opener.change_kind(app.study.dataset.index(name), Kind.IDENTIFIER)
    app.commands["grow"].trigger()
    app.settle()
    left_out = [column.name for column in app.study.state.dataset.schema if column.kind is Kind.IDENTIFIER]
    assert left_out == ["duration", "age"]


def test_settings_changed_during_a_growth_are_kept_for_the_next(app, table):
    app.commands["grow"].trigger()
    app.models.editor.draft(excluded=("age",))
    app.settle()
    assert (app.study.state.setup.excluded, app.study.draft.setup.excluded) == ((), ("age",))


def test_a_candidate_is_the_tree_that_was_named(app, table):
    app.prune_to(6)
    app.commands["grow"].trigger()
    app.commands["keep"].trigger()
    app.click(app.dialog(FormDialog).ok)
    assert app.study.candidates["6 leaves"].pruned.leaves == 6


def test_another_target_neither_shows_the_test_rows_nor_loses_the_costs(app, table):
    app.models.editor.draft(costs={"bad": {"good": 5}})
    app.choose(app.setup.form.fields["target"], "credit_amount")
    app.show_page("data")
    app.settle()
    shown = app.data.rows.shown.order
    assert len(shown) > 500
    assert not np.intersect1d(shown, app.study.state.partition.test).size
    app.choose(app.setup.form.fields["target"], "class")
    assert app.study.draft.setup.costs == {"bad": {"good": 5}}


def write_a_test_file_beside(table):
    rows = pd.read_csv(table)[:50]
    rows.assign(credit_amount=rows.credit_amount + 1).to_csv(table.with_name("test.csv"), index=False)


def test_reading_again_keeps_the_test_file(app, table):
    write_a_test_file_beside(table)
    app.commands["test_file"].trigger()
    app.save_as(table.with_name("test.csv"))
    app.commands["reread"].trigger()
    app.click(app.dialog(ImportDialog).ok)
    assert app.study.draft.setup.separate_rows == (("test", 1000, 1050),)


def test_a_node_s_rows_are_not_saved_over_the_table(app, table):
    app.show_tab("Rows")
    app.click(app.tab("Rows").save)
    app.save_as(table)
    assert "the file being read" in app.message()
    assert table.read_bytes() == (SAMPLES / "credit-g.csv").read_bytes()


def test_a_refused_split_after_a_new_criterion_leaves_the_cut_previewed(app, table):
    app.models.selection.select(int(np.flatnonzero(app.study.tree.feature == 1)[0]))
    app.show_tab("Split")
    box = app.tab("Split").editor.threshold
    for text in ("24", "-3"):
        box.selectAll()
        app.qtbot.keyClicks(box, text)
        app.settle()
        app.models.editor.adjust(criterion="mdl")
    assert app.preview.title.text().startswith("If you cut where")


def test_the_theme_can_change_under_an_open_dialog(app, table):
    app.commands["keep"].trigger()
    dialog = app.dialog(FormDialog)
    app.window.themes["dark"].trigger()
    app.click(dialog.ok)
    assert len(app.study.candidates) == 1
    app.window.themes["light"].trigger()


@pytest.mark.parametrize("job", ["growing", "changing a kind"])
def test_undo_during_a_job_keeps_a_test_file_s_rows_out_of_training(app, table, job):
    write_a_test_file_beside(table)
    app.commands["test_file"].trigger()
    app.save_as(table.with_name("test.csv"))
    app.grow()
    if job == "growing":
        app.commands["grow"].trigger()
    else:
        app.window.opener.change_kind(app.study.dataset.index("age"), Kind.IDENTIFIER)
    app.commands["undo"].trigger()
    app.settle()
    assert app.study.draft.setup.own_rows(app.study.dataset.rows) == 1000
