"""Events grouped by lane and sorted by time, so that a frame costs the same for any log."""

import math
from dataclasses import dataclass

import numpy as np

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.gui.timeline.viewport import Viewport

_OVERVIEW_COLUMNS = 8192


@dataclass(frozen=True, eq=False)
class LaneIndex:
    """The events of label `l` are `events[starts[l]:starts[l + 1]]`, at those `times`."""

    events: Ints
    times: Longs
    starts: Longs
    first: int
    last: int

    @staticmethod
    def of(log: EventLog, events: Ints) -> "LaneIndex":
        """Slow for a large log: call it in a worker."""
        times = log.times[events]
        if (times[1:] < times[:-1]).any():
            by_time = np.argsort(times)
            events, times = events[by_time], times[by_time]
        # numpy sorts narrow integers by radix, which is many times faster.
        labels = log.labels[events].astype(np.min_scalar_type(len(log.label_names)))
        by_label = np.argsort(labels, kind="stable")
        starts = np.searchsorted(labels[by_label], np.arange(len(log.label_names) + 1))
        first, last = (int(times[0]), int(times[-1])) if len(times) else (0, 0)
        return LaneIndex(events[by_label], times[by_label], starts, first, last)

    @property
    def counts(self) -> Longs:
        return np.diff(self.starts)

    def lane(self, label: int) -> Longs:
        return self.times[self.starts[label] : self.starts[label + 1]]

    def density(self, labels: Ints, viewport: Viewport, columns: int) -> Longs:
        """How many events each of these lanes has in each column of the viewport."""
        edges = viewport.column_edges(columns, self.last)
        before = np.zeros((len(labels), columns + 1), np.int64)
        for row, label in enumerate(labels):
            if len(lane := self.lane(label)):
                before[row] = lane.searchsorted(edges, side="right")
        return np.diff(before)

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


def profile(times: Longs, whole: Viewport) -> Longs:
    """A fine histogram of times in any order, from which the overview is drawn."""
    columns = (whole.shares(times) * _OVERVIEW_COLUMNS).astype(np.int64)
    return np.bincount(columns, minlength=_OVERVIEW_COLUMNS)
