"""Cohesion: a serial episode's frequency against that of its labels in any order."""

import numpy as np

from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.frontier import ITEM, WORK
from episode_studio.mining.lists import Lists
from episode_studio.mining.multisets import MultisetCounter
from episode_studio.mining.parallel import multiset_rows
from episode_studio.mining.threads import work_through
from episode_studio.mining.track import Track
from episode_studio.mining.tree import Tree, TreeBuilder

_TASK_WORK = 1 << 17


def cohesion(track: Track, tree: Tree, nodes: Ints, job: Job) -> Floats:
    """By node: NaN for single events, for nodes not asked for, and for any that a cancel left."""
    values = np.full(len(tree), np.nan)
    nodes = nodes[tree.size[nodes] > 1]
    if len(nodes) and not job.cancelled:
        job.report("Counting cohesion", 0.0)
        multisets, of_node = _distinct(multiset_rows(tree, nodes))
        counts = tree.count[nodes]
        values[nodes] = counts / np.maximum(counts, _count(track, multisets, job)[of_node])
    return values


def _distinct(rows: Ints) -> tuple[Ints, Longs]:
    """The different rows, and which of them each row is."""
    numbers = TreeBuilder().add_rows(rows)
    _, examples, places = np.unique(numbers, return_index=True, return_inverse=True)
    return rows[examples], places


def _count(track: Track, multisets: Ints, job: Job) -> Floats:
    counter = MultisetCounter(track, job)
    label_sets, family_of = _distinct(_without_repeats(multisets))
    order = np.argsort(family_of, kind="stable")
    multisets = multisets[order]
    families = np.searchsorted(family_of[order], np.arange(len(label_sets) + 1))

    ranks = np.where(label_sets >= 0, counter.ranks[label_sets], -1)
    rarest = label_sets[np.arange(len(label_sets)), ranks.argmax(axis=1)]
    lists = Lists(track).seed(1)
    anchors = lists.take(np.argsort(lists.table[:, ITEM])[rarest])
    work = np.cumsum(anchors.table[:, WORK] * np.diff(families))
    cuts = [0, *(np.flatnonzero(np.diff(work // _TASK_WORK)) + 1), len(label_sets)]
    tasks = list(map(slice, cuts, cuts[1:]))
    counts = np.full(len(multisets), np.nan)
    finished: list[slice] = []

    def handle(part: slice) -> tuple[()]:
        starts = families[part.start : part.stop + 1]
        rows = slice(starts[0], starts[-1])
        counted = counter.count(anchors.take(part), multisets[rows], starts - starts[0])
        if not job.cancelled:
            counts[order[rows]] = counted
        finished.append(part)
        return ()

    def report() -> None:
        job.report("Counting cohesion", len(finished) / len(tasks))

    work_through(tasks, handle, track.plan.threads, job, report)
    return counts


def _without_repeats(multisets: Ints) -> Ints:
    is_new = multisets >= 0
    is_new[:, 1:] &= multisets[:, 1:] != multisets[:, :-1]
    label_sets = np.full_like(multisets, -1)
    label_sets[np.nonzero(is_new)[0], np.cumsum(is_new, axis=1)[is_new] - 1] = multisets[is_new]
    return label_sets
