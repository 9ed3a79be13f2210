"""Times read off a clock or a stopwatch, with no date."""

import numpy as np
import polars as pl

from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.problems import AmbiguousTimes
from episode_studio.reading.times.common_clock import TimeColumn
from episode_studio.reading.times.dates import DAY_SECONDS, fraction_ticks, parse_typed

# Where Excel, Access and pandas put a time of day when they need a date for it.
DAY_ZERO = "^(1899-12-3[01]|1900-01-01|12/30/1899|30[./]12[./]1899)[ T]"
_TIME_OF_DAY = (
    r"(?i)^\[?(?:(?P<days>[0-9]{1,4}) days?,? )?(?P<first>[0-9]{1,5}):(?P<second>[0-5]?[0-9])"
    r"(?::(?P<third>[0-5]?[0-9]))?(?:[.,:](?P<fraction>[0-9]+))?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?\]?$"
)


def are_most(texts: pl.Series) -> bool:
    return 2 * _with_colons(texts).str.contains(_TIME_OF_DAY).sum() > len(texts)


def are_compact(texts: pl.Series) -> bool:
    """HHMM or HHMMSS: unlike a count, many values over some stretch never end in 60 to 99."""
    values = _compact_values(texts).to_numpy()
    if len(values) < 0.95 * len(texts) or len(set(values % 100)) < 30:
        return False
    hours, minutes = divmod(values // 100 if values.max() >= 2400 else values, 100)
    return bool(np.ptp(values) > 200 and hours.max() < 24 and max(*minutes, *values % 100) < 60)


def time_column(cells: pl.Series, wanted: str | None) -> TimeColumn:
    texts = tidy_text(cells)
    if 2 * len(values := _compact_values(texts)) > texts.count():
        pairs = 3 if (values >= 2400).any() else 2
        colons = ":".join(f"${{{pair + 1}}}" for pair in range(pairs))
        texts = texts.str.zfill(2 * pairs).str.replace(f"^{'([0-9]{2})' * pairs}$", colons)
    durations = _since_midnight(texts)
    day = DAY_SECONDS * 10**9
    known = durations.to_physical().forward_fill()
    steps = known.diff().fill_null(0)
    passes_midnight = steps < -day // 2
    is_open = wanted is None and passes_midnight.any() and (known < day).all()
    if is_open and (passes_midnight | (steps >= 0)).all():
        row = passes_midnight.arg_true()[0]
        raise AmbiguousTimes(
            f"The times have no date, and go back to {cells[row]!r} in row {row + 1}.",
            {"running-days": "a new day starts there", "one-day": "all on the same day"},
        )
    if wanted == "running-days":
        durations += (passes_midnight.cum_sum().cast(pl.Int64) * day).cast(pl.Duration("ns"))
    return TimeColumn(durations, parse_typed, "times of day", lacks="date")


def _since_midnight(texts: pl.Series) -> pl.Series:
    """`14:30`, `2:30:15.5 PM` or a stopwatch's `30:15.5` and `100:30:15`, as durations."""
    parts = _with_colons(texts).str.extract_groups(_TIME_OF_DAY).struct.unnest()
    days, first, second, third = (pl.col(name).cast(pl.Int64) for name in parts.columns[:4])
    half = pl.col("half").str.to_lowercase()
    hours = pl.when(half.is_null()).then(first).otherwise(first % 12 + 12 * (half == "p"))
    is_stopwatch = (third.is_null() & (pl.col("fraction").is_not_null() | (first > 24))).any()
    seconds = (
        pl.when(third.is_null() & is_stopwatch)
        .then(first * 60 + second)
        .otherwise(
            days.fill_null(0) * DAY_SECONDS + hours * 3600 + second * 60 + third.fill_null(0)
        )
    )
    nanoseconds = seconds * 10**9 + fraction_ticks(pl.col("fraction"), 9).cast(pl.Int64)
    return parts.select(nanoseconds.cast(pl.Duration("ns"))).to_series()


def _compact_values(texts: pl.Series) -> pl.Series:
    return texts.filter(texts.str.contains("^[0-9]{1,6}$")).cast(pl.Int64)


def _with_colons(texts: pl.Series) -> pl.Series:
    """`14h05` and `9am` as `14:05` and `9:00am`, and no stand-in date."""
    if not texts.str.contains("^[0-9]+[-/. haApP]").any():
        return texts
    texts = texts.str.replace(DAY_ZERO, "").str.replace("^([0-9]{1,2})h([0-9]{2})$", "${1}:${2}")
    return texts.str.replace("(?i)^([0-9]{1,2}) ?([ap]m)$", "${1}:00${2}")
