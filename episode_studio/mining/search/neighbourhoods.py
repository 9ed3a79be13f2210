"""Finds the runs of events in which a parallel episode can occur: its neighbourhoods.

Every occurrence holds an event of the episode's rarest label, an anchor, so only the events around
anchors need a look. A neighbourhood is one number: its first event, with its end in the high half.
A label's slot is its place among the episode's distinct labels, or -1. A bridge is an event of a
label that the episode lacks, but that a larger episode could use to cross a gap.
"""

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Ints, Longs
from episode_studio.mining.search.frontier import BEGIN, END, EVENT, ITEM
from episode_studio.mining.search.intrinsics import LOOK_AHEAD, prefetch

_UNROLLED = 6


@inner_kernel
def give_slots(label_row: Ints, slot_of: Ints, needs: Ints) -> int:
    """Number the distinct labels of a row padded with -1, and count each; returns how many."""
    slots = 0
    for label in label_row:
        if label >= 0:
            if slot_of[label] < 0:
                slot_of[label] = slots
                needs[slots] = 0
                slots += 1
            needs[slot_of[label]] += 1
    return slots


@inner_kernel
def clear_slots(label_row: Ints, slot_of: Ints) -> None:
    for label in label_row:
        if label >= 0:
            slot_of[label] = -1


@inner_kernel
def _hop_back(labels: Ints, last: Ints, roles: Ints, least: int, start: int) -> int:
    """The earliest event of at least this role that reaches `start`, or else `start`."""
    low = start - _UNROLLED
    while low > 0 and last[np.uint64(low)] > start:
        low -= _UNROLLED
    found = start
    while found == start and low < start:
        low += _UNROLLED
        for step in range(_UNROLLED):  # looking at too many is cheaper than a mispredicted branch
            here = max(low - 1 - step, 0)
            has_role = roles[np.uint32(labels[np.uint64(here)])] >= least
            found = here if has_role & (last[np.uint64(here)] > start) else found
    return found


@inner_kernel
def _hop_forward(labels: Ints, last: Ints, roles: Ints, least: int, start: int) -> int:
    """The latest event of at least this role that `start` reaches, or else `start`."""
    found, high = start, last[np.uint64(start)]
    while True:
        high -= _UNROLLED
        for step in range(_UNROLLED):
            here = max(high + step, start)
            found = here if roles[np.uint32(labels[np.uint64(here)])] >= least else found
        if (found > start) | (high <= start + 1):
            return found


@kernel
def find_neighbourhoods(
    labels: Ints,
    last: Ints,
    ranks: Ints,
    bridges: int,
    label_rows: Ints,
    sizes: Longs,
    table: Longs,
    anchors: Longs,
    slot_of: Ints,
    needs: Ints,
    neighbourhoods: Longs,
    bounds: Longs,
) -> None:
    """For each row, the disjoint neighbourhoods that no chain of its size through an anchor leaves.

    A chain passes through the row's labels, and through at most `bridges` other events, which
    must rank no lower than the anchor.
    """
    filled = 0
    for row in range(len(table)):
        give_slots(label_rows[row], slot_of, needs)
        # Hopping to the furthest member can waste a hop where a bridge would have gone further.
        hops = (sizes[row] - 1) * (2 if bridges else 1)
        least_rank = ranks[table[row, ITEM] >> 1]
        place = table[row, BEGIN]
        while place < table[row, END]:
            coming = anchors[np.uint64(min(place + LOOK_AHEAD, table[row, END]))] & EVENT
            for side in (-_UNROLLED, _UNROLLED):
                prefetch(labels, coming + side)
                prefetch(last, coming + side)
            earliest = latest = anchors[np.uint64(place)] & EVENT
            place += 1

            hops_left, bridges_left = hops, bridges
            while hops_left:
                further = _hop_back(labels, last, slot_of, 0, earliest)
                if bridges_left and further == earliest:
                    further = _hop_back(labels, last, ranks, least_rank, earliest)
                    bridges_left -= 1
                hops_left = (hops_left - 1) * (further < earliest)
                earliest = further

            hops_left, bridges_left = hops, bridges
            while hops_left:
                further = _hop_forward(labels, last, slot_of, 0, latest)
                if bridges_left and further == latest:
                    further = _hop_forward(labels, last, ranks, least_rank, latest)
                    bridges_left -= 1
                hops_left = (hops_left - 1) * (further > latest)
                latest = further
                while anchors[np.uint64(place)] & EVENT <= latest:  # its chains belong here too
                    place += 1
                    hops_left, bridges_left = hops, bridges

            while filled > bounds[row] and earliest < neighbourhoods[filled - 1] >> 32:
                filled -= 1
                earliest = min(earliest, neighbourhoods[filled] & EVENT)
            neighbourhoods[filled] = (latest + 1) << 32 | earliest
            filled += (latest > earliest) | (bridges > 0) | (hops == 0)
        bounds[row + 1] = filled
        clear_slots(label_rows[row], slot_of)


@kernel
def keep_full_neighbourhoods(
    labels: Ints,
    label_rows: Ints,
    neighbourhoods: Longs,
    bounds: Longs,
    slot_of: Ints,
    needs: Ints,
    held: Ints,
    kept_bounds: Longs,
    copies: Longs,
    lengths: Longs,
) -> None:
    """Keep the neighbourhoods that hold a row's labels, and add up their copies and lengths."""
    filled = 0
    for row in range(len(label_rows)):
        slots = give_slots(label_rows[row], slot_of, needs)
        for place in range(bounds[row], bounds[row + 1]):
            begin, end = neighbourhoods[place] & EVENT, neighbourhoods[place] >> 32
            for slot in range(slots + 1):
                held[slot] = 0
            for event in range(begin, end):
                held[slot_of[labels[event]] + 1] += 1
            most = end - begin
            for slot in range(slots):
                most = min(most, held[slot + 1] // needs[slot])
            if most:
                neighbourhoods[filled] = neighbourhoods[place]
                filled += 1
                copies[row] += most
                lengths[row] += end - begin
        kept_bounds[row + 1] = filled
        clear_slots(label_rows[row], slot_of)
