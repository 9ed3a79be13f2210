"""Tables for people to read."""

import sys
from collections.abc import Collection, Iterable, Sequence

import polars as pl

from episode_studio.api.terminal import ESCAPES, printable
from episode_studio.cli.streams import output, say
from episode_studio.saving.html import cell_texts

_WIDEST_ALIGNED = 60
_ROWS_ON_A_TERMINAL = 50


def show_table(
    pieces: Iterable[pl.DataFrame], title: Sequence[str] = (), numbers: Collection[str] = ()
) -> None:
    """Print a table under some lines: all of it to a pipe or a file, a screenful to a terminal.

    `numbers` names the columns that hold numbers which are written out already.
    """
    most = _ROWS_ON_A_TERMINAL if sys.stdout.isatty() else sys.maxsize
    is_shortened = False
    with output() as file:
        file.write("".join(f"{printable(line)}\n" for line in title).encode())
        for index, piece in enumerate(pieces):
            if piece.height:
                file.write(b"\n" if title or index else b"")
                file.write(_aligned(piece[:most], numbers).encode())
            if is_shortened := piece.height > most:
                break
    if is_shortened:
        say(f"These are the first {most} rows. For all, add `| less` or write a file with -o.")


def _aligned(table: pl.DataFrame, numbers: Collection[str]) -> str:
    """Aligned columns under a ruled header: numbers to the right, text to the left.

    A column that is too wide to align goes last, where it cannot push the others aside.
    """
    columns: list[pl.Series] = []
    too_wide: list[pl.Series] = []
    for column in table:
        is_number = column.dtype.is_numeric() or column.name in numbers
        cells = cell_texts(column) if is_number else cell_texts(column).str.replace_many(ESCAPES)
        longest = int(cells.str.len_chars().fill_null(0).to_numpy().max(initial=0))
        name = printable(column.name)
        width = max(min(longest, _WIDEST_ALIGNED), len(name))
        cells = pl.concat([pl.Series([name, "─" * width]), cells])
        padded = (cells.str.pad_start if is_number else cells.str.pad_end)(width)
        (too_wide if longest > width else columns).append(padded)
    line = pl.concat_str(pl.all(), separator="  ").str.strip_chars_end()
    cells_by_place = {str(place): each for place, each in enumerate(columns + too_wide)}
    return (
        pl.DataFrame(cells_by_place)
        .select(line)
        .write_csv(include_header=False, quote_style="never")
    )
