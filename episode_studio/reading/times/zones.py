"""Local times: converts them to UTC if their zone is named, and asks if it has to be."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Longs
from episode_studio.events.clock import Clock
from episode_studio.job import Job
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.times.common_clock import TimeColumn, Times, on_one_clock
from episode_studio.reading.times.date_spellings import OFFSET_OF_ZONE
from episode_studio.reading.times.row_order import forwards, runs_of, with_years
from episode_studio.wording import setting

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?[0-9]):?([0-5][0-9])?")
_ZONES = "|".join(filter(OFFSET_OF_ZONE.get, OFFSET_OF_ZONE))
_AFTER_THE_CLOCK = rf":[0-9]{{2}}.*([0-9 ][Zz]|[+-][0-9]|{_ZONES})|T[0-9.]+[Z+-]"
# One for each rule by which many people's clocks go back.
_USUAL_ZONES = (
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "America/New_York", "America/Chicago"),
    *("America/Denver", "America/Los_Angeles", "America/Santiago", "America/Sao_Paulo"),
    *("Australia/Sydney", "Pacific/Auckland", "Asia/Jerusalem", "Africa/Cairo"),
)
_HOUR = 3600
_JITTER = 60  # seconds by which a row may be written late


def times_of(columns: Sequence[TimeColumn], job: Job) -> Times:
    """The times of all the files on one clock, with their years and zones settled."""
    times = on_one_clock(columns, job)
    if times.clock.lacks == "year":
        return with_years(times)
    if all(column.is_local is False for column in columns) or not times.readable.any():
        return times
    _check_that_all_are_local(columns)
    scale = 10**times.clock.decimals
    ticks, readable, end = times.ticks, times.readable, 0
    for column in columns:
        rows = slice(end, end := end + len(column.cells))
        if column.is_local is False:
            continue
        own = Times(ticks[rows], readable[rows], times.clock)
        if column.zone is None:
            _check_that_clocks_stay(own, column)
            continue
        seconds = _seconds(own.ticks, times.clock)
        is_local = _local_rows(column) & readable[rows]
        offsets = _offsets(seconds, is_local, column)
        readable[rows] &= offsets.is_not_null().to_numpy() | ~is_local
        ticks[rows] -= offsets.fill_null(0).to_numpy() * is_local * scale
    if not any(column.zone for column in columns) or not readable.any():
        return times
    first = int(ticks[readable].min())
    return Times(ticks - first, readable, replace(times.clock, origin=times.clock.origin + first))


def in_zone(column: TimeColumn, zone: str) -> TimeColumn:
    if not _OFFSET.fullmatch(zone):
        known = {name.casefold(): name for name in available_timezones()}
        if zone.casefold() not in known:
            raise InputError(
                f"{setting('time_zone')} takes a name such as Europe/Berlin or UTC, or an offset "
                f"such as UTC+2; got {zone[:60]!r}."
            )
        zone = known[zone.casefold()]
    if column.lacks or not column.is_date:
        raise InputError(f"{setting('time_zone')} needs whole dates; these are {column.meaning}.")
    if column.is_local is False:
        return column
    return replace(
        column,
        zone=zone,
        meaning=f"{column.meaning}, from {zone} to UTC".replace(", converted to UTC", ""),
    )


def lack_offsets(cells: pl.Series) -> pl.Series:
    return ~cells.cast(pl.String).str.contains(_AFTER_THE_CLOCK).fill_null(True)


def _local_rows(column: TimeColumn) -> Bools:
    if isinstance(column.is_local, bool):
        return np.full(len(column.cells), column.is_local)
    return column.is_local.head(len(column.cells)).to_numpy()


def _check_that_all_are_local(columns: Sequence[TimeColumn]) -> None:
    open_ones = [each for each in columns if each.is_local is not False and each.zone is None]
    # Dates with no time of day are neither local nor in UTC.
    fixed = [
        each for each in columns if each.zone or (each.is_local is not True and _has_clock(each))
    ]
    if not open_ones or not fixed:
        return
    local = open_ones[0].cells.filter(_local_rows(open_ones[0]))
    example = local.drop_nulls().head(1).cast(pl.String)
    texts = fixed[0].cells.head(1000).cast(pl.String)
    offsets = "UTC" + texts.str.extract(":[0-9]{2}.*([+-][01][0-9]:?[0-5][0-9])").drop_nulls()
    zones = [fixed[0].zone] if fixed[0].zone else list(dict.fromkeys(offsets))[:2]
    raise AmbiguousReading(
        f"Some times have a known offset from UTC, and others, such as {''.join(example)!r}, "
        "have none. In which zone are those? A name such as Europe/Berlin allows for summer time.",
        [
            Candidate(zone, f"taken as {zone}", {"time_zone": zone})
            for zone in dict.fromkeys([*zones, "UTC"])
        ],
    )


def _has_clock(column: TimeColumn) -> bool:
    texts = column.cells.head(100).cast(pl.String)
    return column.meaning.startswith("numbers") or bool(texts.str.contains(":|T[0-9]").any())


def _seconds(ticks: Longs, clock: Clock) -> Longs:
    whole, rest = divmod(clock.origin, 10**clock.decimals)
    seconds: Longs = (ticks + rest) // 10**clock.decimals + whole
    return seconds


def _check_that_clocks_stay(times: Times, column: TimeColumn) -> None:
    """Asks if rows that are otherwise in order step back in an hour that comes twice somewhere."""
    ticks = times.ticks if times.readable.all() else times.ticks[times.readable]
    if (ticks[1:] >= ticks[:-1]).all():
        return
    steps, second = np.diff(ticks), 10**times.clock.decimals
    steps *= forwards(steps)
    backs = np.flatnonzero((steps < -_JITTER * second) & (steps > -_HOUR * second))
    if len(backs) > 1 + len(ticks) // 100:
        return
    # Clocks go back in the hours around midnight, between Thursday and Sunday.
    days, seconds = np.divmod(_seconds(ticks[backs], times.clock) + _HOUR, 24 * _HOUR)
    backs = backs[(seconds < 5 * _HOUR) & (days % 7 < 4)]
    if not len(backs):
        return
    runs = runs_of(column.cases, len(times.ticks))[times.readable]
    is_within = runs[1:] == runs[:-1]
    if 3 * np.count_nonzero(is_within & (steps < 0)) > 3 + np.count_nonzero(is_within):
        return  # the rows are in no order
    for at in backs[is_within[backs]][:1000].tolist():
        since = _seconds(ticks[at : at + 2], times.clock).tolist()
        pair = [datetime(1970, 1, 1) + timedelta(seconds=each) for each in since]
        zones = [zone for zone in _USUAL_ZONES if all(_comes_twice(each, zone) for each in pair)]
        if zones:
            row = np.flatnonzero(times.readable)[at + 1]
            gives = dict.fromkeys(zones, "the clocks go back there")
            gives["UTC"] = "the rows are only out of order"
            raise AmbiguousReading(
                f"Row {row + 1} steps from {pair[0]} to {pair[1]:%X}, in an hour that comes twice "
                "where summer time ends. In which zone are the times?",
                [Candidate(zone, text, {"time_zone": zone}) for zone, text in gives.items()],
            )


def _comes_twice(moment: datetime, zone: str) -> bool:
    first, second = (moment.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
    return first.astimezone(UTC) < second.astimezone(UTC)


def _offsets(seconds: Longs, is_local: Bools, column: TimeColumn) -> pl.Series:
    """Seconds ahead of UTC; null for a time that the clocks skip."""
    zone = str(column.zone)
    if fixed := _OFFSET.fullmatch(zone):
        offset = int(f"{fixed[1]}1") * (int(fixed[2]) * _HOUR + int(fixed[3] or 0) * 60)
        return pl.repeat(offset, len(seconds), dtype=pl.Int64, eager=True)
    local = pl.Series(seconds * is_local)
    moments = (local * 1000).cast(pl.Datetime("ms"))
    try:
        early, late = (
            local
            - moments.dt.replace_time_zone(zone, ambiguous=which, non_existent="null").dt.epoch("s")
            for which in ("earliest", "latest")
        )
    except pl.exceptions.PolarsError:
        raise InputError(f"The time zone {zone} cannot be used. Name another.") from None
    # In the hour that comes twice, the second time begins where the rows step back.
    twice = pl.DataFrame({"time": local, "run": runs_of(column.cases, len(local))}).with_row_index()
    twice = twice.filter(early != late)
    twice = twice[:: forwards(np.diff(seconds))]
    has_gone_back = (pl.col("time").diff() < -_JITTER).fill_null(False).cum_max()
    second = twice.filter(has_gone_back.over("run", pl.col("time") // (24 * _HOUR)))["index"]
    return early.scatter(second, late.gather(second))
