"""Where a rule raises its alerts."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.mining.chance.rhythms import Rhythms

Steps = tuple[tuple[int, ...], ...]  # of label numbers


class AlertRule(NamedTuple):
    """Steps that follow each other, all within so many ticks. A step's labels have no order."""

    steps: Steps
    within: int

    @property
    def size(self) -> int:
        return sum(map(len, self.steps))


class Matches(NamedTuple):
    """For each case and time at which an occurrence ends, the shortest that does."""

    events: Longs  # [occurrence, label of the steps]
    alerts: Longs  # the last event of each
    spans: Longs

    def within(self, ticks: int) -> "Matches":
        kept = np.flatnonzero(self.spans <= ticks)
        return Matches(self.events[kept], self.alerts[kept], self.spans[kept])


class Matcher:
    def __init__(self, log: EventLog) -> None:
        self.log = log
        self.cases = log.event_cases()
        self.by_label = Rhythms(log).by_label.astype(np.int64)
        is_new = np.append(True, log.times[1:] != log.times[:-1])
        is_new[log.case_starts[:-1]] = True
        # A moment is the events of one case and time.
        self.moments: Ints = np.cumsum(is_new, dtype=np.int32) - 1
        self.moment_starts = np.append(np.flatnonzero(is_new), len(log))

    @cached_property
    def _label_starts(self) -> Longs:
        return np.append(0, np.cumsum(self.log.label_counts))

    def events_of(self, label: int) -> Longs:
        return self.by_label[self._label_starts[label] : self._label_starts[label + 1]]

    def moment_ends(self, events: Longs) -> Longs:
        return self.moment_starts[self.moments[events] + 1]

    def match(self, steps: Steps) -> Matches:
        """Going back from each end, the latest event that fits leaves most room for the rest."""
        log = self.log
        if not all(log.label_counts[label] for step in steps for label in step):
            nothing = np.empty(0, np.int64)
            return Matches(np.empty((0, sum(map(len, steps))), np.int64), nothing, nothing)
        ends = np.sort(
            np.concatenate([self.events_of(label) for label in steps[-1]]), kind="stable"
        )
        alerts = ends[np.diff(self.moments[ends], append=-1) != 0]
        bounds, found = alerts + 1, np.ones(len(alerts), np.bool_)
        columns: list[Longs] = []
        for step in reversed(steps):
            earliest, taken = alerts, Counter[int]()
            for label in reversed(step):
                taken[label] += 1
                events = self.events_of(label)
                places = events.searchsorted(bounds) - taken[label]
                found &= places >= 0
                columns.append(events[np.maximum(places, 0)])
                earliest = np.minimum(earliest, columns[-1])
            by_time = log.ties == "simultaneous"
            bounds = self.moment_starts[self.moments[earliest]] if by_time else earliest
        kept = np.flatnonzero(found & (self.cases[earliest] == self.cases[alerts]))
        spans = log.times[alerts[kept]] - log.times[earliest[kept]]
        return Matches(np.stack(columns[::-1], axis=1)[kept], alerts[kept], spans)
