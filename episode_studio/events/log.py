"""The log: events as arrays, in the order that every count is defined on."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Ints, Longs, counts_of
from episode_studio.events.clock import Clock
from episode_studio.events.source import Source

Ties = Literal["simultaneous", "row-order"]


@dataclass(frozen=True, eq=False, repr=False)
class EventLog:
    """Events ordered by case, time, then label (or row, if `ties` is "row-order").

    An event is known everywhere by its position in these arrays. Names are sorted by code
    point, and each name has at least one event.
    """

    times: Longs  # ticks of `clock`, never negative
    labels: Ints  # indexes into `label_names`
    rows: Ints  # row numbers in `source`
    case_starts: Longs  # case c holds the events case_starts[c]:case_starts[c + 1]
    label_names: tuple[str, ...]
    case_names: pl.Series  # one empty name if the file names no cases
    clock: Clock
    ties: Ties
    source: Source
    # Each event's last tick, if any event lasts. One without a length ends at its own time.
    ends: Longs | None = None
    empty_cases: int = 0  # cases that the file lists with no events

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return (
            f"<EventLog: {len(self):,} events, {len(self.label_names):,} types, "
            f"{self.case_count:,} cases>"
        )

    @property
    def case_count(self) -> int:
        return len(self.case_names)

    @property
    def all_case_count(self) -> int:
        """With the empty cases: the whole that a share of the cases is taken of."""
        return self.case_count + self.empty_cases

    @cached_property
    def time_range(self) -> tuple[int, int]:
        """The first and the last tick."""
        return (int(self.times.min()), int(self.times.max())) if len(self) else (0, 0)

    @cached_property
    def label_counts(self) -> Longs:
        return counts_of(self.labels, len(self.label_names))

    @cached_property
    def labels_by_count(self) -> Ints:
        """The commonest label first; equal counts keep the order of their names."""
        return np.argsort(-self.label_counts, kind="stable").astype(np.int32)

    @cached_property
    def label_ranks(self) -> Ints:
        """By label, its place in `labels_by_count`."""
        return np.argsort(self.labels_by_count).astype(np.int32)

    def label_index(self, name: str) -> int | None:
        index = bisect_left(self.label_names, name)
        return index if self.label_names[index : index + 1] == (name,) else None

    def cases_of(self, events: Ints | Longs) -> Longs:
        return np.searchsorted(self.case_starts, events, side="right") - 1

    def event_cases(self) -> Ints:
        """The case of every event."""
        return np.repeat(np.arange(self.case_count, dtype=np.int32), np.diff(self.case_starts))

    def subset(self, wanted: Bools) -> "EventLog":
        """The wanted events under the same label numbers, so that a result can be recounted.

        Unlike in any other log, a label may have no event. Cases that are emptied go.
        """
        starts = np.searchsorted(np.flatnonzero(wanted), self.case_starts)
        return replace(
            self,
            times=self.times[wanted],
            labels=self.labels[wanted],
            rows=self.rows[wanted],
            case_starts=starts[np.diff(starts, prepend=-1) > 0],
            case_names=self.case_names.filter(np.diff(starts) > 0),
            ends=None if self.ends is None else self.ends[wanted],
            empty_cases=0,
        )

    def keep(self, wanted: Bools) -> "EventLog":
        """The log of the wanted events alone. Labels that are left are numbered anew."""
        kept = self.subset(wanted)
        label_is_left = kept.label_counts > 0
        return replace(
            kept,
            labels=(np.cumsum(label_is_left, dtype=np.int32) - 1)[kept.labels],
            label_names=tuple(self.label_names[index] for index in np.flatnonzero(label_is_left)),
        )

    def describe(self, events: Ints | Longs) -> pl.DataFrame:
        """A row for each event: `event`, `case`, `time` as it was written, `file` and `row`."""
        rows = self.rows[events]
        files, within = self.source.locate(rows)
        times = self.source.written_times(rows)
        if times.has_nulls():
            times = times.fill_null(self.clock.time_texts(self.times[events]))
        file_names = pl.Series([file.name for file in self.source.files], dtype=pl.String)
        return pl.DataFrame(
            {
                "event": pl.Series(self.label_names, dtype=pl.String).gather(self.labels[events]),
                "case": self.case_names.gather(self.cases_of(events)),
                "time": times,
                "file": file_names.gather(files),
                "row": within + 1,
            }
        )
