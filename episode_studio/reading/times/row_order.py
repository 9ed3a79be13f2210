"""What the order of the rows tells about times that start over: each day, or each year."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from episode_studio.events.arrays import Longs
from episode_studio.reading.times.common_clock import Times
from episode_studio.reading.times.date_spellings import STAND_IN_YEAR
from episode_studio.reading.times.dates import DAY_SECONDS

_MOST_YEARS = 2  # more turns than this come from rows that are sorted by something else


def runs_of(cases: pl.DataFrame | None, count: int) -> pl.Series:
    """Numbers the stretches of rows that run on in time: each case, if its rows stand together."""
    if cases is not None:
        runs = cases.head(count).to_struct().rle_id()
        if runs[-1] + 1 == cases.head(count).n_unique() < count:
            return runs
    return pl.zeros(count, pl.UInt32, eager=True)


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
    frame = pl.DataFrame({"time": times.forward_fill(), "run": runs_of(cases, len(times))})
    step = pl.when(pl.col("run").diff() == 0).then(pl.col("time").diff()).otherwise(0).fill_null(0)
    steps = frame.select(step).to_series()
    small = steps.filter(steps.abs() <= back)
    rises, falls = int((small > 0).sum()), int((small < 0).sum())
    if not is_sure and min(rises, falls) > 2 + (rises + falls) / 4:
        return None
    sign = forwards(small.to_numpy())
    steps *= sign
    frame = frame.with_columns(turn=(steps < -back).cast(pl.Int64) - (steps > forth).cast(pl.Int64))
    count = sign * pl.col("turn").cum_sum()
    return frame.select((count - count.min()).over("run")).to_series().to_numpy()


def with_years(times: Times) -> Times:
    """Dates without a year: drops the leap day if no event is on it, and finds each New Year."""
    if not times.readable.any():
        return times
    clock = times.clock
    day = DAY_SECONDS * 10**clock.decimals
    new_year = (date(STAND_IN_YEAR, 1, 1) - date(1970, 1, 1)).days * day
    ticks = times.ticks + (clock.origin - new_year)
    year = 366 * day
    if not (ticks[times.readable] // day == 59).any():
        year -= day
        ticks[ticks >= 60 * day] -= day
        new_year -= year
    known = pl.Series(ticks).set(pl.Series(~times.readable), None)
    years = turns(known, None, back=183 * day, forth=300 * day)
    if years is None or years.max() > _MOST_YEARS:
        # Half a year without events lies outside the log, so what follows it came first.
        days = np.unique(ticks[times.readable] // day)
        last = min(days[:-1][np.diff(days) > 183], default=366)
        years = (ticks // day <= last).astype(np.int64)
    ticks += (years - years.max()) * year
    first = int(ticks[times.readable].min())
    return Times(ticks - first, times.readable, replace(clock, origin=new_year + first))
