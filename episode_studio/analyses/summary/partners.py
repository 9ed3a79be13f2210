"""Which labels crowd into some band of delays around the anchors?

The evidence is against a log that keeps its times and shuffles the labels among neighbours, so
clumps and storms of all labels give none.
"""

import math
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.summary.neighbours import (
    BIN_EDGES,
    BIN_OF_SLICE,
    BINS,
    LONGEST_REACH,
    SLICE_EDGES,
    SLICES,
    TIE,
    Tally,
    count_neighbours,
    slices_from_tie,
)
from episode_studio.analyses.summary.stream import FEWEST_OCCURRENCES, Sequence, Stream
from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Floats, Ints, Longs

MOST_ANCHORS = 4096
_SHORTEST_REACH = 16
_RISES = (1.5, 4.0, 16.0)
# However sure it is, a smaller excess makes no motif.
_LEAST_RATIO, _LEAST_ODDS_RATIO = 1.15, 2
_SLICE_PENALTY = 5  # there are so many more slices for chance to pick from
# Where a cycle puts a label both before and after an anchor, the nearer side is preferred.
_NEARNESS = 0.97 ** np.abs(np.arange(BINS) - TIE)


class Partner(NamedTuple):
    label: int
    preference: float
    evidence: float  # a log likelihood ratio
    earliest: float
    latest: float


class _Room(NamedTuple):
    events: Floats  # by bin
    near_before: Floats  # by bin: the events of the bins before it, weighed by their nearness
    kin: Floats  # by bins from the tie: an anchor's own label within that distance, on one side
    bins: Ints  # those that one label won
    wins: Ints  # how often it won each of these
    partners: Floats  # a `Partner` in each row


class PartnerFinder:
    """Holds the buffers, so it serves one thread."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        labels = len(stream.counts)
        self._tally = Tally.empty(labels, min(MOST_ANCHORS, len(stream.rank)))
        partners = np.empty((labels, len(Partner._fields)))
        self._room = _Room._make(
            [*np.empty((3, BINS + 1)), *np.empty((2, BINS), np.int32), partners]
        )

    def around(self, anchors: Ints, effort: int, least: float) -> list[Partner]:
        """The labels with at least that evidence, the preferred first. `anchors` are places of
        one label, and `effort` is about the number of neighbours to look at."""
        stream, room = self._stream, self._room
        ranks = stream.rank[anchors[~stream.lanes.is_repeat[anchors]]][:MOST_ANCHORS]
        if len(ranks) < FEWEST_OCCURRENCES:
            return []
        reach = min(max(effort // (6 * len(ranks)), _SHORTEST_REACH), LONGEST_REACH)
        count = _find(stream.sequence, stream.counts, ranks, reach, least, self._tally, room)
        found = [Partner(int(label), *rest) for label, *rest in room.partners[:count].tolist()]
        return sorted(found, key=lambda partner: -partner.preference)


@kernel
def _find(
    sequence: Sequence,
    counts: Longs,
    anchors: Ints,
    reach: int,
    least: float,
    tally: Tally,
    room: _Room,
) -> int:
    """Write each label that has the evidence to `room.partners`, and give their number."""
    met, missing = count_neighbours(sequence, anchors, reach, tally)
    own = sequence.labels[anchors[0]]
    asked = missing + _sum_by_bin(tally, own, len(anchors), room)
    found = 0
    for label in tally.met[:met]:
        if label != own and min(tally.wins[label], counts[label]) >= FEWEST_OCCURRENCES:
            # Where a case ends within reach, the whole log stands in for the missing neighbours.
            overall = counts[label] / len(sequence.labels)
            share = max(overall, (tally.seen[label] + missing * overall) / asked)
            partner = room.partners[found]
            partner[0], partner[1] = label, 0
            slices = tally.won_slices[tally.ends[label] - tally.wins[label] : tally.ends[label]]
            _offer_bins(
                tally, slices, share, min(len(anchors), counts[label]), least, room, partner
            )
            if partner[1] == 0:
                _offer_slices(tally, slices, share, least, room, partner)
            found += partner[1] > 0
        tally.seen[label] = tally.wins[label] = tally.last_trial[label] = 0
    return found


@inner_kernel
def _sum_by_bin(tally: Tally, own: int, anchors: int, room: _Room) -> float:
    """Fill `events`, `near_before` and `kin`, and give the number of all events."""
    room.events[:], room.kin[:], room.near_before[0] = 0, 0, 0
    for index in range(SLICES):
        if tally.events[index]:
            room.events[BIN_OF_SLICE[index]] += tally.events[index]
    for index in tally.won_slices[tally.ends[own] - tally.wins[own] : tally.ends[own]]:
        room.kin[abs(int(BIN_OF_SLICE[index]) - TIE)] += 0.5 / anchors
    total = 0.0
    for index in range(BINS):
        total += room.events[index]
        room.kin[index + 1] += room.kin[index]
        room.near_before[index + 1] = (
            room.near_before[index] + room.events[index] * _NEARNESS[index]
        )
    return total


@inner_kernel
def _offer_bins(
    tally: Tally,
    slices: Ints,
    share: float,
    most_pairs: int,
    least: float,
    room: _Room,
    partner: Floats,
) -> None:
    count, last, wins = 0, BINS, 0
    for each in slices:
        index = int(BIN_OF_SLICE[np.uint32(each)])
        count, wins, last = count + (index != last), 1 + wins * (index == last), index
        room.bins[count - 1], room.wins[count - 1] = index, wins
    for rise in _RISES:
        won, low, high = _richest_run(room, count, share, rise)
        if won < FEWEST_OCCURRENCES:
            continue
        due = trials = 0.0
        for index in range(low, high + 1):
            due += min(share * room.events[index], tally.trials[index])
            trials += tally.trials[index]
        lost, due_lost = trials - won, trials - due
        if won >= _LEAST_RATIO * due and won * due_lost > _LEAST_ODDS_RATIO * due * lost:
            evidence = won * math.log(won / due) + (lost * math.log(lost / due_lost) if lost else 0)
            # Several wins of one anchor, or by one event, are hardly more than one.
            evidence /= max(won / most_pairs, 1)
            _offer(evidence, BIN_EDGES[low], BIN_EDGES[high + 1] - 1, least, room, partner)


@inner_kernel
def _richest_run(room: _Room, count: int, share: float, rise: float) -> tuple[int, int, int]:
    """The wins, and the first and last bin, of the run of bins that speaks most for a rate raised
    by `rise` (Kadane's method). Such a run begins and ends with a bin that was won."""
    weight, before = math.log(rise) / (rise - 1), room.near_before
    best = running = 0.0
    richest = (0, 0, 0)
    won = start = after = 0
    for place in range(count):
        index, wins = int(room.bins[place]), int(room.wins[place])
        running -= share * (before[index] - before[after])
        if running <= 0:
            running, won, start = 0.0, 0, index
        running += (weight * wins - share * room.events[index]) * _NEARNESS[index]
        won, after = won + wins, index + 1
        if running > best:
            best, richest = running, (won, start, index)
    return richest


@inner_kernel
def _offer_slices(
    tally: Tally, slices: Ints, share: float, least: float, room: _Room, partner: Floats
) -> None:
    """A sharp delay, such as a timeout's, is lost in a bin that holds many other events."""
    end = 0
    for start, low in enumerate(slices):
        while end < len(slices) and slices[end] <= low + 1:
            end += 1
        won = end - start
        if won >= FEWEST_OCCURRENCES and BIN_OF_SLICE[low] != TIE != BIN_OF_SLICE[low + 1]:
            due = share * (tally.events[low] + tally.events[low + 1])
            if won > _LEAST_ODDS_RATIO * due and (won - due) ** 2 > 2 * least * due:
                evidence = won * math.log(won / due) - (won - due) - _SLICE_PENALTY
                _offer(evidence, SLICE_EDGES[low], SLICE_EDGES[low + 2] - 1, least, room, partner)


@inner_kernel
def _offer(
    evidence: float, earliest: float, latest: float, least: float, room: _Room, partner: Floats
) -> None:
    if evidence < least:
        return
    # Anchors within a band's width of each other see the same events again.
    evidence /= 1 + room.kin[slices_from_tie(latest - earliest) >> 5]
    preference = evidence * _NEARNESS[TIE + (slices_from_tie(max(-earliest, latest)) >> 5)]
    if evidence >= least and preference > partner[1]:
        partner[1], partner[2], partner[3], partner[4] = preference, evidence, earliest, latest
