"""Where an axis has its marks and what they say: numbers, durations and dates, all exact."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction

from episode_studio.events.clock import SECONDS_IN, Clock, Lacking

Exact = int | Fraction  # whole numbers are much the quicker

_EPOCH = datetime(1970, 1, 1)
_FIRST_SECOND = Fraction((datetime(1, 1, 1) - _EPOCH) // timedelta(seconds=1))
_LAST_SECOND = Fraction((datetime(9999, 12, 31) - _EPOCH) // timedelta(seconds=1))
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_MONTH = _DAY * 30
_CLOCK_STEPS = (
    *(unit * count for unit in (1, _MINUTE) for count in (1, 2, 5, 10, 15, 30)),
    *(_HOUR * count for count in (1, 2, 3, 6, 12)),
    *(_DAY * count for count in (1, 2, 7, 14)),
)
_MONDAY = 4 * _DAY  # 1970 began on a Thursday
_CHARACTERS = 8  # the label length that `most` assumes


@dataclass(frozen=True)
class Ticks:
    """Marks as (share of the axis, label); `title` gives their unit, `context` the first's day."""

    marks: tuple[tuple[float, str], ...]
    title: str = ""
    context: str = ""


def number_ticks(
    low: float | Fraction, high: float | Fraction, most: float, finest: int | Fraction = 0
) -> Ticks:
    """About `most` round numbers at the most, fewer if they are long, no closer than `finest`."""
    low, high = Fraction(low), Fraction(high)
    if high <= low:
        return Ticks(())
    span = high - low
    step = _round_step(max(span / Fraction(max(most, 1)), Fraction(finest)))
    longest = max(len(_number_text(end // step, step)) for end in (low, high))
    if longest > _CHARACTERS:
        step = _round_step(max(step, span / Fraction(max(most * _CHARACTERS / longest, 1))))
    # Counted in steps, each mark takes only whole numbers.
    (start, unit), (length, parts) = (
        (low / step).as_integer_ratio(),
        (span / step).as_integer_ratio(),
    )
    counts = range(-(-start // unit), high // step + 1)
    shares = ((count * unit - start) * parts / (unit * length) for count in counts)
    return Ticks(tuple(zip(shares, (_number_text(count, step) for count in counts), strict=True)))


def duration_ticks(clock: Clock, low: float, high: float, most: float) -> Ticks:
    """Marks for lengths of time, given in ticks. The title is the unit that suits them."""
    unit, tick = "steps" if clock.is_order else "", clock.tick
    if clock.unit is not None:
        seconds = tick * SECONDS_IN[clock.unit]
        longest = max(abs(low), abs(high)) * seconds
        unit = max(
            (unit for unit, length in SECONDS_IN.items() if 3 * length <= longest),
            key=SECONDS_IN.__getitem__,
            default="ns",
        )
        tick = seconds / SECONDS_IN[unit]
    marks = number_ticks(Fraction(low) * tick, Fraction(high) * tick, most, tick).marks
    return Ticks(marks, unit.replace("us", "µs"))


def time_ticks(clock: Clock, start: Fraction, end: Fraction, most: float) -> Ticks:
    """Marks between two ticks of a log: dates if it has them, else its own numbers."""
    low, high = (clock.origin + start) * clock.tick, (clock.origin + end) * clock.tick
    if clock.is_date and clock.unit is not None:
        second = SECONDS_IN[clock.unit]
        return _date_ticks(
            low * second, high * second, max(most, 1), clock.tick * second, clock.lacks
        )
    unit = f" ({clock.unit.replace('us', 'µs')})" if clock.unit else ""
    title = "Position" if clock.is_order else f"Time{unit}"
    return Ticks(number_ticks(low, high, most, clock.tick).marks, title)


def _date_ticks(
    low: Fraction, high: Fraction, most: float, finest: Fraction, lacks: Lacking
) -> Ticks:
    wanted = max((high - low) / Fraction(most), finest)
    if wanted < 1:  # labels with decimals need up to twice the room
        wanted = max(wanted * 2, finest)
    inside = [min(max(end, _FIRST_SECOND), _LAST_SECOND) for end in (low, high)]
    if wanted > _CLOCK_STEPS[-1]:
        marks = list(_month_marks(inside[0], inside[1], wanted))
    else:
        clock_step = _CLOCK_STEPS[bisect_left(_CLOCK_STEPS, wanted)]
        step = _round_step(wanted) if wanted < 1 else clock_step
        shift = _MONDAY if step >= 7 * _DAY else 0
        seconds = [each + shift for each in _multiples(step, inside[0] - shift, inside[1] - shift)]
        marks = [(second, _date_text(second, step)) for second in seconds]
    first = _moment(marks[0][0] if marks else inside[0])
    day = f"{first.day} {first:%b} " * (wanted <= _CLOCK_STEPS[-1])
    context = day.strip() if lacks else day + str(first.year)
    if lacks == "date":
        context = f"Day {(first - _EPOCH).days + 1}"
        marks = [(at, text if at % _DAY else f"Day {at // _DAY + 1}") for at, text in marks]
    elif lacks == "year":
        marks = [(at, "Jan" if text.isdigit() else text) for at, text in marks]
    span = float(high - low)
    shares = tuple((float(second - low) / span, text) for second, text in marks)
    return Ticks(shares, "Time" if lacks else "Time (UTC)", context)


def _month_marks(low: Fraction, high: Fraction, wanted: Fraction) -> Iterator[tuple[Exact, str]]:
    months = wanted / _MONTH
    step = next((n for n in (1, 2, 3, 6, 12) if n >= months), 12 * _round_step(months / 12))
    first, last = (Fraction(12 * end.year + end.month - 1) for end in map(_moment, (low, high)))
    for count in _multiples(step, first, last):
        year, month = divmod(int(count), 12)
        moment = datetime(year, month + 1, 1)
        if (second := (moment - _EPOCH) // timedelta(seconds=1)) >= low:
            yield second, f"{moment:%b}" if month else str(year)


def _date_text(second: Exact, step: Exact) -> str:
    moment = _moment(second)
    if second % _DAY == 0:
        return f"{moment.day} {moment:%b}"
    if step >= _MINUTE:
        return f"{moment:%H:%M}"
    return f"{moment:%H:%M:%S}" + _number_text(second % 1 // step, step)[1:]


def _moment(second: Exact) -> datetime:
    return _EPOCH + timedelta(seconds=math.floor(second))


def _round_step(least: Fraction) -> Fraction:
    """The smallest of 1, 2, 5, 10, 20... (or 0.5, 0.2...) that is at least `least`."""
    power = Fraction(10) ** math.floor(math.log10(least))
    return next(power * count for count in (1, 2, 5, 10, 20) if power * count >= least)


def _multiples(step: Exact, low: Fraction, high: Fraction) -> list[Exact]:
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _number_text(count: int, step: Exact) -> str:
    """So many steps, with the decimals that one step has."""
    above, below = step.as_integer_ratio()
    digits = len(str(below - 1)) if below > 1 else 0
    whole, part = divmod(abs(count) * above * 10**digits // below, 10**digits)
    return "−" * (count < 0) + f"{whole:,}" + (f".{part:0{digits}}" if digits else "")
