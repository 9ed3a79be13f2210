"""Puts the times of one or more files on one exact clock."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Longs
from episode_studio.events.clock import LONGEST_GAP, Clock
from episode_studio.events.threads import in_threads
from episode_studio.job import Job

FINEST_DECIMALS = 9
DECIMALS_OF_SECOND = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_SLICE_ROWS = 250_000

# Given cells and the most decimals wanted, a parser gives whole numbers (null where a cell is
# unreadable) and the decimals that these really have: 1500 and 3 for 1.5.
Parser = Callable[[pl.Series, int], tuple[pl.Series, int]]


@dataclass(frozen=True, eq=False)
class TimeColumn:
    """A file's times, and how they are to be understood."""

    cells: pl.Series
    parse: Parser
    meaning: str  # for the user: "dates, day first"
    unit: str | None = "s"
    is_date: bool = True
    lacks_year: bool = False


@dataclass(frozen=True, eq=False)
class Times:
    ticks: Longs  # arbitrary where not readable
    readable: Bools
    clock: Clock


@dataclass(frozen=True, eq=False)
class _Slice:
    """Times `(origin + ticks) / 10**decimals`, of which the last is `span` after the origin."""

    ticks: Longs
    readable: Bools
    decimals: int = 0
    origin: int = 0
    span: int | None = None  # None if nothing is readable


def on_one_clock(columns: Sequence[TimeColumn], job: Job) -> Times:
    unit, shifts = _common_unit(columns)
    tasks = [
        (column.cells.slice(start, _SLICE_ROWS), column.parse, shift)
        for column, shift in zip(columns, shifts, strict=True)
        for start in range(0, len(column.cells), _SLICE_ROWS)
    ]
    decimals = FINEST_DECIMALS
    while True:
        slices = _parse_all(tasks, decimals, job)
        decimals, first, last = _extent(slices)
        if last - first <= LONGEST_GAP:
            break
        # Parsing again, rather than rounding what was rounded, keeps the halves right.
        decimals -= _excess_digits(last - first)
    is_date = columns[0].is_date
    starts_near_zero = not is_date and 0 <= 2 * first <= last < 2**53
    origin = 0 if starts_near_zero else first
    readable = np.concatenate([each.readable for each in slices])
    ticks = np.zeros(len(readable), np.int64)
    end = len(ticks)
    while slices:  # each is freed as soon as it is copied
        each = slices.pop()
        part = ticks[end - len(each.ticks) : end]
        end -= len(part)
        if each.span is not None:
            scale = 10 ** (decimals - each.decimals)
            scaled = each.ticks * scale if each.span and scale > 1 else each.ticks
            np.add(scaled, each.origin * scale - origin, out=part)
    return Times(ticks, readable, Clock(decimals, origin, unit, is_date))


def rounded(numbers: pl.Series, digits: int) -> pl.Series:
    """Whole numbers without their last digits, a half going to the even side."""
    divisor = pl.lit(10**digits, pl.Int128)
    wide = pl.lit(numbers).cast(pl.Int128)
    floor, twice_rest = wide // divisor, wide % divisor * 2
    goes_up = (twice_rest > divisor) | ((twice_rest == divisor) & (floor % 2 != 0))
    return pl.select(floor + goes_up.cast(pl.Int128)).to_series()


def _common_unit(columns: Sequence[TimeColumn]) -> tuple[str | None, list[int]]:
    """The log's unit, and by how many places each file's decimal point must move to reach it."""
    units = {column.unit for column in columns}
    if len({(column.is_date, column.lacks_year) for column in columns}) == 1:
        if len(units) == 1:
            return columns[0].unit, [0] * len(columns)
        if units <= DECIMALS_OF_SECOND.keys():
            return "s", [DECIMALS_OF_SECOND[str(column.unit)] for column in columns]
    meanings = "; ".join(dict.fromkeys(column.meaning for column in columns))
    raise InputError(
        f"The files' times cannot share one clock: {meanings}. "
        "Say what the numbers mean with --time-unit or --time-format epoch."
    )


def _parse_all(
    tasks: Sequence[tuple[pl.Series, Parser, int]], most_decimals: int, job: Job
) -> list[_Slice]:
    def run(task: tuple[pl.Series, Parser, int]) -> _Slice:
        job.check()
        return _parse_slice(*task, most_decimals)

    slices = []
    for each in in_threads(run, tasks):
        slices.append(each)
        job.report("Reading the times", len(slices) / len(tasks))
    return slices


def _parse_slice(cells: pl.Series, parse: Parser, shift: int, most_decimals: int) -> _Slice:
    numbers, decimals = parse(cells, max(most_decimals - shift, 0))
    decimals += shift
    if decimals > most_decimals:
        numbers, decimals = rounded(numbers, decimals - most_decimals), most_decimals
    readable = numbers.is_not_null().to_numpy()
    first, last = numbers.min(), numbers.max()
    if not isinstance(first, int) or not isinstance(last, int):
        return _Slice(np.zeros(len(cells), np.int64), readable)
    if last - first > LONGEST_GAP:
        return _parse_slice(cells, parse, shift, decimals - _excess_digits(last - first))
    since_first = pl.lit(numbers) - pl.lit(first, numbers.dtype)
    ticks = pl.select(since_first.cast(pl.Int64).fill_null(0)).to_series().to_numpy()
    for zeros in range(max(decimals, 0), 0, -1):
        step = 10**zeros
        if first % step == 0 and not (ticks[:64] % step).any():
            coarse = ticks // step
            if np.array_equal(coarse * step, ticks):
                span = (last - first) // step
                return _Slice(coarse, readable, decimals - zeros, first // step, span)
    return _Slice(ticks, readable, decimals, first, last - first)


def _extent(slices: Sequence[_Slice]) -> tuple[int, int, int]:
    """The most decimals in use, and the first and last time in that unit."""
    decimals = max((each.decimals for each in slices if each.span is not None), default=0)
    ends = [
        (each.origin + offset) * 10 ** (decimals - each.decimals)
        for each in slices
        if each.span is not None
        for offset in (0, each.span)
    ]
    return decimals, min(ends, default=0), max(ends, default=0)


def _excess_digits(span: int) -> int:
    return len(str(span // (LONGEST_GAP + 1)))
