"""The window's layout, its pages, and the controls that stand round the tree."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton
from sklearn.metrics import roc_auc_score

from learners.reports.abbreviating import abbreviated
from tests.helpers.driving import LEFT, cells
from tests.helpers.tables import SAMPLES
from workbench.controls import theme
from workbench.controls.widgets import ElidedLabel
from workbench.pages.next_tree import NextTreeDialog


@pytest.fixture
def credit(app):
    app.grow("German credit")
    app.prune_to(8)
    return app


@pytest.mark.parametrize(("size", "least"), [((1440, 900), (1060, 680)), ((1366, 768), (985, 545))])
def test_no_tab_or_notice_takes_room_from_the_tree(credit, size, least):
    credit.window.resize(*size)
    credit.click_node(1)
    sizes = set()
    for title in credit.inspector.tabs.titles:
        credit.show_tab(title)
        sizes.add(credit.panel.size().toTuple())
        assert min(credit.curve.chart.plot.height(), credit.folds.chart.plot.height()) > 80
        controls = credit.tree.findChildren(QAbstractButton)
        assert [
            one.text() for one in controls if one.isVisible() and one.width() < one.sizeHint().width()
        ] == []
    credit.click(credit.headline.reveal)
    credit.prune_to(5)
    assert credit.notices.isVisible()
    sizes.add(credit.panel.size().toTuple())
    ((width, height),) = sizes
    assert (width >= least[0], height >= least[1], credit.window.size().toTuple()) == (True, True, size)
    labels = credit.headline.findChildren(ElidedLabel)
    assert all(one.fontMetrics().horizontalAdvance(one.text()) <= one.width() for one in labels)


def test_the_pages_are_tabs_that_follow_the_mouse_the_keys_and_the_study(app):
    app.pick("German credit")
    tabs = app.toolbar.pages
    assert [(tabs.tabText(at), tabs.isTabEnabled(at)) for at in range(tabs.count())] == [
        ("Data", True),
        ("Tree", False),
        ("Segments", False),
        ("Evaluate", False),
        ("Ensembles", True),
    ]
    app.press("Space")  # Grow tree has the focus
    assert (app.page, tabs.currentIndex()) == ("tree", 1)
    app.click(tabs, tabs.tabRect(2).center())
    assert (app.page, app.segments.width()) == ("segments", app.pages.width())
    app.press("Ctrl+1")
    tabs.setFocus()
    app.press("Right")
    app.press("Right")
    assert app.page == "segments"


def test_the_advice_names_the_size_that_its_button_gives(app):
    app.grow("German credit")
    app.suggest_by("mdl")
    promised = app.advice.button.text()
    app.click(app.advice.button)
    assert promised == f"Prune to {app.study.state.pruned.leaves} leaves"
    assert app.study.rules() == app.study.snapshot().restore().prune("mdl").rules()
    assert not app.advice.button.isVisible()


def test_change_grows_another_tree_and_the_undo_list_goes_back(credit):
    first = credit.study.history.states[0].label
    credit.click(credit.summary.change)
    dialog = credit.dialog(NextTreeDialog)
    credit.choose(dialog.growing.form.fields["algorithm"], "C4.5")
    credit.click(dialog.ok)
    assert credit.summary.subject.text() == "class is bad · 20 columns · C4.5"
    assert credit.growing.form.fields["algorithm"].currentText() == "C4.5"
    steps = credit.toolbar.undo.steps
    steps.aboutToShow.emit()
    assert len(steps.actions()) == 2
    steps.actions()[-1].trigger()
    assert credit.study.state.label == first


def test_the_plots_and_tables_follow_the_event_without_regrowing(app, tmp_path):
    frame = pd.read_csv(SAMPLES / "credit-g.csv")
    frame["class"] = (frame["class"] == "bad").astype(int)
    frame.to_csv(tmp_path / "loans.csv", index=False)
    app.open(tmp_path / "loans.csv", "class")
    app.prune_to(6)
    state = app.study.state
    card, tree = state.scored.validation, state.tree
    leaves = card.leaves_of_rows(state.pruned)
    for choice, event in (("The rarer class", 1), ("0", 0)):
        app.show_page("data")
        app.choose(app.setup.form.fields["event"], choice)
        assert (app.page, app.study.tree is tree, app.data.columns.columns.survey.event) == (
            "data",
            True,
            event,
        )
        metrics = app.show_tab("Metrics")
        roc = metrics.chart.drawing.series[0]
        assert (metrics.label.currentText(), roc.colour) == (str(event), theme.class_colour(0))
        assert np.trapezoid(roc.y, roc.x) == pytest.approx(
            roc_auc_score(card.y == event, tree.outputs[leaves, event])
        )
        rates = pd.Series(card.y == event).groupby(leaves).mean().reindex(state.pruned.leaf_nodes)
        app.press("Ctrl+3")
        shown = cells(app.segments.table).sort_values("Segment")[f"class is {event}"]
        assert shown.tolist() == ["–" if np.isnan(rate) else f"{rate:.1%}" for rate in rates]
    app.press("Ctrl+Z")
    assert (app.setup.form.fields["event"].currentText(), app.study.state.event) == ("The rarer class", 1)


def test_a_new_split_shows_what_it_changed_and_a_second_click_cuts_nothing(credit, qtbot):
    leaf = max(credit.study.state.pruned.leaf_nodes, key=lambda node: credit.study.tree.tally.rows[node])
    credit.models.selection.select(int(leaf))
    tab = credit.show_tab("Split")
    credit.choose(tab.editor.below.fields["below"], "Make them leaves")
    tab.table.selectRow(1)
    credit.settle()
    credit.click(tab.use)
    made = credit.study.state
    for button in (tab.use, credit.preview.cut):
        qtbot.mouseClick(button, LEFT)
    qtbot.keyClick(credit.canvas, Qt.Key.Key_Return)
    credit.settle()
    assert (credit.study.state is made, made.pruned.leaves) == (True, 9)
    assert (tab.changes.header.cells[1:3], credit.shown("leaves")) == (["before", "now"], ("8", "9", "▲ 1"))
    credit.click_node(leaf)
    assert (credit.shown("leaves"), credit.preview.cut.isEnabled()) == (("9", "8", "▼ 1"), True)


def test_the_counts_of_missing_values_name_their_rows(app):
    app.pick("Palmer penguins")
    missing = pd.read_csv(SAMPLES / "penguins.csv").isna()
    app.choose(app.setup.form.fields["held_out"], "Nothing")
    assert cells(app.data.columns)["Missing"].astype(int).tolist() == missing.sum().tolist()
    app.choose(app.setup.form.fields["held_out"], "20% validation, 20% test")
    app.grow()
    app.show_page("data")
    app.settle()
    left = missing.drop(app.study.state.partition.test)
    assert cells(app.data.columns)[f"Missing, of {len(left)}"].astype(int).tolist() == left.sum().tolist()
    assert f"leave out {len(missing) - len(left)} test rows" in app.data.summary.text()


def test_very_large_figures_are_shortened_and_never_cut_off(app, tmp_path):
    generator = np.random.default_rng(0)
    size = generator.uniform(50, 300, 2000).round()
    price = (2000 * size + generator.normal(0, 40_000, 2000)).round()
    pd.DataFrame({"size": size, "price": price}).to_csv(tmp_path / "houses.csv", index=False)
    app.window.resize(1366, 768)
    app.open(tmp_path / "houses.csv", "price")
    app.click_node(0)
    figures = [cell for line in app.preview.table.lines.values() if line.isVisible() for cell in line.figures]
    figures += [app.folds.heading, *(tile.value for tile in app.headline.tiles.values())]
    assert [
        one.text() for one in figures if one.fontMetrics().horizontalAdvance(one.text()) > one.width()
    ] == []
    assert abbreviated("1,377,980,986 ± 77,119,652 on 999,999 rows") == "1.378B ± 77.12M on 999,999 rows"
