"""Scoring a file from the window, or trying the tree on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QWidget

from learners.data import NeedsOption, ReadOptions
from learners.ensembles import MODELS
from learners.export import readable_target
from learners.scoring import ScoreReport, score_file
from learners.support import Choice, Progress, counted
from workbench.controls.files import TABLES, choose_output, choose_to_open
from workbench.controls.spelling import for_the_window
from workbench.controls.widgets import Dialog, column, label
from workbench.dialogs.asking import ask_for
from workbench.dialogs.importing import ImportDialog
from workbench.state.models import Models


class ScoredDialog(Dialog):
    def __init__(self, parent: QWidget, report: ScoreReport, destination: Path) -> None:
        super().__init__(parent, "Scored")
        lines = [
            *map(for_the_window, report.notes),
            *(["", *report.metrics.lines()] if report.metrics else []),
        ]
        self.text = QPlainTextEdit("\n".join(lines).strip(), readOnly=True)
        self.text.setAccessibleName("Notes and metrics")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setMinimumSize(620, 220)
        self.buttons.addButton(QDialogButtonBox.StandardButton.Close)
        heading = label(f"Wrote predictions for {counted(report.rows, 'row')} to {destination}.", wrap=True)
        self.setLayout(column(heading, self.text, self.buttons, spacing=10, margins=(16, 14, 16, 14)))
        self.text.setVisible(bool(lines))


def _asking_how_to_read(
    window: QWidget,
    models: Models,
    source: Path,
    options: ReadOptions,
    retry: Callable[[ReadOptions], object],
) -> Callable[[Exception], None]:
    """For a job on a new file, which may need other reading options. Any other failure is reported."""

    def refused(error: Exception) -> None:
        if not isinstance(error, NeedsOption):
            models.jobs.failed.emit(error)
            return
        dialog = ImportDialog(window, models.jobs, source, options, error)
        dialog.accepted.connect(lambda: retry(dialog.options()))
        dialog.open()

    return refused


def _for_another_file(options: ReadOptions) -> ReadOptions:
    return replace(options, kinds={}, formats={}, sample=None)


def try_a_file(window: QWidget, models: Models, source: Path, options: ReadOptions | None = None) -> None:
    offered = options or _for_another_file(models.study.state.dataset.options)
    retry = partial(try_a_file, window, models, source)
    models.trying.start(source, options, _asking_how_to_read(window, models, source, offered, retry))


def score(
    window: QWidget,
    models: Models,
    model: str,
    source: Path,
    destination: Path,
    options: ReadOptions | None = None,
) -> None:
    tree, ensemble, own = models.study.scorer(model)

    def work(progress: Progress) -> ScoreReport:
        return score_file(tree, source, destination, options, progress, ensemble, own, for_excel=True)

    def done(report: ScoreReport) -> None:
        ScoredDialog(window, report, destination).open()

    retry = partial(score, window, models, model, source, destination)
    refused = _asking_how_to_read(window, models, source, options or _for_another_file(tree.options), retry)
    models.jobs.start("score", f"Scoring {source.name}", work, done, refused)


def score_into_a_file(
    window: QWidget, models: Models, model: str, source: Path, options: ReadOptions | None = None
) -> None:
    chosen = partial(score, window, models, model, source, options=options)
    choose_output(window, "Save the predictions", f"{source.stem}-scored.csv", chosen)


def score_a_file(window: QWidget, models: Models) -> None:
    study = models.study

    def choose_files(model: str) -> None:
        choose_to_open(
            window, "Choose the table to score", TABLES, partial(score_into_a_file, window, models, model)
        )

    if study.ensembles:
        choices = {"tree": Choice("The current tree", "")} | {
            name: Choice(f"{MODELS[name].label}, predicting {readable_target(rival.state.phrases.model)}", "")
            for name, rival in study.ensembles.items()
        }
        ask_for(window, "Score a file", choose_files, model=("With", choices))
    else:
        choose_files("tree")
