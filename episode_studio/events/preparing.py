"""Tidying a loaded log before it is mined."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Protocol

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools
from episode_studio.events.lengths import with_ends_as_events
from episode_studio.events.log import EventLog
from episode_studio.events.ordering import in_log_order, in_order, reordered, sort_ties
from episode_studio.events.typed_times import tick_at
from episode_studio.job import Job
from episode_studio.options import Group


@dataclass(frozen=True)
class Preparation:
    """The steps, in the order in which they apply. Up to `rename`, labels are named as loaded."""

    # (column, value) pairs. A row stays if each named column holds one of its values.
    keep_rows: tuple[tuple[str, str], ...] = ()
    leave_out: tuple[str, ...] = ()
    start: str | None = None  # a number or an ISO date and time; both ends are included
    end: str | None = None
    cases: tuple[str, ...] = ()  # none: all
    rename: tuple[tuple[str, str], ...] = ()  # (old, new) pairs; equal new names merge
    collapse: str | None = None  # drop an event this soon after the last one with its label
    ends_as_events: bool = False
    split_at: str | None = None  # a longer gap starts a new case
    # Each text is a label or a pattern. A case stays if it has all of the first and none of these.
    keep_cases_with: tuple[str, ...] = ()
    leave_out_cases_with: tuple[str, ...] = ()
    pattern_gap: str | None = None  # the largest gap between the steps of those patterns
    residue: bool = False  # keep only the events that the summary does not explain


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
    ends_as_events=("", "add an event 'A (end)' at the end of each A that lasts"),
    split_at=("GAP", "start a new case after a longer pause than this"),
    keep_cases_with=("PATTERN", "keep the cases that have this label or pattern; repeat for more"),
    leave_out_cases_with=("PATTERN", "leave out the cases that have this; repeat for more"),
    pattern_gap=("GAP", "the largest gap between the steps of those patterns (default: any)"),
    residue=("", "keep only the events that the summary does not explain"),
)


class Finder(Protocol):
    """What the last steps need from the mining, which lies in a layer above this one."""

    def cases_with(self, log: EventLog, pattern: str, gap: str | None, job: Job) -> Bools:
        """For each case, whether it holds the pattern with at most `gap` between its steps."""

    def residue(self, log: EventLog, job: Job) -> Bools:
        """For each event, whether no motif of the log's summary holds it."""


def prepare(
    log: EventLog, preparation: Preparation, job: Job | None = None, finder: Finder | None = None
) -> EventLog:
    """The log after every step, on the same clock. Patterns and the residue need a `finder`."""
    if preparation == Preparation():
        return log
    job = job or Job()
    job.report("Preparing the log")
    new_names = {log.label_names[_label(log, old)]: new.strip() for old, new in preparation.rename}
    kept = _keep(log, _wanted(log, preparation))
    job.check()
    if new_names:
        kept = _renamed(kept, new_names)
    job.check()
    if preparation.collapse is not None:
        gap = log.clock.ticks_in(preparation.collapse, "The time for collapsing repeats")
        kept = kept.keep(~_repeats(kept, gap))
    if preparation.ends_as_events:
        kept = with_ends_as_events(kept)
    if preparation.split_at is not None:
        kept = _split(kept, log.clock.ticks_in(preparation.split_at, "The pause that splits cases"))
    job.check()
    if preparation.keep_cases_with or preparation.leave_out_cases_with:
        kept = _keep(kept, _in_wanted_cases(kept, preparation, job, finder))
    if preparation.residue:
        assert finder is not None
        kept = _keep(kept, finder.residue(kept, job))
    # An empty case has no row, name or pattern by which it could be chosen.
    chooses_cases = preparation.keep_rows or preparation.cases or preparation.keep_cases_with
    return replace(kept, empty_cases=0 if chooses_cases else log.empty_cases)


def _keep(log: EventLog, wanted: Bools) -> EventLog:
    if not wanted.any():
        raise InputError("The preparation leaves no events. Keep more rows, labels, time or cases.")
    return log if wanted.all() else log.keep(wanted)


def _in_wanted_cases(
    log: EventLog, preparation: Preparation, job: Job, finder: Finder | None
) -> Bools:
    cases = log.event_cases()

    def cases_with(text: str) -> Bools:
        if finder is not None and log.label_index(text) is None:
            return finder.cases_with(log, text, preparation.pattern_gap, job)
        return np.bincount(cases[log.labels == _label(log, text)], minlength=log.case_count) > 0

    wanted = np.ones(log.case_count, np.bool_)
    for text in preparation.keep_cases_with:
        wanted &= cases_with(text)
    for text in preparation.leave_out_cases_with:
        wanted &= ~cases_with(text)
    return wanted[cases]


def _split(log: EventLog, pause: int) -> EventLog:
    """A new case after each gap longer than `pause`. The parts of `x` are `x #1`, `x #2`..."""
    is_first = np.ones(len(log), np.bool_)
    is_first[1:] = np.diff(log.times) > pause
    is_first[log.case_starts[:-1]] = True
    starts = np.flatnonzero(is_first)
    whole = log.cases_of(starts)
    numbers = np.arange(len(starts)) - np.searchsorted(whole, whole) + 1
    # With leading zeros, names sort as their parts follow each other.
    suffixes = "#" + pl.Series(numbers).cast(pl.String).str.zfill(len(str(numbers.max())))
    names = (log.case_names.gather(whole) + " " + suffixes).str.strip_prefix(" ")
    ranks = (names.rank("dense") - 1).cast(pl.Int32).to_numpy()
    renamed = replace(log, case_names=names.unique().sort())
    return in_log_order(renamed, ranks[np.cumsum(is_first) - 1])


def _wanted(log: EventLog, preparation: Preparation) -> Bools:
    label_is_wanted = np.ones(len(log.label_names), np.bool_)
    label_is_wanted[[_label(log, name) for name in preparation.leave_out]] = False
    wanted = label_is_wanted[log.labels]
    for column in dict(preparation.keep_rows):
        values = [value for name, value in preparation.keep_rows if name == column]
        wanted &= _rows_holding(log, column, values)[log.rows]
    if preparation.start is not None:
        wanted &= log.times >= math.ceil(tick_at(log, preparation.start, is_end=False))
    if preparation.end is not None:
        wanted &= log.times <= math.floor(tick_at(log, preparation.end, is_end=True))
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


def _renamed(log: EventLog, new_names: dict[str, str]) -> EventLog:
    if "" in new_names.values():
        raise InputError("An event type cannot be renamed to nothing. Leave it out instead.")
    renamed = [new_names.get(name, name) for name in log.label_names]
    names = tuple(sorted(set(renamed)))
    index_of = {name: index for index, name in enumerate(names)}
    labels = np.array([index_of[name] for name in renamed], np.int32)[log.labels]
    log = replace(log, labels=labels, label_names=names)
    if log.ties == "row-order":
        return log
    if log.ends is not None:
        return in_log_order(log, log.event_cases())
    labels, rows = sort_ties(log.times, log.case_starts, labels, log.rows)
    return replace(log, labels=labels, rows=rows)


def _repeats(log: EventLog, gap: int) -> Bools:
    """Marks each event that comes at most `gap` after the previous one of its label and case."""
    by_label = in_order([log.labels])
    follows = np.zeros(len(log), np.bool_)
    follows[1:] = np.diff(reordered(log.times, by_label)) <= gap
    for column in (log.labels, log.event_cases()):
        follows[1:] &= np.diff(reordered(column, by_label)) == 0
    repeats = np.empty_like(follows)
    repeats[slice(None) if by_label is None else by_label] = follows
    return repeats
