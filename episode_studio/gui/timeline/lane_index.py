"""Events grouped by lane and sorted by time, so that a frame costs the same for any log."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.events.threads import in_threads
from episode_studio.gui.timeline.extent import Extent
from episode_studio.gui.timeline.viewport import Viewport

_OVERVIEW_COLUMNS = 8192
_CACHED_EVENTS = 100_000  # so many fit the processor's cache


@dataclass(frozen=True, eq=False)
class LaneIndex:
    """The events of label `l` are `events[starts[l]:starts[l + 1]]`, at those `times`."""

    events: Ints
    times: Longs
    starts: Longs
    first: int
    last: int  # the latest time or end
    reach: Longs | None = None  # if events last: the latest end in the lane so far
    longest: Ints | None = None  # and the place in these arrays of the event that has it

    @staticmethod
    def of(log: EventLog, chosen: Ints | slice) -> "LaneIndex":
        """Slow for a large log: call it in a worker. A slice saves copying its events."""
        events, times = chosen, log.times[chosen]
        if isinstance(events, slice):
            events = np.arange(events.start, events.stop, dtype=np.int32)
        # numpy sorts narrow integers by radix, which is many times faster.
        labels = log.labels[chosen].astype(np.min_scalar_type(len(log.label_names)))
        if (times[1:] < times[:-1]).any():
            events, times, labels = _in_order(np.argsort(times), events, times, labels)
        by_label = np.argsort(labels, kind="stable")
        edges = np.arange(len(log.label_names) + 1, dtype=labels.dtype)
        starts = labels.searchsorted(edges, sorter=by_label)
        first, last = (int(times[0]), int(times[-1])) if len(times) else (0, 0)
        events, times = _in_order(by_label, events, times)
        if log.ends is None:
            return LaneIndex(events, times, starts, first, last)
        ends = log.ends[events]
        last, longest = int(ends.max(initial=last)), longest_so_far(ends, starts)
        return LaneIndex(events, times, starts, first, last, ends[longest], longest)

    @property
    def counts(self) -> Longs:
        return np.diff(self.starts)

    def lane(self, label: int) -> Longs:
        return self.times[self.starts[label] : self.starts[label + 1]]

    def before(self, label: int, edges: Longs) -> Longs:
        """For each edge, the place in these arrays of the lane's first event after it."""
        places: Longs = self.starts[label] + self.lane(label).searchsorted(edges, side="right")
        return places

    def lasting(self, label: int, before: Longs, edges: Longs) -> Ints | None:
        """By column, the place of an event that began left of it and lasts beyond it, or -1."""
        if self.reach is None or self.longest is None or not len(self.lane(label)):
            return None
        latest = before[:-1] - 1
        lasts = (latest >= self.starts[label]) & (self.reach[latest] > edges[1:])
        return np.where(lasts, self.longest[latest], -1)

    def lasting_at(self, label: int, tick: int) -> Ints:
        """An event of the lane that lasts through this tick, if any does."""
        edges = np.full(2, min(max(tick, -1), self.last))
        places = self.lasting(label, self.before(label, edges), edges)
        return self.events[:0] if places is None else self.events[places[places >= 0]]

    def nearest(self, label: int, viewport: Viewport, share: float, reach: float) -> Ints:
        """The lane's events at the time nearest to `share`, if that is within `reach` of it."""
        lane = self.lane(label)
        after = int(lane.searchsorted(min(max(math.ceil(viewport.at(share)), 0), self.last)))
        neighbours = lane[max(after - 1, 0) : after + 1]
        distances = np.abs(viewport.shares(neighbours) - share)
        if not (distances <= reach).any():
            return self.events[:0]
        return self.at(label, neighbours[distances.argmin()])

    def at(self, label: int, tick: int) -> Ints:
        lane, events = self.lane(label), self.events[self.starts[label] :]
        return events[lane.searchsorted(tick) : lane.searchsorted(tick, side="right")]


def _in_order(order: Longs, *arrays: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return in_threads(lambda array: array.take(order), arrays)


def longest_so_far(ends: Longs, starts: Longs) -> Ints:
    """For each place, the one that ends last from the start of its part up to it."""
    parts = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
    table = pl.DataFrame({"end": ends, "part": parts}).with_columns(pl.col("part").set_sorted())
    is_record = table.select(pl.col("end") == pl.col("end").cum_max().over("part")).to_series()
    return np.maximum.accumulate(np.arange(len(ends), dtype=np.int32) * is_record.to_numpy())


def profiles(times: Longs, extent: Extent) -> dict[Viewport, Longs]:
    """Fine histograms of times in any order, from which the overview is drawn."""
    return {viewport: _profile(times, viewport) for viewport in {extent.whole, extent.bulk}}


def _profile(times: Longs, viewport: Viewport) -> Longs:
    counts = np.zeros(_OVERVIEW_COLUMNS + 2, np.int64)  # the outer two take what lies beyond
    for piece in np.array_split(times, len(times) // _CACHED_EVENTS + 1):
        columns = np.clip(viewport.shares(piece) * _OVERVIEW_COLUMNS + 1, 0, len(counts) - 1)
        counts += np.bincount(columns.astype(np.int64), minlength=len(counts))
    return counts[1:-1]
