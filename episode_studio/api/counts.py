"""Counting one episode, frequent or not."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from episode_studio.api.logs import as_log
from episode_studio.api.patterns import as_pattern
from episode_studio.api.progress import with_progress
from episode_studio.api.terminal import printable_lines
from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.plan import plan_search
from episode_studio.mining.queries import occurrences as counting
from episode_studio.mining.suggestion.suggest import suggest_k
from episode_studio.model.catalogue import COUNTING, PARALLEL
from episode_studio.model.pattern import Pattern, unknown_label
from episode_studio.model.settings import Search
from episode_studio.options import refuse_unknown
from episode_studio.saving.occurrence_table import occurrence_table

_NAMED = 10  # absent labels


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


def count(log: Any, episode: Any, k: Any = None, **keywords: Any) -> Count:
    """Count an episode, frequent or not: a list of labels, or text such as "A -> B".

    `k` is suggested if it is left out. Keywords: `parallel`, `counting`, `min_gap` and `max_span`.
    A label that the log lacks gives 0, and a notice.
    """
    refuse_unknown(keywords, COUNTING, PARALLEL)
    events = as_log(log).events
    blank = Search("parallel" if PARALLEL.take(keywords).parallel else "serial")
    given = COUNTING.take({"k": k, **keywords}, blank)
    plan_search(events, given)  # bad settings are refused even if there is nothing to count
    pattern = as_pattern(episode, given.kind, events, strict=False)
    absent = [name for name in dict.fromkeys(pattern.labels) if events.label_index(name) is None]
    if absent:
        notices = tuple(str(unknown_label(name, events.label_names)) for name in absent[:_NAMED])
        return Count(pattern, events, np.empty((0, len(pattern)), np.int32), notices)

    def work(job: Job) -> Count:
        search, reason = suggest_k(events, given, job)
        found = counting.count(events, search, pattern, job)
        return Count(pattern, events, found, (reason,) if reason else ())

    return with_progress(work)
