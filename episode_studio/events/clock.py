"""Exact time: what a log's whole-number ticks mean, and how durations are typed and shown."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.wording import setting

SECONDS_IN = {
    "ns": Fraction(1, 10**9),
    "us": Fraction(1, 10**6),
    "ms": Fraction(1, 10**3),
    "s": Fraction(1),
    "min": Fraction(60),
    "h": Fraction(3600),
    "d": Fraction(86400),
}
LONGEST_GAP = 2**63 - 1

Lacking = Literal["year", "date"] | None

_SPELLINGS = {
    "ns": "ns nanosecond nanoseconds",
    "us": "us µs μs microsecond microseconds",
    "ms": "ms msec millisecond milliseconds",
    "s": "s sec secs second seconds",
    "min": "min mins minute minutes",
    "h": "h hr hrs hour hours",
    "d": "d day days",
}
_UNIT_SPELLED = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
# A comma before exactly three digits could be a thousands separator, so it is not accepted.
_DURATION = re.compile(
    r"(?P<number>(?:0,[0-9]{1,30}|[0-9]{1,30},(?![0-9]{3}(?![0-9]))[0-9]{1,30}"
    r"|[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:e[+-]?[0-9]{1,2})?)\s*(?P<unit>[^\W\d]*)"
)


def unit_called(word: str) -> str | None:
    """The key of `SECONDS_IN` that a word such as `seconds` stands for."""
    return _UNIT_SPELLED.get(word.strip().lower())


def split_duration(text: str, name: str = "The duration") -> tuple[Decimal, str | None]:
    """Split `30s` or `0.5` into its number and its unit, a key of `SECONDS_IN` or None."""
    match = _DURATION.fullmatch(text.strip().lower())
    if match is None or (match["unit"] and match["unit"] not in _UNIT_SPELLED):
        raise InputError(
            f"{name} must be a number that is not negative, alone or with a unit "
            f"({', '.join(SECONDS_IN)}), such as 0.5 or 30s; got {text[:60]!r}."
        )
    return Decimal(match["number"].replace(",", ".")), _UNIT_SPELLED.get(match["unit"])


@dataclass(frozen=True)
class Clock:
    """A tick `t` stands for the time `(origin + t) / 10**decimals`, counted in `unit`.

    `unit` is a key of `SECONDS_IN`, or None where the file does not say. If `is_date`, that
    time counts from 1970-01-01 in UTC. `is_order` marks the 1, 2, 3... of a file without times.
    `lacks` is the part of a date that the file does not give, and that is never shown.
    """

    decimals: int = 0
    origin: int = 0
    unit: str | None = None
    is_date: bool = False
    is_order: bool = False
    lacks: Lacking = None

    @property
    def tick(self) -> Fraction:
        """The length of one tick in the clock's unit."""
        return Fraction(10) ** -self.decimals

    @property
    def tick_seconds(self) -> Fraction:
        """Only for dates, and numbers that have a unit."""
        return self.tick * SECONDS_IN[self.unit or "s"]

    def ticks_in(self, duration: str, name: str = "The duration") -> int:
        """The whole ticks that fit in a typed duration; `name` starts any error message."""
        number, unit = split_duration(duration, name)
        length = Fraction(number)
        if unit is not None:
            if self.unit is None:
                raise InputError(
                    f"{name} is {duration}, but the log's times have no known unit. Give a plain "
                    f"number in the file's own unit, or name that unit ({setting('time_unit')})."
                )
            length *= SECONDS_IN[unit] / SECONDS_IN[self.unit]
        return min(math.floor(length / self.tick), LONGEST_GAP)

    def duration_text(self, ticks: float) -> str:
        """A duration for reading, rounded to three digits: `1.5 h`, or `60` without a unit."""
        length = float(ticks * self.tick)
        if self.unit is None:
            return _rounded(length)
        seconds = length * SECONDS_IN[self.unit]
        unit = self.unit if seconds == 0 else _readable_unit(abs(seconds))
        return f"{_rounded(seconds / SECONDS_IN[unit])} {unit.replace('us', 'µs')}"

    def time_texts(self, ticks: Longs) -> pl.Series:
        """Times in full: `2015-01-03 07:00:00` (UTC) for dates, else the exact number."""
        since_zero = pl.lit(pl.Series(ticks, dtype=pl.Int128)) + _wide(self.origin)
        if self.is_date and self.unit is not None:
            text = _date_text(since_zero, self.tick_seconds, self.lacks)
        else:
            text = _number_text(since_zero, self.decimals)
        return pl.select(time=text).to_series()

    def time_text(self, tick: int) -> str:
        return str(self.time_texts(np.array([tick], np.int64))[0])


def _readable_unit(seconds: float) -> str:
    if seconds >= 2 * SECONDS_IN["d"]:  # people say 24 h, but 3 d
        return "d"
    fitting = [unit for unit, length in SECONDS_IN.items() if unit != "d" and length <= seconds]
    return fitting[-1] if fitting else "ns"


def _rounded(number: float) -> str:
    if abs(number) >= 100:
        return f"{number:,.0f}"
    return np.format_float_positional(number, precision=3, fractional=False, trim="-")


def _wide(number: int) -> pl.Expr:
    return pl.lit(number, pl.Int128)


def _with_fraction(whole: pl.Expr, fraction: pl.Expr, digits: int) -> pl.Expr:
    tail = "." + fraction.cast(pl.String).str.zfill(digits)
    return whole + tail.str.strip_chars_end("0").str.strip_chars_end(".")


def _number_text(ticks: pl.Expr, decimals: int) -> pl.Expr:
    if decimals <= 0:
        return (ticks * _wide(10**-decimals)).cast(pl.String)
    sign = pl.when(ticks < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    whole = sign + (ticks.abs() // 10**decimals).cast(pl.String)
    return _with_fraction(whole, ticks.abs() % 10**decimals, decimals)


def _date_text(ticks: pl.Expr, tick_seconds: Fraction, lacks: Lacking) -> pl.Expr:
    per_tick = tick_seconds * 10**9
    nanoseconds = ticks * _wide(per_tick.numerator) // per_tick.denominator
    moments = (nanoseconds // 10**9 * 1000).cast(pl.Int64).cast(pl.Datetime("ms"))
    if lacks == "date":  # hours run on past 24
        whole = (nanoseconds // (3600 * 10**9)).cast(pl.String).str.zfill(2)
        whole += moments.dt.to_string(":%M:%S")
    else:
        whole = moments.dt.to_string("%m-%d %H:%M:%S" if lacks else "%Y-%m-%d %H:%M:%S")
    return _with_fraction(whole, nanoseconds % 10**9, 9)
