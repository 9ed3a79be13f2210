"""Tidying a loaded log before it is mined."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from fractions import Fraction

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools
from episode_studio.events.clock import SECONDS_IN
from episode_studio.events.log import EventLog
from episode_studio.events.ordering import in_order, reordered, sort_ties
from episode_studio.job import Job
from episode_studio.options import Group

_NUMBER = re.compile(r"[+-]?[0-9]{1,30}(\.[0-9]{1,30})?")
_DATE = re.compile(r"([0-9]{4}-)?[0-9]{2}-[0-9]{2}")
_TIME_OF_DAY = re.compile(r"([0-9]{1,9}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,30})?))?")
_FRACTION_OF_SECOND = re.compile(r"(?<=:[0-9]{2})[.,]([0-9]{1,30})")


@dataclass(frozen=True)
class Preparation:
    """The steps, in the order in which they apply. Labels are named as they were loaded."""

    # (column, value) pairs. A row stays if each named column holds one of its values.
    keep_rows: tuple[tuple[str, str], ...] = ()
    leave_out: tuple[str, ...] = ()
    start: str | None = None  # a number or an ISO date and time; both ends are included
    end: str | None = None
    cases: tuple[str, ...] = ()  # none: all
    rename: tuple[tuple[str, str], ...] = ()  # (old, new) pairs; equal new names merge
    collapse: str | None = None  # drop an event this soon after the last one with its label


PREPARING = Group.of(
    "preparing the log",
    Preparation,
    keep_rows=("COL=VALUE", "keep only the rows with this value; repeat for more"),
    leave_out=("LABEL", "leave out this event type; repeat for more"),
    start=("TIME", "keep events from this time on: a number, or 2026-01-31 14:30 (UTC)"),
    end=("TIME", "keep events up to this time"),
    cases=("CASE", "keep only this case; repeat for more"),
    rename=("OLD=NEW", "rename an event type; equal new names merge; repeat for more"),
    collapse=("GAP", "drop an event that comes this soon after the last one of its type"),
)


def prepare(log: EventLog, preparation: Preparation, job: Job | None = None) -> EventLog:
    """The log after every step, on the same clock and source."""
    if preparation == Preparation():
        return log
    job = job or Job()
    job.report("Preparing the log")
    new_names = {_label(log, old): new.strip() for old, new in preparation.rename}
    wanted = _wanted(log, preparation)
    if not wanted.any():
        raise InputError("The preparation leaves no events. Keep more rows, labels, time or cases.")
    job.check()
    kept = log if wanted.all() else log.keep(wanted)
    if new_names:
        kept = _renamed(kept, {log.label_names[old]: new for old, new in new_names.items()})
    job.check()
    if preparation.collapse is not None:
        gap = log.clock.ticks_in(preparation.collapse, "The time for collapsing repeats")
        kept = kept.keep(~_repeats(kept, gap))
    return kept


def _wanted(log: EventLog, preparation: Preparation) -> Bools:
    label_is_wanted = np.ones(len(log.label_names), np.bool_)
    label_is_wanted[[_label(log, name) for name in preparation.leave_out]] = False
    wanted = label_is_wanted[log.labels]
    for column in dict(preparation.keep_rows):
        values = [value for name, value in preparation.keep_rows if name == column]
        wanted &= _rows_holding(log, column, values)[log.rows]
    if preparation.start is not None:
        wanted &= log.times >= math.ceil(_tick(log, preparation.start, is_end=False))
    if preparation.end is not None:
        wanted &= log.times <= math.floor(_tick(log, preparation.end, is_end=True))
    if preparation.cases:
        case_is_wanted = log.case_names.is_in(preparation.cases)
        for name in sorted(set(preparation.cases) - set(log.case_names.filter(case_is_wanted))):
            raise _unknown("case", name, log.case_names.head(10_000))
        wanted &= np.repeat(case_is_wanted.to_numpy(), np.diff(log.case_starts))
    return wanted


def _unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    close = get_close_matches(name, list(known)[:10_000], 1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"The log has no {what} {name!r}.{hint}")


def _label(log: EventLog, name: str) -> int:
    index = log.label_index(name)
    if index is None:
        raise _unknown("event type", name, log.label_names)
    return index


def _rows_holding(log: EventLog, column: str, values: list[str]) -> Bools:
    names = log.source.column_names
    matching = [column] if column in names else [n for n in names if n.lower() == column.lower()]
    if not matching:
        raise _unknown("column", column, names)
    cells = log.source.column(matching[0])
    holds: Bools = cells.is_in([value.strip() for value in values]).to_numpy()
    if not holds.any():
        usual = ", ".join(repr(value) for value in cells.unique(maintain_order=True).head(8))
        raise InputError(f"No row has {values[0]!r} in the column {column!r}, which holds {usual}.")
    return holds


def _tick(log: EventLog, text: str, *, is_end: bool) -> Fraction:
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


def _renamed(log: EventLog, new_names: dict[str, str]) -> EventLog:
    if "" in new_names.values():
        raise InputError("An event type cannot be renamed to nothing. Leave it out instead.")
    renamed = [new_names.get(name, name) for name in log.label_names]
    names = tuple(sorted(set(renamed)))
    index_of = {name: index for index, name in enumerate(names)}
    labels = np.array([index_of[name] for name in renamed], np.int32)[log.labels]
    rows = log.rows
    if log.ties == "simultaneous":
        labels, rows = sort_ties(log.times, log.case_starts, labels, rows)
    return replace(log, labels=labels, rows=rows, label_names=names)


def _repeats(log: EventLog, gap: int) -> Bools:
    """Marks each event that comes at most `gap` after the previous one of its label and case."""
    by_label = in_order([log.labels])
    cases = np.repeat(np.arange(log.case_count, dtype=np.int32), np.diff(log.case_starts))
    follows = np.zeros(len(log), np.bool_)
    follows[1:] = np.diff(reordered(log.times, by_label)) <= gap
    for column in (log.labels, cases):
        follows[1:] &= np.diff(reordered(column, by_label)) == 0
    repeats = np.empty_like(follows)
    repeats[slice(None) if by_label is None else by_label] = follows
    return repeats
