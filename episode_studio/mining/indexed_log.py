"""The log as the kernels see it: for each event, the range of events that may come next.

Working these ranges out once removes times, ties and cases from every inner loop.
"""

from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.mining.resolved_search import ResolvedSearch

_NEAR = 8  # events that are compared at once; only a window that is not shorter is walked
BREAK_SHIFT = 3  # `next_breaks` has one place for 2**this events, so that it stays in the cache


class Windows(NamedTuple):
    """Event e may be followed by the events first[e]:last[e]. Both arrays never fall."""

    first: Ints
    last: Ints


class IndexedLog:
    def __init__(self, log: EventLog, resolved: ResolvedSearch) -> None:
        self.log = log
        self.resolved = resolved
        # A read-only array would make numba compile every kernel a second time.
        self.labels: Ints = np.require(log.labels, np.int32, ["C", "W"])
        self.times: Longs = np.require(log.times, np.int64, ["C", "W"])
        self.label_count = len(log.label_names)

    def with_thresholds(self, resolved: ResolvedSearch) -> "IndexedLog":
        """The same log under other thresholds; the bounds on time must be the same."""
        indexed = copy(self)
        indexed.resolved = resolved
        return indexed

    def beyond(self, gap: int) -> Ints:
        """For each event, the first one more than `gap` later, or the end of its case."""
        ends = np.empty(len(self.labels), np.int32)
        _find_first_beyond(self.times, np.array(self.log.case_starts, np.int64), gap, ends)
        return ends

    @cached_property
    def unbroken_ends(self) -> Longs:
        """The places that no occurrence can cross, because no event there has the next in reach."""
        reach = self.within_k
        if self.resolved.max_span is not None:
            reach = np.minimum(reach, self.within_span)
        return np.flatnonzero(reach == np.arange(1, len(reach) + 1, dtype=np.int32)) + 1

    @cached_property
    def next_breaks(self) -> Ints:
        """At e >> BREAK_SHIFT, one of the `unbroken_ends` that comes soon after the event e."""
        spans = np.diff(self.unbroken_ends >> BREAK_SHIFT, prepend=0)
        spans[-1] += 1
        return np.repeat(self.unbroken_ends.astype(np.int32), spans)

    def events_of(self, label: int) -> Ints:
        return np.flatnonzero(self.labels == label).astype(np.int32)

    @cached_property
    def moment_end(self) -> Ints:
        return self.beyond(0)

    @cached_property
    def case_end(self) -> Ints:
        starts = self.log.case_starts
        return np.repeat(starts[1:].astype(np.int32), np.diff(starts))

    @cached_property
    def next_event(self) -> Ints:
        return np.arange(1, len(self.labels) + 1, dtype=np.int32)

    @property
    def after(self) -> Ints:
        """For each event, the first that comes after it under the log's rule for ties."""
        return self.moment_end if self.log.ties == "simultaneous" else self.next_event

    @cached_property
    def within_k(self) -> Ints:
        return self.case_end if self.resolved.k is None else self.beyond(self.resolved.k)

    @cached_property
    def within_span(self) -> Ints:
        return (
            self.case_end if self.resolved.max_span is None else self.beyond(self.resolved.max_span)
        )

    @cached_property
    def steps(self) -> Windows:
        """Where a pattern's next step may lie."""
        min_gap = self.resolved.min_gap
        return Windows(self.after if min_gap is None else self.beyond(min_gap), self.within_k)

    @cached_property
    def is_copy(self) -> Bools:
        """Marks each event that repeats the one before it within an itemset."""
        same = (self.labels[1:] == self.labels[:-1]) & (self.after[:-1] > self.next_event[:-1])
        return np.append(False, same)

    @cached_property
    def joins(self) -> Windows:
        """Where a further label of the same itemset may lie."""
        originals = np.append(np.flatnonzero(~self.is_copy), len(self.labels)).astype(np.int32)
        return Windows(originals[np.cumsum(~self.is_copy)], self.after)

    @cached_property
    def previous_alike(self) -> Ints:
        """For each event, the last before it with the same label, or -1."""
        previous = np.empty(len(self.labels), np.int32)
        _find_previous_alike(self.labels, np.full(self.label_count, -1, np.int32), previous)
        return previous

    @cached_property
    def has_itemsets(self) -> bool:
        return not np.array_equal(self.after, self.next_event)


@kernel
def _find_first_beyond(times: Longs, case_starts: Longs, gap: int, ends: Ints) -> None:
    for event in range(len(times) - _NEAR):
        ahead = event + 1
        for step in range(1, _NEAR + 1):
            ahead += times[np.uint64(event + step)] - times[event] <= gap
        ends[event] = ahead
    for case in range(len(case_starts) - 1):
        ahead, case_end = case_starts[case], case_starts[case + 1]
        for event in range(case_starts[case], case_end):
            here = np.uint64(event)
            if event + _NEAR >= case_end or ends[here] > event + _NEAR:
                ahead = max(ahead, event + 1)
                while ahead < case_end and times[np.uint64(ahead)] - times[here] <= gap:
                    ahead += 1
                ends[here] = ahead


@kernel
def _find_previous_alike(labels: Ints, latest: Ints, previous: Ints) -> None:
    for event in range(len(labels)):
        previous[event] = latest[labels[event]]
        latest[labels[event]] = event
