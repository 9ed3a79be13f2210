"""Grows parallel episodes, whose counts can rise with size.

Labels are added from the commonest to the rarest. An episode keeps the neighbourhoods in which it
could be part of a larger one. No larger one can occur more often than these hold all its labels.
"""

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.end_lists import Lists
from episode_studio.mining.search.frontier import (
    BEGIN,
    BOUND,
    COUNT,
    END,
    EVENT,
    ITEM,
    WORK,
    Frontier,
)
from episode_studio.mining.search.multisets import MultisetCounter
from episode_studio.mining.search.neighbourhoods import keep_full_neighbourhoods
from episode_studio.mining.tree import Tree, TreeBuilder


class ParallelGrower:
    """A frontier's entries are anchors until it is counted, and neighbourhoods from then on."""

    moves = 1

    def __init__(self, indexed: IndexedLog, job: Job, max_size: int) -> None:
        self._indexed = indexed
        self._max_size = max_size
        self._lists = Lists(indexed)
        self._counter = MultisetCounter(indexed, job)

    def seed(self, min_count: int) -> Frontier:
        return self._lists.seed(min_count)

    def extend(self, parents: Frontier, move: int, min_count: int) -> tuple[Frontier, int]:
        candidates = self._lists.room_for(int(parents.table[:, WORK].sum()) + 1, len(parents))
        _gather(
            self._indexed.labels, self._counter.ranks, parents.table, parents.entries, *candidates
        )
        return self._lists.bucket(parents, candidates, min_count), len(parents)

    def count(self, patterns: Frontier) -> None:
        if len(patterns) == 0:
            return
        table, rows = patterns.table, patterns.label_rows()
        if patterns.size == 1:
            table[:, COUNT] = table[:, END] - table[:, BEGIN]
        else:
            table[:, COUNT] = self._counter.count(patterns, rows, np.arange(len(rows) + 1))
        table[:, BOUND] = table[:, COUNT]
        if bridges := self._max_size - patterns.size:
            sizes = np.full(len(rows), self._max_size)
            neighbourhoods, bounds = self._counter.neighbourhoods(patterns, rows, sizes, bridges)
            needs, held = np.empty((2, patterns.size + 1), np.int32)
            kept, copies, lengths = np.zeros((3, len(rows) + 1), np.int64)
            keep_full_neighbourhoods(
                *(self._indexed.labels, rows, neighbourhoods, bounds, self._counter.slots()),
                *(needs, held, kept, copies, lengths),
            )
            patterns.entries[: kept[-1]] = neighbourhoods[: kept[-1]]
            table[:, BEGIN], table[:, END] = kept[:-1], kept[1:]
            table[:, BOUND], table[:, WORK] = copies[:-1], lengths[:-1]


def in_label_order(tree: Tree, is_found: Bools) -> tuple[Tree, Bools]:
    """The episodes found in a search's tree, each as one step of labels in their own order."""
    rows = multiset_rows(tree, np.flatnonzero(is_found).astype(np.int32))
    items = 2 * rows + 1
    items[:, :1] -= 1
    builder = TreeBuilder()
    nodes = builder.add_rows(items)
    ordered = builder.finish()
    ordered.count[nodes] = tree.count[is_found]
    return ordered, ordered.count > 0


def multiset_rows(tree: Tree, nodes: Ints) -> Ints:
    """For ascending nodes, a row of each one's labels, sorted and then padded with -1."""
    sizes = tree.size[nodes]
    rows = np.full((len(nodes), sizes.max(initial=0)), -1, np.int32)
    for size in np.unique(sizes):
        level = slice(*np.searchsorted(sizes, [size, size + 1]))
        rows[level, :size] = np.sort(tree.label_rows(nodes[level]), axis=1)
    return rows


def parallel_occurrences(indexed: IndexedLog, labels: Ints, job: Job) -> Ints:
    rarest = labels[np.argmin(indexed.log.label_counts[labels])]
    anchors = Lists(indexed).seed(1, indexed.events_of(rarest))
    return MultisetCounter(indexed, job).occurrences(anchors, np.sort(labels))


@kernel
def _gather(
    labels: Ints,
    ranks: Ints,
    table: Longs,
    neighbourhoods: Longs,
    candidates: Longs,
    their_labels: Ints,
    bounds: Longs,
) -> None:
    filled = 0
    for row in range(len(table)):
        least_rank = ranks[table[row, ITEM] >> 1]
        for place in range(table[row, BEGIN], table[row, END]):
            for event in range(neighbourhoods[place] & EVENT, neighbourhoods[place] >> 32):
                candidates[filled], their_labels[filled] = event, labels[event]
                filled += ranks[labels[event]] >= least_rank
        bounds[row + 1] = filled
