"""When each row's event ends, from its own cells or from the row that it is paired with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Longs
from episode_studio.job import Job
from episode_studio.reading.cases import codes_of, concatenated
from episode_studio.reading.drafts import Draft, with_rows
from episode_studio.reading.lengths import fine_enough, lengths_of, readings_of_ends
from episode_studio.reading.pairing import pair_rows
from episode_studio.reading.problems import naming
from episode_studio.reading.times.common_clock import Times
from episode_studio.wording import counted, setting


@dataclass
class Rows:
    """What every row of all the files says, whether or not it becomes an event."""

    labels: pl.Series
    cases: pl.Series | None
    times: Times | None
    is_event: Bools
    ends: Longs | None = None


def add_ends(drafts: Sequence[Draft], rows: Rows, job: Job) -> list[str]:
    """Returns what there is to say about them."""
    return _add_written_ends(drafts, rows, job) + _add_paired_ends(drafts, rows)


def _add_written_ends(drafts: Sequence[Draft], rows: Rows, job: Job) -> list[str]:
    readings = {}
    for each in drafts:
        if columns := each.options.end_time or each.options.duration:
            with naming(each.name):
                readings[each] = readings_of_ends(each.with_text_in(columns), each.options, job)
    if not readings or rows.times is None:
        return []
    rows.times = starts = fine_enough(rows.times, [own[0].clock for own in readings.values()])
    rows.ends, notices = starts.ticks.copy(), []
    for each, own in with_rows(drafts):
        if each in readings:
            own_starts = Times(starts.ticks[own], starts.readable[own], starts.clock)
            with naming(each.name):
                lengths = lengths_of(each.options, own_starts, readings[each])
            rows.ends[own] += np.maximum(lengths, 0)
            if lacking := int(np.count_nonzero((lengths < 0) & rows.is_event[own])):
                notices.append(
                    f"{each.name}: {counted(lacking, 'row')} got no length, as the end is missing, "
                    "unreadable or before the start."
                )
    return notices


def _add_paired_ends(drafts: Sequence[Draft], rows: Rows) -> list[str]:
    if not any(each.options.state for each in drafts):
        return []
    count = len(rows.is_event)
    ticks = np.arange(count) if rows.times is None else rows.times.ticks
    good = slice(None) if rows.is_event.all() else np.flatnonzero(rows.is_event)
    pairs = pair_rows(
        concatenated([each.names("state") for each in drafts])[good],
        codes_of(rows.labels, count)[good],
        codes_of(rows.cases, count)[good],
        ticks[good],
    )
    rows.is_event[good] = pairs.is_event
    if rows.times is not None:
        rows.ends = ticks.copy() if rows.ends is None else rows.ends
        starts, ends = (np.arange(count)[good].take(each) for each in (pairs.starts, pairs.ends))
        rows.ends[starts] = ticks.take(ends)
    return [f"{pairs.notice} {setting('no_state', True)} counts every row."]
