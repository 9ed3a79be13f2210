"""Grows sequences that have no largest gap by projecting the cases, which is much faster.

A pattern keeps what is left of each case after its earliest match. Before its children are
made, items that are no longer frequent are dropped and equal remainders merge into one with a
weight. An entry is a remainder's first token, with its length in the high half; `remainders`
says what a token is.
"""

from functools import reduce

import numpy as np

from episode_studio.compiling import kernel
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
from episode_studio.mining.search.intrinsics import either
from episode_studio.mining.search.remainders import (
    LOW,
    OPENS,
    SPARE,
    append,
    cases_in,
    flag_lasts,
    hand_down,
    keep_distinct,
    keep_frequent,
    list_frequent,
    offer_joins,
    remainders_in,
    tally,
)
from episode_studio.mining.search.threads import Scratch

_FIRST_ITEM = 2  # a token's item is that of `Tree` plus this


class ProjectionGrower:
    moves = 1

    def __init__(self, indexed: IndexedLog, max_size: int) -> None:
        self._indexed = indexed
        self._max_size = max_size
        self._has_itemsets = indexed.has_itemsets
        self._scratch = Scratch()

    def seed(self, min_count: int) -> Frontier:
        indexed = self._indexed
        tokens = 8 * indexed.labels + (4 * _FIRST_ITEM + OPENS)
        starts = indexed.log.case_starts
        if self._has_itemsets:
            tokens[1:] -= indexed.after[:-1] > indexed.next_event[:-1]
            tokens = tokens[~indexed.is_copy]
            starts = starts - np.searchsorted(np.flatnonzero(indexed.is_copy), starts)
        length = len(tokens) + len(starts) - 1  # a mark ends each case
        is_event = np.ones(length, np.bool_)
        is_event[starts[1:] + np.arange(len(starts) - 1)] = False
        line = np.zeros(length + SPARE, np.int32)
        line[:length] = -4 + OPENS
        line[:length][is_event] = tokens
        root = np.zeros((1, COLUMNS), np.int64)
        root[0, END], root[0, WORK] = 1, length
        return self._project(None, root, np.array([length << 32]), line, min_count)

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
        room = int(table[:, WORK].sum()) * (1 + offers_joins) + SPARE
        longest = int(table[:, WORK].max()) * (1 + offers_joins) + SPARE
        most_cases = min(self._indexed.log.case_count, longest) + 1
        most_children = min(room, len(table) * item_count)
        zeros, empty = self._scratch.zeros, self._scratch.empty
        made = (
            empty("children", most_children * COLUMNS, np.int64).reshape(-1, COLUMNS),
            empty("entries", room, np.int64),
            empty("tokens", room),
        )
        size = 1 if parents is None else parents.size + 1
        lengths = _project(
            *(table, entries, tokens, min_count, size == 1, size >= self._max_size, offers_joins),
            empty("line", 2 * longest),
            empty("offers", 2 * longest),
            empty("marks", most_cases + item_count),
            empty("remainders", 3 * most_cases).reshape(-1, 3),
            empty("by_digest", 4 * most_cases),
            zeros("totals", 2 * item_count, np.int64),
            empty("counts", item_count + 1, np.int64),
            zeros("seen", item_count + 1, np.int64),
            zeros("cursors", item_count),
            *made,
        )
        return Frontier(
            parents, size, *(part[:n].copy() for part, n in zip(made, lengths, strict=True))
        )


def earliest_matches(indexed: IndexedLog, items: Ints) -> Ints:
    """A row of events for each case that holds the sequence. A moment goes by where it ends."""
    after, starts = indexed.after, indexed.log.case_starts
    reached, case_ends = starts[:-1], starts[1:]
    columns: list[Ints] = []
    for labels in np.split(items >> 1, np.flatnonzero(items & 1 == 0)[1:]):
        holders = [indexed.events_of(label) for label in labels]
        moments = reduce(np.intersect1d, (after[events] for events in holders))
        reached = np.append(moments, len(after) + 1)[np.searchsorted(moments, reached, "right")]
        fits = reached <= case_ends
        reached, case_ends = reached[fits], case_ends[fits]
        columns = [column[fits] for column in columns]
        columns += [events[np.searchsorted(after[events], reached)] for events in holders]
    return np.column_stack(columns)


@kernel
def _project(
    table: Longs,
    entries: Longs,
    tokens: Ints,
    min_count: int,
    is_first: bool,
    is_last: bool,
    offers_joins: bool,
    laid: Ints,
    offers: Ints,
    marks: Ints,
    remainders: Ints,
    by_digest: Ints,
    totals: Longs,
    counts: Longs,
    seen: Longs,
    cursors: Ints,
    children: Longs,
    new_entries: Longs,
    new_tokens: Ints,
) -> tuple[int, int, int]:
    """Make each pattern's frequent children; returns how much of the last three arrays they use."""
    made = token_count = 0
    cursors[0] = 1  # this entry takes what is written for the marks
    entry_count = 2
    for row in range(len(table)):
        if table[row, WORK] == 0:
            continue
        line, length = laid, 0
        for place in range(table[row, BEGIN], table[row, END]):
            entry = entries[np.uint64(place)]
            length = append(tokens, entry & LOW, entry >> 32, line, length)
        if offers_joins:
            line, length = offers, offer_joins(line, length, table[row, ITEM] + _FIRST_ITEM, offers)
        if offers_joins or is_first:
            flag_lasts(line, length, seen)
        tally(line, length, totals)

        made_before, first_entry = made, entry_count
        for index in range(list_frequent(line, length, totals, min_count, marks, counts)):
            item, total = np.uint32(marks[index]), counts[index]
            children[made, PARENT], children[made, ITEM] = row, item - _FIRST_ITEM
            children[made, COUNT] = children[made, BOUND] = cases_in(total)
            children[made, BEGIN], cursors[item] = entry_count, entry_count - 1
            entry_count += 0 if is_last else remainders_in(total)
            made += 1

        if made > made_before and not is_last:
            count = keep_frequent(line, length, cursors, marks, offers_joins or is_first)
            begin = token_count
            token_count = keep_distinct(
                line, marks, count, remainders, by_digest, new_tokens, begin
            )
            hand_down(new_tokens, begin, token_count, cursors, new_entries)
        entry_count = first_entry
        for child in range(made_before, made):
            item = np.uint32(children[child, ITEM] + _FIRST_ITEM)
            begin, children[child, BEGIN] = children[child, BEGIN], entry_count
            work = cases = 0
            for place in range(begin, cursors[item] + 1):  # drop the remainders that are empty
                new_entries[np.uint64(entry_count)] = entry = new_entries[np.uint64(place)]
                length = entry >> 32
                entry_count += length > 1
                work += length
                cases -= either(length > 1, new_tokens[np.uint32(entry + length - 1)] >> 2, 0)
            if cases < min_count:
                entry_count, work = children[child, BEGIN], 0
            children[child, END], children[child, WORK], cursors[item] = entry_count, work, 0
    return made, entry_count, token_count + SPARE
