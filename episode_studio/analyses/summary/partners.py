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
    wins: Floats  # by bin, of one label
    expected: Floats
    events: Floats  # by bin
    kin: Floats  # by bins from the tie: an anchor's own label within that distance, on one side
    slice_wins: Ints
    partners: Floats  # a `Partner` in each row


class PartnerFinder:
    """Holds the buffers, so it serves one thread."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        labels = len(stream.counts)
        self._tally = Tally.empty(labels, min(MOST_ANCHORS, len(stream.rank)))
        partners = np.empty((labels, len(Partner._fields)))
        self._room = _Room._make([*np.empty((4, BINS)), np.zeros(SLICES, np.int32), partners])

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
    room.events[:] = 0
    lowest, highest, asked = BINS, 0, missing
    for index in range(SLICES):
        if tally.events[index]:
            asked += tally.events[index]
            room.events[BIN_OF_SLICE[index]] += tally.events[index]
            lowest, highest = min(lowest, BIN_OF_SLICE[index]), int(BIN_OF_SLICE[index])
    own = sequence.labels[anchors[0]]
    _fill_wins(tally.won_slices[tally.ends[own] - tally.wins[own] : tally.ends[own]], room.wins)
    room.kin[0] = 0
    for away in range(1, BINS):
        both = room.wins[TIE - away] + room.wins[TIE + away] if away <= TIE else 0
        room.kin[away] = room.kin[away - 1] + both / 2 / len(anchors)
    found = 0
    for label in tally.met[:met]:
        if label != own and tally.wins[label] >= FEWEST_OCCURRENCES:
            # Where a case ends within reach, the whole log stands in for the missing neighbours.
            overall = counts[label] / len(sequence.labels)
            share = max(overall, (tally.seen[label] + missing * overall) / asked)
            partner = room.partners[found]
            partner[0], partner[1] = label, 0
            slices = tally.won_slices[tally.ends[label] - tally.wins[label] : tally.ends[label]]
            _fill_wins(slices, room.wins)
            _offer_bins(tally, share, len(anchors), (lowest, highest), least, room, partner)
            if partner[1] == 0:
                _offer_slices(tally, slices, share, least, room, partner)
            found += partner[1] > 0
        tally.seen[label] = tally.wins[label] = tally.last_trial[label] = 0
    return found


@inner_kernel
def _fill_wins(slices: Ints, wins: Floats) -> None:
    wins[:] = 0
    for index in slices:
        wins[BIN_OF_SLICE[np.uint32(index)]] += 1


@inner_kernel
def _offer_bins(
    tally: Tally,
    share: float,
    anchors: int,
    bins: tuple[int, int],
    least: float,
    room: _Room,
    partner: Floats,
) -> None:
    for index in range(bins[0], bins[1] + 1):
        room.expected[index] = min(share * room.events[index], tally.trials[index])
    for rise in _RISES:
        low, high = _richest_run(room.wins, room.expected, bins, rise)
        won = due = trials = 0.0
        for index in range(low, high + 1):
            won, due = won + room.wins[index], due + room.expected[index]
            trials += tally.trials[index]
        lost, due_lost = trials - won, trials - due
        is_slight = won < _LEAST_RATIO * due or won * due_lost <= _LEAST_ODDS_RATIO * due * lost
        if won >= FEWEST_OCCURRENCES and not is_slight:
            evidence = won * math.log(won / due) + (lost * math.log(lost / due_lost) if lost else 0)
            evidence /= max(won / anchors, 1)  # several wins of one anchor are hardly more than one
            _offer(evidence, BIN_EDGES[low], BIN_EDGES[high + 1] - 1, least, room, partner)


@inner_kernel
def _offer_slices(
    tally: Tally, slices: Ints, share: float, least: float, room: _Room, partner: Floats
) -> None:
    """A sharp delay, such as a timeout's, is lost in a bin that holds many other events."""
    wins = room.slice_wins
    for index in slices:
        wins[np.uint32(index)] += 1
    for index in slices:
        low, high = np.uint32(index), np.uint32(index + 1)
        won = wins[low] + wins[high]
        if won >= FEWEST_OCCURRENCES and BIN_OF_SLICE[low] != TIE != BIN_OF_SLICE[high]:
            due = share * (tally.events[low] + tally.events[high])
            if won > _LEAST_ODDS_RATIO * due and (won - due) ** 2 > 2 * least * due:
                evidence = won * math.log(won / due) - (won - due) - _SLICE_PENALTY
                _offer(evidence, SLICE_EDGES[low], SLICE_EDGES[high + 1] - 1, least, room, partner)
    for index in slices:
        wins[np.uint32(index)] = 0


@inner_kernel
def _offer(
    evidence: float, earliest: float, latest: float, least: float, room: _Room, partner: Floats
) -> None:
    # Anchors within a band's width of each other see the same events again.
    evidence /= 1 + room.kin[slices_from_tie(latest - earliest) >> 5]
    preference = evidence * _NEARNESS[TIE + (slices_from_tie(max(-earliest, latest)) >> 5)]
    if evidence >= least and preference > partner[1]:
        partner[1], partner[2], partner[3], partner[4] = preference, evidence, earliest, latest


@inner_kernel
def _richest_run(
    wins: Floats, expected: Floats, bins: tuple[int, int], rise: float
) -> tuple[int, int]:
    """The run of bins that speaks most for a rate raised by `rise` (Kadane's method)."""
    weight = math.log(rise) / (rise - 1)
    best = running = 0.0
    low, high, start = 0, -1, 0
    for index in range(bins[0], bins[1] + 1):
        start = start if running > 0 else index
        running = max(running, 0.0) + (weight * wins[index] - expected[index]) * _NEARNESS[index]
        if running > best:
            best, low, high = running, start, index
    return low, high
