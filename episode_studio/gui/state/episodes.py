"""The mining of the prepared log, and the patterns that the filters leave of it."""

from __future__ import annotations

import threading
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints
from episode_studio.gui.state import mining_jobs
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.state.mining_jobs import Filtered
from episode_studio.gui.state.prepared import Prepared
from episode_studio.gui.state.work import Work
from episode_studio.gui.worker import Worker
from episode_studio.model.settings import Search
from episode_studio.run.project import Project

if TYPE_CHECKING:
    from episode_studio.mining.result import Result


class Episodes(QObject):
    """`result` is None or was mined from the prepared log; `shown` are nodes of `result`."""

    replaced = Signal(bool)  # for `State`; whether the counts are new, or only chance was added
    result_changed = Signal()
    shown_changed = Signal()  # listed, shown, passing or error; follows every result_changed
    status_changed = Signal()  # failure, is_stale or is_working

    def __init__(self, work: Work, prepared: Prepared, parent: QObject) -> None:
        super().__init__(parent)
        self._work, self._prepared = work, prepared
        self.miner, self._filter = Worker(self), Worker(self)
        self._may_mine = threading.Event()
        self._may_mine.set()
        self.failure = ""  # why the last mining was refused
        self._filtered = Filtered()
        self._newest: Result | None = None  # becomes `result` once it has been filtered
        self._newest_with = self._mined_with = Search()  # the searches that give these two
        self._suggested: dict[str, Any] = {}  # the fields of the search that the user left open
        work.search_changed.connect(self._follow_search)
        work.quality_changed.connect(self._follow_quality)
        for signal in (work.shape_changed, work.analyses_changed, work.marks_changed):
            signal.connect(self._refilter)
        for worker in (self.miner, prepared.worker):
            worker.busy_changed.connect(self.status_changed)
        prepared.failure_changed.connect(self.status_changed)

    @property
    def result(self) -> Result | None:
        return self._filtered.result

    @property
    def listed(self) -> Listed | None:
        return self._filtered.listed

    @property
    def shown(self) -> Ints:
        """The nodes of the listed patterns, in their order."""
        return self._filtered.shown

    @property
    def passing(self) -> int:
        """How many patterns pass the quality, whatever the table's own filters."""
        return self._filtered.passing

    @property
    def error(self) -> str:
        """Why the filters cannot be applied, if so. Nothing is listed meanwhile."""
        return self._filtered.error

    @property
    def why_empty(self) -> str:
        return self._filtered.why_empty

    @property
    def project(self) -> Project:
        """With the search and the preparation behind `result`, even if they have changed since."""
        search = replace(self._mined_with, chance=self.has_chance)
        return replace(self._work.project, search=search, preparation=self._prepared.preparation)

    @property
    def own_search(self) -> Search:
        """The project's search without what was suggested for this log."""
        left_open: dict[str, Any] = dict.fromkeys(self._suggested)
        return replace(self._work.project.search, **left_open)

    @property
    def is_stale(self) -> bool:
        is_behind = self._work.project.search != self._mined_with or self._prepared.is_behind
        return self.result is not None and is_behind

    @property
    def is_working(self) -> bool:
        """Whether a result is on its way."""
        return self.miner.busy or self._prepared.worker.busy or self._newest is not self.result

    @property
    def has_chance(self) -> bool:
        return self.result is not None and "p" in self.result.columns

    @property
    def lacks_chance(self) -> bool:
        return self._newest is not None and mining_jobs.lacks_chance(self._newest)

    def forget(self, *, is_other_file: bool) -> None:
        """Without a signal, as the log has been replaced."""
        self._filter.cancel()
        self._filtered, self._newest, self.failure = Filtered(), None, ""
        if is_other_file:
            self._suggested = {}

    def mine(self) -> None:
        """Mine in the worker. Whatever the search leaves open is suggested, and filled in."""
        self._set_failure("")
        log, project = self._prepared.log, self._work.project
        self._prepared.catch_up()
        if self._prepared.is_behind:
            self.miner.cancel()  # `State` mines the log once it is prepared
        elif log is not None:
            mining = partial(mining_jobs.mine, project, log, self._may_mine)
            self.miner.run(mining, partial(self._mined, project.search), self._set_failure)

    def give_way(self, is_asked: bool) -> None:
        """For a moment, to what is on screen while the episodes are not."""
        (self._may_mine.clear if is_asked else self._may_mine.set)()

    def suggest(self) -> None:
        """Mine with k and the threshold chosen from the data."""
        self._work.change("search", k=None, min_fr=None, min_sup=None)
        self.mine()

    def mine_afresh(self) -> None:
        """With a new suggestion for min_fr, unless the user chose it."""
        if "min_fr" in self._suggested:
            self._work.fill_in(search=replace(self._work.project.search, min_fr=None))
        self.mine()

    def stop(self) -> None:
        """What the mining has found so far still arrives."""
        self._prepared.worker.cancel()
        self.miner.stop()

    def add_chance(self) -> None:
        """Work out expected, lift and p for the result, if they exist for it and are missing."""
        if self._newest is not None and self.lacks_chance and not self.miner.busy:
            adding = partial(mining_jobs.add_chance, self._newest)
            self.miner.run(adding, self._take, self._set_failure)

    def _mined(self, asked: Search, result: Result) -> None:
        self._newest_with = replace(asked.filled_from(result.search), chance=asked.chance)
        if self._work.project.search == asked:
            self._suggested |= dict(vars(self._newest_with).items() - vars(asked).items())
            self._work.fill_in(search=self._newest_with)
        self._take(result)
        if mining_jobs.is_chance_quick(result) or self._needs_chance():
            self.add_chance()

    def _needs_chance(self) -> bool:
        return mining_jobs.needs_chance(replace(self._work.project, search=self._newest_with))

    def _take(self, result: Result) -> None:
        self._newest = result
        self._refilter()

    def _follow_search(self) -> None:
        self._suggested = dict(self._suggested.items() & vars(self._work.project.search).items())
        self.failure = ""
        self.status_changed.emit()

    def _follow_quality(self) -> None:
        self._refilter()
        if self._newest is not None and self._needs_chance():
            self.add_chance()

    def _set_failure(self, failure: InputError | str) -> None:
        self.failure = str(failure)
        self.status_changed.emit()

    def _refilter(self) -> None:
        if self._newest is not None:
            project = replace(self.project, search=self._newest_with)
            if self._filtered.holds_for(self._newest, project):
                self._filter.cancel()
            else:
                filtering = partial(mining_jobs.filtered, self._newest, project, self._filtered)
                self._filter.run(filtering, self._publish)

    def _publish(self, filtered: Filtered) -> None:
        old, new = self.result, filtered.result
        self._filtered, self._mined_with = filtered, self._newest_with
        if new is old:
            self.shown_changed.emit()
        else:
            self.replaced.emit(old is None or new is None or old.tree is not new.tree)
