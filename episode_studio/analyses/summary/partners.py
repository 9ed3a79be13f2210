"""Which labels crowd into some band of delays around given events?

The evidence is against a log that keeps its times and shuffles the labels among neighbours, so
clumps and storms of all labels give none. Delays fall in bins that grow by half a doubling. Each
bin of each anchor that holds any event is one trial, which a label wins by being in it.
"""

import math
from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.analyses.summary.stream import Sequence, Stream

FEWEST_OCCURRENCES = 3
_TIE = 108  # the bin of no delay; earlier events lie below it, later ones above
_BINS = 2 * _TIE + 1
_LATER_EDGES = np.ceil(np.outer(2.0 ** np.arange(55), [1, 1.5]).ravel()[: _TIE + 1])
_EDGES = np.r_[1 - _LATER_EDGES[::-1], _LATER_EDGES]  # by bin, its smallest delay
_SHORTEST_REACH, _LONGEST_REACH = 16, 512  # in events, to each side
_RISES = (1.5, 4.0, 16.0)


class Partner(NamedTuple):
    label: int
    evidence: float  # a log likelihood ratio
    hits: int
    earliest: float
    latest: float


class _Tally(NamedTuple):
    seen: Longs  # by label: how often it was within reach
    trials: Longs  # by bin
    events: Longs  # by bin
    last_trial: Longs  # by label: the last one that it won
    wins: Longs  # by label
    won: Ints  # a label and a bin in each entry
    sorted_bins: Ints


def partners_of(
    stream: Stream, anchors: Ints, label: int, wanted: Bools, effort: int, least: float
) -> list[Partner]:
    """The wanted labels with at least that evidence, strongest first. `anchors` are places of
    `label`, and `effort` is about the number of neighbours to look at."""
    ranks = stream.rank[anchors[~stream.lanes.is_repeat[anchors]]]
    if len(ranks) < FEWEST_OCCURRENCES:
        return []
    # Every second anchor looks twice as far, every fourth four times, and so on.
    numbers = np.arange(1, len(ranks) + 1)
    base = max(effort // (6 * len(ranks)), _SHORTEST_REACH)
    reaches = np.minimum(base * (numbers & -numbers), _LONGEST_REACH)
    labels, room = len(stream.counts), 2 * int(reaches.sum())
    tally = _Tally(
        *(np.zeros(size, np.int64) for size in (labels, _BINS, _BINS, labels, labels)),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
    )
    _count(stream.sequence, ranks, reaches, tally)
    # Where a case ends within reach, the log as a whole stands in for the missing neighbours.
    overall = stream.counts / len(stream.sequence.times)
    shares = np.maximum(overall, (tally.seen + (room - tally.events.sum()) * overall) / room)
    tried = np.flatnonzero(wanted & (tally.wins >= FEWEST_OCCURRENCES))
    bands = np.zeros((len(tried), 4))
    _best_bands(tally, tried, shares, label, len(ranks), bands, np.empty((4, _BINS)))
    rows = np.flatnonzero(bands[:, 0] >= least)
    return [
        Partner(int(tried[row]), evidence, int(hits), _EDGES[int(low)], _EDGES[int(high) + 1] - 1)
        for row in rows[np.argsort(-bands[rows, 0], kind="stable")]
        for evidence, hits, low, high in [bands[row].tolist()]
    ]


@inner_kernel
def _fill_wins(tally: _Tally, label: int, wins: Floats) -> None:
    wins[:] = 0
    end = tally.last_trial[label]
    for index in tally.sorted_bins[end - tally.wins[label] : end]:
        wins[index] += 1


@inner_kernel
def _bins_from_tie(distance: float) -> int:
    return max(int(np.float32(distance).view(np.int32) >> 22) - 253, 0)


@kernel
def _count(sequence: Sequence, anchors: Ints, reaches: Longs, tally: _Tally) -> None:
    """Fill the tally. `sorted_bins` gets the bins that each label won, label after label."""
    times, labels, cases = sequence.times, sequence.labels, sequence.cases
    trial = entries = 0
    for number, anchor in enumerate(anchors):
        last_bin, time, case = -1, times[anchor], cases[anchor]
        first, last = anchor, anchor
        while first > max(anchor - reaches[number], 0) and cases[first - 1] == case:
            first -= 1
        while last < min(anchor + reaches[number], len(times) - 1) and cases[last + 1] == case:
            last += 1
        for other in range(first, last + 1):
            if other == anchor:
                continue
            away, label = _bins_from_tie(abs(times[other] - time)), labels[other]
            index = _TIE + (away if other > anchor else -away)
            is_new = index != last_bin
            last_bin = index
            trial += is_new
            tally.trials[index] += is_new
            tally.events[index] += 1
            tally.seen[label] += 1
            is_win = tally.last_trial[label] != trial
            tally.last_trial[label] = trial
            tally.wins[label] += is_win
            tally.won[entries] = label << 8 | index
            entries += is_win
    total = 0
    for label in range(len(tally.wins)):
        tally.last_trial[label] = total  # from here on: where the label's next bin goes
        total += tally.wins[label]
    for entry in tally.won[:entries]:
        tally.sorted_bins[tally.last_trial[entry >> 8]] = entry & 255
        tally.last_trial[entry >> 8] += 1


@kernel
def _best_bands(
    tally: _Tally, labels: Longs, shares: Floats, own_label: int, anchor_count: int, bands: Floats, room: Floats
) -> None:
    """For each label: the evidence, the wins, and the first and last bin of its best band."""
    wins, expected, crowd, kin = room[0], room[1], room[2], room[3]
    _fill_wins(tally, own_label, wins)
    kin[0] = 0  # by bins from the tie: the anchors' own label within that distance, on one side
    for away in range(1, _TIE + 1):
        kin[away] = kin[away - 1] + (wins[_TIE - away] + wins[_TIE + away]) / 2
    lowest, highest = _BINS, 0
    for index in range(_BINS):
        crowd[index] = tally.events[index] / max(tally.trials[index], 1)
        if tally.trials[index]:
            lowest, highest = min(lowest, index), index
    for row, label in enumerate(labels):
        _fill_wins(tally, label, wins)
        hazard = -math.log1p(-min(shares[label], 0.999999))
        for index in range(lowest, highest + 1):
            mean = hazard * crowd[index]
            expected[index] = tally.trials[index] * (mean if mean < 0.05 else -math.expm1(-mean))
        for rise in _RISES:
            low, high = _richest_run(wins, expected, lowest, highest, rise)
            won = due = trials = 0.0
            for index in range(low, high + 1):
                won, due = won + wins[index], due + expected[index]
                trials += tally.trials[index]
            if won < FEWEST_OCCURRENCES or won <= due:
                continue
            evidence = won * math.log(won / due)
            if won < trials:
                evidence += (trials - won) * math.log((trials - won) / (trials - due))
            # Anchors within a band's width of each other see the same events again, and several
            # wins around one anchor are hardly more than one.
            width = min(_bins_from_tie(_EDGES[high + 1] - 1 - _EDGES[low]), _TIE)
            evidence /= (1 + kin[width] / anchor_count) * max(won / anchor_count, 1)
            if evidence > bands[row, 0]:
                bands[row, 0], bands[row, 1], bands[row, 2], bands[row, 3] = evidence, won, low, high


@inner_kernel
def _richest_run(
    wins: Floats, expected: Floats, lowest: int, highest: int, rise: float
) -> tuple[int, int]:
    """The run of bins that speaks most for a rate raised by `rise` (Kadane's method)."""
    weight = math.log(rise) / (rise - 1)
    best = running = 0.0
    low, high, start = lowest, lowest - 1, lowest
    for index in range(lowest, highest + 1):
        if running <= 0:
            running, start = 0.0, index
        running += weight * wins[index] - expected[index]
        if running > best:
            best, low, high = running, start, index
    return low, high
