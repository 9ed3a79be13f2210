"""Maximal and closed patterns, found by walking each pattern's parts down the prefix tree."""

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Bytes, Ints
from episode_studio.job import Job
from episode_studio.mining.tree import MISSING, ROOT, Tree, find_child

# The columns kept for each position of the pattern being walked...
_ITEM, _STEP, _BEFORE, _HANDED_ON = range(4)
# ...and for each node that the walk has reached: the first and last step at which it did.
_NODE, _FIRST_STEP, _LAST_STEP = range(3)


def maximal(tree: Tree, nodes: Bools, job: Job) -> Bools:
    """Those of the nodes that are no subsequence of another of them."""
    return nodes & ~_covered(tree, nodes, job, equal_only=False, hand_on=True)


def closed(tree: Tree, nodes: Bools, has_gap: bool, job: Job) -> Bools:
    """Those of the nodes that are no subsequence of another of them with the same count."""
    # Under a largest gap, a pattern between two of equal count need not share that count.
    return nodes & ~_covered(tree, nodes, job, equal_only=True, hand_on=not has_gap)


def _covered(tree: Tree, sources: Bools, job: Job, *, equal_only: bool, hand_on: bool) -> Bools:
    covered = np.zeros(len(tree), np.bool_)
    _cover(
        *(tree.parent, tree.item, tree.size, tree.count, tree.child_starts),
        *(sources, equal_only, hand_on),
        np.empty((tree.depth + 1, 4), np.int32),
        np.empty((2 * len(tree) + 2, 3), np.int32),
        np.zeros(len(tree), np.int32),
        covered,
        job.stop_flag,
    )
    job.check()
    return covered


@inner_kernel
def _without(items: Ints, child_starts: Ints, path: Ints, size: int, gone: int) -> int:
    """The node of the pattern without one position, or MISSING."""
    node = int(path[gone, _BEFORE])
    for position in range(gone + 1, size):
        item = path[position, _ITEM]
        if position == gone + 1:
            item &= ~1 | path[gone, _ITEM]  # it opens its step if the one that went did
        node = find_child(items, child_starts, node, item)
        if node == MISSING:
            break
    return node


@inner_kernel
def _walk(
    items: Ints,
    counts: Ints,
    child_starts: Ints,
    path: Ints,
    size: int,
    least: int,
    reached: Ints,
    place_of: Ints,
) -> int:
    """Reach each subsequence in the tree that keeps the positions handed on; returns how many."""
    reached[0, _NODE], reached[0, _FIRST_STEP], reached[0, _LAST_STEP] = ROOT, -1, -1
    known = 1
    for position in range(size):
        step, item = path[position, _STEP], path[position, _ITEM] & ~1
        known_before = known
        kept_from = known if path[position, _HANDED_ON] else 0
        for index in range(known_before):
            for joins in range(2):
                if (
                    reached[index, _LAST_STEP] != step
                    if joins
                    else reached[index, _FIRST_STEP] >= step
                ):
                    continue
                child = find_child(items, child_starts, reached[index, _NODE], item + joins)
                if child == MISSING or counts[child] < least:
                    continue
                place = place_of[child]
                if not (kept_from <= place < known and reached[place, _NODE] == child):
                    place = place_of[child] = known
                    reached[place, _NODE], reached[place, _FIRST_STEP] = child, step
                    known += 1
                reached[place, _LAST_STEP] = step
        if kept_from:
            known -= kept_from
            for index in range(known):
                for column in range(3):
                    reached[index, column] = reached[kept_from + index, column]
                place_of[reached[index, _NODE]] = index
            if known == 0:
                break
    return known


@kernel
def _cover(
    parents: Ints,
    items: Ints,
    sizes: Ints,
    counts: Ints,
    child_starts: Ints,
    sources: Bools,
    equal_only: bool,
    hand_on: bool,
    path: Ints,
    reached: Ints,
    place_of: Ints,
    covered: Bools,
    stop: Bytes,
) -> None:
    """Mark the parts of each source, largest source first.

    Where dropping one position leaves a node, that node is marked and will see to its own parts.
    Only the subsequences that keep all such positions then need a walk, and most often none does.
    """
    for node in range(len(parents) - 1, -1, -1):
        size = sizes[node]
        if size == 1 or stop[0]:
            return
        if not (hand_on if covered[node] else sources[node]):
            continue
        ancestor = node
        for position in range(size - 1, -1, -1):
            path[position, _ITEM] = items[ancestor]
            ancestor = path[position, _BEFORE] = parents[ancestor]
        step = -1
        free = 0
        for position in range(size):
            step += 1 - (path[position, _ITEM] & 1)
            path[position, _STEP] = step
            part = _without(items, child_starts, path, size, position) if hand_on else MISSING
            path[position, _HANDED_ON] = part != MISSING
            if part == MISSING:
                free += 1
            elif not equal_only or counts[part] == counts[node]:
                covered[part] = True
        if free < 2:
            continue
        least = counts[node] if equal_only else 0
        for index in range(
            _walk(items, counts, child_starts, path, size, least, reached, place_of)
        ):
            part = reached[index, _NODE]
            if part != ROOT and part != node and (not equal_only or counts[part] == counts[node]):
                covered[part] = True
