"""What the order of the rows tells about times that start over: each day, or each year."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from episode_studio.events.arrays import Longs
from episode_studio.reading.times.common_clock import Times
from episode_studio.reading.times.date_spellings import STAND_IN_YEAR
from episode_studio.reading.times.dates import DAY_SECONDS

_MOST_YEARS = 2  # more turns than this come from rows that are sorted by something else


def runs_of(cases: pl.DataFrame | None, count: int) -> NDArray[np.uint32]:
    """Numbers the stretches of rows that run on in time: each case, if its rows stand together."""
    none = np.zeros(count, np.uint32)
    if cases is None:
        return none
    for rows in (cases.head(min(count, 10_000)), cases.head(count)):  # the first mostly tell
        runs = rows.to_struct().rle_id()
        if runs[-1] + 1 != rows.n_unique():
            return none
    return runs.to_numpy() if runs[-1] + 1 < count else none


def forwards(steps: Longs) -> int:
    """-1 if the newest row comes first, going by the steps from row to row; else 1."""
    return -1 if np.count_nonzero(steps < 0) > 2 * np.count_nonzero(steps > 0) + 1 else 1


def turns(
    times: pl.Series, cases: pl.DataFrame | None, *, back: int, forth: int, is_sure: bool = False
) -> Longs | None:
    """For each row, how often the times have started over. None if the rows are in no order.

    They start over at a step back of more than `back`. A step on by more than `forth` is a row that
    was written late, and belongs before the last such turn.
    """
    filled = times.forward_fill().backward_fill().fill_null(0) if times.has_nulls() else times
    steps, runs = np.diff(filled.to_numpy()), runs_of(cases, len(times))
    starts = np.flatnonzero(np.r_[True, runs[1:] != runs[:-1]])
    steps[starts[1:] - 1] = 0
    leaps = np.flatnonzero((steps > back) | (steps < -back))
    lengths = steps[leaps]
    steps[leaps] = 0
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if not is_sure and min(rises, falls) > 2 + (rises + falls) / 4:
        return None
    count = np.zeros(len(times), np.int64)
    if len(leaps):
        sign = forwards(steps)
        count[leaps + 1] = sign * ((sign * lengths < -back) * 1 - (sign * lengths > forth))
        count = np.cumsum(count)
        count -= np.repeat(np.minimum.reduceat(count, starts), np.diff(starts, append=len(count)))
    return count


def with_years(times: Times) -> Times:
    """Dates without a year: drops the leap day if no event is on it, and finds each New Year."""
    if not times.readable.any():
        return times
    clock = times.clock
    day = DAY_SECONDS * 10**clock.decimals
    new_year = (date(STAND_IN_YEAR, 1, 1) - date(1970, 1, 1)).days * day
    ticks = times.ticks + (clock.origin - new_year)
    year = 366 * day
    is_later = ticks >= 60 * day
    if not ((ticks >= 59 * day) & ~is_later & times.readable).any():
        year -= day
        np.subtract(ticks, day, out=ticks, where=is_later)
        new_year -= year
    known = pl.Series(ticks)
    known = known if times.readable.all() else known.set(pl.Series(~times.readable), None)
    years = turns(known, None, back=183 * day, forth=300 * day)
    if years is None or years.max() > _MOST_YEARS:
        # Half a year without events lies outside the log, so what follows it came first.
        days = np.unique(ticks[times.readable] // day)
        last = min(days[:-1][np.diff(days) > 183], default=366)
        years = (ticks // day <= last).astype(np.int64)
    if years.any():
        ticks += (years - years.max()) * year
    first = int(ticks.min(where=times.readable, initial=2 * year))
    ticks -= first
    return Times(ticks, times.readable, replace(clock, origin=new_year + first))
