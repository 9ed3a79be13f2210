"""The five ways to divide a log into two sides."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

import numpy as np
import polars as pl

from episode_studio.analyses.base import Inputs, label_called
from episode_studio.analyses.comparison.joining import joined, made_alike
from episode_studio.analyses.comparison.parameters import OPTIONS, ComparisonParameters
from episode_studio.analyses.periods import Spans, has_short_cases, split_log, watched_spans
from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.wording import counted, setting

Size = Literal["cases", "time", "events"]  # what a side's counts are divided by

THE_REST = "the rest"

_WAYS = OPTIONS.alternatives
_VALUES_NAMED = 8


@dataclass(frozen=True, eq=False)
class Sides:
    log: EventLog
    names: tuple[str, str]
    events: tuple[Bools, Bools]  # an event may be on neither side
    size: Size
    spans: tuple[Spans, Spans]  # a case has an empty span on a side that it is not on
    notices: tuple[str, ...] = ()
    split_tick: int | None = None  # if the sides are before and after
    is_first_cut_short: bool = False
    column: str | None = None  # if the names are values of a column

    def __post_init__(self) -> None:
        for name, spans in zip(self.names, self.spans, strict=True):
            if not spans.lengths.any():
                raise InputError(
                    f"The side “{name}” holds only a few stray times, far from the rest of the log."
                )

    @property
    def titles(self) -> list[str]:
        """The names, with the column where a bare value would say little."""
        return [
            f"{self.column} = {name}" if self.column and name != THE_REST else name
            for name in self.names
        ]


def find_sides(inputs: Inputs, parameters: ComparisonParameters, job: Job) -> Sides:
    log = inputs.log
    if sum(getattr(parameters, way) not in (None, ()) for way in _WAYS) != 1:
        ways = ", ".join(map(setting, _WAYS[:-1])) + f" or {setting(_WAYS[-1])}"
        hint = f" Several files make one log; to compare them, give one as {setting('against')}."
        raise InputError(
            f"Say which two sides to compare, with exactly one of {ways}."
            + hint * (len(log.source.files) > 1)
        )
    if parameters.by is not None:
        return _by_column(log, parameters.by)
    if parameters.split is not None:
        return _by_time(log, parameters.split)
    if parameters.cases_with is not None:
        return _by_label(log, parameters.cases_with.strip())
    if parameters.chosen_cases:
        return _by_choice(log, parameters.chosen_cases)
    if inputs.read_alike is None:
        raise InputError("This log was not read from a file, so no other can be read like it.")
    other, notices = inputs.read_alike(parameters.against, job)
    return _by_log(log, other, tuple(notices))


def _of_events(
    log: EventLog,
    names: tuple[str, str],
    first: Bools,
    second: Bools,
    notices: tuple[str, ...] = (),
) -> Sides:
    begins, ends = watched_spans(log)
    firsts, seconds = (
        Spans(begins, np.where(np.logical_or.reduceat(side, log.case_starts[:-1]), ends, begins))
        for side in (first, second)
    )
    size: Size = "cases" if has_short_cases(log) else "time"
    return Sides(log, names, (first, second), size, (firsts, seconds), notices)


def _by_time(log: EventLog, text: str) -> Sides:
    is_later, tick, keeps_cases_whole = split_log(log, text)
    time = log.clock.time_text(tick).removesuffix(" 00:00:00")
    names = (f"before {time}", f"from {time}")
    if keeps_cases_whole and tick == log.time_range[0]:  # each is timed from its own start
        return _of_events(log, ("the first cases", "the last cases"), ~is_later, is_later)
    if keeps_cases_whole:
        notice = "Each case goes whole to the side on which it starts."
        sides = _of_events(log, names, ~is_later, is_later, (notice,))
        return replace(sides, split_tick=tick)
    whole = watched_spans(log)
    spans = whole.clipped(0, tick), whole.clipped(tick, np.inf)
    return Sides(log, names, (~is_later, is_later), "time", spans, split_tick=tick)


def _by_choice(log: EventLog, chosen: tuple[str, ...]) -> Sides:
    is_chosen = log.case_names.is_in(chosen)
    for name in sorted(set(chosen) - set(log.case_names.filter(is_chosen))):
        raise InputError(f"The log has no case {name!r}.")
    if is_chosen.all():
        raise InputError("Every case is chosen, which leaves none to compare them with.")
    first = np.repeat(is_chosen.to_numpy(), np.diff(log.case_starts))
    name = f"case {chosen[0]}" if is_chosen.sum() == 1 else "the chosen cases"
    return _of_events(log, (name, "the other cases"), first, ~first)


def _by_label(log: EventLog, name: str) -> Sides:
    own, starts = np.flatnonzero(log.labels == label_called(log, name)), log.case_starts[:-1]
    cases, firsts = np.unique(log.cases_of(own), return_index=True)
    has_label = np.zeros(log.case_count, np.bool_)
    has_label[cases] = True
    if has_label.all():
        raise InputError(f"Every case has {name!r}, which leaves none to compare them with.")
    order = log.times if log.ties == "simultaneous" else np.arange(len(log))
    cuts, cut_events = np.full(log.case_count, -1), own[firsts]
    cuts[cases] = order[cut_events]
    cut_of_event = cuts[log.event_cases()]
    first = order < cut_of_event
    if not first.any():
        raise InputError(f"{name!r} opens every case that has it, so nothing comes before it.")
    notices = [f"The cases with {name} are counted only up to its first event."]
    if emptied := len(cases) - int(first[starts].sum()):
        notices.append(f"Left out, for starting with it: {counted(emptied, 'case')}.")
    size: Size = "cases" if has_short_cases(log) else "time"
    begins, ends = watched_spans(log)
    # Up to the label itself; a case that it opens has no span.
    until = begins.copy()
    until[cases] = np.where(first[starts[cases]], log.times[cut_events] + 1.0, begins[cases])
    spans = Spans(begins, until), Spans(begins, np.where(has_label, begins, ends))
    names, events = (f"with {name}", f"without {name}"), (first, cut_of_event < 0)
    return Sides(log, names, events, size, spans, tuple(notices), is_first_cut_short=True)


def _by_log(log: EventLog, other: EventLog, notices: tuple[str, ...]) -> Sides:
    names = [", ".join(file.name for file in each.source.files) for each in (log, other)]
    if names[0] == names[1]:
        names = ["this log", "the other log"]
    logs = made_alike(log, other)
    both = joined(*logs)
    begins, ends = (np.append(*pair) for pair in zip(*map(watched_spans, logs), strict=True))
    is_ours = np.arange(both.case_count) < log.case_count
    spans = (
        Spans(begins, np.where(is_ours, ends, begins)),
        Spans(begins, np.where(is_ours, begins, ends)),
    )
    first = np.arange(len(both)) < len(log)
    size: Size = "cases" if any(map(has_short_cases, logs)) else "time"
    return Sides(both, (names[0], names[1]), (first, ~first), size, spans, notices)


def column_values(log: EventLog, column: str) -> tuple[pl.Series, bool]:
    """By event, its value or null; and whether that changes within a case.

    A case's only value holds for all its events, also where their own cells are empty.
    """
    cells = pl.DataFrame(
        {"case": log.event_cases(), "value": log.source.column(column).gather(log.rows)}
    ).with_columns(pl.col("value").replace("", None))
    given = cells.drop_nulls()
    same_case = pl.col("case") == pl.col("case").shift()
    changes = given.select((same_case & (pl.col("value") != pl.col("value").shift())).any()).item()
    if changes:
        return cells["value"], True
    of_case = pl.repeat(None, log.case_count, dtype=pl.String, eager=True)
    firsts = given.filter(~same_case.fill_null(False))
    return of_case.scatter(firsts["case"], firsts["value"]).gather(cells["case"]), False


def _by_column(log: EventLog, text: str) -> Sides:
    column, value = _column_and_value(log, text)
    values, changes = column_values(log, column)
    known = values.drop_nulls().unique().sort().to_list()
    some = ", ".join(map(repr, known[:_VALUES_NAMED])) + ", …" * (len(known) > _VALUES_NAMED)
    if len(known) < 2:
        holds = f"only {some}" if known else "no value"
        raise InputError(f"The column {column!r} holds {holds}, so one side would be empty.")
    if value is None and len(known) > 2:
        raise InputError(
            f"The column {column!r} has {len(known):,} values ({some}). Set one against the rest, "
            f"as in {setting('by', f'{column}={known[0]}')}."
        )
    value = known[0] if value is None else value
    if value not in known:
        raise InputError(f"No event has {value!r} in the column {column!r}, which holds {some}.")
    first, second = (
        test.fill_null(False).to_numpy() for test in (values == value, values != value)
    )
    rest = known[1 - known.index(value)] if len(known) == 2 else THE_REST

    notices = []
    if changes:
        notices.append(
            f"{column} changes within a case, so each event goes to the side of its own row, a "
            "pattern takes all its events from one side, and rates are shares of a side's events."
        )
    if (blank := values.is_null().to_numpy()).any():
        count = int(blank.sum() if changes else blank[log.case_starts[:-1]].sum())
        notices.append(
            f"Left out, for having no {column}: {counted(count, 'event' if changes else 'case')}."
        )
    sides = _of_events(log, (value, rest), first, second, tuple(notices))
    return replace(sides, column=column, size="events" if changes else sides.size)


def _column_and_value(log: EventLog, text: str) -> tuple[str, str | None]:
    """A column's name may itself hold `=`, so the longest that fits is meant."""
    names = log.source.column_names
    columns = {name.casefold(): name for name in names} | {name: name for name in names}
    parts = text.split("=")
    for count in range(len(parts), 0, -1):
        name = "=".join(parts[:count]).strip()
        if column := columns.get(name) or columns.get(name.casefold()):
            return column, "=".join(parts[count:]).strip() if count < len(parts) else None
    close = get_close_matches(parts[0], names, 1)
    hint = f"Did you mean {close[0]!r}?" if close else f"It has {', '.join(names[:20])}."
    raise InputError(f"The log has no column {parts[0]!r}. {hint}")
