"""Counts parallel episodes: within each neighbourhood, the earliest chains that share no event."""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bytes, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.frontier import BEGIN, END, EVENT, Frontier
from episode_studio.mining.search.intrinsics import LOOK_AHEAD, prefetch
from episode_studio.mining.search.neighbourhoods import clear_slots, find_neighbourhoods, give_slots
from episode_studio.mining.search.threads import Scratch

_NOTHING = np.empty(0, np.int32)
_MEMO_SIZE = 1 << 16
_LARGEST_CODE = 1 << 52
# The columns kept for each member of a neighbourhood...
_EVENT, _SLOT, _REACH, _LATER, _USED = range(5)
# ...for each slot, whose row also serves the step of that number in the chain being built...
_HELD, _LEFT, _WEIGHT, _CHAIN = range(4)
# ...and for each part of an episode that a chain has used up.
_CODE, _TRIED = range(2)


class Neighbourhoods(NamedTuple):
    """Those of row r are neighbourhoods[bounds[r]:bounds[r + 1]]."""

    neighbourhoods: Longs
    bounds: Longs


class MultisetCounter:
    """Episodes come as rows of labels, padded with -1, in which equal labels are neighbours."""

    def __init__(self, indexed: IndexedLog, job: Job) -> None:
        self._indexed = indexed
        self._job = job
        self._scratch = Scratch()
        self.ranks = indexed.log.label_ranks

    def slots(self) -> Ints:
        return np.full(self._indexed.label_count, -1, np.int32)

    def neighbourhoods(
        self, anchors: Frontier, label_rows: Ints, sizes: Longs, bridges: int = 0
    ) -> Neighbourhoods:
        table = anchors.table
        found = Neighbourhoods(
            np.empty(int((table[:, END] - table[:, BEGIN]).sum()), np.int64),
            np.zeros(len(table) + 1, np.int64),
        )
        find_neighbourhoods(
            *(self._indexed.labels, self._indexed.within_k, self.ranks, bridges),
            *(label_rows, sizes, table, anchors.entries),
            *(self.slots(), np.empty(label_rows.shape[1], np.int32), *found),
        )
        return found

    def count(
        self, anchors: Frontier, label_rows: Ints, families: Longs, taken: Ints = _NOTHING
    ) -> Longs:
        """Count the rows families[f]:families[f + 1] around the anchors of row f.

        A family's episodes have the same distinct labels in the same order, so they share their
        neighbourhoods. With `taken`, the occurrences of a lone episode are written to it.
        """
        sizes = (label_rows >= 0).sum(axis=1)
        largest = np.maximum.reduceat(sizes, families[:-1])
        found = self.neighbourhoods(anchors, label_rows[families[:-1]], largest)
        spans = found.neighbourhoods[: found.bounds[-1]]
        longest = int(((spans >> 32) - (spans & EVENT)).max(initial=0))
        counts = np.zeros(len(label_rows), np.int64)
        _count(
            *(self._indexed.labels, self._indexed.within_k, label_rows, sizes, families, *found),
            self.slots(),
            np.zeros_like(label_rows),
            self._scratch.empty("members", 5 * longest + 5).reshape(-1, 5),
            np.zeros((label_rows.shape[1] + 1, 4), np.int64),
            self._scratch.zeros("memo", 2 * _MEMO_SIZE + 2, np.int64).reshape(-1, 2),
            *(counts, taken, self._job.stop_flag),
        )
        return counts

    def occurrences(self, anchors: Frontier, labels: Ints) -> Ints:
        taken = np.empty((anchors.table[0, END] - anchors.table[0, BEGIN]) * len(labels), np.int32)
        (count,) = self.count(anchors, labels.reshape(1, -1), np.array([0, 1]), taken)
        self._job.check()
        return taken[: count * len(labels)].reshape(-1, len(labels)).copy()


@inner_kernel
def all_copies_count(
    copies: int, size: int, label_count: int, member_count: int, all_within_k: bool
) -> bool:
    """Whether an unbroken chain of members is sure to give an occurrence for each copy it holds."""
    is_one_pair = (size == 2) & (copies == 1)
    return (copies == 0) | (member_count == size) | all_within_k | (label_count == 1) | is_one_pair


@inner_kernel
def _finish_chain(
    members: Ints, slots: Longs, memo: Longs, size: int, start: int, stop: Bytes
) -> bool:
    """Find the earliest chain from a start, depth first.

    Chains that have used up the same labels try their next member in ascending order, also from
    one start to the next, so one pointer for each such part of the episode remembers every dead
    end. The pointers count from an offset, kept in the last row, that grows with each call.
    """
    offset = memo[_MEMO_SIZE, _TRIED]
    depth = code = 0
    member = start
    while True:
        slot = np.uint32(members[np.uint64(member), _SLOT])
        slots[np.uint64(depth), _CHAIN] = member
        slots[slot, _LEFT] -= 1
        code += slots[slot, _WEIGHT]
        depth += 1
        if depth == size:
            return True
        while True:
            member += 1
            line = np.uint64((code ^ code >> 16 ^ code >> 32) & (_MEMO_SIZE - 1))
            if memo[line, _CODE] == code and code < _LARGEST_CODE:
                member = max(member, memo[line, _TRIED] - offset)
            reach = members[np.uint64(slots[np.uint64(depth - 1), _CHAIN]), _REACH]
            while member < reach and (
                members[np.uint64(member), _USED]
                | (slots[np.uint32(members[np.uint64(member), _SLOT]), _LEFT] == 0)
            ):
                member += 1
            memo[line, _CODE] = code
            memo[line, _TRIED] = offset + member + (member < reach)
            if member < reach:
                break
            while True:  # step back, and past any member that the chain cannot do without
                depth -= 1
                member = slots[np.uint64(depth), _CHAIN]
                slot = np.uint32(members[np.uint64(member), _SLOT])
                slots[slot, _LEFT] += 1
                code -= slots[slot, _WEIGHT]
                if depth == 0:
                    return False
                if members[np.uint64(member), _LATER] >= slots[slot, _LEFT] and not stop[0]:
                    break


@inner_kernel
def _take_chains(
    members: Ints,
    member_count: int,
    needs: Ints,
    size: int,
    most: int,
    slots: Longs,
    memo: Longs,
    taken: Ints,
    taken_before: int,
    stop: Bytes,
) -> int:
    """Select one episode's occurrences, `most` at the most, within one neighbourhood."""
    weight = 1
    for slot in range(len(needs)):
        slots[slot, _LEFT], slots[slot, _WEIGHT] = needs[slot], weight
        weight = min(weight * (needs[slot] + 1), _LARGEST_CODE)  # too many parts go unremembered
    for member in range(member_count):
        members[member, _USED] = 0
    count = 0
    for start in range(member_count - size + 1):
        if members[np.uint64(start), _USED]:
            continue
        if _finish_chain(members, slots, memo, size, start, stop):
            for step in range(size):
                link = np.uint64(slots[step, _CHAIN])
                members[link, _USED] = 1
                slots[np.uint32(members[link, _SLOT]), _LEFT] += 1
                if len(taken):
                    taken[(taken_before + count) * size + step] = members[link, _EVENT]
            count += 1
        first = members[np.uint64(start)]
        if count == most or stop[0] or first[_LATER] < needs[np.uint32(first[_SLOT])]:
            break
    memo[_MEMO_SIZE, _TRIED] += member_count
    return count


@inner_kernel
def _link_members(last: Ints, members: Ints, member_count: int, slots: Longs) -> None:
    """For each member, the first beyond its reach, and how many of its label come later."""
    for slot in range(len(slots)):
        slots[slot, _LEFT] = slots[slot, _HELD]
    reach = 0
    for member in range(np.uint64(member_count)):
        end = last[np.uint32(members[member, _EVENT])]
        while reach < member_count and members[np.uint64(reach), _EVENT] < end:
            reach += 1
        own = np.uint32(members[member, _SLOT])
        slots[own, _LEFT] -= 1
        members[member, _REACH], members[member, _LATER] = reach, slots[own, _LEFT]


@kernel
def _count(
    labels: Ints,
    last: Ints,
    label_rows: Ints,
    sizes: Longs,
    families: Longs,
    neighbourhoods: Longs,
    bounds: Longs,
    slot_of: Ints,
    needs: Ints,
    members: Ints,
    slots: Longs,
    memo: Longs,
    counts: Longs,
    taken: Ints,
    stop: Bytes,
) -> None:
    for family in range(len(families) - 1):
        first_row, end_row = families[family], families[family + 1]
        slot_count = 0
        for row in range(first_row, end_row):
            clear_slots(label_rows[row], slot_of)
            slot_count = give_slots(label_rows[row], slot_of, needs[row])

        for place in range(bounds[family], bounds[family + 1]):
            coming = neighbourhoods[min(place + LOOK_AHEAD, bounds[family + 1] - 1)] & EVENT
            prefetch(labels, coming)
            prefetch(last, coming)
            begin, end = neighbourhoods[place] & EVENT, neighbourhoods[place] >> 32
            if end - begin < slot_count or stop[0]:
                continue
            for index in range(slot_count + 1):
                slots[index, _HELD] = 0
            member_count = 0
            for event in range(np.uint64(begin), np.uint64(end)):
                slot = slot_of[np.uint32(labels[event])]
                members[np.uint64(member_count), _EVENT] = event
                members[np.uint64(member_count), _SLOT] = slot
                slots[np.uint32(slot if slot >= 0 else slot_count), _HELD] += 1
                member_count += slot >= 0

            linked = False
            for row in range(first_row, end_row):
                size = sizes[row]
                most = member_count
                for index in range(slot_count):
                    most = min(most, slots[index, _HELD] // needs[row, index])
                is_plain = all_copies_count(
                    most, size, slot_count, member_count, last[begin] >= end
                )
                if most == 0 or (is_plain and len(taken) == 0):
                    counts[row] += most
                    continue
                if not linked:
                    _link_members(last, members, member_count, slots)
                    linked = True
                counts[row] += _take_chains(
                    members,
                    member_count,
                    needs[row, :slot_count],
                    size,
                    most,
                    slots,
                    memo,
                    taken,
                    counts[row],
                    stop,
                )
        clear_slots(label_rows[first_row], slot_of)
