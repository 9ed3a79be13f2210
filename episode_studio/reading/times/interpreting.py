"""Decides what a file's time columns mean, and asks where the file cannot tell."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.clock import SECONDS_IN, Clock, Lacking, unit_called
from episode_studio.reading.formats.table import all_match, tidy_text
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles.words import words_of
from episode_studio.reading.times import dates, numbers, times_of_day, zones
from episode_studio.reading.times.common_clock import DECIMALS_OF_SECOND, Parser, TimeColumn
from episode_studio.reading.times.date_spellings import (
    COMPACT_DAY,
    COMPACT_YEAR,
    ORDERS,
    STAND_IN_YEAR,
)
from episode_studio.reading.times.time_parts import joined_times, part_called
from episode_studio.wording import setting

# What `time_format` may be, apart from a pattern.
TIME_FORMATS = {
    "day-first": "Dates, day first",
    "month-first": "Dates, month first",
    "year-first": "Dates, year first",
    "number": "Numbers with a decimal point",
    "decimal-comma": "Numbers with a decimal comma",
    "epoch": "Numbers counted from 1970",
    "excel": "Spreadsheet day numbers",
    "one-day": "Times of one day",
    "running-days": "Times of day that pass midnight",
}
_NUMBER_STYLES: dict[str, Parser] = {
    "number": numbers.parse_number,
    "decimal-comma": numbers.parse_decimal_comma,
}
_PLAIN_EPOCH_SECONDS = (9e8, 4.1e9)  # 1998 to 2099
_SAMPLE_ROWS = 1000


def understand_times(frame: pl.DataFrame, options: ReadOptions) -> TimeColumn:
    """`options.time` holds names of the frame's columns."""
    cases = frame[list(options.case)] if options.case else None
    column = _time_column(joined_times([frame[name] for name in options.time]), options, cases)
    column = replace(column, cases=cases)
    if column.lacks or re.search(r"(?i)(?<![a-z])(utc|gmt)(?![a-z])", options.time[0]):
        column = replace(column, is_local=False)
    return column if options.time_zone is None else zones.in_zone(column, options.time_zone)


def _time_column(cells: pl.Series, options: ReadOptions, cases: pl.DataFrame | None) -> TimeColumn:
    name, wanted = options.time[0], options.time_format
    if isinstance(cells.dtype, pl.Datetime | pl.Date):
        is_local = isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone is None
        return TimeColumn(cells, dates.parse_typed, "dates", is_local=is_local)
    if cells.dtype == pl.Time:
        return TimeColumn(cells, dates.parse_typed, "times of day", lacks="date")
    if wanted is not None and wanted not in TIME_FORMATS:
        return _by_pattern(cells, options, wanted)
    sample = _sample(cells)
    if cells.dtype == pl.String and (suffix := _unit_after_numbers(sample)):
        cells = tidy_text(cells).str.strip_suffix(suffix).str.strip_chars_end()
        return _numbers(cells, _sample(cells), replace(options, time_unit=suffix))
    kind = wanted or _kind(sample, name, options.time_unit)
    if kind == "excel":
        return TimeColumn(cells, numbers.parse_excel_days, "spreadsheet day numbers")
    if kind in ("one-day", "running-days"):
        heading = "mm:ss" if part_called(name) == "minute" and options.time[1:] else name
        return times_of_day.time_column(cells, heading, wanted, cases)
    if kind in ORDERS:
        return _dates(cells, sample, wanted)
    return _numbers(cells, sample, options)


def _sample(cells: pl.Series) -> pl.Series:
    """Runs of cells from all over the column, as text."""
    if len(cells) > _SAMPLE_ROWS:
        starts = np.linspace(0, len(cells) - 20, _SAMPLE_ROWS // 20, dtype=int)
        cells = cells[np.add.outer(starts, np.arange(20)).ravel()]
    return tidy_text(cells).drop_nulls()


def _unit_after_numbers(sample: pl.Series) -> str | None:
    """The `ms` of `15 ms`, if most cells end alike."""
    suffixes = sample.str.extract(r"^[-+0-9.,]+ ?([a-zµμ]+)$").fill_null("")
    usual = suffixes.mode().min()
    return usual if isinstance(usual, str) and unit_called(usual) else None


def _kind(sample: pl.Series, name: str, unit: str | None) -> str:
    """The first of the formats that suit the sample best."""
    as_numbers, without_colons = 0, sample.filter(~sample.str.contains(":", literal=True))
    for parse in _NUMBER_STYLES.values():
        if as_numbers < len(without_colons):
            as_numbers = max(as_numbers, parse(without_colons, 0)[0].count())
    if 2 * as_numbers <= len(sample):
        if times_of_day.are_most(sample):
            return "one-day"
        is_number = as_numbers and not any(dates.spellings_in(sample, ORDERS[0]))
        return "number" if is_number else ORDERS[0]
    is_short = (sample.str.len_bytes() < 3).all()
    if is_short or unit is not None or _unit_in(name) not in (None, "d"):
        return "number"
    says_date = bool({"date", "datetime"} & set(words_of(name)))
    day = (f"({COMPACT_YEAR}|[0-9]{{2}})" if says_date else COMPACT_YEAR) + COMPACT_DAY
    clock = r"([0-2][0-9][0-5][0-9]([0-5][0-9](\.?[0-9]{3}|\.[0-9]+)?)?)?"
    is_compact = sample.str.contains(f"^{day}{clock}$") & (sample.str.len_bytes() != 10)
    if is_compact.sum() >= 0.95 * as_numbers:
        return "year-first"
    if times_of_day.are_compact(sample) and not says_date:
        return "one-day"
    return "excel" if _are_day_numbers(sample, says_date) else "number"


def _are_day_numbers(sample: pl.Series, says_date: bool) -> bool:
    """A spreadsheet's dates betray themselves by long fractions that come to whole seconds."""
    if sample.is_empty() or not all_match(sample, "^[2-6][0-9]{4}([.,][0-9]+)?$"):
        return False
    off_second = (numbers.parse_excel_days(sample, 3)[0].cast(pl.Int64) + 2) % 1000 > 4
    return says_date or (sample.str.contains("[0-9]{8}$").any() and not off_second.any())


def _by_pattern(cells: pl.Series, options: ReadOptions, pattern: str) -> TimeColumn:
    if pattern == "%s":
        return _numbers(cells, _sample(cells), replace(options, time_format="epoch"))
    if "%" not in pattern:
        raise InputError(
            f"{setting('time_format')} takes a pattern such as '%d/%m/%Y %H:%M:%S', or one of "
            f"{', '.join(TIME_FORMATS)}; got {pattern[:60]!r}."
        )
    spelling = dates.typed_spelling(pattern)
    parse = partial(dates.parse_spelled, spelling=spelling)
    lacks: Lacking = "year" if spelling.lacks_year else None
    if not re.search(dates.DATE_CODES, pattern):
        lacks = "date"
    is_local = "%#z" not in spelling.pattern
    return TimeColumn(cells, parse, f"dates as {pattern}", lacks=lacks, is_local=is_local)


def _dates(cells: pl.Series, sample: pl.Series, order: str | None) -> TimeColumn:
    spellings = list(dates.spellings_in(sample, ORDERS[0]))
    lacks_year = bool(spellings) and spellings[0].lacks_year
    parsers: dict[str, Parser] = {
        each: partial(dates.parse_dates, order=each, lacks_year=lacks_year) for each in ORDERS
    }
    open_ones = [each.pattern for each in spellings if re.search(r"%d\W+%m", each.pattern)]
    if order is None and open_ones:
        readings = _best_readings(parsers, cells, sample)
        _drop_unusual_orders(readings, open_ones[0])
        order = _only_one(readings, "dates", _day_text)
    meaning = "dates" + (f", {order.replace('-', ' ')}" if order and open_ones else "")
    with_offset = {"%#z" in each.pattern for each in spellings if ":" in each.pattern}
    meaning += ", converted to UTC" * (True in with_offset) + ", with no year" * lacks_year
    return TimeColumn(
        cells,
        parsers[order or ORDERS[0]],
        meaning,
        lacks="year" if lacks_year else None,
        is_local=zones.lack_offsets(cells) if len(with_offset) > 1 else with_offset == {False},
    )


def _drop_unusual_orders(readings: pl.DataFrame, pattern: str) -> None:
    if "day-first" in readings and "%d." in pattern:  # nobody writes 12.31.2026
        unusual = {"month-first", "year-first"}
    else:  # 25/12/24 and 26/12/24 are hardly a year apart
        moments = readings.drop("text")
        spans = moments.select(pl.all().max() - pl.all().min()).row(0, named=True)
        is_wider = (spans.get("year-first") or 0) > min(span or 0 for span in spans.values())
        unusual = {"year-first"} if is_wider else set()
    for order in unusual & set(readings.columns):
        readings.drop_in_place(order)


def _best_readings(parsers: dict[str, Parser], cells: pl.Series, sample: pl.Series) -> pl.DataFrame:
    """Cells (`text`), and their times to 6 decimals by each parser that reads the most of them."""

    def read(texts: pl.Series, names: Sequence[str]) -> pl.DataFrame:
        columns = {}
        for name in names:
            times, decimals = parsers[name](texts, 6)
            columns[name] = pl.lit(times).cast(pl.Int128) * 10 ** (6 - decimals)
        parsed = pl.select(**columns)
        most = max(times.count() for times in parsed)
        return pl.DataFrame([texts.alias("text"), *(t for t in parsed if t.count() == most)])

    readings = read(sample, list(parsers))
    if readings.width > 2 and len(cells) > _SAMPLE_ROWS:  # a single row anywhere may settle it
        return read(tidy_text(cells.unique(maintain_order=True)), readings.columns[1:])
    return readings


def _only_one(readings: pl.DataFrame, what: str, show: Callable[[int], str]) -> str:
    first, *others = readings.columns[1:]
    differing = readings.filter(
        pl.any_horizontal(False, *(pl.col(first).ne_missing(pl.col(other)) for other in others))
    )
    if differing.is_empty():
        return first
    example = differing.row(0, named=True)
    text = example.pop("text")
    raise AmbiguousReading(
        f"The {what} are ambiguous: nothing in the file tells how to read {text!r}.",
        [
            Candidate(
                TIME_FORMATS[name],
                "unreadable" if time is None else show(time),
                {"time_format": name},
            )
            for name, time in example.items()
        ],
    )


def _day_text(microseconds: int) -> str:
    day = date(1970, 1, 1) + timedelta(microseconds=microseconds)
    return f"{day.day} {day:%B %Y}".removesuffix(f" {STAND_IN_YEAR}")


def _number_text(millionths: int) -> str:
    return Clock(6, origin=millionths).time_text(0)


def _numbers(cells: pl.Series, sample: pl.Series, options: ReadOptions) -> TimeColumn:
    style = options.time_format if options.time_format in _NUMBER_STYLES else "number"
    is_open = options.time_format != style and cells.dtype == pl.String
    if is_open and _may_have_decimal_comma(sample):
        style = _only_one(_best_readings(_NUMBER_STYLES, cells, sample), "numbers", _number_text)
    parse = _NUMBER_STYLES[style]
    unit = _unit_in(options.time[0])
    if options.time_unit is not None:
        unit = unit_called(options.time_unit)
        if unit is None:
            raise InputError(
                f"{setting('time_unit')} takes one of {', '.join(SECONDS_IN)}; "
                f"got {options.time_unit[:60]!r}."
            )
    # A few zeros that stand for "unknown" do not hide an epoch, but a count from zero is none.
    values = parse(sample, 0)[0].cast(pl.Float64)
    early, middle = values.quantile(0.1) or 0, values.quantile(0.5) or 0
    low, high = _PLAIN_EPOCH_SECONDS
    epoch_units = [
        each
        for each in DECIMALS_OF_SECOND
        if low <= middle * SECONDS_IN[each] <= high and 2 * early > middle
    ]
    is_date = options.time_format == "epoch"
    if options.time_format != "number" and epoch_units and unit in (None, epoch_units[0]):
        unit, is_date = epoch_units[0], True
    unit = unit or ("s" if is_date else None)
    meaning = "numbers" + (" with a decimal comma" if style == "decimal-comma" else "")
    meaning += f" in {unit}" if unit else " of no known unit"
    if is_date:
        is_rounded = all_match(sample, r"^[0-9][.,][0-9]{1,5}E\+[0-9]+$")
        meaning += " since 1970" + ", of which a spreadsheet kept only six digits" * is_rounded
    return TimeColumn(cells, parse, meaning, unit, is_date)


def _may_have_decimal_comma(sample: pl.Series) -> bool:
    # Beside 999, the zeros of 12.500 suggest that its point lies between thousands.
    is_grouped = all_match(sample, r"^[1-9][0-9]{0,2}(\.[0-9]{3})?$") and all(
        sample.str.contains(pattern).any() for pattern in (r"\...0$", "^[0-9]+$")
    )
    return is_grouped or sample.str.contains(r",|\..*\.").any()


def _unit_in(column_name: str) -> str | None:
    """The unit that a heading such as `time_s` or `Time (ms)` ends with."""
    *before, last = words_of(column_name) or ("",)
    # `time_m` or a lone `d` could be anything.
    return unit_called(last) if before or len(last) > 1 else None
