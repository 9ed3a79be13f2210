"""One analysis of the open log: its latest rows, and whether they still hold."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from episode_studio.analyses import ANALYSES, MINED
from episode_studio.drawing.titles import fitted
from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.gui.state.episodes import Episodes
from episode_studio.gui.state.kernel_loading import wait_for_kernels
from episode_studio.gui.state.listed import Listed, as_listed_in, order_of
from episode_studio.gui.state.prepared import Prepared
from episode_studio.gui.state.work import Work
from episode_studio.gui.worker import Worker, hold_new_jobs
from episode_studio.job import Job
from episode_studio.run.project import Project

if TYPE_CHECKING:
    from episode_studio.run.running import Run

Key = tuple[object, ...]

_LARGE_LOG, _FIRST_EVENTS, _FIRST_ROWS = 100_000, 15_000, 5


class AnalysisState(QObject):
    """It runs only when `update` is called, as a tab on show does."""

    changed = Signal()  # listed, failure, or whether it is working

    def __init__(
        self, name: str, work: Work, prepared: Prepared, episodes: Episodes, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.name, self._work, self._prepared, self._episodes = name, work, prepared, episodes
        self.worker, self._looker = Worker(self), Worker(self)
        self.worker.busy_changed.connect(self._looker.cancel)
        if name == "summary":
            self.worker.busy_changed.connect(episodes.give_way)
        self.listed: Listed | None = None  # always of the prepared log, but see `is_current`
        self.failure = ""
        self.first_look = ""  # what a part of a large log gives, until the whole is done
        self._asked: tuple[Key, Key] | None = None  # what was last run, or is running
        self._found_for: Key | None = None

    @property
    def is_current(self) -> bool:
        """Whether `listed` is what the present settings give."""
        return self.listed is not None and self._found_for == self._inputs()

    @property
    def is_waiting(self) -> bool:
        """For the log to be prepared, or for the mining whose settings it shares."""
        if self._prepared.log is None or self._prepared.worker.busy:
            return True
        return self._shares and self._episodes.result is None

    def update(self, *, again: bool = False) -> None:
        """Run or sort, unless that has been tried with these settings and not `again`."""
        if self.is_waiting:
            return
        self._work.look_at(self.name, "strength" if self.name in MINED else None)
        asked = self._inputs(), order_of(self._work.project, self.name)
        if again or asked != self._asked:
            self._asked, self.failure, self.first_look = asked, "", ""
            log, make, take = self._prepared.log, self.run_maker(), partial(self._take, asked[0])
            self.worker.run(lambda job: Listed.of(make(job)), take, self._fail)
            if self.name == "summary" and self.listed is None and log and len(log) > _LARGE_LOG:
                self._looker.run(partial(_first_look, log), self._take_first_look, self._fail)
            self.changed.emit()

    def stop(self) -> None:
        self.worker.cancel()
        self.changed.emit()

    def forget(self) -> None:
        """Without a signal, as the log has been replaced."""
        self.worker.cancel()
        self.listed, self._asked, self._found_for = None, None, None
        self.failure = self.first_look = ""

    def run_maker(self) -> Callable[[Job], Run]:
        """For a worker: the run under the present settings, not done again if it is at hand."""
        project, log, result = self.project, self._prepared.log, self._episodes.result
        known = self.listed.run if self.listed is not None and self.is_current else None
        assert log is not None

        def make(job: Job) -> Run:
            wait_for_kernels(job)
            from episode_studio.run.running import run

            if known is None:
                return run(project, self.name, log, job, result=result if self._shares else None)
            return as_listed_in(project, known)

        return make

    @property
    def project(self) -> Project:
        if self._shares:
            return self._episodes.project
        return replace(self._work.project, preparation=self._prepared.preparation)

    @property
    def _shares(self) -> bool:
        return bool(ANALYSES[self.name].analysis.shares)

    def _inputs(self) -> Key:
        project = self.project
        homes = {type(each): each for each in (project.search, project.quality, project.shape)}
        shares = ANALYSES[self.name].analysis.shares
        shared = [group.changed(homes[group.owner]) for group in shares if group.owner in homes]
        stars = project.marks.stars if project.listing(self.name).starred else None
        kind = self._shares and project.search.kind
        result = self._episodes.result if self.name in MINED else None
        return project.parameters(self.name), shared, kind, result, stars

    def _take_first_look(self, first_look: str) -> None:
        self._episodes.give_way(False)
        self.first_look = first_look
        self.changed.emit()

    def _take(self, inputs: Key, listed: Listed) -> None:
        hold_new_jobs()
        self.listed, self._found_for = listed, inputs
        self.changed.emit()

    def _fail(self, error: InputError) -> None:
        self.listed, self.failure = None, str(error)
        self.changed.emit()


def _first_look(log: EventLog, job: Job) -> str:
    """The summary of the beginning of a log, in a few lines."""
    wait_for_kernels(job)
    from episode_studio.run.running import run

    part = log.keep(np.arange(len(log)) < _FIRST_EVENTS)
    found = run(Project(part), "summary", part, job.part("Taking a first look", 0, 1))
    titles = found.findings.titles(found.rows[:_FIRST_ROWS])
    scope = f"So far, in {len(part):,} of the {len(log):,} events:"
    return "\n".join([scope, found.headline(), *(fitted(title, 160) for title in titles)])
