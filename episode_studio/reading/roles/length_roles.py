"""Which columns say how long an event lasts: an end time, a duration or a state."""

from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.events.clock import unit_called
from episode_studio.job import Job
from episode_studio.reading.lengths import lengths_of, readings_of_ends
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.pairing import START, are_states, cycle_of, names_a_start
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import Names, Profile, Sample, follows_from, joined
from episode_studio.reading.roles.points import ALWAYS
from episode_studio.reading.roles.time_role import time_candidates
from episode_studio.reading.times.common_clock import Times

_MOST_STATES = 8
_FEWEST_ROWS = 20  # for the cells to speak without a heading


def with_length_roles(
    sample: Sample, options: ReadOptions, found: ReadOptions
) -> tuple[ReadOptions, AmbiguousReading | None]:
    """`options` has the time, event and case, and whichever of the other roles the user gave."""
    if options.end_time or options.duration or options.state:
        return options, None
    used = options.time + options.event + options.case
    if not (options.no_state or found.no_state or {*found.state} & {*used}):
        if found.state:
            cells = (frame[found.state[0]].unique() for frame in sample.frames)
            if any(map(names_a_start, cells)):
                return replace(options, state=found.state), None
        else:
            for column in sample.columns(without=used):
                if (is_sure := pairs_rows(sample, column, options)) is not None:
                    question = None if is_sure else _question(column)
                    return replace(options, state=(column.name,)), question
    if options.no_end or found.no_end or not options.time:
        return options, None
    end = _named_end(sample, options) or unnamed_end(sample, options.time)
    if end and not {*end} & {*options.event, *options.case}:
        return replace(options, end_time=end), None
    return replace(options, duration=_duration(sample, options)), None


def pairs_rows(sample: Sample, column: Profile, options: ReadOptions) -> bool | None:
    """None unless each label's rows go round from a start to an end. Else whether that is sure."""
    if not 2 <= column.kinds <= _MOST_STATES or column.look == "time" or column.filled < 0.5:
        return None
    keys = joined(sample.runs, sample.codes(options.case + options.event))
    order = sample.order(options.time, keys)
    cycle = cycle_of(column.cells.gather(order), keys[order])
    is_named = bool(column.words & clues.STATE_WORDS)
    if column.look == "text" and are_states(column.values.unique()):
        return True if cycle.turns >= 3 and cycle.regularity >= 0.7 else None
    if cycle.turns < (6 if is_named else 20) or cycle.regularity < 0.85:
        return None
    _, firsts = np.unique(keys[order], return_index=True)
    if (cycle.parts[firsts] == START).mean() < 0.7:
        return None
    return is_named


def _question(column: Profile) -> AmbiguousReading:
    values = ", ".join(column.values.unique(maintain_order=True))
    return AmbiguousReading(
        f"For each event type, the column {column.name} goes round through {values}.",
        [
            Candidate("Pair the rows", "one event for each round", {"state": (column.name,)}),
            Candidate("Keep every row", "one event for each row", {"no_state": True}),
        ],
    )


def _named_end(sample: Sample, options: ReadOptions) -> Names:
    """A time under a heading that says so, which comes soon after the event's own."""
    others = sample.columns(without=options.event + options.case)
    named = [c.name for c in others if c.words & clues.END_WORDS and c.name not in options.time]
    starts = sample.times(options.time) if named else None
    if starts is None or not starts.readable.any():
        return ()
    # An end in parts, such as a date and a time of day, goes with a start in parts.
    in_parts = time_candidates(others, len(sample.names)) if len(options.time) > 1 else {}
    longest = np.ptp(starts.ticks[starts.readable]) / 2 if len(sample) >= _FEWEST_ROWS else np.inf
    usual_lengths = {}
    for name in named:
        names = next((each for each in in_parts if name in each), (name,))
        lengths = _lengths(sample, replace(options, end_time=names), starts)
        is_of_the_case = follows_from(sample.codes(names), sample.codes(options.case)) >= ALWAYS
        fits = len(lengths) > 0.75 * len(sample[name].values) or 0 < len(lengths) <= len(sample) < 5
        if fits and np.median(lengths) <= longest and not is_of_the_case:
            usual_lengths[names] = np.median(lengths)
    return min(usual_lengths, key=usual_lengths.__getitem__, default=())


def unnamed_end(sample: Sample, time: Names) -> Names:
    """The columns right after the time's, if their headings say nothing and they soon follow it."""
    end = tuple(sample.names[sample.names.index(time[-1]) + 1 :][: len(time)])
    if len(end) < len(time) or len(sample) < _FEWEST_ROWS:
        return ()
    for own, other in ((sample[a], sample[b]) for a, b in zip(time, end, strict=True)):
        # Far fewer starts than ends are rather those of the cases.
        if other.words & clues.KNOWN_WORDS or other.look != own.look or own.kinds < other.kinds / 2:
            return ()
    if (starts := sample.times(time)) is None:
        return ()
    lengths = _lengths(sample, ReadOptions(time=time, end_time=end), starts)
    if len(lengths) <= ALWAYS * len(sample[end[0]].values):
        return ()
    is_soon = 0 < np.median(lengths) < np.ptp(starts.ticks[starts.readable]) / 10
    return end if is_soon and np.ptp(lengths) else ()  # else the same time in another zone


def _duration(sample: Sample, options: ReadOptions) -> Names:
    """A bare number is in the unit of the times, so beside dates it has to name its own."""
    for column in sample.columns(without=options.time + options.event + options.case):
        units = {word for word in column.words if unit_called(word)}
        rest = column.words - units - clues.EVENT_WORDS.keys() - {"in"}
        is_named = len(rest) == 1 and rest <= clues.DURATION_WORDS
        if is_named or is_stopwatch(column):
            starts, own = sample.times(options.time), sample.times((column.name,))
            if not (starts and own and (own.clock.unit or not starts.clock.is_date)):
                continue
            if len(_lengths(sample, replace(options, duration=(column.name,)), starts)):
                return (column.name,)
    return ()


def is_stopwatch(column: Profile) -> bool:
    """Times of day do not mostly lie in the hour after midnight."""
    is_unnamed = not column.words & clues.KNOWN_WORDS and len(column.values) >= _FEWEST_ROWS
    return is_unnamed and column.look == "time" and column.mostly("^0?0:[0-9]{2}:[0-9.,]+$")


def _lengths(sample: Sample, options: ReadOptions, starts: Times) -> Longs:
    """Those that can be read."""
    frame = pl.DataFrame([sample[name].cells for name in options.end_time + options.duration])
    try:
        readings = readings_of_ends(frame, replace(options, case=(), time_zone=None), Job())
        return lengths_of(options, starts, readings).drop_nulls().to_numpy()
    except InputError:
        return np.zeros(0, np.int64)
