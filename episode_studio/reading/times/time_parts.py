"""Joins a time that is spread over several columns, or over a column and its heading."""

import re
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from episode_studio.reading.formats.table import all_match, tidy_text
from episode_studio.reading.roles.words import words_of
from episode_studio.reading.times import numbers
from episode_studio.reading.times.date_spellings import COMPACT_DAY
from episode_studio.reading.times.dates import DAY_SECONDS
from episode_studio.reading.times.times_of_day import DAY_ZERO, are_most

MIDNIGHT = r"[ T](0?0:00(:00(\.0+)?)?|12:00(:00)? AM)$"
DAY_COUNT = "^[0-9]{1,4}$"
SECONDS = r"^[0-9]{1,5}(\.[0-9]+)? s$"
SHARE_OF_DAY = "^0([.,][0-9]+)?$"
PARTS_OF_DATES = ("year", "month", "day", "hour", "minute", "second")
_PART_CALLED = {"yr": "year", "mon": "month", "hr": "hour", "min": "minute", "sec": "second"}
_PART_CALLED |= dict.fromkeys(("hora", "heure", "ora", "godzina"), "hour")  # these also mean time
_LOCAL_TIME = "^[^:]*[-/. ][^:]*:[0-9:.,]+( [AP]M)?$"
_FRACTIONS = {
    3: "ms|msecs?|milli(s|tm|secs?|seconds?)?",
    6: "us|usecs?|micro(s|secs?|seconds?)",
    9: "ns|nsecs?|nano(s|secs?|seconds?)",
}


def joined_times(columns: Sequence[pl.Series]) -> pl.Series:
    joined = columns[0] if len(columns) == 1 else _as_part(columns[0])
    for previous, column in pairwise(columns):
        texts, parts = _as_part(column), (part_called(previous.name), part_called(column.name))
        if digits := fraction_digits(column.name):
            joined = joined + "." + texts.str.zfill(digits)
        elif parts in (("hour", "minute"), ("minute", "second")):
            joined = joined + ":" + texts.str.zfill(2)
        elif previous is not columns[0]:
            joined = joined + " " + _as_clock(texts)
        elif (
            parts[0] == "day"
            and all_match(joined, DAY_COUNT)
            and (parts[1] == "hour" or are_most(texts.head(100)))
        ):
            joined = joined + " days " + texts
        else:
            joined = _as_days(joined) + " " + _as_clock(texts)
    return _with_offset_of(columns[0].name, joined)


def part_called(heading: str) -> str | None:
    word = "".join(words_of(heading)) * heading.isalpha()
    whole = word if word in (*PARTS_OF_DATES, "date", "time") else None
    return _PART_CALLED.get(heading.lower(), whole)


def fraction_digits(heading: str) -> int:
    """3 for the heading of the milliseconds that go with whole seconds, and so on; else 0."""
    words = words_of(heading.rpartition(".")[2])
    unit = "".join(word for word in words if word not in ("time", "timestamp", "ts", "tv"))
    return next((digits for digits, names in _FRACTIONS.items() if re.fullmatch(names, unit)), 0)


def _as_part(cells: pl.Series) -> pl.Series:
    """pandas writes the whole numbers of a column with a gap as `12.0`."""
    texts = tidy_text(cells)
    return texts.str.strip_suffix(".0") if texts.str.ends_with(".0").any() else texts


def _with_offset_of(heading: str, cells: pl.Series) -> pl.Series:
    """Local times under a heading such as `Time (UTC+2)`."""
    zone = re.search(r"(?:UTC|GMT) ?([+-])([0-9]{1,2}):?([0-9]{2})?\b", heading)
    if zone is None or cells.dtype != pl.String:
        return cells
    offset = f"{zone[1]}{zone[2]:0>2}:{zone[3] or '00'}"
    return tidy_text(cells).str.replace(_LOCAL_TIME, "${0}" + offset)


def _as_clock(texts: pl.Series) -> pl.Series:
    if all_match(texts, SECONDS):  # a frame's durations since midnight
        nanoseconds = numbers.scaled(texts.str.strip_suffix(" s"), 9).cast(pl.Int64, strict=False)
    elif all_match(texts, SHARE_OF_DAY) and not all_match(texts, "^0$"):
        milliseconds = numbers.parse_excel_days(texts, 3)[0].cast(pl.Int64)
        nanoseconds = milliseconds % (DAY_SECONDS * 1000) * 10**6
    else:
        return _padded(_without(DAY_ZERO, texts), (4, 6))
    return nanoseconds.cast(pl.Time, strict=False).dt.to_string("%H:%M:%S%.f")


def _without(pattern: str, texts: pl.Series) -> pl.Series:
    return texts.str.replace(pattern, "") if texts.head(100).str.contains(pattern).any() else texts


def _as_days(texts: pl.Series) -> pl.Series:
    is_yymmdd = all_match(texts, f"^[0-9]{{1,2}}{COMPACT_DAY}$")
    if is_yymmdd or not all_match(texts, "^[2-6][0-9]{4}$"):
        return _padded(_without(MIDNIGHT, texts), (6,))
    milliseconds = numbers.parse_excel_days(texts, 3)[0].cast(pl.Int64)
    return milliseconds.cast(pl.Datetime("ms")).dt.to_string("%Y-%m-%d")


def _padded(texts: pl.Series, widths: Sequence[int]) -> pl.Series:
    """Spreadsheets drop the leading zeros of 081109 and 003615."""
    longest = texts.str.len_bytes().max()
    fitting = [width for width in widths if longest in (width - 1, width)]
    return texts.str.zfill(fitting[0]) if fitting and all_match(texts, "^[0-9]+$") else texts
