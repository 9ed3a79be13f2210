"""Which patterns a search is for, and which branches cannot lead to one."""

import numpy as np

from episode_studio.events.arrays import Bools, Ints
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.frontier import BEGIN, END, EVENT, ITEM, Frontier
from episode_studio.model.settings import Search

_NEVER = 30_000  # more steps than any episode has


class Constraints:
    def __init__(self, indexed: IndexedLog, search: Search) -> None:
        self._min_size = search.min_size
        self._no_repeats = search.no_repeats
        self._first_label, self._last_label = (
            None if name is None else indexed.log.label_index(name)
            for name in (search.starts_with, search.ends_with)
        )
        self._has_itemsets = search.kind == "sequences" and indexed.has_itemsets
        self._steps_to_end = None
        if self._last_label is not None and search.kind == "serial":
            self._steps_to_end = _steps_to(indexed, self._last_label)
        has_ends = (self._first_label, self._last_label) != (None, None)
        self.cut_branches = search.no_repeats or has_ends

    def met_by(self, patterns: Frontier) -> Bools:
        """Of patterns that `may_lead_on` let through, those that the search is for."""
        met = np.full(len(patterns), patterns.size >= self._min_size)
        if self._first_label is not None and self._has_itemsets:
            met &= _step_holds(patterns.item_rows(), self._first_label, last=False)
        if self._last_label is not None and self._has_itemsets:
            met &= _step_holds(patterns.item_rows(), self._last_label, last=True)
        elif self._last_label is not None:
            met &= patterns.table[:, ITEM] >> 1 == self._last_label
        return met

    def may_lead_on(self, patterns: Frontier, min_count: int, max_size: int) -> Bools:
        possible = np.ones(len(patterns), np.bool_)
        if self._first_label is not None and self._has_itemsets:
            # An itemset grows in the order of its labels, so the label may yet join the first.
            items = patterns.item_rows()
            may_join = (items[:, 1:] & 1).all(axis=1) & (items[:, -1] >> 1 < self._first_label)
            possible &= may_join | _step_holds(items, self._first_label, last=False)
        elif self._first_label is not None and patterns.size == 1:
            possible &= patterns.table[:, ITEM] >> 1 == self._first_label
        if self._no_repeats:
            labels = patterns.label_rows()
            possible &= (labels[:, :-1] != labels[:, -1:]).all(axis=1)
        if self._steps_to_end is not None and len(patterns):
            # Each counted occurrence of a longer pattern passes through an entry of its own.
            table = patterns.table
            events = patterns.entries[: table[:, END].max()] & EVENT
            near = self._steps_to_end.take(events, mode="clip") <= max_size - patterns.size
            near_before = np.concatenate([[0], np.cumsum(near)])
            possible &= near_before[table[:, END]] - near_before[table[:, BEGIN]] >= min_count
        return possible


def _step_holds(item_rows: Ints, label: int, *, last: bool) -> Bools:
    """Whether each pattern's first step, or its last, holds the label."""
    steps = np.cumsum(~item_rows & 1, axis=1)
    in_step = steps == (steps[:, -1:] if last else 1)
    return np.asarray((in_step & (item_rows >> 1 == label)).any(axis=1))


def _steps_to(indexed: IndexedLog, label: int) -> Ints:
    """For each event, the fewest steps that lead from it to the label."""
    first, last = indexed.steps
    reached = indexed.labels == label
    steps = np.where(reached, 0, _NEVER).astype(np.int32)
    for step in range(1, indexed.resolved.max_size):
        reached_before = np.concatenate([np.zeros(1, np.int32), np.cumsum(reached, dtype=np.int32)])
        newly = (reached_before[last] > reached_before[first]) & ~reached
        if not newly.any():
            break
        steps[newly] = step
        reached |= newly
    return steps
