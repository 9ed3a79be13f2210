"""From files or frames to one log."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog
from episode_studio.events.ordering import build_log
from episode_studio.events.source import Source, SourceFile, coded_text
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.bad_rows import find_bad_rows
from episode_studio.reading.drafts import Draft, draft, first_rows, with_all_rows
from episode_studio.reading.formats.recognising import path_of
from episode_studio.reading.formats.table import check_labels
from episode_studio.reading.notices import notices_of
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import BadRows, BadRowsError, naming
from episode_studio.reading.roles.clues import names_a_role
from episode_studio.reading.roles.columns import listed
from episode_studio.reading.times.common_clock import TimeColumn, Times
from episode_studio.reading.times.interpreting import understand_times
from episode_studio.reading.times.zones import times_of

_GUESS_ALL = ReadOptions()


@dataclass(frozen=True)
class Loaded:
    log: EventLog
    paths: tuple[str, ...]  # of the files; a frame has none
    options: tuple[ReadOptions, ...]  # one a source, with the columns of every role filled in
    notices: tuple[str, ...]  # guesses and skipped rows, a sentence each
    skipped: BadRows | None = None


def load(
    sources: Sequence[Any],
    options: ReadOptions | Sequence[ReadOptions] = _GUESS_ALL,
    job: Job | None = None,
) -> Loaded:
    """Read paths, or pandas or polars frames, into one log."""
    job = job or Job()
    if not sources:
        raise InputError("There is no file to read.")
    is_shared = isinstance(options, ReadOptions)
    each = [options] * len(sources) if isinstance(options, ReadOptions) else options
    pairs = list(zip(sources, each, strict=True))
    tables = [first_rows(source, given, job) for source, given in pairs]
    drafts = [
        draft(source, table, given, tables if is_shared else ())
        for (source, given), table in zip(pairs, tables, strict=True)
    ]
    return load_drafts(drafts, job)


def load_drafts(drafts: Sequence[Draft], job: Job) -> Loaded:
    _check_roles(drafts)
    drafts = _agreeing_on_cases([with_all_rows(each, job) for each in drafts])
    limits.EVENTS.check(sum(each.table.frame.height for each in drafts))
    columns = [time_column(each) for each in drafts if each.options.time]
    times = times_of(columns, job) if columns else None
    labels = _concatenated([each.names("event") for each in drafts])
    check_labels(labels)
    is_good, bad_rows = find_bad_rows(drafts, labels, times)
    if bad_rows is not None:
        is_agreed = all(each.options.skip_bad_rows for each in drafts)
        if not is_agreed or bad_rows.count == bad_rows.total:
            raise BadRowsError(bad_rows)
    job.check()
    job.report("Ordering the events")
    log = _build(drafts, times, labels, is_good if bad_rows else None)
    paths = [path_of(each.source) for each in drafts]
    return Loaded(
        log,
        tuple(str(path) for path in paths if path is not None),
        tuple(each.options for each in drafts),
        notices_of(drafts, columns, log, bad_rows),
        bad_rows,
    )


def time_column(each: Draft) -> TimeColumn:
    with naming(each.name):
        return understand_times(each.table.frame, each.options)


def _check_roles(drafts: Sequence[Draft]) -> None:
    timed = [each.name for each in drafts if each.options.time]
    for each in drafts:
        columns = listed(each.table.frame.columns)
        with naming(each.name):
            if each.table.frame.width == 1 and not each.given.event:
                headings = re.split("[,;\t|]", each.table.frame.columns[0])
                if sum(map(names_a_role, headings)) > 1:
                    raise InputError(
                        "Each row is a single cell with all its columns inside. Split them, "
                        "as a spreadsheet's Text to Columns does, and save the file again."
                    )
            if not each.options.event:
                raise InputError(
                    "No column looks like the event. A log has a row for each event, and a "
                    f"column that says what happened. Name it with --event. {columns}"
                )
            if timed and not each.options.time:
                raise InputError(
                    f"No column looks like the time, but {timed[0]} has times. Name the column "
                    f"with --time, or go by the order of the rows with --no-time. {columns}"
                )


def _agreeing_on_cases(drafts: list[Draft]) -> list[Draft]:
    """A case that is only a guess is given up if another file has none."""
    lacking = [each.name for each in drafts if not each.options.case]
    if not lacking:
        return drafts
    for each in drafts:
        if each.options.case and "case" not in each.guessed_roles:
            raise InputError(
                f"{each.name} has cases, but {lacking[0]} has none. "
                "Name its column with --case, or do without cases with --no-case."
            )
    return [replace(each, options=replace(each.options, case=(), no_case=True)) for each in drafts]


def _concatenated(names: Sequence[pl.Series]) -> pl.Series:
    if len(names) == 1:
        return names[0]
    shared = coded_text()
    return pl.concat([each.cast(pl.String).cast(shared) for each in names])


def _cases(drafts: Sequence[Draft]) -> pl.Series | None:
    if not drafts[0].options.case:
        return None
    # The first sequence of one file is not the first sequence of another.
    cases = _concatenated(
        [
            f"{number}:" + each.names("case").cast(pl.String)
            if each.table.counts_cases and len(drafts) > 1
            else each.names("case")
            for number, each in enumerate(drafts, 1)
        ]
    )
    return cases.fill_null("") if cases.has_nulls() else cases


def _build(
    drafts: Sequence[Draft], times: Times | None, labels: pl.Series, is_good: Bools | None
) -> EventLog:
    rows = np.arange(len(labels), dtype=np.int32)
    cases = _cases(drafts)
    ticks, clock = (times.ticks, times.clock) if times else (None, Clock(is_order=True))
    if all(
        each.table.counts_steps and each.options.time == each.table.found.time for each in drafts
    ):
        clock = replace(clock, is_order=True)
    if is_good is not None:
        rows, labels = rows[is_good], labels.filter(is_good)
        cases = None if cases is None else cases.filter(is_good)
        ticks = None if ticks is None else ticks[is_good]
    # A file's name may hold bytes that are no text, which no table or page could take.
    files = (
        SourceFile(each.name.encode(errors="replace").decode(), each.table.frame, each.options.time)
        for each in drafts
    )
    own = {each.options.ties or each.table.found.ties for each in drafts}
    ties = drafts[0].options.ties or (own.pop() if len(own) == 1 else None) or "simultaneous"
    return build_log(
        ticks, labels, cases, rows=rows, clock=clock, ties=ties, source=Source(tuple(files))
    )
