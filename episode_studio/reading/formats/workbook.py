"""Excel workbooks."""

import re
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import polars as pl

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.files import File
from episode_studio.reading.formats.header import TOP_ROWS, find_top, rows_without_data
from episode_studio.reading.formats.parts import belongs_with, named, one_of, stacked
from episode_studio.reading.formats.table import Table, check_size
from episode_studio.reading.options import ReadOptions

if TYPE_CHECKING:
    from fastexcel import ExcelReader

Spans = list[tuple[int, int, int]]  # of merged cells: column, first row and last row, from 0

# Times of day and durations come as dates, counted from a day 0 in 1899 or 1904.
_DAY_ZERO = "^(1899-12-3[01]|1904-01-01) "
_WHOLE_DAY = "^[0-9-]{10} 00:00:00$"
_SOON_AFTER_DAY_ZERO = "^(1899|190[0-6])-"


def read_workbook(
    file: File, archive: zipfile.ZipFile | None, options: ReadOptions, job: Job
) -> Table:
    """`archive` is the same file opened as a zip archive, which the old `.xls` is not."""
    import fastexcel

    job.report(f"Reading {file.name}")
    pool = ThreadPoolExecutor(1)
    try:
        merged = {} if archive is None else _merged_cells(archive, pool, job)
        # As bytes, so that the content tells the kind of workbook, and not the name.
        book = fastexcel.read_excel(file.content())
        wanted = named(options.sheet, book.sheet_names, "sheet")
        sheets, logs = {}, []
        for name in wanted or book.sheet_names:
            job.check()
            if found := _sheet(book, name, merged.get(name, list), options):
                sheets[name], is_log = found
                logs += [name] * is_log
    except (fastexcel.FastExcelError, ElementTree.ParseError, KeyError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"The workbook is truncated, damaged or encrypted ({reason}).") from None
    finally:
        pool.shutdown(cancel_futures=True)
    if not sheets:
        raise InputError("The workbook is empty: it has no rows.")
    first = sheets[logs[0]] if logs else max(sheets.values(), key=lambda each: each.frame.height)
    chosen = {
        name: sheet
        for name, sheet in sheets.items()
        if wanted or (belongs_with(first, sheet) and (name in logs or not logs))
    }
    table = stacked(chosen, "sheet", [name for name in sheets if name not in chosen])
    if not wanted and table.part_column and _overlap(table.frame, table.part_column):
        question = "The sheets have the same columns, but one repeats another's rows."
        raise one_of(question, chosen, all_too=True)
    found_options = replace(table.found, sheet=tuple(chosen))
    return replace(table, found=found_options, sheets=tuple(book.sheet_names))


def _overlap(frame: pl.DataFrame, sheet: str) -> bool:
    """Whether most rows of some sheet are on another too."""
    is_shared = pl.col(sheet).n_unique().over(pl.struct(pl.exclude(sheet))) > 1
    shares = frame.with_columns(is_shared.alias("\n")).group_by(sheet).agg(pl.col("\n").mean())
    return bool((shares["\n"] > 0.5).any())


def _sheet(
    book: "ExcelReader", name: str, merged: Callable[[], Spans], options: ReadOptions
) -> tuple[Table, bool] | None:
    """The sheet's table, if it has any, and whether that is visible and looks like a log."""
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    sheet = load(dtypes="string")
    cells = sheet.to_polars()
    check_size(cells.height, cells.width)
    rows = cells.head(TOP_ROWS + (options.header_row or 0)).fill_null("").rows()
    if not any(map(any, rows)):
        return None
    try:
        top = find_top(rows, options.header_row)
    except InputError:
        if options.sheet or len(book.sheet_names) == 1:
            raise
        top = find_top(rows, 0)  # a cover sheet need not have the row that the header is in
    columns = []
    for column, info in zip(cells, sheet.selected_columns, strict=True):
        if _are_long_durations(column):
            one = load(dtypes="duration", use_columns=[info.absolute_index])
            column = _as_stopwatch(one.to_polars().to_series()).fill_null(column).alias(column.name)
        below = [
            (row, first)
            for index, first, last in merged()
            if index == info.absolute_index and first >= top.data_index
            for row in range(first + 1, min(last + 1, len(column)))
        ]
        if below:
            column = column.scatter([row for row, _ in below], column.gather([f for _, f in below]))
        columns.append(column.slice(top.data_index))
    width = max([top.width, *(index + 1 for index, column in enumerate(columns) if column.count())])
    frame = pl.DataFrame(columns[:width])
    frame.columns = top.names_for(width)
    dropped, counts = rows_without_data(frame, top)
    table = Table(
        pl.DataFrame([_as_shown(column) for column in frame.filter(~dropped)]),
        "workbook",
        ReadOptions(header_row=top.header_row),
        has_header=bool(top.header),
        notices=top.notices(counts),
    )
    return table, sheet.visible == "visible" and bool(top.typed) and top.roles_named >= 2


def _merged_cells(
    archive: zipfile.ZipFile, pool: ThreadPoolExecutor, job: Job
) -> dict[str, Callable[[], Spans]]:
    """For each sheet, a call that gives them. They are sought while the library reads the cells.

    Also checks the sheets' sizes: the library fills the whole rectangle up to a stray cell, and
    aborts if memory runs out.
    """
    limits.DOCUMENT_BYTES.check(sum(each.file_size for each in archive.infolist()))
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): link.get("Target", "").rpartition("xl/")[2] for link in links}
    merged: dict[str, Callable[[], Spans]] = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        job.check()
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        path = f"xl/{paths[link]}"
        with archive.open(path) as xml:
            stated = re.findall(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"', xml.read(4096))
        if not stated or _area(stated) > limits.SHEET_CELLS.most:
            # The stated extent also takes in cells that are only formatted.
            filled = re.findall(rb'<c r="([A-Z]+)([0-9]+)"[^>]*(?<!/)>', archive.read(path))
            limits.SHEET_CELLS.check(_area(filled))
        merged[sheet.get("name", "")] = pool.submit(_spans_in, archive, path).result
    return merged


def _spans_in(archive: zipfile.ZipFile, path: str) -> Spans:
    xml = archive.read(path)
    ranges = re.findall(
        rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]+([0-9]{1,7})"',
        xml[xml.rfind(b"sheetData") :],
    )
    spans = [(_number(column) - 1, int(first) - 1, int(last) - 1) for column, first, last in ranges]
    limits.SHEET_CELLS.check(sum(last - first for _, first, last in spans if last > first))
    return spans


def _number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    width = max(map(_number, {letters[:9] for letters, _ in cells}), default=0)
    return width * max((int(row[:9]) for _, row in cells), default=0)


def _may_count_from_day_zero(cells: pl.Series) -> bool:
    """A quick look, which clears nearly every column."""
    return ((cells >= "1899-") & (cells < "1907")).any()


def _are_long_durations(cells: pl.Series) -> bool:
    if not _may_count_from_day_zero(cells):
        return False
    dates = cells.filter(cells.str.contains("^[0-9]{4}-..-.. ..:"))
    return (
        not dates.str.contains(_DAY_ZERO).all() and dates.str.contains(_SOON_AFTER_DAY_ZERO).all()
    )


def _as_stopwatch(durations: pl.Series) -> pl.Series:
    """Such as `769:30:00.5`."""
    minutes = (durations.dt.total_nanoseconds() % (3600 * 10**9)).cast(pl.Time)
    return durations.dt.total_hours().cast(pl.String) + minutes.dt.to_string(":%M:%S%.f")


def _as_shown(cells: pl.Series) -> pl.Series:
    """Dates without a time of day, and times of day without a date, as the sheet shows them."""
    cells = cells.str.replace(_DAY_ZERO, "") if _may_count_from_day_zero(cells) else cells
    is_days = cells.str.ends_with(":00").all() and cells.str.contains(_WHOLE_DAY).all()
    return cells.str.strip_suffix(" 00:00:00") if is_days else cells
