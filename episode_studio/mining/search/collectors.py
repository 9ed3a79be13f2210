"""The two uses of a search: finding the frequent patterns, and counting given ones."""

import threading
from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.mining.search.constraints import Constraints
from episode_studio.mining.search.frontier import BOUND, COUNT, ITEM, NODE, Frontier
from episode_studio.mining.search.ordering import tree_of
from episode_studio.mining.tree import MISSING, ROOT, Tree
from episode_studio.model.settings import RESULT_LIMIT

# Patterns that only lead to those that the search is for take memory too.
_MOST_UNLISTED = 10 * RESULT_LIMIT


class FoundPatterns(NamedTuple):
    tree: Tree
    is_found: Bools  # the other nodes only lead to these, or serve their indexes
    min_count: int


class _Batch(NamedTuple):
    parents: Ints
    items: Ints
    counts: Ints
    bounds: Ints
    is_found: Bools


class Finder:
    """Collects the frequent patterns, with room for so many from a given size up.

    When the room is used up, the search goes on below that size alone. With `top`, the threshold
    rises to the count of the last of those in the running. A label takes part only while its
    entry in `label_bounds` reaches the threshold.
    """

    def __init__(
        self,
        constraints: Constraints,
        label_bounds: Longs,
        *,
        min_count: int,
        max_size: int,
        top: int | None,
        room: int,
        room_from_size: int = 1,
    ) -> None:
        self.min_count = min_count
        self.max_size = max_size
        self.overflowed = False
        self._constraints = constraints
        self._top = top
        self._room = room
        self._room_from_size = room_from_size
        self._label_bounds = label_bounds
        self._best_counts = np.empty(0, np.int64)
        none = np.empty(0, np.int32)
        self._batches = [_Batch(none, none, none, none, np.empty(0, np.bool_))]
        self._recorded = self.in_room = self._unlisted = 0
        self._lock = threading.Lock()

    def admit(self, patterns: Frontier) -> Frontier:
        return patterns.where(
            self._constraints.may_lead_on(patterns, self.min_count, self.max_size)
        )

    def record(self, patterns: Frontier) -> Frontier:
        table = patterns.table
        table[:, BOUND] = np.minimum(table[:, BOUND], self._label_bounds[table[:, ITEM] >> 1])
        if patterns.parent is not None:
            table[:, BOUND] = np.minimum(table[:, BOUND], patterns.of_parents(BOUND, 0))
        with self._lock:
            patterns = patterns.where(table[:, BOUND] >= self.min_count)
            if len(patterns) == 0 or patterns.size > self.max_size:
                return patterns.take(slice(0))
            scores = np.minimum(patterns.table[:, COUNT], patterns.table[:, BOUND])
            is_found = self._constraints.met_by(patterns) & (scores >= self.min_count)
            self._use_room(scores[is_found], len(patterns), patterns.size)
            patterns.table[:, NODE] = np.arange(self._recorded, self._recorded + len(patterns))
            self._recorded += len(patterns)
            items, counts, bounds = (
                patterns.table[:, column].astype(np.int32) for column in (ITEM, COUNT, BOUND)
            )
            parents = patterns.of_parents(NODE, ROOT).astype(np.int32)
            self._batches.append(_Batch(parents, items, counts, bounds, is_found))
        if patterns.size >= self.max_size:
            return patterns.take(slice(0))
        # The order matters only if some patterns will be left out.
        return patterns.best_first() if self._top or self._room_from_size > 1 else patterns

    def _use_room(self, scores: Longs, recorded: int, size: int) -> None:
        self._unlisted += recorded - len(scores)
        if size < self._room_from_size:
            scores = scores[:0]
        if self._top is not None:
            best = np.concatenate([self._best_counts, scores])
            if len(best) >= self._top:
                self.min_count = int(np.partition(best, -self._top)[-self._top])
            self._best_counts = best[best >= self.min_count]
            self.in_room = len(self._best_counts)
        else:
            self.in_room += len(scores)
        if self.in_room > self._room or self._unlisted > _MOST_UNLISTED:
            self.overflowed = True
            self.max_size = min(self.max_size, self._room_from_size - 1)

    def found(self) -> FoundPatterns:
        parents, items, counts, bounds, is_found = map(
            np.concatenate, zip(*self._batches, strict=True)
        )
        kept = np.flatnonzero(bounds >= self.min_count).astype(np.int32)
        tree, order = tree_of(parents, items, counts, kept)
        return FoundPatterns(
            tree, is_found.take(order) & (tree.count >= self.min_count), self.min_count
        )


class Recounter:
    """Follows a given tree, and writes each node's count into `counts`."""

    min_count = 1

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.max_size = tree.depth
        self.counts = np.zeros(len(tree), np.int32)

    def admit(self, patterns: Frontier) -> Frontier:
        parents = patterns.of_parents(NODE, ROOT).astype(np.int32)
        nodes = self._tree.find_children(parents, patterns.table[:, ITEM].astype(np.int32))
        patterns.table[:, NODE] = nodes
        return patterns.where(nodes != MISSING)

    def record(self, patterns: Frontier) -> Frontier:
        nodes = patterns.table[:, NODE]
        self.counts[nodes] = patterns.table[:, COUNT]
        starts = self._tree.child_starts
        return patterns.where(starts[nodes + 2] > starts[nodes + 1])
