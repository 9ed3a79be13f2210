"""The passes that a projection makes over what is left of a pattern's cases.

Remainders are short, and a processor cannot predict where a loop over one ends. So they are laid
end to end in a line, and every pass is one loop without a branch.

A token is four times an item, plus `OPENS` if it opens an itemset and `_IS_LAST` if the item does
not come again in the remainder. A remainder ends in a mark: a token whose item is minus the number
of cases that it stands for, its weight. Arrays by item keep place 0 for the marks.
"""

import numpy as np

from episode_studio.compiling import inner_kernel
from episode_studio.events.arrays import Ints, Longs
from episode_studio.mining.search.intrinsics import (
    BLOCK,
    bit_length,
    block_digest,
    blocks_differ,
    copy_block,
    either,
)

LOW = 0xFFFFFFFF
SPARE = 2 * BLOCK  # tokens beyond a remainder that a pass may touch
OPENS, _IS_LAST = 1, 2
_UNFLAGGED = LOW - OPENS - _IS_LAST
_ONE_EARLIER = (1 << 32) - 1  # added to an entry, it starts a token sooner and is one longer
_HASH_FACTOR = 0x2545F4914F6CDD1D
_START, _LENGTH, _MARK = range(3)  # the columns of a list of remainders


@inner_kernel
def append(tokens: Ints, start: int, length: int, line: Ints, filled: int) -> int:
    """Copy a remainder to the end of a line; returns the new end."""
    copied = 0
    while True:
        copy_block(tokens, start + copied, line, filled + copied)
        copy_block(tokens, start + copied + BLOCK, line, filled + copied + BLOCK)
        copied += SPARE
        if copied >= length:
            return filled + length


@inner_kernel
def offer_joins(line: Ints, length: int, own: int, offers: Ints) -> int:
    """Rewrite the remainders as the extensions that they offer to a pattern that ends in `own`.

    A label offers a step once the matched itemset is over, and a join wherever the whole of the
    pattern's last itemset stands before it in the same itemset.
    """
    filled = 0
    may_step, may_join, opens = 0, 1, 0
    for index in range(length):
        token = line[np.uint64(index)] & ~_IS_LAST
        item, is_mark = token >> 2, token >> 32 & 1
        may_step |= token
        opens |= token & OPENS
        joins = may_join & ~(token | item ^ own) & 1
        may_join = may_join & ~token | (item == own) | is_mark
        steps = may_step & ~item & 1 | is_mark
        may_step &= ~is_mark
        offers[np.uint64(filled)] = token | 4 | opens
        offers[np.uint64(filled + joins)] = (token | opens) & ~joins
        filled += joins + steps
        opens &= ~(joins | steps)
    return filled


@inner_kernel
def flag_lasts(line: Ints, length: int, seen: Longs) -> None:
    """`seen` numbers the remainder that last held each item, and ends in the latest number.

    Within `tally` this would take twice as long, since each sum would wait for its flag.
    """
    remainder = seen[-1]
    place = length
    while place > 0:
        place -= 1
        index = np.uint64(place)
        token = line[index]
        item = np.uint32(max(token, 0) >> 2)
        remainder += token < 0
        line[index] = token | (seen[item] != remainder) * _IS_LAST
        seen[item] = remainder
    seen[-1] = remainder


@inner_kernel
def tally(line: Ints, length: int, totals: Longs) -> None:
    """Sum the marks of each item's remainders at totals[2 * item + 1].

    Without its sign and flags a mark is 2**32 - 4 * weight, so the sum holds both `cases_in` and
    `remainders_in`. Tokens that are not their item's last add to the place before, which nothing
    reads.
    """
    mark, index = 0, length
    while index > 0:
        index -= 1
        token = line[np.uint64(index)]
        mark = either(token < 0, token & _UNFLAGGED, mark)
        totals[np.uint32(max(token, 0) >> 1)] += mark


@inner_kernel
def cases_in(total: int) -> int:
    return (-total & LOW) >> 2


@inner_kernel
def remainders_in(total: int) -> int:
    return (total + LOW) >> 32


@inner_kernel
def list_frequent(
    line: Ints, length: int, totals: Longs, min_count: int, items: Ints, their_totals: Longs
) -> int:
    """List the frequent items, and clear the totals; returns how many."""
    listed = 0
    looks_at_all = len(totals) < 2 * length
    for index in range(min(len(totals) // 2, length)):
        item = index if looks_at_all else max(line[index], 0) >> 2
        place = np.uint64(2 * item + 1)
        items[np.uint64(listed)], their_totals[np.uint64(listed)] = item, totals[place]
        listed += cases_in(totals[place]) >= min_count
        totals[place] = 0
    return listed


@inner_kernel
def keep_frequent(line: Ints, length: int, cursors: Ints, marks: Ints, has_itemsets: bool) -> int:
    """Close the line up over the items that have no cursor; returns the number of its marks."""
    filled = opens = count = 0
    for index in range(length):
        token = line[index]
        kept = cursors[np.uint32(max(token, 0) >> 2)] > 0
        if has_itemsets:
            token |= opens
            opens = token & OPENS & ~kept
        line[np.uint64(filled)] = token
        marks[np.uint64(count)] = filled
        filled += kept
        count += token < 0
    return count


@inner_kernel
def _list_remainders(line: Ints, marks: Ints, count: int, remainders: Ints) -> int:
    """Those with two items or more: nothing follows a lone item, and it has been counted."""
    listed, mark = 0, -1
    for place in range(count):
        start, mark = mark + 1, marks[place]
        row = np.uint64(listed)
        remainders[row, _START], remainders[row, _LENGTH] = start, mark - start
        remainders[row, _MARK] = line[np.uint64(mark)]
        listed += mark - start > 1
    return listed


@inner_kernel
def _merge(line: Ints, remainders: Ints, count: int, by_digest: Ints, distinct: Ints) -> int:
    """List the remainders to keep. One that equals the last with its hash adds its weight to that.

    A merge that is missed costs only time, so the hash table is not probed.
    """
    shift = np.uint64(63 - bit_length(count))
    for stale in range(2 << bit_length(count)):
        by_digest[stale] = 0
    listed = 0
    for row in range(count):
        start, length = remainders[row, _START], remainders[row, _LENGTH]
        slot = np.uint64((block_digest(line, start, length) + length) * _HASH_FACTOR) >> shift
        other = np.uint32(by_digest[slot])
        is_same = (other < row) & (remainders[other, _LENGTH] == length)
        compared = 0
        while True:
            there, left = remainders[other, _START] + compared, length - compared
            is_same &= not blocks_differ(line, start + compared, line, there, left)
            compared += SPARE
            if either(is_same, length, 0) <= compared:
                break
        remainders[other, _MARK] += either(is_same, remainders[row, _MARK] & -4, 0)
        by_digest[slot] = either(is_same, other, row)
        distinct[np.uint64(listed)] = row
        listed += not is_same
    return listed


@inner_kernel
def keep_distinct(
    line: Ints, marks: Ints, count: int, remainders: Ints, by_digest: Ints, kept: Ints, filled: int
) -> int:
    """Append the remainders to `kept`, equal ones as one; returns its new end."""
    count = _list_remainders(line, marks, count, remainders)
    distinct = marks  # which have served
    for index in range(_merge(line, remainders, count, by_digest, distinct)):
        row = np.uint32(distinct[index])
        filled = append(line, remainders[row, _START], remainders[row, _LENGTH], kept, filled)
        kept[np.uint64(filled)] = remainders[row, _MARK]
        filled += 1
    return filled


@inner_kernel
def hand_down(kept: Ints, begin: int, end: int, cursors: Ints, entries: Longs) -> None:
    """Give each item an entry for what follows its first place in each remainder.

    Going backwards, its last token opens the entry and each earlier one overwrites it. Those put
    their cursor in place 1, which no item has, so that the next token need not wait for it.
    """
    entry, index = 0, end
    while index > begin:
        token = kept[np.uint64(index - 1)]
        entry = either(token < 0, index, entry + _ONE_EARLIER)
        index -= 1
        item = np.uint32(max(token, 0) >> 2)
        is_last = max(token, 0) >> 1 & 1
        cursors[np.uint32(either(is_last > 0, item, 1))] = cursor = cursors[item] + is_last
        entries[np.uint32(cursor)] = entry
