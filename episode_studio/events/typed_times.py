"""A moment as a user types it, placed on a log's clock."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from fractions import Fraction

from episode_studio.errors import InputError
from episode_studio.events.clock import SECONDS_IN
from episode_studio.events.log import EventLog

_NUMBER = re.compile(r"[+-]?[0-9]{1,30}(\.[0-9]{1,30})?")
_DATE = re.compile(r"([0-9]{4}-)?[0-9]{2}-[0-9]{2}")
_TIME_OF_DAY = re.compile(r"([0-9]{1,9}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,30})?))?")
_FRACTION_OF_SECOND = re.compile(r"(?<=:[0-9]{2})[.,]([0-9]{1,30})")


def tick_at(log: EventLog, text: str, *, is_end: bool = False) -> Fraction:
    """As the end of a range, a date without a time of day takes in that whole day."""
    clock, text = log.clock, text.strip()
    # Beside dates, 2026 or 20260131 is no count of seconds.
    if _NUMBER.fullmatch(text) and (len(text) > 8 or not clock.is_date):
        time = Fraction(text)
    elif clock.is_date and clock.unit is not None:
        time = _seconds(log, text) / SECONDS_IN[clock.unit]
        if is_end and _DATE.fullmatch(text):  # to the end of that day
            time += SECONDS_IN["d"] / SECONDS_IN[clock.unit] - clock.tick / 2
    else:
        raise InputError(f"The log's times are plain numbers, and {text[:60]!r} is not one.")
    return time / clock.tick - clock.origin


def _seconds(log: EventLog, text: str) -> Fraction:
    """Since 1970, of a time that is written as the log shows it."""
    clock = log.clock
    if clock.lacks == "date":
        if parts := _TIME_OF_DAY.fullmatch(text):
            return int(parts[1]) * 3600 + int(parts[2]) * 60 + Fraction(parts[3] or 0)
        raise InputError(f"The log has no dates, so write a time as 14:30:00; got {text[:60]!r}.")
    if clock.lacks is None:
        return _epoch_seconds(text)
    # The log lies in a stand-in year, and the reading nearest to it is meant.
    middle = (clock.origin + sum(log.time_range) // 2) * clock.tick
    readings = []
    for each in range(1970, 1973):
        with suppress(InputError):
            readings.append(_epoch_seconds(f"{each}-{text}"))
    if not readings:
        raise InputError(f"The log has no year, so write a time as 01-31 14:30; got {text[:60]!r}.")
    return min(readings, key=lambda seconds: abs(seconds - middle))


def _epoch_seconds(text: str) -> Fraction:
    # Python's datetime stops at microseconds, so the fraction is added apart.
    digits = _FRACTION_OF_SECOND.search(text)
    try:
        moment = datetime.fromisoformat(_FRACTION_OF_SECOND.sub("", text))
    except ValueError:
        raise InputError(
            f"Write a time as 2026-01-31 or 2026-01-31 14:30:00 (UTC); got {text[:60]!r}."
        ) from None
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
    return since // timedelta(seconds=1) + Fraction(f"0.{digits[1] if digits else 0}")
