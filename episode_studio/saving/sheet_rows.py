"""A table as the rows of a worksheet's XML, made a column at a time."""

import polars as pl
from xlsxwriter.utility import xl_col_to_name

from episode_studio.errors import InputError

CELL_CHARACTERS = 32_767

# XML cannot hold these characters, or would change them, so ECMA-376 writes their numbers.
_UNWRITABLE = (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
_ESCAPES = {chr(code): f"_x{code:04X}_" for code in _UNWRITABLE}
_ESCAPES |= {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def sheet_rows(table: pl.DataFrame, first_row: int, styles: list[int]) -> str:
    """`first_row` counts from 1, and `styles` has the number of each column's format."""
    row = pl.int_range(first_row, first_row + table.height).cast(pl.String)
    cells = [
        pl.concat_str(pl.lit(f'<c r="{xl_col_to_name(index)}'), row, _contents(column, style))
        for index, (column, style) in enumerate(zip(table, styles, strict=True))
    ]
    parts = (pl.lit('<row r="'), row, pl.lit('">'), *cells, pl.lit("</row>"))
    return str(pl.select(pl.concat_str(*parts, ignore_nulls=True).str.join()).item())


def _contents(column: pl.Series, style: int) -> pl.Expr:
    """What follows a cell's address; null for an empty cell."""
    start, cells = f'" s="{style}"' if style else '"', pl.lit(column)
    if column.dtype == pl.Boolean:
        return pl.format(start + ' t="b"><v>{}</v></c>', cells.cast(pl.Int8))
    if column.dtype.is_numeric():
        number = pl.format(start + "><v>{}</v></c>", cells)
        error = pl.when(cells.is_nan()).then(pl.lit("#NUM!")).otherwise(pl.lit("#DIV/0!"))
        no_number = pl.format(start + ' t="e"><v>{}</v></c>', error)
        return pl.when(~cells.is_finite()).then(no_number).otherwise(number)
    texts = column.cast(pl.String)
    if len(too_long := texts.filter(texts.str.len_chars() > CELL_CHARACTERS)):
        raise InputError(
            f"A text that starts {too_long[0][:30]!r} is longer than the {CELL_CHARACTERS:,} "
            "characters that a cell can hold. Export to CSV, JSON or Parquet."
        )
    # Text that only looks like such a number must not be taken for one.
    texts = texts.str.replace_all("_(x[0-9a-fA-F]{4})", "_x005F_${1}").str.replace_many(_ESCAPES)
    inline = ' t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'
    return pl.format(start + inline, pl.lit(texts))
