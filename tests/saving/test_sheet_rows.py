"""Workbooks against xlsxwriter's own writing, cell by cell."""

import io
import math
from contextlib import closing

import openpyxl
import polars as pl
import xlsxwriter

from episode_studio.job import Job
from episode_studio.saving import workbook

TABLE = pl.DataFrame(
    {
        "<r>&": [" a ", "<r>b</r>", "=1+1", None, "x\ty\nz", "\x01é_x0041_", "007"],
        "count": [0, -1, None, 2**40, 5, 6, 7],
        "conf": [0.5, 1e-7, 1e22, None, -0.25, 1.0, 2.0],
        "p": [0.5] * 7,
        "starred": [True, False, None, True, True, True, True],
    }
)


def cells_of(content):
    sheet = openpyxl.load_workbook(content).active
    cells = [[(cell.value, cell.number_format) for cell in row if cell.value] for row in sheet]
    return sheet.dimensions, cells, list(sheet.values)


def written(table, folder):
    with closing(workbook._Book(content := io.BytesIO(), str(folder), Job())) as book:
        book.add_whole("Rows", table)
        book.pack()
    return content


def test_cells_read_as_those_of_xlsxwriter_do(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_CELLS_AT_ONCE", 3 * TABLE.width)
    with xlsxwriter.Workbook(expected := io.BytesIO(), {"constant_memory": True}) as book:
        sheet, share = book.add_worksheet(), book.add_format({"num_format": "0.000"})
        for row, values in enumerate([TABLE.columns, *TABLE.rows()]):
            for column, value in enumerate(values):
                if isinstance(value, str) and value.startswith("<r>b"):  # it would pass as XML
                    sheet.write_rich_string(row, column, value[0], book.add_format(), value[1:])
                elif isinstance(value, str):
                    sheet.write_string(row, column, value)
                elif value is not None:
                    sheet.write(row, column, value, share if column == 2 else None)
    assert cells_of(written(TABLE, tmp_path)) == cells_of(expected)


def test_what_is_no_finite_number_is_an_error_cell(tmp_path):
    table = pl.DataFrame({"lift": [math.inf, math.nan]})
    assert cells_of(written(table, tmp_path))[2] == [("lift",), ("#DIV/0!",), ("#NUM!",)]
