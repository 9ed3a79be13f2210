"""A workbook with sheets for a run's rows, their occurrences and the parameters."""

import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.run import facts
from episode_studio.run.running import Run
from episode_studio.run.tables import OCCURRENCES, pieces, table_called, tables_of
from episode_studio.saving.sheet_rows import sheet_rows

SHEET_ROWS = 1_048_576 - 1  # below the header
MOST_SHEETS = 4  # for one table
_SHEET_NAME_CHARACTERS = 29  # of 31, with room for the number of a further sheet
_CELLS_AT_ONCE = 400_000


def write_workbook(file: BinaryIO, run: Run, table: str | None, job: Job) -> list[str]:
    """The rows, their occurrences and the short tables, or else the one `table` that is asked for.

    Occurrences that are past the limit are left out with a notice or, if asked for, refused.
    """
    content, omissions = io.BytesIO(), []
    with TemporaryDirectory() as folder, closing(_Book(content, folder, job)) as book:
        if table in (None, OCCURRENCES):
            omissions = _add_usual_sheets(book, run, table == OCCURRENCES, job)
        else:
            asked = table_called(run, table)
            book.add_whole(asked.title, asked.make(run.rows, job))
        notices = [*run.findings.notices, *facts.data_notices(run.project, run.log), *omissions]
        rows = facts.data_facts(run.log) + facts.preparation_facts(run.project)
        rows += [*facts.setting_facts(run), facts.MADE_WITH, *(("Notice", n) for n in notices)]
        texts = [(name, text.encode(errors="replace").decode()) for name, text in rows]
        book.add_whole("Parameters", pl.DataFrame(texts, ["parameter", "value"], orient="row"))
        job.report("Packing the workbook")
        book.pack()
    file.write(content.getbuffer())
    return omissions


def _add_usual_sheets(book: "_Book", run: Run, needs_occurrences: bool, job: Job) -> list[str]:
    noun, events = run.findings.noun, run.findings.occurring_events(run.rows, job)
    if excess := _excess(noun, len(run)):
        raise InputError(excess)
    if (excess := _excess("occurrences", events)) and needs_occurrences:
        raise InputError(excess)
    name = "Patterns" if noun == "episodes" else noun.capitalize()
    book.add(name, pieces(run, None, job, flat=True), len(run))
    omissions = [f"All occurrences are left out. {excess}"] if excess else []
    if omissions:
        book.add_whole("Occurrences", pl.DataFrame({"notice": omissions}))
    else:
        book.add("Occurrences", pieces(run, OCCURRENCES, job), events)
    for table in tables_of(run).values():
        if table.is_short:
            book.add_whole(table.title, table.make(run.rows, job))
    return omissions


def _excess(noun: str, rows: int) -> str | None:
    if rows <= MOST_SHEETS * SHEET_ROWS:
        return None
    return (
        f"The {noun} need {rows:,} rows, and a workbook takes {MOST_SHEETS * SHEET_ROWS:,} of "
        f"them, on {MOST_SHEETS} sheets. Choose fewer, or export them to CSV or Parquet."
    )


class _Book:
    """xlsxwriter makes all but the rows, which go straight into the file that it keeps for them."""

    def __init__(self, content: BinaryIO, folder: str, job: Job) -> None:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        workbook = xlsxwriter.Workbook(content, options)
        self._workbook, self._job = workbook, job
        self._heading = workbook.add_format({"bold": True, "bottom": 1})
        self._share = workbook.add_format({"num_format": "0.000"})

    def add_whole(self, name: str, table: pl.DataFrame) -> None:
        if excess := _excess(name.lower(), table.height):
            raise InputError(excess)
        self.add(name[:_SHEET_NAME_CHARACTERS], [table], table.height)

    def add(self, name: str, pieces: Iterable[pl.DataFrame], total: int) -> None:
        """Write a table, going on in `name 2`, `name 3`... if one sheet cannot hold it."""
        pieces = iter(pieces)
        first = next(pieces)
        styles = [self._share._get_xf_index() if _is_share(column) else 0 for column in first]
        sheet = self._new_sheet(name, first, total)
        for done, part in self._parts(chain([first], pieces), name, total):
            earlier_sheets, row = divmod(done, SHEET_ROWS)
            if earlier_sheets and row == 0:
                sheet = self._new_sheet(f"{name} {earlier_sheets + 1}", first, total - done)
            sheet.fh.write(sheet_rows(part, row + 2, styles))
            sheet.dim_rowmax = row + part.height

    def pack(self) -> None:
        try:
            self._workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError within

    def close(self) -> None:
        """Let go of the sheets' temporary files, which stay open if packing never came."""
        for sheet in self._workbook.worksheets():
            sheet.row_data_fh.close()
            sheet.fh.close()

    def _parts(
        self, pieces: Iterable[pl.DataFrame], name: str, total: int
    ) -> Iterator[tuple[int, pl.DataFrame]]:
        """Short parts that each lie on one sheet, after the number of rows before them."""
        done = 0
        for piece in pieces:
            while piece.height:
                self._job.check()
                self._job.report(f"Filling the sheet {name}", done / total)
                rows = min(_CELLS_AT_ONCE // piece.width, SHEET_ROWS - done % SHEET_ROWS)
                part, piece = piece[:rows], piece[rows:]
                yield done, part
                done += part.height

    def _new_sheet(self, name: str, sample: pl.DataFrame, rows: int) -> Any:
        """With its headings written out, so that rows can be added to its file."""
        sheet = self._workbook.add_worksheet(name)
        for index, column in enumerate(sample.head(1000)):
            longest = max(len(str(value)) for value in [column.name + "   ", *column])
            sheet.set_column(index, index, 11 if column.dtype.is_float() else min(longest + 2, 80))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, min(rows, SHEET_ROWS), sample.width - 1)
        headings = pl.DataFrame({name: [name] for name in sample.columns})
        sheet.fh.write(sheet_rows(headings, 1, [self._heading._get_xf_index()] * sample.width))
        sheet.dim_rowmin = sheet.dim_rowmax = sheet.dim_colmin = 0
        sheet.dim_colmax = sample.width - 1
        return sheet


def _is_share(column: pl.Series) -> bool:
    """A p-value may be far below what three decimals can show."""
    return column.dtype.is_float() and column.name != "p"
