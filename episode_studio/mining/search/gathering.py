"""Lists the events that may follow each pattern's entries: the candidates for its children."""

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Ints, Longs
from episode_studio.mining.search.frontier import BEGIN, END, EVENT
from episode_studio.mining.search.intrinsics import (
    BLOCK,
    LOOK_AHEAD,
    copy_block,
    fill_block,
    prefetch,
)

BATCH = 1 << 19  # candidates that are gathered before their patterns are counted
_FAR = 128  # events
_STAGES = 4  # at which a grouped list may be given up


@inner_kernel
def _list_events(
    labels: Ints, low: int, high: int, link: int, candidates: Longs, their_labels: Ints, filled: int
) -> int:
    """List the events low:high, and perhaps a block too many; returns the new `filled`."""
    while low + BLOCK <= len(labels):
        copy_block(labels, low, their_labels, filled)
        fill_block(candidates, filled, link << 32 | low, 1)
        if high - low <= BLOCK:
            return filled + high - low
        low, filled = low + BLOCK, filled + BLOCK
    for event in range(low, high):
        candidates[filled], their_labels[filled] = link << 32 | event, labels[event]
        filled += 1
    return filled


@inner_kernel
def _list_firsts(
    labels: Ints,
    previous_alike: Ints,
    low: int,
    high: int,
    link: int,
    candidates: Longs,
    their_labels: Ints,
    filled: int,
) -> int:
    """As `_list_events`, but only the first event of each label."""
    for event in range(low, high):
        is_first = previous_alike[np.uint64(event)] < low
        # Far into a window nearly all are repeats, and only there would a branch be foreseen.
        if event < low + _FAR or is_first:
            candidates[np.uint64(filled)] = link << 32 | event
            their_labels[np.uint64(filled)] = labels[np.uint64(event)]
            filled += is_first
    return filled


@inner_kernel
def _has_frequent_label(labels: Ints, begin: int, end: int, least: int, tally: Longs) -> bool:
    """Most patterns have no child. Dropping their candidates at once keeps a batch in the cache."""
    found = False
    for place in range(begin, end):
        label = np.uint32(labels[np.uint64(place)])
        tally[label] += 1
        if tally[label] >= least:
            found, end = True, place + 1
            break
    if len(tally) < end - begin:
        tally[:] = 0
    else:
        for place in range(begin, end):
            tally[np.uint32(labels[np.uint64(place)])] = 0
    return found


@kernel
def gather_chained(
    table: Longs,
    entries: Longs,
    labels: Ints,
    first: Ints,
    last: Ints,
    candidates: Longs,
    their_labels: Ints,
    bounds: Longs,
    min_length: int,
    tally: Longs,
) -> int:
    """List each event in the merged windows of each pattern; returns how many patterns fitted."""
    filled = 0
    room = len(candidates) - BLOCK
    for row in range(len(table)):
        covered = 0
        end = table[row, END]
        for place in range(table[row, BEGIN], end):
            coming = entries[np.uint64(min(place + LOOK_AHEAD, end))] & EVENT
            prefetch(first, coming)
            prefetch(last, coming)
            prefetch(labels, coming + 1)
            prefetch(labels, coming + BLOCK)
            event = np.uint64(entries[np.uint64(place)] & EVENT)
            low = max(first[event], covered)
            covered = max(last[event], low)
            if filled + covered - low > room:
                return row
            filled = _list_events(labels, low, covered, place, candidates, their_labels, filled)
        if not _has_frequent_label(their_labels, bounds[row], filled, min_length, tally):
            filled = bounds[row]
        bounds[row + 1] = filled
        if filled >= BATCH:
            return row + 1
    return len(table)


@kernel
def gather_grouped(
    table: Longs,
    entries: Longs,
    labels: Ints,
    first: Ints,
    last: Ints,
    candidates: Longs,
    their_labels: Ints,
    bounds: Longs,
    min_length: int,
    tally: Longs,
    group_ends: Ints,
    previous_alike: Ints,
    latest_only: bool,
) -> int:
    """As `gather_chained`, but windows merge only within a group, and stop at its end."""
    filled = 0
    earliest_only = len(previous_alike) > 0
    for row in range(len(table)):
        group = -1
        covered = 0
        begin, end = table[row, BEGIN], table[row, END]
        for stage in range(_STAGES):
            # Each entry from `until` on adds at most one to a child's count.
            least = min_length >> (_STAGES - 1 - stage)
            until = max(end - (min_length - least), begin)
            for place in range(begin, until):
                coming = entries[np.uint64(min(place + LOOK_AHEAD, end))]
                prefetch(first, coming & EVENT)
                if not earliest_only:
                    prefetch(last, coming & EVENT)
                prefetch(labels, (coming & EVENT) + 1)
                prefetch(labels, (coming & EVENT) + BLOCK)
                prefetch(group_ends, coming >> 32)
                entry = entries[np.uint64(place)]
                covered = covered if entry >> 32 == group else 0
                group = entry >> 32
                low = max(first[np.uint64(entry & EVENT)], covered)
                high = group_ends[np.uint64(group)]
                if latest_only and place + 1 < end:
                    high = min(high, first[np.uint64(entries[np.uint64(place + 1)] & EVENT)])
                covered = max(
                    low, high if earliest_only else min(high, last[np.uint64(entry & EVENT)])
                )
                if filled + covered - low + BLOCK > len(candidates):
                    return row
                # Repeats of a label cost less to list than to look for, unless they could be many.
                if not earliest_only or (covered - low <= 2 * BLOCK and filled < 2 * BATCH):
                    filled = _list_events(
                        labels, low, covered, group, candidates, their_labels, filled
                    )
                    continue
                filled = _list_firsts(
                    labels, previous_alike, low, covered, group, candidates, their_labels, filled
                )
            begin = until
            if least and not _has_frequent_label(their_labels, bounds[row], filled, least, tally):
                filled = bounds[row]
                break
        bounds[row + 1] = filled
        if filled >= BATCH:
            return row + 1
    return len(table)
