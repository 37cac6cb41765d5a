"""Showing the window and running until it closes."""

import os
import signal
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from learners.data.options import ReadOptions
from workbench.theme import apply_theme
from workbench.window import MainWindow


def run_workbench(
    application: QApplication, file: Path | None, options: ReadOptions, target: str | None
) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for Qt's loop
    apply_theme(application)
    window = MainWindow()
    window.show()
    QTimer.singleShot(0, window.warm_up)
    if file is not None:
        QTimer.singleShot(0, lambda: window.opener.open(file, options, target, grow=target is not None))
    status = application.exec()
    if not window.jobs.stop(patience=0.5):
        os._exit(status)  # a thread is inside the compiler, which can neither be stopped nor outlive Python
    return status
