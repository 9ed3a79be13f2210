"""Grows sequences that have no largest gap by projecting the cases, which is much faster.

A pattern keeps what is left of each case after its earliest match. Before its children are
made, items that are no longer frequent are dropped and equal remainders merge into one with a
weight. An entry is two numbers: the remainder's first token with its length in the high half, and
its weight. A token is twice an item, plus one if it opens an itemset.

Remainders are short, and a processor cannot predict where a loop over one ends. So a pattern's
remainders are laid end to end, each closed by a mark, and every pass is one loop without a branch.
"""

from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Ints, Longs
from episode_studio.mining.indexed_log import IndexedLog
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
from episode_studio.mining.search.intrinsics import BLOCK, bit_length, copy_block, only_if
from episode_studio.mining.search.threads import Scratch

_LOW = 0xFFFFFFFF
_HASH_FACTOR = 0x2545F4914F6CDD1D
_SPARE = 2 * BLOCK  # tokens beyond a remainder that copying it may touch
# The mark opens an itemset with the item 0, so the items of tokens are those of `Tree` plus 2.
_MARK = 1
_FIRST_ITEM = 2


class _Items(NamedTuple):
    """By item. All but `met` and `cursors` are 0 between patterns."""

    seen: Ints  # one more than the last remainder that held it
    totals: Longs  # its support, with its number of remainders in the high half
    is_kept: Ints
    cursors: Longs  # its next entry, with the work of those so far in the high half
    met: Ints  # a list of items


class _Remainders(NamedTuple):
    """Those of one pattern."""

    line: Ints  # their tokens, end to end
    offers: Ints  # the same as extensions; empty where that makes no difference
    weights: Longs
    marks: Ints  # where each ends
    digests: Longs
    by_digest: Ints  # a hash table


class ProjectionGrower:
    moves = 1

    def __init__(self, indexed: IndexedLog, max_size: int) -> None:
        self._indexed = indexed
        self._max_size = max_size
        self._has_itemsets = indexed.has_itemsets
        self._scratch = Scratch()

    def seed(self, min_count: int) -> Frontier:
        indexed = self._indexed
        tokens = 4 * indexed.labels + (2 * _FIRST_ITEM + 1)
        starts = indexed.log.case_starts
        if self._has_itemsets:
            tokens[1:] -= indexed.after[:-1] > indexed.next_event[:-1]
            originals = np.flatnonzero(~indexed.is_copy)
            tokens, starts = tokens[originals], np.searchsorted(originals, starts)
        entries = np.ones((len(starts) - 1, 2), np.int64)
        entries[:, 0] = np.diff(starts) << 32 | starts[:-1]
        root = np.zeros((1, COLUMNS), np.int64)
        root[0, END], root[0, WORK] = len(entries), len(tokens) + len(entries)
        tokens = np.append(tokens, np.zeros(_SPARE, np.int32))
        return self._project(None, root, entries, tokens, min_count)

    def extend(self, parents: Frontier, move: int, min_count: int) -> tuple[Frontier, int]:
        assert parents.tokens is not None
        children = self._project(parents, parents.table, parents.entries, parents.tokens, min_count)
        return children, len(parents)

    def count(self, patterns: Frontier) -> None:
        """Projecting has counted them already."""

    def _project(
        self, parents: Frontier | None, table: Longs, entries: Longs, tokens: Ints, min_count: int
    ) -> Frontier:
        """A pattern's WORK is the length of its line."""
        item_count = 2 * self._indexed.label_count + _FIRST_ITEM
        offers_joins = self._has_itemsets and parents is not None
        room = int(table[:, WORK].sum()) * (1 + offers_joins) + _SPARE
        longest = int(table[:, WORK].max()) + _SPARE
        most_remainders = int((table[:, END] - table[:, BEGIN]).max()) + 1
        scratch = self._scratch.get
        items = _Items(
            scratch("seen", item_count),
            scratch("totals", item_count, np.int64),
            scratch("is_kept", item_count),
            scratch("cursors", item_count, np.int64),
            scratch("met", item_count + 1),
        )
        remainders = _Remainders(
            scratch("line", longest),
            scratch("offers", 2 * longest) if offers_joins else np.empty(0, np.int32),
            scratch("weights", most_remainders, np.int64),
            scratch("marks", most_remainders),
            scratch("digests", most_remainders, np.int64),
            scratch("by_digest", 4 * most_remainders),
        )
        most_children = min(room, len(table) * item_count)
        made = (
            scratch("children", most_children * COLUMNS, np.int64).reshape(-1, COLUMNS),
            scratch("entries", 2 * (room + most_children), np.int64).reshape(-1, 2),
            scratch("tokens", room),
        )
        size = 1 if parents is None else parents.size + 1
        is_last = size >= self._max_size
        lengths = _project(table, entries, tokens, min_count, is_last, items, remainders, *made)
        return Frontier(
            parents, size, *(part[:n].copy() for part, n in zip(made, lengths, strict=True))
        )


@inner_kernel
def _append(tokens: Ints, start: int, length: int, line: Ints, filled: int) -> int:
    """Copy a remainder to the end of a line, with its mark; returns the new end."""
    copied = 0
    while True:
        copy_block(tokens, start + copied, line, filled + copied)
        copy_block(tokens, start + copied + BLOCK, line, filled + copied + BLOCK)
        copied += _SPARE
        if copied >= length:
            line[np.uint64(filled + length)] = _MARK
            return filled + length + 1


@inner_kernel
def _offer_joins(line: Ints, length: int, own: int, offers: Ints) -> int:
    """Rewrite the remainders as the extensions that they offer to a pattern that ends in `own`.

    A label offers a step once the matched itemset is over, and a join wherever the whole of the
    pattern's last itemset stands before it in the same itemset.
    """
    filled = 0
    may_step, may_join, opens = 0, 1, 0
    for index in range(length):
        token = line[index]
        item, opening = token >> 1, token & 1
        may_step |= opening
        may_join &= ~opening
        opens |= opening
        joins, steps = may_join & ~(item ^ own), may_step & ~item
        offers[np.uint64(filled)] = 2 * (item | 1) + opens
        offers[np.uint64(filled + joins)] = 2 * item + (opens & ~joins)
        filled += joins + steps
        opens &= ~(joins | steps)
        may_step &= token != _MARK
        may_join |= (item == own) | (token == _MARK)
    return filled


@inner_kernel
def _tally(line: Ints, length: int, weights: Longs, items: _Items) -> int:
    """Add up each item's totals; returns how many items were met."""
    met_count = place = 0
    items.seen[0] = -1  # the mark is no item to be met
    for index in range(length):
        item = np.uint32(line[index] >> 1)
        seen = items.seen[item]
        items.met[np.uint64(met_count)] = item
        met_count += seen == 0
        items.seen[item] = place + 1
        items.totals[item] += only_if(seen <= place, 1 << 32 | weights[np.uint64(place)])
        place += item == 0
    return met_count


@inner_kernel
def _keep_frequent(line: Ints, length: int, is_kept: Ints, remainders: _Remainders) -> None:
    """Close the line up over the other items, and note each remainder's mark and digest."""
    filled = opens = 0
    for index in range(length):
        token = line[index]
        kept = is_kept[np.uint32(token >> 1)]
        line[np.uint64(filled)] = token | opens
        filled += kept
        opens = (token | opens) & 1 & ~kept
    place = digest = 0
    for index in range(filled):
        token = line[index]
        remainders.marks[np.uint64(place)], remainders.digests[np.uint64(place)] = index, digest
        digest = only_if(token != _MARK, digest * 33 + token)
        place += token == _MARK


@inner_kernel
def _merge(line: Ints, count: int, remainders: _Remainders, kept: Ints, filled: int) -> int:
    """Append the remainders to `kept` and number them anew; returns the new end.

    One that equals the last with its hash only adds to the weight of that. A merge that is missed
    costs only time, so the hash table is neither probed nor cleared.
    """
    _, _, weights, marks, digests, by_digest = remainders
    shift = np.uint64(63 - bit_length(count))
    kept_count, mark = 0, -1
    for place in range(count):
        start, mark = mark + 1, marks[place]
        length = mark - start
        if length < 2:  # nothing follows a lone item, and it has been counted
            continue
        digest = digests[place] * _HASH_FACTOR & ~_LOW | length
        slot = np.uint64(digest) >> shift
        other = np.uint32(min(by_digest[slot], kept_count))
        if only_if(other < kept_count, digests[other]) == digest:
            same, other_start = 0, marks[other] - length
            while same < length and (
                kept[np.uint64(other_start + same)] == line[np.uint64(start + same)]
            ):
                same += 1
            if same == length:
                weights[other] += weights[place]
                continue
        filled = _append(line, start, length, kept, filled)
        by_digest[slot] = new = np.uint64(kept_count)
        weights[new], marks[new], digests[new] = weights[place], filled - 1, digest
        kept_count += 1
    return filled


@inner_kernel
def _hand_down(
    kept: Ints, begin: int, end: int, remainders: _Remainders, items: _Items, entries: Longs
) -> None:
    """Give each item an entry for what follows its first place in each remainder."""
    place = 0
    for index in range(begin, end):
        item = np.uint32(kept[np.uint64(index)] >> 1)
        length = remainders.marks[np.uint64(place)] - index - 1
        is_new = (items.seen[item] <= place) & (length > 0)
        items.seen[item] = place + 1
        cursor = items.cursors[item]
        items.cursors[item] = cursor + only_if(is_new, (length + 1) << 32 | 1)
        entries[np.uint32(cursor), 0] = length << 32 | index + 1
        entries[np.uint32(cursor), 1] = remainders.weights[np.uint64(place)]
        place += item == 0


@kernel
def _project(
    table: Longs,
    entries: Longs,
    tokens: Ints,
    min_count: int,
    is_last: bool,
    items: _Items,
    remainders: _Remainders,
    children: Longs,
    new_entries: Longs,
    new_tokens: Ints,
) -> tuple[int, int, int]:
    """Make each pattern's frequent children; returns how much of the last three arrays they use."""
    items.is_kept[0] = 1
    made = token_count = 0
    entry_count = 1  # the first takes what is written for the marks
    for row in range(len(table)):
        line = remainders.line
        count = table[row, END] - table[row, BEGIN]
        length = cases = 0
        for place in range(count):
            entry = np.uint64(table[row, BEGIN] + place)
            span, weight = entries[entry, 0], entries[entry, 1]
            length = _append(tokens, span & _LOW, span >> 32, line, length)
            remainders.weights[place] = weight
            cases += weight
        if cases < min_count:
            continue
        if len(remainders.offers):
            length = _offer_joins(line, length, table[row, ITEM] + _FIRST_ITEM, remainders.offers)
            line = remainders.offers

        made_before = made
        for index in range(_tally(line, length, remainders.weights, items)):
            item = np.uint32(items.met[index])
            support = items.totals[item] & _LOW
            if support >= min_count:
                children[made, PARENT], children[made, ITEM] = row, item - _FIRST_ITEM
                children[made, COUNT] = children[made, BOUND] = support
                children[made, BEGIN] = items.cursors[item] = entry_count
                items.is_kept[item] = 1
                entry_count += 0 if is_last else (items.totals[item] >> 32) + 1
                made += 1
            items.seen[item] = items.totals[item] = 0
        if made == made_before:
            continue

        if not is_last:
            _keep_frequent(line, length, items.is_kept, remainders)
            begin = token_count
            token_count = _merge(line, count, remainders, new_tokens, token_count)
            _hand_down(new_tokens, begin, token_count, remainders, items, new_entries)
        for child in range(made_before, made):
            item = np.uint32(children[child, ITEM] + _FIRST_ITEM)
            cursor = items.cursors[item]
            children[child, END], children[child, WORK] = cursor & _LOW, cursor >> 32
            items.seen[item] = items.is_kept[item] = 0
    return made, entry_count, token_count + _SPARE
