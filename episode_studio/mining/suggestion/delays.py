"""Finds the time scale at which labels follow each other more often than chance would have it."""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.round_gaps import Gap, round_gaps
from episode_studio.mining.track import Track

_MOST_LABELS = 200
_MOST_ANCHORS = 50_000
_MOST_NEIGHBOURS = 400
_MOST_FOLLOWERS = 12  # within k of the median event; beyond it, nearly anything is frequent
_FLANK = 5.0  # a delay up to k is compared with those up to this many k, before and after
_STANDS_OUT = 5.0  # standard deviations
_LEAST_EVIDENCE = 0.2  # of that at the clearest gap
_LOOK_AHEAD, _TAIL_LEFT = 3.0, 0.15  # a gap covers the tail if 3 times as much adds under 15%


class Scale(NamedTuple):
    gap: Gap
    stands_out: bool  # whether any delay does; if not, the gap is a usual one between neighbours


def delay_scale(track: Track) -> Scale:
    gaps = round_gaps(track.log.clock)
    anchors = np.unique(np.linspace(0, len(track.labels) - 1, _MOST_ANCHORS).astype(np.int32))
    anchors = anchors[track.moment_end[anchors] < track.case_end[anchors]]
    if len(anchors) == 0:
        return Scale(gaps[0], False)
    times = track.log.times
    next_gaps = times[track.moment_end[anchors]] - times[anchors]
    ticks = np.array([gap.ticks for gap in gaps])
    shortest, usual = np.searchsorted(ticks[:-1], np.quantile(next_gaps, [0.02, 0.7]))
    longest = max(usual, _longest_sparse_gap(track, anchors, ticks))
    gaps, ticks, candidates = gaps[shortest:], ticks[shortest:], longest + 1 - shortest
    ahead = np.searchsorted(ticks[:-1], ticks[:candidates] * _LOOK_AHEAD)
    flanks = np.searchsorted(ticks[:-1], ticks[: ahead[-1] + 1] * _FLANK)
    excess, scores = _against_flanks(
        _delays_within(track, anchors, ticks[: flanks[-1] + 1]), flanks
    )

    stands_out = scores > _STANDS_OUT
    evidence = (scores * stands_out).sum(axis=0)[:candidates]
    if evidence.max() == 0:
        return Scale(gaps[usual - shortest], False)
    covered = (excess * stands_out).sum(axis=0)
    growth = np.array([covered[at : end + 1].max() for at, end in enumerate(ahead)])
    growth /= np.maximum(covered[:candidates], 1)
    growth[evidence < _LEAST_EVIDENCE * evidence.max()] = np.inf
    # The first gap beyond which little is left to cover, or else the nearest to that.
    best = int(np.maximum(growth, 1 + _TAIL_LEFT).argmin())
    return Scale(gaps[best], True)


def _longest_sparse_gap(track: Track, anchors: Ints, ticks: Longs) -> int:
    times = track.log.times
    crowd = np.minimum(track.moment_end[anchors] + _MOST_FOLLOWERS, track.case_end[anchors] - 1)
    return int(np.searchsorted(ticks[:-1], np.median(times[crowd] - times[anchors])))


def _delays_within(track: Track, anchors: Ints, edges: Longs) -> Floats:
    """By ordered pair of the commonest labels and by edge, the delays up to that edge."""
    ranks = track.log.label_ranks
    labels = min(len(ranks), _MOST_LABELS)
    delays = np.zeros((labels, labels, len(edges)), np.int32)
    _tally(
        track.times, track.labels, ranks, track.moment_end, track.case_end, anchors, edges, delays
    )
    return np.cumsum(delays, axis=2, dtype=np.float64).reshape(labels * labels, -1)


def _against_flanks(within: Floats, flanks: Longs) -> tuple[Floats, Floats]:
    """By pair and gap, the delays beyond those expected, and that in standard deviations.

    A pair's delays on both sides are expected to fall as those of all pairs together do, so that
    busy hours and short cases stand out for no pair.
    """
    labels = round(len(within) ** 0.5)
    reverse = within.reshape(labels, labels, -1).transpose(1, 0, 2).reshape(within.shape)
    near, around = within[:, : len(flanks)], (within + reverse)[:, flanks]
    share = near.sum(axis=0) / np.maximum(around.sum(axis=0), 1)
    excess = near - around * share
    return excess, excess / np.sqrt(around * share * (1 - share) + 1)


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
