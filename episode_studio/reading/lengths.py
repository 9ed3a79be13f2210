"""How long each event lasts, from a column of end times or of durations."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.events.clock import SECONDS_IN, Clock
from episode_studio.job import Job
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import AmbiguousReading
from episode_studio.reading.times.common_clock import FINEST_DECIMALS, Times
from episode_studio.reading.times.interpreting import understand_times
from episode_studio.reading.times.zones import times_of
from episode_studio.wording import setting

_LAST_TICK = 2**62
_YEAR_9000 = 7030 * 365 * 86_400  # databases write 9999-12-31 for "not yet"
_LONGEST_NIGHT = Fraction(3, 4)  # of a day; an end that is earlier by less is a slip


def readings_of_ends(frame: pl.DataFrame, options: ReadOptions, job: Job) -> list[Times]:
    """The end times or the durations, in each way that they can be read."""
    if options.duration:
        return in_every_way(frame, ReadOptions(time=options.duration), job)
    return in_every_way(frame, replace(options, time=options.end_time), job)


def lengths_of(options: ReadOptions, starts: Times, readings: Sequence[Times]) -> Longs:
    """In ticks of the starts; -1 where there is none."""
    ways = [_lengths(options, starts, each) for each in readings]
    if len(ways) > 1:  # where the ends alone do not tell day from month, their starts do
        ways.sort(key=lambda way: ((way < 0).sum(), way.mean()))
    return ways[0]


def in_every_way(frame: pl.DataFrame, options: ReadOptions, job: Job) -> list[Times]:
    try:
        return [times_of([understand_times(frame, options)], job)]
    except AmbiguousReading as question:
        ways = {replace(options, **each.options): None for each in question.candidates}
        if options in ways:
            raise
        return [times for way in ways for times in in_every_way(frame, way, job)]


def _ticks_in_one(clock: Clock, of_starts: Clock) -> Fraction:
    """A number without a unit is in the unit of the starts."""
    ratio = clock.tick / of_starts.tick
    if clock.unit and of_starts.unit:
        return ratio * SECONDS_IN[clock.unit] / SECONDS_IN[of_starts.unit]
    return ratio


def fine_enough(starts: Times, clocks: Sequence[Clock]) -> Times:
    """The starts, with as many more decimals as ends on these clocks need."""
    clock, factor = starts.clock, 1
    room = _LAST_TICK // (100 * max(int(starts.ticks.max(where=starts.readable, initial=1)), 1))
    while clock.decimals < FINEST_DECIMALS and factor < room:
        if all(_ticks_in_one(each, clock).denominator == 1 for each in clocks):
            break
        clock = replace(clock, decimals=clock.decimals + 1, origin=clock.origin * 10)
        factor *= 10
    return starts if factor == 1 else Times(starts.ticks * factor, starts.readable, clock)


def _lengths(options: ReadOptions, starts: Times, read: Times) -> Longs:
    clock = starts.clock
    if read.clock.unit and not clock.unit and options.duration:
        raise InputError(
            f"The durations have a unit, but the times have none ({setting('time_unit')})."
        )
    if options.end_time and read.readable.any() and read.clock.is_date != clock.is_date:
        raise InputError("The end times and the times are not both dates, or both numbers.")
    ratio = _ticks_in_one(read.clock, clock)
    offset = read.clock.origin * ratio.numerator
    offset -= clock.origin * ratio.denominator * bool(options.end_time)
    farthest = int(read.ticks.max(initial=1)) * ratio.numerator + abs(offset)
    fits = max(farthest, ratio.denominator) < _LAST_TICK
    ticks = read.ticks.astype(np.int64 if fits else object, copy=False)
    scaled, parts = ticks * ratio.numerator + offset, ratio.denominator
    lengths: Longs = scaled if parts == 1 else scaled // parts
    last = _LAST_TICK
    if options.end_time:
        lengths -= starts.ticks
    if options.end_time and clock.is_date:
        second = 1 / clock.tick_seconds
        last = min(int(_YEAR_9000 * second) - clock.origin, last)
        if read.clock.lacks == "date" or set(options.end_time) & set(options.time):
            day = int(86_400 * second)  # an end with no date of its own may lie after midnight
            lengths[(lengths < 0) & (lengths % day < int(day * _LONGEST_NIGHT))] %= day
    is_valid = starts.readable & read.readable & (lengths >= 0) & (lengths <= last - starts.ticks)
    lengths[~is_valid] = -1
    return lengths.astype(np.int64, copy=False)
