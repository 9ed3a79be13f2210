"""Times read off a clock or a stopwatch, with no date."""

import re

import numpy as np
import polars as pl

from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.times.common_clock import TimeColumn
from episode_studio.reading.times.dates import DAY_SECONDS, fraction_ticks, parse_typed
from episode_studio.reading.times.row_order import turns

# Where Excel, Access and pandas put a time of day when they need a date for it.
DAY_ZERO = "^(1899-12-3[01]|190[04]-01-01|12/30/1899|30[./]12[./]1899)[ T]"
_SAYS_MINUTES = re.compile(r"(?i)(?<![:a-z])(mm?|mins?|minutes)[:_](ss?|secs?|seconds)\b")
_TIME_OF_DAY = (
    r"(?i)^\[?(?:(?P<days>[0-9]{1,4}) days?,? )?(?P<first>[0-9]{1,5}):(?P<second>[0-5]?[0-9])"
    r"(?::(?P<third>[0-5]?[0-9]))?(?:(?P<point>[.,:])(?P<fraction>[0-9]+))?"
    r"(?:\s?(?P<half>[ap])(?:\.?m\.?)?)?\]?$"
)
_WITH_UNITS = (
    r"(?i)^(?:PT)?(?:([0-9]{1,4}) ?d(?:ays?)?,? ?)?(?:([0-9]{1,5}) ?h(?:rs?|ours?)? ?)?"
    r"(?:([0-9]{1,6}) ?m(?:ins?|inutes?)? ?)?(?:([0-9]{1,8})(\.[0-9]+)? ?s(?:ecs?|econds?)?)?$"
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


def time_column(
    cells: pl.Series, heading: str, wanted: str | None, cases: pl.DataFrame | None
) -> TimeColumn:
    texts = tidy_text(cells)
    if 2 * len(values := _compact_values(texts)) > texts.count():
        pairs = 3 if (values >= 2400).any() else 2
        colons = ":".join(f"${{{pair + 1}}}" for pair in range(pairs))
        texts = texts.str.zfill(2 * pairs).str.replace(f"^{'([0-9]{2})' * pairs}$", colons)
    parts = _with_colons(texts).str.extract_groups(_TIME_OF_DAY).struct.unnest()
    pairs_only = parts.filter(pl.col("third").is_null() & pl.col("first").is_not_null())
    is_stopwatch = pairs_only["fraction"].count() or (pairs_only["first"].cast(pl.Int32) > 24).any()
    has_minutes_first = bool(pairs_only.height and (is_stopwatch or _SAYS_MINUTES.search(heading)))
    durations = _since_midnight(parts, has_minutes_first=has_minutes_first)
    day = DAY_SECONDS * 10**9
    nanoseconds = durations.to_physical()
    if wanted != "one-day" and (nanoseconds < day).all():
        # A quarter of a day: from the end of one day's work back to the start of the next.
        days = turns(nanoseconds, cases, back=day // 4, forth=day * 23 // 24, is_sure=bool(wanted))
        if days is not None and days.any() and wanted is None:
            row = int(np.flatnonzero(days != days[0])[0])
            raise AmbiguousReading(
                f"The times have no date, and jump to {cells[row]!r} in row {row + 1}.",
                [
                    Candidate(
                        "Running days", "midnight passes there", {"time_format": "running-days"}
                    ),
                    Candidate("One day", "all on the same day", {"time_format": "one-day"}),
                ],
            )
        if days is not None:
            durations += pl.Series(days * day).cast(pl.Duration("ns"))
    meaning = "minutes and seconds" if has_minutes_first else "times of day"
    return TimeColumn(durations, parse_typed, meaning, lacks="date")


def _since_midnight(parts: pl.DataFrame, *, has_minutes_first: bool) -> pl.Series:
    """`14:30`, `2:30:15.5 PM` or a stopwatch's `30:15.5` and `100:30:15`, as durations."""
    days, first, second, third = (pl.col(name).cast(pl.Int64) for name in parts.columns[:4])
    half = pl.col("half").str.to_lowercase()
    hours = pl.when(half.is_null()).then(first).otherwise(first % 12 + 12 * (half == "p"))
    seconds = (
        pl.when(third.is_null() & has_minutes_first)
        .then(first * 60 + second)
        .otherwise(
            days.fill_null(0) * DAY_SECONDS + hours * 3600 + second * 60 + third.fill_null(0)
        )
    )
    digits = pl.col("fraction")  # after a colon, a count of milliseconds
    fraction = pl.when(pl.col("point") == ":").then(digits.str.zfill(3)).otherwise(digits)
    nanoseconds = seconds * 10**9 + fraction_ticks(fraction, 9).cast(pl.Int64)
    return parts.select(nanoseconds.cast(pl.Duration("ns"))).to_series()


def _compact_values(texts: pl.Series) -> pl.Series:
    return texts.filter(texts.str.contains("^[0-9]{1,6}$")).cast(pl.Int64)


def _with_colons(texts: pl.Series) -> pl.Series:
    """`14h05`, `9am` and `1h 5s` as `14:05`, `9:00am` and `1:0:5`, and no stand-in date."""
    if not texts.str.contains(f"(?i)^(PT)?[0-9.]+ ?[dhmsap]|{DAY_ZERO}").any():
        return texts
    texts = _without_units(texts).fill_null(texts)
    texts = texts.str.replace(DAY_ZERO, "").str.replace("^([0-9]{1,2})h([0-9]{2})$", "${1}:${2}")
    return texts.str.replace("(?i)^([0-9]{1,2}) ?([ap]m)$", "${1}:00${2}")


def _without_units(texts: pl.Series) -> pl.Series:
    """Null for a text that is spelled otherwise."""
    counts = [pl.nth(place).cast(pl.Int64) for place in range(4)]
    days, hours, minutes, seconds = (count.fill_null(0) for count in counts)
    whole = days * DAY_SECONDS + hours * 3600 + minutes * 60 + seconds
    fraction = pl.nth(4).fill_null("")
    spelled = pl.format("{}:{}:{}{}", whole // 3600, whole // 60 % 60, whole % 60, fraction)
    parts = texts.str.extract_groups(_WITH_UNITS).struct.unnest()
    return parts.select(pl.when(pl.coalesce(counts).is_not_null()).then(spelled)).to_series()
