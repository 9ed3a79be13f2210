"""How many of a pair's occurrences come from one meeting of two bursts, or of two timers.

Dividing the counts by that is the correction of Rao and Scott (Biometrics 48, 1992) for data in
clusters. Five meetings with 1, 1, 1, 1 and 30 occurrences have a size of 904 / 34, about 27, so
the 34 occurrences weigh little more than one.

Timers are told by the shift predictor of Perkel et al. (Biophys. J. 7, 1967), which needs no
period. Move every follower by the time between two of the pair's occurrences. That breaks a real
link. Two timers are in step again, and then all their occurrences in a case are one meeting.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bytes, Floats, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.chance.rhythms import Rhythms
from episode_studio.mining.indexed_log import IndexedLog

_LAGS = 8
_LAG_SHARE = 0.03  # of the occurrences in a case: long enough for a real cycle to lose its beat
_STILL_IN_STEP = 0.5  # of the occurrences beyond those due by chance


class _ByLabel(NamedTuple):
    """The events in the order of label, case and time."""

    starts: Longs  # label l has the places starts[l]:starts[l + 1] in the other arrays
    times: Longs
    cases: Ints
    bursts: Ints
    orders: Longs  # the follower's must be above the leader's
    min_gap: int
    reach: int
    serves_once: bool  # whether a follower can be in one occurrence only


def meeting_sizes(
    indexed: IndexedLog, leaders: Ints, followers: Ints, due: Floats, job: Job
) -> Floats:
    """For each pair of labels, the occurrences in the meeting of its average occurrence.

    `due` is how often each pair occurs by chance.
    """
    sizes = np.ones(len(leaders))
    if len(leaders) == 0:
        return sizes
    log, resolved, rhythms = indexed.log, indexed.resolved, Rhythms(indexed.log, job)
    events = rhythms.by_label
    by_label = _ByLabel(
        starts=np.append(0, np.cumsum(log.label_counts)),
        times=indexed.times[events],
        cases=rhythms.cases[events],
        bursts=np.cumsum(rhythms.opens_burst[events], dtype=np.int32),
        orders=indexed.times[events] if log.ties == "simultaneous" else events.astype(np.int64),
        min_gap=-1 if resolved.min_gap is None else resolved.min_gap,
        reach=resolved.reach,
        serves_once=resolved.counting != "head",
    )
    found, spare = np.empty((2, log.label_counts.max(), 2), np.int32)
    _measure(by_label, leaders, followers, due, found, spare, sizes, job.stop_flag)
    job.check()
    return sizes


@kernel
def _measure(
    events: _ByLabel,
    leaders: Ints,
    followers: Ints,
    due: Floats,
    found: Ints,
    spare: Ints,
    sizes: Floats,
    stop: Bytes,
) -> None:
    for pair in range(len(leaders)):
        if stop[0]:
            return
        leader, follower = leaders[pair], followers[pair]
        count = _match(events, leader, follower, 0, found)
        again = _most_after_a_shift(events, leader, follower, found[:count], spare)
        are_timers = again - due[pair] > _STILL_IN_STEP * max(count - due[pair], 0)
        groups = events.cases if are_timers else events.bursts
        squares = size = 0
        for at in range(count):
            (first, last), (first_before, last_before) = found[at], found[max(at - 1, 0)]
            goes_on = groups[first] == groups[first_before] and groups[last] == groups[last_before]
            size = size if goes_on or last == last_before else 0
            squares += 2 * size + 1
            size += 1
        sizes[pair] = max(squares, 1) / max(count, 1)


@inner_kernel
def _most_after_a_shift(
    events: _ByLabel, leader: int, follower: int, found: Ints, spare: Ints
) -> float:
    """The most occurrences under a few lags, which come from the case of the middle occurrence."""
    begin = end = len(found) // 2
    while end < len(found) and events.cases[found[end, 0]] == events.cases[found[begin, 0]]:
        end += 1
    while begin > 0 and events.cases[found[begin - 1, 0]] == events.cases[found[begin, 0]]:
        begin -= 1
    most = 0.0
    for attempt in range(_LAGS):
        apart = int(_LAG_SHARE * (end - begin)) + 1 + attempt
        if apart < end - begin:
            first = begin + (end - begin - apart) * attempt // _LAGS
            lag = events.times[found[first + apart, 0]] - events.times[found[first, 0]]
            if lag > events.reach:
                # One match is by construction, and the end of the case is left without followers.
                again = _match(events, leader, follower, lag, spare) - 1
                most = max(most, again * (1 + apart / (end - begin)))
    return most


@inner_kernel
def _match(events: _ByLabel, leader: int, follower: int, lag: int, found: Ints) -> int:
    """List the pair's occurrences, with every follower `lag` earlier; returns how many."""
    last, end = events.starts[follower], events.starts[follower + 1]
    count = 0
    for first in range(events.starts[leader], events.starts[leader + 1]):
        while last < end and events.cases[last] <= events.cases[first]:
            gap = events.times[last] - events.times[first]
            is_after = gap > lag if lag else events.orders[last] > events.orders[first]
            if events.cases[last] == events.cases[first] and is_after:
                if gap - lag > events.reach:
                    break
                if gap - lag > events.min_gap:
                    found[count, 0], found[count, 1] = first, last
                    count += 1
                    last += events.serves_once
                    break
            last += 1
    return count
