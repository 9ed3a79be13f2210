"""Finds recordings whose clocks each start anew, so that they are not laid over each other."""

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.reading.times.common_clock import Times

_FEWEST_ROWS = 5  # of a recording; fewer are more likely rows out of order


def restarts(ticks: Longs) -> Bools:
    """The rows at which the time goes back by more than half of the way to the earliest."""
    falls = np.zeros(len(ticks), np.bool_)
    rows = np.flatnonzero(ticks[1:] < ticks[:-1]) + 1
    if len(rows):
        earliest = ticks.min()
        falls[rows] = ticks[rows] - earliest < (ticks[rows - 1] - earliest) / 2
    return falls


def is_relative(times: Times) -> bool:
    """Dates cannot start anew: rows that go back are of another source on the same clock."""
    return not times.clock.is_date or times.clock.lacks == "date"


def recordings(times: Times) -> Ints | None:
    """Each row's recording, or -1; None unless the rows are in order but for a few restarts."""
    ticks = times.ticks
    if not is_relative(times) or not (fall_count := np.count_nonzero(ticks[1:] < ticks[:-1])):
        return None
    if np.count_nonzero(ticks[1:] > ticks[:-1]) < (_FEWEST_ROWS - 1) * (fall_count + 1):
        return None
    rows = None if times.readable.all() else np.flatnonzero(times.readable)
    known = ticks if rows is None else ticks[rows]
    starts = np.flatnonzero(restarts(known))
    # After a single row that is out of place, the time goes on from where it was.
    starts = starts[known[np.minimum(starts + 2, len(known) - 1)] < known[starts - 1]]
    if not len(starts) or not overlap(known, np.append(0, starts)):
        return None
    sizes = np.diff(starts if rows is None else rows[starts], prepend=0, append=len(ticks))
    numbers = np.arange(len(sizes), dtype=np.int32)
    return np.repeat(np.where(sizes >= _FEWEST_ROWS, numbers, -1), sizes)


def overlap(ticks: Longs, starts: Longs) -> bool:
    """Whether any two of the parts that begin at `starts` share a stretch of time."""
    firsts, lasts = np.minimum.reduceat(ticks, starts), np.maximum.reduceat(ticks, starts)
    order = np.argsort(firsts)
    return bool((firsts[order][1:] < lasts[order][:-1]).any())


def are_overlaid(parts: Ints, cases: Longs | Ints, labels: Longs | pl.Series, ticks: Longs) -> bool:
    """Whether some case has the same label in two recordings.

    Not if the labels are listed in turn, perhaps again for each stretch of time, as simulators do.
    """
    is_new = np.ones(len(parts), np.bool_)
    is_new[1:] = (parts[1:] != parts[:-1]) | (cases[1:] != cases[:-1])
    visits = pl.DataFrame({"part": parts[is_new], "case": cases[is_new]}).unique()
    if not visits["case"].is_duplicated().any():
        return False
    rows = pl.DataFrame({"part": parts, "case": cases, "label": labels})
    is_in_turn = pl.col("label").rle_id().max() < pl.len() / 3
    goes_on = (pl.col("tick").diff().over("case", "label") >= 0).all()
    if rows.select(is_in_turn).item() and rows.with_columns(tick=ticks).select(goes_on).item():
        return False
    rows = rows.unique()
    mixed = rows.filter(pl.col("part") >= 0, pl.col("label").n_unique().over("part") > 1)
    return mixed.drop("part").is_duplicated().any()
