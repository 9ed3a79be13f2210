"""A file's table with the roles of its columns: the step between a file and its events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import Any, get_args

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.log import Ties
from episode_studio.events.source import coded, coded_text, texts_by_code
from episode_studio.job import Job
from episode_studio.reading.formats.logs.raw_log import LABELLED, read_alike
from episode_studio.reading.formats.logs.templates import templates_of
from episode_studio.reading.formats.recognising import path_of, read_table
from episode_studio.reading.formats.table import Table, surplus, tidy_text
from episode_studio.reading.options import LENGTH_ROLES, ROLES, ReadOptions
from episode_studio.reading.problems import AmbiguousReading, naming
from episode_studio.reading.roles.choosing import choose_roles
from episode_studio.reading.roles.columns import find_column, no_such_columns
from episode_studio.wording import setting

# A terminal's colour codes, and characters that have no width.
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00\u00ad\u200b\u2060\ufeff]"
_CONTRADICTIONS = (
    ("time", "no_time"),
    ("case", "no_case"),
    ("state", "no_state"),
    ("templates", "no_templates"),
    ("end_time", "duration"),
    *(
        (role, other)
        for role in ("end_time", "duration")
        for other in ("state", "no_end", "no_time")
    ),
)


@dataclass(frozen=True, eq=False)
class Draft:
    source: Any
    table: Table
    given: ReadOptions
    options: ReadOptions  # with the names of the columns for every role
    question: AmbiguousReading | None = None  # if other roles would do as well

    @property
    def name(self) -> str:
        return name_of(self.source)

    @property
    def guessed_roles(self) -> list[str]:
        found = self.table.found
        found = found if found.event == self.options.event else replace(found, event=())
        if found.layout == "log" and found.case:  # its lines do not say that they have cases
            found = replace(found, case=())
        return [
            role
            for role in ROLES + LENGTH_ROLES
            if not any(
                getattr(known, role) or getattr(known, f"no_{role}", False)
                for known in (self.given, found)
            )
        ]

    def with_text_in(self, names: Sequence[str]) -> pl.DataFrame:
        """Columns that mostly repeat are read as coded text, which no parser of times takes."""
        frame = self.table.frame
        coded = [name for name in names if isinstance(frame.schema[name], pl.Categorical)]
        return frame.cast(dict.fromkeys(coded, pl.String)) if coded else frame

    @cached_property
    def harmless_surplus(self) -> set[int]:
        """The rows with too many cells, if the last column is free text without a role."""
        last, why = self.table.frame[:, -1], surplus(self.table.frame.width)
        rows = {row for row, own in self.table.damaged.items() if own == why}
        if not rows or any(last.name in getattr(self.options, r) for r in ROLES + LENGTH_ROLES):
            return set()
        texts = tidy_text(last.head(1000)).drop_nulls()
        return rows if 2 * texts.str.contains(" ").sum() > len(texts) else set()

    def names(self, role: str) -> pl.Series:
        """The event, case or state of each row, null where there is none."""
        frame = self.table.frame
        columns = [_as_names(frame[name]) for name in getattr(self.options, role)]
        if not columns:
            return pl.repeat(None, frame.height, dtype=coded_text(), eager=True)
        names = columns[0] if len(columns) == 1 else joined_names(columns)
        is_masked = self.options.event == self.table.found.event == ("template",)  # in a raw log
        is_masked &= self.table.format_name != LABELLED
        is_templated = self.options.templates and not is_masked
        return templates_of(names) if role == "event" and is_templated else names


def with_rows(drafts: Sequence[Draft]) -> Iterator[tuple[Draft, slice]]:
    """Each file, and where its rows lie among those of all the files."""
    ends = accumulate(each.table.frame.height for each in drafts)
    return zip(drafts, starmap(slice, pairwise([0, *ends])), strict=True)


def joined_names(columns: Sequence[pl.Series]) -> pl.Series:
    texts = [column.cast(pl.String) for column in columns]
    joined = pl.concat_str(texts, separator=" ", ignore_nulls=True).replace("", None)
    return pl.select(joined.cast(coded_text())).to_series()


def name_of(source: Any) -> str:
    if (path := path_of(source)) is None:
        return "list" if isinstance(source, list | tuple) else "frame"
    # A file's name may hold bytes that are no text, which no table or page could take.
    return (path.name or str(path)).encode(errors="replace").decode()


def table_of(source: Any, options: ReadOptions, job: Job, *, whole: bool) -> Table:
    _check(options)
    with naming(name_of(source)):
        return read_table(source, options, job, whole=whole)


def drafts_of(
    sources: Sequence[Any], tables: Sequence[Table], options: Sequence[ReadOptions]
) -> list[Draft]:
    """Files with the same columns and options get the same roles."""
    givens = []
    for source, table, given in zip(sources, tables, options, strict=True):
        sharing = (each for each, own in zip(tables, options, strict=True) if own == given)
        with naming(name_of(source)):
            givens.append(_with_column_names(given, table, list(sharing)))
    keys = [
        (tuple(table.frame.columns), table.has_header, table.format_name, given)
        for table, given in zip(tables, givens, strict=True)
    ]
    groups = defaultdict(list)
    for key, table in zip(keys, tables, strict=True):
        groups[key].append(table)
    choices = {key: choose_roles(alike, key[-1]) for key, alike in groups.items()}
    return [
        Draft(source, table, key[-1], *choices[key])
        for source, table, key in zip(sources, tables, keys, strict=True)
    ]


def with_all_rows(drafts: Sequence[Draft], job: Job) -> list[Draft]:
    """The roles are chosen again, now from the whole of each file."""
    tables = [each.table for each in drafts]
    for index, each in enumerate(drafts):
        if not each.table.is_whole:
            tables[index] = table_of(each.source, each.options, job, whole=True)
    tables = read_alike(tables)
    if all(each.table is table for each, table in zip(drafts, tables, strict=True)):
        return list(drafts)
    return drafts_of([each.source for each in drafts], tables, [each.given for each in drafts])


def _check(given: ReadOptions) -> None:
    if given.ties not in (None, *get_args(Ties)):
        rules = " or ".join(get_args(Ties))
        raise InputError(f"{setting('ties')} takes {rules}; got {given.ties!r}.")
    for one, other in _CONTRADICTIONS:
        if getattr(given, one) and getattr(given, other):
            raise InputError(f"{setting(one)} and {setting(other)} contradict each other.")
    for role in ("duration", "state"):
        if len(getattr(given, role)) > 1:
            raise InputError(f"{setting(role)} takes one column.")


def _with_column_names(given: ReadOptions, table: Table, others: Sequence[Table]) -> ReadOptions:
    """A column that is named for a role may be missing here if one of the other files has it."""
    named: dict[str, Any] = {}
    missing = []
    for role in ROLES + LENGTH_ROLES:
        found = {each: find_column(str(each), table.frame.columns) for each in getattr(given, role)}
        for reference in (each for each, name in found.items() if name is None):
            if not any(find_column(str(reference), each.frame.columns) for each in others):
                missing.append((str(reference), role))
        named[role] = tuple(dict.fromkeys(name for name in found.values() if name))
    if missing:
        raise no_such_columns(missing, table.frame.columns)
    return replace(given, **named)


def _as_names(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float() and (cells % 1 == 0).all() and (cells.abs() < 2**53).all():
        cells = cells.cast(pl.Int64)  # pandas makes floats of whole numbers if one is missing
    if cells.dtype.is_integer():
        return coded(cells)
    if not isinstance(cells.dtype, pl.Categorical) or cells.dtype.categories.is_global():
        cells = coded(cells)
    distinct = texts_by_code(cells)
    tidy = _tidy_names(distinct)
    return cells if tidy.equals(distinct) else tidy.cast(coded_text()).gather(cells.to_physical())


def _tidy_names(cells: pl.Series) -> pl.Series:
    """Names that look the same are the same."""
    if cells.str.contains("[^ -~]").any():
        cells = cells.str.normalize("NFC").str.replace_all(_INVISIBLE, "")
        cells = cells.str.replace_all(r"\p{Zs}", " ")
    texts = tidy_text(cells)
    # ="007" is how a CSV file keeps a spreadsheet from dropping the zeros.
    return texts.str.replace('^="(.+)"$', "${1}") if texts.str.starts_with("=").any() else texts
