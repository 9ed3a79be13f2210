"""The log as the project's preparation leaves it."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.gui.state.kernel_loading import wait_for_kernels
from episode_studio.gui.state.work import Work
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.run.preparing import prepare


class Prepared(QObject):
    replaced = Signal()  # for `State`, which tells the views once all models agree
    failure_changed = Signal()

    def __init__(self, work: Work, parent: QObject) -> None:
        super().__init__(parent)
        self._work = work
        self.worker = Worker(self)
        self.log: EventLog | None = None
        self.preparation = Preparation()  # the one that gave `log`
        self.failure = ""  # why the project's preparation was refused

    @property
    def is_behind(self) -> bool:
        return self.preparation != self._work.project.preparation

    def begin(self) -> None:
        """With the log as it was loaded, and without a signal."""
        self.worker.cancel()
        self.log, self.preparation, self.failure = self._work.loaded, Preparation(), ""

    def catch_up(self) -> None:
        self.worker.cancel()
        self._set_failure("")
        if self.is_behind:
            project = self._work.project
            preparing = partial(_prepare, project.log, project.preparation)
            self.worker.run(preparing, partial(self._take, project.preparation), self._set_failure)

    def _take(self, preparation: Preparation, log: EventLog) -> None:
        self.log, self.preparation = log, preparation
        self.replaced.emit()

    def _set_failure(self, failure: InputError | str) -> None:
        if str(failure) != self.failure:
            self.failure = str(failure)
            self.failure_changed.emit()


def _prepare(log: EventLog, preparation: Preparation, job: Job) -> EventLog:
    wait_for_kernels(job)
    prepared = prepare(log, preparation, job)
    _ = prepared.label_counts, prepared.time_range  # cached here, and not on the GUI thread
    return prepared
