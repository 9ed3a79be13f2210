"""PRISM: depth-first sequence mining on prime-block encodings.

Case numbers and positions are cut into blocks of 8. A block is the product of those of the primes
2..19 whose places are set, so intersection is gcd and support is the number of prime factors.
There are only 256 such products: a block is stored as its rank among them, and gcd is a table.
"""

from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np
from numba.typed import List

from episode_studio.compiling import kernel
from tests.reference.paper_sequences import allocating_kernel

PRIMES = np.array([2, 3, 5, 7, 11, 13, 17, 19])
PRODUCTS = np.sort([prod(chosen) for n in range(9) for chosen in combinations(PRIMES, n)])
EMPTY, FULL = 0, len(PRODUCTS) - 1


def _rank(products):
    return np.searchsorted(PRODUCTS, products).astype(np.uint8)


DIVIDES = PRODUCTS[:, None] % PRIMES == 0
FACTOR_COUNT = DIVIDES.sum(axis=1)
FACTORS_BEFORE = DIVIDES.cumsum(axis=1) - DIVIDES
GCD = _rank(np.gcd.outer(PRODUCTS, PRODUCTS))
TIMES_PRIME = _rank(np.lcm.outer(PRODUCTS, PRIMES))
# Every place after a block's first: where a later itemset may stand.
AFTER_FIRST = _rank(np.where(FACTORS_BEFORE > 0, PRIMES, 1).prod(axis=1))


class Encoding(NamedTuple):
    """Where a pattern ends. Empty blocks are left out."""

    cases: np.ndarray  # rows of (block number, block, index into `starts` of its first case)
    starts: np.ndarray  # for each case present, its first row of `positions`; then their end
    positions: np.ndarray  # rows of (block number, block)


class PrefixTree(NamedTuple):
    """Parents come before their children; `joins` marks an itemset extension."""

    parent: np.ndarray
    label: np.ndarray
    joins: np.ndarray
    count: np.ndarray


def prism(log, min_sup):
    """The tree of frequent sequences, and the number of candidate nodes that were visited."""
    cases = log.cases_of(np.arange(len(log)))
    is_new = np.ones(len(log), bool)
    if log.ties == "simultaneous":
        is_new[1:] = (np.diff(log.times) != 0) | (np.diff(cases) != 0)
    itemsets = np.cumsum(is_new)
    positions = itemsets - itemsets[log.case_starts[cases]]
    by_label = np.split(np.argsort(log.labels, kind="stable"), np.cumsum(log.label_counts)[:-1])
    items = List(_encode(cases[events], positions[events]) for events in by_label)
    nodes, visited = _grow(items, min_sup)
    parent, label, joins, count = np.array(nodes, np.int32).reshape(-1, 4).T.copy()
    return PrefixTree(parent, label, joins.astype(bool), count), visited


@allocating_kernel
def _blank(size):
    return Encoding(
        np.zeros((size, 3), np.int32), np.zeros(size + 1, np.int32), np.zeros((size, 2), np.int32)
    )


@allocating_kernel
def _trimmed(code, blocks, support):
    return Encoding(
        code.cases[:blocks].copy(),
        code.starts[: support + 1].copy(),
        code.positions[: code.starts[support]].copy(),
    )


@allocating_kernel
def _encode(cases, positions):
    code = _blank(len(cases))
    blocks = support = rows = 0
    for i, case in enumerate(cases):
        is_new_case = i == 0 or case != cases[i - 1]
        if i == 0 or case // 8 != cases[i - 1] // 8:
            code.cases[blocks] = case // 8, EMPTY, support
            blocks += 1
        if is_new_case or positions[i] // 8 != positions[i - 1] // 8:
            code.positions[rows] = positions[i] // 8, EMPTY
            rows += 1
        support += is_new_case
        code.cases[blocks - 1, 1] = TIMES_PRIME[code.cases[blocks - 1, 1], case % 8]
        code.positions[rows - 1, 1] = TIMES_PRIME[code.positions[rows - 1, 1], positions[i] % 8]
        code.starts[support] = rows
    return _trimmed(code, blocks, support)


@kernel
def _join(prefix, item, joins, out):
    """Encode the extended pattern in `out`; give its numbers of case blocks and of cases."""
    ours, theirs, positions = prefix.positions, item.positions, out.positions
    blocks = support = rows = j = 0
    for i in range(len(prefix.cases)):
        number, our_cases = prefix.cases[i, 0], prefix.cases[i, 1]
        while j < len(item.cases) and item.cases[j, 0] < number:
            j += 1
        if j == len(item.cases) or item.cases[j, 0] != number:
            continue
        their_cases = item.cases[j, 1]
        shared, kept, first = GCD[our_cases, their_cases], EMPTY, support
        for place in range(8):
            if not DIVIDES[shared, place]:
                continue
            our_case = prefix.cases[i, 2] + FACTORS_BEFORE[our_cases, place]
            their_case = item.cases[j, 2] + FACTORS_BEFORE[their_cases, place]
            row, end = prefix.starts[our_case], prefix.starts[our_case + 1]
            for their_row in range(item.starts[their_case], item.starts[their_case + 1]):
                at = theirs[their_row, 0]
                while joins and row + 1 < end and ours[row, 0] < at:
                    row += 1
                if ours[row, 0] == at:
                    allowed = ours[row, 1] if joins else AFTER_FIRST[ours[row, 1]]
                else:
                    allowed = FULL if not joins and ours[row, 0] < at else EMPTY
                block = GCD[allowed, theirs[their_row, 1]]
                if block != EMPTY:
                    positions[rows, 0], positions[rows, 1] = at, block
                    rows += 1
            if rows > out.starts[support]:
                support += 1
                out.starts[support] = rows
                kept = TIMES_PRIME[kept, place]
        if kept != EMPTY:
            out.cases[blocks, 0], out.cases[blocks, 1], out.cases[blocks, 2] = number, kept, first
            blocks += 1
    return blocks, support


@allocating_kernel
def _grow(items, min_sup):
    """Rows of (parent, label, joins, count). A node tries only the items that its parent kept."""
    scratch = _blank(max([len(item.positions) for item in items]))
    frequent = np.array([i for i, item in enumerate(items) if len(item.starts) > min_sup])
    nodes = [(-1, i, 0, len(items[i].starts) - 1) for i in frequent]
    stack = [(n, items[i], frequent, frequent[n + 1 :]) for n, i in enumerate(frequent)]
    visited = len(items)
    while stack:
        node, code, followers, companions = stack.pop()
        for joins in range(2):
            found = []
            for label in companions if joins else followers:
                visited += 1
                blocks, support = _join(code, items[label], joins, scratch)
                if support >= min_sup:
                    found.append((len(nodes), label, _trimmed(scratch, blocks, support)))
                    nodes.append((node, label, joins, support))
            kept = np.array([label for _, label, _ in found])
            followers = followers if joins else kept
            for n, (child, _, child_code) in enumerate(found):
                stack.append((child, child_code, followers, kept[n + 1 :]))
    return nodes, visited
