"""Work off the UI thread, with progress and Cancel.

Jobs run in named lanes. Starting one cancels the one before it in that lane and drops its result.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from learners.support import Cancelled, Progress, Refusal
from workbench.controls.spelling import for_the_window

_Result = TypeVar("_Result")
# The lanes that more than one part of the window uses.
MAIN = "main"  # growing
READ = "read"
SAVE = "save"
WARM = "warm"
EDIT = "edit"
FOLDS = "folds"
PROPOSAL = "proposal"
_QUIET_SECONDS = 0.15


@dataclass(eq=False)
class Job:
    lane: str
    label: str  # empty for work that nobody is waiting on
    done: Callable[[Any], object]
    failed: Callable[[Exception], object] | None
    share: float = 0.0
    cancelled: bool = False
    followers: list[Callable[[], object]] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)

    @property
    def is_slow(self) -> bool:
        """Whether it has run long enough for progress, or a partial result, to be worth showing."""
        return time.monotonic() - self.started > _QUIET_SECONDS

    def report(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share


class Jobs(QObject):
    changed = Signal()
    failed = Signal(object)
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: dict[str, Job] = {}
        self._threads: list[threading.Thread] = []
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        lane: str,
        label: str,
        work: Callable[[Progress], _Result],
        done: Callable[[_Result], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        if lane in self.running:
            self.running[lane].cancelled = True
        job = self.running[lane] = Job(lane, label, done, failed)
        thread = threading.Thread(target=self._run, args=(job, work), name=f"secateur-{lane}", daemon=True)
        self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        thread.start()
        self.changed.emit()

    def after(self, lane: str, act: Callable[[], object]) -> None:
        """Do this now or, if the lane is busy, once its job has succeeded."""
        if lane in self.running:
            self.running[lane].followers.append(act)
        else:
            act()

    def refusals_to(self, show: Callable[[str], object]) -> Callable[[Exception], object]:
        """For a job whose refusal is shown in place. Any other failure is reported as usual."""
        return lambda error: (
            show(for_the_window(error)) if isinstance(error, Refusal) else self.failed.emit(error)
        )

    def guarded(self, act: Callable[[], object]) -> Callable[[], None]:
        """The action, with its refusal reported as a job's would be."""

        def run() -> None:
            try:
                act()
            except Refusal as refusal:
                self.failed.emit(refusal)

        return run

    def cancel(self, *lanes: str) -> None:
        for lane in lanes:
            if job := self.running.pop(lane, None):
                job.cancelled = True
                self.changed.emit()

    def stop(self, patience: float) -> bool:
        """Cancel everything, and return whether every thread has ended. Compiling cannot be interrupted."""
        self.cancel(*self.running)
        for thread in self._threads:
            thread.join(patience)
        return not any(thread.is_alive() for thread in self._threads)

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        result, error = None, None
        try:
            result = work(job.report)
        except Exception as raised:
            error = raised
        if not job.cancelled:
            self._ended.emit(job, result, error)

    def _deliver(self, job: Job, result: object, error: Exception | None) -> None:
        if job.cancelled:
            return
        del self.running[job.lane]
        if error is None:
            job.done(result)
            for act in job.followers:
                self.after(job.lane, act)
        else:
            (job.failed or self.failed.emit)(error)
        self.changed.emit()


class Latest(Generic[_Result]):
    """A result that depends on some inputs. Asking for it with new ones starts the job that works it out."""

    def __init__(
        self,
        jobs: Jobs,
        lane: str,
        label: str,
        arrived: Callable[[], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        self._jobs, self._lane, self._label, self._arrived, self._failed = jobs, lane, label, arrived, failed
        self._inputs: object = None
        self._job: Job | None = None
        self._result: _Result | None = None
        self.error: Exception | None = None  # why there is none for these inputs

    def get(self, inputs: object, work: Callable[[Progress], _Result]) -> _Result | None:
        """None until it is ready. Inputs of None mean that it is not wanted."""
        was_cancelled = self._job is not None and self._job.cancelled
        if inputs != self._inputs or was_cancelled:
            self._inputs, self._result, self._job, self.error = inputs, None, None, None
            self._jobs.cancel(self._lane)
            if inputs is not None:
                self._jobs.start(self._lane, self._label, work, self._take, self._fail)
                self._job = self._jobs.running.get(self._lane)
        return self._result

    def _take(self, result: _Result) -> None:
        self._result = result
        self._arrived()

    def _fail(self, error: Exception) -> None:
        self.error = error
        (self._failed or self._jobs.failed.emit)(error)
