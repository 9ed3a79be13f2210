"""Where the events came from: the rows of each file, kept for the inspector and the exports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.threads import in_threads

_ROWS_AT_ONCE = 250_000


def coded_text() -> pl.Categorical:
    """A type for text that repeats: four bytes a cell."""
    return pl.Categorical(pl.Categories.random())


def coded(cells: pl.Series) -> pl.Series:
    """Any column as coded text."""
    if not are_small_numbers(cells):
        kind, starts = coded_text(), range(0, max(len(cells), 1), _ROWS_AT_ONCE)
        pieces = (cells.slice(start, _ROWS_AT_ONCE).cast(pl.String) for start in starts)
        return pl.concat(in_threads(lambda piece: piece.cast(kind), pieces))
    # Only the distinct ones are written out.
    distinct = cells.unique()
    places = np.zeros(cast(int, distinct.max()) + 1, np.uint32)
    places[distinct.to_numpy()] = np.arange(len(distinct))
    return distinct.cast(pl.String).cast(coded_text()).gather(places).gather(cells)


def texts_by_code(cells: pl.Series) -> pl.Series:
    """What each code of some coded text stands for. polars' own list is made in a Python loop."""
    count = cast(int, cells.to_physical().max() or 0) + bool(cells.count())
    return pl.Series(np.arange(count, dtype=np.uint32)).cat.to(cells.dtype).cast(pl.String)


def are_small_numbers(cells: pl.Series) -> bool:
    """Whether the cells can index an array that is not much longer than they are."""
    if cells.dtype not in (pl.Int32, pl.Int64) or cells.is_empty() or cells.has_nulls():
        return False
    return cast(int, cells.min()) >= 0 and cast(int, cells.max()) < 4 * len(cells) + 1000


@dataclass(frozen=True, eq=False)
class SourceFile:
    """Every data row of one file, skipped ones too, so that row n is `table[n - 1]`."""

    name: str
    table: pl.DataFrame
    time_columns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Source:
    """The files of a log. Rows are numbered from 0 through all of them, in order."""

    files: tuple[SourceFile, ...]

    @property
    def column_names(self) -> list[str]:
        return list(dict.fromkeys(name for file in self.files for name in file.table.columns))

    def locate(self, rows: Ints) -> tuple[Longs, Longs]:
        """For each row, the index of its file and its index within that file."""
        starts = np.cumsum([0, *(file.table.height for file in self.files)])
        files = np.searchsorted(starts, rows, side="right") - 1
        return files, rows - starts[files]

    def cells(self, rows: Ints) -> pl.DataFrame:
        """The given rows as text, under the columns of all files."""
        return self._gather(rows, lambda file, within: file.table[within].cast(pl.String))

    def column(self, name: str) -> pl.Series:
        """One column of every row as text, empty where a row has nothing in it."""
        parts = [
            file.table[name].cast(pl.String)
            if name in file.table.columns
            else pl.repeat("", file.table.height, eager=True)
            for file in self.files
        ]
        return pl.concat(parts).fill_null("").str.strip_chars()

    def written_times(self, rows: Ints) -> pl.Series:
        """The times of the given rows as their files spell them; null where there is none."""

        def spellings(file: SourceFile, within: Longs) -> pl.DataFrame:
            if not file.time_columns:
                return pl.select(time=pl.repeat(None, len(within), dtype=pl.String))
            cells = file.table[list(file.time_columns)][within].cast(pl.String)
            return cells.select(time=pl.concat_str(pl.all(), separator=" ", ignore_nulls=True))

        return self._gather(rows, spellings).to_series()

    def _gather(
        self, rows: Ints, take: Callable[[SourceFile, Longs], pl.DataFrame]
    ) -> pl.DataFrame:
        # Indexing, unlike a lazy gather, does not first join the chunks of a long table.
        files, within = self.locate(rows)
        parts = [take(file, within[files == index]) for index, file in enumerate(self.files)]
        if len(parts) == 1:
            return parts[0]
        return pl.concat(parts, how="diagonal")[np.argsort(np.argsort(files, kind="stable"))]
