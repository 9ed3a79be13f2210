"""Lists of the events at which a pattern can end, and how one list gives all its children's.

An entry is an event in its low half and a link in its high half. In a chained list the link is
the place, in the parent's entries, of the earliest event that can precede this one. In a grouped
list it names the group (a start time or a case) that the occurrence belongs to.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints, Longs
from episode_studio.mining.indexed_log import IndexedLog, Windows
from episode_studio.mining.search.frontier import (
    BEGIN,
    COLUMNS,
    COUNT,
    END,
    EVENT,
    ITEM,
    PARENT,
    WORK,
    Frontier,
)
from episode_studio.mining.search.gathering import BATCH, gather_chained, gather_grouped
from episode_studio.mining.search.threads import Scratch

_FIRST_ROOM = 4 * BATCH
_MOST_CANDIDATES = 1 << 28


class Groups(NamedTuple):
    """For counts of the groups in which a pattern occurs."""

    of_event: Ints  # the group that a pattern starting here belongs to, named by one of its events
    end: Ints  # by that name, the event before which the pattern must end
    # Given where a group's earliest end serves for all its ends, as it does with no largest gap:
    # for each event, the last before it with the same label.
    previous_alike: Ints = np.empty(0, np.int32)
    # Given where groups are starts but cases are counted: for each event, the end of its case.
    # An event is then listed under its latest start alone, which leaves the most room after it.
    case_end: Ints = np.empty(0, np.int32)


class Candidates(NamedTuple):
    """Entries with their events' labels; those for parent p are [bounds[p]:bounds[p + 1]]."""

    entries: Longs
    labels: Ints
    bounds: Longs


class Lists:
    def __init__(self, indexed: IndexedLog, groups: Groups | None = None) -> None:
        self._indexed = indexed
        self._groups = groups
        self._scratch = Scratch()

    def seed(self, min_length: int, events: Ints | None = None) -> Frontier:
        """The list of each label, among all events or these."""
        labels = self._indexed.labels if events is None else self._indexed.labels[events]
        entries = np.arange(len(labels)) if events is None else events.astype(np.int64)
        if self._groups is not None:
            entries |= self._groups.of_event[entries].astype(np.int64) << 32
        return self.bucket(
            None, Candidates(entries, labels, np.array([0, len(labels)])), min_length
        )

    def of_every_label(self, events: range) -> Frontier:
        """The lists among these events, label l's in row l even if it is empty."""
        present = self.seed(1, np.arange(events.start, events.stop, dtype=np.int32))
        table = np.zeros((self._indexed.label_count, COLUMNS), np.int64)
        table[present.table[:, ITEM] >> 1] = present.table
        return replace(present, table=table)

    def extend(
        self, parents: Frontier, windows: Windows, joins: int, min_length: int
    ) -> tuple[Frontier, int]:
        """The lists of the children of the first n parents, and n: as many as fit a batch."""
        room = _FIRST_ROOM + min(2 * int(parents.table[0, WORK]), _MOST_CANDIDATES // 2)
        while True:
            entries, labels, bounds = candidates = self.room_for(room, len(parents))
            source = (parents.table, parents.entries, self._indexed.labels, *windows)
            shared = (*source, *candidates, min_length, self._tally())
            if (groups := self._groups) is None:
                done = gather_chained(*shared)
            else:
                latest_only = len(groups.case_end) > 0
                done = gather_grouped(*shared, groups.end, groups.previous_alike, latest_only)
            if done:
                children = self.bucket(
                    parents, Candidates(entries, labels, bounds[: done + 1]), min_length
                )
                children.table[:, ITEM] += joins
                return children, done
            if room == _MOST_CANDIDATES:
                raise InputError(
                    "The search would not fit in memory: too many events lie within the largest "
                    "span of each other. Lower the largest span, or collapse repeats."
                )
            room = min(4 * room, _MOST_CANDIDATES)

    def room_for(self, candidates: int, parents: int) -> Candidates:
        entries = self._scratch.empty("entries", candidates, np.int64)
        labels = self._scratch.empty("labels", candidates)
        return Candidates(entries, labels, np.zeros(parents + 1, np.int64))

    def bucket(self, parents: Frontier | None, candidates: Candidates, least: int) -> Frontier:
        """The children that have at least so many of the candidates."""
        bounds = candidates.bounds
        label_count = self._indexed.label_count
        most = min(bounds[-1] // least, (len(bounds) - 1) * label_count)
        table = np.empty((most, COLUMNS), np.int64)
        entries = np.empty(bounds[-1] + most + 1, np.int64)
        met = self._scratch.zeros("met", label_count + 1)
        made = _bucket(*candidates, least, self._tally(), met, table, entries)
        return Frontier(parents, 1 if parents is None else parents.size + 1, table[:made], entries)

    def _tally(self) -> Longs:
        """A number for each label, which every kernel leaves at 0."""
        return self._scratch.zeros("tally", self._indexed.label_count, np.int64)


@kernel
def _bucket(
    candidates: Longs,
    labels: Ints,
    bounds: Longs,
    min_length: int,
    tally: Longs,
    met: Ints,
    table: Longs,
    entries: Longs,
) -> int:
    """Sort each parent's candidates by label into its children's lists, dropping the short ones."""
    made = 0
    filled = 1  # entries[0] takes what is dropped
    for parent in range(len(bounds) - 1):
        begin, end = np.uint64(bounds[parent]), np.uint64(bounds[parent + 1])
        met_count = 0
        if len(tally) <= end - begin:  # then it is quicker to look at every label afterwards
            for place in range(begin, end):
                tally[np.uint32(labels[place])] += 1
            for every in range(len(tally)):
                met[np.uint64(met_count)] = every
                met_count += tally[every] > 0
        else:
            for place in range(begin, end):
                label = np.uint32(labels[place])
                met[np.uint64(met_count)] = label
                met_count += tally[label] == 0
                tally[label] += 1

        made_before = made
        for index in range(met_count):
            length = tally[met[index]]
            tally[met[index]] = 0
            if length >= min_length:
                table[made, PARENT] = parent
                table[made, ITEM] = 2 * met[index]
                table[made, BEGIN] = tally[met[index]] = filled
                table[made, END] = filled + length
                table[made, WORK] = length
                entries[filled + length] = EVENT
                filled += length + 1
                made += 1

        if made > made_before:
            for place in range(begin, end):
                label = np.uint32(labels[place])
                cursor = tally[label]
                entries[np.uint64(cursor)] = candidates[place]
                tally[label] = cursor + (cursor > 0)
            for row in range(made_before, made):
                tally[table[row, ITEM] >> 1] = 0
    return made


@kernel
def count_groups(table: Longs, entries: Longs, case_end: Ints, earliest_only: bool) -> None:
    """Count the groups in each list or, if `case_end` is given, the cases.

    With `earliest_only`, each group also loses all its entries but the first.
    """
    for row in range(len(table)):
        count = 1
        places = range(np.uint64(table[row, BEGIN] + 1), np.uint64(table[row, END]))
        if len(case_end):
            for place in places:
                count += entries[place] & EVENT >= case_end[entries[place - np.uint64(1)] & EVENT]
        elif earliest_only:
            begin = table[row, BEGIN]
            group = entries[begin] >> 32
            for place in places:
                entries[np.uint64(begin + count)] = entry = entries[place]
                count += entry >> 32 != group
                group = entry >> 32
            table[row, END], table[row, WORK] = begin + count, count
            entries[begin + count] = EVENT
        else:
            for place in places:
                count += entries[place] >> 32 != entries[place - np.uint64(1)] >> 32
        table[row, COUNT] = count
