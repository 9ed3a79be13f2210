"""Puts patterns from the order in which a search met them into that of a `Tree`."""

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Ints
from episode_studio.mining.tree import ROOT, Tree


def tree_of(parents: Ints, items: Ints, counts: Ints, kept: Ints) -> tuple[Tree, Ints]:
    """The tree of the kept patterns, which include their parents, and the pattern at each node."""
    by_item, _ = sorted_by(items, kept)
    by_parent, starts = sorted_by(parents, by_item, len(parents))
    order, new_parents, sizes = (np.empty_like(kept) for _ in range(3))
    _walk_by_level(by_parent, starts, order, new_parents, sizes)
    return Tree(new_parents, items.take(order), sizes, counts.take(order)), order


def sorted_by(keys: Ints, rows: Ints, highest: int | None = None) -> tuple[Ints, Ints]:
    """A stable counting sort, by keys from -1 up. Key k ends up at starts[k + 1]:starts[k + 2]."""
    starts = np.zeros((highest or keys.max(initial=0)) + 4, np.int32)
    ordered = np.empty_like(rows)
    _sort_by(keys, rows, starts, ordered)
    return ordered, starts


@kernel
def _sort_by(keys: Ints, rows: Ints, starts: Ints, ordered: Ints) -> None:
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
