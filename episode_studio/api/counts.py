"""Counting one episode, and counting the patterns at each of several k."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from episode_studio.api.logs import as_log
from episode_studio.api.progress import with_progress
from episode_studio.api.runs import as_pattern
from episode_studio.api.terminal import printable_lines
from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining import occurrences as counting
from episode_studio.mining import sweep as sweeping
from episode_studio.mining.mine import mine
from episode_studio.mining.pattern import Pattern
from episode_studio.mining.settings import PAPER_QUALITY, Search
from episode_studio.mining.suggest import suggest, suggest_k
from episode_studio.options.catalogue import COUNTING, SWEEP_SEARCH, THRESHOLDS
from episode_studio.options.group import listed, refuse_unknown
from episode_studio.saving.occurrence_table import occurrence_table


@dataclass(frozen=True, eq=False, repr=False)
class Count:
    """The occurrences of one episode."""

    pattern: Pattern
    log: EventLog
    events: Ints  # [occurrence, step]: positions in the log
    notices: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.events)

    def __repr__(self) -> str:
        return printable_lines(f"<Count: {self.pattern}, fr = {self.fr:,}>", *self.notices)

    @property
    def fr(self) -> int:
        return len(self)

    @property
    def occurrences(self) -> list[list[int]]:
        """For each occurrence, the numbers of its data rows, from 1 and on through the files."""
        rows: list[list[int]] = (self.log.rows[self.events] + 1).tolist()
        return rows

    def to_frame(self) -> pl.DataFrame:
        """A row for each event of each occurrence, with its case, time, file and row."""
        return occurrence_table(self.log, [self.events], pl.Series([str(self.pattern)]))


def count(log: Any, episode: Any, *, parallel: bool = False, **keywords: Any) -> Count:
    """Count an episode, frequent or not: a list of labels, or text such as "A -> B".

    Keywords: `k` (suggested if left out), `counting`, `min_gap` and `max_span`.
    """
    refuse_unknown(keywords, COUNTING)
    events = as_log(log).events
    given = COUNTING.take(keywords, Search("parallel" if parallel else "serial"))
    pattern = as_pattern(episode, given.kind, events)

    def work(job: Job) -> Count:
        search, reason = suggest_k(events, given, job)
        found = counting.count(events, search, pattern, job)
        return Count(pattern, events, found, (reason,) if reason else ())

    return with_progress(work)


def sweep(log: Any, k: Any = None, **keywords: Any) -> pl.DataFrame:
    """Mine at each gap in the list `k`: a row each, with the numbers of episodes and patterns.

    Keywords are those of `mine` that steer the search, and `min_conf`, `min_coh` and
    `min_conf_b`, which default to the paper's 0.8, 0.8 and 0.5.
    """
    return sweep_with_notices(log, k, keywords)[0]


def sweep_with_notices(
    log: Any, k: Any, keywords: dict[str, Any]
) -> tuple[pl.DataFrame, list[str]]:
    refuse_unknown(keywords, SWEEP_SEARCH, THRESHOLDS)
    events = as_log(log).events
    given = SWEEP_SEARCH.take(keywords)
    thresholds = {name: value for name, value in keywords.items() if value is not None}
    quality = THRESHOLDS.take(thresholds, PAPER_QUALITY)
    gaps = [] if k is None else [str(COUNTING.take({"k": each}).k) for each in listed(k)]

    def work(job: Job) -> tuple[pl.DataFrame, list[str]]:
        search, notices = replace(given, k=gaps[len(gaps) // 2] if gaps else None), []
        if search.k is None or search.min_fr is None:
            suggestion = suggest(events, search, job)
            search, notices = suggestion.search, [suggestion.reason] if suggestion.reason else []
        ks = gaps or sweeping.usual_ks(mine(events, replace(search, max_size=1), job))
        return sweeping.sweep(events, search, ks, quality, job), notices

    return with_progress(work)
