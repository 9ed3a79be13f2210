"""Earlier and later: where a log is split, and for how long each case was watched."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.drawing.bulk import bulk_range
from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.events.typed_times import tick_at

_PERCENT = re.compile(r"([+-]?[0-9]{1,12}(?:[.,][0-9]{1,12})?)\s*%")
_EVENTS_SAMPLED = 20_000
_MANY_CASES = 10
_FEW_EVENTS = 30
_MOST_STRAYS = 0.05  # of the events


class Split(NamedTuple):
    is_later: Bools  # by event
    tick: int  # where the later part begins
    keeps_cases_whole: bool


class Spans(NamedTuple):
    """By case, the ticks between which it was watched."""

    begins: Floats
    ends: Floats

    @property
    def lengths(self) -> Floats:
        return np.maximum(self.ends - self.begins, 0)

    def clipped(self, begin: float, end: float) -> "Spans":
        return Spans(np.maximum(self.begins, begin), np.minimum(self.ends, end))


def case_bounds(log: EventLog) -> tuple[Longs, Longs]:
    """By case, the ticks of its first and its last event."""
    return log.times[log.case_starts[:-1]], log.times[log.case_starts[1:] - 1]


def has_short_cases(log: EventLog) -> bool:
    """Whether the cases come and go, as patients do, or last through the log, as machines do."""
    if log.case_count < _MANY_CASES:
        return False
    # The case of the median event, among evenly spaced ones.
    cases = log.cases_of(np.arange(0, len(log), len(log) // _EVENTS_SAMPLED + 1))
    starts, ends = log.case_starts[cases], log.case_starts[cases + 1]
    length, size = (
        np.quantile(values, 0.5, method="inverted_cdf")
        for values in (log.times[ends - 1] - log.times[starts], ends - starts)
    )
    whole = log.time_range[1] - log.time_range[0]
    return bool(log.clock.is_order or length <= whole * (0.75 if size <= _FEW_EVENTS else 0.25))


def split_log(log: EventLog, text: str) -> Split:
    """Split at a typed time or percentage: of the short cases, or else of the log's time."""
    first, last = log.time_range
    sizes, starts = np.diff(log.case_starts), log.times[log.case_starts[:-1]]
    keeps_cases_whole = has_short_cases(log)
    share = _share(text)
    if share is not None and keeps_cases_whole:
        by_start = np.argsort(starts, kind="stable")
        later_cases = by_start[min(math.ceil(share * log.case_count), log.case_count - 1) :]
        is_later = np.zeros(log.case_count, np.bool_)
        is_later[later_cases] = True
        return Split(np.repeat(is_later, sizes), int(starts[later_cases[0]]), True)

    begin, end = _without_strays(log)
    tick = math.ceil(tick_at(log, text) if share is None else begin + share * (end - begin))
    if share is not None and log.clock.is_date and end - begin > log.clock.ticks_in("24h"):
        tick -= (log.clock.origin + tick) % max(log.clock.ticks_in("1s"), 1)  # easier to read
    if not first < tick <= last:
        raise InputError(
            f"A split at {text.strip()} leaves no events {'before' if tick <= first else 'after'} "
            f"it: the log runs from {log.clock.time_text(first)} to {log.clock.time_text(last)}."
        )
    if keeps_cases_whole and tick <= starts.max():
        return Split(np.repeat(starts >= tick, sizes), tick, True)
    return Split(log.times >= tick, tick, False)


def _without_strays(log: EventLog) -> tuple[int, int]:
    """The log's range, which a few stray dates must not stretch."""
    sample = np.append(log.times[:: len(log) // _EVENTS_SAMPLED + 1], log.time_range)
    begin, end = bulk_range(sample)
    are_few = np.mean((sample < begin) | (sample > end)) <= _MOST_STRAYS
    return (begin, end) if are_few else log.time_range


def _share(text: str) -> Fraction | None:
    if not (match := _PERCENT.fullmatch(text.strip())):
        return None
    share = Fraction(match[1].replace(",", ".")) / 100
    if not 0 < share < 1:
        raise InputError(f"A split must lie between 0% and 100%; got {text.strip()}.")
    return share


def watched_spans(log: EventLog) -> Spans:
    """When each case was probably watched, within the log's own range.

    The time from a case's first event to its last falls short by a mean gap at each end.
    """
    (first, last), (firsts, lasts) = _without_strays(log), case_bounds(log)
    gaps = np.diff(log.case_starts) - 1
    margins: Floats = np.where(gaps > 0, (lasts - firsts) / np.maximum(gaps, 1), last - first)
    spans = Spans(-margins + firsts, margins + lasts + 1).clipped(first, last + 1)
    strays = np.flatnonzero((lasts < first) | (firsts > last))  # whole cases, which keep their time
    spans.begins[strays], spans.ends[strays] = firsts[strays], lasts[strays] + 1.0
    return spans


def time_blocks(log: EventLog, spans: Spans, length: float) -> tuple[Ints, Floats]:
    """Cut each case's span into equal blocks of about this length; an empty span has none.

    Gives each event's block, numbered through the log, and the length of each block.
    """
    lengths = spans.lengths
    counts = np.maximum(np.rint(lengths / length), lengths > 0).astype(np.int64)
    each = lengths / np.maximum(counts, 1)
    blocks = np.empty(len(log), np.int32)
    _place_in_blocks(log.times, log.case_starts, spans.begins, each, counts, blocks)
    return blocks, np.repeat(each, counts)


@kernel
def _place_in_blocks(
    times: Longs, case_starts: Longs, begins: Floats, each: Floats, counts: Longs, blocks: Ints
) -> None:
    """An event outside its case's span goes to the nearest block."""
    first = 0
    for case in range(len(counts)):
        for event in range(case_starts[case], case_starts[case + 1]):
            place = (times[event] - begins[case]) / each[case] if counts[case] > 1 else 0.0
            blocks[event] = first + int(min(max(place, 0.0), counts[case] - 1))
        first += counts[case]


def independent_share(series: Floats) -> float:
    """What neighbouring values are worth as evidence, where independent ones are worth 1.

    This is (1 - r) / (1 + r) for the correlation r between neighbours, less its standard error.
    """
    centred = series - series.mean() if len(series) else series
    spread = float(centred @ centred)
    if spread <= 0:
        return 1.0
    likeness = float(centred[1:] @ centred[:-1]) / spread
    likeness = max(likeness - (1 - likeness**2) / len(series) ** 0.5, 0.0)
    return (1 - likeness) / (1 + likeness)
