"""Puts patterns from the order in which a search met them into that of a `Tree`."""

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Ints
from episode_studio.mining.tree import ROOT, Tree


def tree_of(parents: Ints, items: Ints, counts: Ints, kept: Ints) -> tuple[Tree, Ints]:
    """The tree of the kept patterns, which include their parents, and the pattern at each node."""
    by_item, by_parent, order, new_parents, sizes = (np.empty_like(kept) for _ in range(5))
    _sort_by(items, kept, np.zeros(items.max(initial=0) + 4, np.int32), by_item)
    starts = np.zeros(len(parents) + 3, np.int32)
    _sort_by(parents, by_item, starts, by_parent)
    _walk_by_level(by_parent, starts, order, new_parents, sizes)
    return Tree(new_parents, items.take(order), sizes, counts.take(order)), order


@kernel
def _sort_by(keys: Ints, rows: Ints, starts: Ints, ordered: Ints) -> None:
    """A stable counting sort, by keys from -1 up. Key k ends up at starts[k + 1]:starts[k + 2]."""
    for row in rows:
        starts[np.uint32(keys[np.uint32(row)] + 3)] += 1
    total = 0
    for place in range(len(starts)):
        total += starts[place]
        starts[place] = total
    for row in rows:
        cursor = np.uint32(keys[np.uint32(row)] + 2)
        ordered[np.uint32(starts[cursor])] = row
        starts[cursor] += 1


@kernel
def _walk_by_level(by_parent: Ints, starts: Ints, order: Ints, parents: Ints, sizes: Ints) -> None:
    filled = 0
    for node in range(ROOT, len(order)):
        pattern, size = (ROOT, 0) if node == ROOT else (order[node], sizes[node])
        for place in range(starts[pattern + 1], starts[pattern + 2]):
            order[filled], parents[filled], sizes[filled] = by_parent[place], node, size + 1
            filled += 1
