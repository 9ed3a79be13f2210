"""The prefix tree in which episodes and sequences alike are kept, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Floats, Ints, Longs

ROOT = -1
MISSING = -2


@dataclass(frozen=True, eq=False)
class Tree:
    """A node is the pattern of its parent plus one item; nodes are sorted by parent, then item.

    An item is twice a label, plus one if it joins the parent's last step and begins no new one.
    """

    parent: Ints
    item: Ints
    size: Ints
    count: Ints

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def label(self) -> Ints:
        return self.item >> 1

    @cached_property
    def joins(self) -> Bools:
        return (self.item & 1).astype(np.bool_)

    @property
    def depth(self) -> int:
        return int(self.size[-1]) if len(self) else 0

    @cached_property
    def child_starts(self) -> Ints:
        """The children of node n, or of ROOT, are child_starts[n + 1]:child_starts[n + 2]."""
        counts = np.bincount(self.parent + 2, minlength=len(self) + 2)
        return np.cumsum(counts, dtype=np.int32)

    @cached_property
    def prefix(self) -> Ints:
        """Each pattern without its last step, or ROOT."""
        prefix = self.parent.copy()
        for level in self.levels() if self.joins.any() else ():
            np.copyto(prefix[level], prefix[self.parent[level]], where=self.joins[level])
        return prefix

    @cached_property
    def suffix(self) -> Ints:
        """Each pattern without its first step: a node, ROOT or MISSING."""
        suffix = np.empty(len(self), np.int32)
        _link_suffixes(self.parent, self.item, self.child_starts, suffix)
        return suffix

    @cached_property
    def repeats(self) -> Bools:
        """Marks the patterns in which a label stands twice."""
        repeats = np.zeros(len(self), np.bool_)
        _mark_repeats(self.parent, self.label, repeats)
        return repeats

    def levels(self) -> Iterator[slice]:
        """The nodes of each size, smallest first."""
        starts = np.searchsorted(self.size, np.arange(1, self.depth + 2, dtype=np.int32))
        return map(slice, starts[:-1], starts[1:])

    def counts_at(self, nodes: Ints) -> Floats:
        """The nodes' counts, with NaN for ROOT and MISSING."""
        return np.concatenate([self.count, [np.nan, np.nan]]).take(nodes)

    def shares_of(self, parts: Ints) -> Floats:
        """Each count over that of a part of its pattern; NaN for a part that is ROOT or MISSING."""
        with np.errstate(invalid="ignore"):
            return self.count / self.counts_at(parts)

    def children(self, node: int) -> Ints:
        return np.arange(self.child_starts[node + 1], self.child_starts[node + 2], dtype=np.int32)

    def find(self, items: Ints) -> int | None:
        node = ROOT
        for item in items:
            start, end = self.child_starts[node + 1 : node + 3]
            node = int(start + np.searchsorted(self.item[start:end], item))
            if node == end or self.item[node] != item:
                return None
        return node

    def find_children(self, parents: Ints, items: Ints) -> Ints:
        found = np.empty(len(parents), np.int32)
        _find_children(self.item, self.child_starts, parents, items, found)
        return found

    def spell(self, nodes: Ints, after: Ints | None = None) -> tuple[Ints, Longs]:
        """The nodes' items end to end, and where each node's begin; `after` drops an ancestor's."""
        nodes = np.array(nodes, np.int32)
        sizes = self.size[nodes] - (0 if after is None else self.size[after])
        starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        items = np.empty(starts[-1], np.int32)
        _spell(self.parent, self.item, nodes, starts, items)
        return items, starts

    def label_rows(self, nodes: Ints) -> Ints:
        """The labels of nodes of one size, a row for each."""
        return (self.spell(nodes)[0] >> 1).reshape(len(nodes), -1)

    def preorder(self) -> Ints:
        """By node, its place in a walk that takes each node before its children."""
        spans = np.ones(len(self), np.int32)
        for level in reversed(list(self.levels())[1:]):
            np.add.at(spans, self.parent[level], spans[level].copy())
        before = np.cumsum(spans, dtype=np.int64) - spans
        among_siblings = before - before[self.child_starts[self.parent + 1]]
        places = np.full(len(self) + 1, -1, np.int32)
        for level in self.levels():
            places[level] = places[self.parent[level]] + 1 + among_siblings[level]
        return places[:-1]

    def with_ancestors(self, nodes: Bools) -> Bools:
        closed = nodes.copy()
        for level in reversed(list(self.levels())[1:]):
            closed[self.parent[level][closed[level]]] = True
        return closed

    def with_descendants(self, nodes: Bools) -> Bools:
        closed = nodes.copy()
        for level in list(self.levels())[1:]:
            closed[level] |= closed[self.parent[level]]
        return closed

    def with_rest_of_step(self, nodes: Bools) -> Bools:
        """These nodes, and the descendants that only add to their last step."""
        closed = nodes.copy()
        for level in self.levels() if self.joins.any() else ():
            closed[level] |= closed[self.parent[level]] & self.joins[level]
        return closed

    def keep(self, nodes: Bools) -> "Tree":
        """The tree of these nodes, which must include their ancestors."""
        if nodes.all():
            return self
        renumbered = np.append(np.cumsum(nodes, dtype=np.int32) - 1, np.int32(ROOT))
        parents = renumbered[self.parent[nodes]]
        return Tree(parents, self.item[nodes], self.size[nodes], self.count[nodes])


class TreeBuilder:
    """Builds a tree a level at a time, merging equal nodes."""

    def __init__(self) -> None:
        self._levels: list[Longs] = []
        self._node_count = 0

    def add_level(self, parents: Ints, items: Ints) -> Ints:
        """Add children of the last level's nodes, in any order; returns their node numbers."""
        keys, places = np.unique(parents.astype(np.int64) << 32 | items, return_inverse=True)
        self._levels.append(keys)
        self._node_count += len(keys)
        return (places + (self._node_count - len(keys))).astype(np.int32)

    def add_rows(self, rows: Ints) -> Ints:
        """Add one pattern for each row of items, padded with -1; returns their node numbers."""
        nodes = np.full(len(rows), ROOT, np.int32)
        for items in rows.T:
            going_on = items >= 0
            nodes[going_on] = self.add_level(nodes[going_on], items[going_on])
        return nodes

    def finish(self) -> Tree:
        """The tree, with counts of 0 for the caller to fill in."""
        keys = np.concatenate([np.empty(0, np.int64), *self._levels])
        sizes = np.arange(1, len(self._levels) + 1, dtype=np.int32)
        return Tree(
            parent=(keys >> 32).astype(np.int32),
            item=keys.astype(np.int32),
            size=np.repeat(sizes, [len(level) for level in self._levels]),
            count=np.zeros(len(keys), np.int32),
        )


def tree_of_all_parts(tree: Tree) -> tuple[Tree, Ints]:
    """An uncounted tree of every contiguous part of the patterns, and where the patterns went."""
    builder = TreeBuilder()
    # For each node, the part of the current size that ends as it does.
    ending = np.full(len(tree) + 1, ROOT, np.int32)
    moved = np.empty(len(tree), np.int32)
    for level in tree.levels():
        rest = slice(level.start, len(tree))
        items = tree.item[rest] if level.start else tree.item & ~1
        ending[rest] = builder.add_level(ending[tree.parent[rest]], items)
        moved[level] = ending[level]
    return builder.finish(), moved


@inner_kernel
def find_child(items: Ints, child_starts: Ints, parent: int, item: int) -> int:
    """The child of a node or of ROOT, or MISSING."""
    if parent == MISSING:
        return MISSING
    low = child_starts[parent + 1]
    width = child_starts[parent + 2] - low
    if width == 0:
        return MISSING
    while width > 1:
        half = width >> 1
        low += half * (items[low + half] <= item)
        width -= half
    return low if items[low] == item else MISSING


@kernel
def _find_children(
    items: Ints, child_starts: Ints, parents: Ints, items_sought: Ints, found: Ints
) -> None:
    for index in range(len(parents)):
        found[index] = find_child(items, child_starts, parents[index], items_sought[index])


@kernel
def _link_suffixes(parents: Ints, items: Ints, child_starts: Ints, suffix: Ints) -> None:
    for node in range(len(parents)):
        parent = parents[node]
        if parent == ROOT or (suffix[parent] == ROOT and items[node] & 1):
            suffix[node] = ROOT
        else:
            suffix[node] = find_child(items, child_starts, suffix[parent], items[node])


@kernel
def _spell(parents: Ints, items: Ints, nodes: Ints, starts: Longs, spelled: Ints) -> None:
    for index in range(len(nodes)):
        node = nodes[index]
        for place in range(starts[index + 1] - 1, starts[index] - 1, -1):
            spelled[place] = items[node]
            node = parents[node]


@kernel
def _mark_repeats(parents: Ints, labels: Ints, repeats: Bools) -> None:
    for node in range(len(parents)):
        ancestor = parents[node]
        repeats[node] = ancestor != ROOT and repeats[ancestor]
        while ancestor != ROOT and not repeats[node]:
            repeats[node] = labels[ancestor] == labels[node]
            ancestor = parents[ancestor]
