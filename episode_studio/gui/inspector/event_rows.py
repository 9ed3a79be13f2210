"""Occurrences as rows of text, read only as they are asked for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog


@dataclass(frozen=True, eq=False)
class Listing:
    """Rows of text that stand for occurrences."""

    headers: list[str]
    length: int
    read: Callable[[Longs], list[tuple[str | None, ...]]]
    occurrence_at: Callable[[int], int]
    row_of: Callable[[int], int]
    stripe: int = 1  # rows that belong together


NO_LISTING = Listing([], 0, lambda _: [], int, int)


def event_listing(log: EventLog, occurrences: Ints) -> Listing:
    """A row for each event, with all the columns of its source row."""
    size = occurrences.shape[1]
    own = ["#", "Case", "Event", "Gap", "Time", "File", "Row"]
    omitted = ["Case"] * (log.case_count == 1) + ["File"] * (len(log.source.files) == 1)
    headers = [name for name in own if name not in omitted]

    def read(rows: Longs) -> list[tuple[str | None, ...]]:
        numbers, steps = np.divmod(rows, size)
        events = occurrences[numbers, steps]
        gaps = log.times[events] - log.times[occurrences[numbers, steps - 1]]
        about = log.describe(events).rename(str.capitalize)
        about = about.with_columns(
            pl.Series("#", [f"{n + 1:,}" * (not s) for n, s in zip(numbers, steps, strict=True)]),
            pl.Series(
                "Gap",
                [
                    f"+{log.clock.duration_text(gap)}" if step else ""
                    for gap, step in zip(gaps.tolist(), steps, strict=True)
                ],
            ),
        )
        left = about.select(pl.col(headers).cast(pl.String)).rows()
        right = log.source.cells(log.rows[events]).rows()
        return [a + b for a, b in zip(left, right, strict=True)]

    every = headers + log.source.column_names
    return Listing(every, occurrences.size, read, lambda row: row // size, size.__mul__, size)


def case_listing(log: EventLog, occurrences: Ints) -> Listing:
    """A row for each case that holds an occurrence. Slow for many: call it in a worker."""
    cases, firsts, counts = np.unique(
        log.cases_of(occurrences[:, 0]), return_index=True, return_counts=True
    )

    def read(rows: Longs) -> list[tuple[str | None, ...]]:
        about = log.describe(occurrences[firsts[rows], 0])
        sizes = log.case_starts[cases[rows] + 1] - log.case_starts[cases[rows]]
        found, events = ([f"{n:,}" for n in each.tolist()] for each in (counts[rows], sizes))
        return list(zip(about["case"], found, about["time"], events, strict=True))

    def row_of(occurrence: int) -> int:
        return int(firsts.searchsorted(occurrence, side="right")) - 1

    headers = [f"{len(cases):,} of {log.case_count:,} cases", "Count", "First at", "Events"]
    return Listing(headers, len(cases), read, lambda row: int(firsts[row]), row_of)
