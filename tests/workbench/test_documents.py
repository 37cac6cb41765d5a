import csv
import logging
import os
import shutil
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox

from learners import Study, read_table
from tests.helpers.tables import SAMPLES
from workbench.dialogs.asking import FormDialog
from workbench.dialogs.scoring import ScoredDialog
from workbench.shell.app import report_faults
from workbench.shell.welcome import Welcome
from workbench.state.document import Document, abandoned_autosaves, recent_files


def answer(app, text):
    app.click(next(button for button in app.dialog(QMessageBox).buttons() if text in button.text()))


def test_a_saved_study_reopens_as_it_was_after_its_table_has_gone(app, tmp_path):
    table = Path(shutil.copy(SAMPLES / "credit-g.csv", tmp_path))
    study = tmp_path / "loans.secateur"
    app.open(table, "class")
    app.prune_to(5)
    figures = app.models.editor.figures
    assert app.window.isWindowModified()
    app.press("Ctrl+S")
    app.save_as(study)
    assert not app.window.isWindowModified()
    table.unlink()
    app.open(SAMPLES / "weather.csv")
    app.open(study)
    assert (app.models.editor.figures, app.history.steps.count(), app.page) == (figures, 2, "tree")
    assert not app.window.isWindowModified()
    assert recent_files()[0] == study


def test_unsaved_work_is_asked_about_before_opening_another_or_closing(app, tmp_path):
    app.grow("Weather")
    app.open(SAMPLES / "penguins.csv")
    answer(app, "Cancel")
    assert app.study.dataset.rows == 14
    app.window.close()
    assert app.window.isVisible()
    answer(app, "Save")
    app.save_as(tmp_path / "kept.secateur")
    assert not app.window.isVisible()
    assert Study.open(tmp_path / "kept.secateur").dataset.rows == 14


KILLED = """
import os, sys
from PySide6.QtWidgets import QApplication
from learners import Study, read_table
from workbench.shell.window import MainWindow
application, window = QApplication([]), MainWindow()
window.document.adopt(Study(read_table(sys.argv[1])).grow("class").prune_to(3), None)
window.jobs.changed.connect(lambda: window.document._autosaved and os._exit(9))
application.exec()
"""


def test_work_is_recovered_after_a_kill_but_not_taken_from_a_window_that_is_open(app, qtbot, tmp_path):
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    killed = subprocess.run(
        [sys.executable, "-c", KILLED, SAMPLES / "credit-g.csv"],
        cwd=SAMPLES.parents[1],
        env=environment,
        timeout=120,
    )
    assert killed.returncode == 9
    welcome = Welcome(app.commands["open"], app.window.opener.open)
    app.window.setCentralWidget(welcome)
    app.settle()
    app.click(welcome.recoveries[0].layout().itemAt(2).widget())
    assert (app.models.editor.figures.leaves, app.window.isWindowModified()) == (3, True)
    assert (len(list((tmp_path / "state").glob("*.secateur"))), abandoned_autosaves()) == (1, [])


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_is_shown_and_logged_and_loses_nothing(app, monkeypatch, tmp_path):
    app.grow("Weather")
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(logging.getLogger("secateur"), "handlers", [])
    monkeypatch.setattr(Study, "merge_leaves", lambda _: 1 / 0)
    report_faults(app.window)
    app.commands["merge"].trigger()
    assert "ZeroDivisionError" in app.message()
    logging.getLogger("secateur").handlers[-1].close()
    assert "Traceback" in (tmp_path / "state" / "secateur.log").read_text()
    assert Study.open(next((tmp_path / "state").glob("*.secateur"))).rules() == app.study.rules()


@pytest.mark.parametrize("model", ["tree", "forest"])
def test_a_file_is_scored_from_the_window_and_never_overwritten(app, tmp_path, model):
    table = Path(shutil.copy(SAMPLES / "penguins.csv", tmp_path))
    app.grow("Palmer penguins")
    app.models.editor.do(lambda study: study.keep_ensemble("forest", members=10))
    for destination in (table, tmp_path / "scored.csv"):
        app.press("Ctrl+R")
        dialog = app.dialog(FormDialog)
        dialog.form.fields["model"].set_value(model)
        app.click(dialog.ok)
        app.save_as(table)
        app.save_as(destination)
        assert destination != table or "own table" in app.message()
    assert "rror" in app.dialog(ScoredDialog).text.toPlainText()
    with (tmp_path / "scored.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert sum(row["prediction"] == row["species"] for row in rows) > 320
    assert (rows[0]["leaf"] == "") == (model == "forest")
    assert table.read_bytes() == (SAMPLES / "penguins.csv").read_bytes()


def test_the_theme_and_the_panels_can_be_changed_with_the_study_intact(app):
    app.grow("German credit")
    figures = app.models.editor.figures
    app.press("Ctrl+D")
    app.window.themes["dark"].trigger()
    app.settle()
    assert app.canvas.grab().toImage().pixelColor(3, 3).lightness() < 60
    assert (app.models.editor.figures, app.folds.isVisible()) == (figures, False)
    app.commands["reset_layout"].trigger()
    app.window.themes["light"].trigger()
    app.settle()
    assert app.folds.isVisible()
    assert app.preview.width() < 420
    for page in ("evaluate", "ensembles", "data", "tree"):
        app.commands[page].trigger()
        app.settle()
        assert app.window.minimumSizeHint().width() <= 1366
        assert app.window.minimumSizeHint().height() <= 700


def test_a_change_of_theme_keeps_every_result_and_the_place(app):
    app.grow("Palmer penguins")
    app.click_node(0)
    app.show_tab("Node")
    app.tab("Compare").form.fields["members"].setValue(10)
    for page in (app.tab("Resampling"), app.tab("Diagnosis"), app.tab("Compare")):
        page.run.click()
    chart = app.tab("Resampling").bars
    app.tab("Resampling").sizes.fields["repeats"].setValue(3)
    app.window.themes["dark"].trigger()  # while they run
    app.settle()
    assert app.models.selection.node == 0
    assert app.tab("Resampling").sizes.values()["repeats"] == 3
    assert chart.plot.grab().toImage().pixelColor(3, 3).lightness() < 60
    assert app.tab("Node").chart.drawing is not None
    assert app.tab("Resampling").folds.cells.rows == 10
    assert app.tab("Diagnosis").chance.drawing is not None
    assert list(app.tab("Compare").fitted) == ["gradient-boosting", "forest"]
    assert app.tab("Compare").parts.drawing is not None
    app.window.themes["light"].trigger()


def test_a_study_that_another_window_has_saved_is_offered_as_a_copy(app, tmp_path):
    path = tmp_path / "shared.secateur"
    Study(read_table(SAMPLES / "penguins.csv")).grow("species").save(path)
    app.open(path)
    Study.open(path).prune_to(2).save(path)
    app.prune_to(3)
    app.press("Ctrl+S")
    answer(app, "Save a copy")
    app.save_as(tmp_path / "copy.secateur")
    assert [Study.open(tmp_path / name).figures().leaves for name in (path.name, "copy.secateur")] == [2, 3]
    assert not app.window.isWindowModified()


KILLED_WHILE_AUTOSAVING = KILLED.replace(
    "application.exec()", "os.fsync = lambda _: os._exit(9); application.exec()"
)


def test_a_kill_while_autosaving_leaves_nothing_past_the_next_start(app, tmp_path):
    command = [sys.executable, "-c", KILLED_WHILE_AUTOSAVING, SAMPLES / "credit-g.csv"]
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    assert subprocess.run(command, cwd=SAMPLES.parents[1], env=environment, timeout=120).returncode == 9
    assert sorted(file.suffix for file in (tmp_path / "state").iterdir()) == [".lock", ".tmp"]
    Document(app.window, app.window.jobs)
    assert list((tmp_path / "state").iterdir()) == []


def test_qt_objects_in_cycles_are_destroyed_on_the_window_s_thread(app):
    destroyed_on = []
    orphan = QObject()
    orphan.itself = orphan
    weakref.finalize(orphan, lambda: destroyed_on.append(threading.current_thread()))
    del orphan
    litter = []
    app.window.jobs.start("litter", "", lambda _: [[] for _ in range(200_000)], litter.append)
    app.qtbot.waitUntil(lambda: bool(destroyed_on))
    assert destroyed_on == [threading.main_thread()]
