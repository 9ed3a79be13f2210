"""The slow steps behind the state, each run by a worker. They import the miner when first called,
so that the window can appear before numba is loaded."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events import preparing
from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.gui.state.kernel_loading import wait_for_kernels
from episode_studio.job import Job
from episode_studio.model.settings import Quality, Search, Shape

if TYPE_CHECKING:
    from episode_studio.mining.queries.rule_exceptions import Exceptions
    from episode_studio.mining.result import Result
    from episode_studio.model.pattern import Pattern, Rule


def _no_nodes() -> Ints:
    return np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Filtered:
    """A result with the nodes that pass a quality, and those of them that fit a shape."""

    result: Result | None = None
    quality: Quality | None = None
    passing: Ints = field(default_factory=_no_nodes)
    shown: Ints = field(default_factory=_no_nodes)
    error: str = ""


def prepare(log: EventLog, preparation: Preparation, job: Job) -> EventLog:
    prepared = preparing.prepare(log, preparation, job)
    _ = prepared.label_counts, prepared.time_range  # cached here, and not on the GUI thread
    return prepared


def mine(log: EventLog, search: Search, significant: bool, job: Job) -> Result:
    wait_for_kernels(job)
    from episode_studio.mining import mine

    return mine.mine(log, search, job, significant=significant)


def add_chance(result: Result, job: Job) -> Result:
    from episode_studio.mining.chance import significance as chance

    return chance.add_chance(result, job)


def usable(quality: Quality, result: Result | None) -> Quality:
    """The quality without the conditions that do not exist for this kind of result."""
    if result is None:
        return quality
    return replace(
        quality,
        min_conf=quality.min_conf if result.has_rules else None,
        min_coh=quality.min_coh if "coh" in result.columns else None,
        min_conf_b=quality.min_conf_b if "conf_b" in result.columns else None,
        significant=quality.significant and result.search.kind == "serial",
        closed=quality.closed and result.search.kind == "sequences",
    )


def filter_result(
    result: Result, quality: Quality, shape: Shape, earlier: Filtered, job: Job
) -> Filtered:
    from episode_studio.mining.filters.quality import by_strength, narrow, select

    if quality.significant and "p" not in result.columns:
        return Filtered(result, quality, error="Chance has not been worked out yet.")
    try:
        is_known = earlier.result is result and earlier.quality == quality and not earlier.error
        passing = earlier.passing if is_known else by_strength(result, select(result, quality, job))
        return Filtered(result, quality, passing, narrow(result, passing, shape))
    except InputError as error:
        return Filtered(result, quality, error=str(error))


def locate(
    result: Result, patterns: tuple[Pattern, ...], rule: Rule | None, job: Job
) -> tuple[tuple[Ints, ...], Exceptions | None]:
    from episode_studio.mining.queries.occurrences import find_occurrences

    occurrences = tuple(find_occurrences(result, pattern, job) for pattern in patterns)
    if rule is None:
        return occurrences, None
    from episode_studio.mining.queries.rule_exceptions import find_exceptions

    return occurrences, find_exceptions(result, rule, job)
