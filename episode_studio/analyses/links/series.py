"""The log on a single time axis, with each label's times side by side."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.chance.rhythms import Rhythms

CASE_SPACING = 4  # between two cases, in lengths of the longest


@dataclass(frozen=True, eq=False)
class Series:
    """Cases lie end to end, so far apart that no delay that is studied joins two of them.

    Time counts in the coarsest unit that loses nothing, such as hours in an hourly log.
    """

    times: Longs  # ascending; events of one time are in the order of their labels
    labels: Ints
    events: Ints  # the position of each in the log
    unit: int  # in ticks of the log
    longest_case: int
    case_count: int
    by_label: Longs  # places in `times`; label a has those from starts[a] to starts[a + 1]
    starts: Longs
    label_times: Longs  # times[by_label]
    bursts: Longs  # in the same order, the number of each event's burst

    @staticmethod
    def of(log: EventLog, job: Job) -> "Series":
        gaps = np.diff(log.times, prepend=log.times[:1])
        firsts = log.case_starts[:-1][np.diff(log.case_starts) > 0]
        gaps[firsts] = 0
        longest = int(np.add.reduceat(gaps, firsts).max()) if len(log) else 0
        unit = max(int(np.gcd.reduce(gaps)), 1)
        # Very many long cases on a very fine clock would not fit in 64 bits.
        unit *= 1 + longest // unit * len(firsts) * (CASE_SPACING + 1) // 2**60
        sizes = np.diff(firsts, append=len(log))
        times = (log.times - np.repeat(log.times[firsts], sizes)) // unit
        longest = longest // unit + 1
        times += np.repeat(np.arange(len(firsts)) * (CASE_SPACING + 1) * longest, sizes)
        events = (
            np.arange(len(log)) if log.ties == "simultaneous" else np.lexsort((log.labels, times))
        )
        labels = log.labels[events]
        rhythms = Rhythms(log, job)
        by_label = np.argsort(events, kind="stable")[rhythms.by_label]
        starts = np.concatenate([[0], np.cumsum(log.label_counts)])
        return Series(
            times,
            labels,
            events.astype(np.int32),
            unit,
            longest,
            len(firsts),
            by_label,
            starts,
            times[by_label],
            np.cumsum(rhythms.opens_burst[events[by_label]]),
        )

    @cached_property
    def counts(self) -> Longs:
        return np.diff(self.starts)

    def without_chatter(self) -> "Series":
        """Where a burst runs on with no other label in between, only its two ends are kept."""
        kept = np.ones(len(self.bursts), np.bool_)
        repeats = (np.diff(self.bursts) == 0) & (np.diff(self.by_label) == 1)
        kept[1:-1] = ~(repeats[:-1] & repeats[1:])
        if kept.all():
            return self
        stays = np.zeros(len(kept), np.bool_)
        stays[self.by_label[kept]] = True
        return replace(
            self,
            times=self.times[stays],
            labels=self.labels[stays],
            events=self.events[stays],
            by_label=(np.cumsum(stays) - 1)[self.by_label[kept]],
            starts=np.searchsorted(np.flatnonzero(kept), self.starts),
            label_times=self.label_times[kept],
            bursts=self.bursts[kept],
        )

    def places_of(self, label: int) -> Longs:
        return self.by_label[self.starts[label] : self.starts[label + 1]]

    def bursts_of(self, label: int) -> Longs:
        return self.bursts[self.starts[label] : self.starts[label + 1]]

    def times_of(self, label: int) -> Longs:
        return self.label_times[self.starts[label] : self.starts[label + 1]]


def sample(count: int, most: int) -> Longs:
    """Ascending indexes of at most `most` items: always the same, and in step with no rhythm."""
    if count <= most:
        return np.arange(count)
    bounds = np.arange(most + 1) * count // most
    return np.random.default_rng(0).integers(bounds[:-1], bounds[1:])
