"""Finds the runs of events that hold a parallel episode's labels, with bit masks.

The log is cut into frames of at most 61 events, so that a set of a frame's events is one number.
Each label has two masks in a frame: its events, and its links, where link i says that one of its
events reaches from i or before to i + 1. The links of an episode's labels together form runs, and
no occurrence leaves a run. For {A, B}, if each event reaches the next two:

    events   A x B x x x A x x B x x
    links    1 1 1 1 0 0 1 1 0 1 1 0

Adding a label's events to the links carries a bit to the end of each run that holds the label, so
a few operations find all the runs that hold every label.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel
from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.mining.search.intrinsics import bit_count

FRAME_EVENTS = 61  # a link and its carry then stay below the sign bit
FRAMES = 64  # are held at once, and a processor takes several of them in one instruction


class Masks(NamedTuple):
    """Of the frames held. Labels are numbered anew, with 0 for those of no episode."""

    starts: Longs  # by frame, its first event
    reached: Longs  # by frame, its events that those of earlier frames reach
    is_held: Bools  # by label
    events: Longs  # by label and frame
    links: Longs  # by label and frame
    labels: Ints  # by frame and event
    reaches: Longs  # by frame and event, the events that may come next
    out_of_reach: Ints  # by frame and event, how many of the frame's events lie over k before it


class Runs(NamedTuple):
    """Of one set of labels, by frame."""

    links: Longs
    open_ends: Longs  # the ends of those that may go on in another frame
    ends: Longs  # the ends of those that are to be looked at
    repeats: Longs  # the events that are not their label's first in their run


def empty_masks(label_count: int) -> Masks:
    return Masks(
        np.empty(FRAMES + 1, np.int64),
        np.empty(FRAMES, np.int64),
        np.zeros(label_count, np.bool_),
        np.zeros((label_count, FRAMES), np.int64),
        np.zeros((label_count, FRAMES), np.int64),
        np.empty((FRAMES, FRAME_EVENTS), np.int32),
        np.empty((FRAMES, FRAME_EVENTS), np.int64),
        np.empty((FRAMES, FRAME_EVENTS + 2), np.int32),
    )


@inner_kernel
def below(bit: int) -> int:
    return (1 << bit) - 1


@inner_kernel
def _after(events: int, links: int) -> int:
    """The bits that have one of the events before them in their run."""
    return ((events & links) + links) ^ links ^ (events & links)


@inner_kernel
def fill_frames(labels: Ints, last: Ints, start: int, end: int, numbers: Ints, masks: Masks) -> int:
    """Hold the frames from `start` on, cut at gaps over k where possible; returns their end."""
    for stale in range(len(masks.is_held)):
        if masks.is_held[stale]:
            masks.is_held[stale] = False
            for frame in range(FRAMES):
                masks.events[stale, frame] = masks.links[stale, frame] = 0
    for frame in range(FRAMES):
        masks.starts[frame] = start
        length = longest = min(FRAME_EVENTS, end - start)
        while length and last[np.uint64(start + length - 1)] > start + length:
            length -= 1
        length = length or longest
        masks.reached[frame] = below(min(last[start - 1] - start, length)) if start else 0
        passed, left_behind = masks.out_of_reach[frame], 0
        for bit in range(FRAME_EVENTS + 2):
            passed[bit] = 0
        for bit in range(length):
            passed[bit] = left_behind = max(left_behind, passed[bit])
            event = np.uint64(start + bit)
            label = np.uint32(numbers[np.uint32(labels[event])])
            beyond = min(last[event] - start, length + 1)
            reach, passed[np.uint64(beyond)] = (1 << beyond) - (2 << bit), bit + 1
            masks.labels[frame, bit], masks.reaches[frame, bit] = label, reach
            masks.events[label, frame] |= 1 << bit
            masks.links[label, frame] |= reach >> 1
            masks.is_held[label] = True
        start += length
    masks.starts[FRAMES] = start
    return start


@inner_kernel
def find_runs(masks: Masks, labels: Ints, runs: Runs) -> int:
    """Count the closed runs that hold each label once, and mark the ends of those to look at.

    These hold every label and some twice, or are open and hold the rarest.
    """
    links, open_ends, ends, repeats = runs
    for frame in range(FRAMES):
        links[frame] = masks.reached[frame] >> 1
    for label in labels:
        for frame in range(FRAMES):
            links[frame] |= masks.links[np.uint32(label), frame]
    for frame in range(FRAMES):
        first_end = (links[frame] + 1) & ~links[frame] & -(masks.reached[frame] & 1)
        open_ends[frame] = 1 << masks.starts[frame + 1] - masks.starts[frame] | first_end
        ends[frame], repeats[frame] = ~links[frame], 0
    for slot in range(len(labels)):
        own, may_lack = masks.events[np.uint32(labels[slot])], -1 if slot else 0
        for frame in range(FRAMES):
            events = own[frame]
            after_one = _after(events, links[frame])
            ends[frame] &= after_one | events | open_ends[frame] & may_lack
            repeats[frame] |= after_one & events
    plain_count = 0
    for frame in range(FRAMES):
        not_plain = _after(repeats[frame], links[frame]) | repeats[frame] | open_ends[frame]
        plain_count += bit_count(ends[frame] & ~not_plain)
        ends[frame] &= not_plain
    return plain_count
