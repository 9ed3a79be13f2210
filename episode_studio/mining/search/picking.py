"""Picks the occurrences that count out of chained lists (see `end_lists`).

A pattern has a list for each of its prefixes: the events at which that prefix can end, each
linked to the earliest entry of the list before that can precede it. For A → B → C with k = 3 in
the log `A1 A2 B3 B4 C5 C6`:

    A            A1        A2
    A → B        B3 (A1)   B4 (A1)
    A → B → C    C5 (B3)   C6 (B3)

Each list has one pointer. Start in the last list, which is usually the shortest, and follow the
links: C5, B3, A1. That is the first occurrence, and every pointer moves past it. C6 links to B3,
which is behind the pointer, so the entry under the pointer stands in: B4 does come before C6. In
the same way A2 stands in for A1, which gives A2 B4 C6. Had the stand-in come too late, the later
list's pointer would have moved on instead.

A later event never has an earlier window, so the first occurrence in dictionary order is also the
earliest in each of its steps. No pointer ever moves back, and the work is linear in the lists.

Most entries of a last list lie far from both neighbours. Each of those is an occurrence that
competes with no other, so it counts without its links being followed.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Bytes, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.indexed_log import BREAK_SHIFT, IndexedLog
from episode_studio.mining.search.frontier import BEGIN, COUNT, END, EVENT, ITEM, WORK, Frontier
from episode_studio.mining.search.intrinsics import LOOK_AHEAD, entries_at, prefetch
from episode_studio.mining.search.threads import Scratch

_NOTHING = np.empty(0, np.int32)
_LAST_STAMP = 255
_DENSE = 8  # events to an entry, so that two lie in a line of the cache
_FITS_THE_CACHE = 1 << 17  # events


class Picking(NamedTuple):
    """Which occurrences count. By default, each that shares no event with an earlier one."""

    # In place of that: after an occurrence, the next may start no earlier than resume[event]...
    resume: Ints = _NOTHING
    # ...where that event is the occurrence's last, or else its first.
    after_last: bool = False
    # An occurrence that starts at an event must end before span_end[event].
    span_end: Ints = _NOTHING


class Picker:
    def __init__(self, indexed: IndexedLog, picking: Picking, job: Job) -> None:
        self._indexed = indexed
        self._picking = picking
        self._job = job
        self._scratch = Scratch()

    def count(self, patterns: Frontier) -> None:
        if patterns.size == 1 and len(self._picking.resume) == 0:  # every event counts
            patterns.table[:, COUNT] = patterns.table[:, END] - patterns.table[:, BEGIN]
        else:
            self._pick(patterns, _NOTHING)

    def occurrences(self, pattern: Frontier) -> Ints:
        """The events of a frontier's only pattern, a row for each occurrence."""
        row = pattern.table[0]
        starts = len(self._indexed.labels) if len(self._picking.span_end) else row[END] - row[BEGIN]
        taken = np.empty(starts * pattern.size, np.int32)
        self._pick(pattern, taken)
        self._job.check()
        return taken[: row[COUNT] * pattern.size].reshape(-1, pattern.size).copy()

    def _pick(self, patterns: Frontier, taken: Ints) -> None:
        if len(patterns) == 0:
            return
        addresses = np.empty(patterns.size, np.int64)
        joins = np.empty(patterns.size, np.bool_)
        frontier: Frontier | None = patterns
        while frontier is not None:
            addresses[frontier.size - 1] = frontier.entries.ctypes.data
            joins[frontier.size - 1] = frontier.table[0, ITEM] & 1
            frontier = frontier.parent
        # An event is used if its byte holds the pattern's stamp, which saves clearing the array
        # for each pattern. One more byte holds the latest stamp.
        used = self._scratch.zeros("used", len(self._indexed.labels) + 1, np.uint8)
        breaks, close = _NOTHING, patterns.entries  # every entry is looked at
        lengths = patterns.table[:, WORK]
        is_plain_count = len(taken) == len(self._picking.resume) == 0
        if is_plain_count and lengths.min() < len(self._indexed.unbroken_ends):  # some lie apart
            breaks = self._indexed.next_breaks
            close = self._scratch.empty("close", lengths.max() + 1, np.int64)
            addresses[-1] = close.ctypes.data
        _pick_occurrences(
            *(patterns.table, patterns.entries, breaks, close),
            self._indexed.labels,
            addresses,
            joins,
            self._indexed.steps.first,
            *self._picking,
            np.empty(patterns.size, np.int64),
            used,
            taken,
            self._job.stop_flag,
        )


@inner_kernel
def _may_repeat_a_label(addresses: Longs, entry: int, labels: Ints) -> bool:
    """Judged by the chain that ends in an entry. Labels 64 apart pass for one, which is no harm."""
    met = met_twice = 0
    for step in range(len(addresses) - 1, -1, -1):
        bit = 1 << (labels[entry & EVENT] & 63)
        met_twice |= met & bit
        met |= bit
        if step:
            entry = entries_at(addresses[step - 1])[entry >> 32]
    return met_twice != 0


@inner_kernel
def _fetch_ahead(
    addresses: Longs, place: int, end: int, first: Ints, used: Bytes, stamp: int
) -> None:
    """Follow the links of the entries to come: the nearer an entry, the further down."""
    top = len(addresses) - 1
    if place + LOOK_AHEAD < end:
        event = entries_at(addresses[top])[place + LOOK_AHEAD] & EVENT
        prefetch(first, event)
        if stamp:
            prefetch(used, event)
        for depth in range(min(top, 4)):
            link = place + LOOK_AHEAD - depth * (LOOK_AHEAD // 4)
            for step in range(top, top - depth - 1, -1):
                link = entries_at(addresses[np.uint64(step)])[link] >> 32
            prefetch(entries_at(addresses[np.uint64(top - depth - 1)]), link)


@inner_kernel
def _advance(
    addresses: Longs, joins: Bools, first: Ints, at: Longs, floor: int, used: Bytes, stamp: int
) -> bool:
    """Move the pointers on to the earliest occurrence of unused events from `floor` on, if any."""
    top = len(addresses) - 1
    step = top
    while True:
        here = np.uint64(step)
        entry = entries_at(addresses[here])[at[here]]
        event = entry & EVENT
        if event == EVENT:
            return False
        fits = event >= floor and (stamp == 0 or used[event] != stamp)
        if fits:
            if step == 0:
                return True
            below = np.uint64(step - 1)
            if entry >> 32 >= at[below]:
                at[below] = entry >> 32
            else:
                previous = entries_at(addresses[below])[at[below]] & EVENT
                if previous == EVENT:
                    return False
                fits = (previous + 1 if joins[here] else first[previous]) <= event
        if fits:
            step -= 1
        else:
            at[here] += 1
            step = min(step + 1, top)


@inner_kernel
def _keep_close_entries(entries: Longs, begin: int, end: int, breaks: Ints, close: Longs) -> int:
    """List the entries that may compete with a neighbour for an event; returns how many."""
    kept, follows_closely = 0, False
    for place in range(np.uint64(begin), np.uint64(end)):
        entry = close[np.uint64(kept)] = entries[place]
        next_break = breaks[np.uint64(entry & EVENT) >> np.uint64(BREAK_SHIFT)]
        is_followed_closely = entries[place + np.uint64(1)] & EVENT < next_break
        kept += follows_closely | is_followed_closely
        follows_closely = is_followed_closely
    close[kept] = EVENT
    return kept


@kernel
def _pick_occurrences(
    table: Longs,
    entries: Longs,
    breaks: Ints,
    close: Longs,
    labels: Ints,
    addresses: Longs,
    joins: Bools,
    first: Ints,
    resume: Ints,
    after_last: bool,
    span_end: Ints,
    at: Longs,
    used: Bytes,
    taken: Ints,
    stop: Bytes,
) -> None:
    size = len(addresses)
    for row in range(len(table)):
        stamp = 0  # only a repeated label lets two steps compete for one event
        if len(resume) == 0 and _may_repeat_a_label(addresses, entries[table[row, BEGIN]], labels):
            if used[-1] == _LAST_STAMP:
                for event in range(len(used)):
                    used[event] = 0
            used[-1] += 1
            stamp = used[-1]
        for step in range(size - 1):
            at[step] = 0
        begin, end, count = table[row, BEGIN], table[row, END], 0
        if len(breaks):
            end = _keep_close_entries(entries, begin, end, breaks, close)
            begin, count = 0, table[row, END] - table[row, BEGIN] - end
        at[size - 1], floor = begin, 0
        # The processor foresees a dense list's next events by itself.
        is_scattered = len(first) > max(_FITS_THE_CACHE, _DENSE * (end - begin))

        while not stop[0] and _advance(addresses, joins, first, at, floor, used, stamp):
            if is_scattered:
                _fetch_ahead(addresses, at[size - 1], end, first, used, stamp)
            if len(resume):
                start = entries_at(addresses[0])[at[0]] & EVENT
                last = entries_at(addresses[size - 1])[at[size - 1]] & EVENT
                if len(span_end) and last >= span_end[start]:
                    floor = start + 1
                    continue
                floor = resume[last if after_last else start]
            for step in range(size):
                event = entries_at(addresses[step])[at[step]] & EVENT
                if stamp:
                    used[event] = stamp
                if len(taken):
                    taken[count * size + step] = event
                at[step] += len(resume) == 0
            count += 1
        table[row, COUNT] = count
