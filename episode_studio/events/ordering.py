"""Builds a log from columns in any order."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog, Ties
from episode_studio.events.source import Source


def build_log(
    times: Longs | None,
    labels: pl.Series,
    cases: pl.Series | None,
    *,
    rows: Ints,
    clock: Clock,
    ties: Ties,
    source: Source,
) -> EventLog:
    """Number the names and sort the events.

    `times` are ticks of `clock`, none negative. Without them, each case is timed 1, 2, 3...
    """
    label_names, label_codes = _numbered(labels)
    if cases is None:
        case_names, case_keys, case_sizes = pl.Series([""]), [], np.array([len(rows)])
    else:
        case_names, case_codes = _numbered(cases)
        case_keys, case_sizes = [case_codes], np.bincount(case_codes)
    case_starts = np.concatenate([[0], np.cumsum(case_sizes)])
    order = in_order([*case_keys, *([] if times is None else [times]), rows])
    label_codes, rows = label_codes[order], rows[order]
    if times is None:
        times = np.arange(1, len(rows) + 1) - np.repeat(case_starts[:-1], case_sizes)
    else:
        times = times[order]
        if ties == "simultaneous":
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
    )


def sort_ties(times: Longs, case_starts: Longs, labels: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The labels and rows, with simultaneous events ordered by label and then by row."""
    with_previous = np.zeros(len(times) + 1, np.bool_)
    np.equal(times[1:], times[:-1], out=with_previous[1:-1])
    with_previous[case_starts] = False
    tied = np.flatnonzero(with_previous[:-1] | with_previous[1:]).astype(np.int32)
    moments = np.cumsum(~with_previous[tied], dtype=np.int32)
    order = in_order([moments, labels[tied], rows[tied]])
    if isinstance(order, slice):
        return labels, rows
    labels, rows, moved = labels.copy(), rows.copy(), tied[order]
    labels[tied], rows[tied] = labels[moved], rows[moved]
    return labels, rows


def in_order(keys: Sequence[Ints | Longs]) -> Ints | slice:
    """The index that sorts by keys that are not negative, first key first. It is stable.

    A radix sort whose digits are as wide as fit into 64 bits beside a position, because numpy
    sorts plain numbers many times faster than it sorts positions.
    """
    keys = keys[: _needed_keys(keys)]
    order: Ints | slice = slice(None)
    if not keys:
        return order
    count = len(keys[0])
    position_bits = count.bit_length()
    for digit in _digits(keys, 64 - position_bits):
        packed = np.zeros(count, np.uint64)
        for key, lowest, width in digit:
            part = key[order] >> lowest
            part &= 2**width - 1
            packed <<= width
            np.bitwise_or(packed, part, out=packed, dtype=np.uint64, casting="unsafe")
        packed <<= position_bits
        packed |= np.arange(count, dtype=np.uint32)
        packed.sort()
        packed &= 2**position_bits - 1
        positions = packed.view(np.int64)
        order = positions.astype(np.int32) if isinstance(order, slice) else order[positions]
    return order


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
            digits[-1].insert(0, (key, lowest, width))
            lowest, room = lowest + width, room - width
    return digits


def _numbered(texts: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct texts by code point, and each text's index among them."""
    if not isinstance(texts.dtype, pl.Categorical):
        texts = texts.cast(pl.String).cast(pl.Categorical(pl.Categories.random()))
    distinct = texts.unique()
    names = distinct.cast(pl.String)
    by_name = names.arg_sort()
    codes = distinct.to_physical().gather(by_name).to_numpy()
    index_of = np.zeros(int(codes.max(initial=0)) + 1, np.int32)
    index_of[codes] = np.arange(len(codes))
    indexes, start = np.empty(len(texts), np.int32), 0
    for chunk in texts.to_physical().get_chunks():
        indexes[start : start + len(chunk)] = index_of[chunk.to_numpy()]
        start += len(chunk)
    return names.gather(by_name), indexes
