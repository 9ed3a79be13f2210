"""Counts the labels around given events, the *anchors*, by their delay.

Delays fall in *bins* that grow by half a doubling, each cut into 32 *slices*. Each bin of each
anchor that holds any event is one *trial*, which a label *wins* by being in it.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.analyses.summary.stream import Sequence
from episode_studio.compiling import inner_kernel
from episode_studio.events.arrays import Ints, Longs

LONGEST_REACH = 512  # in events, to each side

TIE = 108  # the bin of no delay; earlier events lie below it, later ones above
BINS = 2 * TIE + 1
TIE_SLICE = 32 * TIE + 31
SLICES = 2 * TIE_SLICE + 1
_AWAY = np.arange(SLICES) - TIE_SLICE
BIN_OF_SLICE = (TIE + np.sign(_AWAY) * (np.abs(_AWAY) >> 5)).astype(np.uint8)
_LATER = np.ceil(np.outer(2.0 ** np.arange(55), 1 + np.arange(64) / 64).ravel()[: 32 * TIE + 1])
_LATER = np.r_[np.ones(31), _LATER]  # no whole number lies between 0 and 1
SLICE_EDGES = np.r_[1 - _LATER[::-1], _LATER]  # the smallest delay of each, and of the next
BIN_EDGES = SLICE_EDGES[np.searchsorted(BIN_OF_SLICE, np.arange(BINS + 1))]


class Tally(NamedTuple):
    met: Ints  # the labels that were within reach of an anchor
    seen: Ints  # by label: how often
    wins: Ints  # by label
    last_trial: Ints  # by label: the last one that it won
    ends: Ints  # by label: where its part of `won_slices` ends
    trials: Ints  # by bin
    events: Ints  # by slice
    slice_ends: Ints  # by slice: where its part of `by_slice` ends
    won: Longs  # a label and a slice for each win
    by_slice: Longs  # the same, in the order of the slices and with holes
    won_slices: Ints  # the same slices, label after label and in order

    @staticmethod
    def empty(labels: int, anchors: int) -> "Tally":
        room = 2 * anchors * LONGEST_REACH + 1
        counters = [np.zeros(size, np.int32) for size in (*[labels] * 5, BINS, SLICES, SLICES)]
        return Tally._make([*counters, *np.empty((2, room), np.int64), np.empty(room, np.int32)])


@inner_kernel
def slices_from_tie(distance: float) -> int:
    """Read off the bits of a float, whose exponent counts the doublings."""
    return max(int(np.float32(distance).view(np.int32) >> 17) - 253 * 32, 0)


@inner_kernel
def count_neighbours(
    sequence: Sequence, anchors: Ints, reach: int, tally: Tally
) -> tuple[int, int]:
    """Fill the tally. Give the number of labels met, and of the neighbours that cases lacked."""
    times, labels = sequence.times, sequence.labels
    tally.trials[:], tally.events[:] = 0, 0
    trial = entries = met = missing = 0
    for number, anchor in enumerate(anchors, 1):
        # Every second anchor looks twice as far, every fourth four times, and so on.
        first, last, lacking = _within(sequence, anchor, reach * (number & -number))
        missing += lacking
        last_bin, time = BINS, times[anchor]
        for other in range(first, last + 1):
            if other == anchor:
                continue
            side = 1 if other > anchor else -1
            # Unsigned indexes spare numba its check for negative ones.
            at = np.uint32(other)
            label = np.uint32(labels[at])
            index = np.uint32(TIE_SLICE + side * slices_from_tie(abs(times[at] - time)))
            is_new, last_bin = BIN_OF_SLICE[index] != last_bin, BIN_OF_SLICE[index]
            trial += is_new
            tally.trials[BIN_OF_SLICE[index]] += is_new
            tally.events[index] += 1
            if tally.seen[label] == 0:
                tally.met[met] = label
                met += 1
            tally.seen[label] += 1
            is_win = tally.last_trial[label] != trial
            tally.last_trial[label] = trial
            tally.wins[label] += is_win
            tally.won[np.uint32(entries)] = np.int64(label) << 16 | np.int64(index)
            entries += is_win
    _sort_wins(tally, met, entries)
    return met, missing


@inner_kernel
def _sort_wins(tally: Tally, met: int, entries: int) -> None:
    """By counting: first by slice, then by label."""
    total = 0
    for index in range(SLICES):
        tally.slice_ends[index] = total
        total += tally.events[index]
    tally.by_slice[:total] = -1
    for entry in tally.won[:entries]:
        its_slice = np.uint32(entry & 0xFFFF)
        tally.by_slice[np.uint32(tally.slice_ends[its_slice])] = entry
        tally.slice_ends[its_slice] += 1
    start = 0
    for each in tally.met[:met]:
        tally.ends[each] = start
        start += tally.wins[each]
    for entry in tally.by_slice[:total]:
        if entry >= 0:
            label = np.uint32(entry >> 16)
            tally.won_slices[np.uint32(tally.ends[label])] = entry & 0xFFFF
            tally.ends[label] += 1


@inner_kernel
def _within(sequence: Sequence, anchor: int, reach: int) -> tuple[int, int, int]:
    """The first and last neighbour of an anchor, and how many more its case would have to hold.

    Events of one time are sorted by label, so either all of them are taken or none.
    """
    times, cases, final = sequence.times, sequence.cases, len(sequence.times) - 1
    while True:
        reach = min(reach, LONGEST_REACH)
        first, last = max(anchor - reach, 0), min(anchor + reach, final)
        if reach == LONGEST_REACH or times[first] != times[anchor] != times[last]:
            break
        reach *= 2
    if cases[first] != cases[anchor]:
        first = anchor
        while cases[first - 1] == cases[anchor]:
            first -= 1
    if cases[last] != cases[anchor]:
        last = anchor
        while cases[last + 1] == cases[anchor]:
            last += 1
    lacking = max(2 * reach - (last - first), 0)
    while 0 < first <= last and times[first - 1] == times[first]:
        first += 1
    while first <= last < final and times[last + 1] == times[last]:
        last -= 1
    return first, last, lacking
