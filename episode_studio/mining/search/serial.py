"""Grows ordered patterns from their lists of end events, under any way of counting."""

import numpy as np

from episode_studio.events.arrays import Ints
from episode_studio.job import Job
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.search.frontier import BOUND, COUNT, ITEM, Frontier
from episode_studio.mining.search.lists import Lists, count_groups
from episode_studio.mining.search.picking import Picker
from episode_studio.mining.track import Track


class SerialGrower:
    def __init__(self, track: Track, job: Job, *, joins: bool) -> None:
        """With `joins`, a step may also take further labels of the same itemset."""
        counting = COUNTINGS[track.plan.counting]
        self._windows = [track.steps]
        if joins and track.has_itemsets:
            self._windows.append(track.joins)
        self.moves = len(self._windows)
        groups = None if counting.groups is None else counting.groups(track)
        if groups is not None and joins:  # a join needs every end, not just the earliest
            groups = groups._replace(previous_alike=np.empty(0, np.int32))
        self._groups = groups
        self._lists = Lists(track, groups)
        self._picker = Picker(track, counting.picking(track), job)

    def seed(self, min_count: int) -> Frontier:
        return self._lists.seed(min_count)

    def extend(self, parents: Frontier, move: int, min_count: int) -> tuple[Frontier, int]:
        return self._lists.extend(parents, self._windows[move], move, min_count)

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


def picked_occurrences(track: Track, items: Ints, job: Job) -> Ints:
    """The occurrences of one pattern that its counting selects, before any cap."""
    lists = Lists(track)
    pattern = lists.seed(1, track.events_of(items[0] >> 1))
    for item in items[1:].tolist():
        job.check()
        if len(pattern):
            windows = track.joins if item & 1 else track.steps
            children, _ = lists.extend(pattern, windows, item & 1, 1)
            pattern = children.where(children.table[:, ITEM] == item)
    if len(pattern) == 0:
        return np.empty((0, len(items)), np.int32)
    picking = COUNTINGS[track.plan.counting].picking(track)
    return Picker(track, picking, job).occurrences(pattern)
