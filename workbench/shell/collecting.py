"""Collecting Python's garbage on the UI thread alone.

The collector otherwise runs on whichever thread happens to allocate. It would then destroy, on a job's
thread, any Qt object that is caught in a cycle, and Qt allows that only on the object's own thread.
"""

import gc
from functools import partial

from PySide6.QtCore import QObject, QTimer

from workbench.shell.status import is_compiling

_INTERVAL_MS = 250
_timers: set[int] = set()


def collect_on_this_thread(owner: QObject) -> None:
    """For as long as the owner, or another like it, lives."""
    timer = QTimer(owner, interval=_INTERVAL_MS)
    timer.timeout.connect(_collect_what_is_due)
    timer.destroyed.connect(partial(_release, id(timer)))
    timer.start()
    _timers.add(id(timer))
    gc.disable()


def _release(timer: int, *_: object) -> None:
    _timers.discard(timer)
    if not _timers:
        gc.enable()


def _collect_what_is_due() -> None:
    # Some releases of Python 3.14 give the oldest generation no threshold, which reads as 0.
    due = [age for age, count in enumerate(gc.get_count()) if count > gc.get_threshold()[age] > 0]
    if due and not is_compiling():
        gc.collect(due[-1])
