"""Two logs as one, the second's cases after the first's."""

from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.clock import LONGEST_GAP
from episode_studio.events.log import EventLog
from episode_studio.events.source import Source


def joined(first: EventLog, second: EventLog) -> EventLog:
    """Of logs that share their clock, labels and source. A case's name may then stand twice."""
    return replace(
        first,
        times=np.append(first.times, second.times),
        labels=np.append(first.labels, second.labels),
        rows=np.append(first.rows, second.rows),
        case_starts=np.append(first.case_starts, second.case_starts[1:] + len(first)),
        case_names=pl.concat([first.case_names, second.case_names]),
        ends=None,
    )


def made_alike(first: EventLog, second: EventLog) -> tuple[EventLog, EventLog]:
    """Both logs on one clock, with one list of labels and one source."""
    ours, theirs = first.clock, second.clock
    if (ours.unit, ours.is_date, ours.is_order) != (theirs.unit, theirs.is_date, theirs.is_order):
        raise InputError(
            "The two logs have different kinds of time, such as dates and plain numbers, so their "
            "rates cannot be compared."
        )
    decimals = max(ours.decimals, theirs.decimals)
    origin = min(each.origin * 10 ** (decimals - each.decimals) for each in (ours, theirs))
    clock = replace(ours, decimals=decimals, origin=origin)
    names = tuple(sorted({*first.label_names, *second.label_names}))
    numbers = {name: number for number, name in enumerate(names)}
    source = Source(first.source.files + second.source.files)

    def moved(log: EventLog, rows_before: int) -> EventLog:
        scale = 10 ** (decimals - log.clock.decimals)
        shift = log.clock.origin * scale - origin
        if max(log.time_range[1], 1) * scale + shift > LONGEST_GAP:
            raise InputError("The two logs lie too far apart for times with so many decimals.")
        return replace(
            log,
            times=log.times * scale + shift,
            labels=np.array([numbers[name] for name in log.label_names], np.int32)[log.labels],
            rows=log.rows + rows_before,
            label_names=names,
            clock=clock,
            source=source,
        )

    return moved(first, 0), moved(second, sum(file.table.height for file in first.source.files))
