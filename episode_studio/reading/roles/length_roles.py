"""Which columns say how long an event lasts: an end time, a duration or a state."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.events.clock import SECONDS_IN
from episode_studio.events.source import coded
from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.lengths import lengths_of
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.pairing import START, are_states, names_a_start, parts_of, turns_of
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import ALWAYS, Names, Profile, Sample, follows_from
from episode_studio.reading.roles.time_role import time_candidates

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
    others = sample.columns(without=options.event + options.case)
    if end := _end_of(sample, options.time, options.case, others):
        return replace(options, end_time=end), None
    return replace(options, duration=_duration(sample, options)), None


def pairs_rows(sample: Sample, column: Profile, options: ReadOptions) -> bool | None:
    """None unless each label's rows go round from a start to an end. Else whether that is sure."""
    is_filled = column.cells.count() >= len(sample) / 2 and column.look != "time"
    if not (is_filled and 2 <= column.kinds <= _MOST_STATES):
        return None
    keys = sample.codes(options.case + options.event, within_runs=True)
    order = sample.order(options.time, keys)
    states = coded(tidy_text(column.cells)).gather(order)
    is_first = np.diff(keys[order], prepend=-1) != 0
    parts, _ = parts_of(states, is_first)
    turns = turns_of(states, parts, is_first)
    is_named, is_known = bool(column.words & clues.STATE_WORDS), are_states(set(column.values))
    if is_known and column.look == "text":
        return True if len(turns) >= max(3, len(sample) / 10) and turns.mean() >= 0.7 else None
    if (column.look == "number" or column.case_hint > 3) and not (is_named or is_known):
        return None  # a floor, say, a dose's number, or two patients who are seen in turn
    is_regular = len(turns) >= max(6 if is_named else 20, len(sample) / 5) and turns.mean() >= 0.85
    return is_named or is_known if is_regular and (parts[is_first] == START).mean() >= 0.7 else None


def _question(column: Profile) -> AmbiguousReading:
    values = ", ".join(tidy_text(column.cells).drop_nulls().unique(maintain_order=True))
    return AmbiguousReading(
        f"For each event type, the column {column.name} goes round through {values}.",
        [
            Candidate("Pair the rows", "one event for each round", {"state": (column.name,)}),
            Candidate("Keep every row", "one event for each row", {"no_state": True}),
        ],
    )


def _end_of(sample: Sample, time: Names, case: Names, columns: Sequence[Profile]) -> Names:
    """The time that soonest follows this one, among those that may be its end.

    Either the heading says so, or it says nothing and the columns stand right after the time's.
    """
    if sample[time[0]].words & clues.END_WORDS:  # it is an end itself
        return ()
    is_long, usual_lengths = len(sample) >= _FEWEST_ROWS, {}
    for column in (each for each in columns if each.name not in time):
        is_named, last = bool(column.words & clues.END_WORDS), sample[time[-1]]
        is_next = column.place == last.place + 1 and not column.is_known
        # Far fewer starts than ends are rather those of the cases.
        is_next = is_next and column.look == last.look and last.kinds >= column.kinds / 2
        if not (is_named or (is_next and is_long)) or (starts := sample.times(time)) is None:
            continue
        # An end in parts, such as a date and a time of day, goes with a start in parts.
        in_parts = time_candidates(columns, sample.width) if len(time) > 1 else {}
        end = next((each for each in in_parts if column.name in each), (column.name,))
        lengths = lengths_between(sample, time, end)
        least = (0.75 if is_named else ALWAYS) * column.filled * len(sample) * (len(sample) >= 5)
        if len(lengths) <= least or follows_from(sample.codes(end), sample.codes(case)) >= ALWAYS:
            continue
        usual, span = np.sort(lengths)[len(lengths) // 2], np.ptp(starts.ticks[starts.readable])
        # Lengths that are all the same are rather the same time in another zone.
        is_soon = 0 < usual < span / 10 and np.ptp(lengths)
        if is_soon or (is_named and (usual <= span / 2 or not is_long)):
            usual_lengths[end] = usual
    return min(usual_lengths, key=usual_lengths.__getitem__, default=())


def _duration(sample: Sample, options: ReadOptions) -> Names:
    """A bare number is in the unit of the times, so beside dates it has to name its own."""
    columns = sample.columns(without=options.time + options.event + options.case)
    stopwatches = list(filter(is_stopwatch, columns))  # of several, none is plainly the length
    named = [column for column in columns if clues.names_a_duration(column.heading)]
    if any(_are_parts(sample, *pair) for pair in pairwise(named)):
        return ()
    for column in columns:
        if column in named or [column] == stopwatches:
            starts, own = sample.times(options.time), sample.times((column.name,))
            if not (starts and own and (own.clock.unit or not starts.clock.is_date)):
                continue
            if len(_lengths(sample, replace(options, duration=(column.name,)))):
                return (column.name,)
    return ()


def _are_parts(sample: Sample, one: Profile, other: Profile) -> bool:
    """Whole hours, say, and the minutes left over, neither of which is the length."""
    read = (sample.times((each.name,)) for each in (one, other))
    first, second = (SECONDS_IN.get(each.clock.unit or "", 0) if each else 0 for each in read)
    are_whole = not (one.has_fractions or other.has_fractions)
    return first > second > 0 and are_whole and other.numbers.max(initial=0) < 60


def is_stopwatch(column: Profile) -> bool:
    """Times of day do not mostly lie in the hour after midnight."""
    is_unnamed = not column.is_known and column.cells.count() >= _FEWEST_ROWS
    return is_unnamed and column.look == "time" and column.mostly("^0?0:[0-9]{2}:[0-9.,]+$")


def lengths_between(sample: Sample, time: Names, end: Names) -> Longs:
    return _lengths(sample, ReadOptions(time=time, end_time=end))


def _lengths(sample: Sample, options: ReadOptions) -> Longs:
    """Those that can be read."""
    starts, ends = sample.times(options.time), sample.readings(options.end_time + options.duration)
    if starts and ends:
        with suppress(InputError):
            lengths = lengths_of(options, starts, ends)
            return lengths[lengths >= 0]
    return np.zeros(0, np.int64)
