"""From files or frames to one log."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog, Ties
from episode_studio.events.ordering import build_log
from episode_studio.events.source import Source, SourceFile, are_small_numbers
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.bad_rows import find_bad_rows
from episode_studio.reading.cases import agreeing_on_cases, cases_of, check_clocks, concatenated
from episode_studio.reading.drafts import Draft, drafts_of, table_of, with_all_rows
from episode_studio.reading.ends import Rows, add_ends
from episode_studio.reading.formats.recognising import path_of
from episode_studio.reading.formats.table import check_labels
from episode_studio.reading.notices import notices_of
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import BadRows, BadRowsError, naming
from episode_studio.reading.roles.clues import names_a_role
from episode_studio.reading.roles.columns import the_columns
from episode_studio.reading.times.common_clock import TimeColumn
from episode_studio.reading.times.interpreting import understand_times
from episode_studio.reading.times.zones import times_of
from episode_studio.wording import setting

_GUESS_ALL = ReadOptions()
_LARGE_BYTES = 256_000_000


@dataclass(frozen=True)
class Loaded:
    log: EventLog
    paths: tuple[str, ...]  # of the files; a frame has none
    options: tuple[ReadOptions, ...]  # one a source, with the columns of every role filled in
    notices: tuple[str, ...]  # guesses, paired and skipped rows, a sentence each
    skipped: BadRows | None = None


def load(
    sources: Sequence[Any],
    options: ReadOptions | Sequence[ReadOptions] = _GUESS_ALL,
    job: Job | None = None,
) -> Loaded:
    """Read paths, pandas or polars frames, or lists of sequences, into one log."""
    job = job or Job()
    if not sources:
        raise InputError("There is no file to read.")
    each = [options] * len(sources) if isinstance(options, ReadOptions) else options
    tables = [
        table_of(source, given, job, whole=not _is_large(source))
        for source, given in zip(sources, each, strict=True)
    ]
    return load_drafts(with_all_rows(drafts_of(sources, tables, each), job), job)


def _is_large(source: Any) -> bool:
    """A large file's first rows get their roles first, to report mistakes early and save memory."""
    path = path_of(source)
    with suppress(OSError):  # reading it will say what is wrong
        return path is not None and path.stat().st_size > _LARGE_BYTES
    return False


def load_drafts(drafts: Sequence[Draft], job: Job) -> Loaded:
    _check_roles(drafts)
    drafts = agreeing_on_cases(drafts)
    limits.EVENTS.check(sum(each.table.frame.height for each in drafts))
    columns = [time_column(each) for each in drafts if each.options.time]
    times = times_of(columns, job) if columns else None
    if times is not None and all(map(_counts_steps, drafts)):
        times = replace(times, clock=replace(times.clock, is_order=True))
    labels = _labels_of(drafts)
    is_good, bad_rows = find_bad_rows(drafts, labels, times)
    if bad_rows is not None:
        is_agreed = all(each.options.skip_bad_rows for each in drafts)
        if not is_agreed or not is_good.any():
            raise BadRowsError(bad_rows)
    rows = Rows(labels, cases_of(drafts, times), times, is_good)
    remarks = [] if times is None else check_clocks(drafts, times, rows.cases, labels)
    remarks += add_ends(drafts, rows, job)
    job.check()
    job.report("Ordering the events")
    log = _build(drafts, rows)
    paths = [path_of(each.source) for each in drafts]
    return Loaded(
        log,
        tuple(str(path) for path in paths if path is not None),
        tuple(each.options for each in drafts),
        notices_of(drafts, columns, log, bad_rows, remarks),
        bad_rows,
    )


def _labels_of(drafts: Sequence[Draft]) -> pl.Series:
    options = drafts[0].options
    if len(drafts) == len(options.event) == 1 and not options.templates:
        cells = drafts[0].table.frame[options.event[0]]
        if are_small_numbers(cells) and cast(int, cells.max()) < limits.LABELS.most:
            return cells.cast(pl.Int32)  # these are their own codes
    labels = concatenated([each.names("event") for each in drafts])
    check_labels(labels)
    return labels


def time_column(each: Draft) -> TimeColumn:
    with naming(each.name):
        return understand_times(each.with_text_in(each.options.time), each.options)


def _counts_steps(each: Draft) -> bool:
    return each.table.counts_steps and each.options.time == each.table.found.time


def _check_roles(drafts: Sequence[Draft]) -> None:
    timed = [each.name for each in drafts if each.options.time]
    for each in drafts:
        frame, columns = each.table.frame, the_columns(each.table.frame.columns)
        with naming(each.name):
            if frame.width == 1 and not each.given.event and _holds_a_table(frame.to_series()):
                raise InputError(
                    "Each row is a single cell with all its columns inside. Split them, "
                    "as a spreadsheet's Text to Columns does, and save the file again."
                )
            if not each.given.event and _are_side_by_side(each):
                raise InputError(
                    "Several tables with the same headings stand side by side. Put them one below "
                    f"the other, or name the columns of one with {setting('event')}. {columns}"
                )
            if not each.options.event:
                if frame.width == 1 and each.table.found.delimiter:
                    columns += f" If the lines are messages, use {setting('layout', 'log')}."
                raise InputError(
                    "No column looks like the event. A log has a row for each event, and a "
                    f"column that says what happened. Name it with {setting('event')}. {columns}"
                )
            if each.question is not None:
                raise each.question
            if timed and not each.options.time:
                raise InputError(
                    f"No column looks like the time, but {timed[0]} has times. Name it with "
                    f"{setting('time')}, or go by the order of the rows with "
                    f"{setting('no_time', True)}. {columns}"
                )


def _are_side_by_side(each: Draft) -> bool:
    """Whether the headings of both the time and the event come twice, above other cells."""
    frame, used = each.table.frame.head(1000), each.options.time + each.options.event
    stems = {name: re.sub(r" \([0-9]+\)$", "", name) for name in frame.columns}
    twins = {
        a: b for a in used for b in stems if a != b and stems[a] == stems[b] and frame[b].count()
    }
    differ = any(frame[one].to_list() != frame[other].to_list() for one, other in twins.items())
    return differ and len(twins) == len(used) > 1


def _holds_a_table(cells: pl.Series) -> bool:
    """Several headings in its name, or in a first cell above others that have parts too."""
    name, *rows = (re.split("[,;\t|]", str(each)) for each in (cells.name, *cells.head(5)))
    tops = [name, *rows[:1]] if all(len(row) > 1 for row in rows) else [name]
    return any(sum(map(names_a_role, top)) > 1 for top in tops)


def _build(drafts: Sequence[Draft], rows: Rows) -> EventLog:
    numbers, labels, cases = np.arange(len(rows.labels), dtype=np.int32), rows.labels, rows.cases
    ticks, clock = (
        (rows.times.ticks, rows.times.clock) if rows.times else (None, Clock(is_order=True))
    )
    if not rows.is_event.all():
        numbers, labels = numbers[rows.is_event], labels.filter(rows.is_event)
        cases = None if cases is None else cases.filter(rows.is_event)
        ticks = None if ticks is None else ticks[rows.is_event]
    source = Source(tuple(SourceFile(d.name, d.table.frame, d.options.time) for d in drafts))
    log = build_log(
        ticks,
        labels,
        cases,
        rows=numbers,
        clock=clock,
        ties=_ties(drafts),
        source=source,
        ends=rows.ends,
    )
    own_cases = (each.table for each in drafts if each.options.case == each.table.found.case)
    return replace(log, empty_cases=sum(table.empty_cases for table in own_cases))


def _ties(drafts: Sequence[Draft]) -> Ties:
    """A format's own order holds only if all the files have it."""
    of_formats = {each.table.found.ties for each in drafts}
    shared = of_formats.pop() if len(of_formats) == 1 else None
    return drafts[0].options.ties or shared or "simultaneous"
