"""Counting one episode, frequent or not."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from episode_studio.api.frames import with_source_columns
from episode_studio.api.keywords import Gap, Source, given, public
from episode_studio.api.logs import Log, as_log
from episode_studio.api.patterns import PatternLike, as_pattern
from episode_studio.api.progress import with_progress
from episode_studio.api.terminal import printable_lines
from episode_studio.events.arrays import Ints
from episode_studio.events.occurrences import Occurrences, occurrence_table
from episode_studio.job import Job
from episode_studio.mining.queries import occurrences as queries
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.mining.suggestion.suggest import suggest_k
from episode_studio.model.catalogue import COUNTING, PARALLEL
from episode_studio.model.pattern import Pattern, unknown_label
from episode_studio.model.settings import CountingName, Search

_NAMED = 10  # absent labels


@dataclass(frozen=True, eq=False, repr=False)
class Count:
    """The occurrences of one episode."""

    pattern: Pattern
    log: Log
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
        rows: list[list[int]] = (self.log.events.rows[self.events] + 1).tolist()
        return rows

    @property
    def table(self) -> pl.DataFrame:
        """The occurrences as they are exported."""
        found, title = Occurrences.of_rows(self.events), pl.Series([str(self.pattern)])
        return occurrence_table(self.log.events, [found], title)

    def to_frame(self) -> pl.DataFrame:
        """A row for each event of each occurrence, with its case, time, file and row."""
        log = self.log
        return with_source_columns(self.table, log.project, log.events, self.events.ravel())


@public(COUNTING, PARALLEL)
def count(
    log: Log | Source,
    episode: PatternLike,
    k: Gap | None = None,
    *,
    parallel: bool = False,
    counting: CountingName | None = None,
    min_gap: Gap | None = None,
    max_span: Gap | None = None,
) -> Count:
    """Count an episode, frequent or not. A label that the log lacks gives 0, and a notice.

    Args:
        log: A log, or anything that `load` takes.
        episode: A list of labels or of steps, or a text such as "{A, B} -> C".
    """
    keywords = given(locals())
    log = as_log(log)
    events = log.events
    blank = Search("parallel" if PARALLEL.take(keywords).parallel else "serial")
    asked = COUNTING.take(keywords, blank)
    resolve_search(events, asked)  # bad settings are refused even if there is nothing to count
    pattern = as_pattern(episode, asked.kind, events, strict=False)
    absent = [name for name in dict.fromkeys(pattern.labels) if events.label_index(name) is None]
    if absent:
        notices = tuple(str(unknown_label(name, events.label_names)) for name in absent[:_NAMED])
        return Count(pattern, log, np.empty((0, len(pattern)), np.int32), notices)

    def work(job: Job) -> Count:
        search, reason = suggest_k(events, asked, job)
        found = queries.count(events, search, pattern, job)
        return Count(pattern, log, found, (reason,) if reason else ())

    return with_progress(work)
