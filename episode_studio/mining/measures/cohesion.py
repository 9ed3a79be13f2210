"""Cohesion: a serial episode's frequency against that of its labels in any order."""

import threading
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from episode_studio.errors import Cancelled
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.end_lists import Lists
from episode_studio.mining.search.frames import FRAME_EVENTS
from episode_studio.mining.search.frontier import Frontier
from episode_studio.mining.search.multisets import MultisetCounter
from episode_studio.mining.search.parallel import multiset_rows
from episode_studio.mining.search.small_runs import SmallRunCounter
from episode_studio.mining.search.threads import in_parts, work_through
from episode_studio.mining.tree import ROOT, Tree

_LARGEST_NUMBER = 1 << 62
_BLOCK = 1 << 16
_TASK_WORK = 1 << 20
_LEAST_FOR_MASKS = 1 << 15  # events; for fewer, compiling `small_runs` takes more than it saves


class _Task(NamedTuple):
    block: range
    uses_masks: bool
    part: slice | None = None  # the families to count; None to make a task of each part
    anchors: Frontier | None = None  # of all the families, in a block without masks


def measure(indexed: IndexedLog, tree: Tree, is_found: Bools, job: Job) -> Floats:
    """By node: NaN for single steps, for nodes not asked for, and for any that a cancel left."""
    values = np.full(len(tree), np.nan)
    nodes = np.flatnonzero(is_found & (tree.prefix != ROOT) & (tree.count > 0)).astype(np.int32)
    if len(nodes) and not job.cancelled:
        job.report("Counting cohesion", 0.0)
        with suppress(Cancelled):
            multisets, of_node = _distinct(multiset_rows(tree, nodes), job)
            counts = tree.count[nodes]
            in_any_order = parallel_counts(indexed, multisets, job)[of_node]
            values[nodes] = counts / np.maximum(counts, in_any_order)
    return values


def _distinct(rows: Ints, job: Job) -> tuple[Ints, Longs]:
    """The different rows, and which of them each row is."""
    numbers = np.zeros(len(rows), np.int64)
    for column in rows.T:
        job.check()
        factor = int(column.max()) + 2
        if numbers.max() >= _LARGEST_NUMBER // factor:
            numbers = np.unique(numbers, return_inverse=True)[1]
        numbers = numbers * factor + column + 1
    distinct, places = np.unique(numbers, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[places] = np.arange(len(rows))
    job.check()
    return rows[examples], places


def parallel_counts(indexed: IndexedLog, multisets: Ints, job: Job) -> Floats:
    """The parallel frequency of each multiset of two labels or more, summed over blocks."""
    counter, lists = MultisetCounter(indexed, job), Lists(indexed)
    small_runs = SmallRunCounter(indexed, job)
    label_sets, family_of = _distinct(_without_repeats(multisets), job)
    order = np.argsort(family_of, kind="stable")
    multisets = multisets[order]
    families = np.searchsorted(family_of[order], np.arange(len(label_sets) + 1))
    ranks = np.where(label_sets >= 0, counter.ranks[label_sets], -1)
    label_sets = np.take_along_axis(label_sets, np.argsort(-ranks, axis=1), axis=1)
    rarest = label_sets[:, 0].astype(np.int64)

    blocks = _blocks(indexed)
    parts = in_parts(indexed.log.label_counts[rarest] * np.diff(families), _TASK_WORK * len(blocks))
    totals = np.zeros((2, len(multisets)), np.int64)  # occurrences, and blocks counted
    lock = threading.Lock()

    def handle(task: _Task) -> list[_Task]:
        block, uses_masks, part, anchors = task
        if part is None:
            anchors = None if uses_masks else lists.of_every_label(block).take(rarest)
            return [task._replace(part=part, anchors=anchors) for part in parts]
        starts = families[part.start : part.stop + 1]
        rows = slice(starts[0], starts[-1])
        episodes = (multisets[rows], starts - starts[0])
        if anchors is None:
            counts, anchors = small_runs.count(block, label_sets[part], *episodes)
            counts += counter.count(anchors, *episodes)
        else:
            counts = counter.count(anchors.take(part), *episodes)
        if not job.cancelled:
            with lock:
                totals[0, rows] += counts
                totals[1, rows] += 1
        return []

    def report() -> None:
        job.report("Counting cohesion", totals[1].mean() / len(blocks))

    work_through(blocks, handle, indexed.resolved.threads, job, report)
    return np.where(totals[1] == len(blocks), totals[0], np.nan)[np.argsort(order)]


def _blocks(indexed: IndexedLog) -> list[_Task]:
    """Parts of the log that fit a core's cache, cut where no occurrence crosses."""
    ends = indexed.unbroken_ends
    marks = np.append(np.arange(_BLOCK, ends[-1], _BLOCK), ends[-1])
    places = np.unique(np.searchsorted(ends, marks))
    cuts = ends[places].tolist()
    return [
        _Task(block, ends[-1] >= _LEAST_FOR_MASKS and len(block) <= FRAME_EVENTS * breaks)
        for block, breaks in zip(
            map(range, [0, *cuts], cuts), np.diff(places, prepend=-1).tolist(), strict=True
        )
    ]


def _without_repeats(multisets: Ints) -> Ints:
    is_new = multisets >= 0
    is_new[:, 1:] &= multisets[:, 1:] != multisets[:, :-1]
    label_sets = np.full_like(multisets, -1)
    label_sets[np.nonzero(is_new)[0], np.cumsum(is_new, axis=1)[is_new] - 1] = multisets[is_new]
    return label_sets
