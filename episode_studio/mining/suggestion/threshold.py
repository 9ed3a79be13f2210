"""Finds the threshold that leaves a given number of patterns."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.collectors import Finder, FoundPatterns
from episode_studio.mining.search.searcher import Searcher
from episode_studio.mining.suggestion.sample import sample_of

_LARGEST_TIE = 700
_LARGE_LOG, _SAMPLE_SHARE = 100_000, 1 / 32
_UNDERSHOOT = 0.8  # a first try that is too high has to be done again; one too low is only slower


class Threshold(NamedTuple):
    threshold: int
    is_crowded: bool  # the commonest patterns are far more than were wanted
    patterns: FoundPatterns | None = None  # those at the threshold, if choosing it has found all


def threshold_for(indexed: IndexedLog, wanted: int, floor: int, job: Job) -> Threshold | None:
    """The highest threshold, down to the floor, that leaves so many patterns of several events.

    It stays above a count that a great many patterns share, unless no pattern would be left.
    None if there is no pattern even at the floor.
    """
    finder = _find_top(indexed, wanted, floor, _first_try(indexed, wanted, job), job)
    if finder.in_room:
        return Threshold(finder.min_count, is_crowded=False, patterns=finder.found())
    return Threshold(finder.min_count - 1, is_crowded=True) if finder.min_count > floor else None


def _first_try(indexed: IndexedLog, wanted: int, job: Job) -> int | None:
    """A guess from a sample, which spares a large log the many searches on the way down."""
    if len(indexed.log) < _LARGE_LOG:
        return None
    sample = sample_of(indexed.log, int(len(indexed.log) * _SAMPLE_SHARE))
    sample = sample.keep(np.ones(len(sample), np.bool_))  # a search needs every label to occur
    in_sample = _find_top(IndexedLog(sample, indexed.resolved), wanted, 2, None, job).min_count
    return int((in_sample - 2) / _SAMPLE_SHARE * _UNDERSHOOT)


def _find_top(
    indexed: IndexedLog, wanted: int, floor: int, first_try: int | None, job: Job
) -> Finder:
    resolved = indexed.resolved
    search = replace(resolved.search, top=wanted, limit=wanted + _LARGEST_TIE)
    indexed = indexed.with_thresholds(replace(resolved, min_count=floor))
    searcher = Searcher(indexed, search, job, "Choosing a threshold")
    finder = searcher.find_top(first_try, from_size=min(2, resolved.max_size))
    job.check()
    return finder
