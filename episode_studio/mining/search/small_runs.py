"""Counts parallel episodes in the runs that `frames` finds, where few of their events lie together.

Most runs hold each label once, which settles their count; the others are searched. A run that has
many of the episode's events, or may go on in another frame, is left to `multisets`.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bytes, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.frames import (
    FRAME_EVENTS,
    FRAMES,
    Masks,
    Runs,
    below,
    empty_masks,
    fill_frames,
    find_runs,
)
from episode_studio.mining.search.frontier import BEGIN, COLUMNS, END, EVENT, ITEM, Frontier
from episode_studio.mining.search.intrinsics import bit_count, bit_length, either, lowest_bit
from episode_studio.mining.search.multisets import all_copies_count
from episode_studio.mining.search.threads import Scratch

_MOST_MEMBERS = 14  # the search here remembers no dead ends, so its time doubles with each more
_FIELD = 5  # bits for a label's count in a run, the highest of which guards against a borrow
# The columns of a listed run: its events of the episode's labels are its members, and each label
# has a field in `_HELD`. `_HELD_NEAR` counts only those within k of its first event of the rarest
# label, since that event and any of these make a chain.
_FRAME, _MEMBERS, _HELD, _HELD_NEAR, _IS_WITHIN_K = range(5)


class _Workspace(NamedTuple):
    runs: Longs  # those that are listed
    found: Longs  # what a loop without branches leaves for a closer look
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
        anchors = self._scratch.empty("anchors", int(room.sum()), np.int64)
        counts = np.zeros(len(label_rows), np.int64)
        masks, marked = empty_masks(len(in_use) + 1), Runs(*np.empty((4, FRAMES), np.int64))
        work = _Workspace(
            np.empty((FRAMES * FRAME_EVENTS, 5), np.int64),
            np.empty(FRAMES * FRAME_EVENTS + 1, np.int64),
            np.zeros(len(in_use) + 1, np.int64),
            np.empty((_MOST_MEMBERS + 1, 3), np.int64),
        )
        _count(
            *(indexed.labels, indexed.within_k, block.start, block.stop, numbers, masks, marked),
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
def _list_runs(
    masks: Masks, marked: Runs, labels: Ints, work: _Workspace, row: Longs, anchors: Longs
) -> int:
    """List the frame and members of each marked run that is small; returns how many.

    The anchors of the others go to the end of the family's row.
    """
    runs, found = work.runs, work.found
    most_members = _MOST_MEMBERS if len(labels) * _FIELD < 64 else 0
    found_count = run_count = 0
    for place in range(FRAMES):
        found[np.uint64(found_count)] = place
        found_count += marked.ends[place] != 0
    for index in range(found_count):
        frame = np.uint64(found[index])
        links, ends = marked.links[frame], marked.ends[frame]
        events = 0
        for slot in range(len(labels)):
            events |= masks.events[np.uint32(labels[slot]), frame]
        while ends:
            end = lowest_bit(ends)
            ends &= ends - 1
            first = bit_length(~links & below(end))
            members = events & ((2 << end) - (1 << first))
            if (marked.open_ends[frame] >> end & 1) | (bit_count(members) > most_members):
                members &= masks.events[labels[0], frame]
                while members:
                    anchors[row[END]] = masks.starts[frame] + lowest_bit(members)
                    row[END] += 1
                    members &= members - 1
            else:
                middle = lowest_bit(members & masks.events[np.uint32(labels[0]), frame])
                near = masks.reaches[frame, np.uint64(middle)] | below(middle + 1)
                near &= ~below(masks.out_of_reach[frame, np.uint64(middle)])
                held = held_near = 0
                for label in labels:
                    own = members & masks.events[np.uint32(label), frame]
                    held = held << _FIELD | bit_count(own)
                    held_near = held_near << _FIELD | bit_count(own & near)
                out_of_reach = ~masks.reaches[frame, np.uint64(lowest_bit(members))]
                run = runs[np.uint64(run_count)]
                run[_FRAME], run[_MEMBERS] = frame, members
                run[_HELD], run[_HELD_NEAR] = held, held_near
                run[_IS_WITHIN_K] = members & (members - 1) & out_of_reach == 0
                run_count += 1
    return run_count


@inner_kernel
def _take_chains(
    masks: Masks, frame: np.uint64, unused: int, size: int, most: int, work: _Workspace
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
    masks: Masks, labels: Ints, episode: Ints, plain_count: int, run_count: int, work: _Workspace
) -> int:
    """Count an episode of these labels in the plain runs and the listed ones."""
    need_of, runs, to_search = work.need_of, work.runs, work.found
    for label in labels:
        need_of[label] = 0
    size = 0
    for label in episode:
        need_of[label] += 1
        size += label > 0
    needs = guards = 0
    for label in labels:
        needs, guards = needs << _FIELD | need_of[label], guards << _FIELD | 1 << _FIELD - 1

    count, searches = plain_count if size == len(labels) else 0, 0
    for run in range(run_count if size <= _MOST_MEMBERS else 0):
        left = (runs[run, _HELD] | guards) - needs
        holds_one = left & guards == guards
        holds_two = holds_one & ((left - needs) & guards == guards)
        is_plain = ((runs[run, _HELD_NEAR] | guards) - needs) & guards == guards
        is_plain |= _all_count(runs[run], either(holds_one, 1, 0), size, len(labels))
        is_plain &= not holds_two
        count += is_plain & holds_one
        to_search[np.uint64(searches)] = run
        searches += not is_plain
    for index in range(searches):
        row = runs[np.uint64(to_search[index])]
        left, most = (row[_HELD] | guards) - needs, 0
        while left & guards == guards:
            left, most = left - needs, most + 1
        if _all_count(row, most, size, len(labels)):
            count += most
        else:
            count += _take_chains(masks, np.uint64(row[_FRAME]), row[_MEMBERS], size, most, work)
    return count


@inner_kernel
def _all_count(run: Longs, copies: int, size: int, label_count: int) -> bool:
    member_count = bit_count(run[_MEMBERS])
    return all_copies_count(copies, size, label_count, member_count, run[_IS_WITHIN_K] > 0)


@kernel
def _count(
    labels: Ints,
    last: Ints,
    start: int,
    end: int,
    numbers: Ints,
    masks: Masks,
    marked: Runs,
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
        start = fill_frames(labels, last, start, end, numbers, masks)
        for family in range(len(label_sets)):
            if stop[0]:
                return
            own = label_sets[family, : set_sizes[family]]
            if not masks.is_held[own[0]]:
                continue
            plain_count = find_runs(masks, own, marked)
            run_count = _list_runs(masks, marked, own, work, table[family], anchors)
            for row in range(families[family], families[family + 1]):
                counts[row] += _count_in_runs(
                    masks, own, label_rows[row], plain_count, run_count, work
                )
