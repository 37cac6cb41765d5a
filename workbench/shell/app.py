"""Showing the window and running until it closes."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from workbench.controls.theme import apply_theme
from workbench.shell.window import MainWindow
from workbench.state.document import state_folder


def report_faults(window: MainWindow) -> None:
    """An exception that nothing expected is logged and shown, and the window carries on."""
    log = logging.getLogger("secateur")
    log.addHandler(logging.StreamHandler())
    with suppress(OSError):
        state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        file = RotatingFileHandler(
            state_folder() / "secateur.log", maxBytes=10**6, backupCount=1, encoding="utf-8"
        )
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(file)
    sys.excepthook = lambda _kind, error, _traceback: QTimer.singleShot(
        0, window, lambda: window.report(error)
    )


def run_workbench(application: QApplication, begin: Callable[[MainWindow], object] | None) -> int:
    """`begin` is called once the window shows."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for Qt's loop
    # Qt gives up the interpreter lock often, and must get it back from a job soon.
    sys.setswitchinterval(0.0005)
    apply_theme()
    window = MainWindow()
    report_faults(window)
    window.show()
    QTimer.singleShot(0, window.warm_up)
    if begin is not None:
        QTimer.singleShot(0, lambda: begin(window))
    status = application.exec()
    if not window.jobs.stop(patience=0.5):
        os._exit(status)  # a thread is inside the compiler, which can neither be stopped nor outlive Python
    gc.freeze()  # there is nothing worth collecting on the way out, and it takes a second
    return status
