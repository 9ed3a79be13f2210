"""Puts the times of one or more files on one exact clock."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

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


@dataclass(frozen=True, eq=False)
class _Slice:
    """Some cells, and their part of the arrays that are being filled."""

    cells: pl.Series
    parse: Parser
    shift: int  # places by which the decimal point moves to reach the log's unit
    ticks: Longs
    readable: Bools


@dataclass(frozen=True)
class _Scale:
    """A slice's times are `(origin + ticks) / 10**decimals`, the greatest tick being `span`."""

    decimals: int
    origin: int
    span: int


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
        scales = _parse_all(slices, decimals, job)
        decimals, first, last = _extent(scales.values())
        if last - first <= LONGEST_GAP:
            break
        # Parsing again, rather than rounding what was rounded, keeps the halves right.
        decimals -= _excess_digits(last - first)
    is_date = columns[0].is_date
    starts_near_zero = not is_date and 0 <= 2 * first <= last < 2**53
    origin = 0 if starts_near_zero else first
    for each, scale in scales.items():
        factor = 10 ** (decimals - scale.decimals)
        if scale.span and factor > 1:
            each.ticks[:] *= factor
        each.ticks[:] += scale.origin * factor - origin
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


def _parse_all(slices: Sequence[_Slice], most_decimals: int, job: Job) -> dict[_Slice, _Scale]:
    """The scale of each slice in which anything is readable."""
    scales = {}
    parsed = in_threads(partial(_parse_slice, most_decimals=most_decimals), slices)
    for index, scale in enumerate(parsed):
        job.check()
        job.report("Reading the times", (index + 1) / len(slices))
        if scale is not None:
            scales[slices[index]] = scale
    return scales


def _parse_slice(each: _Slice, most_decimals: int) -> _Scale | None:
    numbers, decimals = each.parse(each.cells, max(most_decimals - each.shift, 0))
    decimals += each.shift
    if decimals > most_decimals:
        numbers, decimals = rounded(numbers, decimals - most_decimals), most_decimals
    each.readable[:] = numbers.is_not_null().to_numpy() if numbers.has_nulls() else True
    first, last = numbers.min(), numbers.max()
    if not isinstance(first, int) or not isinstance(last, int):
        return None
    if last - first > LONGEST_GAP:
        return _parse_slice(each, decimals - _excess_digits(last - first))
    if numbers.dtype == pl.Int128:  # which numpy lacks
        numbers, offset = pl.select(pl.lit(numbers) - pl.lit(first, pl.Int128)).to_series(), 0
        numbers = numbers.cast(pl.Int64)
    else:
        offset = first
    ticks = each.ticks
    np.subtract(numbers.fill_null(offset).to_numpy(), offset, out=ticks, dtype=np.int64)
    for zeros in range(decimals, 0, -1):  # such as those of .000, which are no finer unit
        step = 10**zeros
        if first % step == 0 and not (ticks[:64] % step).any():
            coarse = ticks // step
            if np.array_equal(coarse * step, ticks):
                ticks[:] = coarse
                return _Scale(decimals - zeros, first // step, (last - first) // step)
    return _Scale(decimals, first, last - first)


def _extent(scales: Collection[_Scale]) -> tuple[int, int, int]:
    """The most decimals in use, and the first and last time in that unit."""
    decimals = max((each.decimals for each in scales), default=0)
    ends = [
        (each.origin + offset) * 10 ** (decimals - each.decimals)
        for each in scales
        for offset in (0, each.span)
    ]
    return decimals, min(ends, default=0), max(ends, default=0)


def _excess_digits(span: int) -> int:
    return len(str(span // (LONGEST_GAP + 1)))
