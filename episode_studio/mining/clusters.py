"""Finds the stretches of the log in which a parallel episode can occur, from one of its labels.

The events of that label are the anchors. A stretch is its first event, with its end in the high
half. A label's slot is its place among the episode's distinct labels, or -1.
"""

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Ints, Longs
from episode_studio.mining.frontier import BEGIN, END
from episode_studio.mining.lists import EVENT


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
def _reach_back(
    labels: Ints, last: Ints, slot_of: Ints, ranks: Ints, anchor: int, hops: int, bridges: int
) -> int:
    """The earliest event at which a chain through the anchor can start."""
    earliest = spare = anchor
    event = anchor - 1
    for _ in range(hops):
        member = earliest
        while event >= 0 and last[np.uint64(event)] > earliest:
            label = np.uint32(labels[np.uint64(event)])
            member = event if slot_of[label] >= 0 else member
            if bridges and ranks[label] >= ranks[labels[anchor]]:
                spare = event
            event -= 1
        if member < earliest:
            earliest = member
        elif bridges and spare < earliest:
            earliest = spare
            bridges -= 1
        else:
            break
    return earliest


@inner_kernel
def _reach_forward(
    labels: Ints, last: Ints, slot_of: Ints, ranks: Ints, anchor: int, hops: int, bridges: int
) -> int:
    """The latest event of a chain through the anchor, or through any anchor that those meet."""
    anchor_label = labels[anchor]
    latest = spare = anchor
    event = anchor + 1
    hops_left, bridges_left = hops, bridges
    while hops_left:
        member = latest
        hops_left -= 1
        while event < last[np.uint64(latest)]:
            label = np.uint32(labels[np.uint64(event)])
            member = event if slot_of[label] >= 0 else member
            hops_left = hops if label == anchor_label else hops_left
            if bridges:
                bridges_left = bridges if label == anchor_label else bridges_left
                spare = event if ranks[label] >= ranks[anchor_label] else spare
            event += 1
        if member > latest:
            latest = member
        elif bridges_left and spare > latest:
            latest = spare
            bridges_left -= 1
        else:
            break
    return latest


@kernel
def find_stretches(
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
    stretches: Longs,
    bounds: Longs,
) -> None:
    """For each row, the disjoint stretches that no chain of its size through an anchor leaves.

    A chain passes through the row's labels, and through at most `bridges` other events, which
    must rank no lower than the anchor.
    """
    filled = 0
    for row in range(len(table)):
        give_slots(label_rows[row], slot_of, needs)
        # Hopping to the furthest member can waste a hop where a bridge would have gone further.
        hops = (sizes[row] - 1) * (2 if bridges else 1)
        end = 0
        for place in range(table[row, BEGIN], table[row, END]):
            anchor = anchors[place] & EVENT
            if anchor < end:
                continue
            begin = _reach_back(labels, last, slot_of, ranks, anchor, hops, bridges)
            end = _reach_forward(labels, last, slot_of, ranks, anchor, hops, bridges) + 1
            while filled > bounds[row] and begin < stretches[filled - 1] >> 32:
                filled -= 1
                begin = min(begin, stretches[filled] & EVENT)
            stretches[filled] = end << 32 | begin
            filled += 1
        bounds[row + 1] = filled
        clear_slots(label_rows[row], slot_of)


@kernel
def keep_full_stretches(
    labels: Ints,
    label_rows: Ints,
    stretches: Longs,
    bounds: Longs,
    slot_of: Ints,
    needs: Ints,
    held: Ints,
    kept_bounds: Longs,
    copies: Longs,
    lengths: Longs,
) -> None:
    """Keep the stretches that hold a row's labels, and add up their copies and lengths."""
    filled = 0
    for row in range(len(label_rows)):
        slots = give_slots(label_rows[row], slot_of, needs)
        for place in range(bounds[row], bounds[row + 1]):
            begin, end = stretches[place] & EVENT, stretches[place] >> 32
            for slot in range(slots + 1):
                held[slot] = 0
            for event in range(begin, end):
                held[slot_of[labels[event]] + 1] += 1
            most = end - begin
            for slot in range(slots):
                most = min(most, held[slot + 1] // needs[slot])
            if most:
                stretches[filled] = stretches[place]
                filled += 1
                copies[row] += most
                lengths[row] += end - begin
        kept_bounds[row + 1] = filled
        clear_slots(label_rows[row], slot_of)
