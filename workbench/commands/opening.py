"""Opening tables and studies. Whatever is open stays open until the new one has been read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMessageBox

from learners.data import Kind, Pasted, ReadOptions
from learners.support import Progress, Refusal, is_study
from workbench.controls.files import ANYTHING, TABLES, choose_to_open
from workbench.controls.spelling import for_the_window
from workbench.controls.widgets import show_message
from workbench.state.document import Document, remember
from workbench.state.jobs import READ

if TYPE_CHECKING:
    from learners.data import Dataset
    from learners.study import Draft, Refresh, Study, TreeState
    from workbench.state.editor import Editor

    TableChange = tuple[Draft, TreeState | None]  # with the current tree on that table, if it moves there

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
        from learners.analysis import prepared
        from learners.data import read_table, sheet_names
        from learners.study import Study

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
    def __init__(self, document: Document, load_views: Callable[[], object]) -> None:
        """`load_views` runs beside the reading, or the UI thread would wait for the plotting library."""
        super().__init__(document)
        self.document = document
        self.window = document.window
        self.jobs = document.jobs
        self._load_views = load_views
        self._stamp: object = None
        self._separate: WeakKeyDictionary[Dataset, dict[str, Path]] = WeakKeyDictionary()  # files, by role
        self._refreshed_on: dict[str, Path] = {}  # by the table's key

    def ask(self) -> None:
        choose_to_open(self.window, "Open", ANYTHING, lambda path: self.open(Request(path)))

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self.open(Request(Pasted(text)))
        else:
            self.jobs.failed.emit(Refusal("The clipboard holds no text. Copy the cells of a table first."))

    def reread(self) -> None:
        study = self.document.study
        key = study.draft.setup.table_key if study else ""
        source = self._refreshed_on.get(key) if key else self.document.source
        if source is None or study is None:
            self.jobs.failed.emit(
                Refusal("This table came from a saved study. Open its own file to read that another way.")
            )
        else:
            self._ask_how(Request(source, study.dataset.options, again=True), None)

    def open(self, request: Request) -> None:
        stamp = _stamp(request.source)

        def arrived(study: "Study | None") -> None:
            if study is None:
                self._ask_how(request, None)
            elif request.again:
                self._stamp = stamp
                draft = self._editor.study.draft
                self._editor.use_table(draft.on(study.dataset))
                for role, path in self._separate.get(draft.dataset, {}).items():
                    self._add(role, path)
            else:
                self.document.unless_work_is_lost(lambda: show(study))

        def show(study: "Study") -> None:
            if request.is_study and _stamp(request.source) != stamp:  # the work was just saved there
                self.open(request)
            else:
                self._show(study, request, stamp)

        def read(progress: Progress) -> "Study | None":
            self._load_views()
            return request.read(progress)

        self.jobs.start(
            READ, f"Reading {request.source.name}", read, arrived, partial(self._refused, request)
        )

    @property
    def _editor(self) -> "Editor":
        assert self.document.models is not None
        return self.document.models.editor

    def refresh(self) -> None:
        def chosen(path: Path) -> None:
            self._editor.when_read(partial(self.refresh_on, path))

        choose_to_open(self.window, "Choose the new table", TABLES, chosen)

    def refresh_on(self, path: Path) -> None:
        from learners.analysis import prepared
        from learners.study import refreshed

        study = self._editor.study
        state, seal, pruning = study.state, study.seal, study.pruning

        def work(progress: Progress) -> "Refresh":
            made = refreshed(state, seal, path, progress)
            prepared(made.state, pruning)
            return made

        def arrived(made: "Refresh") -> None:
            if study.state is not state:  # an edit made meanwhile must be carried over too
                self.refresh_on(path)
                return
            self._refreshed_on[made.state.setup.table_key] = path
            self._editor.use_table(study.record_refresh(made).draft)

        self.jobs.start(READ, f"Refreshing on {path.name}", work, arrived)

    def add_file(self, role: str) -> None:
        choose_to_open(self.window, f"Choose the {role} rows", TABLES, partial(self._add, role))

    def _add(self, role: str, path: Path) -> None:
        from learners.analysis import prepared
        from learners.study import with_held_out

        def work(study: "Study", progress: Progress) -> "TableChange":
            draft = study.draft.with_file(role, path, progress)
            state = with_held_out(study.history.current, study.draft, draft, role)
            return draft, state and prepared(state, study.pruning)

        self._editor.when_read(partial(self._change_table, f"Reading {path.name}", work, {role: path}))

    def _change_table(
        self, label: str, work: "Callable[[Study, Progress], TableChange]", files: dict[str, Path]
    ) -> None:
        study = self._editor.study
        dataset, current = study.dataset, study.history.current

        def arrived(change: "TableChange") -> None:
            made, state = change
            if study.dataset is not dataset or study.history.current is not current:  # changed meanwhile
                self._change_table(label, work, files)
                return
            study.record_file(study.draft.on(made.dataset, made.setup.separate_rows), state)
            self._separate[study.dataset] = self._separate.get(dataset, {}) | files
            self._editor.use_table(study.draft)

        self.jobs.start(READ, label, partial(work, study.snapshot()), arrived)

    def change_kind(self, column: int, kind: Kind) -> None:
        self._editor.when_read(partial(self._change_kind, column, kind))

    def _change_kind(self, column: int, kind: Kind) -> None:
        """From the file if it is as it was, which brings back cells that did not fit the old kind."""
        from learners.study import raw_with_kind

        dataset, setup = self._editor.study.dataset, self._editor.study.draft.setup
        if (
            self.document.source is not None
            and _stamp(self.document.source) == self._stamp
            and not (
                setup.separate_rows or setup.table_key or dataset.cases or dataset.schema[column].formula
            )
        ):
            name, options = dataset.schema[column].name, dataset.options
            orders = {other: order for other, order in options.orders.items() if other != name}
            options = replace(options, kinds={**options.kinds, name: kind}, orders=orders)
            self.open(Request(self.document.source, options, again=True))
        else:

            def work(study: "Study", _: Progress) -> "TableChange":
                return replace(study.draft, dataset=raw_with_kind(study.dataset, column, kind)), None

            self._change_table("Changing the column", work, {})

    def _refused(self, request: Request, error: Exception) -> None:
        from learners.data import NeedsOption

        if isinstance(error, NeedsOption):
            self._ask_how(request, error)
            return
        if isinstance(error, Refusal) and _stamp(request.source) and not request.is_study:
            box = show_message(self.window, for_the_window(error))
            retry = box.addButton("Reading options…", QMessageBox.ButtonRole.ActionRole)
            retry.clicked.connect(lambda: self._ask_how(request, error))
        else:
            self.jobs.failed.emit(error)

    def _show(self, study: "Study", request: Request, stamp: object) -> None:
        path = request.source if isinstance(request.source, Path) else None
        self._stamp = stamp
        models = self.document.adopt(
            study,
            path if request.is_study and not request.recover else None,
            path if request.recover else None,
            None if request.is_study else request.source,
        )
        is_sample = request.target is not None and not request.grow  # which has its own button
        if path and not request.recover and not is_sample:
            remember(path)
        try:
            if request.target is not None:
                models.editor.draft(target=study.dataset.schema[study.dataset.index(request.target)].name)
        except Refusal as refusal:
            self.jobs.failed.emit(refusal)
        else:
            if request.grow:
                models.editor.grow()

    def _ask_how(self, request: Request, problem: Exception | None) -> None:
        from workbench.dialogs.importing import ImportDialog

        dialog = ImportDialog(self.window, self.jobs, request.source, request.options, problem)
        dialog.accepted.connect(lambda: self.open(replace(request, options=dialog.options())))
        dialog.open()
