"""Tables for people to read."""

import sys
from collections.abc import Iterable, Sequence

import polars as pl

from episode_studio.api.terminal import ESCAPES, printable
from episode_studio.cli.streams import output, say
from episode_studio.saving.tables import number_format

_WIDEST_ALIGNED = 60
_ROWS_ON_A_TERMINAL = 50
_MISSING = "–"


def show_table(pieces: Iterable[pl.DataFrame], title: Sequence[str] = ()) -> None:
    """Print a table under some lines: all of it to a pipe or a file, a screenful to a terminal."""
    most = _ROWS_ON_A_TERMINAL if sys.stdout.isatty() else sys.maxsize
    is_shortened = False
    with output() as file:
        file.write("".join(f"{printable(line)}\n" for line in title).encode())
        for index, piece in enumerate(pieces):
            if piece.height:
                file.write((("\n" if title or index else "") + _aligned(piece[:most])).encode())
            if is_shortened := piece.height > most:
                break
    if is_shortened:
        say(f"These are the first {most} rows. For all, add `| less` or write a file with -o.")


def _aligned(table: pl.DataFrame) -> str:
    """Aligned columns under a ruled header: numbers to the right, text to the left."""
    columns = []
    for column in table:
        cells = _cells(column).fill_null(_MISSING if column.dtype.is_numeric() else "")
        longest = cells.str.len_chars().clip(0, _WIDEST_ALIGNED).to_numpy().max(initial=0)
        width = max(int(longest), len(column.name))
        cells = pl.concat([pl.Series([column.name, "─" * width]), cells]).alias(column.name)
        pad = cells.str.pad_start if column.dtype.is_numeric() else cells.str.pad_end
        columns.append(pad(width))
    line = pl.concat_str(pl.all(), separator="  ").str.strip_chars_end()
    return pl.DataFrame(columns).select(line).write_csv(include_header=False, quote_style="never")


def _cells(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Boolean:
        return column.replace_strict({True: "yes", False: "no"}, return_dtype=pl.String)
    if column.dtype.is_float():
        spec = number_format(column.name)
        texts = {value: format(value, spec) for value in column.drop_nulls().unique()}
        return column.replace_strict(texts, default=None, return_dtype=pl.String)
    return column.cast(pl.String).str.replace_many(ESCAPES)
