"""Counts parallel episodes with bit masks, where few of their events lie together.

The log is cut into frames of at most 61 events, so that a set of a frame's events is one number.
Each label has two masks in a frame: its events, and its links, where link i says that one of its
events reaches from i or before to i + 1. The links of an episode's labels together form runs, and
no occurrence leaves a run. For {A, B}, if each event reaches the next two:

    events   A x B x x x A x x B x x
    links    1 1 1 1 0 0 1 1 0 1 1 0

Adding a label's events to the links carries a bit to the end of each run that holds the label, so
a few operations find all the runs that hold every label. Most hold each once, which settles their
count; the others are searched. A run that has many of the episode's events, or may go on in
another frame, is left to `multisets`.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Bytes, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.frontier import BEGIN, COLUMNS, END, EVENT, ITEM, Frontier
from episode_studio.mining.search.intrinsics import bit_count, bit_length, either, lowest_bit
from episode_studio.mining.search.multisets import all_copies_count
from episode_studio.mining.search.threads import Scratch

FRAME_EVENTS = 61  # a link and its carry then stay below the sign bit
_FRAMES = 64  # are held at once, and a processor takes several of them in one instruction
_MOST_MEMBERS = 14  # the search here remembers no dead ends, so its time doubles with each more


class _Masks(NamedTuple):
    """Of the frames held. Labels are numbered anew, with 0 for those of no episode."""

    starts: Longs  # by frame, its first event
    reached: Longs  # by frame, its events that those of earlier frames reach
    is_held: Bools  # by label
    events: Longs  # by label and frame
    links: Longs  # by label and frame
    labels: Ints  # by frame and event
    reaches: Longs  # by frame and event, the events that may come next


class _Workspace(NamedTuple):
    links: Longs  # by frame, those of the episode's labels
    open_ends: Longs  # by frame, the ends of the runs that may go on in another
    ends: Longs  # by frame, the ends of the runs that are to be looked at
    repeats: Longs  # by frame, the events that are not their label's first in their run
    runs: Longs  # rows of a frame and the episode's events in one of its runs
    found: Longs  # rows that a loop without branches leaves for a closer look
    need_of: Longs  # by label, how often the episode has it
    stack: Longs  # rows of the options left at a step, the events still wanted, and the chain


class SmallRunCounter:
    def __init__(self, indexed: IndexedLog, job: Job) -> None:
        self._indexed = indexed
        self._job = job
        self._scratch = Scratch()

    def count(
        self, block: range, label_sets: Ints, label_rows: Ints, families: Longs
    ) -> tuple[Longs, Frontier]:
        """The counts in the small runs of a block, and for each family the anchors of the rest.

        The rows families[f]:families[f + 1] have the labels label_sets[f], the rarest first.
        """
        indexed = self._indexed
        in_use = np.unique(label_sets[label_sets >= 0])
        numbers = np.zeros(indexed.label_count + 1, np.int32)  # the last serves the padding
        numbers[in_use] = np.arange(1, len(in_use) + 1)

        labels = indexed.labels[block.start : block.stop]
        room = np.bincount(labels, minlength=indexed.label_count)[label_sets[:, 0]] + 1
        table = np.zeros((len(label_sets), COLUMNS), np.int64)
        table[:, ITEM] = 2 * label_sets[:, 0]
        table[:, BEGIN] = table[:, END] = np.cumsum(room) - room
        anchors = self._scratch.zeros("anchors", int(room.sum()), np.int64)
        counts = np.zeros(len(label_rows), np.int64)
        masks = _Masks(
            np.empty(_FRAMES + 1, np.int64),
            np.empty(_FRAMES, np.int64),
            np.zeros(len(in_use) + 1, np.bool_),
            np.zeros((len(in_use) + 1, _FRAMES), np.int64),
            np.zeros((len(in_use) + 1, _FRAMES), np.int64),
            np.empty((_FRAMES, FRAME_EVENTS), np.int32),
            np.empty((_FRAMES, FRAME_EVENTS), np.int64),
        )
        work = _Workspace(
            np.empty(_FRAMES, np.int64),
            np.empty(_FRAMES, np.int64),
            np.empty(_FRAMES, np.int64),
            np.empty(_FRAMES, np.int64),
            np.empty((_FRAMES * FRAME_EVENTS, 2), np.int64),
            np.empty((_FRAMES * FRAME_EVENTS + 1, 3), np.int64),
            np.zeros(len(in_use) + 1, np.int64),
            np.empty((_MOST_MEMBERS + 1, 3), np.int64),
        )
        _count(
            *(indexed.labels, indexed.within_k, block.start, block.stop, numbers, masks),
            *(
                numbers[label_sets],
                (label_sets >= 0).sum(axis=1),
                families,
                numbers[label_rows],
                work,
            ),
            *(counts, table, anchors, self._job.stop_flag),
        )
        anchors[table[:, END]] = EVENT
        return counts, Frontier(None, 1, table, anchors)


@inner_kernel
def _below(bit: int) -> int:
    return (1 << bit) - 1


@inner_kernel
def _after(events: int, links: int) -> int:
    """The bits that have one of the events before them in their run."""
    return ((events & links) + links) ^ links ^ (events & links)


@inner_kernel
def _fill_frames(
    labels: Ints, last: Ints, start: int, end: int, numbers: Ints, masks: _Masks
) -> int:
    """Hold the frames from `start` on, cut at gaps over k where possible; returns their end."""
    for stale in range(len(masks.is_held)):
        if masks.is_held[stale]:
            masks.is_held[stale] = False
            for frame in range(_FRAMES):
                masks.events[stale, frame] = masks.links[stale, frame] = 0
    for frame in range(_FRAMES):
        masks.starts[frame] = start
        length = longest = min(FRAME_EVENTS, end - start)
        while length and last[np.uint64(start + length - 1)] > start + length:
            length -= 1
        length = length or longest
        masks.reached[frame] = _below(min(last[start - 1] - start, length)) if start else 0
        for bit in range(length):
            event = np.uint64(start + bit)
            label = np.uint32(numbers[np.uint32(labels[event])])
            reach = (1 << min(last[event] - start, length + 1)) - (2 << bit)
            masks.labels[frame, bit], masks.reaches[frame, bit] = label, reach
            masks.events[label, frame] |= 1 << bit
            masks.links[label, frame] |= reach >> 1
            masks.is_held[label] = True
        start += length
    masks.starts[_FRAMES] = start
    return start


@inner_kernel
def _find_runs(masks: _Masks, labels: Ints, work: _Workspace) -> int:
    """Count the closed runs that hold each label once, and mark the ends of those to look at.

    These hold every label and some twice, or are open and hold the rarest.
    """
    links, open_ends, ends, repeats = work.links, work.open_ends, work.ends, work.repeats
    for frame in range(_FRAMES):
        links[frame] = masks.reached[frame] >> 1
    for label in labels:
        for frame in range(_FRAMES):
            links[frame] |= masks.links[np.uint32(label), frame]
    for frame in range(_FRAMES):
        first_end = (links[frame] + 1) & ~links[frame] & -(masks.reached[frame] & 1)
        open_ends[frame] = 1 << masks.starts[frame + 1] - masks.starts[frame] | first_end
        ends[frame], repeats[frame] = ~links[frame], 0
    for slot in range(len(labels)):
        own, may_lack = masks.events[np.uint32(labels[slot])], -1 if slot else 0
        for frame in range(_FRAMES):
            events = own[frame]
            after_one = _after(events, links[frame])
            ends[frame] &= after_one | events | open_ends[frame] & may_lack
            repeats[frame] |= after_one & events
    plain_count = 0
    for frame in range(_FRAMES):
        not_plain = _after(repeats[frame], links[frame]) | repeats[frame] | open_ends[frame]
        plain_count += bit_count(ends[frame] & ~not_plain)
        ends[frame] &= not_plain
    return plain_count


@inner_kernel
def _list_runs(masks: _Masks, labels: Ints, work: _Workspace, row: Longs, anchors: Longs) -> int:
    """List the frame and members of each marked run that is small; returns how many.

    The anchors of the others go to the end of the family's row.
    """
    runs, found = work.runs, work.found
    found_count = run_count = 0
    for place in range(_FRAMES):
        found[np.uint64(found_count), 0] = place
        found_count += work.ends[place] != 0
    for index in range(found_count):
        frame = np.uint64(found[index, 0])
        links, ends = work.links[frame], work.ends[frame]
        events = 0
        for slot in range(len(labels)):
            events |= masks.events[np.uint32(labels[slot]), frame]
        while ends:
            end = lowest_bit(ends)
            ends &= ends - 1
            first = bit_length(~links & _below(end))
            members = events & ((2 << end) - (1 << first))
            if (work.open_ends[frame] >> end & 1) | (bit_count(members) > _MOST_MEMBERS):
                members &= masks.events[labels[0], frame]
                while members:
                    anchors[row[END]] = masks.starts[frame] + lowest_bit(members)
                    row[END] += 1
                    members &= members - 1
            else:
                runs[np.uint64(run_count), 0], runs[np.uint64(run_count), 1] = frame, members
                run_count += 1
    return run_count


@inner_kernel
def _take_chains(
    masks: _Masks, frame: np.uint64, unused: int, size: int, most: int, work: _Workspace
) -> int:
    """Select occurrences among the unused events, `most` at the most, searching depth first."""
    need_of, stack = work.need_of, work.stack
    count = depth = chain = 0
    options = wanted = unused
    while True:
        bit = np.uint64(lowest_bit(options))
        others = options & (options - 1)
        top = np.uint64(depth)
        stack[top, 0], stack[top, 1], stack[top, 2] = others, wanted, chain
        depth += others != 0
        chain |= options ^ others
        label = np.uint32(masks.labels[frame, bit])
        alike = masks.events[label, frame]
        wanted &= ~either(bit_count(chain & alike) == need_of[label], alike, 0)
        options = wanted & masks.reaches[frame, bit]
        if options:
            continue
        if bit_count(chain) == size:
            count += 1
            if count == most:
                return count
            unused &= ~chain & -chain
            if bit_count(unused) < size:
                return count
            options = wanted = unused
            depth = chain = 0
        elif depth:
            depth -= 1
            top = np.uint64(depth)
            options, wanted, chain = stack[top, 0], stack[top, 1], stack[top, 2]
        else:
            return count


@inner_kernel
def _count_in_runs(
    masks: _Masks, labels: Ints, episode: Ints, plain_count: int, run_count: int, work: _Workspace
) -> int:
    """Count an episode of these labels in the plain runs and the listed ones."""
    need_of, runs, to_search = work.need_of, work.runs, work.found
    for label in labels:
        need_of[label] = 0
    size = 0
    for label in episode:
        need_of[label] += 1
        size += label > 0
    count, searches = plain_count if size == len(labels) else 0, 0
    for run in range(run_count):
        frame, members = np.uint64(runs[run, 0]), runs[run, 1]
        most = np.uint32(_MOST_MEMBERS)
        for slot in range(len(labels)):
            label = np.uint32(labels[slot])
            held = bit_count(members & masks.events[label, frame])
            most = min(most, np.uint32(held) // np.uint32(need_of[label]))
        out_of_reach = ~masks.reaches[frame, np.uint64(lowest_bit(members))]
        all_within_k = members & (members - 1) & out_of_reach == 0
        is_plain = all_copies_count(np.int64(most), size, bit_count(members), all_within_k)
        count += either(is_plain, most, 0)
        place = np.uint64(searches)
        to_search[place, 0], to_search[place, 1], to_search[place, 2] = frame, members, most
        searches += not is_plain
    for index in range(searches):
        frame, members = np.uint64(to_search[index, 0]), to_search[index, 1]
        count += _take_chains(masks, frame, members, size, to_search[index, 2], work)
    return count


@kernel
def _count(
    labels: Ints,
    last: Ints,
    start: int,
    end: int,
    numbers: Ints,
    masks: _Masks,
    label_sets: Ints,
    set_sizes: Longs,
    families: Longs,
    label_rows: Ints,
    work: _Workspace,
    counts: Longs,
    table: Longs,
    anchors: Longs,
    stop: Bytes,
) -> None:
    while start < end:
        start = _fill_frames(labels, last, start, end, numbers, masks)
        for family in range(len(label_sets)):
            if stop[0]:
                return
            own = label_sets[family, : set_sizes[family]]
            if not masks.is_held[own[0]]:
                continue
            plain_count = _find_runs(masks, own, work)
            run_count = _list_runs(masks, own, work, table[family], anchors)
            for row in range(families[family], families[family + 1]):
                counts[row] += _count_in_runs(
                    masks, own, label_rows[row], plain_count, run_count, work
                )
