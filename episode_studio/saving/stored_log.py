"""A log as the Parquet tables of a project, and back.

Compiled kernels do not check their indexes, so nothing read here is trusted: a log is given out
only if it keeps every promise that `EventLog` makes.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from episode_studio.events.arrays import Longs
from episode_studio.events.clock import SECONDS_IN, Clock
from episode_studio.events.log import EventLog, Ties
from episode_studio.events.source import Source, SourceFile
from episode_studio.saving.checked_json import Mismatch

MOST_ROWS = 200_000_000
_MOST_DECIMALS = 18
_SCHEMAS = {
    "events.parquet": pl.Schema({"time": pl.Int64, "label": pl.Int32, "row": pl.Int32}),
    "labels.parquet": pl.Schema({"name": pl.String}),
    "cases.parquet": pl.Schema({"name": pl.String, "end": pl.Int64}),
}
_ENDS = "ends.parquet"
_ENDS_SCHEMA = pl.Schema({"end": pl.Int64})


@dataclass(frozen=True)
class FileHeader:
    name: str
    time_columns: tuple[str, ...]


@dataclass(frozen=True)
class LogHeader:
    """The part of a log that is not a table."""

    clock: Clock
    ties: Ties
    files: tuple[FileHeader, ...]
    has_ends: bool = False
    empty_cases: int = 0

    @staticmethod
    def of(log: EventLog) -> "LogHeader":
        files = tuple(FileHeader(file.name, file.time_columns) for file in log.source.files)
        return LogHeader(log.clock, log.ties, files, log.ends is not None, log.empty_cases)


def stored_tables(log: EventLog) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table of the log, with its name in the project."""
    contents: list[list[Any]] = [
        [log.times, log.labels, log.rows],
        [log.label_names],
        [log.case_names, log.case_starts[1:]],
    ]
    for (name, schema), columns in zip(_SCHEMAS.items(), contents, strict=True):
        yield name, pl.DataFrame(dict(zip(schema, columns, strict=True)), schema=schema)
    if log.ends is not None:
        yield _ENDS, pl.DataFrame({"end": log.ends}, _ENDS_SCHEMA)
    for index, file in enumerate(log.source.files):
        yield _source_name(index), file.table


def restored_log(header: LogHeader, read: Callable[[str], bytes]) -> EventLog:
    """The log in the tables that `read` gives by name; `Mismatch` if they are not a valid log."""
    events, labels, cases = (_table(name, read(name)) for name in _SCHEMAS)
    files = tuple(
        SourceFile(file.name, _table(_source_name(n), read(_source_name(n))), file.time_columns)
        for n, file in enumerate(header.files)
    )
    for names in (labels["name"], cases["name"]):
        _require((names.slice(1) > names.head(-1)).all(), "names are repeated or out of order")
    # Kernels are compiled for writable arrays, and would be compiled again for others.
    times, codes, rows = (column.to_numpy(writable=True) for column in events)
    log = EventLog(
        times=times,
        labels=codes,
        rows=rows,
        case_starts=np.concatenate([[0], cases["end"].to_numpy()]),
        label_names=tuple(labels["name"]),
        case_names=cases["name"],
        clock=header.clock,
        ties=header.ties,
        source=Source(files),
        ends=_table(_ENDS, read(_ENDS))["end"].to_numpy(writable=True) if header.has_ends else None,
        empty_cases=header.empty_cases,
    )
    _check_source(log.source)
    _check_indexes(log)
    _check_order(log)
    _check_clock(log)
    return log


def _source_name(index: int) -> str:
    return f"sources/{index + 1}.parquet"


def _table(name: str, content: bytes) -> pl.DataFrame:
    stored = pl.scan_parquet(io.BytesIO(content))
    # The footer alone says how long the table is, before any memory is spent on it.
    height = stored.select(pl.len()).collect().item()
    _require(height <= MOST_ROWS, f"{name} has more than {MOST_ROWS:,} rows")
    table = stored.collect()
    if schema := {**_SCHEMAS, _ENDS: _ENDS_SCHEMA}.get(name):
        _require(table.schema == schema, f"{name} has the wrong columns")
        _require(not any(column.has_nulls() for column in table), f"{name} has empty cells")
    return table


def _check_source(source: Source) -> None:
    for file in source.files:
        columns = file.table.columns
        is_flat = not any(kind.is_nested() for kind in file.table.dtypes)
        _require(bool(columns) and is_flat, "a source table has the wrong columns")
        _require(set(file.time_columns) <= set(columns), "a time column is missing")


def _check_indexes(log: EventLog) -> None:
    _require(len(log) > 0, "there are no events")
    row_count = sum(file.table.height for file in log.source.files)
    _require(log.rows.min() >= 0 and log.rows.max() < row_count, "an event has no source row")
    _require(
        log.labels.min() >= 0 and log.labels.max() < len(log.label_names), "an event has no label"
    )
    _require(bool(log.label_counts.all()), "a label has no events")
    _require(0 <= log.empty_cases <= MOST_ROWS, "the number of empty cases is not valid")
    starts = log.case_starts
    _require(
        starts[-1] == len(log) and bool((starts[1:] > starts[:-1]).all()),
        "the cases do not add up to the events",
    )


def _check_order(log: EventLog) -> None:
    times: Longs = log.times
    tie_break = log.labels if log.ties == "simultaneous" else log.rows
    in_order = times[1:] > times[:-1]
    in_order |= (times[1:] == times[:-1]) & (tie_break[1:] >= tie_break[:-1])
    in_order[log.case_starts[1:-1] - 1] = True
    _require(log.time_range[0] >= 0 and bool(in_order.all()), "the events are out of order")
    if log.ends is not None:
        _require(len(log.ends) == len(log) and (log.ends >= times).all(), "an end is not valid")


def _check_clock(log: EventLog) -> None:
    clock = log.clock
    _require(
        abs(clock.decimals) <= _MOST_DECIMALS
        and abs(clock.origin) < 2**126
        and (clock.unit in SECONDS_IN or (clock.unit is None and not clock.is_date)),
        "the clock is not valid",
    )
    clock.time_texts(np.array(log.time_range))  # fails for times beyond the calendar


def _require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise Mismatch(fault)
