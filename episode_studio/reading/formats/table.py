"""What every format is read into: data rows under column names, with no meaning yet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

import polars as pl

from episode_studio.events.source import coded_text
from episode_studio.reading import limits
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.roles.clues import look_of
from episode_studio.wording import counted

# Rows that are damaged whatever their roles, by index: (the problem, the text concerned).
Damaged = dict[int, tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Table:
    frame: pl.DataFrame
    format_name: str
    # Roles that the format defines, and the layout that was found.
    found: ReadOptions = field(default_factory=ReadOptions)
    is_whole: bool = True  # False: only the first rows
    has_header: bool = True
    sheets: tuple[str, ...] = ()  # all that the workbook or the archive has
    part_column: str | None = None  # added to say which of several sheets or files a row is from
    damaged: Damaged = field(default_factory=dict)
    row_column: str | None = None  # added to say which row of a wide table an event is from
    counts_steps: bool = False  # the time column is only 1, 2, 3...
    counts_cases: bool = False  # the case column is only 1, 2, 3...
    empty_cases: int = 0  # that the file lists, but that have no rows
    notices: tuple[str, ...] = ()


def surplus(width: int) -> tuple[str, str]:
    """The damage of a row whose surplus cells were put into its last column."""
    return f"more than {counted(width, 'cell')}", ""


def passed_over(counts: Mapping[str, int]) -> tuple[str, ...]:
    """The notice, if one is due, of how many lines of each kind are no part of any event."""
    kinds = [counted(count, noun) for noun, count in counts.items() if count]
    return (f"passed over {' and '.join(kinds)}",) if kinds else ()


class Pieces:
    """Collects a table a piece at a time, within the limits."""

    def __init__(self) -> None:
        self.height = 0
        self.damaged: Damaged = {}
        self._frames: list[pl.DataFrame] = []
        self._columns: set[str] = set()

    def add(self, frame: pl.DataFrame, damaged: Damaged | None = None) -> None:
        self.damaged |= {self.height + row: why for row, why in (damaged or {}).items()}
        self.height += frame.height
        self._columns.update(frame.columns)
        check_size(self.height, len(self._columns))
        self._frames.append(frame)

    def joined(self) -> pl.DataFrame:
        if not self._frames:
            return pl.DataFrame()
        are_alike = all(each.schema == self._frames[0].schema for each in self._frames)
        return pl.concat(self._frames, how="vertical" if are_alike else "diagonal_relaxed")


def check_size(height: int, width: int) -> None:
    limits.EVENTS.check(height)
    limits.COLUMNS.check(width)
    limits.CELLS.check(height * width)


def check_labels(cells: pl.Series) -> None:
    if isinstance(cells.dtype, pl.Categorical):
        limits.LABELS.check(cast(int, cells.to_physical().max() or 0) + 1)


def frame_of_records(records: Sequence[Mapping[str, str | None]]) -> pl.DataFrame:
    names = {name: None for record in records for name in record}
    check_size(len(records), len(names))
    columns = {name: [record.get(name) for record in records] for name in names or [""]}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def distinct_names(header: Iterable[str]) -> list[str]:
    """Names for columns whose headings may be empty or repeated."""
    names: dict[str, None] = {}
    for number, heading in enumerate(header, 1):
        name = " ".join(heading.split()) or f"column {number}"
        # polars would take ^...$ and * for patterns of names.
        name = f"'{name}'" if name == "*" or (name[0], name[-1]) == ("^", "$") else name
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def tidy_text(cells: pl.Series) -> pl.Series:
    """Any column as text without stray spaces, null where that leaves nothing."""
    texts = cells.cast(pl.String).str.strip_chars()
    return texts.replace("", None) if (texts == "").any() else texts


def all_match(texts: pl.Series, pattern: str) -> bool:
    """Going by the first rows."""
    return texts.head(2000).str.contains(pattern).all()


def compact_schema(first_rows: pl.DataFrame, options: ReadOptions) -> pl.Schema:
    """The rows' types, with text coded where it names events or cases, or mostly repeats."""

    def is_coded(cells: pl.Series) -> bool:
        if cells.dtype != pl.String or cells.name in options.time:
            return False
        look = look_of(str(cells.drop_nulls().first()))
        repeats = (2 if look == "text" else 20) * cells.n_unique() < len(cells)
        # Cases that are numbers serve as their own codes.
        is_name = cells.name in options.event + options.case * (look != "number")
        return is_name or (repeats and look != "time")

    return pl.Schema(
        {each.name: coded_text() if is_coded(each) else each.dtype for each in first_rows}
    )
