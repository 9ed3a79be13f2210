"""Finds the time scales at which labels follow each other more often than chance would have it.

For each round gap, it estimates how many events have a partner within that gap: an event of the
label that most clearly leads or follows theirs. A time scale is a quantile of that curve, which
moves little from one part of a log to the next.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.events.round_gaps import Gap, round_gaps
from episode_studio.job import Job
from episode_studio.mining.chance.rhythms import Rhythms
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.mining.suggestion.sample import sample_of
from episode_studio.model.settings import Search

_MOST_EVENTS = 200_000
_MOST_LABELS = 200
_MOST_ANCHORS = 50_000
_MOST_NEIGHBOURS = 400
_MOST_FOLLOWERS = 12  # within k of the median event; beyond it, nearly anything is frequent
_SHORTEST, _USUAL = 0.02, 0.7  # quantiles of the gap to the next event
_FLANK = 5.0  # a delay up to k is compared with those up to this many k, before and after
_LEAST_LIFT = 1.2
_SPARE_EVIDENCE = 3.0  # the log likelihood ratio beyond that of the luckiest pair and gap
# A scale reaches from the first third of the delays to 6 times as long, less the last tenth.
_FIRST_SHARE, _WIDTH, _COVERED = 1 / 3, 6.0, 0.9
_LEAST_SHARE = 0.15  # of all partners, for a further scale


class TimeScales(NamedTuple):
    suggested: Gap
    # Those that stand out, shortest first. If none does, `suggested` is a usual gap between events.
    standing_out: tuple[Gap, ...]


def time_scales(log: EventLog, job: Job | None = None) -> TimeScales:
    job = job or Job()
    gaps = round_gaps(log.clock)
    ticks = np.array([gap.ticks for gap in gaps])
    sample = sample_of(log, _MOST_EVENTS)
    indexed, anchors = _with_anchors(sample)
    if len(anchors) == 0:
        return TimeScales(gaps[0], ())
    # Where many events share each time, reaching the next time less often keeps followers few.
    nexts = indexed.moment_end[anchors]
    reached = _USUAL * min(_MOST_FOLLOWERS / float(np.median(indexed.moment_end[nexts] - nexts)), 1)
    next_gaps = _gaps_to_neighbour(indexed, anchors, 1, min(_SHORTEST, reached), reached)
    shortest, usual = np.searchsorted(ticks[:-1], next_gaps)

    rhythms = Rhythms(sample, job)
    indexed, anchors = _with_anchors(sample.subset(rhythms.opens_burst))
    if len(anchors) == 0:
        return TimeScales(gaps[usual], ())
    crowded = _gaps_to_neighbour(indexed, anchors, _MOST_FOLLOWERS + 1, 0.5)[0]
    longest = max(usual, np.searchsorted(ticks[:-1], crowded))
    gaps, ticks, usual_gap = gaps[shortest:], ticks[shortest:], gaps[usual]
    partnered = _partnered(indexed, anchors, ticks, longest + 1 - shortest, rhythms.timers.period)
    job.check()
    places = _scales(ticks[: len(partnered)], partnered, _LEAST_SHARE * partnered[-1])
    if not places:
        return TimeScales(usual_gap, ())
    return TimeScales(gaps[places[0]], tuple(gaps[place] for place in sorted(places)))


def _with_anchors(log: EventLog) -> tuple[IndexedLog, Ints]:
    """Anchors are evenly spread events, of those that anything follows."""
    indexed = IndexedLog(log, resolve_search(log, Search()))
    followed = np.flatnonzero(indexed.moment_end < indexed.case_end).astype(np.int32)
    count = min(len(followed), _MOST_ANCHORS)
    return indexed, followed[np.linspace(0, len(followed) - 1, count).astype(np.int64)]


def _gaps_to_neighbour(indexed: IndexedLog, anchors: Ints, nth: int, *quantiles: float) -> Floats:
    """Quantiles of the time to the nth later event, or to the end of the case."""
    neighbours = np.minimum(indexed.moment_end[anchors] + (nth - 1), indexed.case_end[anchors] - 1)
    return np.asarray(np.quantile(indexed.times[neighbours] - indexed.times[anchors], quantiles))


def _partnered(
    indexed: IndexedLog, anchors: Ints, ticks: Longs, count: int, periods: Floats
) -> Floats:
    """For each of the first `count` gaps, about how many anchors have a partner within it."""
    flanks = np.searchsorted(ticks[:-1], ticks[:count] * _FLANK)
    within = _delays_within(indexed, anchors, ticks[: flanks[-1] + 1])
    labels = indexed.log.labels_by_count[: len(within)]
    is_timer = periods[labels] > 0
    # Two timers can stay in step by chance.
    within[np.eye(len(labels), dtype=np.bool_) | np.outer(is_timer, is_timer)] = 0
    excess = _excess(within[..., :count], (within + within.transpose(1, 0, 2))[..., flanks])
    events = indexed.log.label_counts[labels] * min(_MOST_ANCHORS / len(indexed.log), 1)
    excess = np.minimum(excess, np.minimum.outer(events, events)[..., None])
    excess = np.maximum.accumulate(excess, axis=2)
    return np.asarray((excess.max(axis=0) + excess.max(axis=1)).sum(axis=0) / 2)


def _excess(near: Floats, around: Floats) -> Floats:
    """By leader, follower and gap, the short delays beyond those due, where they stand out.

    A pair's delays on both sides are due to fall as those of all pairs together do, so that busy
    hours and short cases stand out for no pair.
    """
    shares = near.sum(axis=(0, 1)) / np.maximum(around.sum(axis=(0, 1)), 1)
    above = near > _LEAST_LIFT * shares * around
    hits, trials, share = near[above], around[above], np.broadcast_to(shares, near.shape)[above]
    misses = np.maximum(trials - hits, 1e-9)
    evidence = hits * np.log(hits / (trials * share))
    evidence += misses * np.log(misses / (trials * (1 - share)))
    stands_out = evidence > np.log(near.size) + _SPARE_EVIDENCE
    excess = np.zeros(near.shape)
    excess[above] = stands_out * (hits - trials * share) / (1 - share)
    return excess


def _scales(ticks: Longs, partnered: Floats, least: float) -> list[int]:
    """Places on a rising curve: its main scale, then those of its parts well below and above."""
    if len(ticks) == 0 or partnered[-1] <= least:
        return []
    first = np.searchsorted(partnered, _FIRST_SHARE * partnered[-1])
    last = np.searchsorted(ticks, ticks[first] * _WIDTH, side="right") - 1
    main = int(np.searchsorted(partnered, _COVERED * partnered[last]))
    below, above = np.searchsorted(ticks, [ticks[main] / _WIDTH, ticks[main] * 2.0], side="right")
    shorter = _scales(ticks[:below], partnered[:below], least)
    longer = _scales(ticks[above:], partnered[above:] - partnered[above - 1], least)
    return [main, *shorter, *(int(above) + place for place in longer)]


def _delays_within(indexed: IndexedLog, anchors: Ints, edges: Longs) -> Floats:
    """By leader and follower among the commonest labels, and by edge, the delays up to it."""
    ranks = indexed.log.label_ranks
    labels = min(len(ranks), _MOST_LABELS)
    delays = np.zeros((labels, labels, len(edges)), np.int32)
    _tally(
        indexed.times,
        indexed.labels,
        ranks,
        indexed.moment_end,
        indexed.case_end,
        anchors,
        edges,
        delays,
    )
    return np.cumsum(delays, axis=2, dtype=np.float64)


@kernel
def _tally(
    times: Longs,
    labels: Ints,
    ranks: Ints,
    moment_end: Ints,
    case_end: Ints,
    anchors: Ints,
    edges: Longs,
    delays: Ints,
) -> None:
    for anchor in anchors:
        leader = ranks[labels[anchor]]
        if leader >= len(delays):
            continue
        edge = 0
        begin = moment_end[anchor]
        for event in range(begin, min(case_end[anchor], begin + _MOST_NEIGHBOURS)):
            while edge < len(edges) and times[event] - times[anchor] > edges[edge]:
                edge += 1
            if edge == len(edges):
                break
            if ranks[labels[event]] < len(delays):
                delays[leader, ranks[labels[event]], edge] += 1
