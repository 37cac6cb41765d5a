import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from learners import Study, read_table
from learners.study.problems import build_problem
from learners.study.state import first_state
from tests.helpers.driving import cells
from tests.helpers.tables import SAMPLES
from workbench.cli import main
from workbench.controls.widgets import Dialog
from workbench.dialogs.rows_table import RowsTable
from workbench.pages import running
from workbench.pages.viewer import TreeViewer


def everything_on_screen(app):
    app.settle()
    app.click_node(1)
    pictures = []
    for title in (*app.inspector.tabs.titles, "Metrics", "Candidates", "Map", "Importance"):
        app.show_tab(title)
        pictures.append(app.pages.grab().toImage())
    app.click(app.show_tab("Resampling").run)
    pictures.append(app.pages.grab().toImage())
    for page in ("segments", "data"):
        app.show_page(page)
        app.settle()
        pictures.append(app.pages.grab().toImage())
    app.show_tab("Cut")
    return pictures


def test_scrambling_the_test_rows_labels_changes_nothing_on_screen_until_they_are_revealed(app, monkeypatch):
    study = Study(read_table(SAMPLES / "credit-g.csv")).grow("class").prune_to(6)
    partition, values = study.state.partition, study.dataset.values.copy()
    values[-1, partition.test] = np.random.default_rng(0).permutation(values[-1, partition.test])
    for module in ("study.state", "analysis.columns", "analysis.row_maps"):
        monkeypatch.setattr(
            f"learners.{module}.build_problem",
            lambda dataset, setup: build_problem(dataset, setup, partition),
        )
    scrambled = replace(study.dataset, values=values)
    other = Study(scrambled).record(first_state(replace(study.draft, dataset=scrambled))).prune_to(6)
    seen, revealed = [], []
    for each in (study, study, other):  # the first pass only settles the layout
        app.window.document.adopt(each.snapshot(), None)
        seen.append(everything_on_screen(app))
        app.click(app.headline.reveal)
        revealed.append(app.headline.tiles["test"].value.text())
    assert [one == two for one, two in zip(seen[1], seen[2], strict=True)] == [True] * 12
    assert revealed[1] != revealed[2]


def test_reveals_are_counted_and_later_changes_are_pointed_out(app):
    app.grow("German credit")
    app.click(app.headline.reveal)
    assert app.headline.tiles["test"].note.text().endswith("seen 1 time")
    app.prune_to(3)
    assert (app.headline.tiles["test"].value.text(), "tree has changed since" in app.notices.text.text()) == (
        "sealed",
        True,
    )
    app.models.editor.grow(seed=1)
    app.settle()
    assert "split has changed since" in app.notices.text.text()
    app.commands["refit"].trigger()
    app.settle()
    assert (app.headline.tiles["training"].note.text()[:10], len(app.study.seal.looks)) == ("1,000 rows", 2)


@pytest.mark.parametrize("sample", ["Palmer penguins", "Diabetes progression"])
def test_every_method_runs_and_a_fold_shows_its_tree(app, sample):
    app.grow(sample)
    app.prune_to(3)
    tab = app.show_tab("Resampling")
    for method in ("Holdout", "Leave one out", "Bootstrap", "Cross-validation", "Nested"):
        app.choose(tab.form.fields["method"], method)
        app.click(tab.run)
    assert [len(found.folds) for _, found in tab.runs] == [
        1,
        len(app.study.state.partition.training),
        50,
        10,
        10,
    ]
    assert "beside run 4" in tab.runs_table.model().index(4, 5).data()
    app.click(tab.bars.plot.viewport(), tab.bars.plot.point_of(3, 0).toPoint())
    viewer, fold = app.dialog(TreeViewer), tab.runs[-1][1].folds[2]
    assert (viewer.models.editor.figures.leaves, viewer.models.editor.figures.validation_error) == (
        fold.leaves,
        pytest.approx(fold.error),
    )
    viewer.close()
    app.click(app.show_tab("Diagnosis").run)
    assert "better than chance" in app.tab("Diagnosis").verdict.text()


def test_a_long_run_asks_first_and_an_impossible_one_is_refused(app, monkeypatch):
    app.grow("Weather")
    tab = app.show_tab("Resampling")
    monkeypatch.setattr(running, "_LONG_SECONDS", 0)
    app.click(tab.run)
    assert "will take about" in app.dialog(QMessageBox).text()
    app.message()
    app.type(tab.sizes.fields["folds"], "15")
    app.click(tab.run)
    assert "number of folds" in app.message()
    assert tab.runs == []


@pytest.mark.parametrize("sample", ["German credit", "Diabetes progression"])
def test_every_metric_and_axis_draws(app, sample):
    app.grow(sample)
    app.click_node(1)
    for metric, action in app.curve.metrics.items():
        if action.isVisible():
            action.trigger()
            app.settle()
            training, _, folds, *_ = app.curve.chart.drawing.series
            assert (training.y[0] > folds.y[0]) == (metric not in ("error", "brier", "rmse", "mae"))
    for axis in ("depth", "alpha"):
        app.curve.axes[axis].trigger()
        plot, drawing = app.curve.chart.plot, app.curve.chart.drawing
        app.click(plot.viewport(), plot.point_of(drawing.across(drawing.series[0].x[-1]), 0.5).toPoint())
        assert app.models.editor.figures.leaves == 1
        app.press("Ctrl+Z")
    app.show_tab("Metrics")
    for kind in range(3):
        app.tab("Metrics").kind.setCurrentIndex(kind)
        assert app.tab("Metrics").chart.exported("csv").count(b"\n") > 3


def test_a_cell_of_the_confusion_matrix_opens_its_rows(app):
    app.grow("German credit")
    app.show_tab("Metrics")
    table = app.tab("Metrics").confusion
    missed = table.model().index(0, 2)
    app.click(table.viewport(), table.visualRect(missed).center())
    rows = app.dialog(Dialog).findChild(RowsTable).model()
    assert [rows.index(line, 20).data() for line in range(rows.rowCount())] == ["bad"] * int(missed.data())


def test_compare_gives_the_command_lines_figures_and_a_member_can_be_adopted(app, capsys):
    app.grow("German credit")
    app.prune_to(8)
    app.show_page("ensembles")
    tab = app.tab("Compare")
    app.type(tab.form.fields["members"], "10")
    app.click(tab.run)
    words = "--target class --model forest --trees 10 --validation 0.2 --test 0.2 --json"
    assert main(["evaluate", str(SAMPLES / "credit-g.csv"), *words.split()]) == 0
    error = json.loads(capsys.readouterr().out)["error"]
    assert tab.verdict.text().startswith("Your 8 leaves: ")
    assert f"random forest: {error:.1%}" in tab.verdict.text()
    assert [one.y for one in app.curve.chart.drawing.series if one.name == "random forest"] == [error]
    assert tab.parts.drawing is not None
    for model in ("forest", "gradient-boosting"):
        tab.model.set_value(model)
        app.click(tab.open)
        app.click(app.dialog(TreeViewer).adopt)
    app.click(tab.keep)
    assert (list(app.study.candidates), list(app.study.ensembles)) == (
        ["Random forest, tree 1", "Gradient boosting, tree 1"],
        ["gradient-boosting"],
    )


def test_importance_points_out_what_the_tree_ignores(app, tmp_path):
    numbers = np.random.default_rng(0).normal(size=(1500, 3)).round(3)
    (tmp_path / "two.csv").write_text(
        "big,small,noise,y\n" + "".join(f"{a},{b},{c},{'ab'[int(1.5 * a + b > 0)]}\n" for a, b, c in numbers)
    )
    app.open(tmp_path / "two.csv", "y")
    app.prune_to(2)
    app.show_page("ensembles")
    app.ensembles.tabs.setCurrentIndex(1)
    app.settle()
    assert app.tab("Importance").verdict.text() == "The forest relies on small, which your tree ignores."


def test_an_unusual_row_is_found_with_no_tree_and_left_out_undoably(app, tmp_path):
    numbers = np.random.default_rng(0).normal(size=(45, 3)).round(3)
    numbers[17] = 9
    (tmp_path / "odd.csv").write_text("a,b,c\n" + "".join(f"{a},{b},{c}\n" for a, b, c in numbers))
    app.open(tmp_path / "odd.csv")
    tab = app.tab("Unusual rows")
    app.show_page("ensembles")
    app.ensembles.tabs.setCurrentIndex(2)
    app.settle()
    assert tab.table.model().index(0, 0).data() == "18"
    app.grow()
    app.show_tab("Unusual rows")
    tab.table.selectRow(0)
    app.click(tab.drop)
    assert 17 not in app.study.state.partition.training
    app.press("Ctrl+Z")
    assert 17 in app.study.state.partition.training


@pytest.mark.parametrize("target", ["class", "purpose", "credit_amount"])
def test_a_candidates_figures_are_under_their_own_headings(app, target):
    app.open(SAMPLES / "credit-g.csv", target)
    app.prune_to(4)
    headings = {"Training": "training", "Validation": "validation", "MDL": "mdl"}
    previewed = {heading: app.shown(key)[0] for heading, key in headings.items()}
    listed = cells(app.show_tab("Candidates").table).iloc[0]
    assert listed[list(headings)].to_dict() == previewed


@pytest.mark.parametrize(("target", "are_means"), [("class", False), ("purpose", True)])
def test_metrics_are_called_means_only_when_there_is_no_event(app, target, are_means):
    app.open(SAMPLES / "credit-g.csv", target)
    assert ("means over the classes" in app.show_tab("Metrics").about.text()) == are_means
