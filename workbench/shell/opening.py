"""Opening tables and studies. Whatever is open stays open until the new one has been read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMessageBox

from learners.data.options import Pasted, ReadOptions
from learners.data.schema import Kind
from learners.support.errors import Refusal
from learners.support.paths import is_study
from learners.support.progress import Progress
from workbench.controls.files import ANYTHING, TABLES, choose_to_open
from workbench.state.document import remember
from workbench.state.jobs import READ

if TYPE_CHECKING:
    from learners.data.dataset import Dataset
    from learners.study.setup import Setup
    from learners.study.study import Study
    from workbench.shell.window import MainWindow
    from workbench.state.editor import Session

    Reading = tuple[Dataset, Setup]

Source = Path | Pasted


@dataclass(frozen=True)
class Request:
    source: Source
    options: ReadOptions = field(default_factory=ReadOptions)
    target: str | None = None
    grow: bool = False
    again: bool = False  # read the open table anew, and keep the trees grown on it
    recover: bool = False  # the source is an autosave

    @property
    def is_study(self) -> bool:
        return isinstance(self.source, Path) and is_study(self.source)

    def read(self, progress: Progress) -> "Study | None":
        """None if the user must first choose a sheet."""
        from learners.analysis.preparing import prepared
        from learners.data.files.opening import sheet_names
        from learners.data.reader import read_table
        from learners.study.study import Study

        import_module(
            "workbench.shell.workspace"
        )  # here, or the UI thread would wait for the plotting library
        if isinstance(self.source, Path) and self.is_study:
            study = Study.open(self.source, progress)
            for state in filter(None, (study.history.current, *study.candidates.values())):
                prepared(state, study.pruning)
            return study
        if self.options.sheet is None and len(sheet_names(self.source)) > 1:
            return None
        return Study(read_table(self.source, self.options, progress=progress))


def _stamp(source: Source | None) -> object:
    """Changes when the file does."""
    if isinstance(source, Path):
        return source.is_file() and (source.stat().st_mtime_ns, source.stat().st_size)
    return source


class Opener(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window = window
        self.source: Source | None = None  # of the open table, unless it came from a study
        self._stamp: object = None
        self._separate: WeakKeyDictionary[Dataset, dict[str, Path]] = WeakKeyDictionary()  # files, by role

    def ask(self) -> None:
        choose_to_open(self.window, "Open", ANYTHING, lambda path: self.open(Request(path)))

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self.open(Request(Pasted(text)))
        else:
            self.window.report(Refusal("The clipboard holds no text. Copy the cells of a table first."))

    def reread(self) -> None:
        study = self.window.document.study
        if self.source is None or study is None:
            self.window.report(
                Refusal("This table came from a saved study. Open its own file to read that another way.")
            )
        else:
            self._ask_how(Request(self.source, study.dataset.options, again=True), None)

    def open(self, request: Request) -> None:
        stamp = _stamp(request.source)

        def arrived(study: "Study | None") -> None:
            if study is None:
                self._ask_how(request, None)
            elif request.again and self.window.workspace is not None:
                self._stamp, session = stamp, self.window.workspace.session
                files = self._separate.get(session.study.dataset, {})
                session.use_dataset(study.dataset)
                for role, path in files.items():
                    self._add(role, path)
            else:
                self.window.document.unless_work_is_lost(lambda: show(study))

        def show(study: "Study") -> None:
            if request.is_study and _stamp(request.source) != stamp:  # the work was just saved there
                self.open(request)
            else:
                self._show(study, request, stamp)

        self.window.jobs.start(
            READ,
            f"Reading {request.source.name}",
            request.read,
            arrived,
            lambda error: self._refused(request, error),
        )

    @property
    def _session(self) -> "Session":
        assert self.window.workspace is not None
        return self.window.workspace.session

    def add_file(self, role: str) -> None:
        choose_to_open(self.window, f"Choose the {role} rows", TABLES, partial(self._add, role))

    def _add(self, role: str, path: Path) -> None:
        from learners.study.separate_files import with_file

        def work(dataset: "Dataset", setup: "Setup", progress: Progress) -> "Reading":
            return with_file(dataset, setup, role, path, progress)

        self._session.when_read(partial(self._change_table, f"Reading {path.name}", work, {role: path}))

    def _change_table(
        self, label: str, work: "Callable[[Dataset, Setup, Progress], Reading]", files: dict[str, Path]
    ) -> None:
        study, dataset = self._session.study, self._session.study.dataset

        def arrived(made: "Reading") -> None:
            if study.dataset is not dataset:  # Undo has brought back another reading meanwhile
                self._change_table(label, work, files)
                return
            self._separate[made[0]] = self._separate.get(dataset, {}) | files
            self._session.use_dataset(made[0], replace(study.setup, separate_rows=made[1].separate_rows))

        self.window.jobs.start(READ, label, partial(work, dataset, study.setup), arrived)

    def change_kind(self, column: int, kind: Kind) -> None:
        self._session.when_read(partial(self._change_kind, column, kind))

    def _change_kind(self, column: int, kind: Kind) -> None:
        """From the file if it is as it was, which brings back cells that did not fit the old kind."""
        from learners.data.reader import with_kind

        session = self._session
        dataset, setup = session.study.dataset, session.study.setup
        if self.source is not None and _stamp(self.source) == self._stamp and not setup.separate_rows:
            kinds = {**dataset.options.kinds, dataset.schema[column].name: kind}
            self.open(Request(self.source, replace(dataset.options, kinds=kinds), again=True))
        else:
            self._change_table(
                "Changing the column", lambda old, kept, _: (with_kind(old, column, kind), kept), {}
            )

    def _refused(self, request: Request, error: Exception) -> None:
        from learners.data.refusals import NeedsOption

        if isinstance(error, NeedsOption):
            self._ask_how(request, error)
            return
        box = self.window.report(error)
        if isinstance(error, Refusal) and _stamp(request.source) and not request.is_study:
            retry = box.addButton("Reading options…", QMessageBox.ButtonRole.ActionRole)
            retry.clicked.connect(lambda: self._ask_how(request, error))

    def _show(self, study: "Study", request: Request, stamp: object) -> None:
        path = request.source if isinstance(request.source, Path) else None
        self.source, self._stamp = None if request.is_study else request.source, stamp
        self.window.document.adopt(
            study,
            path if request.is_study and not request.recover else None,
            path if request.recover else None,
        )
        is_sample = request.target is not None and not request.grow  # which has its own button
        if path and not request.recover and not is_sample:
            remember(path)
        session = self.window.show_study(study).session
        try:
            if request.target is not None:
                session.draft(target=study.dataset.schema[study.dataset.index(request.target)].name)
        except Refusal as refusal:
            self.window.report(refusal)
        else:
            if request.grow:
                session.grow()

    def _ask_how(self, request: Request, problem: Exception | None) -> None:
        from workbench.dialogs.importing import ImportDialog

        dialog = ImportDialog(self.window, self.window.jobs, request.source, request.options, problem)
        dialog.accepted.connect(lambda: self.open(replace(request, options=dialog.options())))
        dialog.open()
