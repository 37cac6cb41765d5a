"""The status bar: a hint, and the progress of whichever job the user is most likely waiting for."""

import math
import sys
import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from workbench.controls.widgets import ElidedLabel, button, framed, label, row
from workbench.state.jobs import MAIN, READ, Job, Jobs

_STEPS = 1000


def is_compiling() -> bool:
    compiled = sys.modules.get("learners.support.compiled")  # importing it here would delay the first window
    return compiled is not None and getattr(compiled, "compiling_since", math.inf) < time.monotonic() - 1


class Status(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self.jobs = jobs
        self.hint, self.activity = ElidedLabel("muted"), label(style="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(160)
        self.cancel = button("Cancel", self._cancel, tip="Stop this work. The current tree stays as it is.")
        self.cancel.setStyleSheet("padding: 1px 9px")
        self.progress = framed(row(self.activity, self.bar, self.cancel, spacing=10, margins=(0, 0, 8, 0)))
        self.addWidget(framed(row(self.hint, margins=(8, 0, 0, 0))), 1)
        self.addPermanentWidget(self.progress)
        self.setFixedHeight(25)
        self.progress.hide()
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._follow)
        jobs.changed.connect(self._follow)

    def say(self, text: str) -> None:
        self.showMessage(text, 10_000)

    def _job(self) -> Job | None:
        labelled = [job for job in self.jobs.running.values() if job.label]
        return min(labelled, key=lambda job: job.lane not in (MAIN, READ), default=None)

    def _cancel(self) -> None:
        if job := self._job():
            self.jobs.cancel(job.lane)

    def _follow(self) -> None:
        job = self._job()
        if job is None:
            self._timer.stop()
            self.progress.hide()
            return
        if not self._timer.isActive():
            self._timer.start()
        compiling = job.is_slow and is_compiling()
        self.activity.setText(
            job.label + (" · compiling for this machine, first time only" if compiling else "…")
        )
        self.bar.setRange(0, 0 if compiling or job.share == 0 else _STEPS)
        self.bar.setValue(round(job.share * _STEPS))
        self.progress.setVisible(job.is_slow)
