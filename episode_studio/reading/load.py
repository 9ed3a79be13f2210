"""From files or frames to one log."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog
from episode_studio.events.ordering import build_log
from episode_studio.events.source import Source, SourceFile
from episode_studio.job import Job
from episode_studio.reading.options import ReadOptions


@dataclass(frozen=True)
class Loaded:
    log: EventLog
    paths: tuple[str, ...]  # of the files; a frame has none
    options: tuple[ReadOptions, ...]  # one a source, with every guess filled in
    notices: tuple[str, ...]  # guesses and skipped rows, a sentence each


def load(
    sources: Sequence[Any],
    options: ReadOptions | Sequence[ReadOptions] = ReadOptions(),  # noqa: B008
    job: Job | None = None,
) -> Loaded:
    """Read paths, or pandas or polars frames, into one log."""
    given = options if isinstance(options, ReadOptions) else options[0]
    source = sources[0]
    is_path = isinstance(source, str | os.PathLike)
    table = pl.read_csv(source, infer_schema=False) if is_path else source.cast(pl.String)
    time = given.time or tuple(name for name in table.columns if "time" in name.lower())[:1]
    event = given.event or tuple(name for name in table.columns if name not in time)[:1]
    written = table[time[0]]
    if written.cast(pl.Float64, strict=False).has_nulls():
        ticks = written.str.to_datetime().dt.epoch("s").to_numpy()
        clock = Clock(unit="s", is_date=True)
    else:
        decimals = min(9, written.str.extract(r"\.(\d+)").str.len_bytes().max() or 0)
        ticks = written.cast(pl.Decimal(38, decimals)).to_physical().cast(pl.Int64).to_numpy()
        clock = Clock(decimals, unit=given.time_unit or ("s" if time[0].endswith("_s") else None))
    log = build_log(
        ticks - ticks.min(),
        table[event[0]],
        table[given.case[0]] if given.case else None,
        rows=np.arange(table.height, dtype=np.int32),
        clock=replace(clock, origin=int(ticks.min())),
        ties=given.ties,
        source=Source((SourceFile(Path(source).name if is_path else "frame", table, time),)),
    )
    resolved = replace(given, time=time, event=event)
    return Loaded(log, (str(source),) if is_path else (), (resolved,), ())
