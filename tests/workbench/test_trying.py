"""Trying the tree on new data from the window."""

import pandas as pd
import pytest

from tests.helpers.driving import cells
from tests.helpers.tables import SAMPLES
from workbench.dialogs.scoring import ScoredDialog


@pytest.fixture
def later(app, tmp_path):
    """The window has a tree of the first 600 loans. These are the rest."""
    loans = pd.read_csv(SAMPLES / "credit-g.csv")
    loans[:600].to_csv(tmp_path / "loans.csv", index=False)
    app.open(tmp_path / "loans.csv", "class")
    app.prune_to(4)
    return loans[600:]


def try_on(app, frame, path):
    frame.to_csv(path, index=False)
    app.click(app.toolbar.buttons["try"])
    app.save_as(path)
    return app.segments.trial


def test_a_shift_is_named_and_marked_and_the_file_can_be_scored(app, later, tmp_path):
    shifted = later[later["checking_status"] == "no checking"].assign(**{"class": "bad"})
    card = try_on(app, shifted, tmp_path / "june.csv")
    assert (app.page, card.heading.text()) == ("segments", "Does it hold on june.csv?")
    assert card.verdict.text().startswith("The mix has shifted")
    assert "by PSI: checking_status" in card.details.text()
    assert card.rates.drawing.series[-1].name == "moved beyond chance"
    assert card.rates.drawing.y_ticks()[-1] == 1
    app.choose(app.segments.rows, "june.csv")
    assert cells(app.segments.table)["Rows"].astype(int).sum() == len(shifted)
    app.click(card.score)
    app.save_as(tmp_path / "scored.csv")
    app.dialog(ScoredDialog).close()
    assert len(pd.read_csv(tmp_path / "scored.csv")) == len(shifted)


def test_a_file_with_no_answers_has_shares_but_no_rates(app, later, tmp_path):
    card = try_on(app, later.drop(columns="class"), tmp_path / "june.csv")
    app.choose(app.segments.rows, "june.csv")
    assert (card.shares.isVisible(), card.rates.isVisible()) == (True, False)
    assert set(cells(app.segments.table)["class is bad"]) == {"–"}


def test_a_file_that_lacks_a_tested_column_is_refused_by_name(app, later, tmp_path):
    card = try_on(app, later.drop(columns="checking_status"), tmp_path / "june.csv")
    assert "checking_status" in app.message()
    assert card.heading.text() == "Does it hold on new data?"


def test_the_trial_follows_the_tree_or_is_greyed(app, later, tmp_path):
    card = try_on(app, later, tmp_path / "june.csv")
    app.press("Ctrl+2")
    app.prune_to(2)
    assert app.models.trying.trial is None
    app.press("Ctrl+3")
    assert (card.result.isEnabled(), len(card.shares.drawing.names)) == (True, 2)

    app.commands["undo"].trigger()
    app.segments.refresh()
    app.window.status.cancel.click()
    app.settle()
    assert (card.result.isEnabled(), app.segments.rows.findText("june.csv")) == (False, -1)
    app.click(card.again)
    assert (card.result.isEnabled(), len(card.shares.drawing.names)) == (True, 4)

    (tmp_path / "june.csv").unlink()
    app.press("Ctrl+Y")
    assert (card.result.isEnabled(), "june.csv" in card.verdict.text()) == (False, True)
