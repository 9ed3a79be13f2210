"""Builds a log from columns in any order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from episode_studio.events.arrays import Bools, Ints, Longs, counts_of, in_stretches
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog, Ties
from episode_studio.events.source import Source, are_small_numbers, coded
from episode_studio.events.threads import in_threads

Column = TypeVar("Column", Ints, Longs)

_WORTH_THREADS = 250_000  # rows


def build_log(
    times: Longs | None,
    labels: pl.Series,
    cases: pl.Series | None,
    *,
    rows: Ints,
    clock: Clock,
    ties: Ties,
    source: Source,
    ends: Longs | None = None,
) -> EventLog:
    """Number the names and sort the events.

    `times` are ticks of `clock`, none negative. Without them, each case is timed 1, 2, 3...
    `ends` holds a tick for each row of the source.
    """
    mapped = in_threads if len(rows) > _WORTH_THREADS else map
    numbered = list(mapped(_numbered, [labels] if cases is None else [labels, cases]))
    label_names, label_codes, _ = numbered.pop(0)
    keys: list[Ints | Longs] = [rows] if times is None else [times, rows]
    has_ties_to_sort = times is not None and ties == "simultaneous"
    if times is not None and has_ties_to_sort and times.max(initial=0) < len(times) // 2:
        # Most events must share their times, so one sort by everything is quicker than two.
        keys, has_ties_to_sort = [times, label_codes, rows], False
    case_names, case_sizes = pl.Series([""]), np.array([len(rows)])
    if cases is None:
        order = in_order(keys)
    else:
        case_names, case_codes, case_sizes = numbered.pop()
        order = _in_order_by_case(case_codes, case_sizes, keys)
        del case_codes
    del keys
    case_starts = np.concatenate([[0], np.cumsum(case_sizes)])
    if order is not None and np.array_equal(rows, np.arange(len(rows), dtype=np.int32)):
        rows = order.astype(np.int32)
    else:
        rows = reordered(rows, order)
    if times is None:
        label_codes = reordered(label_codes, order)
        times = np.arange(1, len(rows) + 1) - np.repeat(case_starts[:-1], case_sizes)
    else:
        # Narrow numbers stay in the cache while they are fetched from all over.
        columns: Any = (times, label_codes.astype(np.min_scalar_type(len(label_names))))
        times, label_codes = mapped(partial(reordered, order=order), columns)
        label_codes = label_codes.astype(np.int32)
        del columns, order  # the largest logs need the room
        if has_ties_to_sort:
            label_codes, rows = sort_ties(times, case_starts, label_codes, rows)
    return EventLog(
        times=times,
        labels=label_codes,
        rows=rows,
        case_starts=case_starts,
        label_names=tuple(label_names),
        case_names=case_names,
        clock=clock,
        ties=ties,
        source=source,
        ends=None if ends is None else ends.take(rows),
    )


def _in_order_by_case(cases: Ints, sizes: Longs, keys: Sequence[Ints | Longs]) -> Longs | None:
    """As `in_order`. Most files hold each case whole and in order, so only the cases move."""
    is_first = np.append(True, cases[1:] != cases[:-1])
    are_whole = np.count_nonzero(is_first) == len(sizes)
    if not are_whole or _needed_keys([is_first.cumsum(dtype=np.int32), *keys]):
        return in_order([cases, *keys])
    firsts = np.flatnonzero(is_first)
    moves = sizes - sizes.cumsum()
    moves[cases.take(firsts)] += firsts
    return moves.repeat(sizes) + np.arange(len(cases), dtype=np.int32) if moves.any() else None


def in_log_order(log: EventLog, cases: Ints) -> EventLog:
    """A log whose events were changed, sorted again. `cases` indexes `log.case_names`."""
    tie_breaks = [log.labels, log.rows] if log.ties == "simultaneous" else [log.rows]
    order = in_order([cases, log.times, *tie_breaks])
    return replace(
        log,
        times=reordered(log.times, order),
        labels=reordered(log.labels, order),
        rows=reordered(log.rows, order),
        case_starts=np.concatenate([[0], np.cumsum(np.bincount(cases))]),
        ends=None if log.ends is None else reordered(log.ends, order),
    )


def sort_ties(times: Longs, case_starts: Longs, labels: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The labels and rows, with simultaneous events ordered by label and then by row."""
    with_previous = np.zeros(len(times) + 1, np.bool_)
    np.equal(times[1:], times[:-1], out=with_previous[1:-1])
    with_previous[case_starts] = False
    is_tied = with_previous[:-1] | with_previous[1:]
    moments = np.cumsum(~with_previous[:-1][is_tied], dtype=np.int32)
    tied_labels, tied_rows = labels[is_tied], rows[is_tied]
    rows_are_in_order = _needed_keys([moments, tied_rows]) == 0
    order = in_order([moments, tied_labels, *([] if rows_are_in_order else [tied_rows])])
    if order is None:
        return labels, rows
    labels, rows = labels.copy(), rows.copy()
    labels[is_tied], rows[is_tied] = tied_labels.take(order), tied_rows.take(order)
    return labels, rows


def reordered(column: Column, order: Longs | None) -> Column:
    return column if order is None else column.take(order)


def in_order(keys: Sequence[Ints | Longs]) -> Longs | None:
    """The positions that sort by the keys, first key first, or None if nothing has to move.

    No key is negative. This is a stable radix sort whose digits are as wide as fit into 64 bits
    beside a position, because numpy sorts plain numbers many times faster than positions.
    """
    keys = keys[: _needed_keys(keys)]
    order = None
    count = len(keys[0]) if keys else 0
    position_bits, stretches = count.bit_length(), in_stretches(count)
    for digit in _digits(keys, 64 - position_bits):
        packed = np.arange(count, dtype=np.uint64)
        for stretch in stretches:
            shift = position_bits
            for key, lowest, width in digit:
                rows = stretch if order is None else order[stretch]
                part = key[rows].astype(np.uint64)
                part >>= lowest
                part &= 2**width - 1
                part <<= shift
                packed[stretch] |= part
                shift += width
        _sort(packed)
        packed &= 2**position_bits - 1
        positions = packed.view(np.int64)
        if order is not None:
            for stretch in stretches:
                positions[stretch] = order.take(positions[stretch])
        order = positions
    return order


def _sort(numbers: NDArray[np.uint64]) -> None:
    """In place. Many are parted at their median, so that two cores can share the work."""
    if len(numbers) <= _WORTH_THREADS:
        numbers.sort()
        return
    numbers.partition(half := len(numbers) // 2)
    list(in_threads(np.ndarray.sort, (numbers[:half], numbers[half:])))


def _needed_keys(keys: Sequence[Ints | Longs]) -> int:
    """How many keys come before the last few, by which the rows are ordered already."""
    needed = len(keys)
    rises: Bools | bool = True
    for index in reversed(range(len(keys))):
        later, earlier = keys[index][1:], keys[index][:-1]
        rises = (
            later >= earlier if rises is True else (later > earlier) | ((later == earlier) & rises)
        )
        if np.all(rises):
            needed, rises = index, True
    return needed


def _digits(keys: Sequence[Ints | Longs], bits: int) -> list[list[tuple[Ints | Longs, int, int]]]:
    """Cuts the keys' bits into digits, lowest first. A digit's parts are (key, lowest, width)."""
    digits: list[list[tuple[Ints | Longs, int, int]]] = []
    room = 0
    for key in reversed(keys):
        lowest, end = 0, int(key.max()).bit_length()
        while lowest < end:
            if room == 0:
                digits.append([])
                room = bits
            width = min(room, end - lowest)
            digits[-1].append((key, lowest, width))
            lowest, room = lowest + width, room - width
    return digits


def _numbered(texts: pl.Series) -> tuple[pl.Series, Ints, Longs]:
    """The distinct texts by code point, each text's index among them, and how often each occurs."""
    is_number = are_small_numbers(texts)  # and thus its own code
    if not (is_number or isinstance(texts.dtype, pl.Categorical)):
        texts = coded(texts)
    codes = texts.to_physical()
    indexes = np.empty(len(codes), np.int32)
    stretches = in_stretches(len(codes))
    for stretch in stretches:
        indexes[stretch] = codes[stretch].to_numpy()
    counts = counts_of(indexes, cast(int, codes.max() or 0) + 1)
    used = np.flatnonzero(counts)
    names = pl.Series(used.astype(np.uint32))
    names = (names if is_number else names.cat.to(texts.dtype)).cast(pl.String)
    if is_number:  # 10 comes before 9, as 0.10 does before 0.9, and after 1
        digits = names.str.len_bytes().to_numpy().astype(np.int64)
        # The stable sort only has to merge one run for each number of digits.
        by_name = (used * (10 ** np.arange(12)[::-1])[digits] * 16 + digits).argsort(kind="stable")
    else:
        by_name = names.arg_sort().to_numpy()
    index_of = np.zeros(len(counts), np.int32)
    index_of[used[by_name]] = np.arange(len(used))
    for stretch in stretches:
        indexes[stretch] = index_of.take(indexes[stretch])
    return names.gather(by_name), indexes, counts[used[by_name]]
