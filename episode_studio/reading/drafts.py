"""A file's table with the roles of its columns: the step between a file and its events."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.log import Ties
from episode_studio.events.source import coded_text
from episode_studio.job import Job
from episode_studio.reading.formats.recognising import path_of, read_table
from episode_studio.reading.formats.table import Table, tidy_text
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import naming
from episode_studio.reading.roles.choosing import ROLES, with_roles
from episode_studio.reading.roles.columns import find_column, no_such_column


@dataclass(frozen=True, eq=False)
class Draft:
    source: Any
    table: Table
    given: ReadOptions
    options: ReadOptions  # with the names of the columns for every role

    @property
    def name(self) -> str:
        return name_of(self.source)

    @property
    def guessed_roles(self) -> list[str]:
        return [
            role
            for role in ROLES
            if not getattr(self.given, role)
            and not getattr(self.given, f"no_{role}", False)
            and not getattr(self.table.found, role)
            and not getattr(self.table.found, f"no_{role}", False)
        ]

    @cached_property
    def tolerates_surplus(self) -> bool:
        """Whether the last column is free text without a role, where delimiters do no harm."""
        last = self.table.frame[:, -1]
        if any(last.name in getattr(self.options, role) for role in ROLES):
            return False
        texts = tidy_text(last.head(1000)).drop_nulls()
        return 2 * texts.str.contains(" ").sum() > len(texts)

    def names(self, role: str) -> pl.Series:
        """The event or the case of each row, null where there is none."""
        columns = [self.table.frame[name] for name in getattr(self.options, role)]
        if len(columns) > 1:
            texts = [_as_names(column).cast(pl.String) for column in columns]
            joined = pl.concat_str(texts, separator=" ", ignore_nulls=True).replace("", None)
            return pl.select(joined.cast(coded_text())).to_series()
        return _as_names(columns[0])


def name_of(source: Any) -> str:
    path = path_of(source)
    return "frame" if path is None else path.name or str(path)


def first_rows(source: Any, options: ReadOptions, job: Job) -> Table:
    with naming(name_of(source)):
        return read_table(source, options, job, whole=False)


def draft(source: Any, table: Table, given: ReadOptions, elsewhere: Sequence[Table] = ()) -> Draft:
    """A column that is named for a role may be missing here if one of the other files has it."""
    if given.ties not in (None, *get_args(Ties)):
        raise InputError(f"--ties takes {' or '.join(get_args(Ties))}; got {given.ties!r}.")
    for role in ("time", "case"):
        if getattr(given, role) and getattr(given, f"no_{role}"):
            raise InputError(f"--{role} and --no-{role} contradict each other.")
    named: dict[str, Any] = {}
    with naming(name_of(source)):
        for role in ROLES:
            found = {
                each: find_column(str(each), table.frame.columns) for each in getattr(given, role)
            }
            for reference in (each for each, name in found.items() if name is None):
                if not any(find_column(str(reference), each.frame.columns) for each in elsewhere):
                    raise no_such_column(str(reference), role, table.frame.columns)
            named[role] = tuple(dict.fromkeys(name for name in found.values() if name))
    guess_case = bool(given.case) or not (given.event and (given.time or given.no_time))
    own = replace(given, **named)
    return Draft(source, table, own, with_roles(table, own, guess_case=guess_case))


def with_all_rows(first: Draft, job: Job) -> Draft:
    if first.table.is_whole:
        return first
    with naming(first.name):
        table = read_table(first.source, first.options, job, whole=True)
    # XES may bring up its time or its name of events only further down.
    is_changed = table.found.time != first.table.found.time
    is_changed |= not set(first.table.frame.columns) <= set(table.frame.columns)
    given = replace(first.given, skip_bad_rows=first.options.skip_bad_rows)
    return draft(first.source, table, given) if is_changed else replace(first, table=table)


def _as_names(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float() and (cells % 1 == 0).all() and (cells.abs() < 2**53).all():
        cells = cells.cast(pl.Int64)  # pandas makes floats of whole numbers if one is missing
    if cells.dtype.is_integer():
        distinct = cells.unique().drop_nulls()
        return cells.replace_strict(distinct, distinct.cast(pl.String).cast(coded_text()))
    if isinstance(cells.dtype, pl.Categorical) and not cells.dtype.categories.is_global():
        distinct = cells.dtype.categories.to_series()
        if _tidy_names(distinct).equals(distinct):
            return cells
    return _tidy_names(cells).cast(coded_text())


def _tidy_names(cells: pl.Series) -> pl.Series:
    texts = tidy_text(cells)
    # ="007" is how a CSV file keeps a spreadsheet from dropping the zeros.
    return texts.str.replace('^="(.+)"$', "${1}") if texts.str.starts_with("=").any() else texts
