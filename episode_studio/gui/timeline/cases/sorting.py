"""The orders in which cases can be listed, and what each says of a case."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Floats, Longs
from episode_studio.events.log import EventLog
from episode_studio.gui.timeline.lanes import natural_order
from episode_studio.wording import counted

Sort = Literal["variant", "events", "duration", "start", "name", "unexplained", "pattern", "column"]


class Sorting(NamedTuple):
    keys: Longs | Floats  # by case, the least first
    titles: Callable[[Longs], list[str]]  # of some cases; equal keys have equal titles
    is_grouped: bool = True  # whether cases of one key are worth counting and setting apart


def by_variant(log: EventLog) -> Sorting:
    """Cases with the same labels in the same order are one variant. The commonest come first,
    and those that are as common are ordered by how they begin."""
    starts, sizes = log.case_starts[:-1], np.diff(log.case_starts)
    _, examples, variants, counts = np.unique(
        _fingerprints(log), return_index=True, return_inverse=True, return_counts=True
    )
    starts, sizes = starts[examples], sizes[examples]
    bits = len(log.label_names).bit_length()
    openings = np.zeros(len(examples), np.int64)
    for step in range(63 // bits):
        ranks = log.label_ranks[log.labels[starts + np.minimum(step, sizes - 1)]]
        openings = openings << bits | np.where(step < sizes, ranks + 1, 0)
    keys = np.lexsort((sizes, openings, -counts)).argsort()[variants]
    return Sorting(keys, lambda cases: [f"Variant {key + 1:,}" for key in keys[cases]])


def _fingerprints(log: EventLog) -> Longs:
    """By case, the sum of a 64-bit hash (SplitMix64) of each label with its position."""
    starts = log.case_starts[:-1]
    positions = np.arange(len(log)) - np.repeat(starts, np.diff(log.case_starts))
    mixed = ((positions + 1) << 32 | log.labels).view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return np.add.reduceat(mixed, starts).view(np.int64)


def by_events(log: EventLog) -> Sorting:
    sizes = np.diff(log.case_starts)
    return Sorting(sizes, lambda cases: [counted(size, "event") for size in sizes[cases]])


def by_duration(log: EventLog) -> Sorting:
    starts = log.case_starts[:-1]
    lasts = np.maximum.reduceat(log.times if log.ends is None else log.ends, starts)
    lengths = lasts - log.times[starts]
    return Sorting(
        lengths, lambda cases: [*map(log.clock.duration_text, lengths[cases].tolist())], False
    )


def by_start(log: EventLog) -> Sorting:
    firsts = log.times[log.case_starts[:-1]]
    has_days = log.clock.is_date and log.clock.lacks is None
    shown = slice(len("2000-01-01 00:00") if has_days else None)
    return Sorting(
        firsts, lambda cases: [text[shown] for text in log.clock.time_texts(firsts[cases])], False
    )


def by_name(log: EventLog) -> Sorting:
    keys = natural_order(log.case_names).argsort()
    return Sorting(keys, lambda cases: log.case_names.gather(cases).to_list(), False)


def by_unexplained(log: EventLog, is_unexplained: Bools) -> Sorting:
    """The case that the summary says least about comes first."""
    sizes = np.diff(log.case_starts)
    left = np.add.reduceat(is_unexplained, log.case_starts[:-1], dtype=np.int64)
    # Only a case with none or all of its events left reads 0% or 100%.
    percents = np.clip(np.rint(100 * left / sizes), left > 0, 99 + (left == sizes))
    return Sorting(
        -left / sizes, lambda cases: [f"{each:.0f}% unexplained" for each in percents[cases]], False
    )


def by_pattern(holds_it: Bools) -> Sorting:
    keys = (~holds_it).astype(np.int64)
    return Sorting(
        keys, lambda cases: [f"{('With', 'Without')[key]} the pattern" for key in keys[cases]]
    )


def by_column(log: EventLog, column: str) -> Sorting:
    """By each case's first value: numbers in their order, then texts, then cases with none."""
    cells = log.source.column(column).gather(log.rows)
    firsts = first_events(log, (cells != "").to_numpy())
    values = cells.gather(np.where(firsts < 0, log.case_starts[:-1], firsts))
    known = values.unique().sort()
    known = known.gather(natural_order(known))
    numbers = known.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy()
    known = known.gather(np.lexsort((numbers, (known == "").to_numpy())))
    keys = values.replace_strict(known, np.arange(len(known)), return_dtype=pl.Int64).to_numpy()
    return Sorting(keys, lambda cases: [value or "(empty)" for value in values.gather(cases)])


def first_events(log: EventLog, wanted: Bools) -> Longs:
    """By case, the first of its wanted events, or -1."""
    events = np.append(np.flatnonzero(wanted), len(log))
    firsts = events[events.searchsorted(log.case_starts[:-1])]
    return np.where(firsts < log.case_starts[1:], firsts, -1)
