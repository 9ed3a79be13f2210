"""Occurrences as a table: a row for each event, with the place where it came from."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.saving.listing import Listing

_EVENTS_A_PIECE = 200_000


def occurrence_table(log: EventLog, found: list[Ints], titles: pl.Series) -> pl.DataFrame:
    """The occurrences of several patterns, each an array [occurrence, step] of events."""
    sizes = np.array([each.size for each in found], np.int64)
    widths = np.array([each.shape[1] for each in found], np.int64)
    owners = np.repeat(np.arange(len(found)), sizes)
    within = np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
    occurrences, steps = np.divmod(within, widths[owners])
    events = np.concatenate([np.empty(0, np.int32), *(each.ravel() for each in found)])
    places = {"pattern": titles.gather(owners), "occurrence": occurrences + 1, "step": steps + 1}
    return pl.DataFrame(places).hstack(log.describe(events))


def occurrence_pieces(listing: Listing) -> Iterator[pl.DataFrame]:
    """The occurrences of every row of a listing, in at least one piece."""
    log, job = listing.result.log, listing.job
    found: list[Ints] = []
    first = events = 0
    for row in range(len(listing)):
        job.check()
        job.report("Writing occurrences", row / len(listing))
        if events >= _EVENTS_A_PIECE:
            yield occurrence_table(log, found, listing.titles(slice(first, row)))
            found, first, events = [], row, 0
        found.append(find_occurrences(listing.result, listing.rows.pattern(row), job))
        events += found[-1].size
    yield occurrence_table(log, found, listing.titles(slice(first, None)))
