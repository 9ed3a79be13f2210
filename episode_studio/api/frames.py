"""Tables of events as the API gives them: with typed times and the source's other columns."""

from typing import Literal

import polars as pl

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.clock import SECONDS_IN, Clock
from episode_studio.events.log import EventLog
from episode_studio.run.project import Project


def with_source_columns(
    table: pl.DataFrame, project: Project, log: EventLog, events: Ints | Longs
) -> pl.DataFrame:
    """`table` has a row for each of `events`. Its `time` moves to `written_time`."""
    typed = [_typed_times(log.clock, log.times[events]).alias("time")]
    if log.ends is not None:
        typed.append(_typed_times(log.clock, log.ends[events]).alias("end"))
    table = table.with_columns(*typed, written_time=pl.col("time"))
    shown = {name for file in log.source.files for name in file.time_columns}
    for options in project.read_options:
        shown.update(names[0] for names in (options.event, options.case) if len(names) == 1)
    others = log.source.cells(log.rows[events]).drop(shown, strict=False)
    clashing = {name: f"source_{name}" for name in others.columns if name in table.columns}
    others = others.drop(clashing.values(), strict=False).rename(clashing)
    return table.hstack(others) if others.width else table


def _typed_times(clock: Clock, ticks: Longs) -> pl.Series:
    """Datetimes in UTC, durations for a time of day alone, or else numbers."""
    if not clock.is_date or clock.unit is None:
        texts = clock.time_texts(ticks)
        whole = texts.cast(pl.Int64, strict=False)
        return texts.cast(pl.Float64) if clock.decimals > 0 or whole.has_nulls() else whole
    seconds = clock.tick_seconds
    # Nanoseconds span only the years 1678 to 2261, so they are used only where they are needed.
    unit: Literal["ns", "us"] = "ns" if (seconds * 10**6).denominator > 1 else "us"
    step = seconds / SECONDS_IN[unit]
    since_zero = pl.lit(pl.Series(ticks, dtype=pl.Int128)) + pl.lit(clock.origin, pl.Int128)
    counts = (since_zero * step.numerator // step.denominator).cast(pl.Int64, strict=False)
    kind = pl.Duration(unit) if clock.lacks == "date" else pl.Datetime(unit, "UTC")
    return pl.select(counts.cast(kind)).to_series()
