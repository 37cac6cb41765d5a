"""Opening tables. Whatever is open stays open until the new one has been read."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMessageBox

from learners.data.options import Pasted, ReadOptions
from learners.data.schema import Kind
from learners.errors import Refusal
from learners.progress import Progress
from workbench.dialogs.files import TABLES, choose_to_open

if TYPE_CHECKING:
    from learners.study.study import Study
    from workbench.window import MainWindow

Source = Path | Pasted


def _stamp(source: Source | None) -> object:
    """Changes when the file does."""
    if isinstance(source, Path):
        return source.is_file() and (source.stat().st_mtime_ns, source.stat().st_size)
    return source


class Opener(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window = window
        self.source: Source | None = None
        self._stamp: object = None

    def ask(self) -> None:
        choose_to_open(self.window, "Open", TABLES, self.open)

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self.open(Pasted(text))
        else:
            self.window.report(Refusal("The clipboard holds no text. Copy the cells of a table first."))

    def reread(self) -> None:
        if self.source is not None and self.window.workspace is not None:
            self._ask_how(
                self.source, self.window.workspace.session.study.dataset.options, None, None, again=True
            )

    def open(
        self, source: Source, options: ReadOptions | None = None, target: str | None = None, grow: bool = False,
        again: bool = False,
    ) -> None:  # fmt: skip
        """`again` reads the open table anew, and keeps the trees grown on it."""
        chosen, stamp = options or ReadOptions(), _stamp(source)

        def read(progress: Progress) -> "Study | None":
            from learners.data.reader import read_table, sheet_names
            from learners.study.study import Study

            if chosen.sheet is None and len(sheet_names(source)) > 1:
                return None
            return Study(read_table(source, chosen, progress=progress))

        def show(study: "Study | None") -> None:
            if study is None:
                self._ask_how(source, chosen, None, target, grow, again)
            elif again and self.window.workspace is not None:
                self.source, self._stamp = source, stamp
                self.window.workspace.session.use_dataset(study.dataset)
            else:
                self._show(study, source, stamp, target, grow)

        def refused(error: Exception) -> None:
            from learners.data.refusals import NeedsOption

            if isinstance(error, NeedsOption):
                self._ask_how(source, chosen, error, target, grow, again)
                return
            box = self.window.report(error)
            if isinstance(error, Refusal) and _stamp(source):
                retry = box.addButton("Reading options…", QMessageBox.ButtonRole.ActionRole)
                retry.clicked.connect(lambda: self._ask_how(source, chosen, error, target, grow, again))

        self.window.jobs.start("main", f"Reading {source.name}", read, show, refused)

    def change_kind(self, column: int, kind: Kind) -> None:
        """From the file if it is as it was, which brings back cells that did not fit the old kind."""
        from learners.data.reader import with_kind

        assert self.window.workspace is not None
        session = self.window.workspace.session
        dataset = session.study.dataset
        if self.source is not None and _stamp(self.source) == self._stamp:
            kinds = {**dataset.options.kinds, dataset.schema[column].name: kind}
            self.open(self.source, replace(dataset.options, kinds=kinds), again=True)
        else:
            self.window.jobs.start(
                "main", "Changing the column", lambda _: with_kind(dataset, column, kind), session.use_dataset
            )

    def _show(self, study: "Study", source: Source, stamp: object, target: str | None, grow: bool) -> None:
        self.source, self._stamp = source, stamp
        workspace = self.window.show_study(study)
        if target is None:
            return
        try:
            workspace.setup.change(target=study.dataset.schema[study.dataset.index(target)].name)
        except Refusal as refusal:
            self.window.report(refusal)
        else:
            workspace.grow() if grow else None

    def _ask_how(
        self, source: Source, options: ReadOptions, problem: Exception | None, target: str | None, grow: bool = False,
        again: bool = False,
    ) -> None:  # fmt: skip
        from workbench.dialogs.importing import ImportDialog

        dialog = ImportDialog(self.window, self.window.jobs, source, options, problem)
        dialog.accepted.connect(lambda: self.open(source, dialog.options(), target, grow, again))
        dialog.open()
