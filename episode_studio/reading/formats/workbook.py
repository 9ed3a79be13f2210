"""Excel workbooks."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.header import TOP_ROWS, find_top, rows_without_data
from episode_studio.reading.formats.table import Table, check_size
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.roles.columns import find_column

if TYPE_CHECKING:
    from fastexcel import ExcelReader


def read_workbook(path: Path, options: ReadOptions, job: Job) -> Table:
    import fastexcel

    job.report(f"Reading {path.name}")
    try:
        _check_archive(path)
        # As bytes, so that the content tells the kind of workbook, and not the name.
        book = fastexcel.read_excel(path.read_bytes())
        sheet, cells = _chosen_sheet(book, next(iter(options.sheet), None), job)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"The workbook is truncated, damaged or encrypted ({reason}).") from None
    check_size(cells.height, cells.width)
    top_rows = cells.head(TOP_ROWS + (options.header_row or 0)).fill_null("").rows()
    top = find_top(top_rows, options.header_row)
    frame = cells.slice(top.data_index)
    filled = [index + 1 for index, column in enumerate(frame) if column.count()]
    width = max([top.width, *filled])
    frame = frame[:, :width]
    frame.columns = top.names_for(width)
    dropped, comment_count = rows_without_data(frame, top)
    several = (f"read the sheet {sheet!r}",) * (len(book.sheet_names) > 1 and not options.sheet)
    return Table(
        pl.DataFrame([_as_shown(column) for column in frame.filter(~dropped)]),
        "workbook",
        ReadOptions(sheet=(sheet,), header_row=top.header_row),
        has_header=bool(top.header),
        sheets=tuple(book.sheet_names),
        notices=several + top.notices(comment_count),
    )


def _check_archive(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if not any(each.filename.startswith(("xl/", "content.xml")) for each in members):
            raise InputError("This is a zip archive, and not a workbook. Unpack it first.")
        limits.DOCUMENT_BYTES.check(sum(each.file_size for each in members))
        for member in members:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                _check_extent(archive, member)


def _check_extent(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> None:
    """The library fills the whole rectangle up to a stray cell, and aborts if memory runs out."""
    with archive.open(sheet) as xml:
        stated = re.findall(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"', xml.read(4096))
    if not stated or _area(stated) > limits.SHEET_CELLS.most:
        # The stated extent also takes in cells that are only formatted.
        filled = re.findall(rb'<c r="([A-Z]+)([0-9]+)"[^>]*(?<!/)>', archive.read(sheet))
        limits.SHEET_CELLS.check(_area(filled))


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    letters = max((column for column, _ in cells), key=lambda each: (len(each), each), default=b"")
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
    return width * max((int(row[:9]) for _, row in cells), default=0)


def _chosen_sheet(book: "ExcelReader", wanted: str | None, job: Job) -> tuple[str, pl.DataFrame]:
    """The wanted sheet, or else the first that looks like a log, or else the longest."""
    names = book.sheet_names
    if wanted is not None:
        name = find_column(wanted, names)
        if name is None:
            raise InputError(f"There is no sheet {wanted!r}. The sheets are: {', '.join(names)}.")
        names = [name]
    sheets = {}
    for name in names:
        job.check()
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        sheets[name] = cells = sheet.to_polars()
        rows = cells.head(TOP_ROWS).fill_null("").rows()
        if len(names) > 1 and sheet.visible == "visible" and any(map(any, rows)):
            top = find_top(rows)
            if top.is_typed and top.roles_named >= 2:
                return name, cells
    return max(sheets.items(), key=lambda sheet: sheet[1].height)


def _as_shown(cells: pl.Series) -> pl.Series:
    """Dates without a time of day, and times of day without a date, as the sheet shows them."""
    # Times of day and durations count from a day 0, the last of 1899.
    cells = cells.str.replace("^1899-12-3[01] ", "")
    if not cells.str.contains("^(19[1-9]|2)[0-9]*-").any():
        cells = cells.str.replace("^1900-01-([0-9]{2}) ", "${1} days ")
    is_days = cells.str.contains(r"^[0-9-]{10} 00:00:00$").all()
    return cells.str.strip_suffix(" 00:00:00") if is_days else cells
