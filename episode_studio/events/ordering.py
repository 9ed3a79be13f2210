"""Builds a log from columns in any order."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog, Ties
from episode_studio.events.source import Source


def build_log(
    times: Longs,
    labels: pl.Series,
    cases: pl.Series | None,
    *,
    rows: Ints,
    clock: Clock,
    ties: Ties,
    source: Source,
) -> EventLog:
    """Number the names and sort the events. `times` are ticks of `clock`, none negative."""
    label_names, label_codes = _numbered(labels)
    if cases is None:
        case_names, case_codes = pl.Series([""]), np.zeros(len(times), np.int32)
    else:
        case_names, case_codes = _numbered(cases)
    keys = pl.DataFrame({"case": case_codes, "time": times, "label": label_codes, "row": rows})
    tie_breaks = ["label", "row"] if ties == "simultaneous" else ["row"]
    order = keys.select(pl.arg_sort_by("case", "time", *tie_breaks)).to_series().to_numpy()
    return EventLog(
        times=times[order],
        labels=label_codes[order],
        rows=rows[order],
        case_starts=np.concatenate([[0], np.cumsum(np.bincount(case_codes))]),
        label_names=tuple(label_names),
        case_names=case_names,
        clock=clock,
        ties=ties,
        source=source,
    )


def _numbered(texts: pl.Series) -> tuple[pl.Series, Ints]:
    names = texts.unique().cast(pl.String).sort()
    return names, texts.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32)


def in_order(keys: Sequence[Ints | Longs]) -> Longs:
    """The positions that sort by the keys, first key first; equal rows keep their order."""
    return np.lexsort(keys[::-1])
