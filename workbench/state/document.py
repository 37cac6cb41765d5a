"""The study's file: saving, the modified mark, recent files, and never losing work."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from learners.data import Pasted
from learners.support import (
    STUDY_SUFFIX,
    ChangedOnDisk,
    refuse_to_overwrite,
    remove_abandoned_drafts,
    resolved,
)
from workbench.controls.files import choose_to_save, preferences
from workbench.controls.widgets import ask
from workbench.state.jobs import SAVE, Jobs

if TYPE_CHECKING:
    from learners.study import Study
    from workbench.state.models import Models

_MOST_RECENT = 8
_AUTOSAVE_MS, _AUTOSAVE_MS_A_MEGABYTE = 2000, 200


def state_folder() -> Path:
    return resolved(os.environ.get("SECATEUR_STATE") or user_state_path("secateur"))


def recent_files() -> list[Path]:
    return [
        Path(name) for name in str(preferences().value("recent", "")).splitlines() if os.path.isfile(name)
    ]


def remember(path: Path) -> None:
    paths = dict.fromkeys([resolved(path), *recent_files()])
    preferences().setValue("recent", "\n".join(map(str, list(paths)[:_MOST_RECENT])))


def _lock_for(autosave: Path) -> QLockFile:
    lock = QLockFile(str(autosave.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone
    return lock


def _remove_leftovers() -> None:
    """A window that was killed leaves its lock and, if it was autosaving just then, a draft."""
    remove_abandoned_drafts(state_folder())
    for path in state_folder().glob("unsaved-*.lock"):
        _lock_for(path).tryLock(0)  # which takes over a stale lock, and deletes it when dropped


def abandoned_autosaves() -> list[Path]:
    """Those of windows that never closed, newest first."""
    with suppress(OSError):
        found = sorted(
            state_folder().glob(f"unsaved-*{STUDY_SUFFIX}"), key=lambda path: -path.stat().st_mtime
        )
        return [path for path in found if _lock_for(path).tryLock(0)]
    return []


class Document(QObject):
    ready = Signal()  # the first study is about to open, so `models` exists
    troubled = Signal(str)  # for the status bar

    def __init__(self, window: QWidget, jobs: Jobs) -> None:
        super().__init__(window)
        self.window = window
        self.jobs = jobs
        self.models: Models | None = None
        self.path: Path | None = None
        self._saved: object = None
        self._autosaved: object = None
        self._autosave = state_folder() / f"unsaved-{secrets.token_hex(4)}{STUDY_SUFFIX}"
        self._lock = _lock_for(self._autosave)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.autosave)
        _remove_leftovers()

    @property
    def study(self) -> "Study | None":
        return self.models.study if self.models else None

    @property
    def source(self) -> Path | Pasted | None:
        return self.models.source if self.models else None

    @property
    def modified(self) -> bool:
        """A table with no tree or chore yet is not work that could be lost."""
        return (
            self.study is not None
            and (self.study.history.current is not None or self.study.can_undo)
            and self.study.version != self._saved
        )

    def adopt(
        self,
        study: "Study",
        path: Path | None,
        recovered_from: Path | None = None,
        source: Path | Pasted | None = None,
    ) -> "Models":
        """Make this the open study."""
        from workbench.state.models import Models  # which loads numpy, so not before the window shows

        self.forget_autosave()
        self.path = path
        self._saved = study.version if path else None
        if recovered_from:  # it becomes this window's autosave, so a second crash loses nothing either
            self._lock.tryLock(0)
            with suppress(OSError):
                recovered_from.replace(self._autosave)
        if self.models is None:
            self.models = Models(study, self.jobs, self)
            self.models.editor.drafted.connect(self.follow)
            self.ready.emit()
        self.models.source = source
        self.models.editor.open(study)
        return self.models

    def follow(self) -> None:
        if self.study is None:
            return
        name = self.path.name if self.path else self.study.dataset.name
        self.window.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Secateur")
        self.window.setWindowModified(self.modified)
        if self.modified and not self._timer.isActive():
            self._timer.start(
                _AUTOSAVE_MS + _AUTOSAVE_MS_A_MEGABYTE * self.study.dataset.values.nbytes // 10**6
            )

    def refuse_to_replace(self, path: Path) -> None:
        from learners.scoring import refuse_to_replace_work

        refuse_to_overwrite(path, self.source)
        if self.study:
            refuse_to_replace_work(path, self.study.sources)

    def save(
        self, then: Callable[[], object] = lambda: None, path: Path | None = None, overwrite: bool = False
    ) -> None:
        """After any save that is under way, which may be giving the study its name."""
        study = self.study
        self.jobs.after(SAVE, lambda: self._save(then, path, overwrite) if study is self.study else None)

    def _save(self, then: Callable[[], object], path: Path | None, overwrite: bool) -> None:
        assert self.study is not None
        study = self.study
        snapshot = self.study.snapshot()
        destination = path or self.path
        if destination is None:
            self.save_as(then)
            return

        def write(progress: Callable[[float], None]) -> None:
            snapshot.save(destination, progress, overwrite=overwrite)

        def saved(_: object) -> None:
            remember(destination)
            if study is self.study:
                self.path, self._saved = destination, snapshot.version
                self.forget_autosave()
                self.follow()
            if self.modified:
                self.unless_work_is_lost(then)
            else:
                then()

        def failed(error: Exception) -> None:
            if isinstance(error, ChangedOnDisk) and study is self.study:
                self._offer_a_copy(destination, then)
            else:
                self.jobs.failed.emit(error)

        self.jobs.start(SAVE, f"Saving {destination.name}", write, saved, failed)

    def _offer_a_copy(self, path: Path, then: Callable[[], object]) -> None:
        role = QMessageBox.ButtonRole
        answers = {
            "Save a copy…": (
                role.AcceptRole,
                lambda: self.save_as(then, f"{path.stem} (copy){STUDY_SUFFIX}"),
            ),
            "Replace it": (role.DestructiveRole, lambda: self.save(then, path, overwrite=True)),
        }
        question = (
            f"{path.name} has been saved by another window or program since you opened it. "
            "Replacing it would lose that work."
        )
        ask(self.window, question, answers)

    def save_as(self, then: Callable[[], object] = lambda: None, name: str = "") -> None:
        assert self.study is not None
        name = name or (self.path.name if self.path else self.study.dataset.name + STUDY_SUFFIX)
        choose_to_save(self.window, "Save the study", name, lambda path: self.save(then, path))

    def unless_work_is_lost(self, then: Callable[[], object]) -> None:
        if not self.modified:
            then()
            return
        role = QMessageBox.ButtonRole
        answers = {
            "Save": (role.AcceptRole, lambda: self.save(then)),
            "Don't save": (role.DestructiveRole, then),
        }
        ask(self.window, "This study has changes that are not saved. Save them first?", answers)

    def autosave(self) -> None:
        if self.study is None or not self.modified or self.study.version == self._autosaved:
            return
        snapshot = self.study.snapshot()
        with suppress(OSError):
            self._autosave.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        self.jobs.start(
            "autosave",
            "",
            lambda progress: snapshot.save(self._autosave, progress, overwrite=True),
            lambda _: setattr(self, "_autosaved", snapshot.version),
            lambda error: self.troubled.emit(f"Autosave is not working, so save by hand. {error}"),
        )

    def forget_autosave(self) -> None:
        self._timer.stop()
        self.jobs.cancel("autosave")
        self._autosaved = None
        with suppress(OSError):
            self._autosave.unlink()
        self._lock.unlock()
