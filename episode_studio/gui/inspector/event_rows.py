"""Occurrences as rows of text, read only as they are asked for."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.saving.tables import write_csv

_MOST_COPIED = 200_000


@dataclass(frozen=True, eq=False)
class EventRows:
    """Rows of text that stand for occurrences."""

    headers: list[str]
    length: int
    read: Callable[[Longs], list[tuple[str | None, ...]]]
    occurrence_at: Callable[[int], int]
    rows_of: Callable[[int], range]  # an occurrence

    def clipboard_text(self, job: Job) -> str:
        if self.length > _MOST_COPIED:
            raise InputError(f"{self.length:,} rows are too many to copy. Export them to a file.")
        cells = [tuple(self.headers), *self.read(np.arange(self.length))]
        # The headings go in as a row, since the file may have columns of the same names.
        text, schema = io.BytesIO(), {str(n): pl.String for n in range(len(self.headers))}
        write_csv(text, iter([pl.DataFrame(cells, schema, orient="row")]), "\t")
        return text.getvalue().decode().partition("\n")[2]


NO_ROWS = EventRows([], 0, lambda _: [], int, range)


def event_rows(log: EventLog, occurrences: Occurrences) -> EventRows:
    """A row for each event, with all the columns of its source row."""
    starts = occurrences.starts
    own = ["#", "Case", "Event", "Gap", "Time", "File", "Row"]
    omitted = ["Case"] * (log.case_count == 1) + ["File"] * (len(log.source.files) == 1)
    headers = [name for name in own if name not in omitted]

    def read(rows: Longs) -> list[tuple[str | None, ...]]:
        numbers = starts.searchsorted(rows, side="right") - 1
        events, steps = occurrences.events[rows], rows - starts[numbers]
        gaps = log.times[events] - log.times[occurrences.events[rows - 1]]
        firsts = [f"{n + 1:,}" * (not step) for n, step in zip(numbers, steps, strict=True)]
        waits = [
            "+" * (gap >= 0) + log.clock.duration_text(gap) if step else ""
            for gap, step in zip(gaps.tolist(), steps, strict=True)
        ]
        about = log.describe(events).rename(str.capitalize)
        about = about.with_columns(pl.Series("#", firsts), pl.Series("Gap", waits))
        left = about.select(pl.col(headers).cast(pl.String)).rows()
        right = log.source.cells(log.rows[events]).rows()
        return [a + b for a, b in zip(left, right, strict=True)]

    def occurrence_at(row: int) -> int:
        return int(starts.searchsorted(row, side="right")) - 1

    def rows_of(occurrence: int) -> range:
        return range(starts[occurrence], starts[occurrence + 1])

    every = headers + log.source.column_names
    return EventRows(every, len(occurrences.events), read, occurrence_at, rows_of)


def case_rows(log: EventLog, occurrences: Occurrences) -> EventRows:
    """A row for each case that holds an occurrence. Slow for many: call it in a worker."""
    begins = occurrences.firsts
    cases, firsts, places, counts = np.unique_all(log.cases_of(begins))

    def read(rows: Longs) -> list[tuple[str | None, ...]]:
        about = log.describe(begins[firsts[rows]])
        sizes = log.case_starts[cases[rows] + 1] - log.case_starts[cases[rows]]
        found, events = ([f"{n:,}" for n in each.tolist()] for each in (counts[rows], sizes))
        return list(zip(about["case"], found, about["time"], events, strict=True))

    def rows_of(occurrence: int) -> range:
        return range(places[occurrence], places[occurrence] + 1)

    headers = [f"{len(cases):,} of {log.case_count:,} cases", "Count", "First at", "Events"]
    return EventRows(headers, len(cases), read, lambda row: int(firsts[row]), rows_of)
