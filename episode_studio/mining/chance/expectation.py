"""Counts episodes in copies of the log, for the columns `expected` and `lift`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Floats, Longs
from episode_studio.job import Job
from episode_studio.mining.chance.copies import Copies
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.searcher import true_counts
from episode_studio.mining.search.threads import work_through
from episode_studio.mining.tree import Tree

_COPIES, _COPIES_OF_A_LARGE_LOG, _LARGE_LOG = 10, 4, 200_000  # of each kind
_EVENTS_AT_ONCE = 25_000_000  # over all the copies that are being counted
_WORK_FOR_THREADS = 3_000_000  # events times patterns; with fewer, they only wait for the GIL
_UNSEEN = 3  # with 95% confidence, what never turned up was due fewer times than this
_TOTALS_FOR_ANOTHER_DIGIT = (25, 2_500)  # which are known to within 20% and 2%
STAGE = "Testing against chance"


class InCopies(NamedTuple):
    """By node, the occurrences in all the copies of each kind."""

    shifted: Longs
    shuffled: Longs
    copies: int  # of each kind


def count_in_copies(indexed: IndexedLog, tree: Tree, seed: int, job: Job) -> InCopies:
    """The tree must hold every suffix of its patterns. No count depends on the other nodes."""
    resolved, source = indexed.resolved, Copies(indexed.log, indexed.resolved.reach)
    copies = _COPIES if len(indexed.log) < _LARGE_LOG else _COPIES_OF_A_LARGE_LOG
    threads = resolved.threads if len(indexed.log) * len(tree) > _WORK_FOR_THREADS else 1
    at_once = int(np.clip(_EVENTS_AT_ONCE // len(indexed.log), 1, min(threads, 2 * copies)))
    resolved = replace(resolved, threads=threads // at_once)
    counts: dict[int, Longs] = {}

    def count_copy(copy: int) -> tuple[()]:
        draw = source.shifted if copy < copies else source.shuffled
        log = draw(np.random.default_rng([seed, copy]))
        counts[copy] = true_counts(IndexedLog(log, resolved), tree, job).astype(np.int64)
        return ()

    def report() -> None:
        job.report(STAGE, len(counts) / (2 * copies))

    work_through(range(2 * copies), count_copy, at_once, job, report)
    job.check()
    shifted, shuffled = (
        sum((counts[copy] for copy in range(first, first + copies)), np.zeros(len(tree), np.int64))
        for first in (0, copies)
    )
    return InCopies(shifted, shuffled, copies)


def expected_and_lift(tree: Tree, found: InCopies) -> tuple[Floats, Floats]:
    """By node, from the kind of copy that comes nearer to its count, to the digits that are known.

    Where no copy holds it, `expected` is 0 and `lift` is a lower bound.
    """
    # Shifting keeps a label's own repeats, so it cannot say what chance would make of them.
    is_mixed = tree.with_descendants((tree.size > 1) & (tree.label != tree.label[tree.parent]))
    shifted = np.where(is_mixed, found.shifted, found.shuffled)
    fewer, more = np.minimum(shifted, found.shuffled), np.maximum(shifted, found.shuffled)
    # Shuffling puts any label into the place of a step of a real chain, which would make a label
    # that has nothing to do with that chain seem to keep away from it.
    totals = np.where(tree.count * float(found.copies) < np.sqrt(fewer * 1.0 * more), fewer, more)
    digits = 1 + np.searchsorted(_TOTALS_FOR_ANOTHER_DIGIT, totals, side="right")
    lift = tree.count * float(found.copies) / np.where(totals > 0, totals, _UNSEEN)
    return (
        _rounded(totals / found.copies, digits, np.rint),
        np.where(totals > 0, _rounded(lift, digits, np.rint), _rounded(lift, digits, np.floor)),
    )


def _rounded(values: Floats, digits: Longs, to_whole: np.ufunc) -> Floats:
    places = digits - 1 - np.floor(np.log10(np.where(values > 0, values, 1)))
    # Powers of ten are exact only above 1, so one of these two is always 1.
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    return np.asarray(to_whole(values * up / down) * down / up)
