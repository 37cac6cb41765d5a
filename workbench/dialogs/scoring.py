"""Scoring a file from the window."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit

from learners.data.options import ReadOptions
from learners.data.refusals import NeedsOption
from learners.ensembles.settings import MODELS
from learners.export.phrases import one_line
from learners.scoring.files import ScoreReport, score_file
from learners.support.progress import Progress
from learners.support.settings import Choice
from learners.support.wording import counted
from workbench.controls.files import TABLES, choose_output, choose_to_open
from workbench.controls.widgets import Dialog, column, label
from workbench.dialogs.asking import ask_for
from workbench.dialogs.importing import ImportDialog
from workbench.state.editor import Session

if TYPE_CHECKING:
    from workbench.shell.window import MainWindow


class ScoredDialog(Dialog):
    def __init__(self, parent: "MainWindow", report: ScoreReport, destination: Path) -> None:
        super().__init__(parent, "Scored")
        lines = [*report.notes, *(["", *report.metrics.lines()] if report.metrics else [])]
        self.text = QPlainTextEdit("\n".join(lines).strip(), readOnly=True)
        self.text.setAccessibleName("Notes and metrics")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setMinimumSize(620, 220)
        self.buttons.addButton(QDialogButtonBox.StandardButton.Close)
        heading = label(f"Wrote predictions for {counted(report.rows, 'row')} to {destination}.", wrap=True)
        self.setLayout(column(heading, self.text, self.buttons, spacing=10, margins=(16, 14, 16, 14)))
        self.text.setVisible(bool(lines))


def score(
    window: "MainWindow",
    session: Session,
    model: str,
    source: Path,
    destination: Path,
    options: ReadOptions | None = None,
) -> None:
    tree, ensemble, own = session.study.scorer(model)

    def work(progress: Progress) -> ScoreReport:
        return score_file(tree, source, destination, options, progress, ensemble, own)

    def refused(error: Exception) -> None:
        if not isinstance(error, NeedsOption):
            window.report(error)
            return
        dialog = ImportDialog(
            window,
            window.jobs,
            source,
            options or replace(tree.options, kinds={}, formats={}, sample=None),
            error,
        )
        dialog.accepted.connect(lambda: score(window, session, model, source, destination, dialog.options()))
        dialog.open()

    def done(report: ScoreReport) -> None:
        ScoredDialog(window, report, destination).open()

    window.jobs.start("score", f"Scoring {source.name}", work, done, refused)


def score_a_file(window: "MainWindow", session: Session) -> None:
    study = session.study

    def choose_files(model: str) -> None:
        def choose_destination(source: Path) -> None:
            choose_output(
                window,
                "Save the predictions",
                f"{source.stem}-scored.csv",
                partial(score, window, session, model, source),
            )

        choose_to_open(window, "Choose the table to score", TABLES, choose_destination)

    if study.ensembles:
        models = {"tree": Choice("The current tree", "")} | {
            name: Choice(f"{MODELS[name].label}, predicting {one_line(rival.state.setup.target)}", "")
            for name, rival in study.ensembles.items()
        }
        ask_for(window, "Score a file", choose_files, model=("With", models))
    else:
        choose_files("tree")
