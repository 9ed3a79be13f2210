"""A workbook with sheets for the patterns, their occurrences and the parameters."""

import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter

from episode_studio.errors import InputError
from episode_studio.saving.facts import data_facts, setting_facts
from episode_studio.saving.listing import Listing
from episode_studio.saving.occurrence_table import occurrence_pieces

SHEET_ROWS = 1_048_576 - 1  # below the header
MOST_SHEETS = 4  # for one table; each takes half a minute or more to fill
CELL_CHARACTERS = 32_767
_ROWS_A_CHECK = 2_000


def write_workbook(file: BinaryIO, listing: Listing, *, needs_occurrences: bool) -> None:
    """Occurrences that are past the limit are left out with a notice or, if needed, refused."""
    events = listing.rows.occurring_events()
    if excess := _excess(listing.noun, len(listing)):
        raise InputError(excess)
    if (excess := _excess("occurrences", events)) and needs_occurrences:
        raise InputError(excess)
    content = io.BytesIO()
    with TemporaryDirectory() as folder, closing(_Book(content, folder, listing)) as book:
        name = "Rules" if listing.noun == "rules" else "Patterns"
        book.add(name, listing.pieces(as_text=True), len(listing))
        if excess:
            listing.omissions.append(f"All occurrences are left out. {excess}")
            book.add("Occurrences", [pl.DataFrame({"notice": listing.omissions[-1:]})], 1)
        else:
            book.add("Occurrences", occurrence_pieces(listing), events)
        facts = data_facts(listing.result.log) + setting_facts(listing)
        facts += [("Notice", notice) for notice in listing.notices + listing.omissions]
        table = pl.DataFrame(facts, ["parameter", "value"], orient="row")
        book.add("Parameters", [table], table.height)
        listing.job.report("Packing the workbook")
        book.pack()
    file.write(content.getbuffer())


def _excess(noun: str, rows: int) -> str | None:
    if rows <= MOST_SHEETS * SHEET_ROWS:
        return None
    return (
        f"The {noun} need {rows:,} rows, and a workbook takes {MOST_SHEETS * SHEET_ROWS:,} of "
        f"them, on {MOST_SHEETS} sheets. Choose fewer, or export them to CSV or Parquet."
    )


class _Book:
    def __init__(self, content: BinaryIO, folder: str, listing: Listing) -> None:
        options = {
            "constant_memory": True,
            "tmpdir": folder,
            "nan_inf_to_errors": True,
            "use_zip64": True,
        }
        workbook = xlsxwriter.Workbook(content, options)
        self._workbook, self._listing = workbook, listing
        self._plain = workbook.add_format()
        self._heading = workbook.add_format({"bold": True, "bottom": 1})
        self._share = workbook.add_format({"num_format": "0.000"})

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
        job, done = self._listing.job, 0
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
