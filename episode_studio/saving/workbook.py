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

SHEET_ROWS = 1_048_576 - 1  # below the header
MOST_SHEETS = 4  # for one table; each takes half a minute or more to fill
CELL_CHARACTERS = 32_767
_SHEET_NAME_CHARACTERS = 29  # of 31, with room for the number of a further sheet
_ROWS_A_CHECK = 2_000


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
    def __init__(self, content: BinaryIO, folder: str, job: Job) -> None:
        options = {
            "constant_memory": True,
            "tmpdir": folder,
            "nan_inf_to_errors": True,
            "use_zip64": True,
        }
        workbook = xlsxwriter.Workbook(content, options)
        self._workbook, self._job = workbook, job
        self._plain = workbook.add_format()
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
        sheet = self._new_sheet(name, first, total)
        for done, cells in enumerate(self._rows(chain([first], pieces), name, total)):
            earlier_sheets, row = divmod(done, SHEET_ROWS)
            if earlier_sheets and row == 0:
                sheet = self._new_sheet(f"{name} {earlier_sheets + 1}", first, total - done)
            for column, value in enumerate(cells):
                if isinstance(value, str):
                    self._write_text(sheet, row + 1, column, value)
                elif value is not None:
                    sheet.write(row + 1, column, value)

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

    def _rows(self, pieces: Iterable[pl.DataFrame], name: str, total: int) -> Iterator[Any]:
        job, done = self._job, 0
        for piece in pieces:
            for part in piece.iter_slices(_ROWS_A_CHECK):
                job.check()
                job.report(f"Filling the sheet {name}", done / total)
                yield from part.iter_rows()
                done += part.height

    def _new_sheet(self, name: str, sample: pl.DataFrame, rows: int) -> Any:
        sheet = self._workbook.add_worksheet(name)
        for index, column in enumerate(sample.head(1000)):
            longest = max(len(str(value)) for value in [column.name + "   ", *column])
            if column.dtype.is_float():
                # A p-value may be far below what three decimals can show.
                sheet.set_column(index, index, 11, None if column.name == "p" else self._share)
            else:
                sheet.set_column(index, index, min(longest + 2, 80))
            sheet.write_string(0, index, column.name, self._heading)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, min(rows, SHEET_ROWS), sample.width - 1)
        return sheet

    def _write_text(self, sheet: Any, row: int, column: int, text: str) -> None:
        if len(text) > CELL_CHARACTERS:
            raise InputError(
                f"A text that starts {text[:30]!r} is longer than the {CELL_CHARACTERS:,} "
                "characters that a cell can hold. Export to CSV, JSON or Parquet."
            )
        if text.startswith("<r>"):  # xlsxwriter would copy this into the file as its own XML
            sheet.write_rich_string(row, column, text[0], self._plain, text[1:])
        else:
            sheet.write_string(row, column, text)
