"""A part of a large log that is enough to suggest settings from."""

from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.events.log import EventLog

_BLOCKS = 20


def sample_of(log: EventLog, size: int) -> EventLog:
    """About so many events in evenly spread blocks, each cut off from the others as a case is.

    Labels keep their numbers, as in `EventLog.subset`.
    """
    if len(log) <= size:
        return log
    block = size // _BLOCKS
    firsts = np.linspace(0, len(log) - block, _BLOCKS).astype(np.int64)
    events = (firsts[:, None] + np.arange(block)).ravel()
    opens_case = np.diff(log.cases_of(events), prepend=-1) > 0
    opens_case[::block] = True
    starts = np.flatnonzero(opens_case)
    return replace(
        log,
        times=log.times[events],
        labels=log.labels[events],
        rows=log.rows[events],
        case_starts=np.append(starts, len(events)),
        case_names=pl.Series(starts).cast(pl.String),
        ends=None,
        empty_cases=0,
    )
