"""What follows from the ends of events that last."""

from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Floats
from episode_studio.events.log import EventLog
from episode_studio.events.ordering import in_log_order
from episode_studio.events.source import Source
from episode_studio.wording import setting


def active_ticks(log: EventLog) -> Floats:
    """By label, how long it is active in all cases together. Overlaps within a case count once."""
    if log.ends is None:
        return np.zeros(len(log.label_names))
    events = pl.DataFrame(
        {"label": log.labels, "case": log.event_cases(), "start": log.times, "end": log.ends}
    )
    covered_until = pl.col("end").cum_max().shift().over("label", "case")
    added = (pl.col("end") - pl.max_horizontal("start", covered_until)).clip(0)
    lengths = events.select(added).to_series().to_numpy()
    return np.bincount(log.labels, lengths, len(log.label_names)).astype(np.float64)


def with_ends_as_events(log: EventLog) -> EventLog:
    """Adds an event `A (end)` at the end of each A that has a length."""
    if log.ends is None:
        raise InputError(
            f"The events have no ends. Read the log with {setting('end_time')}, "
            f"{setting('duration')} or {setting('state')}."
        )
    lasting = np.flatnonzero(log.ends > log.times)
    end_names = {each: f"{log.label_names[each]} (end)" for each in np.unique(log.labels[lasting])}
    for name in sorted(set(end_names.values()) & set(log.label_names)):
        raise InputError(f"The log has an event type {name!r} already. Rename it first.")
    names = tuple(sorted([*log.label_names, *end_names.values()]))
    number_of = {name: number for number, name in enumerate(names)}
    of_start = np.array([number_of[name] for name in log.label_names], np.int32)
    of_end = np.zeros_like(of_start)
    of_end[list(end_names)] = [number_of[name] for name in end_names.values()]
    cases = log.event_cases()
    # An end shares its row with its start, so the time written there is no longer the event's.
    source = Source(tuple(replace(file, time_columns=()) for file in log.source.files))
    longer = replace(
        log,
        times=np.concatenate([log.times, log.ends[lasting]]),
        labels=np.concatenate([of_start[log.labels], of_end[log.labels[lasting]]]),
        rows=np.concatenate([log.rows, log.rows[lasting]]),
        ends=np.concatenate([log.ends, log.ends[lasting]]),
        label_names=names,
        source=source,
    )
    return in_log_order(longer, np.concatenate([cases, cases[lasting]]))
