"""Runs slow calls off the GUI thread and hands their values back on it."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from episode_studio.errors import Cancelled, InputError
from episode_studio.job import Job

Value = TypeVar("Value")

THREAD_NAME = "episode-studio worker"
_SECONDS_BETWEEN_REPORTS = 0.04
_LONGEST_HOLD_SECONDS = 0.1


class _Courier(QObject):
    """Carries calls to the GUI thread. It outlives every worker, so a late thread is harmless."""

    posted = Signal(object)
    refused = Signal(str)  # an InputError for which its caller had no place

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], None]) -> None:
        call()


courier = _Courier()
_unfinished: dict[Job, threading.Thread] = {}  # touched on the GUI thread alone
_may_start = threading.Event()
_may_start.set()


class Worker(QObject):
    """One job at a time: a new run cancels the old, whose value then never arrives."""

    progress = Signal(str, object)  # the stage, and its fraction or None
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._job: Job | None = None
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def run(
        self,
        function: Callable[[Job], Value],
        on_done: Callable[[Value], object],
        on_error: Callable[[InputError], object] | None = None,
    ) -> None:
        """Call `function` in a thread, where it must touch no widget, then `on_done` on this one.

        An InputError goes to `on_error`, or else to the window's message box. Any other exception
        is a fault, and is raised again on the GUI thread.
        """
        if self._job is not None:
            self._job.cancel()
        earlier = self._thread
        last_report = ("", 0.0)

        def report(stage: str, fraction: float | None) -> None:
            nonlocal last_report
            now = time.monotonic()
            if stage != last_report[0] or now - last_report[1] > _SECONDS_BETWEEN_REPORTS:
                last_report = (stage, now)
                courier.posted.emit(partial(self._report, job, stage, fraction))

        def work() -> None:
            _may_start.wait(_LONGEST_HOLD_SECONDS)
            if earlier is not None:
                earlier.join()  # so that a dragged slider cannot pile jobs up
            outcome: Callable[[], Any] | None
            try:
                job.check()
                outcome = partial(on_done, function(job))
            except Cancelled:
                outcome = None
            except InputError as error:
                outcome = partial(on_error or _refuse, error)
            except BaseException as error:  # a panic in polars is not an Exception
                outcome = partial(_raise, error)
            courier.posted.emit(partial(self._finish, job, outcome))

        job = Job(report)
        self._thread = _unfinished[job] = threading.Thread(target=work, name=THREAD_NAME)
        self._thread.start()
        self._follow(job)

    def cancel(self) -> None:
        """Drop the job: nothing of it arrives."""
        self.stop()
        self._follow(None)

    def stop(self) -> None:
        """Ask the job to end early. If it has a partial value, that still arrives."""
        if self._job is not None:
            self._job.cancel()

    def wait(self) -> None:
        """Block until the job's thread has ended. Only for jobs that take no time to speak of."""
        if self._thread is not None:
            self._thread.join()

    def _follow(self, job: Job | None) -> None:
        was_busy, self._job = self.busy, job
        if self.busy != was_busy:
            self.busy_changed.emit(self.busy)

    def _report(self, job: Job, stage: str, fraction: float | None) -> None:
        if job is self._job and isValid(self):
            self.progress.emit(stage, fraction)

    def _finish(self, job: Job, outcome: Callable[[], Any] | None) -> None:
        if (thread := _unfinished.pop(job, None)) is not None:
            thread.join()  # posting this call was its last act
        if job is self._job and isValid(self):
            self._follow(None)
            if thread is not None and outcome is not None:
                outcome()


def hold_new_jobs() -> None:
    """Until the window has been laid out and painted, for which they would take its core."""
    _may_start.clear()
    # The painting comes in the next turn of the event loop, so this waits for the one after.
    QTimer.singleShot(0, courier, lambda: QTimer.singleShot(0, courier, _may_start.set))


def all_idle() -> bool:
    """Whether every job has ended and its value has been handed over."""
    return not _unfinished


def join_all() -> None:
    """Cancel every job and wait for its thread. No value arrives afterwards."""
    for job in _unfinished:
        job.cancel()
    while _unfinished:
        _unfinished.popitem()[1].join()


def _refuse(error: InputError) -> None:
    courier.refused.emit(str(error))


def _raise(error: BaseException) -> None:
    raise error
