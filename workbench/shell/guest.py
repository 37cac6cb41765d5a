"""The process that `show` starts: a window whose study goes back to its caller on closing."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

import learners
from learners.support import Refusal
from workbench.shell.qt_start import start_qt
from workbench.shell.showing import ANOTHER, CLOSE, EDITED, GIVEN

if TYPE_CHECKING:
    from workbench.shell.window import MainWindow

_POLL_MS = 200


class Visit:
    def __init__(self, folder: Path, caller: int) -> None:
        self._folder = folder
        self._caller = psutil.Process(caller)
        self._study = learners.Study.open(folder / GIVEN)
        self._version = self._study.version
        (folder / GIVEN).unlink()

    def begin(self, window: "MainWindow") -> None:
        from PySide6.QtCore import QTimer

        self._window = window
        window.hand_back = self._hand_back
        window.document.adopt(self._study, None)
        window.status.say("Close the window to return this study to Python.")
        window.raise_()
        window.activateWindow()
        self._timer = QTimer(window)
        self._timer.timeout.connect(self._follow_caller)
        self._timer.start(_POLL_MS)

    def _is_awaited(self) -> bool:
        try:
            is_alive = self._caller.is_running() and self._caller.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False
        return is_alive and self._folder.exists()

    def _follow_caller(self) -> None:
        if not self._is_awaited():
            self._timer.stop()
            shutil.rmtree(self._folder, ignore_errors=True)
            self._window.status.say("Python is no longer waiting for this study, so save it to keep it.")
        elif (self._folder / CLOSE).exists():
            (self._folder / CLOSE).unlink()
            self._window.close()

    def _hand_back(self) -> bool:
        """Whether the caller will have the work. If not, the window asks to save it as usual."""
        study = self._window.document.study
        if study is None or not self._is_awaited():
            return False
        if study is self._study and study.version == self._version:
            return True
        try:
            study.save(self._folder / (EDITED if study is self._study else ANOTHER), overwrite=True)
        except (Refusal, OSError) as error:
            self._window.status.say(f"The study could not be returned to Python. {error}")
            return False
        return True


def main() -> int:
    try:
        application = start_qt()
        visit = Visit(Path(sys.argv[1]), int(sys.argv[2]))
    except psutil.NoSuchProcess:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
        return 1
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return 2

    from workbench.shell.app import run_workbench

    return run_workbench(application, visit.begin)


if __name__ == "__main__":
    sys.exit(main())
