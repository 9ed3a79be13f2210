"""The day in a log kept by hand, which is written only when it changes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise, takewhile

import polars as pl

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.formats.delimited import lines_of
from episode_studio.reading.formats.table import Table, tidy_text
from episode_studio.reading.formats.text_file import Text, lines_in
from episode_studio.reading.roles.clues import Heading, look_of
from episode_studio.reading.times.date_spellings import MONTH_CALLED
from episode_studio.reading.times.time_parts import MIDNIGHT
from episode_studio.wording import counted, setting

# These patterns must mean the same to Python and to polars.
_MONTH, _NUMBER = rf"(?i:{'|'.join(MONTH_CALLED)})\.?", r"[0-9]{1,2}(?:\.|st|nd|rd|th)?"
_DAY = (
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:[0-9]{2}){1,2}"
    rf"|(?:{_NUMBER} {_MONTH}|{_MONTH} +{_NUMBER}),? [0-9]{{4}}"
)
_CLOCK_FIRST = r"""^([-*•|"\[( \t]*)(([0-9]{1,2}):[0-9]{2})"""
_DITTO_MARKS = ['"', "''", "〃", "″", "„"]
_FIRST_ROWS = 100


def day_heading(head: str) -> str | None:
    """The pattern of the lines that give a new day, if most others start with a time of day."""
    first = lines_of(head, _FIRST_ROWS)
    is_timed = re.compile(rf"{_CLOCK_FIRST}(?!\d|[-–]\d+:)").match  # but not from one to another
    if 3 * sum(map(bool, map(is_timed, first))) <= sum(map(bool, first)):
        return None
    titles = takewhile(lambda line: not is_timed(line), first)
    above = (re.match(rf"(\D{{0,40}}?)(?:{_DAY})", line) for line in titles)
    if not (starts := [each[1] for each in above if each]):
        return None
    # All start as the first does, but for their words, such as the weekday.
    marks = map(re.escape, re.split(r"[^\W\d]+", starts[-1]))
    heading = "^" + r"[^\W\d]+".join(marks) + rf"({_DAY})(?:[^0-9:][^:]*|:\s*)?$"
    lines = lines_of(head)
    found = list(map(re.compile(heading).match, lines))
    days = [each[1] for each in found if each]
    kinds = (bool(day) for day, line in zip(found, lines, strict=True) if day or is_timed(line))
    has_two = len(list(groupby(kinds))) > 3
    return heading if has_two and 2 * sum(a != b for a, b in pairwise(days)) >= len(days) else None


class UnderDays(Text):
    """The text with each day's heading moved before the times below it."""

    NOTICE = "took the day of each time from the heading above it"

    def __init__(self, text: Text, encoding: str | None, heading: str) -> None:
        super().__init__(text.file, encoding)
        self._heading, self._written_head = heading, text.head_lines

    @cached_property
    def head(self) -> str:
        return self._dated(self._written_head.encode(), None)[0].decode()

    def line_blocks(self, size: int, job: Job, *, whole: bool = True) -> Iterator[bytes]:
        day = None
        for block in super().line_blocks(size, job, whole=whole):
            if whole and not self.is_short:  # otherwise it is the head
                block, day = self._dated(block, day)
            yield block

    def _dated(self, block: bytes, day: str | None) -> tuple[bytes, str | None]:
        """`day` is the last before the block, and comes back as the last in it."""
        line, hour = pl.col("line"), pl.col("hour")
        lines = lines_in(block).to_frame()
        heading = line.str.extract(self._heading).str.replace("([0-9])(st|nd|rd|th)", "${1}")
        lines = lines.with_columns(heading=heading).with_columns(
            day=pl.col("heading").forward_fill().fill_null(pl.lit(day, pl.String)),
            hour=line.str.extract(_CLOCK_FIRST, 3).cast(pl.Int8),
        )
        is_same_day = pl.col("day") == pl.col("day").shift()
        for late in lines.drop_nulls("hour").filter(is_same_day & (hour.diff() < -12)).iter_rows():
            raise InputError(
                f"Midnight passes under the heading {late[2]}, at {late[0][:40]!r}. Give the new "
                f"day a heading, or go by the times with {setting('time_format', 'running-days')}."
            )
        dated = line.str.replace(_CLOCK_FIRST, pl.lit("${1}") + pl.col("day") + " ${2}")
        kept = pl.when(pl.col("heading").is_null()).then(dated.fill_null(line)).fill_null("")
        return lines.select((kept + "\n").str.join()).item().encode(), lines["day"][-1]


def with_days_filled(table: Table) -> Table:
    """If a table's only dates are in few of its rows, each holds for the rows below it."""
    if table.found.header_row is None or table.frame.is_empty():
        return table
    first_row = table.frame.head(1).cast(pl.String).row(0, named=True)
    dates = [name for name, cell in first_row.items() if cell and _has_date(cell)]
    if len(dates) != 1 or ":" in re.sub(MIDNIGHT, "", first_row[dates[0]]):
        return table
    first = _without_dittos(table.frame[dates[0]].head(_FIRST_ROWS))
    is_named = not table.has_header or Heading(dates[0], lambda: False).is_called_time
    if 5 * first.null_count() <= len(first) or not is_named:  # a `due date` may well be blank
        return table
    days = _without_dittos(table.frame[dates[0]])
    if days.drop_nulls().rle_id()[-1] + 1 < days.count():
        return table  # a day that is written twice in a row shows that a blank is only a blank
    notice = f"filled {counted(days.null_count(), 'cell')} of {days.name} from the row above"
    frame = table.frame.with_columns(days.forward_fill())
    return replace(table, frame=frame, notices=(*table.notices, notice))


def _has_date(cell: str) -> bool:
    return look_of(cell) == "time" and bool(re.search(_DAY, cell))


def _without_dittos(cells: pl.Series) -> pl.Series:
    return tidy_text(cells).replace(_DITTO_MARKS, None)
