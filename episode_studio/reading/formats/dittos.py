"""What a hand-kept log writes only when it changes: the day, or whose events follow."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import polars as pl

from episode_studio.job import Job
from episode_studio.reading.formats.table import Table, tidy_text
from episode_studio.reading.formats.text_file import Text, lines_in
from episode_studio.reading.roles.clues import Heading, look_of
from episode_studio.reading.times.date_spellings import MONTH_CALLED
from episode_studio.reading.times.time_parts import MIDNIGHT
from episode_studio.wording import counted

# These patterns must mean the same to Python and to polars.
_MONTH = f"(?i:{'|'.join(MONTH_CALLED)})\\.?"
_DAY = (
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:[0-9]{2}){1,2}"
    rf"|(?:[0-9]{{1,2}}\.? {_MONTH}|{_MONTH} +[0-9]{{1,2}}(?:st|nd|rd|th)?,?) [0-9]{{4}}"
)
_DAY_HEADING = rf"^\W*(?:[^\W\d]+\W+){{0,3}}?({_DAY})\W*(?:[^\W\d]+\W*)?$"
_CLOCK_FIRST = r"""^([-*•|"\[( \t]*)([0-9]{1,2}:[0-9]{2})"""
_DITTO_MARKS = ['"', "''", "〃", "″", "„"]
_FIRST_ROWS = 100


def has_day_headings(lines: list[str]) -> bool:
    """Whether most lines start with a time of day, and days stand on lines of their own."""
    is_timed = [bool(re.match(_CLOCK_FIRST, line)) for line in lines]
    if 3 * sum(is_timed) < sum(map(bool, lines)):
        return False
    is_day = [len(line) < 100 and bool(re.match(_DAY_HEADING, line)) for line in lines]
    kinds = (day for day, timed in zip(is_day, is_timed, strict=True) if day or timed)
    return [kind for kind, _ in groupby(kinds)][:4] == [True, False, True, False]


class UnderDays(Text):
    """The text with each day's heading moved before the times below it."""

    NOTICE = "took the day of each time from the heading above it"

    @cached_property
    def head(self) -> str:
        whole, end, rest = super().head.rpartition("\n")
        text = whole + end + rest * self.is_short
        return _dated(text.encode(), None)[0].decode()

    def line_blocks(self, size: int, job: Job, *, whole: bool = True) -> Iterator[bytes]:
        day = None
        for block in super().line_blocks(size, job, whole=whole):
            if whole and not self.is_short:  # otherwise it is the head
                block, day = _dated(block, day)
            yield block


def _dated(block: bytes, day: str | None) -> tuple[bytes, str | None]:
    """`day` is the last before the block, and comes back as the last in it."""
    lines = lines_in(block)
    headings = lines.set(lines.str.contains(_CLOCK_FIRST), None).str.extract(_DAY_HEADING)
    days = headings.forward_fill().fill_null(pl.lit(day, pl.String))
    with_day = pl.lit(lines).str.replace(_CLOCK_FIRST, pl.lit("${1}" + days + " ${2}"))
    dated = pl.select(with_day.fill_null(lines)).to_series()
    return (dated.set(headings.is_not_null(), "") + "\n").str.join()[0].encode(), days[-1]


def with_dittos_filled(table: Table) -> Table:
    """In the first columns, a day or a case holds for the rows below it that leave it out."""
    for cells in table.frame if table.found.header_row is not None else ():
        if not _may_be_written_once(cells.head(_FIRST_ROWS), table.has_header):
            break
        cells = _without_dittos(cells)
        # A value that is written twice in a row shows that a blank is only a blank.
        if cells.drop_nulls().rle_id()[-1] + 1 < cells.count():
            break
        notice = f"filled {counted(cells.null_count(), 'cell')} of {cells.name} from the row above"
        frame = table.frame.with_columns(cells.forward_fill())
        table = replace(table, frame=frame, notices=(*table.notices, notice))
    return table


def _may_be_written_once(cells: pl.Series, has_header: bool) -> bool:
    cells = _without_dittos(cells)
    if 5 * cells.null_count() <= len(cells) or cells[0] is None:
        return False
    is_day = look_of(cells[0]) == "time" and ":" not in re.sub(MIDNIGHT, "", cells[0])
    return is_day or (has_header and Heading(cells.name, lambda: False).case_hint > 3)


def _without_dittos(cells: pl.Series) -> pl.Series:
    return tidy_text(cells).replace(_DITTO_MARKS, None)
