"""Where a pattern occurs, worked out on demand for any pattern, frequent or not."""

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.resolved_search import LARGEST_EPISODE, resolve_search
from episode_studio.mining.result import Result, items_of
from episode_studio.mining.search.parallel import parallel_occurrences
from episode_studio.mining.search.projection import earliest_matches
from episode_studio.mining.search.searcher import true_counts
from episode_studio.mining.search.serial import picked_occurrences
from episode_studio.mining.suggestion.suggest import suggest_k
from episode_studio.mining.tree import Tree, TreeBuilder, tree_of_all_parts
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Search


def find_occurrences(result: Result, pattern: Pattern, job: Job | None = None) -> Ints:
    """A row of events for each counted occurrence, in the log's order.

    Column j is an event of `pattern.labels[j]`; a parallel episode's are in time order instead.
    Sequences give the earliest occurrence in each case. A label that the log lacks gives none.
    """
    if any(result.log.label_index(name) is None for name in pattern.labels):
        return np.empty((0, len(pattern)), np.int32)
    node = result.find(pattern)
    count = None if node is None else int(result.tree.count[node])
    return occurrences_on(result.indexed, pattern, job or Job(), count)


def count(log: EventLog, search: Search, pattern: Pattern, job: Job | None = None) -> Ints:
    """The pattern's occurrences under a search's way of counting, without mining."""
    job = job or Job()
    search, _ = suggest_k(log, search, job)
    return occurrences_on(IndexedLog(log, resolve_search(log, search)), pattern, job)


def occurrences_on(
    indexed: IndexedLog, pattern: Pattern, job: Job, known_count: int | None = None
) -> Ints:
    if pattern.kind != indexed.resolved.kind:
        raise InputError(
            f"A {pattern.kind} pattern cannot be counted in a {indexed.resolved.kind} run."
        )
    if pattern.kind != "sequences" and len(pattern) > LARGEST_EPISODE:
        raise InputError(f"An episode can have at most {LARGEST_EPISODE:,} events.")
    items = items_of(indexed.log, pattern)
    if pattern.kind == "parallel":
        return parallel_occurrences(indexed, items >> 1, job)
    if pattern.kind == "sequences" and not indexed.resolved.bounds_time:
        return earliest_matches(indexed, items)
    taken = picked_occurrences(indexed, items, job)
    repeats_a_label = len(set(pattern.labels)) < len(pattern)
    may_be_capped = repeats_a_label and COUNTINGS[indexed.resolved.counting].is_capped
    if known_count is None and may_be_capped and len(taken):
        parts, node = counted_parts(indexed, items, job)
        known_count = int(parts.count[node])
    return taken[:known_count]


def counted_parts(indexed: IndexedLog, items: Ints, job: Job) -> tuple[Tree, int]:
    """A tree of an ordered pattern's contiguous parts with their true counts, and its own node."""
    builder = TreeBuilder()
    builder.add_rows(items.reshape(1, -1))
    parts, moved = tree_of_all_parts(builder.finish())
    parts.count[:] = true_counts(indexed, parts, job)
    job.check()
    return parts, int(moved[-1])


def typical_delay(
    result: Result, pattern: Pattern, job: Job | None = None, *, at_start: bool = False
) -> float | None:
    """The median ticks between the last two steps, or the first two, if the pattern occurs."""
    if len(pattern.steps) < 2:
        return None
    events = find_occurrences(result, pattern, job)
    times = result.log.times
    later = len(pattern.steps[0]) if at_start else len(pattern) - len(pattern.steps[-1])
    delays = times[events[:, later]] - times[events[:, later - 1]]
    return float(np.median(delays)) if len(delays) else None
