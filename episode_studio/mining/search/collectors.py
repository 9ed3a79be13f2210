"""The two uses of a search: finding the frequent patterns, and counting given ones."""

import threading
from typing import NamedTuple

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.mining.search.constraints import Constraints
from episode_studio.mining.search.frontier import (
    BOUND,
    COLUMNS,
    COUNT,
    ITEM,
    NODE,
    PARENT,
    Frontier,
)
from episode_studio.mining.search.ordering import tree_of
from episode_studio.mining.tree import MISSING, Tree
from episode_studio.model.settings import RESULT_LIMIT

# Patterns that only lead to those that the search is for take memory too.
_MOST_UNLISTED = 10 * RESULT_LIMIT
# The rows of a batch of recorded patterns. The score is 0 for one that the search is not for.
_PARENT, _ITEM, _COUNT, _BOUND, _SCORE = range(5)


class FoundPatterns(NamedTuple):
    tree: Tree
    is_found: Bools  # the other nodes only lead to these, or serve their indexes
    min_count: int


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
        self._batches = [np.empty((_SCORE + 1, 0), np.int32)]
        self._recorded = self.in_room = self._unlisted = 0
        self._lock = threading.Lock()

    def admit(self, patterns: Frontier) -> Frontier:
        if not self._constraints.cut_branches:
            return patterns
        return patterns.where(
            self._constraints.may_lead_on(patterns, self.min_count, self.max_size)
        )

    def record(self, patterns: Frontier) -> Frontier:
        is_sought = self._constraints.met_by(patterns)
        batch = np.empty((_SCORE + 1, len(patterns)), np.int32)
        with self._lock:
            if patterns.size > self.max_size:
                return patterns.take(slice(0))
            kept, found = _record_frequent(
                *(patterns.table, patterns.parent_table, self._label_bounds, is_sought),
                *(self.min_count, self._recorded, batch),
            )
            self._batches.append(batch if kept == len(patterns) else batch[:, :kept].copy())
            self._recorded += kept
            self._unlisted += kept - found
            self._use_room(batch[_SCORE, :kept], found, patterns.size >= self._room_from_size)
        patterns = patterns.take(slice(kept))
        if patterns.size >= self.max_size:
            return patterns.take(slice(0))
        # The order matters only if some patterns will be left out.
        return patterns.best_first() if self._top or self._room_from_size > 1 else patterns

    def _use_room(self, scores: Ints, found: int, take_room: bool) -> None:
        if take_room and self._top is not None:
            best = np.concatenate([self._best_counts, scores[scores > 0]])
            if len(best) >= self._top:
                self.min_count = int(np.partition(best, -self._top)[-self._top])
            self._best_counts = best[best >= self.min_count]
            self.in_room = len(self._best_counts)
        elif take_room:
            self.in_room += found
        if self.in_room > self._room or self._unlisted > _MOST_UNLISTED:
            self.overflowed = True
            self.max_size = min(self.max_size, self._room_from_size - 1)

    def found(self) -> FoundPatterns:
        parents, items, counts, bounds, scores = np.concatenate(self._batches, axis=1)
        kept = np.flatnonzero(bounds >= self.min_count).astype(np.int32)
        tree, order = tree_of(parents, items, counts, kept)
        return FoundPatterns(tree, (scores >= self.min_count).take(order), self.min_count)


@kernel
def _record_frequent(
    table: Longs,
    parents: Longs,
    label_bounds: Longs,
    is_sought: Bools,
    min_count: int,
    first_node: int,
    batch: Ints,
) -> tuple[int, int]:
    """Close the table up over the patterns that lead to no frequent one, and number the others.

    Returns how many are left, and how many of those have a score.
    """
    kept = found = 0
    for row in range(len(table)):
        parent, item, count = np.uint64(table[row, PARENT]), table[row, ITEM], table[row, COUNT]
        bound = min(table[row, BOUND], parents[parent, BOUND], label_bounds[item >> 1])
        if bound < min_count:
            continue
        for column in range(COLUMNS if kept < row else 0):
            table[kept, column] = table[row, column]
        table[kept, BOUND], table[kept, NODE] = bound, first_node + kept
        score = min(count, bound) if is_sought[row] and count >= min_count else 0
        batch[_PARENT, kept], batch[_ITEM, kept] = parents[parent, NODE], item
        batch[_COUNT, kept], batch[_BOUND, kept], batch[_SCORE, kept] = count, bound, score
        kept += 1
        found += score > 0
    return kept, found


class Recounter:
    """Follows a given tree, and writes each node's count into `counts`."""

    min_count = 1

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.max_size = tree.depth
        self.counts = np.zeros(len(tree), np.int32)

    def admit(self, patterns: Frontier) -> Frontier:
        parents = patterns.parent_table[:, NODE][patterns.table[:, PARENT]].astype(np.int32)
        nodes = self._tree.find_children(parents, patterns.table[:, ITEM].astype(np.int32))
        patterns.table[:, NODE] = nodes
        return patterns.where(nodes != MISSING)

    def record(self, patterns: Frontier) -> Frontier:
        nodes = patterns.table[:, NODE]
        self.counts[nodes] = patterns.table[:, COUNT]
        starts = self._tree.child_starts
        has_children = starts[nodes + 2] > starts[nodes + 1]
        return patterns.where(has_children & (patterns.table[:, BOUND] >= self.min_count))
