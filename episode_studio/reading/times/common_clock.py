"""Puts the times of one or more files on one exact clock."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import cast

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Longs
from episode_studio.events.clock import LONGEST_GAP, Clock, Lacking
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.wording import setting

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
    lacks: Lacking = None
    # Whether all cells, or which, are dates and times of day with no offset from UTC.
    is_local: bool | pl.Series = False
    zone: str | None = None  # of the local ones, if the user named it
    cases: pl.DataFrame | None = None  # the columns of the case, if known


@dataclass(frozen=True, eq=False)
class Times:
    ticks: Longs  # arbitrary where not readable
    readable: Bools
    clock: Clock


@dataclass(eq=False)
class _Slice:
    """Some cells, and their part of the arrays that are being filled."""

    cells: pl.Series
    parse: Parser
    shift: int  # places by which the decimal point moves to reach the log's unit
    ticks: Longs
    readable: Bools
    # Once it is filled, its times are `(first + ticks) / 10**decimals`.
    decimals: int = 0
    first: int = 0
    last: int = 0

    def fill(self, most_decimals: int) -> None:
        numbers, decimals = self.parse(self.cells, max(most_decimals - self.shift, 0))
        decimals += self.shift
        if decimals > most_decimals:
            numbers, decimals = rounded(numbers, decimals - most_decimals), most_decimals
        self.readable[:] = numbers.is_not_null().to_numpy() if numbers.has_nulls() else True
        first, last = cast(int, numbers.min() or 0), cast(int, numbers.max() or 0)
        if last - first > LONGEST_GAP:
            self.fill(decimals - _excess_digits(last - first))
            return
        if numbers.dtype == pl.Int128:  # which numpy lacks
            since_first = pl.lit(numbers) - pl.lit(first, pl.Int128)
            self.ticks[:] = (
                pl.select(since_first.cast(pl.Int64).fill_null(0)).to_series().to_numpy()
            )
        else:
            np.subtract(numbers.fill_null(first).to_numpy(), np.int64(first), out=self.ticks)
        # Zeros that all the times end with, such as those of .000, are no finer unit.
        unit = math.gcd(first, *self.ticks[:64].tolist())
        unit = math.gcd(unit, np.gcd.reduce(self.ticks)) if decimals and unit % 10 == 0 else 1
        zeros = max((n for n in range(decimals + 1) if unit % 10**n == 0), default=0)
        if zeros:
            self.ticks //= 10**zeros
        self.decimals = decimals - zeros
        self.first, self.last = first // 10**zeros, last // 10**zeros


def on_one_clock(columns: Sequence[TimeColumn], job: Job) -> Times:
    unit, shifts = _common_unit(columns)
    count = sum(len(column.cells) for column in columns)
    ticks, readable = np.zeros(count, np.int64), np.zeros(count, np.bool_)
    slices, end = [], 0
    for column, shift in zip(columns, shifts, strict=True):
        for start in range(0, len(column.cells), _SLICE_ROWS):
            cells = column.cells.slice(start, _SLICE_ROWS)
            part = slice(end, end := end + len(cells))
            slices.append(_Slice(cells, column.parse, shift, ticks[part], readable[part]))
    decimals = FINEST_DECIMALS
    while True:
        for done, _ in enumerate(in_threads(methodcaller("fill", decimals), slices), 1):
            job.check()
            job.report("Reading the times", done / len(slices))
        filled = [each for each in slices if each.readable.any()]
        decimals = max((each.decimals for each in filled), default=0)
        factors = {each: 10 ** (decimals - each.decimals) for each in filled}
        first = min((each.first * factor for each, factor in factors.items()), default=0)
        last = max((each.last * factor for each, factor in factors.items()), default=0)
        if last - first <= LONGEST_GAP:
            break
        # Parsing again, rather than rounding what was rounded, keeps the halves right.
        decimals -= _excess_digits(last - first)
    is_date = columns[0].is_date
    starts_near_zero = not is_date and 0 <= 2 * first <= last < 2**53
    origin = 0 if starts_near_zero else first
    for each, factor in factors.items():
        if each.last > each.first and factor > 1:
            each.ticks *= factor
        each.ticks += each.first * factor - origin
    return Times(ticks, readable, Clock(decimals, origin, unit, is_date, lacks=columns[0].lacks))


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
    if len({(column.is_date, column.lacks) for column in columns}) == 1:
        if len(units) == 1:
            return columns[0].unit, [0] * len(columns)
        if units <= DECIMALS_OF_SECOND.keys():
            return "s", [DECIMALS_OF_SECOND[str(column.unit)] for column in columns]
    meanings = "; ".join(dict.fromkeys(column.meaning for column in columns))
    raise InputError(
        f"The files' times cannot share one clock: {meanings}. "
        f"Say what the numbers mean with {setting('time_unit')} "
        f"or {setting('time_format', 'epoch')}."
    )


def _excess_digits(span: int) -> int:
    return len(str(span // (LONGEST_GAP + 1)))
