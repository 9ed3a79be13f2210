"""Picks occurrences out of chained lists, walking back from the last list, the short one.

The windows never fall, so the earliest occurrence in dictionary order is also the earliest in
each of its steps. One pointer for each step finds it, and no pointer ever has to move back.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Bytes, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.search.frontier import BEGIN, COUNT, END, ITEM, Frontier
from episode_studio.mining.search.lists import EVENT
from episode_studio.mining.search.memory import LOOK_AHEAD, entries_at, prefetch
from episode_studio.mining.search.threads import Scratch
from episode_studio.mining.track import Track

_NOTHING = np.empty(0, np.int32)
_LAST_STAMP = 255


class Selection(NamedTuple):
    """Which occurrences count. By default, each that shares no event with an earlier one."""

    # In place of that: after an occurrence, the next may start no earlier than resume[event]...
    resume: Ints = _NOTHING
    # ...where that event is the occurrence's last, or else its first.
    after_last: bool = False
    # An occurrence that starts at an event must end before span_end[event].
    span_end: Ints = _NOTHING


class Walker:
    def __init__(self, track: Track, selection: Selection, job: Job) -> None:
        self._track = track
        self._selection = selection
        self._job = job
        self._scratch = Scratch()

    def count(self, patterns: Frontier) -> None:
        self._walk(patterns, _NOTHING)

    def occurrences(self, pattern: Frontier) -> Ints:
        """The events of a frontier's only pattern, a row for each occurrence."""
        row = pattern.table[0]
        starts = len(self._track.labels) if len(self._selection.span_end) else row[END] - row[BEGIN]
        taken = np.empty(starts * pattern.size, np.int32)
        self._walk(pattern, taken)
        self._job.check()
        return taken[: row[COUNT] * pattern.size].reshape(-1, pattern.size).copy()

    def _walk(self, patterns: Frontier, taken: Ints) -> None:
        if len(patterns) == 0:
            return
        addresses = np.empty(patterns.size, np.int64)
        joins = np.empty(patterns.size, np.bool_)
        frontier: Frontier | None = patterns
        while frontier is not None:
            addresses[frontier.size - 1] = frontier.entries.ctypes.data
            joins[frontier.size - 1] = frontier.table[0, ITEM] & 1
            frontier = frontier.parent
        # One more byte holds the stamp that was used last.
        used = self._scratch.get("used", len(self._track.labels) + 1, np.uint8)
        _select(
            patterns.table,
            repeats_a_label(patterns.label_rows()),
            addresses,
            joins,
            self._track.steps.first,
            *self._selection,
            np.empty(patterns.size, np.int64),
            used,
            taken,
            self._job.stop_flag,
        )


def repeats_a_label(label_rows: Ints) -> Bools:
    ordered = np.sort(label_rows, axis=1)
    return np.asarray((ordered[:, 1:] == ordered[:, :-1]).any(axis=1))


@inner_kernel
def _fetch_ahead(addresses: Longs, place: int, end: int, used: Bytes, stamp: int) -> None:
    """Follow the links of the entries to come: the nearer an entry, the further down."""
    top = len(addresses) - 1
    if top and place + LOOK_AHEAD < end:
        far = entries_at(addresses[top])[place + LOOK_AHEAD]
        prefetch(entries_at(addresses[top - 1]), far >> 32)
        if stamp:
            prefetch(used, far & EVENT)
        if top > 1:
            near = entries_at(addresses[top])[place + LOOK_AHEAD // 2]
            prefetch(
                entries_at(addresses[top - 2]), entries_at(addresses[top - 1])[near >> 32] >> 32
            )


@inner_kernel
def _settle(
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


@kernel
def _select(
    table: Longs,
    repeats: Bools,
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
        if repeats[row] and len(resume) == 0:
            if used[-1] == _LAST_STAMP:
                for event in range(len(used)):
                    used[event] = 0
            used[-1] += 1
            stamp = used[-1]
        for step in range(size - 1):
            at[step] = 0
        at[size - 1] = table[row, BEGIN]
        count = floor = 0

        while not stop[0] and _settle(addresses, joins, first, at, floor, used, stamp):
            _fetch_ahead(addresses, at[size - 1], table[row, END], used, stamp)
            if len(resume):
                start = entries_at(addresses[0])[at[0]] & EVENT
                end = entries_at(addresses[size - 1])[at[size - 1]] & EVENT
                if len(span_end) and end >= span_end[start]:
                    floor = start + 1
                    continue
                floor = resume[end if after_last else start]
            for step in range(size):
                event = entries_at(addresses[step])[at[step]] & EVENT
                if stamp:
                    used[event] = stamp
                if len(taken):
                    taken[count * size + step] = event
                at[step] += len(resume) == 0
            count += 1
        table[row, COUNT] = count
