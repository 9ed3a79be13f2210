"""Errors that a front can turn into a question."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import polars as pl

from episode_studio.errors import InputError
from episode_studio.wording import setting


@dataclass(frozen=True)
class Candidate:
    """One way to read a file."""

    title: str  # "Day first"
    gives: str  # "1 February 2026"
    options: Mapping[str, Any]  # the fields of ReadOptions that choose it

    def settings(self) -> str:
        return " ".join(
            setting(field, each)
            for field, value in self.options.items()
            for each in (value if isinstance(value, tuple) else [value])
        )


class AmbiguousReading(InputError):
    """A file can be read in several ways, and nothing in it tells which is meant."""

    def __init__(self, question: str, candidates: Sequence[Candidate]) -> None:
        lines = "".join(f"\n  {each.settings()}  ({each.gives})" for each in candidates)
        super().__init__(f"{question} Choose one:{lines}")
        self.question = question
        self.candidates = tuple(candidates)


@dataclass(frozen=True, eq=False)
class BadRows:
    """The rows that give no event."""

    count: int
    total: int
    examples: pl.DataFrame  # the first of them: `file`, `row` (from 1), `problem`, `value`

    def lines(self, most: int) -> list[str]:
        lines = [
            f"{file}, row {row}: {problem}" + (f" ({value!r})" if value else "")
            for file, row, problem, value in self.examples.head(most).iter_rows()
        ]
        return lines if self.count <= most else [*lines, f"and {self.count - most:,} more"]


class BadRowsError(InputError):
    def __init__(self, rows: BadRows) -> None:
        advice = (
            f"Mend the file, or load the rest with {setting('skip_bad_rows', True)}."
            if rows.count < rows.total
            else f"Check {setting('time')}, {setting('event')} and {setting('time_format')}."
        )
        listed = "".join(f"\n  {line}" for line in rows.lines(5))
        super().__init__(f"{rows.count:,} of {rows.total:,} rows cannot be read:{listed}\n{advice}")
        self.rows = rows


@contextmanager
def naming(file_name: str) -> Iterator[None]:
    """Starts the message of any InputError with the file that it is about."""
    try:
        yield
    except InputError as error:
        error.args = (f"{file_name}: {error}",)
        raise
