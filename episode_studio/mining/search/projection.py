"""Grows sequences that have no largest gap by projecting the cases, which is much faster.

A pattern keeps what is left of each case after its earliest match. Before its children are
made, items that are no longer frequent are dropped and equal remainders merge into one with a
weight. A token is twice an item, plus one if it opens an itemset. An entry is two numbers: the
remainder's first token with its length in the high half, and its weight.
"""

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Ints, Longs
from episode_studio.mining.search.frontier import (
    BEGIN,
    BOUND,
    COLUMNS,
    COUNT,
    END,
    ITEM,
    PARENT,
    WORK,
    Frontier,
)
from episode_studio.mining.search.threads import Scratch
from episode_studio.mining.track import Track

_LOW = 0xFFFFFFFF
_HASH_FACTOR = 0x2545F4914F6CDD1D
# The columns of the table that is kept for each item.
_SEEN, _SUPPORT, _REMAINDERS, _CHILD = range(4)


class ProjectionGrower:
    moves = 1

    def __init__(self, track: Track) -> None:
        self._track = track
        self._has_itemsets = track.has_itemsets
        self._scratch = Scratch()

    def seed(self, min_count: int) -> Frontier:
        track = self._track
        tokens = 4 * track.labels + 1
        tokens[1:] -= track.after[:-1] > track.next_event[:-1]
        starts = track.log.case_starts
        if self._has_itemsets:
            originals = np.flatnonzero(~track.is_copy)
            tokens, starts = tokens[originals], np.searchsorted(originals, starts)
        entries = np.ones((len(starts) - 1, 2), np.int64)
        entries[:, 0] = np.diff(starts) << 32 | starts[:-1]
        root = np.zeros((1, COLUMNS), np.int64)
        root[0, END], root[0, WORK] = len(entries), len(tokens)
        return self._project(None, root, entries, tokens, min_count)

    def extend(self, parents: Frontier, move: int, min_count: int) -> tuple[Frontier, int]:
        table, entries, tokens = parents.table, parents.entries, parents.tokens
        assert tokens is not None
        if self._has_itemsets:
            table = table.copy()
            work = int(table[:, WORK].sum())
            offered = self._scratch.get("offered", 2 * work + 2)
            moved = self._scratch.get("moved", 2 * work, np.int64)[: 2 * work].reshape(-1, 2)
            _offer_joins(table, entries, tokens, moved, offered)
            entries, tokens = moved, offered
        return self._project(parents, table, entries, tokens, min_count), len(parents)

    def count(self, patterns: Frontier) -> None:
        """Projecting has counted them already."""

    def _project(
        self, parents: Frontier | None, table: Longs, entries: Longs, tokens: Ints, min_count: int
    ) -> Frontier:
        item_count = 2 * self._track.label_count
        room = int(table[:, WORK].sum()) + 1
        most_remainders = int((table[:, END] - table[:, BEGIN]).max())
        children = np.empty((min(room, len(table) * item_count), COLUMNS), np.int64)
        new_entries = np.empty((room, 2), np.int64)
        new_tokens = np.empty(room, np.int32)
        made = _project(
            table,
            entries,
            tokens,
            min_count,
            self._scratch.get("items", 4 * item_count).reshape(-1, 4),
            self._scratch.get("met", item_count + 1),
            self._scratch.get("slots", 4 * most_remainders + 4),
            self._scratch.get("merged", 2 * most_remainders, np.int64).reshape(-1, 2),
            children,
            new_entries,
            new_tokens,
        )
        size = 1 if parents is None else parents.size + 1
        return Frontier(parents, size, children[:made], new_entries, new_tokens)


@kernel
def _offer_joins(table: Longs, entries: Longs, tokens: Ints, moved: Longs, offered: Ints) -> None:
    """Rewrite each remainder as the extensions that it offers to its own pattern.

    A label offers a step once the matched itemset is over, and a join wherever the whole of the
    pattern's last itemset stands before it in the same itemset.
    """
    filled = remainders = 0
    for row in range(len(table)):
        own = table[row, ITEM]
        begin, filled_before = remainders, filled
        for place in range(table[row, BEGIN], table[row, END]):
            start = entries[place, 0] & _LOW
            first = filled
            may_step, may_join, opens = 0, 1, 0
            for index in range(np.uint64(start), np.uint64(start + (entries[place, 0] >> 32))):
                item, opening = tokens[index] >> 1, tokens[index] & 1
                may_step |= opening
                may_join &= ~opening
                opens |= opening
                offered[np.uint64(filled)] = 2 * (item | 1) + opens
                written = may_join & ~(item ^ own)
                filled += written
                opens &= ~written
                offered[np.uint64(filled)] = 2 * item + opens
                written = may_step & ~item
                filled += written
                opens &= ~written
                may_join |= item == own
            moved[remainders, 0] = (filled - first) << 32 | first
            moved[remainders, 1] = entries[place, 1]
            remainders += 1
        table[row, BEGIN], table[row, END] = begin, remainders
        table[row, WORK] = filled - filled_before


@inner_kernel
def _tally(entries: Longs, begin: int, end: int, tokens: Ints, items: Ints, met: Ints) -> int:
    """Add up each item's support; returns how many items were met."""
    met_count = 0
    for place in range(np.uint64(begin), np.uint64(end)):
        start = entries[place, 0] & _LOW
        weight = entries[place, 1]
        visit = np.int64(place) + 1
        for index in range(np.uint64(start), np.uint64(start + (entries[place, 0] >> 32))):
            item = np.uint32(tokens[index] >> 1)
            seen = items[item, _SEEN]
            met[np.uint64(met_count)] = item
            met_count += seen == 0
            items[item, _SEEN] = visit
            items[item, _SUPPORT] += weight * (seen != visit)
            items[item, _REMAINDERS] += seen != visit
    return met_count


@inner_kernel
def _condense(
    entries: Longs,
    begin: int,
    end: int,
    tokens: Ints,
    items: Ints,
    slots: Ints,
    merged: Longs,
    kept: Ints,
    filled: int,
) -> tuple[int, int]:
    """Copy the remainders' frequent items to `kept`, merging equal ones through a hash table."""
    bits = 1
    while 1 << bits < 2 * (end - begin):
        bits += 1
    mask = (1 << bits) - 1
    for slot in range(mask + 1):
        slots[slot] = -1

    merged_count = 0
    for place in range(np.uint64(begin), np.uint64(end)):
        start = entries[place, 0] & _LOW
        first = filled
        digest = opens = 0
        for index in range(np.uint64(start), np.uint64(start + (entries[place, 0] >> 32))):
            token = tokens[index] | opens
            alive = int(items[np.uint32(token >> 1), _CHILD] > 0)
            kept[np.uint64(filled)] = token
            filled += alive
            opens = token & 1 & ~alive
            digest = digest * 33 + token if alive else digest
        length = filled - first
        if length < 2:  # nothing follows a lone item, and it has been counted
            filled = first
            continue
        slot = (digest * _HASH_FACTOR >> (64 - bits)) & mask
        while slots[slot] >= 0:
            other = merged[slots[slot], 0]
            if other >> 32 == length:
                difference = 0
                for step in range(length):
                    difference |= kept[(other & _LOW) + step] ^ kept[np.uint64(first + step)]
                if difference == 0:
                    break
            slot = (slot + 1) & mask
        if slots[slot] >= 0:
            merged[slots[slot], 1] += entries[place, 1]
            filled = first
        else:
            slots[slot] = merged_count
            merged[merged_count, 0] = length << 32 | first
            merged[merged_count, 1] = entries[place, 1]
            merged_count += 1
    return merged_count, filled


@kernel
def _project(
    table: Longs,
    entries: Longs,
    tokens: Ints,
    min_count: int,
    items: Ints,
    met: Ints,
    slots: Ints,
    merged: Longs,
    children: Longs,
    new_entries: Longs,
    new_tokens: Ints,
) -> int:
    """Make the frequent children of each pattern, with their remainders; returns how many."""
    made = entry_count = token_count = 0
    for row in range(len(table)):
        begin, end = table[row, BEGIN], table[row, END]
        met_count = _tally(entries, begin, end, tokens, items, met)
        made_before = made
        for index in range(met_count):
            item = met[index]
            if items[item, _SUPPORT] >= min_count:
                children[made, PARENT], children[made, ITEM] = row, item
                children[made, BEGIN] = children[made, END] = entry_count
                children[made, COUNT] = children[made, BOUND] = items[item, _SUPPORT]
                children[made, WORK] = 0
                entry_count += items[item, _REMAINDERS]
                made += 1
                items[item, _CHILD] = made
            items[item, _SEEN] = items[item, _SUPPORT] = items[item, _REMAINDERS] = 0
        if made == made_before:
            continue

        merged_count, token_count = _condense(
            entries, begin, end, tokens, items, slots, merged, new_tokens, token_count
        )
        for place in range(merged_count):
            start = merged[place, 0] & _LOW
            stop = start + (merged[place, 0] >> 32)
            for after in range(start + 1, stop):
                item = np.uint32(new_tokens[np.uint64(after - 1)] >> 1)
                if items[item, _SEEN] != place + 1:
                    items[item, _SEEN] = place + 1
                    child = np.uint32(items[item, _CHILD] - 1)
                    entry = np.uint64(children[child, END])
                    new_entries[entry, 0] = (stop - after) << 32 | after
                    new_entries[entry, 1] = merged[place, 1]
                    children[child, END] += 1
                    children[child, WORK] += stop - after
        for child_row in range(made_before, made):
            items[children[child_row, ITEM], _SEEN] = items[children[child_row, ITEM], _CHILD] = 0
    return made
