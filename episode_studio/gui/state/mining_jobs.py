"""The slow steps behind `Episodes`, each run by a worker. They import the miner when first called,
so that the window can appear before numba is loaded."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.gui.state.kernel_loading import wait_for_kernels
from episode_studio.gui.state.listed import Listed, as_listed_in, order_of
from episode_studio.job import Job
from episode_studio.model.kinds import why_not
from episode_studio.model.settings import Search, Shape
from episode_studio.run.project import Project

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

_LONGEST_WAIT_SECONDS = 0.4
_INSTANT_CHANCE = 3_000_000  # events times patterns


@dataclass(frozen=True, eq=False)
class Filtered:
    """A result, and what a project's filters leave of it."""

    result: Result | None = None
    project: Project | None = None
    listed: Listed | None = None
    shown: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    passing: int = 0
    error: str = ""
    why_empty: str = ""

    def lists_the_same(self, result: Result, project: Project) -> bool:
        """Whether this result and project would give the same rows, in whatever order."""
        known = self.project
        return result is self.result and known is not None and _filters(known) == _filters(project)

    def holds_for(self, result: Result, project: Project) -> bool:
        order = self.project and order_of(self.project, "episodes")
        return self.lists_the_same(result, project) and order == order_of(project, "episodes")


def _filters(project: Project) -> tuple[object, ...]:
    stars = project.marks.stars if project.listing("episodes").starred else None
    return project.quality, project.shape, stars


def mine(project: Project, log: EventLog, may_begin: threading.Event, job: Job) -> Result:
    """Unless it takes no time to speak of, chance is left for later, with the patterns on show."""
    wait_for_kernels(job)
    is_giving_way = not may_begin.is_set()
    may_begin.wait(_LONGEST_WAIT_SECONDS)
    from episode_studio.mining import mine
    from episode_studio.run.settings import in_force

    used = in_force(project)
    search = replace(used.search, chance=False)
    mining = partial(mine.mine, log, job=job, significant=used.quality.significant)
    is_short = not (search.min_fr or search.min_sup)  # as a suggested search is
    result = _sparing_a_core(mining, search) if is_giving_way and is_short else mining(search)
    is_instant = len(log) * len(result) < _INSTANT_CHANCE and is_chance_quick(result)
    return add_chance(result, Job()) if is_instant and lacks_chance(result) else result


def _sparing_a_core(mining: Callable[[Search], Result], search: Search) -> Result:
    """Later work on the result has all the threads again."""
    from episode_studio.mining.resolved_search import usable_cores

    threads = search.threads or usable_cores()
    result = mining(replace(search, threads=max(threads - 1, 1)))
    used = replace(result.search, threads=search.threads)
    resolved = replace(result.indexed.resolved, search=used, threads=threads)
    return replace(result, search=used, indexed=result.indexed.with_thresholds(resolved))


def lacks_chance(result: Result) -> bool:
    """Whether the result could be compared with chance, and has not been."""
    return not ("p" in result.columns or why_not(result.search, "chance"))


def needs_chance(project: Project) -> bool:
    """Quick, once there is a result."""
    from episode_studio.run.settings import in_force

    try:
        return in_force(project).search.chance
    except InputError:  # a condition that cannot be read; `filtered` says so
        return False


def is_chance_quick(result: Result) -> bool:
    from episode_studio.run import running

    return running.is_chance_quick(result)


def add_chance(result: Result, job: Job) -> Result:
    from episode_studio.mining.chance import significance

    return significance.add_chance(result, job)


def filtered(result: Result, project: Project, earlier: Filtered, job: Job) -> Filtered:
    from episode_studio.analyses.episodes import Episodes
    from episode_studio.mining.filters.quality import selected
    from episode_studio.mining.queries.empty_lists import why_no_patterns
    from episode_studio.run.running import run
    from episode_studio.run.settings import in_force

    try:
        used = in_force(replace(project, rules=False))
        if earlier.listed is not None and earlier.lists_the_same(result, project):
            found = as_listed_in(project, earlier.listed.run)
        else:
            found = run(project, "episodes", result.log, job, result=result)
        if isinstance(found.findings, Episodes):
            shown = found.findings.nodes[found.rows]
        else:
            nodes = (result.find(p) for p in map(found.findings.pattern, found.rows) if p)
            shown = np.array([node for node in nodes if node is not None], np.int32)
        earlier_quality = earlier.listed and earlier.project and earlier.project.quality
        if isinstance(found.findings, Episodes) and used.shape == Shape():
            passing = len(shown)
        elif earlier.result is result and earlier_quality == used.quality:
            passing = earlier.passing
        else:
            passing = int(selected(result, used.quality, job).sum())
        why = "" if len(found) else why_no_patterns(result, used.quality, used.shape, job)
    except InputError as error:
        return Filtered(result, project, error=str(error))
    return Filtered(result, project, Listed.of(found), shown, passing, why_empty=why)
