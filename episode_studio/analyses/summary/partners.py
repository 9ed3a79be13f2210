"""Which labels crowd into some band of delays around given events, the *anchors*?

The evidence is against a log that keeps its times and shuffles the labels among neighbours, so
clumps and storms of all labels give none. Delays fall in bins that grow by half a doubling. Each
bin of each anchor that holds any event is one trial, which a label wins by being in it.
"""

import math
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.summary.stream import FEWEST_OCCURRENCES, Sequence, Stream
from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Floats, Ints, Longs

_SHORTEST_REACH, _LONGEST_REACH = 16, 512  # in events, to each side
_RISES = (1.5, 4.0, 16.0)
# However sure it is, a smaller excess makes no motif.
_LEAST_RATIO, _LEAST_ODDS_RATIO = 1.15, 2

_TIE = 108  # the bin of no delay; earlier events lie below it, later ones above
_BINS = 2 * _TIE + 1
_LATER_EDGES = np.ceil(np.outer(2.0 ** np.arange(55), [1, 1.5]).ravel()[: _TIE + 1])
_EDGES = np.r_[1 - _LATER_EDGES[::-1], _LATER_EDGES]  # by bin, its smallest delay
# Where a cycle puts a label both before and after an anchor, the nearer side is preferred.
_NEARNESS = 0.97 ** np.abs(np.arange(_BINS) - _TIE)


class Partner(NamedTuple):
    label: int
    preference: float
    evidence: float  # a log likelihood ratio
    earliest: float
    latest: float


class _Tally(NamedTuple):
    met: Ints  # the labels that were within reach of an anchor
    seen: Longs  # by label: how often
    wins: Longs  # by label
    last_trial: Longs  # by label: the last one that it won
    ends: Longs  # by label: where its entries of `won_bins` end
    trials: Longs  # by bin
    events: Longs  # by bin
    won: Longs  # a label and a bin for each win
    won_bins: Ints  # the same bins, label after label


class PartnerFinder:
    """Holds the buffers, so it serves one thread."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        labels = len(stream.counts)
        counters = (np.zeros(size, np.int64) for size in (*[labels] * 4, _BINS, _BINS, 0))
        self._tally = _Tally(np.empty(labels, np.int32), *counters, np.empty(0, np.int32))
        self._bands = np.empty((labels, len(Partner._fields)))
        self._by_bin = np.empty((3, _BINS))

    def around(self, anchors: Ints, effort: int, least: float) -> list[Partner]:
        """The labels with at least that evidence, the preferred first. `anchors` are places of
        one label, and `effort` is about the number of neighbours to look at."""
        stream = self._stream
        ranks = stream.rank[anchors[~stream.lanes.is_repeat[anchors]]]
        if len(ranks) < FEWEST_OCCURRENCES:
            return []
        reach = min(max(effort // (6 * len(ranks)), _SHORTEST_REACH), _LONGEST_REACH)
        if len(self._tally.won) < (room := 2 * len(ranks) * _LONGEST_REACH + 1):
            self._tally = self._tally._replace(
                won=np.empty(room, np.int64), won_bins=np.empty(room, np.int32)
            )
        count = _find(
            stream.sequence,
            stream.counts,
            ranks,
            reach,
            least,
            self._tally,
            self._by_bin,
            self._bands,
        )
        found = [Partner(int(label), *rest) for label, *rest in self._bands[:count].tolist()]
        return sorted(found, key=lambda partner: -partner.preference)


@kernel
def _find(
    sequence: Sequence,
    counts: Longs,
    anchors: Ints,
    reach: int,
    least: float,
    tally: _Tally,
    by_bin: Floats,
    bands: Floats,
) -> int:
    """Write a `Partner` to `bands` for each label that has the evidence, and give their number."""
    met, missing = _count(sequence, anchors, reach, tally)
    lowest, highest, asked = _BINS, 0, missing
    for index in range(_BINS):
        asked += tally.events[index]
        if tally.trials[index]:
            lowest, highest = min(lowest, index), index
    own, wins, kin = sequence.labels[anchors[0]], by_bin[0], by_bin[2]
    _fill_wins(tally, own, wins)
    kin[0] = 0  # by bins from the tie: an anchor's own label within that distance, on one side
    for away in range(1, _TIE + 1):
        kin[away] = kin[away - 1] + (wins[_TIE - away] + wins[_TIE + away]) / 2 / len(anchors)
    found = 0
    for label in tally.met[:met]:
        if label != own and tally.wins[label] >= FEWEST_OCCURRENCES:
            # Where a case ends within reach, the whole log stands in for the missing neighbours.
            overall = counts[label] / len(sequence.labels)
            share = max(overall, (tally.seen[label] + missing * overall) / asked)
            _fill_wins(tally, label, wins)
            bands[found, 0], bands[found, 1] = label, 0
            _best_band(tally, share, len(anchors), (lowest, highest), least, by_bin, bands[found])
            found += bands[found, 1] > 0
        tally.seen[label] = tally.wins[label] = tally.last_trial[label] = 0
    return found


@inner_kernel
def _bins_from_tie(distance: float) -> int:
    """Two bins to each doubling, read off the bits of a float."""
    return max(int(np.float32(distance).view(np.int32) >> 22) - 253, 0)


@inner_kernel
def _count(sequence: Sequence, anchors: Ints, reach: int, tally: _Tally) -> tuple[int, int]:
    """Fill the tally. Give the number of labels met, and of the neighbours that cases lacked."""
    times, labels = sequence.times, sequence.labels
    tally.trials[:], tally.events[:] = 0, 0
    trial = entries = met = missing = 0
    for number, anchor in enumerate(anchors, 1):
        # Every second anchor looks twice as far, every fourth four times, and so on.
        first, last, lacking = _within(sequence, anchor, reach * (number & -number))
        missing += lacking
        last_bin, time = -1, times[anchor]
        for other in range(first, last + 1):
            if other == anchor:
                continue
            away, label = _bins_from_tie(abs(times[other] - time)), labels[other]
            index = _TIE + (away if other > anchor else -away)
            trial += index != last_bin
            tally.trials[index] += index != last_bin
            tally.events[index] += 1
            last_bin = index
            if tally.seen[label] == 0:
                tally.met[met] = label
                met += 1
            tally.seen[label] += 1
            is_win = tally.last_trial[label] != trial
            tally.last_trial[label] = trial
            tally.wins[label] += is_win
            tally.won[entries] = label << 8 | index
            entries += is_win
    total = 0
    for label in tally.met[:met]:
        tally.ends[label] = total
        total += tally.wins[label]
    for entry in tally.won[:entries]:
        tally.won_bins[tally.ends[entry >> 8]] = entry & 255
        tally.ends[entry >> 8] += 1
    return met, missing


@inner_kernel
def _within(sequence: Sequence, anchor: int, reach: int) -> tuple[int, int, int]:
    """The first and last neighbour of an anchor, and how many more its case would have to hold.

    Events of one time are sorted by label, so either all of them are taken or none.
    """
    times, cases, final = sequence.times, sequence.cases, len(sequence.times) - 1
    while True:
        reach = min(reach, _LONGEST_REACH)
        first, last = max(anchor - reach, 0), min(anchor + reach, final)
        if reach == _LONGEST_REACH or times[first] != times[anchor] != times[last]:
            break
        reach *= 2
    if cases[first] != cases[anchor]:
        first += np.searchsorted(cases[first:anchor], cases[anchor])
    if cases[last] != cases[anchor]:
        last = anchor + np.searchsorted(cases[anchor:last], cases[anchor] + 1) - 1
    lacking = max(2 * reach - (last - first), 0)
    while 0 < first <= last and times[first - 1] == times[first]:
        first += 1
    while first <= last < final and times[last + 1] == times[last]:
        last -= 1
    return first, last, lacking


@inner_kernel
def _fill_wins(tally: _Tally, label: int, wins: Floats) -> None:
    wins[:] = 0
    for index in tally.won_bins[tally.ends[label] - tally.wins[label] : tally.ends[label]]:
        wins[index] += 1


@inner_kernel
def _best_band(
    tally: _Tally,
    share: float,
    anchors: int,
    bins: tuple[int, int],
    least: float,
    by_bin: Floats,
    band: Floats,
) -> None:
    wins, expected, kin = by_bin[0], by_bin[1], by_bin[2]
    for index in range(bins[0], bins[1] + 1):
        expected[index] = min(share * tally.events[index], tally.trials[index])
    for rise in _RISES:
        low, high = _richest_run(wins, expected, bins, rise)
        won = due = trials = 0.0
        for index in range(low, high + 1):
            won, due, trials = (
                won + wins[index],
                due + expected[index],
                trials + tally.trials[index],
            )
        lost, due_lost = trials - won, trials - due
        is_slight = won < _LEAST_RATIO * due or won * due_lost <= _LEAST_ODDS_RATIO * due * lost
        if won < FEWEST_OCCURRENCES or is_slight:
            continue
        evidence = won * math.log(won / due) + (lost * math.log(lost / due_lost) if lost else 0)
        # Anchors within a band's width of each other see the same events again, and several wins
        # around one anchor are hardly more than one.
        earliest, latest = _EDGES[low], _EDGES[high + 1] - 1
        width = min(_bins_from_tie(latest - earliest), _TIE)
        evidence /= (1 + kin[width]) * max(won / anchors, 1)
        preference = evidence * min(_NEARNESS[low], _NEARNESS[high])
        if evidence >= least and preference > band[1]:
            band[1], band[2], band[3], band[4] = preference, evidence, earliest, latest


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
