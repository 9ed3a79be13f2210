"""Grows ordered patterns from their lists of end events, under any way of counting."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from episode_studio.events.arrays import Ints
from episode_studio.job import Job
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.end_lists import Lists, count_groups
from episode_studio.mining.search.frontier import BOUND, COUNT, ITEM, Frontier
from episode_studio.mining.search.picking import Picker

_LONG_LOG = 100_000  # events; for fewer, starting a thread takes longer than it saves


class SerialGrower:
    def __init__(self, indexed: IndexedLog, job: Job, *, joins: bool) -> None:
        """With `joins`, a step may also take further labels of the same itemset."""
        counting = COUNTINGS[indexed.resolved.counting]
        self._indexed = indexed
        self.moves = 2 if joins and indexed.has_itemsets else 1
        groups = None if counting.groups is None else counting.groups(indexed)
        if groups is not None and joins:  # a join needs every end, not just the earliest
            groups = groups._replace(previous_alike=np.empty(0, np.int32))
        self._groups = groups
        self._lists = Lists(indexed, groups)
        self._picker = Picker(indexed, counting.picking(indexed), job)

    def seed(self, min_count: int) -> Frontier:
        indexed = self._indexed
        with ThreadPoolExecutor(1) as pool:
            if indexed.resolved.threads > 1 and len(indexed.labels) > _LONG_LOG:
                pool.submit(lambda: (indexed.steps, indexed.next_breaks))  # needed right after
            return self._lists.seed(min_count)

    def extend(self, parents: Frontier, move: int, min_count: int) -> tuple[Frontier, int]:
        windows = self._indexed.joins if move else self._indexed.steps
        return self._lists.extend(parents, windows, move, min_count)

    def count(self, patterns: Frontier) -> None:
        if self._groups is None:
            self._picker.count(patterns)
        else:
            count_groups(
                patterns.table,
                patterns.entries,
                self._groups.case_end,
                len(self._groups.previous_alike) > 0,
            )
        patterns.table[:, BOUND] = patterns.table[:, COUNT]


def picked_occurrences(indexed: IndexedLog, items: Ints, job: Job) -> Ints:
    """The occurrences of one pattern that its counting selects, before any cap."""
    lists = Lists(indexed)
    pattern = lists.seed(1, indexed.events_of(items[0] >> 1))
    for item in items[1:].tolist():
        job.check()
        if len(pattern):
            windows = indexed.joins if item & 1 else indexed.steps
            children, _ = lists.extend(pattern, windows, item & 1, 1)
            pattern = children.where(children.table[:, ITEM] == item)
    if len(pattern) == 0:
        return np.empty((0, len(items)), np.int32)
    picking = COUNTINGS[indexed.resolved.counting].picking(indexed)
    return Picker(indexed, picking, job).occurrences(pattern)
